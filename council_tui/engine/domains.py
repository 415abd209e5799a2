"""A Decision domain: the voices that judge a decision."""

from dataclasses import dataclass

from council_tui.common.validation import NO_UNKNOWN_KEYS


@dataclass(frozen=True)
class Voice:
    __pydantic_config__ = NO_UNKNOWN_KEYS

    slug: str
    display: str
    role_brief: str


@dataclass(frozen=True)
class Domain:
    __pydantic_config__ = NO_UNKNOWN_KEYS

    name: str
    voices: tuple[Voice, ...]
    description: str = ""
