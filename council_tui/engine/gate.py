"""The cost gate: whether a run with metered seats may start, and under what cap."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from typing import Literal

from council_tui.common.errors import CouncilError, UsageError
from council_tui.common.text import one_line
from council_tui.engine.events import Estimate, Status
from council_tui.engine.prices import dollars


@dataclass(frozen=True)
class Approval:
    choice: Literal["once", "session", "free_only", "cancel"]
    amount: Decimal | None = None
    """For `session`: the most to spend from now on. None allows these seats whatever they cost."""


Approve = Callable[[Estimate], Awaitable[Approval]]


class Refused(CouncilError):
    """The gate or the cap stopped a run before its first call."""

    def __init__(self, message: str, estimate: Estimate, status: Status = "declined") -> None:
        super().__init__(message)
        self.estimate = estimate
        self.status = status

    def __reduce__(self) -> tuple[object, ...]:
        """So that it reaches a caller who asked from a worker process."""
        return type(self), (str(self), self.estimate, self.status)


class FreeSeatsOnly(Exception):
    """The user would rather run without the metered seats."""


@dataclass
class Allowance:
    left: Decimal | None
    seats: set[tuple[str, str, str]] | None = None
    """Each approved provider, model and host. None approves all."""


@dataclass
class Gate:
    """It serves one run at a time."""

    approve: Approve | None = None
    """Without it, only an allowance lets a metered seat run."""
    allowance: Allowance | None = None
    _drawing_on: Allowance | None = field(default=None, init=False)

    async def cap_for(self, estimate: Estimate) -> Decimal | None:
        """The most that the run may spend, or `Refused`."""
        self._drawing_on = None
        if not estimate.seats:
            return None
        if not self._covered(estimate):
            approval = await self.approve(estimate) if self.approve else Approval("cancel")
            if approval.choice == "once":
                return estimate.worst_case_usd
            if approval.choice == "free_only" and estimate.free_seats:
                raise FreeSeatsOnly
            if approval.choice != "session":
                raise Refused("The cost was not approved, so nothing was sent.", estimate)
            self.allowance = Allowance(approval.amount, _seats(estimate))
        self._drawing_on = self.allowance
        return _within(self.allowance.left if self.allowance else None, estimate)

    def record(self, spent: Decimal) -> None:
        if self._drawing_on and self._drawing_on.left is not None:
            self._drawing_on.left = max(self._drawing_on.left - spent, Decimal(0))

    def _covered(self, estimate: Estimate) -> bool:
        if self.allowance is None:
            return False
        left, seats = self.allowance.left, self.allowance.seats
        if seats is None:
            return True
        needs = (estimate.least_cap_usd, estimate.likely_usd)
        enough = left is None or all(need is not None and need <= left for need in needs)
        return enough and _seats(estimate) <= seats


def parse_amount(text: str) -> Decimal:
    """Dollars, as a person types them."""
    try:
        amount = Decimal(text.strip().removeprefix("$"))
    except InvalidOperation:
        amount = Decimal("NaN")
    if not (amount.is_finite() and 0 <= amount <= 1_000_000):
        raise UsageError(f"'{one_line(text, 40)}' is not an amount in US dollars. Write it like 0.50.")
    return amount


def _seats(estimate: Estimate) -> set[tuple[str, str, str]]:
    return {(seat.provider, seat.model, seat.host) for seat in estimate.seats}


def _within(cap: Decimal | None, estimate: Estimate) -> Decimal | None:
    if cap is None:
        return estimate.worst_case_usd
    if estimate.worst_case_usd is None or estimate.least_cap_usd is None:
        unpriced = dict.fromkeys(f"{seat.provider}/{seat.model}" for seat in estimate.seats if not seat.price)
        raise Refused(
            f"The price of {', '.join(unpriced)} is unknown, so no cap can be kept. "
            "Set price_in and price_out for its provider in config.toml, or approve it without a cap.",
            estimate,
            "capped",
        )
    if estimate.least_cap_usd > cap:
        raise Refused(
            f"The calls that a result needs may cost {dollars(estimate.least_cap_usd)}, over the cap of "
            f"{dollars(cap)}, so nothing was sent. Raise the cap, or lower the reply limit.",
            estimate,
            "capped",
        )
    return min(cap, estimate.worst_case_usd)
