import asyncio

import pytest

from council_tui.ui.pacing import FRAME_SECONDS, Pacer
from council_tui.ui.terminal import TerminalApp


class Host(TerminalApp):
    seconds_behind = 0.0

    def on_mount(self):
        self.frames = asyncio.Queue()
        self.pacer = Pacer(self, lambda: self.frames.put_nowait(asyncio.get_running_loop().time()))

    async def frame(self):
        return await asyncio.wait_for(self.frames.get(), 10)

    async def stays_idle(self):
        await asyncio.sleep(3 * FRAME_SECONDS)
        return self.frames.empty()


@pytest.fixture
async def app():
    async with Host().run_test() as pilot:
        yield pilot.app


async def test_many_wakes_make_one_frame_and_then_nothing_runs(app):
    for _ in range(1_000):
        app.pacer.wake()
    await app.frame()
    assert await app.stays_idle()


async def test_a_wake_just_after_a_frame_waits_for_the_next_tick(app):
    asked = asyncio.get_running_loop().time()
    for _ in range(3):
        app.pacer.wake()
        drawn = await app.frame()
    assert drawn - asked >= 2 * FRAME_SECONDS


async def test_a_wake_from_within_a_frame_brings_another(app):
    def draw():
        app.frames.put_nowait("drawn")
        pacer.wake()

    pacer = Pacer(app, draw)
    pacer.wake()
    assert [await app.frame(), await app.frame()] == ["drawn", "drawn"]
    pacer.stop()


async def test_nothing_is_drawn_until_the_terminal_catches_up(app):
    app.seconds_behind = 0.01
    app.pacer.wake()
    assert await app.stays_idle()
    app.seconds_behind = 0.0
    await app.frame()


async def test_nothing_is_drawn_after_stopping(app):
    app.pacer.wake()
    app.pacer.stop()
    app.pacer.wake()
    assert await app.stays_idle()


async def test_an_error_in_drawing_is_not_swallowed():
    with pytest.raises(ZeroDivisionError):
        async with Host().run_test() as pilot:
            Pacer(pilot.app, lambda: 1 / 0).wake()
            await pilot.app.stays_idle()
