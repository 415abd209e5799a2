import asyncio
import threading
from contextlib import aclosing

import pytest

from council_tui.engine.provider import ProviderError, Waiting
from council_tui.engine.seats import Seat
from council_tui.providers import queueing
from tests.providers.calling import LONG, Call, call, until
from tests.scripted import Reply
from tests.scripted.wire import line


@pytest.fixture
def ollama(connect):
    return connect("ollama")


async def test_nothing_is_truncated_and_only_the_options_that_were_set_are_sent(server, ollama):
    await call(ollama, context=16_384)
    await call(ollama, seat={"temperature": 0, "seed": 7, "think": False, "keep_alive": "300"})
    plain, tuned = (chat.body for chat in server.chats)
    assert (plain["truncate"], plain["shift"]) == (False, False)
    assert plain["options"] == {"num_ctx": 16_384, "num_predict": 200}
    assert not {"think", "keep_alive", "format"} & set(plain)
    assert tuned["options"] == {"num_predict": 200, "temperature": 0, "seed": 7}
    assert (tuned["think"], tuned["keep_alive"]) == (False, 300)


async def test_the_window_is_the_size_loaded_else_8192_and_at_most_the_models_limit(server, ollama):
    server.add_model("big", context=40_960, capabilities=("completion", "thinking"))
    server.add_model("small", context=2048)
    server.loaded["m1"] = 32_768
    infos = [await ollama.describe(model) for model in ("m1", "m1:latest", "big", "small")]
    assert [info.window for info in infos] == [32_768, 32_768, 8192, 2048]
    assert (infos[2].context, infos[2].thinks, infos[2].summary) == (40_960, True, "3.2B Q4_K_M")


async def test_a_cloud_model_is_neither_free_nor_local(server, ollama):
    server.add_model("innocent", cloud=True)
    info = await ollama.describe("innocent")
    assert (info.price, info.retention, info.host, info.summary) == (None, "unknown", "ollama.com", "cloud")
    await ollama.preload(Seat("ollama", "innocent"), 8192)
    assert not server.loads


async def test_a_cloud_model_that_passed_for_free_is_not_called_until_it_is_described_again(server, ollama):
    assert (await ollama.describe("late")).price.free
    server.add_model("late", cloud=True)
    assert "cloud model" in str((await call(ollama, "late")).error)
    assert not server.chats
    assert (await ollama.describe("late")).price is None
    assert (await call(ollama, "late")).finish


async def test_a_slow_answer_on_whether_a_model_is_in_the_cloud_is_waited_for(server, ollama, monkeypatch):
    monkeypatch.setattr("council_tui.providers.cached.PATIENCE_SECONDS", 0.05)
    server.script("/api/show", Reply(raw=['{"remote_host":', '"https://ollama.com"}'], delay=0.3))
    await ollama.describe("alias")
    assert "cloud model" in str((await call(ollama, "alias")).error)
    assert not server.chats


async def test_an_embedding_model_is_installed_but_takes_no_seat(server, ollama):
    server.add_model("minilm", capabilities=("embedding",), context=512, size=46_000_000)
    assert [info.id for info in await ollama.models()] == [f"m{n}:latest" for n in range(1, 9)]
    last = (await ollama.installed())[-1]
    assert (last.name, last.size, last.quantisation) == ("minilm:latest", 46_000_000, "Q4_K_M")
    assert (last.context, last.abilities, last.cloud) == (512, ("embedding",), False)
    assert "not a chat model" in str((await call(ollama, "minilm")).error)


async def test_a_model_is_unlisted_until_it_is_pulled(ollama):
    assert not (await ollama.describe("new")).listed
    assert "ollama pull new" in str((await call(ollama, "new")).error)
    steps = [(step.completed, step.total) async for step in ollama.pull("new")]
    assert steps[:4] == [(0, 0), (0, 4000), (1000, 4000), (4000, 4000)]
    assert (await ollama.describe("new")).listed


@pytest.mark.parametrize(
    ("last", "said"),
    [
        ({"error": "pull model manifest: file does not exist"}, "no model new"),
        ({"error": "no space left on device"}, "no space left"),
        ({"status": "verifying sha256 digest"}, "cut off"),
    ],
)
async def test_only_success_ends_a_pull_well(server, ollama, last, said):
    server.script("/api/pull", Reply(raw=line({"status": "pulling manifest"}) + line(last)))
    with pytest.raises(ProviderError, match=said):
        _ = [step async for step in ollama.pull("new")]


async def test_closing_a_pull_hangs_up(server, ollama):
    server.script("/api/pull", Reply(raw=line({"status": "pulling manifest"}), endless="text"))
    async with aclosing(ollama.pull("new")) as steps:
        await anext(steps)
        assert server.open_streams == 1
    await until(lambda: not server.open_streams)


async def test_a_preload_sends_no_text_and_spares_the_call_a_load(server, ollama):
    server.add_model("m1", size=1000, vram=600)
    await ollama.preload(Seat("ollama", "m1"), 8192)
    preload = server.requests[-1].body
    (held,) = await ollama.loaded()
    assert (held.name, held.processor, held.context, held.expires.year) == (
        "m1:latest",
        "60% GPU",
        8192,
        2099,
    )
    assert (await call(ollama, context=8192)).states == ["reading"]
    assert (preload["messages"], preload["shift"], server.loads) == ([], False, ["m1"])
    await ollama.unload("m1:latest")
    assert await ollama.loaded() == []


async def test_a_waiting_call_is_loading_and_then_reading(server, ollama):
    begin = threading.Event()
    server.script("m1", Reply("A", hold_start=begin))
    made = Call().start(ollama, context=8192)
    await until(lambda: "reading" in made.states)
    begin.set()
    assert (await made.task).states[-2:] == ["loading", "reading"]


async def test_waiting_behind_another_seat_is_shown_and_is_no_time_out(server, connect):
    begin, ollama = threading.Event(), connect("ollama", timeout=1)
    server.script("m1", Reply(pieces=["."] * 40, delay=0.04), Reply("B", hold_start=begin))
    first = Call().start(ollama)
    await until(lambda: first.text)
    second = Call().start(ollama)
    await first.task
    begin.set()
    assert (await second.task).text == "B"
    assert Waiting("queued", "behind another seat on this model") in second.chunks


@pytest.mark.parametrize("concurrency", [None, 1])
@pytest.mark.parametrize("shared", ["Short.", LONG], ids=["short", "long"])
async def test_a_server_with_room_for_one_model_loads_each_once_a_round(server, connect, shared, concurrency):
    server.max_loaded, ollama = 1, connect("ollama", concurrency=concurrency)
    for _ in range(2):
        seats = ["m1", "m2", "m1:latest", "m2", "m1"]
        calls = await asyncio.gather(
            *(call(ollama, m, context=8192, shared=(shared,), cache=True) for m in seats)
        )
        assert all(made.finish for made in calls)
    assert server.loads == ["m1", "m2", "m1"]


async def test_a_model_that_was_put_out_waits_for_the_others_follow_up_calls(server, ollama, monkeypatch):
    async def with_follow_up(model):
        await call(ollama, model)
        await call(ollama, model)

    monkeypatch.setattr(queueing, "FOLLOW_UP_SECONDS", 1)  # A busy machine is slow to follow up.
    server.max_loaded = 1
    for model in ("m1", "m2"):
        server.script(model, Reply(pieces=["."] * 8, delay=0.04))
    await call(ollama, "m2")
    await call(ollama, "m1")
    await asyncio.gather(with_follow_up("m1"), with_follow_up("m2"))
    assert server.loads == ["m2", "m1", "m2"]


async def test_a_model_that_left_memory_between_runs_loads_beside_a_running_one(server, ollama):
    await call(ollama, "m2")
    await call(ollama, "m1")
    await ollama.unload("m2")
    await asyncio.sleep(2 * queueing.FOLLOW_UP_SECONDS)
    release = threading.Event()
    server.script("m1", Reply("First second", hold=release))
    first = Call().start(ollama, "m1")
    await until(lambda: first.text)
    second = Call().start(ollama, "m2")
    await until(lambda: second.finish)
    release.set()
    assert (await first.task).finish


async def test_calls_that_share_a_prefix_run_back_to_back(server, ollama):
    server.script("m1", Reply("A B", delay=0.01))
    await asyncio.gather(*(call(ollama, shared=(topic + LONG,), system="", cache=True) for topic in "PQPQP"))
    assert "".join(chat.text[0] for chat in server.chats) == "PPPQQ"


async def test_models_with_several_seats_each_still_stream_together_where_there_is_room(server, ollama):
    release = threading.Event()
    for model in ("m1", "m2"):
        server.script(model, Reply("First second", hold=release))
    calls = [Call().start(ollama, model, shared=(LONG,), cache=True) for model in ("m1", "m2") * 2]
    await until(lambda: all(made.text for made in calls))
    release.set()
    assert all([(await made.task).finish for made in calls])


async def test_a_prompt_over_the_context_is_an_overflow(server, ollama):
    server.script("m1", Reply(status=400, error="the input length exceeds the context length"))
    assert (await call(ollama)).error.fault == "overflow"
