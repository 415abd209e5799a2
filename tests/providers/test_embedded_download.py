import asyncio
import platform
import shutil
import subprocess
import sys
import types
from contextlib import aclosing, nullcontext
from importlib.machinery import ModuleSpec
from pathlib import Path

import pytest

from council_tui.engine.prices import FREE
from council_tui.engine.provider import ProviderError, Request, Waiting
from council_tui.engine.seats import Seat
from council_tui.providers.embedded.download import DEFAULT_MODEL, download, is_downloaded, unavailable_reason
from council_tui.providers.embedded.folders import folder_of, models_dir
from council_tui.providers.embedded.provider import EmbeddedProvider
from tests.providers.embedded_hub import MODEL, NEEDED, WEIGHTS, ScriptedHub

TOTAL = sum(map(len, NEEDED.values()))


@pytest.fixture(autouse=True)
def hub(monkeypatch):
    scripted = ScriptedHub()
    monkeypatch.setenv("HF_ENDPOINT", scripted.url)
    monkeypatch.delenv("HF_TOKEN", raising=False)
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    # These tests load no model, so they hold whether or not the extra is installed.
    monkeypatch.setitem(sys.modules, "mistralrs", types.SimpleNamespace(__spec__=ModuleSpec("x", None)))
    yield scripted
    scripted.close()


async def fetch(model=MODEL):
    return [progress async for progress in download(model)]


async def fetch_half():
    async with aclosing(download(MODEL)) as progress:
        async for done, total in progress:
            if done > total / 2:
                return done
    raise AssertionError("the download never got half way")


async def failure(model=MODEL):
    with pytest.raises(ProviderError) as caught:
        await fetch(model)
    assert not is_downloaded(model)
    return caught.value


def saved():
    return {path.name: path.read_bytes() for path in folder_of(MODEL).iterdir()}


def stream():
    return EmbeddedProvider().stream(Request(Seat("embedded", MODEL), "", (), "Hello", 8))


async def test_only_settings_and_weights_are_fetched_with_rising_progress():
    progress = await fetch()
    assert (progress[0], progress[-1]) == ((0, TOTAL), (TOTAL, TOTAL))
    assert progress == sorted(progress)
    assert saved() == NEEDED


async def test_a_downloaded_model_contacts_nobody(hub):
    await fetch()
    hub.requests.clear()
    assert await fetch() == []
    [info] = await EmbeddedProvider().models()
    assert (info.id, info.price, info.retention, info.context) == (MODEL, FREE, "local", 2048)
    assert hub.requests == []


async def test_describing_a_model_downloads_nothing(hub):
    info = await EmbeddedProvider().describe(DEFAULT_MODEL.id)
    assert (info.price, info.context, info.summary) == (FREE, 8192, "not downloaded")
    assert hub.requests == []


async def test_a_cancelled_download_is_not_listed_and_resumes_where_it_stopped(hub):
    done = await fetch_half()
    assert not is_downloaded(MODEL)
    assert await EmbeddedProvider().models() == []
    assert (await fetch())[0] == (done, TOTAL)
    assert hub.headers_for("/weights")[-1]["range"] == f"bytes={done - TOTAL + len(WEIGHTS)}-"
    assert saved() == NEEDED


async def test_a_host_that_cannot_resume_still_gives_the_right_file(hub):
    await fetch_half()
    hub.honours_ranges = False
    await fetch()
    assert saved() == NEEDED


async def test_a_model_that_changed_meanwhile_is_not_joined_to_its_older_half(hub):
    await fetch_half()
    hub.files["model.safetensors"] = WEIGHTS[::-1]
    await fetch()
    assert saved() == NEEDED | {"model.safetensors": WEIGHTS[::-1]}


@pytest.mark.parametrize(
    ("spoil", "words", "kept"),
    [(lambda body: body[: len(body) // 2], "resumes", True), (lambda body: body[::-1], "damaged", False)],
)
async def test_a_broken_transfer_is_reported_and_the_next_try_mends_it(hub, spoil, words, kept):
    hub.spoil = spoil
    assert words in str(await failure())
    hub.spoil = lambda body: body
    assert ((await fetch())[0][0] > 2**20) == kept
    assert saved() == NEEDED


async def test_two_downloads_at_once_fetch_one_copy(hub):
    await asyncio.gather(fetch(), fetch())
    assert len(hub.headers_for("/weights")) == 1
    assert saved() == NEEDED


async def test_the_token_goes_to_the_hub_alone(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_secret\n")
    await fetch()
    tokens = {(path == "/weights", headers["authorization"]) for path, headers in hub.requests}
    assert tokens == {(False, "Bearer hf_secret"), (True, None)}


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("acme/tinny", "Check the id's spelling"),
        ("tiny", "Write owner/name"),
        ("acme/../../tiny", "Write owner/name"),
        ("x" * 5000, "Write owner/name"),
        ("./no-such-folder", "Check the path"),
    ],
    ids=lambda value: value[:20],
)
async def test_a_wrong_id_is_refused_with_the_remedy(model, words):
    error = await failure(model)
    assert (error.fault, words in str(error)) == ("no_model", True)
    assert not models_dir().exists()


async def test_a_model_without_safetensors_is_refused_before_any_file_is_fetched(hub):
    hub.files = {"config.json": b"{}", "tiny.gguf": b"x"}
    assert "GGUF model with Ollama" in str(await failure())
    assert len(hub.requests) == 1


@pytest.mark.parametrize(
    ("refusal", "words"),
    [
        ((403, {"x-error-code": "GatedRepo"}, b""), "Accept its licence"),
        ((503, {}, b""), "Try again later"),
        ((200, {}, b"<html>Sign in</html>"), "sign in"),
        ((302, {"location": "/again"}, b""), "HTTP 302"),
    ],
)
async def test_a_hub_that_refuses_is_explained(hub, refusal, words):
    hub.refusal = refusal
    assert words in str(await failure())


async def test_no_network_is_explained(hub):
    hub.close()
    error = await failure()
    assert (error.fault, "Check your network" in str(error)) == ("unreachable", True)


@pytest.mark.parametrize(
    ("name", "value"), [("HF_HUB_OFFLINE", "1"), ("HF_ENDPOINT", "mirror"), ("HF_TOKEN", "hf_“secret”")]
)
async def test_a_setting_that_stands_in_the_way_is_named(hub, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    message = str(await failure())
    assert (name in message, "secret" in message, hub.requests) == (True, False, [])


async def test_a_disk_that_is_too_small_is_noticed_first(hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: types.SimpleNamespace(free=1_000_000))
    message = str(await failure())
    assert "needs 5 MB" in message
    assert "1 MB free. Free some space" in message
    assert len(hub.requests) == 1


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
async def test_a_disk_that_fills_on_the_way_is_explained(monkeypatch):
    await fetch_half()
    with monkeypatch.context() as patch:
        full = Path("/dev/full").open("ab", buffering=0)  # noqa: SIM115
        failing = types.SimpleNamespace(write=full.write, tell=lambda: 0, truncate=lambda _: None)
        patch.setattr(Path, "open", lambda *_: nullcontext(failing))
        assert "No space left on device. Free some space" in str(await failure())
    full.close()
    await fetch()
    assert saved() == NEEDED


async def test_a_seat_downloads_its_model_and_says_how_far_it_is():
    reports = []
    async with aclosing(stream()) as chunks:
        while (chunk := await anext(chunks)) != Waiting("loading"):
            reports.append(chunk)
    assert Waiting("loading", "downloading 0 of 5 MB") in reports
    assert reports[-1] == Waiting("loading", "downloading 5 of 5 MB")
    assert is_downloaded(MODEL)


@pytest.mark.parametrize(
    ("machine", "words"), [("arm64", "pip install 'council-tui[embedded]'"), ("x86_64", "Use Ollama")]
)
async def test_a_missing_engine_is_explained_before_anything_is_downloaded(hub, monkeypatch, machine, words):
    assert unavailable_reason() is None
    monkeypatch.setitem(sys.modules, "mistralrs", None)
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(platform, "machine", lambda: machine)
    with pytest.raises(ProviderError) as caught:
        await anext(stream())
    assert words in str(caught.value)
    assert hub.requests == []


def test_listing_models_loads_no_heavy_library():
    code = (
        "import asyncio, sys; from council_tui.providers.embedded.provider import EmbeddedProvider;"
        "asyncio.run(EmbeddedProvider().models());"
        "print({'mistralrs', 'httpx', 'pydantic', 'filelock'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
