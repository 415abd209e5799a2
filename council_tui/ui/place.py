"""Which page of which exchange the user is looking at."""

from dataclasses import dataclass

from council_tui.engine.transcript import Exchange, Transcript
from council_tui.ui.modes import view_of


@dataclass(frozen=True)
class Place:
    transcript: Transcript
    index: int | None = None
    """None for the latest exchange."""
    chosen_page: int | None = None
    """None for the latest page, which follows a run."""

    @property
    def number(self) -> int:
        """The exchange's, from 1; 0 when there is none."""
        return len(self.transcript.exchanges) if self.index is None else self.index + 1

    @property
    def exchange(self) -> Exchange | None:
        return self.transcript.exchanges[self.number - 1] if self.number else None

    @property
    def pages(self) -> int:
        return view_of(exchange.job.mode).pages(exchange) if (exchange := self.exchange) else 1

    @property
    def page(self) -> int:
        return min(self.chosen_page or self.pages, self.pages)

    def neighbour(self, by: int) -> "Place | None":
        """One page earlier (-1) or later (1), into the next exchange if need be."""
        page, index = self.page + by, self.number - 1
        if 1 <= page <= self.pages:
            return Place(self.transcript, index, None if page == self.pages else page)
        if 0 <= index + by < len(self.transcript.exchanges):
            return Place(self.transcript, index + by)
        return None
