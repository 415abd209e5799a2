"""Reading a position as a claim: what it affirms, denies and limits, less its reasons."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import dropwhile

from council_tui.engine.convergence.clauses import Clause, Part, Term, clauses_of
from council_tui.engine.convergence.lexicon import PRAISE, TERMS, Lexicon, Role, Token
from council_tui.engine.convergence.numbers import in_base_units
from council_tui.engine.convergence.question import Form, Question
from council_tui.engine.convergence.reasons import set_reasons_aside
from council_tui.engine.convergence.rephrasing import rephrase
from council_tui.engine.convergence.tokens import tokens_of
from council_tui.engine.convergence.verdicts import verdict_of

_QUERY = Token(Role.BREAK, "?")


@dataclass(frozen=True, eq=False)
class Claim:
    tokens: tuple[Token, ...]
    vocabulary: frozenset[str]
    main: tuple[Clause, ...]
    reasons: tuple[Clause, ...]
    affirmed: tuple[Term, ...]
    denied: tuple[Term, ...]
    rivals: frozenset[str]
    limits: frozenset[tuple[str, ...]]
    """Conditions, exceptions and hedges, in a form that can be compared."""
    answer: bool | None
    """An outright yes or no."""
    verdict: bool | None
    """The yes or no, outright or by restating the question."""
    small_words: frozenset[Token]
    advises: bool
    has_units: bool


@lru_cache(maxsize=512)
def claim_of(text: str, question: Question, lexicon: Lexicon, *, base_units: bool = False) -> Claim:
    tokens = tokens_of(text, lexicon, question.known | question.options)
    converted = in_base_units(tokens, lexicon)
    read = converted if base_units else tokens
    if question.form is Form.WHY:
        read = [token for token in read if token.role not in (Role.REASON, Role.CONCLUSION)]
    clauses = clauses_of(read, question.options)
    rephrase(clauses, lexicon)
    set_reasons_aside(clauses, question)
    if question.form is Form.CHOICE and question.is_negative:
        _reverse_advice(clauses)

    main = [clause for clause in clauses if clause.part is Part.MAIN]
    rivals = frozenset(key for clause in clauses if clause.part is Part.RIVAL for key in clause.keys)
    answers = {clause.answer for clause in main} - {None}
    answer = answers.pop() if len(answers) == 1 else None
    verdict = verdict_of(main, rivals, question, lexicon)
    return Claim(
        tokens=tuple(tokens[:-1] if tokens and tokens[-1].role is Role.BREAK else tokens),
        vocabulary=frozenset(token.key for token in tokens if token.role in (*TERMS, Role.YES, Role.NO)),
        main=tuple(main),
        reasons=tuple(clause for clause in clauses if clause.part in (Part.REASON, Part.ASIDE)),
        affirmed=_terms([clause for clause in main if not clause.negations], question),
        denied=_terms([clause for clause in main if clause.negations], question),
        rivals=rivals,
        limits=_limits(clauses, question, lexicon) | ({("?",)} if _QUERY in tokens else set()),
        answer=answer,
        verdict=verdict,
        small_words=frozenset(word for clause in main for word in clause.small_words),
        advises=any(map(_recommends, main[:2])),
        has_units=converted != tokens,
    )


def _reverse_advice(clauses: Sequence[Clause]) -> None:
    """To "Which is worse?", "A is worse" picks A and "A is better" does not."""
    for clause in clauses:
        if clause.has(Role.ADVICE, Role.REJECTION):
            clause.negations = 0 if clause.negations else 1


def _recommends(clause: Clause) -> bool:
    """Whether it is "use A", "we should use A" or "A is best", and not "it is a good book"."""
    people = [word for word in clause.small_words if word.role in (Role.PERSON, Role.PRONOUN)]
    if not clause.advises or len(people) > 1 or (people and people[0].role is Role.PRONOUN):
        return False
    is_verdict = clause.opener is not Role.ARTICLE and not any(Role.VERB in term.gap for term in clause.terms)
    return clause.commands or is_verdict


def _terms(clauses: Sequence[Clause], question: Question) -> tuple[Term, ...]:
    terms: list[Term] = []
    for clause in clauses:
        own = clause.terms
        if question.form is Form.CHOICE and not question.asks_about_virtue:
            own = [term for term in own if term.role is not Role.VIRTUE or term.key in question.options]
        elif question.form is Form.OPEN and not question.is_factual and len(own) > 1:
            own = [term for term in own if term.role is not Role.VIRTUE or Role.VERB not in term.gap]
        for shorthand, company, option in question.shorthands:
            keys = {term.key for term in own}
            if shorthand in keys and keys <= company and option.key not in keys:
                own = [option._replace(gap=(), link=""), *own] if Role.OR in option.gap else [*own, option]
        if own and terms and not own[0].link:
            own = [own[0]._replace(link=","), *own[1:]]
        terms += own
    return tuple(terms)


def _limits(clauses: Sequence[Clause], question: Question, lexicon: Lexicon) -> frozenset[tuple[str, ...]]:
    limits: set[tuple[str, ...]] = set()
    main = [clause for clause in clauses if clause.part is Part.MAIN]
    for clause in clauses:
        new = [term for term in clause.terms if term.key not in question.known]
        if clause.part is Part.LIMIT and (new or not clause.has(Role.CONDITION) or clause.negations):
            limits.add((*clause.keys, *["not"] * clause.negations))
        elif clause.part is Part.MAIN:
            limits.update((term.key,) for term in new if term.role is Role.QUALIFIER)
            limits.update(("for", key) for key in _scope(clause, question, lexicon))
            if clause.has(Role.OR) and not clause.negations:
                limits.add(("or",))
            if clause.negations > 1 + (question.form is Form.YES_NO and question.is_negative):
                limits.add(("not", "not"))
    # "X? No." and "Yes and no."
    is_against = [bool(clause.negations) or clause.answer is False for clause in main]
    if is_against and not is_against[0] and question.form is not Form.YES_NO:
        limits.update(
            ("not",) for clause, against in zip(main, is_against, strict=True) if against and not clause.terms
        )
    return frozenset(limits)


def _scope(clause: Clause, question: Question, lexicon: Lexicon) -> list[str]:
    """The cases to which advice is confined, as in "use A for prototypes"."""
    if question.is_factual or question.form is Form.WHY:
        return []
    # In "optimise for speed" the phrase is the answer. Only what follows the answer can confine it.
    given = frozenset() if question.form is Form.YES_NO else question.known
    phrases: list[list[Term]] = [[]]
    for term in [*dropwhile(lambda term: term.key in given, clause.terms)][1:]:
        if term.link or Role.VERB in term.gap or Role.ADVICE in term.gap:
            phrases.append([])
        phrases[-1].append(term)
    return [
        term.key
        for phrase in phrases[1:]
        if phrase[0].link in lexicon.scoping_links and phrase[-1].role not in PRAISE
        for term in phrase
        if term.key not in question.mentioned and (term.role is not Role.DETAIL or term.key in lexicon.units)
    ]
