"""What a hosted call is said to have used and cost."""

from decimal import Decimal

import pytest

from council_tui.engine.prices import Usage
from tests.providers.calling import SCHEMA, call
from tests.scripted import Reply
from tests.scripted.wire import data

DONE = b"data: [DONE]\n\n"
TEXT = data({"choices": [{"delta": {"content": "Tea."}}]})


def ending(reason="stop"):
    return data({"choices": [{"delta": {}, "finish_reason": reason}]})


def usage(written=5, **more):
    return data({"choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": written, **more}})


async def test_usage_is_waited_for_after_a_long_silence_before_the_stop_reason(server, connect, monkeypatch):
    monkeypatch.setattr("council_tui.providers.base._USAGE_SECONDS", 1)
    server.script("m1", Reply(raw=[*[b": thinking\n\n"] * 24, ending("length"), usage(200)], delay=0.05))
    assert (await call(connect("chat"))).finish.usage == Usage(9, 200)


@pytest.mark.parametrize(("written", "reason"), [(5, "stop"), (200, "length")])
async def test_usage_and_the_end_marker_stand_for_a_missing_stop_reason(server, connect, written, reason):
    server.script("m1", Reply(raw=TEXT + usage(written) + DONE))
    assert (await call(connect("chat"))).finish.stop_reason == reason


async def test_a_relayed_hosts_own_word_for_the_limit_is_understood(server, connect):
    server.script("m1", Reply(raw=TEXT + ending("MAX_TOKENS") + DONE))
    assert (await call(connect("chat"))).finish.stop_reason == "length"


async def test_json_that_just_fills_the_limit_is_not_taken_for_cut_off(server, connect):
    server.script("m1", Reply('{"city": "Paris"}', usage=(9, 200)))
    assert (await call(connect("responses"), schema=SCHEMA)).finish.stop_reason == "stop"


@pytest.mark.parametrize(("upstream", "charge"), [(0.5, Decimal("0.525")), (None, None)])
async def test_the_charge_on_the_users_own_upstream_key_is_added_to_the_fee(
    server, connect, upstream, charge
):
    counts = usage(cost=0.025, is_byok=True, cost_details={"upstream_inference_cost": upstream})
    server.script("m1", Reply(raw=TEXT + ending() + counts + DONE))
    assert (await call(connect("chat", dialect="openrouter"))).finish.cost_usd == charge


async def test_a_router_is_held_to_the_price_that_was_quoted(server, connect):
    server.add_model("m1", listing={"pricing": {"prompt": "0.00000026", "completion": "0.000002"}})
    server.script("m1", Reply(status=404, error="No endpoints found that satisfy the max price"))
    provider = connect("chat", name="openrouter", key="k")
    await provider.describe("m1")
    made = await call(provider, schema=SCHEMA)
    ceiling = {"max_price": {"prompt": 0.26, "completion": 2}}
    assert [chat.body["provider"] for chat in server.chats] == [
        ceiling | {"require_parameters": True},
        ceiling,
    ]
    assert "approved price" in str(made.error)
    assert "price_in" in str(made.error)
    assert not made.error.billable


async def test_openai_is_asked_for_the_tier_that_its_list_price_is_for(server, connect):
    await call(connect("responses", dialect="openai"))
    await call(connect("responses"))
    assert [chat.body.get("service_tier") for chat in server.chats] == ["default", None]
