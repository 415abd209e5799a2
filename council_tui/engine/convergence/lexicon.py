"""What the words of a language do in a position, from the lists in `data/`."""

import re
from collections.abc import Iterator
from enum import StrEnum, auto
from functools import cache, lru_cache
from typing import Any, NamedTuple

from council_tui.engine.convergence.packaged import any_of, entries, table

LANGUAGES = ("english", "german")
HAN = "\u3007\u3400-\u9fff"

# A word may be C++, C# or °C. Any other sign, and any Chinese character, stands alone.
WORD = rf"'s\b|°[cfCF]\b|[<>!]=|[^\W\d_{HAN}][^\W_{HAN}]*(?:\+\+|#)?|\S"


class Role(StrEnum):
    # Terms: what a position is about.
    WORD = auto()
    NUMBER = auto()
    QUALIFIER = auto()
    VIRTUE = auto()
    MERIT = auto()
    FAULT = auto()
    DETAIL = auto()
    MONTH = auto()
    # Words that shape a clause.
    FILLER = auto()
    EMPHASIS = auto()
    GENERIC = auto()
    ARTICLE = auto()
    PRONOUN = auto()
    PERSON = auto()
    VERB = auto()
    CAN = auto()
    MUST = auto()
    SHOULD = auto()
    ADVICE = auto()
    NEGATION = auto()
    REJECTION = auto()
    YES = auto()
    NO = auto()
    POSSESSIVE = auto()
    LINK = auto()
    AND = auto()
    OR = auto()
    # Words and signs that open another clause.
    BREAK = auto()
    COMMA = auto()
    BRACKET = auto()
    REASON = auto()
    CONCESSION = auto()
    COMMENT = auto()
    CONCLUSION = auto()
    CONDITION = auto()
    BUT = auto()
    RIVAL = auto()
    THAN = auto()
    OVER = auto()
    # Words that show what a question wants.
    ASKS = auto()
    WHY = auto()
    WHETHER = auto()


PLAIN_WORDS = frozenset({Role.WORD, Role.MERIT, Role.FAULT})
PRAISE = frozenset({Role.MERIT, Role.VIRTUE})
TERMS = PLAIN_WORDS | {Role.NUMBER, Role.QUALIFIER, Role.VIRTUE, Role.DETAIL, Role.MONTH}


class Token(NamedTuple):
    role: Role
    key: str


NOT = Token(Role.NEGATION, "not")
Phrases = dict[tuple[str, ...], tuple[Token, ...]]


class Lexicon:
    def __init__(self, language: str) -> None:
        own, chinese = _table(language), _table("chinese")
        self.language = language
        self.numbers: dict[str, Any] = own["numbers"]
        self.numerals: dict[str, Any] = chinese["numerals"]
        self.decimal_mark: str = own["grammar"]["decimal_mark"]
        self.negating_prefixes = entries(own["grammar"]["negating_prefixes"])
        self.scoping_links = frozenset(entries(own["grammar"]["scoping_links"]))
        self.yes_no_openers = frozenset(entries(own["grammar"]["yes_no_openers"]))
        self.names = {where: frozenset(entries(text)) for where, text in own["names"].items()}
        self.spelling: dict[str, str] = own["spelling"]
        self.respelt = re.compile(rf"{any_of(self.spelling)}(?!\w)", re.IGNORECASE)

        self.as_written: Phrases = {}
        self.by_stem: Phrases = {}
        self.term_roles: dict[str, Role] = {}
        self.units: dict[str, tuple[str, int]] = {}
        for lists in (own, chinese):
            self._add_vocabulary(lists)
            self._add_grammar(lists)
        self._add_units(own["units"])
        self.opposites = {self.key(more): self.key(less) for more, less in own["opposites"].items()}
        self.longest: dict[str, int] = {}
        for phrase in (*self.as_written, *self.by_stem):
            self.longest[phrase[0]] = max(len(phrase), self.longest.get(phrase[0], 0))

    def stem(self, word: str) -> str:
        return _stem(word, self.language) if len(word) > 2 and word.isalpha() else word

    def key(self, word: str) -> str:
        """What a word has in common with its other forms and its synonyms."""
        stem = self.stem(word)
        return self.by_stem[stem,][-1].key if (stem,) in self.by_stem else stem

    def _add_vocabulary(self, lists: dict[str, Any]) -> None:
        for name, before in (("synonyms", ()), ("denials", (NOT,))):
            for key, phrase in _phrases(lists[name]):
                self.by_stem[tuple(map(self.stem, phrase))] = (*before, Token(Role.WORD, self.stem(key)))

    def _add_grammar(self, lists: dict[str, Any]) -> None:
        for name, phrase in _phrases(lists["roles"]):
            role = Role(name)
            if role in TERMS:
                key = self.key(" ".join(phrase))
                self.term_roles.setdefault(key, role)
                self.by_stem.setdefault(tuple(map(self.stem, phrase)), (Token(Role.WORD, key),))
            else:
                self.as_written[phrase] = (Token(role, " ".join(phrase)),)
        for name, role in (("conditions", Role.CONDITION), ("qualifiers", Role.QUALIFIER)):
            for key, phrase in _phrases(lists[name]):
                self.as_written[phrase] = (Token(role, key),)

    def _add_units(self, kinds: dict[str, dict[str, float]]) -> None:
        for kind, sizes in kinds.items():
            for names, size in sizes.items():
                stems = [self.stem(name) for name in entries(names)]
                self.units[stems[0]] = (kind, int(size))
                self.by_stem.update({(stem,): (Token(Role.WORD, stems[0]),) for stem in stems})


@cache
def lexicon_of(language: str) -> Lexicon:
    return Lexicon(language)


def language_of(*texts: str) -> str:
    """The language whose common words the texts use most. English wins a tie."""
    votes = [sum(counts) for counts in zip(*map(_votes, texts), strict=True)]
    return LANGUAGES[votes.index(max(votes))]


def is_understood(text: str) -> bool:
    """Whether the text shows signs of a language that has word lists."""
    return any(_votes(text)) or re.search(f"[{HAN}]", text) is not None


@lru_cache(maxsize=256)
def _votes(text: str) -> tuple[int, ...]:
    words = {*re.findall(r"\w+", text.casefold())}
    return tuple(len(words & _tells(language)) for language in LANGUAGES)


@cache
def _tells(language: str) -> frozenset[str]:
    return frozenset(entries(_table(language)["grammar"]["tells"]))


_table = cache(table)


def _phrases(lists: dict[str, str]) -> Iterator[tuple[str, tuple[str, ...]]]:
    for name, text in lists.items():
        for entry in entries(text):
            yield name, tuple(word for word in re.findall(WORD, entry) if word != "-")


@lru_cache(maxsize=8192)
def _stem(word: str, language: str) -> str:
    # Not `snowballstemmer.stemmer()`, which prefers PyStemmer, of any version, where that is installed.
    from snowballstemmer.english_stemmer import EnglishStemmer
    from snowballstemmer.german_stemmer import GermanStemmer

    return str((GermanStemmer if language == "german" else EnglishStemmer)().stemWord(word))
