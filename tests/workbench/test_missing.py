import pytest

from council_tui.providers.embedded.download import DEFAULT_MODEL
from council_tui.ui.workbench.missing import ready_to_run
from tests.driving import seat, using
from tests.scripted import Reply

EMBEDDED = f"embedded/{DEFAULT_MODEL.id}"


@pytest.fixture
def compat(server, monkeypatch):
    monkeypatch.setenv("OPENAI_COMPAT_BASE_URL", f"{server.url}/v1")


async def test_a_missing_model_is_pulled_and_then_answers(server):
    async with using("m1", "m9") as user:
        await user.send("Why?")
        await user.sees("has no m9")
        assert not server.chats
        await user.runs(user.press("y"))
        await user.sees("answer of m9")


@pytest.mark.parametrize("role", [{"mode": "panel", "judge": "ollama/big"}, {"mode": "roundtable"}])
async def test_backing_out_sends_nothing_and_keeps_the_question(server, role):
    async with using("m1", "m2" if "judge" in role else "big", **role) as user:
        await user.send("Why?")
        await user.sees("has no big")
        await user.press("escape")
        await user.until(lambda: user.prompt == "Why?")
    assert {each.path for each in server.requests}.isdisjoint({"/api/pull"})
    assert not server.chats


async def test_a_cancelled_pull_returns_to_the_question(server, slow_pull):
    async with using("llama") as user:
        await user.send("Why?")
        await user.sees("has no llama")
        await user.press("y")
        await user.sees("25%")
        await user.press("escape")
        await user.sees("has no llama")
        await user.until(lambda: not server.open_streams)


async def test_a_retired_model_is_replaced_in_its_every_place(server, compat):
    seats = seat("compat/gone", persona="A poet."), "m1"
    async with using(*seats, mode="panel", judge="gone") as user:
        await user.send("Why?")
        await user.sees("compat does not list gone")
        await user.press("r")
        await user.sees("compat/m5")
        await user.type("compat/m5")
        await user.runs(user.press("enter"))
        lineup = user.app.controller.lineup
        assert (lineup.seats[0], lineup.judge) == (seat("compat/m5", persona="A poet."), "m5")
    assert {chat.model for chat in server.chats} == {"m1", "m5"}


async def test_running_anyway_is_asked_once(server, compat):
    async with using("compat/gone", "m1") as user:
        await user.send("Why?")
        await user.sees("does not list gone")
        await user.runs(user.press("a"))
        await user.ask("And then?")
    assert [chat.model for chat in server.chats] == ["gone", "m1"] * 2


@pytest.mark.parametrize(("address", "route"), [("compat/m1", "/v1/models"), ("ollama/m1", "/api/show")])
async def test_a_list_that_cannot_be_read_blocks_nothing(server, compat, address, route):
    server.script(route, Reply(status=500))
    async with using(address) as user:
        await user.ask("Why?")
        await user.sees("answer of m1")


async def test_an_embedded_model_is_not_downloaded_unasked(server, hub):
    async with using("m1") as user:
        await user.send(f"/add {EMBEDDED}")
        await user.sees("SmolLM2")
        await user.send("Why?")
        await user.sees("not downloaded", "726")
        await user.press("a", "enter", "escape")
        await user.until(lambda: user.prompt == "Why?")
    assert not hub.requests


async def test_naming_an_embedded_model_on_the_command_line_is_asking(server):
    async with using(EMBEDDED) as user:
        job = user.app.controller.job("Why?")
        assert await ready_to_run(user.app, job, named=[EMBEDDED]) is job


async def test_when_all_is_well_the_host_is_asked_nothing_more(server):
    async with using("m1", "m2") as user:
        await user.until(lambda: len(user.app.controller.infos) == 2)
        await user.ask("Why?")
    assert [each.path for each in server.requests].count("/api/show") == 2
