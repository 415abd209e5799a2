"""The embedded provider on a real model, which is downloaded once for the whole file."""

import asyncio
import json
import os
import subprocess
import sys
from contextlib import aclosing

import psutil
import pytest

from council_tui.engine.provider import Delta, Finish, ProviderError, Request, Waiting
from council_tui.engine.seats import Seat
from council_tui.providers.embedded import loaded
from council_tui.providers.embedded.download import download
from council_tui.providers.embedded.folders import folder_of
from council_tui.providers.embedded.provider import EmbeddedProvider

pytestmark = pytest.mark.skipif(
    os.environ.get("COUNCIL_TEST_EMBEDDED") != "1",
    reason="needs COUNCIL_TEST_EMBEDDED=1: it downloads a 271 MB model and runs it",
)

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FRANCE = "What is the capital of France?"
ENDLESS = {"type": "array", "items": {"type": "integer"}, "minItems": 1000}


@pytest.fixture(scope="module")
def data_home(tmp_path_factory):
    async def fetch():
        async for _ in download(MODEL):
            pass

    home = tmp_path_factory.mktemp("data")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(home))
        asyncio.run(fetch())
    return home


@pytest.fixture
async def provider(fresh_user, data_home, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(data_home))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    async with aclosing(EmbeddedProvider()) as embedded:
        yield embedded
    assert workers() == []


def request(prompt=FRANCE, most=12, schema=None, model=MODEL, **options):
    seat = Seat("embedded", model, **{"temperature": 0} | options)
    return Request(seat, "Answer briefly.", (), prompt, most, schema=schema)


async def ask(provider, *arguments, **options):
    return [chunk async for chunk in provider.stream(request(*arguments, **options))]


def text_of(chunks):
    return "".join(chunk.text for chunk in chunks if isinstance(chunk, Delta))


def workers(parent=None):
    children = psutil.Process(parent).children()
    return [child for child in children if is_alive(child) and "worker.py" in " ".join(child.cmdline())]


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


async def until(condition):
    async with asyncio.timeout(30):
        while not (result := condition()):
            await asyncio.sleep(0.02)
    return result


async def test_it_loads_reads_streams_and_finishes_offline_and_in_silence(provider, capfd):
    loading, reading, *deltas, finish = await ask(provider)
    assert (loading, reading) == (Waiting("loading"), Waiting("reading"))
    assert len(deltas) > 1
    assert "Paris" in text_of(deltas)
    assert finish.usage.input_tokens > 10
    assert min(finish.usage.output_tokens, finish.load_seconds, finish.writing_seconds) > 0
    assert capfd.readouterr() == ("", "")
    assert [(info.id, info.context) for info in await provider.models()] == [(MODEL, 8192)]


async def test_it_follows_a_schema_and_the_reply_limit(provider):
    fields = {
        "score": {"type": "integer", "minimum": 60, "maximum": 70},
        "stance": {"enum": ["für", "wider"]},
    }
    schema = {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
    chunks = await ask(provider, most=40, schema=schema)
    assert chunks[-1].stop_reason == "stop"
    verdict = json.loads(text_of(chunks))
    assert 60 <= verdict["score"] <= 70
    assert verdict["stance"] in ("für", "wider")
    finish = (await ask(provider, most=5, schema=ENDLESS))[-1]
    assert (finish.stop_reason, finish.usage.output_tokens) == ("length", 5)


async def test_a_seed_repeats_a_reply_and_temperature_zero_needs_none(provider):
    poems = [text_of(await ask(provider, "A poem", temperature=1.5, seed=seed)) for seed in (1, 2, 1)]
    assert poems[0] == poems[2] != poems[1]
    assert text_of(await ask(provider, "A poem")) == text_of(await ask(provider, "A poem"))


async def test_seats_share_one_copy_by_id_or_by_folder_and_take_turns(provider):
    first, second = await asyncio.gather(ask(provider), ask(provider, model=str(folder_of(MODEL))))
    assert (first[0], second[:2]) == (Waiting("loading"), [Waiting("queued"), Waiting("reading")])
    assert text_of(first) == text_of(second)
    assert len(workers()) == 1


async def test_a_long_prompt_or_a_bad_schema_fails_that_call_alone(provider):
    with pytest.raises(ProviderError, match="8,192 tokens") as caught:
        await ask(provider, "word " * 9000)
    assert caught.value.fault == "overflow"
    with pytest.raises(ProviderError, match="Invalid grammar"):
        await ask(provider, schema={"type": "nonsense"})
    assert (await ask(provider))[0] == Waiting("reading")


async def test_closing_a_stream_stops_the_reply_and_keeps_the_model(provider):
    async with aclosing(provider.stream(request(most=8000, schema=ENDLESS))) as chunks:
        while not isinstance(await anext(chunks), Delta):
            pass
    [worker] = workers()
    worker.cpu_percent()
    await until(lambda: worker.cpu_percent(0.3) == 0)
    following = await ask(provider)
    assert following[0] == Waiting("reading")
    assert text_of(following).startswith("The capital")


@pytest.mark.parametrize("warm", [False, True], ids=["loading", "reading"])
async def test_cancelling_before_the_first_token_ends_the_work(provider, warm):
    if warm:
        await ask(provider, most=1)
    call = asyncio.create_task(ask(provider, "word " * 8000))
    await asyncio.sleep(0)
    [worker] = await until(workers)
    call.cancel()
    await until(lambda: not is_alive(worker))
    assert "Paris" in text_of(await ask(provider))


async def test_a_model_that_dies_is_reported_and_loaded_again(provider):
    with pytest.raises(ProviderError, match="smaller model"):
        async for chunk in provider.stream(request(most=8000, schema=ENDLESS)):
            for worker in workers() if isinstance(chunk, Delta) else ():
                worker.kill()
    assert isinstance((await ask(provider))[-1], Finish)


async def test_an_idle_model_gives_its_memory_back(provider, monkeypatch):
    monkeypatch.setattr(loaded, "IDLE_SECONDS", 0.1)
    assert "Paris" in text_of(await ask(provider))
    await until(lambda: not workers())


async def test_damaged_weights_are_named(provider, tmp_path):
    for name in ("config.json", "tokenizer.json", "tokenizer_config.json"):
        (tmp_path / name).symlink_to(folder_of(MODEL) / name)
    (tmp_path / "model.safetensors").write_text("not weights")
    with pytest.raises(ProviderError, match=r"Cannot load .* if they are damaged"):
        await ask(provider, model=str(tmp_path))


@pytest.mark.parametrize("ending", ["terminate", "kill"])
async def test_no_worker_outlives_the_app(provider, ending):
    code = f"""
import asyncio, signal
from council_tui.providers.embedded.provider import EmbeddedProvider
from tests.providers.test_embedded import ask

async def main():
    stop = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
    call = asyncio.create_task(ask(EmbeddedProvider(), most=8000, schema={ENDLESS}))
    await stop.wait()

asyncio.run(main())
"""
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE) as app:
        try:
            [worker] = await until(lambda: workers(app.pid))
            getattr(app, ending)()
            assert app.communicate(timeout=30)[1] == b""
        finally:
            app.kill()
    await until(lambda: not is_alive(worker))


@pytest.mark.parametrize("ticks", range(1, 5))
def test_the_app_can_exit_at_the_very_moment_that_a_load_starts(data_home, ticks):
    code = f"""
import asyncio
from council_tui.providers.embedded.provider import EmbeddedProvider
from tests.providers.test_embedded import ask

async def main():
    call = asyncio.create_task(ask(EmbeddedProvider()))
    for _ in range({ticks}):
        await asyncio.sleep(0)

asyncio.run(main())
"""
    environment = os.environ | {"XDG_DATA_HOME": str(data_home)}
    app = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, timeout=30)
    assert (app.returncode, app.stdout, app.stderr) == (0, b"", b"")
