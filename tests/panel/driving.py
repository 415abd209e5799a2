"""Using the real app from the keyboard."""

import asyncio

from council_tui.settings.config import Config
from council_tui.settings.lineup import Lineup
from council_tui.settings.memory import Memory
from council_tui.ui.app import CouncilApp
from tests.panel.table import job


def panel_app(count=3, **options):
    lineup = Lineup(**{"mode": "panel", "seats": job(count).seats} | options)
    return CouncilApp(Config(preload=False, save=False), Memory(), lineup)


def on_screen(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


def told(app):
    return "\n".join(each.message for each in app._notifications)


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.02)


async def see(app, text):
    try:
        await until(lambda: text in on_screen(app))
    except TimeoutError:
        raise AssertionError(f"{text!r} is not in:\n{on_screen(app)}\n{told(app)}") from None


async def enter(pilot, text):
    pilot.app.main.prompt.set_text(text)
    await pilot.press("enter")
