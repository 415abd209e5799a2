"""What tests of several areas set up and wait for."""

import asyncio
from contextlib import asynccontextmanager

from council_tui.common.paths import config_dir
from council_tui.engine.gate import Gate
from council_tui.settings.config import Config
from council_tui.wiring import close_providers, council_for, providers_for


@asynccontextmanager
async def making_councils():
    """Gives a function that makes a council from the environment as it is then."""
    made = []

    def make(gate=None, transcript=None):
        made.append(council_for(providers_for(Config()), gate or Gate(), transcript))
        return made[-1]

    try:
        yield make
    finally:
        for council in made:
            await close_providers(council.providers)


def write_setting(name, content):
    """Put a file in the user's settings folder."""
    path = config_dir() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.005)
