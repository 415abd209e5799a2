"""Putting two ways to say one thing into the same form."""

from collections.abc import Sequence
from itertools import pairwise

from council_tui.engine.convergence.clauses import Clause, Part
from council_tui.engine.convergence.lexicon import Lexicon, Role


def rephrase(clauses: Sequence[Clause], lexicon: Lexicon) -> None:
    for clause in clauses:
        _make_active(clause)
        _put_owner_last(clause)
        _mark_origin(clause, moving=lexicon.key("move"))
    for clause, rival in pairwise(clauses):
        if clause.part is Part.MAIN and rival.has(Role.THAN):
            _put_greater_first(clause, rival, lexicon)


def _make_active(clause: Clause) -> None:
    """Read "A is caused by B" as "B causes A"."""
    terms = clause.terms
    for index, term in enumerate(terms[1:], 1):
        if term.link == "by" and term.role is not Role.NUMBER and Role.VERB in terms[index - 1].gap:
            agent = [term._replace(link="", gap=()), *terms[index + 1 :]]
            clause.terms = [*agent, terms[index - 1]._replace(gap=()), *terms[: index - 1]]
            return


def _put_owner_last(clause: Clause) -> None:
    """Read "France's capital" as "the capital of France"."""
    terms = clause.terms
    for index in range(1, len(terms)):
        owner, owned = terms[index - 1 : index + 1]
        if owned.gap == (Role.POSSESSIVE,):
            terms[index - 1] = owned._replace(link=owner.link, gap=owner.gap)
            terms[index] = owner._replace(link="of", gap=(Role.LINK,))


def _mark_origin(clause: Clause, moving: str) -> None:
    """What is moved away from is not the term that might be moved to."""
    if moving in clause.keys or any(term.link == "to" for term in clause.terms):
        clause.terms = [
            term._replace(key=f"from {term.key}") if term.link in ("from", "von") else term
            for term in clause.terms
        ]


def _put_greater_first(clause: Clause, rival: Clause, lexicon: Lexicon) -> None:
    """Read "A is slower than B" as "B is faster than A", and likewise "worse"."""
    greater = {less: more for more, less in lexicon.opposites.items()}
    if not clause.terms or not rival.terms or clause.has(Role.NEGATION):
        return
    last = clause.terms[-1]
    if clause.negations == 1:
        clause.terms, rival.terms, clause.negations = rival.terms, clause.terms, 0
    elif last.key in greater and len(clause.terms) > 1:
        key = greater[last.key]
        turned = last._replace(key=key, role=lexicon.term_roles.get(key, Role.WORD))
        clause.terms, rival.terms = [*rival.terms, turned], clause.terms[:-1]
