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
        self._aside = dict(closing)
        self._reserved = Decimal(0)
        self._settled = asyncio.Event()

    async def reserve(self, amount: Decimal, phase: str) -> bool:
        """Whether the call may be sent. If it might fit once the running calls have settled, this waits."""
        self._aside.pop(phase, None)
        while amount and self.cap is not None:
            left = self.cap - self.spent - sum(self._aside.values())
            if amount > left:
                self.refused = True
                return False
            if amount <= left - self._reserved:
                break
            self._settled.clear()
            await self._settled.wait()
        self._reserved += amount
        return True

    def settle(self, reserved: Decimal, charged: Decimal) -> None:
        self._reserved -= reserved
        self.spent += charged
        self._settled.set()
