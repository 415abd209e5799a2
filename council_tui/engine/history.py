"""Earlier exchanges as prompt blocks, and which of them give way when they do not fit."""

from collections.abc import Sequence
from itertools import accumulate

from council_tui.common.text import counted
from council_tui.common.tokens import likely_tokens
from council_tui.engine.prompts import prompt, quoted


class History:
    def __init__(self, exchanges: Sequence[tuple[str, str]]) -> None:
        """`exchanges` are the earlier questions with their outcomes, oldest first."""
        self.blocks = [
            quoted("earlier_exchange", prompt("shared.exchange", question=question, outcome=outcome))
            for question, outcome in exchanges
        ]
        self._tokens_before = [0, *accumulate(likely_tokens(block) + 1 for block in self.blocks)]

    @property
    def tokens(self) -> int:
        return self._tokens_before[-1]

    def tokens_from(self, first: int) -> int:
        return self.tokens - self._tokens_before[first]

    def left_out(self, room: int, step: int) -> int:
        """How many of the oldest must go for the rest to fit `room`.

        They go about `step` tokens at a time, at points that later questions do not move, so that the
        prompt begins in the same way for a long while and stays in the host's cache.
        """
        points = [0]
        for index, before in enumerate(self._tokens_before[:-1]):
            if before - self._tokens_before[points[-1]] >= step:
                points.append(index)
        points += range(points[-1] + 1, len(self.blocks))
        fitting = (point for point in points if self.tokens_from(point) <= room)
        return next(fitting, len(self.blocks))

    def without_oldest(self, count: int) -> list[str]:
        note = [prompt("shared.history_left_out", exchanges=counted(count, "exchange"))] if count else []
        return note + self.blocks[count:]
