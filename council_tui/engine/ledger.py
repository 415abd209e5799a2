"""Holding a run to its cap: a call's worst case is reserved before it is sent."""

import asyncio
from collections.abc import Mapping
from decimal import Decimal


class Ledger:
    def __init__(self, cap: Decimal | None, closing: Mapping[str, Decimal]) -> None:
        """`closing` is set aside for the phases that end the run, until each begins."""
        self.cap = cap
        self.spent = Decimal(0)
        self.refused = False
        self.saved = Decimal(0)
        """What finished calls did not use of their worst case. It pays for prompts longer than planned."""
        self._aside = dict(closing)
        self._reserved = Decimal(0)
        self._settled = asyncio.Event()

    def allows(self, amount: Decimal, phase: str) -> bool:
        """Whether it would fit if the running calls cost nothing."""
        aside = sum(held for other, held in self._aside.items() if other != phase)
        return self.cap is None or not amount or amount <= self.cap - self.spent - aside

    async def reserve(self, amount: Decimal, phase: str) -> bool:
        """Whether the call may be sent. If it might fit once the running calls have settled, this waits."""
        self._aside.pop(phase, None)
        while amount and not self.allows(amount + self._reserved, phase):
            if not self.allows(amount, phase):
                self.refused = True
                return False
            self._settled.clear()
            await self._settled.wait()
        self._reserved += amount
        return True

    def release(self, reserved: Decimal) -> None:
        self._reserved -= reserved
        self._settled.set()

    def settle(self, reserved: Decimal, charged: Decimal) -> None:
        self.release(reserved)
        self.spent += charged
        self.saved += reserved - charged
