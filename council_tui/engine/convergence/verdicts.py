"""Whether a position says yes or no to the question."""

from collections.abc import Sequence, Set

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
    is_yes = bool(clause.negations) == question.is_negative
    if clause.negations > 1:
        return None
    if not clause.terms:  # "Go ahead." "It is not." "Bad idea."
        takes_side = clause.negations or clause.advises or clause.has(Role.VERB, Role.CAN, Role.PRONOUN)
        return is_yes if takes_side and not question.is_negative else None

    added = {term.key for term in clause.terms if term.role is not Role.QUALIFIER} - question.known
    if added == {lexicon.key("accept")} and not question.is_negative:
        return is_yes if len(clause.terms) == 1 else None
    is_about_it = clause.opener is Role.PRONOUN and len(added) < len(clause.terms)
    if not (question.anchors & {*clause.keys} or is_about_it) or question.rivals & {*clause.keys}:
        return None
    differs = (substitutes, swaps_roles, links_clash)
    if any(check(clause.terms, question.proposal) for check in differs):
        return None
    return is_yes if only_adds_detail(clause.terms, added, phrases=False, first_word=False) else None
