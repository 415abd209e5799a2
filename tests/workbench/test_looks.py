import pytest

from tests.driving import LARGE, SMALL, User, make_app

pytestmark = pytest.mark.usefixtures("steady")
sizes = pytest.mark.parametrize("size", [SMALL, LARGE], ids=["small", "large"])


async def on_top(pilot, *texts):
    """Wait for a dialog, and hide the screen behind it, which has pictures of its own."""
    await User(pilot).sees(*texts)
    pilot.app.screen.styles.background = "black"


@sizes
def test_the_offer(snap_compare, server, size):
    async def wait(pilot):
        await on_top(pilot, "has no chat models")

    server.models.clear()
    assert snap_compare(make_app(), terminal_size=size, run_before=wait)


@sizes
def test_the_models(snap_compare, server, size):
    async def browse(pilot):
        await pilot.press("f3")
        await on_top(pilot, "qwen3:8b", "SmolLM2")

    server.models.clear()
    server.add_model("gemma3:12b", size=81 * 10**8, vram=6 * 10**9, capabilities=("completion", "vision"))
    server.add_model("gpt-oss:120b-cloud", cloud=True, capabilities=("completion", "tools", "thinking"))
    server.add_model("llama3.2", vram=2 * 10**9, capabilities=("completion", "tools"))
    server.add_model("nomic-embed-text", size=274 * 10**6, context=2048, capabilities=("embedding",))
    server.add_model("qwen3:8b", size=52 * 10**8, context=40960, capabilities=("completion", "thinking"))
    server.loaded |= {"gemma3:12b": 8192, "llama3.2": 4096}
    assert snap_compare(make_app("llama3.2"), terminal_size=size, run_before=browse)


def test_a_missing_model(snap_compare, server):
    async def ask(pilot):
        await pilot.press(*"Why?", "enter")
        await on_top(pilot, "The nearest")

    server.add_model("llama3.2")
    assert snap_compare(make_app("lama3.2"), terminal_size=SMALL, run_before=ask)
