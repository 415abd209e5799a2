"""Deciding whether two claims agree. A difference counts unless a rule shows it to be harmless."""

from enum import Enum, auto

from council_tui.engine.convergence.claims import Claim
from council_tui.engine.convergence.clauses import Clause, Part
from council_tui.engine.convergence.lexicon import Lexicon, Role
from council_tui.engine.convergence.question import Form, Question
from council_tui.engine.convergence.wording import (
    SIGNS,
    Terms,
    is_date,
    is_list,
    keys_of,
    links_clash,
    only_adds_detail,
    order_of,
    substitutes,
    swaps_roles,
)

_PLACED = {Role.NEGATION, Role.PERSON, Role.PRONOUN, Role.ADVICE}


class Relation(Enum):
    OPPOSED = auto()
    DIFFERENT = auto()
    CLOSE = auto()  # one answer, with different conditions, hedges or details
    SAME = auto()


def relation(a: Claim, b: Claim, question: Question, lexicon: Lexicon) -> Relation:
    if a.tokens == b.tokens and a.vocabulary:
        return Relation.SAME
    if _are_opposed(a, b, question):
        return Relation.OPPOSED
    if a.verdict is not None and a.verdict == b.verdict:
        if not _same_verdict_terms(a, b, question):
            return Relation.CLOSE
    elif not _same_answer(a, b, question):
        shared = (keys_of(a.affirmed) & keys_of(b.affirmed)) - question.known
        return Relation.CLOSE if shared & question.options else Relation.DIFFERENT
    moods = [{word.role for word in claim.small_words} & {Role.CAN, Role.MUST} for claim in (a, b)]
    if a.limits != b.limits or (all(moods) and moods[0] != moods[1]):
        return Relation.CLOSE
    if any(_contradict(x, y, lexicon) for x in (*a.main, *a.reasons) for y in (*b.main, *b.reasons)):
        return Relation.CLOSE
    return Relation.SAME


def _are_opposed(a: Claim, b: Claim, question: Question) -> bool:
    if {a.verdict, b.verdict} == {True, False} or {a.answer, b.answer} == {True, False}:
        return True
    for one, other in ((a, b), (b, a)):
        refused = (keys_of(one.denied) | one.rivals) - keys_of(one.affirmed) - question.known
        if refused & (keys_of(other.affirmed) - keys_of(other.denied) - other.rivals):
            return True
    return swaps_roles(a.affirmed, b.affirmed) or swaps_roles(a.denied, b.denied)


def _contradict(x: Clause, y: Clause, lexicon: Lexicon) -> bool:
    """Whether two clauses differ in nothing but a "not", a number or an opposite word."""
    if not x.terms or len(x.terms) != len(y.terms):
        return False
    changed = [(p, q) for p, q in zip(x.terms, y.terms, strict=True) if p.key != q.key]
    if not changed:
        return x.negations != y.negations
    (p, q), *others = changed
    is_opposite = lexicon.opposites.get(p.key) == q.key or lexicon.opposites.get(q.key) == p.key
    is_other_number = p.role is q.role is Role.NUMBER and len(x.terms) > 1 and x.part is y.part
    return not others and x.negations == y.negations and (is_opposite or is_other_number)


def _same_verdict_terms(a: Claim, b: Claim, question: Question) -> bool:
    """Whether two yeses, or two noes, are to the same thing."""
    for mine, theirs in ((a.affirmed, b.affirmed), (a.denied, b.denied)):
        if substitutes(mine, theirs, exactly=True) or links_clash(mine, theirs):
            return False
    # A yes to "Should we ban it?" is worded as a denial.
    said = [(*claim.affirmed, *(claim.denied if question.is_negative else ())) for claim in (a, b)]
    numbers = [{term.key for term in terms if term.role is Role.NUMBER} - question.known for terms in said]
    if all(numbers) and numbers[0] != numbers[1]:
        return False
    if a.verdict and _narrowing(said[0], question) != _narrowing(said[1], question):
        return False
    # "No, do A instead" is not "No, do B instead".
    proposed = [
        {key for clause in claim.main if not clause.describes and not clause.negations for key in clause.keys}
        - question.known
        for claim in (a, b)
    ]
    return proposed[0] <= proposed[1] or proposed[1] <= proposed[0]


def _narrowing(terms: Terms, question: Question) -> set[str]:
    """What makes a yes less than a yes: "it is safe in tests", "outsource overnight support"."""
    found = {term.key for term in terms if Role.LINK in term.gap and term.link != "to"}
    last = keys_of([*question.proposal[-1:], *terms[-1:]]) & question.known
    for before, term, after in zip(terms, terms[1:], terms[2:], strict=False):
        is_inside = before.key in question.known and after.key in last
        if is_inside and term.role is Role.WORD and not (term.gap or term.link or after.gap or after.link):
            found.add(term.key)
    return found - question.known


def _same_answer(a: Claim, b: Claim, question: Question) -> bool:
    if question.form is Form.NONE:
        if a.answer is not None and a.answer == b.answer and not all(map(_says_more_than_yes_or_no, (a, b))):
            return True
        if any(substitutes(x.terms, y.terms, exactly=True) for x in a.reasons for y in b.reasons):
            return False
        if not (a.advises and b.advises) and not _is_bare(a) and not _is_bare(b):
            return _same_statement(a, b)
    if question.form is not Form.CHOICE and _remarks_differ(a, b):
        return False
    if a.rivals and b.rivals and a.rivals != b.rivals and question.form is not Form.CHOICE:
        return False
    if not a.affirmed and not b.affirmed:
        return bool(a.denied and b.denied) and _same_terms(a.denied, b.denied, question, details=False)
    new_denials = [keys_of(claim.denied) - question.known - question.options for claim in (a, b)]
    if all(new_denials) and new_denials[0] != new_denials[1]:
        return False
    details = (question.is_understood and question.form is not Form.WHY) or question.form is Form.CHOICE
    return _same_terms(a.affirmed, b.affirmed, question, details=details)


def _remarks_differ(a: Claim, b: Claim) -> bool:
    """Whether what was set aside without a "because" may be part of the answer after all."""
    mine, theirs = ([clause for clause in claim.reasons if not clause.has(Role.REASON)] for claim in (a, b))
    return any(
        substitutes(x.terms, y.terms, exactly=True)
        # Springfield (Illinois) is not Springfield (Missouri).
        or (x.part is y.part is Part.ASIDE and len(x.terms) == len(y.terms) < 3 and x.keys != y.keys)
        for x in mine
        for y in theirs
    )


def _says_more_than_yes_or_no(claim: Claim) -> bool:
    return bool(claim.affirmed or claim.denied or claim.small_words)


def _is_bare(claim: Claim) -> bool:
    has_sentence = any(word.role is not Role.FILLER for word in claim.small_words)
    return len(claim.affirmed) == 1 and not claim.denied and not has_sentence


def _same_statement(a: Claim, b: Claim) -> bool:
    """With no question to say what matters in a statement, nearly everything does."""
    if a.reasons and b.reasons and _reasons(a) != _reasons(b):
        return False
    shapes = [
        [(term.key, term.link, {*term.gap} & _PLACED) for term in (*claim.affirmed, *claim.denied)]
        for claim in (a, b)
    ]
    return (
        bool(shapes[0])
        and shapes[0] == shapes[1]
        and (len(a.denied), a.rivals) == (len(b.denied), b.rivals)
        and (a.small_words <= b.small_words or b.small_words <= a.small_words)
    )


def _reasons(claim: Claim) -> list[tuple[list[str], bool]]:
    return [(clause.keys, clause.has(Role.CONCESSION)) for clause in claim.reasons]


def _without_light_words(terms: Terms, question: Question) -> Terms:
    """Once an option is named, "run on A" is "build on A". And "target 3.11" is "3.11"."""
    if question.options & keys_of(terms) and all(term.role is not Role.NUMBER for term in terms):
        return [term for term in terms if term.role is not Role.DETAIL or term.key in question.options]
    is_light = len(terms) > 1 and terms[0].role is Role.DETAIL and terms[0].key in question.known
    return terms[1:] if is_light else terms


def _same_terms(a: Terms, b: Terms, question: Question, *, details: bool) -> bool:
    a, b = _without_light_words(a, question), _without_light_words(b, question)
    mine, theirs = keys_of(a), keys_of(b)
    # The question's words may be left out, unless they are all that the two have in common,
    # or part of a formula.
    answer = (mine & theirs) - question.known
    free = question.known if answer and not mine & theirs & SIGNS else frozenset()
    shared = (mine & theirs) - free
    if not shared or (mine ^ theirs) & question.options or substitutes(a, b) or links_clash(a, b):
        return False
    if (
        order_of(a, shared) != order_of(b, shared)
        and not (is_list(a) and is_list(b))
        and not (is_date(a) and is_date(b))
    ):
        return False
    added = [mine - theirs - free, theirs - mine - free]
    if not any(added):
        return True
    if all(added) or not details:
        return False
    longer, extra = (a, added[0]) if added[0] else (b, added[1])
    numbers = {term.key for term in longer if term.role is Role.NUMBER}
    if numbers & extra and numbers & shared and not is_date(longer):
        return False
    return only_adds_detail(
        longer,
        extra,
        answer,
        phrases=question.form is not Form.YES_NO,
        names=question.is_factual,
    )
