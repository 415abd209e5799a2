"""The strip that names every pane while only one has the stage."""

from collections.abc import Sequence
from typing import NamedTuple

from council_tui.ui.turn_words import STATE_STYLES
from council_tui.ui.widgets.line import MUTED, Part, shortened_name, width_of

_FORMS = ((30, True), (30, False), (14, False), (12, False), (10, False), (8, False))
"""The widest name, and whether states are spelt out. Narrower names would tell nobody apart."""
_COUNTS_WIDTH = 8


class Tab(NamedTuple):
    key: str
    name: str
    style: str
    state: str


def strip(tabs: Sequence[Tab], active: int, width: int) -> list[tuple[int, Part]]:
    """Each part, with the tab that a click on it chooses. Too many become those around the active one."""
    for name_width, states in _FORMS:
        drawn = [_drawn(tab, at == active, name_width, states) for at, tab in enumerate(tabs)]
        if sum(map(width_of, drawn)) <= width:
            return [(at, part) for at, parts in enumerate(drawn) for part in parts]
    drawn = [_drawn(tab, at == active, 14, False) for at, tab in enumerate(tabs)]
    first, last = 0, len(tabs)
    while last - first > 1 and sum(map(width_of, drawn[first:last])) > width - _COUNTS_WIDTH:
        if active - first > last - 1 - active:
            first += 1
        else:
            last -= 1
    return [
        (first - 1, (f"◂{first} " if first else "", MUTED)),
        *((at, part) for at in range(first, last) for part in drawn[at]),
        (last, (f" {len(tabs) - last}▸" if last < len(tabs) else "", MUTED)),
    ]


def _drawn(tab: Tab, active: bool, name_width: int, with_state: bool) -> list[Part]:
    label = f"{tab.key} {shortened_name(tab.name, name_width)}".strip()
    parts = [(f" {label} ", f"bold reverse {tab.style}" if active else tab.style)]
    if tab.state and with_state:
        parts.append((f"{' ' * active}{tab.state} ", STATE_STYLES.get(tab.state, MUTED)))
    elif tab.state == "failed":
        parts.append(("✗ ", STATE_STYLES[tab.state]))
    return parts
