import asyncio

import pytest

from council_tui.ui.screens.gate import QUIET_SECONDS
from tests.driving import using
from tests.scripted import Reply


@pytest.fixture(autouse=True)
def paid_host(server, monkeypatch):
    monkeypatch.setenv("OPENAI_COMPAT_BASE_URL", f"{server.url}/v1")
    monkeypatch.setenv("OPENAI_COMPAT_API_KEY", "sk-test-0123456789")
    monkeypatch.setenv("OPENAI_COMPAT_PRICE_IN", "3")
    monkeypatch.setenv("OPENAI_COMPAT_PRICE_OUT", "15")


async def at_the_gate(user, question="Worth it?"):
    await user.send(question)
    await user.sees("Nothing has been sent")
    await asyncio.sleep(QUIET_SECONDS)


async def test_the_gate_shows_prices_costs_and_hosts_and_enter_never_approves(server):
    async with using("m1", "compat/m2") as user:
        await at_the_gate(user)
        await user.sees("$3 / $15", "Likely $", "worst case $", f"127.0.0.1:{server.port}")
        await user.press("enter", "space", "enter")
        await user.runs(user.press("escape"))
        assert user.prompt == "Worth it?"
    assert not server.chats


async def test_typing_ahead_of_the_gate_approves_nothing(server, monkeypatch):
    monkeypatch.setattr("council_tui.ui.screens.gate.QUIET_SECONDS", 60)
    async with using("m1", "compat/m2") as user:
        await user.send("Worth it?")
        await user.sees("Nothing has been sent")
        await user.press(*"yes and if")
        await user.sees("Nothing has been sent")
    assert not server.chats


async def test_run_once_shows_the_cost_and_asks_again_next_time(server):
    server.script("m2", Reply("Paid for.", usage=(100, 1000)))
    async with using("compat/m2") as user:
        await at_the_gate(user)
        await user.runs(user.press("y"))
        assert user.screen.count("$0.0153") == 2
        await at_the_gate(user)


async def test_only_the_free_seats_run_when_chosen(server):
    async with using("m1", "compat/m2") as user:
        await at_the_gate(user)
        await user.runs(user.press("f"))
    assert [chat.model for chat in server.chats] == ["m1"]


async def test_an_allowance_covers_later_runs_until_a_metered_seat_is_added(server):
    async with using("compat/m2") as user:
        await at_the_gate(user)
        await user.press("a")
        await user.send("0.0001")
        await user.sees("This run needs at least")
        await user.press("ctrl+u")
        await user.runs(user.send("$2"))
        await user.ask("And again")
        await user.sees(" allowed")
        await user.send("/add compat/m3")
        await at_the_gate(user)
    assert len(server.chats) == 2


async def test_an_unknown_price_is_never_shown_as_zero(server, monkeypatch):
    monkeypatch.delenv("OPENAI_COMPAT_PRICE_IN")
    monkeypatch.delenv("OPENAI_COMPAT_PRICE_OUT")
    async with using("compat/m2") as user:
        await at_the_gate(user)
        await user.sees("The cost is unknown", "Allow these seats")
        await user.runs(user.press("a"))
        await user.sees("cost unknown")
        assert "$0.00" not in user.screen


async def test_the_bell_rings_when_the_gate_waits(server, monkeypatch):
    rung = []
    async with using("compat/m2") as user:
        monkeypatch.setattr(user.app, "bell", lambda: rung.append(True))
        await at_the_gate(user)
    assert rung == [True]
