"""The money of one call: keeping its prompt within what was approved, reserving, and settling."""

from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple

from council_tui.common.errors import CouncilError
from council_tui.common.tokens import most_tokens
from council_tui.engine import sizes
from council_tui.engine.estimate import Pricing
from council_tui.engine.ledger import Ledger
from council_tui.engine.mode import Call
from council_tui.engine.prices import Usage, dollars
from council_tui.engine.prompts import with_shorter_replies
from council_tui.engine.provider import Finish, Request
from council_tui.engine.seating import Speaker


class OverCap(CouncilError):
    """The call was not sent, for want of approved money."""


class Charge(NamedTuple):
    usage: Usage
    cost_usd: Decimal | None
    estimated: bool


@dataclass
class Bill:
    call: Call
    speaker: Speaker
    pricing: Pricing
    ledger: Ledger
    _reserved: Decimal = Decimal(0)

    def affordable(self, request: Request) -> Request:
        """The request itself or, if its quoted replies would break the estimate or the cap, a shorter one."""
        if self.ledger.cap is None or not self.speaker.who.metered:
            return request
        planned = self._within(request, self.pricing.most_task_bytes(self.call))
        whole, phase = self._worst_case(request), self.call.phase
        excess = whole - self._worst_case(planned)
        if excess <= max(self.ledger.saved, Decimal(0)) and self.ledger.allows(whole, phase):
            self.ledger.saved -= excess
            return request
        if self.ledger.allows(whole - excess, phase):
            return planned
        return self._within(request, self.pricing.most_task_bytes(self.call, tight=True))

    async def reserve(self, request: Request) -> None:
        if self.speaker.who.metered and self.call.pid not in self.pricing.called:
            raise OverCap("Not sent: the cost gate did not cover this seat. Retry it to be asked.")
        worst = self._worst_case(request)
        if not await self.ledger.reserve(worst, self.call.phase):
            raise OverCap(
                f"Not sent: it may cost {dollars(worst)}, which could pass the cap of "
                f"{dollars(self.ledger.cap)}. Allow more, or lower the reply limit."
            )
        self._reserved = worst

    def release(self) -> None:
        """Nothing was billed."""
        self.ledger.release(self._reserved)
        self._reserved = Decimal(0)

    def settle(self, request: Request | None, finish: Finish | None, output: str) -> Charge:
        """`request` is None unless the host may have worked on it."""
        if request is None:
            self.ledger.settle(self._reserved, Decimal(0))
            return Charge(Usage(), Decimal(0), False)
        reported, cost = (finish.usage, finish.cost_usd) if finish else (None, None)
        usage, price = _completed(reported or Usage(), request, output), self.speaker.who.price
        estimated = usage != reported
        counted = cost
        if cost is None and price:
            cost = counted = price.cost(usage)
            if estimated:
                # The cap is a guarantee, so it counts the most that the host can have billed.
                seen = most_tokens(output) + 1 if finish and not self.speaker.reasons else request.max_tokens
                counted = self._worst_case(replace(request, max_tokens=min(seen, request.max_tokens)))
                if reported:  # The half that it did report is a fact.
                    counted = max(cost, counted)
                cost = min(cost, counted)
        self.ledger.settle(self._reserved, counted or Decimal(0))
        return Charge(usage, cost, estimated)

    def _within(self, request: Request, task_bytes: int) -> Request:
        task = self.call.task
        if most_tokens(task) <= task_bytes:
            return request
        return replace(request, own=with_shorter_replies(task, task_bytes) + request.own.removeprefix(task))

    def _worst_case(self, request: Request) -> Decimal:
        if not self.speaker.who.metered:
            return Decimal(0)
        return self.speaker.worst_case(sizes.most_prompt_tokens(request), request.max_tokens)


def _completed(usage: Usage, request: Request, output: str) -> Usage:
    """A host may count the prompt or the reply alone. What it left out is guessed, and never free."""
    if not usage.prompt_tokens:
        usage = replace(usage, input_tokens=sizes.guessed_usage(request, "").input_tokens)
    if output and not usage.output_tokens:
        usage = replace(usage, output_tokens=sizes.guessed_usage(request, output).output_tokens or 1)
    return usage
