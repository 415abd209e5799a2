import pytest

from council_tui.documents.loading import load
from council_tui.engine.provider import Finish
from council_tui.providers.embedded.download import DEFAULT_MODEL, download
from council_tui.providers.embedded.provider import EmbeddedProvider
from council_tui.settings.config import config_path
from tests.driving import seat, using


def preloads(server):
    return [each for each in server.requests if each.path == "/api/chat" and each not in server.chats]


async def type_slowly(user, text):
    await user.until(lambda: user.app.controller.infos)
    await user.app.workers.wait_for_complete()
    await user.press(*text)
    await user.app.workers.wait_for_complete()


def configure(text):
    config_path().parent.mkdir(parents=True)
    config_path().write_text(text)


@pytest.mark.parametrize("mode", ["roundtable", "conductor", "panel", "decision"])
async def test_typing_loads_the_first_model_once_and_sends_no_text(server, mode):
    async with using(seat("m3", enabled=False), "m1", "m2", mode=mode) as user:
        await type_slowly(user, "secret")
    assert [(each.model, each.text) for each in preloads(server)] == [("m1", "")]
    assert not any("secr" in str(each.body) for each in server.requests)


@pytest.mark.parametrize(("options", "held", "size"), [({}, None, 8192), ({"context": 3000}, 4096, 3000)])
async def test_the_run_finds_the_model_loaded_as_it_needs(server, options, held, size):
    server.loaded |= {"m1": held} if held else {}
    async with using(seat("m1", **options)) as user:
        await type_slowly(user, "Why")
        assert server.loaded == {"m1": size}
        await user.runs(user.press("enter"))
    assert server.loads == ["m1"]


async def test_a_long_attachment_is_allowed_for(server, tmp_path):
    (path := tmp_path / "notes.txt").write_text("Some words of a long report.\n" * 2000)
    async with using("m1") as user:
        user.app.controller.documents = (await load(str(path)),)
        await type_slowly(user, "Why")
        assert server.loaded["m1"] > 8192
        await user.runs(user.press("enter"))
    assert server.loads == ["m1"]


async def test_the_seat_that_is_addressed_is_loaded(server):
    async with using("m1", "m2") as user:
        await type_slowly(user, "@m2 hi")
    assert server.loads == ["m2"]


@pytest.mark.parametrize(
    ("model", "config", "text"),
    [
        ("m1", "preload = false", "Why"),
        ("m1", "[providers.ollama]\nprice_in = 1\nprice_out = 1", "Why"),
        ("far", "", "Why"),
        ("absent", "", "Why"),
        ("m1", "", "/help"),
        ("m1", "", ""),
    ],
    ids=["switched off", "metered", "cloud", "not installed", "a command", "idle"],
)
async def test_nothing_is_loaded_when(server, model, config, text):
    server.add_model("far", cloud=True)
    configure(config)
    async with using(model) as user:
        await type_slowly(user, text)
    assert not preloads(server)


async def test_typing_never_downloads_an_embedded_model(server, hub):
    async with using(f"embedded/{DEFAULT_MODEL.id}") as user:
        await type_slowly(user, "Why")
    assert not hub.requests


async def test_a_downloaded_embedded_model_is_woken_without_the_text(server, monkeypatch):
    asked = []

    async def stream(_, request):
        asked.append((request.prompt, request.max_tokens))
        yield Finish()

    monkeypatch.setattr(EmbeddedProvider, "stream", stream)
    async for _ in download(DEFAULT_MODEL.id):
        pass
    async with using(f"embedded/{DEFAULT_MODEL.id}") as user:
        await type_slowly(user, "Why")
    assert asked == [("Hello", 1)]


async def test_real_ollama_holds_the_model_after_typing(real_ollama):
    async with using("smollm2:135m") as user:
        await type_slowly(user, "Why")
        loaded = await user.app.controller.providers["ollama"].loaded()
    assert "smollm2:135m" in [model.name for model in loaded]
