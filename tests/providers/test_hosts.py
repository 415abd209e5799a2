"""What is particular to each hosted protocol, and to the hosts that vary it."""

import asyncio
import base64
import threading
from decimal import Decimal

import pytest

from council_tui.engine.prices import Usage
from council_tui.engine.provider import Pdf, Waiting
from tests.providers.calling import AT_ONCE, HOSTED, KEY, LONG, SCHEMA, Call, call, until
from tests.scripted import Reply
from tests.scripted.wire import data, event


def chunk(finish=None, **delta):
    return data({"choices": [{"delta": delta, "finish_reason": finish}]})


@pytest.mark.parametrize("protocol", HOSTED)
async def test_cached_and_reasoning_tokens_are_counted_once(server, connect, protocol):
    usage = Usage(100, 50, cached_tokens=900, cache_write_tokens=7, reasoning_tokens=20)
    server.script("m1", Reply("Tea.", usage=usage))
    assert (await call(connect(protocol))).finish.usage == usage


@pytest.mark.parametrize("protocol", HOSTED)
async def test_a_refusal_is_its_own_stop_reason(server, connect, protocol):
    server.script("m1", Reply(stop="refusal"))
    assert (await call(connect(protocol))).finish.stop_reason == "refusal"


@pytest.mark.parametrize("protocol", HOSTED)
async def test_a_pdf_goes_inside_the_request_before_the_text(server, connect, protocol):
    provider = connect(protocol, dialect="openai")
    assert (await provider.describe("m1")).takes_pdf
    await call(provider, pdfs=(Pdf("paper.pdf", b"%PDF-1.7"),))
    body = server.chats[0].body
    first = (body.get("messages") or body["input"])[-1]["content"][0]
    assert base64.b64encode(b"%PDF-1.7").decode() in str(first)


@pytest.mark.parametrize("protocol", HOSTED)
async def test_overload_inside_a_stream_is_retried_before_any_output(server, connect, protocol, monkeypatch):
    monkeypatch.setattr("council_tui.providers.base.FIRST_RETRY_SECONDS", 0)
    server.script("m1", Reply(error={"type": "overloaded_error", "message": "Later"}), "Now.")
    assert (await call(connect(protocol))).text == "Now."


@pytest.mark.parametrize(
    ("status", "error", "fault"),
    [
        (429, {"code": "insufficient_quota", "message": "Check your plan"}, "money"),
        (
            429,
            {"type": "rate_limit_error", "details": {"error_code": "enforced_spend_limit_reached"}},
            "money",
        ),
        (400, {"message": "Your credit balance is too low"}, "money"),
        (200, {"type": "insufficient_quota"}, "money"),
        (200, {"code": 401, "message": "No auth credentials found"}, "key"),
        (400, {"code": "context_length_exceeded"}, "overflow"),
        (400, {"message": "prompt is too long: 300000 tokens"}, "overflow"),
        (400, {"message": "input length and `max_tokens` exceed context limit: 9 + 9 > 10"}, "overflow"),
        (400, {"message": "The input token count (9) exceeds the maximum number of tokens"}, "overflow"),
        (400, {"code": 400, "message": "a/b is not a valid model ID"}, "no_model"),
        (422, {"message": {"detail": [{"msg": "Extra inputs"}]}}, "other"),
    ],
)
async def test_an_error_is_judged_by_its_code_before_its_status(server, connect, status, error, fault):
    server.script("m1", Reply(status=status, error=error))
    assert ((await call(connect("chat"))).error.fault, len(server.chats)) == (fault, 1)


@pytest.mark.parametrize("body", ['{"error": "No luck"}', '[{"error": {"message": "No luck"}}]', "No luck"])
async def test_the_hosts_words_are_found_in_any_shape_of_error(server, connect, body):
    server.script("m1", Reply(status=400, raw=body))
    assert "(No luck)" in str((await call(connect("chat"))).error)


@pytest.mark.parametrize(
    ("headers", "shown"), [({"retry-after": "7"}, 7), ({"retry-after-ms": "9000", **AT_ONCE}, 9)]
)
async def test_the_wait_that_the_host_asks_for_is_kept_and_shown(server, connect, headers, shown):
    server.script("m1", Reply(status=429, headers=headers))
    made = Call().start(connect("chat"))
    await until(lambda: "retrying" in made.states)
    made.task.cancel()
    assert made.chunks[-1] == Waiting("retrying", f"rate limit, again in {shown} s")
    assert len(server.chats) == 1


@pytest.mark.parametrize(
    "headers",
    [{"retry-after": "3600"}, {"retry-after": "Fri, 01 Jan 2100 00:00:00 GMT"}, {"x-should-retry": "false"}],
)
async def test_a_host_that_says_not_soon_is_not_retried(server, connect, headers):
    server.script("m1", Reply(status=503, headers=headers))
    assert ((await call(connect("chat"))).error.fault, len(server.chats)) == ("busy", 1)


async def test_credit_held_by_parallel_calls_is_waited_for(server, connect):
    server.script("m1", Reply(status=402, headers=AT_ONCE), "Now.")
    assert (await call(connect("chat"))).text == "Now."


async def test_a_wrong_path_blames_the_url_and_not_the_model(server, connect):
    error = (await call(connect("chat", base_url=f"{server.url}/wrong/v1"))).error
    assert error.fault == "other"
    assert "providers.lab.base_url" in str(error)


async def test_chat_sends_nothing_unasked(server, connect):
    await call(connect("chat"))
    assert set(server.chats[0].body) == {"model", "messages", "stream", "stream_options", "max_tokens"}
    assert "authorization" not in server.chats[0].headers


@pytest.mark.parametrize(
    ("dialect", "present", "absent"),
    [
        ("openai", {"max_completion_tokens": 200, "store": False, "service_tier": "default"}, "max_tokens"),
        ("openrouter", {"plugins": [{"id": "context-compression", "enabled": False}]}, "service_tier"),
        ("groq", {"max_completion_tokens": 200}, "store"),
        ("mistral", {"max_tokens": 200, "random_seed": 0}, "stream_options"),
        ("deepseek", {"response_format": {"type": "json_object"}, "seed": 0}, "provider"),
        ("openrouter", {"provider": {"require_parameters": True, "zdr": True}}, "max_completion_tokens"),
    ],
)
async def test_each_dialect_gets_its_own_fields(server, connect, dialect, present, absent):
    await call(connect("chat", dialect=dialect), seat={"seed": 0}, schema=SCHEMA, zero_retention=True)
    body = server.chats[0].body
    assert present.items() <= body.items()
    assert absent not in body


async def test_zero_retention_routing_outlasts_a_dropped_schema_and_stays_with_its_call(server, connect):
    server.script("m1", Reply(status=404, error="No endpoints can handle the requested parameters"), "Done.")
    provider = connect("chat", name="openrouter")
    assert (await provider.describe("m1")).routes_zero_retention
    await call(provider, schema=SCHEMA, zero_retention=True)
    await call(provider, schema=SCHEMA)
    assert [chat.body["provider"] for chat in server.chats[1:]] == [
        {"zdr": True},
        {"require_parameters": True},
    ]


@pytest.mark.parametrize(
    ("protocol", "complaint", "field"),
    [
        ("chat", "Unknown field stream_options", "stream_options"),
        ("chat", "response_format is not supported", "response_format"),
        ("chat", "Unsupported parameter: use max_completion_tokens", "max_tokens"),
        ("responses", {"message": "Verify your organization", "param": "reasoning.summary"}, "reasoning"),
        ("anthropic", "adaptive thinking is not supported", "thinking"),
    ],
)
async def test_a_field_that_can_be_spared_is_dropped_once_rejected(
    server, connect, protocol, complaint, field
):
    server.script("thinker", Reply(status=400, error=complaint))
    assert (await call(connect(protocol), "thinker", schema=SCHEMA)).error
    assert [field in chat.body for chat in server.chats] == [True, False]


async def test_content_may_be_a_list_of_parts(server, connect):
    parts = [
        {"type": "thinking", "thinking": [{"text": "Hm."}]},
        {"type": "image"},
        {"type": "text", "text": "Use"},
    ]
    server.script("m1", Reply(raw=chunk(content=parts) + chunk("eos", content=" A.")))
    made = await call(connect("chat"))
    assert (made.reasoning, made.text, made.finish.stop_reason) == ("Hm.", "Use A.", "stop")


async def test_usage_after_the_finish_reason_is_counted_with_any_hidden_reasoning(server, connect):
    usage = data({"choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 40}})
    server.script("m1", Reply(raw=[data({"choices": []}), chunk("stop", content="A"), usage], delay=0.03))
    assert (await call(connect("chat"))).finish.usage == Usage(9, 31)


async def test_a_finished_reply_stands_though_the_connection_then_breaks(server, connect):
    server.script("m1", Reply(raw=chunk("stop", content="A"), drop=True))
    assert (await call(connect("chat"))).finish.stop_reason == "stop"


@pytest.mark.parametrize("ending", [b"data: [DONE]\n\n", chunk("error"), chunk(content=5)])
async def test_other_endings_are_no_finish(server, connect, ending):
    server.script("m1", Reply(raw=chunk(content="A") + ending))
    made = await call(connect("chat"))
    assert (made.finish, made.error.billable) == (None, True)


@pytest.mark.parametrize(("dialect", "cost"), [("openrouter", Decimal("0.00014")), ("generic", None)])
async def test_a_reported_cost_counts_only_where_it_is_known_to_be_dollars(server, connect, dialect, cost):
    server.script("m1", Reply("A", cost=0.00014))
    assert (await call(connect("chat", dialect=dialect))).finish.cost_usd == cost


async def test_responses_are_never_stored_and_a_reasoning_model_gets_no_temperature(server, connect):
    provider = connect("responses")
    for model in ("gpt-5.4", "gpt-6-luna"):
        server.add_model(model)
        await call(provider, model, seat={"temperature": 0})
    sent = [
        (chat.body["store"], chat.body.get("temperature"), chat.body.get("reasoning"))
        for chat in server.chats
    ]
    assert sent == [(False, 0, None), (False, None, {"summary": "auto"})]


@pytest.mark.parametrize(
    "failure",
    [
        event("error", code="bad", message="It broke"),
        event("response.failed", response={"error": {"message": "It broke"}}),
    ],
)
async def test_a_failed_response_gives_its_reason(server, connect, failure):
    server.script("m1", Reply(raw=failure))
    assert "It broke" in str((await call(connect("responses"))).error)


async def test_anthropic_gets_neither_sampling_options_nor_bounds(server, connect):
    bounded = {"type": "object", "properties": {"maximum": {"type": "integer", "maximum": 10}}}
    await call(connect("anthropic", key=KEY), seat={"temperature": 1, "top_p": 0.5}, schema=bounded)
    (chat,) = server.chats
    assert set(chat.body) == {"model", "max_tokens", "system", "messages", "stream", "output_config"}
    assert chat.schema["properties"] == {"maximum": {"type": "integer"}}
    assert chat.headers["anthropic-version"]


async def test_anthropics_later_counts_replace_its_earlier_ones(server, connect):
    start = event("message_start", message={"usage": {"input_tokens": 8, "cache_read_input_tokens": 900}})
    counts = {"input_tokens": 100, "cache_read_input_tokens": None, "output_tokens": 3}
    server.script(
        "m1", Reply(raw=start + event("message_delta", delta={"stop_reason": "end_turn"}, usage=counts))
    )
    assert (await call(connect("anthropic"))).finish.usage == Usage(100, 3, cached_tokens=900)


@pytest.mark.parametrize(("cache", "marked"), [(True, [0, 3, 4, 5]), (False, [])])
async def test_only_text_that_will_be_shared_is_marked_for_the_cache(server, connect, cache, marked):
    await call(connect("anthropic"), shared=(LONG, "", *"abcde"), cache=cache)
    blocks = server.chats[0].body["messages"][0]["content"]
    assert [number for number, block in enumerate(blocks) if "cache_control" in block] == marked


async def test_the_first_call_writes_the_cache_and_then_its_siblings_run_beside_it(server, connect):
    begin, release, provider = threading.Event(), threading.Event(), connect("anthropic")
    server.script("m1", Reply("First second", hold_start=begin, hold=release))
    calls = [Call().start(provider, shared=(LONG,), own=f"Seat {n}", cache=True) for n in range(3)]
    await until(lambda: server.chats)
    await call(provider, "m2", shared=(LONG,), cache=True)
    assert [made.states for made in calls] == [["reading"], ["queued"], ["queued"]]
    begin.set()
    await until(lambda: all(made.text for made in calls))
    release.set()
    await asyncio.gather(*(made.task for made in calls))


async def test_siblings_do_not_wait_for_a_prefix_too_short_to_cache(server, connect):
    begin, provider = threading.Event(), connect("anthropic")
    server.script("m1", Reply("A", hold_start=begin))
    calls = [Call().start(provider, cache=True) for _ in range(3)]
    await until(lambda: server.open_streams == 3)
    begin.set()
    assert all([(await made.task).finish for made in calls])


async def test_a_sibling_takes_over_when_the_first_call_fails(server, connect):
    server.script("m1", Reply(status=400), "Fine.")
    provider = connect("anthropic")
    calls = await asyncio.gather(*(call(provider, shared=(LONG,), cache=True) for _ in range(3)))
    assert [made.text for made in calls] == ["", "Fine.", "Fine."]
