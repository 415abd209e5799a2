"""Cutting tokens into clauses, each with its part in the position."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise, takewhile
from typing import NamedTuple

from council_tui.engine.convergence.lexicon import PLAIN_WORDS, PRAISE, TERMS, Role, Token


class Part(Enum):
    MAIN = auto()
    RIVAL = auto()  # what the main clause is preferred to, or compared with
    LIMIT = auto()  # a condition or a "but"
    REASON = auto()
    ASIDE = auto()  # in brackets


class Term(NamedTuple):
    key: str
    role: Role
    link: str
    """The preposition or conjunction that leads to it."""
    gap: tuple[Role, ...]
    """The roles of the small words since the term before."""


@dataclass
class Clause:
    part: Part
    after_comma: bool = False
    terms: list[Term] = field(default_factory=list)
    small_words: list[Token] = field(default_factory=list)
    negations: int = 0
    answer: bool | None = None
    opener: Role | None = None

    @property
    def keys(self) -> list[str]:
        return [term.key for term in self.terms]

    def has(self, *roles: Role) -> bool:
        return any(word.role in roles for word in self.small_words)

    @property
    def advises(self) -> bool:
        return self.has(*_ADVISING)

    @property
    def commands(self) -> bool:
        return self.has(Role.SHOULD, Role.MUST) or self.opener in (Role.ADVICE, Role.REJECTION, Role.NEGATION)

    @property
    def describes(self) -> bool:
        has_subject = self.opener in (Role.ARTICLE, Role.PRONOUN, Role.PERSON) and len(self.terms) > 1
        return not self.commands and (has_subject or self.has(Role.VERB, Role.CAN))


_ADVISING = (Role.ADVICE, Role.SHOULD, Role.MUST, Role.REJECTION)
_PAUSES = (Role.BREAK, Role.COMMA, Role.BRACKET)
_SUBJECTS = (Role.PRONOUN, Role.PERSON)
_FARTHEST_LOOK = 12
_END = Token(Role.BREAK, ".")
_OPENS = {
    Role.BRACKET: Part.ASIDE,
    Role.REASON: Part.REASON,
    Role.CONCESSION: Part.REASON,
    Role.CONDITION: Part.LIMIT,
    Role.BUT: Part.LIMIT,
    Role.RIVAL: Part.RIVAL,
    Role.THAN: Part.RIVAL,
}


def clauses_of(tokens: Sequence[Token], options: frozenset[str] = frozenset()) -> list[Clause]:
    """`options` are the terms between which the question asks for a choice."""
    cutter = _Cutter(options)
    padded = [_END, *tokens, _END, _END]
    for index, token in enumerate(padded[1:-1], 1):
        ahead = padded[index + 1 : index + _FARTHEST_LOOK]
        cutter.add(cutter.in_context(padded[index - 1], token, ahead), ahead[0])
    return [clause for clause in cutter.clauses if clause.opener is not None or clause.answer is not None]


class _Cutter:
    def __init__(self, options: frozenset[str]) -> None:
        self.options = options
        self.clauses = [Clause(Part.MAIN)]
        self.sentence_start = 0
        self.gap: list[Token] = []

    def in_context(self, before: Token, token: Token, ahead: Sequence[Token]) -> Token:
        """Settle the words whose role depends on their neighbours."""
        clause, (role, key), after = self.clauses[-1], token, ahead[0]
        is_between_options = before.key in self.options and after.key in self.options
        follows_comma = before.role is Role.COMMA
        if role in (Role.YES, Role.NO):
            stands_alone = after.role in (*_PAUSES, *_SUBJECTS, Role.REASON, Role.BUT, Role.CONDITION)
            if clause.terms or not (stands_alone or key == "yes"):
                role = Role.NEGATION if role is Role.NO else Role.WORD
        elif role is Role.EMPHASIS:
            role = Role.YES if before.role is after.role is Role.BREAK else Role.FILLER
        elif role is Role.GENERIC and after.role in PLAIN_WORDS and before.role not in _ADVISING:
            role = Role.DETAIL  # "the path column"
        elif key == "where" and follows_comma and after.role in _SUBJECTS:
            return Token(Role.CONDITION, "if")
        elif role in (Role.ASKS, Role.WHY) and clause.terms:
            role = Role.WORD
        elif role is Role.OVER:
            if after.role is Role.NUMBER:
                return Token(Role.QUALIFIER, "above")
            role = Role.RIVAL if clause.advises or self.options & {*clause.keys} else Role.WORD
        elif role is Role.NEGATION and is_between_options:
            role = Role.RIVAL
        elif role is Role.LINK:
            if key == "to" and clause.terms and Token(Role.ADVICE, "prefer") in clause.small_words:
                role = Role.RIVAL
            elif (key in ("to", "as") and follows_comma) or self._opens_reason(key, ahead):
                role = Role.REASON
            elif after.role in (*_PAUSES, Role.OR) and before.role not in _ADVISING:
                role = Role.WORD  # "turn it on"
        elif role is Role.BUT and clause.part is Part.REASON and before.role in _SUBJECTS:
            role = Role.FILLER  # "because we otherwise lose"
        elif role is Role.COMMENT:
            role = Role.REASON if follows_comma else Role.FILLER
        elif role is Role.REASON and key == "since" and after.role is Role.NUMBER:
            role = Role.QUALIFIER
        elif role is Role.CONCLUSION and before.role not in _PAUSES and after.role not in _SUBJECTS:
            role = Role.FILLER
        elif role is Role.AND and after.role in (Role.NEGATION, *_ADVISING, *_SUBJECTS):
            role = Role.COMMA
        elif key == "more" and after.role in (Role.VIRTUE, Role.ADVICE):
            role = Role.FILLER
        elif role is Role.MUST and clause.negations and " " in key:
            return Token(Role.WORD, "need")  # "do not have to" forbids nothing
        return Token(role, key)

    def _opens_reason(self, link: str, ahead: Sequence[Token]) -> bool:
        """Whether it is "as it scales", or what a chosen option gains: "for speed", "to avoid lock-in"."""
        if link == "as" and ahead[0].role in _SUBJECTS:
            return True
        if link not in ("for", "to", "as") or self.options.isdisjoint(self.clauses[-1].keys):
            return False
        phrase = list(takewhile(lambda token: token.role not in (*_PAUSES, *_OPENS), ahead))
        roles = [token.role for token in phrase]
        if not phrase or Role.NUMBER in roles or any(token.key in self.options for token in phrase):
            return False
        if link == "as":
            return Role.VERB in roles
        if link == "to":
            return roles[0] in (Role.MERIT, Role.REJECTION) or roles[-1] is Role.MERIT
        heads = {role for role, following in pairwise([*roles, Role.AND]) if following is Role.AND}
        return Role.VERB not in roles and (bool(heads & PRAISE) or roles[0] is Role.ADVICE)

    def add(self, token: Token, after: Token) -> None:
        clause, role = self.clauses[-1], token.role
        if role is Role.BREAK:
            self._open(Part.MAIN)
            self.sentence_start = len(self.clauses) - 1
        elif role is Role.COMMA:
            # "Because it scales, use X" returns to the main clause. "X, because a, b and c" does not.
            follows_main = any(c.part is Part.MAIN and c.opener for c in self.clauses[self.sentence_start :])
            goes_on = clause.part is Part.ASIDE or (follows_main and clause.part is not Part.RIVAL)
            self._open(clause.part if goes_on else Part.MAIN, after_comma=True)
        elif role is Role.CONCLUSION:
            self._conclude()
        elif role in _OPENS:
            # A comparison inside a reason or a condition stays there.
            is_inner = _OPENS[role] is Part.RIVAL and clause.part not in (Part.MAIN, Part.RIVAL)
            self._open(clause.part if is_inner else _OPENS[role])
            self.clauses[-1].small_words.append(token)
            if role is Role.CONDITION:
                self._add_word(Token(Role.QUALIFIER, token.key))
        elif role in (Role.YES, Role.NO):
            clause.answer = role is Role.YES
            clause.opener = clause.opener or role
            if after.role not in _PAUSES:
                self._open(clause.part, after_comma=True)
        else:
            self._add_word(token)

    def _open(self, part: Part, *, after_comma: bool = False) -> None:
        self.clauses.append(Clause(part, after_comma))
        self.gap = []

    def _conclude(self) -> None:
        """In "use X, so we can scale" the reason follows. In "it scales, so use X" it came first."""
        earlier = [clause for clause in self.clauses if clause.part is Part.MAIN and clause.answer is None]
        if any(clause.commands for clause in earlier):
            self._open(Part.REASON)
            return
        for clause in earlier:
            if clause.describes or len(clause.terms) > 2:
                clause.part = Part.REASON
        self._open(Part.MAIN)

    def _add_word(self, token: Token) -> None:
        clause = self.clauses[-1]
        if clause.opener is None and token.role is not Role.FILLER:
            clause.opener = token.role
        if token.role in TERMS:
            links = [word.key for word in self.gap if word.role in (Role.LINK, Role.AND, Role.OR)]
            gap = tuple(word.role for word in self.gap if word.role is not Role.FILLER)
            clause.terms.append(Term(token.key, token.role, links[0] if links else "", gap))
            self.gap = []
        else:
            clause.negations += token.role in (Role.NEGATION, Role.REJECTION)
            clause.small_words.append(token)
            self.gap.append(token)
