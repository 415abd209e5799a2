"""How each mode looks. A file here named after a mode defines `VIEW`; without one it gets a plain grid."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from council_tui.engine.job import Job
from council_tui.engine.transcript import Exchange
from council_tui.ui.cards import Card, Scene, latest_turns, result_text, seat_card
from council_tui.ui.widgets.line import Part

if TYPE_CHECKING:
    from council_tui.ui.app import CouncilApp


def plain_scene(exchange: Exchange, page: int) -> Scene:
    turns = latest_turns(exchange)
    text = result_text(exchange.result) if exchange.has_outcome else ""
    cards = [seat_card(exchange, pid, turns.get(pid)) for pid in exchange.participants]
    return Scene(cards, Card("Outcome", text) if text else None)


@dataclass(frozen=True)
class ModeView:
    scene: Callable[[Exchange, int], Scene] = plain_scene
    """The panes of a page, counted from 1. It is called for every frame."""
    pages: Callable[[Exchange], int] = lambda exchange: 1
    banner: Callable[[Exchange, int, int], list[Part]] | None = None
    """What stands above the panes, for a page and a width. It may hold newlines and `seat:NAME` styles."""
    prepare: "Callable[[CouncilApp, Job], Awaitable[Job | None]] | None" = None
    """Asks whatever the mode needs beyond the question. None sends nothing and gives the question back."""


@cache
def view_of(mode: str) -> ModeView:
    name = f"{__name__}.{mode}"
    return import_module(name).VIEW if find_spec(name) else ModeView()
