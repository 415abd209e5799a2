"""Whenever a call or a look-up is given up, nothing is left behind."""

import asyncio
import time
from pathlib import Path

import pytest

from council_tui.engine.seats import Seat
from tests.providers.calling import call, until
from tests.scripted import Reply

FILES = Path("/proc/self/fd")

pytestmark = pytest.mark.skipif(not FILES.exists(), reason="counts open files as Linux lists them")


@pytest.mark.parametrize("status", [200, 400])
@pytest.mark.parametrize("kind", ["call", "preload"])
async def test_cancelling_at_any_step_leaves_no_connection_and_no_task(server, connect, kind, status):
    server.script("m1", Reply("Tea.", status=status))
    provider = connect("chat" if kind == "call" else "ollama")

    def begin():
        model = "m1" if status == 200 else "absent"
        return asyncio.create_task(
            call(provider) if kind == "call" else provider.preload(Seat("lab", model), None)
        )

    await asyncio.gather(begin(), return_exceptions=True)
    files, tasks = len(list(FILES.iterdir())), asyncio.all_tasks()
    for steps in range(90):
        task = begin()
        for _ in range(steps):
            await asyncio.sleep(0)
            time.sleep(0.0002)  # The server answers between the loop's steps.
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)
    await until(lambda: len(list(FILES.iterdir())) <= files and asyncio.all_tasks() <= tasks)
