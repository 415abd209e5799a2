"""Driving the real app, by keyboard alone."""

import asyncio
from contextlib import asynccontextmanager

from rich.cells import cell_len
from textual import events
from textual.keys import _character_to_key

from council_tui.engine.seats import Seat
from council_tui.settings.config import load_config
from council_tui.settings.lineup import Lineup
from council_tui.settings.memory import recall
from council_tui.ui.app import CouncilApp

SMALL, LARGE = (80, 24), (160, 48)


def make_app(*seats, **options):
    """A seat is a `Seat`, provider/model, or an Ollama model's name. `options` are those of a `Lineup`."""
    parsed = (each if isinstance(each, Seat) else seat(each) for each in seats)
    lineup = Lineup(seats=tuple(parsed), **options) if seats or options else recall().lineup
    return CouncilApp(load_config(), recall(), lineup)


def seat(address, **options):
    return Seat.parse(address if "/" in address else f"ollama/{address}", **options)


@asynccontextmanager
async def using(*seats, size=LARGE, **options):
    app = make_app(*seats, **options)
    async with app.run_test(size=size, notifications=True) as pilot:
        await pilot.pause()
        yield User(pilot)


class User:
    """What a person can do and see."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def screen(self):
        """The text of the screen on top."""
        strips = self.app.screen._compositor.render_strips()
        return "\n".join(strip.text for strip in strips).replace("\xa0", " ")

    @property
    def prompt(self):
        return self.app.main.prompt.text

    @property
    def told(self):
        """The messages on show."""
        return "\n".join(each.message for each in self.app._notifications)

    @property
    def exchange(self):
        return self.app.controller.shown

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def burst(self, *keys):
        """Keys that arrive in one packet, as they may over SSH."""
        for key in keys:
            self.app.post_message(
                events.Key(_character_to_key(key), key) if len(key) == 1 else events.Key(key, None)
            )
        await self.pilot.pause()

    async def click(self, text):
        """Click on the last place where `text` is on the screen."""
        y, line = [*(each for each in enumerate(self.screen.splitlines()) if text in each[1])][-1]
        await self.pilot.click(offset=(cell_len(line[: line.rindex(text)]), y))

    async def type(self, text):
        """Paste, which is quicker than one key at a time."""
        self.app.post_message(events.Paste(text))
        await self.pilot.pause()

    async def send(self, text):
        await self.type(text)
        await self.press("enter")

    async def ask(self, text):
        """Send a question or a command that starts a run, and wait for the run to end."""
        await self.runs(self.send(text))

    async def runs(self, keys):
        """Wait for the end of the run that the awaitable `keys` starts."""
        heard = []
        self.app.controller.listeners.append(heard.append)
        await keys
        await self.until(lambda: any(event.event == "done" for event in heard))
        await self.settle()

    async def settle(self):
        """Let the next frame be drawn."""
        for _ in range(2):
            self.app.main.draw()
            await self.pilot.pause()

    async def sees(self, *texts):
        """Wait until all are on the screen."""
        await self.until(lambda: all(text in self.screen for text in texts), texts)

    async def until(self, condition, what="the condition"):
        for _ in range(1000):
            if condition():
                return
            await asyncio.sleep(0.02)
        raise AssertionError(f"Waited in vain for {what}:\n{self.screen}")
