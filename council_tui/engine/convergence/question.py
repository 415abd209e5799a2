"""What a question asks for, and which words an answer can borrow from it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache
from itertools import dropwhile

from council_tui.engine.convergence.clauses import Clause, Part, Term, clauses_of
from council_tui.engine.convergence.lexicon import HAN, Lexicon, Role, Token, is_understood
from council_tui.engine.convergence.rephrasing import rephrase
from council_tui.engine.convergence.tokens import tokens_of

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?![a-z])|(?<=[。！？])|\n")


class Form(Enum):
    NONE = auto()
    OPEN = auto()
    WHY = auto()
    YES_NO = auto()
    CHOICE = auto()


@dataclass(frozen=True, eq=False)
class Question:
    form: Form
    is_understood: bool = False
    known: frozenset[str] = frozenset()
    """Terms that an answer may repeat or leave out."""
    mentioned: frozenset[str] = frozenset()
    """Those, and the terms of the background."""
    options: frozenset[str] = frozenset()
    """Of a choice, one term for each option."""
    shorthands: tuple[tuple[str, frozenset[str], Term], ...] = ()
    """A term that can stand for an option, the terms that may come with it, and the option."""
    proposal: tuple[Term, ...] = ()
    """What a yes agrees to."""
    rivals: frozenset[str] = frozenset()
    anchors: frozenset[str] = frozenset()
    """The terms without which words of the proposal do not restate it."""
    least_repeated: int = 1
    is_negative: bool = False
    is_factual: bool = False
    asks_about_virtue: bool = False


@lru_cache(maxsize=16)
def question_of(text: str, lexicon: Lexicon) -> Question:
    sentences = [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]
    if not sentences:
        return Question(Form.NONE)
    asked = next((s for s in reversed(sentences) if s.rstrip('*_" ').endswith(("?", "？"))), sentences[-1])
    tokens = tokens_of(asked, lexicon)
    clauses = clauses_of(tokens)
    rephrase(clauses, lexicon)
    terms = [term for clause in clauses for term in clause.terms]
    # Background often names the candidates, so its words are not free to repeat.
    known, roles = frozenset(term.key for term in terms), {token.role for token in tokens}
    mentioned = frozenset(token.key for token in tokens_of(text, lexicon))
    question = Question(Form.OPEN, is_understood(text), known, mentioned)

    if Role.WHY in roles:
        return replace(question, form=Form.WHY)
    if len(options := _options(clauses)) > 1:
        keys = frozenset(option.key for option in options)
        return replace(
            question,
            form=Form.CHOICE,
            known=known - keys,
            options=keys,
            shorthands=_shorthands(clauses, options),
            is_negative=Role.REJECTION in roles,
            asks_about_virtue=any(term.role is Role.VIRTUE for term in terms),
        )
    if _wants_yes_or_no(asked, tokens, lexicon):
        is_verb_first = lexicon.language == "english" and not re.search(f"[{HAN}]", asked)
        return _with_proposal(replace(question, form=Form.YES_NO), tokens, clauses, is_verb_first)
    return replace(question, is_factual=not any(clause.advises for clause in clauses))


def _with_proposal(
    question: Question, tokens: Sequence[Token], clauses: Sequence[Clause], is_verb_first: bool
) -> Question:
    main = [clause for clause in clauses if clause.part is Part.MAIN and clause.terms]
    if not main:
        return question
    proposal = main[-1]
    # "Should the team …" reads like "Should we …".
    terms = tuple(
        dropwhile(lambda term: term.role is Role.DETAIL and Role.ARTICLE in term.gap, proposal.terms)
    )
    keys = [term.key for term in terms]
    has_subject = (
        is_verb_first
        and len(terms) == len(proposal.terms) > 1
        and not {Role.PERSON, Role.PRONOUN, Role.ADVICE} & {*terms[0].gap}
    )
    # Chinese puts the verb after "should" or "whether", and German puts it last.
    verbs = [term.key for term in terms if {Role.SHOULD, Role.WHETHER} & {*term.gap}]
    # "Shouldn't we?" and "or not?" negate nothing. "Should we avoid it?" does.
    is_rhetorical = len(tokens) > 1 and tokens[1].role is Role.NEGATION
    return replace(
        question,
        proposal=terms,
        rivals=frozenset(key for clause in clauses if clause.part is Part.RIVAL for key in clause.keys)
        - {*keys},
        anchors=frozenset(keys[: 1 + has_subject] if is_verb_first else keys[:1] + keys[-1:] + verbs),
        least_repeated=1 + has_subject,
        is_negative=proposal.negations > is_rhetorical and not proposal.has(Role.OR),
    )


def _wants_yes_or_no(asked: str, tokens: Sequence[Token], lexicon: Lexicon) -> bool:
    if any(token.role is Role.WHETHER for token in tokens):
        return True
    if any(token.role is Role.ASKS or token.key == "which" for token in tokens[:3]):
        return False
    openers = re.findall(r"(?:^\W*|[,:;] )([^\W\d]+?)(?:n['’]t)?\b", asked.casefold())
    is_open = any(token.role is Role.ASKS for token in tokens)
    return not is_open and any(opener in lexicon.yes_no_openers for opener in openers)


def _options(clauses: Sequence[Clause]) -> list[Term]:
    """The terms nearest to each "or" that tell its two sides apart, and the list that leads up to them."""
    options: list[Term] = []
    terms = [term for clause in clauses for term in clause.terms]
    for index, term in enumerate(terms):
        if Role.OR in term.gap:
            left, right = terms[:index], terms[index:]
            shared = {term.key for term in left} & {term.key for term in right}
            nearest = [
                next((term for term in side if term.key not in shared), None) for side in (left[::-1], right)
            ]
            if nearest[0] and nearest[1]:
                options += [nearest[0], nearest[1]]
    for index in reversed(range(1, len(clauses))):
        clause, earlier = clauses[index], clauses[index - 1]
        is_item = clause.after_comma and any(term in options for term in clause.terms[:2])
        # "Who is liable for the damage, A or B?" lists two options.
        asks = earlier.has(Role.ASKS) or any(word.key == "which" for word in earlier.small_words)
        is_lead_in = earlier.has(Role.VERB) and (asks or len(earlier.terms) < 3)
        if is_item and earlier.terms and not is_lead_in and not (asks and earlier.has(Role.SHOULD)):
            options.append(earlier.terms[-1])
    return list(dict.fromkeys(options))


def _shorthands(
    clauses: Sequence[Clause], options: Sequence[Term]
) -> tuple[tuple[str, frozenset[str], Term], ...]:
    """For "Should we stay on AWS or move to GCP?", "stay" is the first option and "GCP" the second."""
    clause = clauses[-1]
    if len(options) != 2 or options[1] not in clause.terms or Role.PERSON not in clause.terms[0].gap:
        return ()
    split = clause.terms.index(options[1])
    left, right = clause.keys[:split], clause.keys[split:]
    if len(left) < 2 or Role.QUALIFIER in (options[0].role, options[1].role):
        return ()
    first = (left[0], frozenset(left), options[0])
    return (first, (right[-1], frozenset(right), options[1])) if len(right) == 2 else (first,)
