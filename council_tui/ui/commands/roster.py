"""Changing who is seated."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from council_tui.common import limits
from council_tui.common.errors import UsageError
from council_tui.common.validation import validated
from council_tui.engine.seats import Seat
from council_tui.settings.personas import personas
from council_tui.ui.app import CouncilApp
from council_tui.ui.screens.form import Form, Row
from council_tui.ui.screens.model_picker import pick_models
from council_tui.ui.screens.picker import Item, Picker

_THINKING = {"model's default": None, "on": True, "off": False} | {
    level: level for level in ("low", "medium", "high", "max")
}
_NOBODY = "\0"


def switch_focus(app: CouncilApp, _: str) -> None:
    if app.main.roster.has_focus:
        app.main.set_focus(app.main.prompt)
    else:
        app.main.go_to_roster()


async def add(app: CouncilApp, address: str) -> None:
    new = [*map(Seat.parse, address.split())] or await pick_models(app, "Add seats", several=True)
    if new:
        _seat(app, [*app.controller.lineup.seats, *new], point_at=len(app.controller.lineup.seats))


async def edit(app: CouncilApp, name: str) -> None:
    index, seat = _pointed(app, name)

    def build(values: dict[str, str]) -> Seat:
        model = Seat.parse(values.pop("address"))
        given: dict[str, object] = {key: text for key, text in values.items() if text}
        given |= {"provider": model.provider, "model": model.model, "think": _THINKING[values["think"]]}
        return validated(Seat, given | {"enabled": seat.enabled})

    note = "An option left empty is not sent, so the model's own default holds."
    if edited := await app.push_screen_wait(Form(f"Edit {seat.label}", _rows(seat), build, note=note)):
        _put(app, index, edited)


async def persona(app: CouncilApp, name: str) -> None:
    index, seat = _pointed(app, name)
    ready = personas()
    items = [*(Item(brief, title, brief) for title, brief in ready.items()), Item(_NOBODY, "No persona")]
    picker = Picker(
        f"A persona for {seat.label}",
        items,
        current=seat.persona,
        typed=lambda text: Item(text, text, "in your own words") if text else None,
    )
    if chosen := await app.push_screen_wait(picker):
        titles = {brief: title for title, brief in ready.items()}
        renamed = titles.get(chosen[0], "") if seat.name in ("", *ready) else seat.name
        _put(app, index, replace(seat, persona=chosen[0].strip(_NOBODY), name=renamed))


def toggle(app: CouncilApp, name: str) -> None:
    index, seat = _pointed(app, name)
    _put(app, index, replace(seat, enabled=not seat.enabled))


def duplicate(app: CouncilApp, name: str) -> None:
    index, seat = _pointed(app, name)
    name = re.sub(r" \(\d+\)$", "", seat.name)  # The copy of "x (2)" is "x (3)".
    taken = {each.label for each in app.controller.lineup.seats}
    labels = (f"{replace(seat, name=name).label} ({number})" for number in count(2))
    copy = replace(seat, name=next(label for label in labels if label not in taken))
    _put(app, index, seat, copy, point_at=index + 1)


def remove(app: CouncilApp, name: str) -> None:
    _put(app, _pointed(app, name)[0])


def undo(app: CouncilApp, _: str) -> None:
    earlier = app.controller.earlier_rosters
    app.controller.change_lineup(seats=earlier.pop())
    earlier.pop()


def move_up(app: CouncilApp, name: str) -> None:
    _move(app, name, -1)


def move_down(app: CouncilApp, name: str) -> None:
    _move(app, name, 1)


def _move(app: CouncilApp, name: str, by: int) -> None:
    seats, (index, _) = [*app.controller.lineup.seats], _pointed(app, name)
    if 0 <= index + by < len(seats):
        seats.insert(index + by, seats.pop(index))
        _seat(app, seats, index + by)


def _pointed(app: CouncilApp, name: str) -> tuple[int, Seat]:
    """The seat that a slash command names, or else the one that the roster points at."""
    seats = app.controller.lineup.seats
    labels = [seat.label for seat in seats]
    if name and name not in labels:
        raise UsageError(f"No seat is named {name[:40]}. The seats: {', '.join(labels)}.")
    index = labels.index(name) if name else min(app.main.roster.highlighted or 0, len(seats) - 1)
    return index, seats[index]


def _put(app: CouncilApp, index: int, *new: Seat, point_at: int | None = None) -> None:
    seats = app.controller.lineup.seats
    _seat(app, [*seats[:index], *new, *seats[index + 1 :]], index if point_at is None else point_at)


def _seat(app: CouncilApp, seats: Sequence[Seat], point_at: int) -> None:
    if len(seats) > limits.SEATS:
        raise UsageError(f"A council has at most {limits.SEATS} seats. Remove one first.")
    app.controller.change_lineup(seats=seats)
    app.main.draw()
    app.main.roster.highlighted = point_at


def _rows(seat: Seat) -> list[Row]:
    def row(key: str, label: str, hint: str, long: bool = False) -> Row:
        value = getattr(seat, key)
        return Row(key, label, "" if value is None else str(value), hint, long=long)

    thinking = next(word for word, value in _THINKING.items() if value == seat.think)
    return [
        row("name", "Name", seat.label),
        Row("address", "Model", seat.address, "provider/model"),
        row("persona", "Persona", "a role, added at the end of each prompt", long=True),
        row("system", "System prompt", "replaces the app's own", long=True),
        row("temperature", "Temperature", "0 to 2"),
        row("top_p", "top_p", "0 to 1"),
        row("seed", "Seed", "a whole number"),
        row("context", "Context size", "tokens; automatic when empty"),
        row("max_tokens", "Reply limit", "tokens"),
        Row("think", "Thinking", thinking, choices=[*_THINKING]),
        row("keep_alive", "Keep loaded", "Ollama: 10m, 1h, 0, or -1 for ever"),
    ]
