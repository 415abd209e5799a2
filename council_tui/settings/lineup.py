"""A lineup: the seats, the mode and the options, which is all of a job but its question."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from council_tui.common import limits
from council_tui.common.errors import UsageError
from council_tui.common.validation import NO_UNKNOWN_KEYS, Invalid, check_range
from council_tui.documents.document import Document
from council_tui.engine.job import DEFAULT_ROUNDS, Job
from council_tui.engine.modes import check_mode
from council_tui.engine.seats import Seat
from council_tui.settings.catalogue import DOMAINS, RUBRICS, Catalogue

DEFAULT_DOMAIN = "founder"
DEFAULT_RUBRIC = "academic"
MODE_OF_OPTION = {
    "rounds": "debate",
    **dict.fromkeys(("judge", "review", "rubric", "both_orders"), "panel"),
    **dict.fromkeys(
        ("domain", "custom_voices", "context", "claim", "options", "oracle", "resolve_by", "user_score"),
        "decision",
    ),
}


@dataclass(frozen=True)
class Lineup:
    """A saved council is one of these, as TOML. An option that is None has its default."""

    __pydantic_config__ = NO_UNKNOWN_KEYS

    description: str = ""
    mode: str = "roundtable"
    max_tokens: int | None = None
    safe: bool | None = None
    send_pdf: bool | None = None
    rounds: int | None = None
    judge: str | None = None
    """A seat's name, or provider/model. So is an Oracle."""
    review: Literal["chair", "peers"] | None = None
    rubric: str | None = None
    both_orders: bool | None = None
    domain: str | None = None
    oracle: str | None = None
    oracle_on_request: str | None = None
    """The Oracle that is offered after a verdict."""
    seats: tuple[Seat, ...] = ()

    def __post_init__(self) -> None:
        try:
            check_mode(self.mode)
        except UsageError as error:
            raise Invalid(f"mode: {error}") from None
        check_range("rounds", self.rounds, 1, limits.ROUNDS)
        check_range("max_tokens", self.max_tokens, 1, limits.REPLY_TOKENS)
        if len(self.seats) > limits.SEATS:
            raise Invalid(f"A council has at most {limits.SEATS} seats. Remove some.")

    def seat_named(self, name: str) -> Seat:
        """The roster's seat with this name or address, options and all; else a new seat."""
        matches = (seat for seat in self.seats if name in (seat.label, seat.address))
        return replace(next(matches, None) or Seat.parse(name), enabled=True)

    def job(self, question: str, documents: Sequence[Document] = (), **more: Any) -> Job:
        """The job for a question. `more` are further fields of `Job`, which beat the lineup's."""
        fields: dict[str, Any] = {
            "max_tokens": self.max_tokens,
            "safe": bool(self.safe),
            "send_pdf": bool(self.send_pdf),
            "rounds": DEFAULT_ROUNDS if self.rounds is None else self.rounds,
        }
        if self.mode == "panel":
            fields["judge"] = self.seat_named(self.judge) if self.judge else None
            fields["rubric"] = RUBRICS.load(self.rubric or DEFAULT_RUBRIC)
            fields |= {"review": self.review or "chair", "both_orders": bool(self.both_orders)}
        if self.mode == "decision":
            fields["oracle"] = self.seat_named(self.oracle) if self.oracle else None
            fields["domain"] = DOMAINS.load(self.domain or DEFAULT_DOMAIN)
        return Job(
            question=question, seats=self.seats, mode=self.mode, documents=(*documents,), **fields | more
        )


def implied_mode(mode: str | None, given: Sequence[str], spell: Callable[[str], str] = str) -> str | None:
    """The mode that was named, or that the `given` options belong to. Options of two modes are refused.

    `spell` writes an option as the caller knows it.
    """
    reason = "the mode is"
    for option in given:
        if (needed := MODE_OF_OPTION.get(option)) is None:
            continue
        if mode is not None and needed != check_mode(mode):
            raise UsageError(
                f"{spell(option)} belongs to {needed} mode, but {reason} {mode}. Leave one of them out."
            )
        if mode is None:
            mode, reason = needed, f"{spell(option)} belongs to"
    return mode and check_mode(mode)


def seat_table(entry: object) -> object:
    """A seat as people write it: a table, or `provider/model` alone or as the table's `model`."""
    table = {"model": entry} if isinstance(entry, str) else entry
    if isinstance(table, dict) and "provider" not in table and isinstance(table.get("model"), str):
        seat = Seat.parse(table["model"])
        return table | {"provider": seat.provider, "model": seat.model}
    return table


def _completed(name: str, table: dict[str, Any]) -> dict[str, Any]:
    if "mode" not in table:
        try:
            table = table | {"mode": implied_mode(None, [*table]) or Lineup.mode}
        except UsageError as error:
            raise Invalid(str(error)) from None
    seats = table.get("seats")
    return table | {"seats": [*map(seat_table, seats)]} if isinstance(seats, list) else table


COUNCILS = Catalogue("council", Lineup, _completed)
