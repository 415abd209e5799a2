"""A Panel rubric: what the answers are scored on."""

from dataclasses import dataclass

from council_tui.common.validation import NO_UNKNOWN_KEYS


@dataclass(frozen=True)
class Criterion:
    __pydantic_config__ = NO_UNKNOWN_KEYS

    name: str
    description: str = ""


@dataclass(frozen=True)
class Rubric:
    __pydantic_config__ = NO_UNKNOWN_KEYS

    name: str
    criteria: tuple[Criterion, ...]
