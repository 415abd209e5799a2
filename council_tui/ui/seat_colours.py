"""Each seat's colour, which it keeps wherever it appears."""

from collections import Counter
from collections.abc import Sequence

from council_tui.ui.themes import SEAT_COLOURS
from council_tui.ui.widgets.line import Part


class SeatColours:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def keep_apart(self, names: Sequence[str]) -> None:
        """Give colours to seats that are shown together. One changes only if another has taken it."""
        uses: Counter[int] = Counter()
        needing = []
        for name in names:
            number = self._numbers.get(name)
            if number and (not uses[number] or len(names) > SEAT_COLOURS):
                uses[number] += 1
            else:
                needing.append(name)
        for name in needing:
            self._numbers[name] = min(range(1, SEAT_COLOURS + 1), key=uses.__getitem__)
            uses[self._numbers[name]] += 1

    def number(self, name: str | None) -> int:
        """From 1, or 0 for no seat."""
        return self._numbers.get(name or "", 0)

    def style(self, name: str | None) -> str:
        return f"$seat-{number}" if (number := self.number(name)) else "$text-primary"

    def filled_in(self, parts: Sequence[Part]) -> list[Part]:
        """The parts, with each style `seat:NAME` turned into that seat's colour."""
        return [
            (text, self.style(style[5:]) if style.startswith("seat:") else style) for text, style in parts
        ]
