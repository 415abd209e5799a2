"""Photograph a real debate for the README: make screenshots ARGS='ollama/llama3.2 ollama/qwen3'"""

import asyncio
import os
import sys
import tempfile
from dataclasses import replace
from itertools import cycle
from pathlib import Path

from council_tui.engine.seats import Seat
from council_tui.settings.config import Config
from council_tui.settings.lineup import Lineup
from council_tui.settings.memory import Memory
from council_tui.settings.personas import personas
from council_tui.ui.app import CouncilApp

PICTURE = Path(__file__).parents[1] / "docs" / "debate.svg"
QUESTION = "Postgres or DynamoDB for a small new service?"
TITLES = ("Pragmatist", "Contrarian", "Engineer")


async def photograph(addresses: list[str]) -> None:
    models = cycle(map(Seat.parse, addresses))
    seats = tuple(replace(next(models), name=title, persona=personas()[title]) for title in TITLES)
    app = CouncilApp(
        Config(save=False), Memory(), Lineup(mode="debate", rounds=3, max_tokens=200, seats=seats)
    )
    async with app.run_test(size=(150, 40)) as pilot:
        await app.controller.run(app.controller.job(QUESTION))
        await pilot.pause(1)
        PICTURE.write_text(app.export_screenshot(simplify=True), encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as home:
        os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_DATA_HOME"] = home
        asyncio.run(photograph(sys.argv[1:]))
