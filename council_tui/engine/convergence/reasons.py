"""Telling the reasons for an answer from the answer, where no "because" marks them."""

from collections.abc import Sequence
from itertools import pairwise

from council_tui.engine.convergence.clauses import Clause, Part
from council_tui.engine.convergence.lexicon import PRAISE, Role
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
            if _may_condemn(clause, lead, question) or _denies_the_rest(clause, lead, question):
                clause.part = Part.LIMIT
            elif (goes_on and not question.options & {*clause.keys}) or _explains(clause, lead, question):
                clause.part = Part.REASON
        elif has_answered and is_new and (clause.opener is Role.LINK or _denies_one_case(clause)):
            # "Yes, for safety" gives a reason, and "Yes, for small teams" a limit.
            is_gain = clause.terms[0].link == "for" and clause.terms[-1].role in PRAISE
            clause.part = Part.REASON if is_gain and not clause.negations else Part.LIMIT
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
    if clause.part is Part.ASIDE and "only" in clause.keys:
        return True
    if clause.opener in (Role.NEGATION, Role.NO, Role.REJECTION) or (clause.negations and not clause.terms):
        return not question.options & {*clause.keys}
    recommends = clause.has(Role.SHOULD) or (clause.advises and question.options & {*clause.keys})
    return bool(recommends) or clause.opener in (Role.QUALIFIER, Role.OR)


def _denies_one_case(clause: Clause) -> bool:
    """Whether it is "not now", "not this year" or "not for beginners"."""
    first, *others = clause.terms
    is_case = bool({Role.LINK, Role.PRONOUN} & {*first.gap}) or (first.role is Role.DETAIL and not others)
    return clause.opener is Role.NEGATION and is_case


def _denies_the_rest(clause: Clause, lead: Clause, question: Question) -> bool:
    """Whether a yes to one part of the question goes on to deny another: "it is up; it is not ready"."""
    is_denial = question.form is Form.YES_NO and clause.negations > lead.negations
    return is_denial and all(2 * len(question.known & {*c.keys}) > len({*c.keys}) for c in (lead, clause))


def _may_condemn(clause: Clause, lead: Clause, question: Question) -> bool:
    """Whether an option was only named, and the remark on it is no praise: "A: a recipe for pain"."""
    wants_a_pick = question.form in (Form.CHOICE, Form.OPEN) and not question.is_factual
    is_named = len(lead.terms) == 1 or lead.terms[0].role is Role.NUMBER
    if not wants_a_pick or not is_named or lead.advises or lead.negations:
        return False
    if (question.options & {*clause.keys}) - {*lead.keys}:
        return False
    roles = {term.role for term in clause.terms}
    if clause.has(Role.NEGATION):
        return clause.opener is Role.PRONOUN and clause.terms[-1].role in PRAISE
    if clause.opener is Role.ARTICLE and not clause.has(Role.VERB, Role.CAN, Role.ADVICE):
        return clause.small_words[0].key in ("a", "an", "ein", "eine") and not roles & PRAISE
    is_fault = Role.FAULT in roles or "too" in clause.keys
    is_about_it = clause.opener is Role.PRONOUN or not clause.describes
    return is_fault and is_about_it and not clause.negations and not roles & PRAISE


def _adds_an_option(clause: Clause, question: Question) -> bool:
    """Whether the answer resumes, as in "A for its speed and B for storage"."""
    if clause.part is not Part.REASON or clause.has(Role.VERB):
        return False
    if clause.after_comma and (
        clause.opener is Role.ADVICE or any(t.link == "for" for t in clause.terms[1:2])
    ):
        return True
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
        # "Use A; C is better" recommends C.
        return not (clause.opener is Role.WORD and len(clause.terms) == 1 and clause.has(Role.ADVICE))
    is_closed = question.form in (Form.CHOICE, Form.YES_NO)
    has_qualifier = any(term.role is Role.QUALIFIER for term in clause.terms)
    return (
        is_closed
        and len(clause.terms) > 1
        and not (clause.commands or has_qualifier or clause.opener is Role.LINK)
    )
