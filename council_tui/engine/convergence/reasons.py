"""Telling the reasons for an answer from the answer, where no "because" marks them."""

from collections.abc import Sequence
from itertools import pairwise

from council_tui.engine.convergence.clauses import Clause, Part
from council_tui.engine.convergence.lexicon import Role
from council_tui.engine.convergence.question import Form, Question


def set_reasons_aside(clauses: Sequence[Clause], question: Question) -> None:
    for clause in clauses:
        if _takes_back(clause, question) or _adds_an_option(clause, question):
            clause.part = Part.LIMIT
    main = [clause for clause in clauses if clause.part is Part.MAIN]
    decisive = question.options | question.anchors
    decides_later = any(clause.commands and decisive & {*clause.keys} for clause in main)
    lead: Clause | None = None
    has_answered = False
    for before, clause in pairwise([Clause(Part.MAIN), *main]):
        is_new = not (question.known | question.options) & {*clause.keys}
        if not clause.terms:
            has_answered = True
        elif lead is not None:
            goes_on = clause.after_comma and before.part is Part.REASON and not clause.commands
            if (goes_on and not question.options & {*clause.keys}) or _explains(clause, lead, question):
                clause.part = Part.REASON
        elif has_answered and is_new and clause.opener is Role.LINK:
            clause.part = Part.LIMIT  # "Yes, for small teams."
        elif clause.describes and (
            (has_answered and is_new and question.form is Form.YES_NO)
            or (decides_later and not clause.advises)
        ):
            clause.part = Part.REASON
        else:
            lead = clause


def _takes_back(clause: Clause, question: Question) -> bool:
    """Whether a remark such as "(or maybe B)" or "though not yet" limits the answer."""
    if clause.part is not Part.ASIDE and not clause.has(Role.CONCESSION):
        return False
    if clause.opener in (Role.NEGATION, Role.NO, Role.REJECTION):
        return not question.options & {*clause.keys}
    recommends = clause.has(Role.SHOULD) or (clause.advises and question.options & {*clause.keys})
    return bool(recommends) or clause.opener in (Role.QUALIFIER, Role.OR)


def _adds_an_option(clause: Clause, question: Question) -> bool:
    """Whether the answer resumes, as in "A for its speed and B for storage"."""
    if clause.part is not Part.REASON or clause.has(Role.VERB):
        return False
    return any(term.key in question.options and Role.AND in term.gap for term in clause.terms)


def _explains(clause: Clause, lead: Clause, question: Question) -> bool:
    """Whether a clause that follows the answer is a reason for it, rather than more of the answer."""
    if question.form is Form.WHY or (question.form is Form.NONE and not lead.advises):
        return False
    if named := question.options & {*clause.keys}:
        is_chosen = named <= {*lead.keys} and not lead.negations
        is_recommended = clause.advises and not clause.negations
        if not question.options & {*lead.keys} or (is_chosen and clause.has(Role.REJECTION)):
            return False
        return (is_chosen and len(clause.terms) > 1) or (clause.describes and not is_recommended)
    if clause.describes:
        return True
    is_closed = question.form in (Form.CHOICE, Form.YES_NO)
    has_qualifier = any(term.role is Role.QUALIFIER for term in clause.terms)
    return (
        is_closed
        and len(clause.terms) > 1
        and not (clause.commands or has_qualifier or clause.opener is Role.LINK)
    )
