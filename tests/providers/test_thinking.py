"""A seat's `think` option, on each hosted protocol and with models that cannot follow it."""

import pytest

from tests.providers.calling import call
from tests.scripted import Reply


def effort_in(chat):
    body = chat.body
    holder = body.get("reasoning") or body.get("output_config") or {}
    return body.get("reasoning_effort") or holder.get("effort")


@pytest.mark.parametrize(
    ("protocol", "dialect"),
    [("chat", "generic"), ("chat", "openrouter"), ("responses", None), ("anthropic", None)],
)
async def test_an_effort_that_is_rejected_is_lowered_and_then_left_out(server, connect, protocol, dialect):
    rejection = Reply(status=400, error="This reasoning effort is not supported")
    server.script("m1", rejection, rejection, "Tea.")
    made = await call(connect(protocol, dialect=dialect), seat={"think": "max"})
    assert made.text == "Tea."
    assert [effort_in(chat) for chat in server.chats] == ["max", "high", None]


@pytest.mark.parametrize("dialect", ["deepseek", "glm"])
@pytest.mark.parametrize(
    ("think", "switch", "effort"),
    [(None, None, None), (False, "disabled", None), (True, "enabled", None), ("low", "enabled", "low")],
)
async def test_a_host_with_a_switch_gets_it(server, connect, dialect, think, switch, effort):
    await call(connect("chat", dialect=dialect), seat={"think": think})
    (chat,) = server.chats
    assert (chat.body.get("thinking", {}).get("type"), effort_in(chat)) == (switch, effort)


@pytest.mark.parametrize(
    ("supported", "sent"), [("disabled", "disabled"), ("between_tools", "between_tools"), ("", "adaptive")]
)
async def test_anthropic_is_switched_off_in_the_way_that_its_list_allows(server, connect, supported, sent):
    types = {name: {"supported": name == supported} for name in ("disabled", "between_tools")}
    server.add_model("claude-opus-6", listing={"capabilities": {"thinking": {"types": types}}})
    provider = connect("anthropic")
    await provider.describe("claude-opus-6")
    await call(provider, "claude-opus-6", seat={"think": False})
    assert server.chats[0].body["thinking"]["type"] == sent


@pytest.mark.parametrize("protocol", ["chat", "responses"])
@pytest.mark.parametrize(
    ("complaint", "calls"),
    [("Unsupported parameter: 'temperature' is not supported", 2), ("Invalid 'temperature': above 2", 1)],
)
async def test_a_temperature_is_given_up_only_where_none_can_be_set(
    server, connect, protocol, complaint, calls
):
    server.script("m1", Reply(status=400, error=complaint))
    await call(connect(protocol), seat={"temperature": 1.5})
    assert ["temperature" in chat.body for chat in server.chats] == [True, False][:calls]
