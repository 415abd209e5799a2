"""The sidebar: every seat, with its price and where its text goes."""

from collections.abc import Mapping, Sequence

from rich.cells import cell_len
from textual.content import Content

from council_tui.common.text import one_line
from council_tui.engine.prices import price_label
from council_tui.engine.provider import ModelInfo
from council_tui.engine.seating import RETENTION_WORDS, retention_of
from council_tui.engine.seats import Seat
from council_tui.ui.actions import bindings_for
from council_tui.ui.seat_colours import SeatColours
from council_tui.ui.turn_words import settings_words
from council_tui.ui.widgets.line import MUTED, Part, shortened_name, width_of
from council_tui.ui.widgets.options import Options

WIDTH = 30
_TEXT_WIDTH = WIDTH - 3
_LEAST_NAME_WIDTH = 10
_RETENTION = RETENTION_WORDS | {"local": "local", "zero": "not kept"}


class Roster(Options):
    DEFAULT_CSS = f"""
    Roster, Roster:focus {{
        width: {WIDTH}; height: 100%; max-height: 100%; padding: 0; scrollbar-size-vertical: 1;
        background: transparent; background-tint: transparent; text-wrap: nowrap; text-overflow: ellipsis;
        border: round $border-blurred; border-title-color: $foreground; border-title-style: bold;
        border-subtitle-color: $text-muted;
    }}
    Roster:focus {{ border: heavy $primary; }}
    Roster > .option-list--option-highlighted {{ background: transparent; text-style: none; }}
    Roster:focus > .option-list--option-highlighted {{ background: $panel; text-style: bold; }}
    """
    BINDINGS = [*bindings_for("roster")]

    def __init__(self, colours: SeatColours) -> None:
        super().__init__(markup=False)
        self.border_title = "Roster"
        self._colours = colours
        self._rows: list[list[Part]] | None = None

    def show(self, seats: Sequence[Seat], infos: Mapping[str, ModelInfo]) -> None:
        pointed = self.highlighted if self.has_focus else None
        rows = [self._row(seat, infos.get(seat.address), at == pointed) for at, seat in enumerate(seats)]
        if rows != self._rows:
            self._rows, highlighted = rows, self.highlighted or 0
            self.set_options(Content.assemble(*row) for row in rows)
            self.highlighted = min(highlighted, len(rows) - 1) if rows else None

    def _row(self, seat: Seat, info: ModelInfo | None, pointed: bool) -> list[Part]:
        style = self._colours.style(seat.label) if seat.enabled else MUTED
        price = "off" if not seat.enabled else price_label(info.price).replace("price ", "") if info else ""
        name = shortened_name(seat.label, _TEXT_WIDTH - 4 - len(price))
        parts = [
            ("▸" if pointed else " ", "$foreground"),
            (f"{'●' if seat.enabled else '○'} {name}", style),
            (price.rjust(_TEXT_WIDTH - 3 - cell_len(name)), "$text-warning" if "$" in price else MUTED),
        ]
        details = [
            "" if seat.model in seat.label or not seat.name else seat.model,
            settings_words(seat),
            one_line(seat.persona, _TEXT_WIDTH * 2),
        ]
        if info:
            where = [info.host, _RETENTION[retention_of(seat, info)]]
            details += where if len(" · ".join(where)) > _TEXT_WIDTH - 3 else [" · ".join(where)]
        parts += [(f"\n   {detail}", f"not bold {MUTED}") for detail in details if detail]
        if info and not info.listed:
            parts.append(("\n   not on its host", "$text-warning"))
        return parts


def roster_strip(seats: Sequence[Seat], colours: SeatColours, width: int) -> list[Part]:
    """The roster on one line, for when the sidebar is folded away."""
    active = [seat.label for seat in seats if seat.enabled]
    for room in range(WIDTH, _LEAST_NAME_WIDTH - 1, -1):
        names = [(f" ● {shortened_name(name, room)}", colours.style(name)) for name in active]
        if width_of(names) <= width - 7:
            return [("Roster ", MUTED), *(names or [(" no seats", MUTED)])]
    while names and width_of(names) > width - 17:
        names.pop()
    return [("Roster ", MUTED), *names, (f"  +{len(active) - len(names)} more", MUTED)]
