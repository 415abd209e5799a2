"""A Decision domain: the voices that judge a decision."""

import unicodedata
from collections import Counter
from dataclasses import dataclass

from council_tui.common import limits
from council_tui.common.text import clean_block, counted, one_line
from council_tui.common.validation import NO_UNKNOWN_KEYS, Invalid, tidy

LEAST_VOICES = 3
MOST_VOICES = limits.SEATS
_NAME_CHARACTERS = 60


@dataclass(frozen=True)
class Voice:
    __pydantic_config__ = NO_UNKNOWN_KEYS

    slug: str
    """The prediction log knows the voice as `domain/slug`, so its display name is free to change."""
    display: str
    role_brief: str

    def __post_init__(self) -> None:
        _tidy_names(self, "display", "slug")
        tidy(self, clean_block, "role_brief")
        if "/" in self.slug:
            raise Invalid("slug cannot hold a slash. Use a hyphen.")
        if not self.role_brief:
            raise Invalid("role_brief is empty. Say how this voice thinks, and which way it leans.")


@dataclass(frozen=True)
class Domain:
    __pydantic_config__ = NO_UNKNOWN_KEYS

    name: str
    voices: tuple[Voice, ...]
    description: str = ""

    def __post_init__(self) -> None:
        _tidy_names(self, "name")
        tidy(self, one_line, "description")
        tidy(self, tuple, "voices")
        if not LEAST_VOICES <= len(self.voices) <= MOST_VOICES:
            raise Invalid(
                f"The domain has {counted(len(self.voices), 'voice')}. "
                f"Give it between {LEAST_VOICES} and {MOST_VOICES}."
            )
        for key in ("display", "slug"):
            [(word, uses)] = Counter(getattr(voice, key).casefold() for voice in self.voices).most_common(1)
            if uses > 1:
                raise Invalid(f"{uses} voices have the {key} '{word}'. Give each its own.")


def _tidy_names(value: Voice | Domain, *keys: str) -> None:
    tidy(value, lambda text: unicodedata.normalize("NFC", one_line(text)), *keys)
    for key in keys:
        if not 0 < len(getattr(value, key)) <= _NAME_CHARACTERS:
            raise Invalid(f"{key} must be between 1 and {_NAME_CHARACTERS} characters.")
