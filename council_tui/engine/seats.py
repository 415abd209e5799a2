"""A seat: one model at the table, with its own name, persona and options."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Any, Literal

from council_tui.common import limits
from council_tui.common.text import clean_block, one_line
from council_tui.common.validation import NO_UNKNOWN_KEYS, Invalid, check_range, tidy

_RANGES = {
    "temperature": (0, 2),
    "top_p": (0, 1),
    "context": (512, 10_000_000),
    "max_tokens": (1, limits.REPLY_TOKENS),
}
_DURATION = re.compile(r"-?(\d+|(\d+(\.\d+)?(ms|s|m|h))+)")


@dataclass(frozen=True)
class Seat:
    """An option that is None is not sent, so the model's own default holds."""

    __pydantic_config__ = NO_UNKNOWN_KEYS
    OMITS_NONE = True

    provider: str
    model: str
    name: str = ""
    persona: str = ""
    """Added at the end of each prompt, where it does not spoil the prompt cache."""
    system: str = ""
    """Replaces the system message."""
    enabled: bool = True
    temperature: float | None = None
    top_p: float | None = None
    seed: int | None = None
    context: int | None = None
    max_tokens: int | None = None
    think: bool | Literal["low", "medium", "high", "max"] | None = None
    keep_alive: int | str | None = None

    def __post_init__(self) -> None:
        tidy(self, one_line, "provider", "model", "name")
        tidy(self, clean_block, "persona", "system")
        if not (self.provider and self.model):
            raise Invalid("A seat needs a provider and a model, as in ollama/llama3.2.")
        for key, (least, most) in _RANGES.items():
            check_range(key, getattr(self, key), least, most)
        tidy(self, float, "temperature", "top_p")  # 1 and 1.0 must give a request the same fingerprint.
        if isinstance(self.keep_alive, str) and not _DURATION.fullmatch(self.keep_alive):
            raise Invalid('keep_alive must be seconds or a duration, as in 300 or "10m".')

    @classmethod
    def parse(cls, address: str, **options: Any) -> "Seat":
        """A seat from `provider/model`, split at the first slash."""
        provider, slash, model = address.partition("/")
        if not slash:
            shown = one_line(address, 80)
            raise Invalid(
                f"The seat '{shown}' names no provider. Write provider/model, as in ollama/{shown}."
            )
        return cls(provider, model, **options)

    @property
    def address(self) -> str:
        return f"{self.provider}/{self.model}"

    @property
    def label(self) -> str:
        return self.name or self.model_label

    @property
    def model_label(self) -> str:
        return self.model.rstrip("/").rpartition("/")[2].removesuffix(":latest")


def distinct_labels(seats: Sequence[Seat]) -> list[str]:
    """Each seat's label, numbered from its second use, so that no two read the same."""
    labels: list[str] = []
    for seat in seats:
        numbered = (f"{seat.label} ({number})" for number in count(2))
        labels.append(next(label for label in chain([seat.label], numbered) if label not in labels))
    return labels


def named_apart(seats: Sequence[Seat]) -> tuple[Seat, ...]:
    """The seats, with a name given to each whose label repeats, so that it keeps it when others go."""
    labelled = zip(seats, distinct_labels(seats), strict=True)
    return tuple(seat if seat.label == label else replace(seat, name=label) for seat, label in labelled)
