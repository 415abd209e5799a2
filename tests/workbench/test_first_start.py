import threading

import pytest

from council_tui.providers.embedded import download
from council_tui.providers.embedded.download import DEFAULT_MODEL, is_downloaded
from council_tui.settings.memory import recall
from council_tui.ui.screens import gate
from council_tui.ui.workbench import first_start
from tests.driving import SMALL, using
from tests.scripted import Reply, ScriptedServer


@pytest.fixture
def no_ollama(server):
    server.script("/api/tags", Reply(status=404, raw="not here"))


def roster(user):
    return [(seat.label, seat.address) for seat in user.app.controller.lineup.seats]


async def test_models_that_are_found_give_an_answer_in_a_few_keys(server):
    async with using(size=SMALL) as user:
        await user.sees("ollama/m1", "ollama/m8")
        await user.press("space", "down", "space", "enter")
        await user.until(lambda: roster(user))
        await user.ask("Why?")
        await user.sees("answer of m1", "answer of m2")


async def test_the_only_model_takes_three_seats(server):
    server.models = {"m1": server.model("m1")}
    async with using() as user:
        await user.sees("ollama/m1")
        await user.press("enter")
        await user.sees("Optimist", "Sceptic", "Pragmatist")


async def test_a_hanging_provider_does_not_hold_up_the_others(server, monkeypatch):
    monkeypatch.setattr(first_start, "PATIENCE_SECONDS", 600)
    with ScriptedServer() as hanging:
        hanging.script("/v1/models", Reply(hold_start=threading.Event()))
        monkeypatch.setenv("OPENAI_COMPAT_BASE_URL", f"{hanging.url}/v1")
        async with using() as user:
            await user.sees("ollama/m1", "Asking compat")


async def test_the_offer_gives_way_when_a_slow_provider_has_models(server, monkeypatch):
    monkeypatch.setattr(first_start, "PATIENCE_SECONDS", 0)
    server.script(
        "/api/tags", Reply(raw='{"models": [{"name": "m1"}]}', hold_start=(late := threading.Event()))
    )
    async with using() as user:
        await user.sees("ollama has not answered yet", "Download")
        late.set()
        await user.sees("ollama/m1")


async def test_one_key_downloads_the_embedded_model_and_seats_three_personas(no_ollama, hub):
    async with using(size=SMALL) as user:
        await user.sees("SmolLM2-360M-Instruct", "726 MB", "poor adviser", "ollama.com")
        await user.press("enter", "space")
        assert not hub.requests
        await user.press("y")
        await user.sees("Optimist", "Sceptic", "Pragmatist")
    seats = recall().lineup.seats
    assert is_downloaded(DEFAULT_MODEL.id)
    assert {seat.address for seat in seats} == {f"embedded/{DEFAULT_MODEL.id}"}
    assert len({seat.persona for seat in seats}) == 3


async def test_a_broken_download_says_why_and_resumes(no_ollama, hub):
    hub.spoil = lambda body: body[: 3 * 2**20]
    async with using() as user:
        await user.sees("726 MB")
        await user.press("y")
        await user.sees("resumes", "Try again")
        hub.spoil = lambda body: body
        await user.press("r")
        await user.sees("Pragmatist")
    assert hub.headers_for("/weights")[-1]["range"].startswith("bytes=")


async def test_declining_downloads_nothing(no_ollama, hub):
    async with using() as user:
        await user.sees("726 MB")
        await user.press("escape")
        await user.until(lambda: user.app.screen is user.app.main)
        assert not (roster(user) or hub.requests)


async def test_a_y_within_a_word_accepts_nothing(no_ollama, hub, monkeypatch):
    monkeypatch.setattr(gate, "QUIET_SECONDS", 600)
    async with using() as user:
        await user.sees("726 MB")
        await user.press(*"Why")
        assert "No models were found" in user.screen
        assert not hub.requests


async def test_without_the_extra_it_says_what_to_do(no_ollama, hub, monkeypatch):
    monkeypatch.setattr(download, "find_spec", lambda name: None)
    async with using() as user:
        await user.sees("The embedded model", "install Ollama")
        await user.press("y")
        assert "Download" not in user.screen
        assert not hub.requests


async def test_an_empty_ollama_is_offered_a_pull(server):
    server.models.clear()
    server.add_model("nomic-embed-text", capabilities=("embedding",))
    async with using() as user:
        await user.sees("ollama answers, but has no chat models")
        await user.press("p")
        await user.sees("Pull a model into ollama")
        await user.press("enter")
        await user.sees("Pragmatist")
        assert roster(user)[0] == ("Optimist", "ollama/llama3.2")


async def test_looking_again_finds_a_new_model(server):
    server.models.clear()
    async with using() as user:
        await user.sees("has no chat models")
        server.add_model("new")
        await user.press("r")
        await user.sees("ollama/new")


async def test_a_question_that_is_begun_is_left_alone_and_then_answered(server, monkeypatch):
    monkeypatch.setattr(first_start, "PATIENCE_SECONDS", 600)
    tags = '{"models": [{"name": "m1"}, {"name": "m2"}]}'
    server.script("/api/tags", Reply(raw=tags, hold_start=(late := threading.Event())))
    async with using() as user:
        await user.until(lambda: server.requests)
        await user.type("Why is")
        late.set()
        await user.app.workers.wait_for_complete()
        await user.type(" it so?")
        assert (user.app.screen, user.prompt) == (user.app.main, "Why is it so?")
        await user.press("enter")
        await user.sees("ollama/m2")
        await user.runs(user.press("enter"))
    assert "Why is it so?" in server.chats[0].text
