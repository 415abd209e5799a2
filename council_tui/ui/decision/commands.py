"""Asking the Oracle after a verdict, and opening the domain editor."""

from dataclasses import replace

from council_tui.common.errors import UsageError
from council_tui.common.text import one_line
from council_tui.engine.modes.decision import ORACLE
from council_tui.settings.catalogue import DOMAINS
from council_tui.ui.app import CouncilApp
from council_tui.ui.decision.editor import DomainEditor
from council_tui.ui.screens.model_picker import pick_models
from council_tui.ui.screens.picker import Item, Picker

_NEW = "/new"
"""No file has this name."""


async def ask_oracle(app: CouncilApp, name: str) -> None:
    """The voices and the consensus are reused, so only the Oracle is called."""
    if (shown := app.controller.shown) is None:
        return
    lineup = app.controller.lineup
    if not name:
        usual = [lineup.seat_named(each) for each in (lineup.oracle_on_request, lineup.oracle) if each]
        first = [Item(seat.address, seat.address, "this council's Oracle") for seat in usual]
        if not (picked := await pick_models(app, "Who is the Oracle?", first=first)):
            return
        name = picked[0].address
    swaps = tuple(swap for swap in shown.job.swaps if swap[0] != ORACLE)
    job = replace(shown.job, oracle=lineup.seat_named(name), swaps=swaps)
    await app.controller.run(job, [key for key in shown.turns if key.pid == ORACLE])


async def edit_domains(app: CouncilApp, name: str) -> None:
    if not name:
        items = [Item(_NEW, "A new domain", "your own voices"), *map(_item, DOMAINS.paths())]
        if not (chosen := await app.push_screen_wait(Picker("Edit a Decision domain", items))):
            return
        name = chosen[0]
    editor = DomainEditor() if name == _NEW else DomainEditor(name, DOMAINS.load(name))
    if saved := await app.push_screen_wait(editor):
        app.controller.change_lineup(domain=saved)
        app.tell(f"Saved to {DOMAINS.path_for(saved)}. The next decision uses it.")
    elif app.controller.lineup.domain not in (None, *DOMAINS.paths()):
        app.controller.change_lineup(domain=None)


def _item(name: str) -> Item:
    try:
        domain = DOMAINS.load(name)
    except UsageError:
        return Item(name, one_line(name), "has a fault: choose it to see which")
    return Item(name, one_line(name), ", ".join(voice.display for voice in domain.voices))
