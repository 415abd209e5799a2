"""Whether a position says yes or no to the question."""

from collections.abc import Sequence, Set
from itertools import pairwise

from council_tui.engine.convergence.clauses import Clause
from council_tui.engine.convergence.lexicon import Lexicon, Role
from council_tui.engine.convergence.question import Form, Question
from council_tui.engine.convergence.wording import links_clash, only_adds_detail, substitutes, swaps_roles


def verdict_of(main: Sequence[Clause], rivals: Set[str], question: Question, lexicon: Lexicon) -> bool | None:
    """None where the clauses say neither, or both."""
    if question.form is not Form.YES_NO:
        return None
    verdicts = {clause.answer for clause in main}
    if rivals <= question.rivals or not question.rivals:
        verdicts.update(_restated(clause, question, lexicon) for clause in main if clause.answer is None)
    verdicts.discard(None)
    return verdicts.pop() if len(verdicts) == 1 else None


def _restated(clause: Clause, question: Question, lexicon: Lexicon) -> bool | None:
    """The verdict of a clause that only repeats the question, with or without a "not"."""
    # A question such as "Should we ban it?" brings one "not" of its own.
    is_yes = clause.negations == question.is_negative
    if clause.negations > 1 + question.is_negative or clause.has(Role.WHY):
        return None
    if not clause.terms:  # "Go ahead." "It is not." "Bad idea."
        takes_side = clause.negations or clause.advises or clause.has(Role.VERB, Role.CAN, Role.PRONOUN)
        return is_yes if takes_side and not question.is_negative else None

    added = {term.key for term in clause.terms if term.role is not Role.QUALIFIER} - question.known
    if added and clause.keys == [lexicon.key("accept")]:
        return None if question.is_negative else is_yes
    if not _covers_proposal(clause, question, lexicon) or not only_adds_detail(clause.terms, added):
        return None
    differs = (substitutes, swaps_roles, links_clash)
    return None if any(check(clause.terms, question.proposal) for check in differs) else is_yes


def _covers_proposal(clause: Clause, question: Question, lexicon: Lexicon) -> bool:
    """Whether enough of the proposal is there. "Use Jira" is no yes to "Should we replace Jira?"."""
    repeated = question.known & {*clause.keys}
    if not repeated or question.rivals & repeated:
        return False
    recommended = {term.key for term in clause.terms if Role.ADVICE in term.gap}
    for verb, term in pairwise(question.proposal):
        if term.key in recommended and verb.key not in repeated and Role.ADVICE not in term.gap:
            return term.link == "to" and any(other.key == lexicon.key("move") for other in question.proposal)
    if clause.opener is Role.PRONOUN:
        return True
    return bool(question.anchors & repeated) and len(repeated) >= question.least_repeated
