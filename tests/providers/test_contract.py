"""What holds in every protocol."""

import asyncio
import threading

import pytest

from council_tui.common import limits
from council_tui.engine.prices import Usage
from council_tui.engine.provider import Delta
from tests.providers.calling import AT_ONCE, KEY, PROTOCOLS, SCHEMA, Call, call, until
from tests.scripted import Reply, ScriptedServer, wire

pytestmark = pytest.mark.parametrize("protocol", PROTOCOLS)


def form_of(protocol):
    return list(wire.FORMATS.values())[PROTOCOLS.index(protocol)]("m1")


async def test_text_reasoning_and_usage_arrive_apart(server, connect, protocol):
    server.script("m1", Reply("Tea, with milk.", reasoning="Both have caffeine.", usage=(30, 12)))
    made = await call(connect(protocol))
    assert (made.text, made.reasoning) == ("Tea, with milk.", "Both have caffeine.")
    assert (made.finish.stop_reason, made.finish.usage) == ("stop", Usage(30, 12))
    assert [chat.text for chat in server.chats] == ["Be brief.\n\nTea or coffee?\n\nYou are a chemist."]


async def test_a_reply_that_reaches_the_limit_says_so_even_if_it_is_all_reasoning(server, connect, protocol):
    server.script("m1", Reply(reasoning="Let me see", stop="length", usage=(5, 200)))
    made = await call(connect(protocol))
    assert (made.text, made.finish.stop_reason, made.finish.usage) == ("", "length", Usage(5, 200))


async def test_usage_that_is_not_reported_is_unknown_and_not_zero(server, connect, protocol):
    server.script("m1", Reply("Tea.", usage=False))
    assert (await call(connect(protocol))).finish.usage is None


async def test_a_schema_is_sent_only_when_asked_for(server, connect, protocol):
    provider = connect(protocol)
    await call(provider, schema=SCHEMA)
    await call(provider)
    assert [chat.schema for chat in server.chats] == [SCHEMA, None]


async def test_text_survives_one_byte_to_a_write(server, connect, protocol):
    text, form = "é日🙂 a\u2028b\u2029c\u0085d", form_of(protocol)
    body = form.opening + form.text(text) + form.finish(Reply(), Usage(1, 1))
    server.script("m1", Reply(raw=[bytes([byte]) for byte in body]))
    made = await call(connect(protocol))
    assert (made.text, made.error) == (text, None)


async def test_a_lone_surrogate_in_a_prompt_or_a_reply_breaks_nothing(server, connect, protocol):
    server.script("m1", "half \ud83d")
    assert (await call(connect(protocol), own="half \ud83d")).text == "half \ud83d"


async def test_text_arrives_before_the_reply_ends_and_cancelling_hangs_up(server, connect, protocol):
    server.script("m1", Reply("First second", hold=threading.Event()))
    made = Call().start(connect(protocol))
    await until(lambda: made.text == "First")
    made.task.cancel()
    await until(lambda: server.open_streams == 0)
    assert made.task.cancelled()


async def test_cancelling_before_the_headers_hangs_up_and_frees_the_place(server, connect, protocol):
    server.script("m1", Reply(hold_start=threading.Event()), "Next.")
    provider = connect(protocol, concurrency=1)
    made = Call().start(provider)
    await until(lambda: server.open_streams)
    made.task.cancel()
    await until(lambda: not server.open_streams)
    assert (await call(provider)).text == "Next."


async def test_tokens_that_arrive_together_come_as_one_delta(server, connect, protocol):
    server.script("m1", Reply(pieces=["x"] * 3000))
    made = await call(connect(protocol))
    assert made.text == "x" * 3000
    assert sum(isinstance(chunk, Delta) for chunk in made.chunks) < 600


@pytest.mark.parametrize("ending", [{"stop": None}, {"drop": True}])
async def test_a_stream_without_its_ending_is_cut_off_and_keeps_its_text(server, connect, protocol, ending):
    server.script("m1", Reply("Two deltas", **ending))
    made = await call(connect(protocol))
    assert (made.text, made.finish, made.error.fault, made.error.billable) == (
        "Two deltas",
        None,
        "cut_off",
        True,
    )
    assert len(server.chats) == 1


async def test_an_error_after_output_is_never_retried(server, connect, protocol):
    server.script("m1", Reply("So far", error="server_error: it broke"))
    made = await call(connect(protocol))
    assert (made.text, made.error.billable, len(server.chats)) == ("So far", True, 1)
    assert "it broke" in str(made.error)


async def test_401_402_and_404_have_their_own_causes_and_are_not_retried(server, connect, protocol):
    server.script("m1", *(Reply(status=status) for status in (401, 402, 404)))
    provider = connect(protocol, key=KEY)
    errors = [(await call(provider)).error for _ in range(3)]
    assert [error.fault for error in errors] == ["key", "money", "no_model"]
    for error, remedy in zip(errors, ["Check LAB_KEY", "Add credit", "hoose another"], strict=True):
        assert remedy in str(error)
        assert not error.billable
    assert len(server.chats) == 3


async def test_an_unknown_model_is_told_the_nearest_names(server, connect, protocol):
    server.add_model("llama3.2")
    assert "Did you mean llama3.2?" in str((await call(connect(protocol), "lama3.2")).error)


async def test_a_busy_host_is_tried_again_and_the_wait_is_shown(server, connect, protocol):
    server.script("m1", Reply(status=429, headers=AT_ONCE), Reply(status=503, headers=AT_ONCE), "At last.")
    made = await call(connect(protocol))
    assert (made.text, made.states.count("retrying")) == ("At last.", 2)
    assert made.states[-1] != "retrying"


async def test_retries_end(server, connect, protocol):
    server.script("m1", Reply(status=529, headers=AT_ONCE))
    assert ((await call(connect(protocol))).error.fault, len(server.chats)) == ("busy", 3)


@pytest.mark.parametrize("text", ["", "Some text"])
async def test_keep_alives_do_not_wait_for_ever(server, connect, protocol, text):
    server.script("m1", Reply(text, endless="keep-alive"))
    made = await call(connect(protocol, timeout=0.5))
    assert (made.text, made.error.fault, made.error.billable) == (text, "timeout", True)
    await until(lambda: not server.open_streams)


async def test_calls_take_turns_under_a_limit_and_the_wait_is_no_time_out(server, connect, protocol):
    for model in ("m1", "m2"):
        server.script(model, Reply(pieces=["."] * 30, delay=0.03))
    provider = connect(protocol, concurrency=1, timeout=0.7)
    first, second = await asyncio.gather(call(provider, "m1"), call(provider, "m2"))
    assert (first.error, second.error, server.most_open_streams) == (None, None, 1)
    assert second.states[0] == "queued" != second.states[-1]


async def test_eight_models_stream_at_once(server, connect, protocol):
    release, provider = threading.Event(), connect(protocol)
    for model in list(server.models):
        server.script(model, Reply("First second", hold=release))
    calls = [Call().start(provider, model) for model in server.models]
    await until(lambda: all(made.text for made in calls))
    release.set()
    assert [(await made.task).text for made in calls] == ["First second"] * 8


@pytest.mark.parametrize(
    "reply",
    [
        Reply(status=401, error=f"Incorrect key {KEY}"),
        Reply(status=400, raw=f"{'x ' * 140}{KEY}"),
        Reply(status=400, error=f"It begins {KEY[:18]}..."),
        Reply("Text", error=f"Bad key {KEY}"),
        Reply(pieces=["Your key is ", *KEY, "."], delay=0.002),
    ],
)
async def test_a_key_that_the_host_echoes_is_hidden(server, connect, protocol, reply):
    server.script("m1", reply)
    provider = connect(protocol, key=f" {KEY}\n")
    made = await call(provider)
    shown = f"{made.text} {made.error!r} {provider.endpoint!r}"
    assert KEY[:14] not in shown
    assert "[key]" in f"{made.text} {made.error}"
    assert {KEY, f"Bearer {KEY}"} & set(server.chats[0].headers.values())


async def test_a_redirect_is_not_followed(server, connect, protocol):
    with ScriptedServer() as elsewhere:
        server.script("m1", Reply(status=307, headers={"location": f"{elsewhere.url}/api/chat"}))
        assert "redirect" in str((await call(connect(protocol, key=KEY))).error)
        assert not elsewhere.requests


@pytest.mark.parametrize("status", [200, 502])
async def test_a_web_page_is_named_and_not_dumped(server, connect, protocol, status):
    page = "<html><title>Bad Gateway</title><body>" + "<p>words</p>" * 50_000
    server.script("m1", Reply(status=status, raw=page, headers={"content-type": "text/html", **AT_ONCE}))
    message = str((await call(connect(protocol))).error)
    assert ("Bad Gateway" if status == 502 else "base_url") in message
    assert "<" not in message


async def test_an_endless_line_and_an_endless_error_are_refused(server, connect, protocol, monkeypatch):
    monkeypatch.setattr(limits, "STREAM_EVENT_BYTES", 2**20)
    flood = {"raw": "x" * 2**16, "endless": "text"}
    server.script("m1", Reply(**flood), Reply(status=400, **flood))
    provider = connect(protocol)
    assert "protocol" in str((await call(provider)).error)
    assert len(str((await call(provider)).error)) < 500


async def test_a_garbled_event_fails_the_call_and_keeps_what_came_before(server, connect, protocol):
    form = form_of(protocol)
    server.script("m1", Reply(raw=form.text("Kept") + b'data: {"oops\n\n' + form.finish(Reply(), None)))
    made = await call(connect(protocol))
    assert (made.text, made.finish) == ("Kept", None)


async def test_a_server_that_is_down_gets_one_clear_message(connect, protocol):
    with ScriptedServer() as gone:
        provider = connect(protocol, base_url=gone.url)
    assert (await provider.describe("m1")).price.free
    made = await call(provider)
    assert (made.error.fault, made.error.billable, "retrying" in made.states) == ("unreachable", False, False)
    assert gone.url in str(made.error)


async def test_loopback_goes_round_any_proxy(server, connect, protocol, monkeypatch):
    with ScriptedServer() as proxy:
        for name in ("HTTP_PROXY", "ALL_PROXY", "http_proxy"):
            monkeypatch.setenv(name, proxy.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        assert (await call(connect(protocol))).finish
        assert not proxy.requests


async def test_a_list_that_hangs_blocks_neither_a_description_nor_a_call(
    server, connect, protocol, monkeypatch
):
    monkeypatch.setattr("council_tui.providers.cached.PATIENCE_SECONDS", 0.05)
    monkeypatch.setattr("council_tui.providers.transport.LOOKUP_SECONDS", 0.5)
    for path in ("/v1/models", "/api/tags", "/api/show", "/api/ps"):
        server.script(path, Reply(hold_start=threading.Event()))
    provider = connect(protocol)
    async with asyncio.timeout(10):
        assert (await provider.describe("m1")).listed
        assert (await call(provider)).finish


async def test_a_description_is_asked_for_once(server, connect, protocol):
    provider = connect(protocol)
    await asyncio.gather(provider.describe("m1"), provider.describe("m1"))
    await provider.describe("m1")
    paths = [received.path for received in server.requests if received.path != "/api/ps"]
    assert paths
    assert len(paths) == len(set(paths))
