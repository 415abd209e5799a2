"""However small the terminal, a dialog still says how to answer it and how to leave."""

import pytest

from tests.decision.scripts import playing
from tests.driving import using

TINY = (40, 14)
DIALOGS = {
    "/options": "esc Cancel",
    "/edit": "esc Cancel",
    "/add": "esc Cancel",
    "/save": "esc Cancel",
    "/palette": "esc Cancel",
    "/export": "esc Cancel",
    "/help": "esc Close",
    "/models": "esc Close",
    "/domains founder": "esc Close",
    "/history": "esc Back",
    "/predictions": "esc Back",
    "Sell?": "esc Cancel",
}


@pytest.mark.parametrize("typed", DIALOGS)
async def test_a_dialog_keeps_its_keys(server, typed):
    server.script("m1", playing(*[70] * 5))
    async with using("m1", mode="decision", size=TINY) as user:
        await user.runs(user.burst(*"Quit?", "enter", "enter"))
        await user.send(typed)
        await user.sees(DIALOGS[typed])


async def test_a_form_shows_its_last_row_its_complaint_and_its_keys_together(server):
    async with using("m1", mode="decision", size=TINY) as user:
        await user.burst(*"Quit?", "enter", *["tab"] * 6, *"700", "enter")
        await user.sees("Your estimate", "700", "probability", "enter Run", "esc Cancel")


async def test_the_gate_keeps_every_choice(server, monkeypatch):
    for setting, value in {"BASE_URL": server.url, "PRICE_IN": "3", "PRICE_OUT": "15"}.items():
        monkeypatch.setenv(f"OPENAI_COMPAT_{setting}", value)
    async with using("m1", "compat/m1", size=TINY) as user:
        await user.send("Go")
        await user.sees("y Run once", "a Allow up to", "f Only the free seat", "esc Cancel")


async def test_the_history_keeps_its_titles(server):
    async with using("m1", size=TINY) as user:
        await user.ask("Which fruit?")
        await user.press("ctrl+o")
        await user.sees("current · Which fruit?")
