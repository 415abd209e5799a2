import re
import threading
from contextlib import asynccontextmanager

import pytest

from council_tui.providers.embedded.download import DEFAULT_MODEL, is_downloaded
from council_tui.settings.config import config_path
from council_tui.ui.workbench import models_screen
from tests.driving import LARGE, SMALL, seat, using
from tests.scripted import Reply, ScriptedServer


@asynccontextmanager
async def browsing(*seats, size=LARGE, shows="m8"):
    async with using(*seats or ["m1"], size=size) as user:
        await user.press("f3")
        await user.sees(shows, "SmolLM2")
        yield user


def row(user, name):
    line = next(line for line in user.screen.splitlines() if f"│   {name} " in line)
    return re.split(r"\s{2,}", line.partition(f"│   {name} ")[2].partition("│")[0].strip())


async def pull(user, name):
    await user.press("p")
    await user.sees("Pull a model")
    await user.send(name)


async def test_each_model_is_shown_with_its_facts(server):
    server.add_model("m2", vram=2 * 10**9, capabilities=("completion", "tools", "thinking"))
    server.add_model("m3", vram=10**9, context=32768)
    server.add_model("m4", cloud=True)
    server.loaded |= {"m1": 8192, "m2": 8192, "m3": 4096}
    async with browsing() as user:
        assert row(user, "m1") == ["2.0 GB", "3.2B", "Q4_K_M", "128K", "CPU"]
        assert row(user, "m2")[-2:] == ["GPU", "tools, thinking"]
        assert row(user, "m3")[-2:] == ["32K", "50% GPU"]
        assert row(user, "m4")[0] == "cloud"
        await user.sees("context of 8,192")


async def test_a_model_is_seated_but_never_one_for_embedding(server):
    server.add_model("m3", capabilities=("embedding",))
    async with browsing() as user:
        await user.press("down", "enter", "down", "enter")
        await user.sees("m3 is not a chat model")
        assert [each.address for each in user.app.controller.lineup.seats] == ["ollama/m1", "ollama/m2"]


async def test_a_model_is_loaded_as_its_seat_needs_and_unloaded(server):
    async with browsing(seat("m1", context=4000)) as user:
        await user.press("l")
        await user.sees("context of 4,000")
        await user.press("u")
        await user.until(lambda: "CPU" not in user.screen)
    assert server.loaded == {}


async def test_it_notices_what_others_load_and_stops_looking_once_closed(server, monkeypatch):
    monkeypatch.setattr(models_screen, "POLL_SECONDS", 0.02)
    async with browsing() as user:
        server.loaded["m5"] = 2048
        await user.sees("CPU")
        await user.press("escape")
        await user.until(lambda: not user.app.workers)


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("qwen3:4b", "qwen3:4b"),
        (" ollama run qwen3:4b ", "qwen3:4b"),
        ("ollama/qwen3", "qwen3"),
        ("https://ollama.com/library/qwen3:4b", "qwen3:4b"),
        ("https://hf.co/acme/tiny:Q4", "hf.co/acme/tiny:Q4"),
    ],
)
async def test_a_pulled_model_appears_and_is_pointed_at(server, typed, name):
    async with browsing() as user:
        await pull(user, typed)
        await user.sees(f"ollama/{name}: chat")


async def test_a_pull_shows_its_progress_and_escape_cancels_it(server, slow_pull):
    async with browsing() as user:
        await pull(user, "big")
        await user.sees("25%", "500 MB of 2.0 GB")
        await user.press("escape")
        await user.until(lambda: not server.open_streams)
        await user.sees("m8")


async def test_a_failed_pull_shows_the_servers_words_as_text(server):
    server.script("/api/pull", Reply(raw='{"error": "no space [/a/b] \\u001b[2J"}\n'))
    async with browsing() as user:
        await pull(user, "big")
        await user.sees("no space [/a/b] [2J")


async def test_the_slash_command_takes_a_name_to_pull(server):
    async with using("m1") as user:
        await user.send("/models qwen3")
        await user.sees("Pull a model")
        await user.press("enter")
        await user.sees("ollama/qwen3: chat")


async def test_a_host_that_hangs_or_fails_hides_no_other(server):
    server.script("/api/tags", Reply(hold_start=threading.Event()))
    with ScriptedServer(["[b]far"]) as other, ScriptedServer() as broken:
        broken.script("/api/tags", Reply(status=500, error="out of order"))
        config_path().parent.mkdir(parents=True)
        hosts = {"gpu": other.url, "old": broken.url}.items()
        config_path().write_text(
            "".join(f'[providers.{n}]\nprotocol="ollama"\nbase_url="{u}"\n' for n, u in hosts)
        )
        async with browsing(shows="[b]far") as user:
            await user.sees("Asking for its models", "out of order")
            await user.press("down", "p")
            await user.sees("Pull a model into gpu")


async def test_the_embedded_model_is_downloaded_only_after_a_yes(server, hub):
    async with browsing(size=SMALL) as user:
        await user.press("end", "enter")
        await user.sees("A model is not downloaded")
        assert not hub.requests
        await user.press("y")
        await user.sees("has a seat")
    assert is_downloaded(DEFAULT_MODEL.id)


async def test_it_survives_a_tiny_terminal(server):
    async with browsing() as user:
        await user.pilot.resize_terminal(20, 5)
        await user.press("down")
        await user.pilot.resize_terminal(*SMALL)
        await user.sees("ollama/m2: chat")


async def test_real_ollama_lists_and_loads(real_ollama):
    async with browsing("smollm2:135m", shows="smollm2:135m") as user:
        assert row(user, "smollm2:135m")[:4] == ["271 MB", "134.52M", "F16", "8K"]
        while "ollama/smollm2:135m:" not in user.screen:
            await user.press("down")
        await user.press("l")
        await user.sees("Loaded (")
