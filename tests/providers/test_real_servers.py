"""Every protocol against real Ollama, which serves them all; and, on request, against a vendor."""

import json
import os
from contextlib import aclosing
from decimal import Decimal

import pytest

from council_tui.engine.provider import Delta
from council_tui.engine.seats import Seat
from council_tui.providers.registry import build_providers
from tests.providers.calling import PROTOCOLS, SCHEMA, call, request

MODEL = "smollm2:135m"
STORY = {"shared": ("Tell a long story about a lighthouse.",), "own": "", "seat": {"temperature": 0}}
# Read now: each test runs with the user's keys taken out of the environment.
USER_ENVIRONMENT = dict(os.environ)


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_a_real_reply_streams_to_its_limit_with_usage(real_ollama, connect, protocol):
    made = await call(connect(protocol, base_url=real_ollama), MODEL, max_tokens=4, **STORY)
    assert made.text
    assert (made.finish.stop_reason, made.finish.usage.output_tokens) == ("length", 4)
    assert made.finish.usage.prompt_tokens > 10


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_a_real_server_lists_its_models_and_names_the_nearest(real_ollama, connect, protocol):
    provider = connect(protocol, base_url=real_ollama)
    assert MODEL in [info.id for info in await provider.models()]
    error = (await call(provider, "smolm2:135m")).error
    assert error.fault == "no_model"
    assert f"Did you mean {MODEL}" in str(error)


@pytest.mark.parametrize("protocol", ["ollama", "chat", "responses"])
async def test_a_real_reply_follows_a_schema(real_ollama, connect, protocol):
    schema = SCHEMA | {"properties": {"city": {"type": "string", "enum": ["Paris", "Rome"]}}}
    asked = STORY | {"shared": ("Name the capital of France, in JSON.",)}
    made = await call(connect(protocol, base_url=real_ollama), MODEL, schema=schema, max_tokens=40, **asked)
    assert json.loads(made.text)["city"] in ("Paris", "Rome")


async def test_a_real_call_can_follow_a_cancelled_one(real_ollama, connect):
    ollama = connect("ollama", base_url=real_ollama)
    async with aclosing(ollama.stream(request(MODEL, max_tokens=2000, **STORY))) as chunks:
        while not isinstance(await anext(chunks), Delta):
            pass
    assert (await call(ollama, MODEL, max_tokens=2, **STORY)).finish


async def test_real_ollama_loads_the_window_asked_for_and_refuses_to_truncate(real_ollama, connect):
    ollama = connect("ollama", base_url=real_ollama)
    info = await ollama.describe(MODEL)
    assert (info.context, info.price.free, info.retention) == (8192, True, "local")
    assert not (await ollama.describe("absent:1b")).listed
    assert (await ollama.version())[0].isdigit()
    await ollama.preload(Seat("ollama", MODEL), info.window)
    assert MODEL in [model.name for model in await ollama.loaded()]
    made = await call(ollama, MODEL, shared=("word " * 9000,), context=info.window)
    assert made.error.fault == "overflow"


@pytest.mark.skipif("COUNCIL_TEST_SEAT" not in USER_ENVIRONMENT, reason="spends money: set COUNCIL_TEST_SEAT")
async def test_a_vendor_answers_for_under_a_cent():
    seat = Seat.parse(USER_ENVIRONMENT["COUNCIL_TEST_SEAT"])
    async with aclosing(build_providers(USER_ENVIRONMENT, {})[seat.provider]) as provider:
        price = (await provider.describe(seat.model)).price
        assert price, "Nothing was sent: the price is unknown."
        assert price.worst_case(1000, 400) < Decimal("0.01"), "Nothing was sent: choose a cheaper model."
        asked = {"shared": ("Name the capital of France, in JSON.",), "own": ""}
        made = await call(provider, seat.model, schema=SCHEMA, max_tokens=400, **asked)
    assert made.error is None
    assert "Paris" in json.loads(made.text)["city"]
    assert 0 < price.cost(made.finish.usage) < Decimal("0.01")
