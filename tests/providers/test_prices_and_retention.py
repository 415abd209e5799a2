from decimal import Decimal

import pytest

from council_tui.engine.prices import Usage
from council_tui.providers.endpoints import ProviderTable
from council_tui.providers.list_prices import look_up
from council_tui.providers.registry import build_providers
from tests.providers.calling import KEY, call
from tests.scripted import Reply


def endpoint(name, protocol, url, key=False, **table):
    """Its facts alone: nothing is sent to these addresses."""
    table = ProviderTable(protocol, url, api_key_env="LAB_KEY" if key else None, **table)
    return build_providers({"LAB_KEY": KEY}, {name: table})[name].endpoint


FREE_OF_CHARGE = {"price_in": 0, "price_out": 0}
PRICED = {"price_in": 1, "price_out": 2}


@pytest.mark.parametrize(
    ("name", "protocol", "url", "table", "free", "retention"),
    [
        ("lab", "ollama", "localhost", {}, True, "local"),
        ("lab", "ollama", "192.168.1.9", {}, True, "local"),
        ("lab", "ollama", "https://llm.example.com", {}, True, "unknown"),
        ("lab", "ollama", "https://ollama.com", {}, False, "unknown"),
        ("lab", "ollama", "localhost", {"key": True}, False, "unknown"),
        ("lab", "ollama", "localhost", PRICED, False, "unknown"),
        ("lab", "chat", "[::1]:8000", {}, True, "local"),
        ("lab", "chat", "localhost:8000", {"key": True}, False, "unknown"),
        ("lab", "chat", "gpu-box:8000", {}, False, "local"),
        ("lab", "chat", "gpu-box:8000", FREE_OF_CHARGE, True, "local"),
        ("lab", "chat", "localhost.example.com", {}, False, "unknown"),
        ("lab", "chat", "llm.example.com", {"retention": "zero"}, False, "zero"),
        ("lab", "chat", "api.openai.com", {"key": True}, False, "up-to-30-days"),
        ("anthropic", None, None, {"key": True}, False, "up-to-30-days"),
        ("anthropic", None, "localhost:4000", {"key": True}, False, "up-to-30-days"),
        ("openai", None, "llm.example.com", {"key": True}, False, "unknown"),
        ("openrouter", None, None, {"key": True}, False, "unknown"),
    ],
)
def test_a_seat_is_free_or_local_only_when_that_is_known(name, protocol, url, table, free, retention):
    place = endpoint(name, protocol, url, **table)
    assert (place.is_free(), place.retention("m1", cloud=False)) == (free, retention)


@pytest.mark.parametrize(
    "model", ["claude-fable-5", "anthropic/Claude-Mythos-5", "us.anthropic.claude-fable-5-v1"]
)
def test_fable_and_mythos_are_kept_for_30_days_whatever_is_declared(model):
    place = endpoint("lab", "chat", "localhost", retention="zero")
    assert place.retention(model, cloud=False) == "30-days-required"
    assert place.retention("mythomax-l2", cloud=False) == "zero"


async def test_a_cloud_model_is_not_free_through_ollamas_other_protocols(connect):
    info = await connect("chat").describe("gpt-oss:120b-cloud")
    assert (info.price, info.retention) == (None, "unknown")


async def test_the_users_price_beats_the_hosts_which_beats_the_list_price(server, connect):
    server.add_model("gpt-5.4", listing={"pricing": {"prompt": "0.000007", "completion": "0.000009"}})
    own, plain = connect("chat", name="openai", key=KEY, **PRICED), connect("chat", name="openai", key=KEY)
    prices = [
        (await provider.describe(model)).price
        for provider, model in [(own, "gpt-5.4"), (plain, "gpt-5.4"), (plain, "gpt-5.2")]
    ]
    assert [(price.input, price.output) for price in prices] == [(1, 2), (7, 9), (Decimal("1.75"), 14)]
    assert prices[2].source == "list price of gpt-5.2"


async def test_a_models_name_alone_gives_no_price(connect):
    assert (await connect("chat", name="my-openai", key=KEY).describe("gpt-5.4")).price is None


@pytest.mark.parametrize(
    "pricing",
    [
        *(
            {"prompt": rate, "completion": rate}
            for rate in ("-1", "0", "NaN", "Infinity", "1e999999", "", None, True)
        ),
        {"prompt": "0.000001"},
        {"prompt": "0.000001", "completion": "0.000001", "request": "0.005"},
        {"prompt": "0.000001", "completion": "0.000001", "overrides": "at weekends"},
    ],
)
async def test_a_listed_price_that_is_no_real_price_is_unknown(server, connect, pricing):
    server.add_model("gpt-5.4", listing={"pricing": pricing})
    assert (await connect("chat", name="openai", key=KEY).describe("gpt-5.4")).price is None


async def test_dearer_rates_in_the_hosts_list_are_kept(server, connect):
    overrides = [{"min_prompt_tokens": 1000, "prompt": "0.000004"}, {"utc_start": 9, "prompt": "0.000002"}]
    pricing = {"prompt": "0.000001", "completion": "0.000001", "overrides": overrides}
    server.add_model("m1", listing={"pricing": pricing})
    price = (await connect("chat", key=KEY).describe("m1")).price
    assert [price.cost(Usage(tokens)) for tokens in (500, 1000)] == [Decimal("0.001"), Decimal("0.004")]


@pytest.mark.parametrize(("vendor", "model"), [("anthropic", "claude-sonnet-4-6"), ("openai", "gpt-5.4")])
@pytest.mark.parametrize("fresh", [1_000, 400_000])
def test_list_prices_settle_as_their_library_does(vendor, model, fresh):
    import genai_prices

    price = look_up(endpoint(vendor, None, None, key=True), [model])[model].price
    usage = genai_prices.Usage(input_tokens=fresh + 8000, cache_read_tokens=8000, output_tokens=1000)
    expected = genai_prices.calc_price(usage, model, provider_id=vendor).total_price
    assert price.cost(Usage(fresh, 1000, cached_tokens=8000)) == expected


def test_a_list_price_is_found_by_the_hosts_address():
    found = look_up(endpoint("compat", "chat", "https://api.deepseek.com"), ["deepseek-chat", "absent"])
    assert found["deepseek-chat"].price.output > 0
    assert found["absent"].price is None


async def test_every_page_of_the_list_is_read_and_only_chat_models_are_offered(server, connect):
    server.page_size = 3
    server.add_model("text-embedding-3-small")
    facts = {
        "max_input_tokens": 200_000,
        "max_tokens": 64_000,
        "capabilities": {"pdf_input": {"supported": False}},
    }
    server.add_model("last", listing=facts)
    *others, last = await connect("anthropic").models()
    assert [info.id for info in others] == [f"m{n}" for n in range(1, 9)]
    assert (last.context, last.most_output, last.takes_pdf) == (200_000, 64_000, False)


async def test_a_model_missing_from_the_list_is_still_called(server, connect):
    server.script("/v1/models", Reply(raw='[{"id": "m2"}, 7, {"id": null}]'))
    provider = connect("chat")
    assert [(await provider.describe(model)).listed for model in ("m1", "m2")] == [False, True]
    assert (await call(provider, "m1")).finish
