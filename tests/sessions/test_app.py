"""Saving, the history and the export, as a person meets them."""

import json
from datetime import date, timedelta
from threading import Event

import pytest

from council_tui.predictions import PredictionLog
from council_tui.sessions.folder import saved_logs
from council_tui.sessions.index import Index
from council_tui.sessions.loading import open_session
from council_tui.settings.memory import recall
from tests.driving import SMALL, using
from tests.scripted import Reply
from tests.sessions.saving import job, saved, script_for


def titles():
    return [each.title for each in Index().listing().summaries]


async def two_conversations(server):
    server.script("m1", "Quince, in the Straße.", "Carrots [/INST] list[int].")
    return await saved(job("Which fruit?", "m1")), await saved(job("Which [b]root[/b]?", "m1"))


async def test_each_conversation_has_its_own_log(server):
    async with using("m1") as user:
        await user.ask("First?")
        await user.ask("And then?")
        await user.press("ctrl+n")
        await user.ask("Second?")
    assert [(each.title, each.questions) for each in Index().listing().summaries] == [
        ("Second?", 1),
        ("First?", 2),
    ]


async def test_the_unsent_prompt_is_there_at_the_next_start_until_it_is_sent(server):
    async with using("m1") as user:
        await user.type("Half a\nthought")
    async with using("m1") as user:
        await user.until(lambda: user.prompt == "Half a\nthought")
        async with using("m1") as neighbour:
            assert neighbour.prompt == ""
        await user.runs(user.press("enter"))
    async with using("m1") as user:
        assert user.prompt == ""


async def test_a_question_that_waits_at_the_gate_is_not_lost(server, metered):
    async with using("compat/m1") as user:
        await user.send("A costly question?")
        await user.sees("worst case")
    async with using("compat/m1") as user:
        await user.until(lambda: user.prompt == "A costly question?")
    assert not server.chats


async def test_an_interrupted_run_is_offered_once(server):
    server.script("m1", Reply("Quince never ends.", hold=Event()))
    async with using("m1") as user:
        await user.send("Which fruit?")
        await user.sees("Quince")
        await user.press("ctrl+q")
    async with using("m1") as user:
        await user.sees("Your last run was interrupted", "Which fruit?")
        await user.press("n")
        await user.sees("It stays in the history")
    async with using("m1") as user:
        await user.press("ctrl+o")
        await user.sees("interrupted · Which fruit?")


async def test_opening_a_conversation_seats_its_council_and_adds_to_its_log(server):
    script_for(server, "debate")
    session_id = await saved(job("Which fruit?", mode="debate", rounds=3), job("Just you?", "m2"))
    calls = len(server.chats)
    async with using("m5") as user:
        await user.press("ctrl+o")
        await user.sees("Which fruit?")
        await user.press("enter")
        await user.sees("[Debate]", "Just you?")
        lineup = user.app.controller.lineup
        assert ([seat.model for seat in lineup.seats], lineup.rounds) == (["m1", "m2"], 3)
        assert len(server.chats) == calls and not recall().lineup.seats
        await user.press("up", "up")
        assert user.prompt == "Which fruit?"
        await user.runs(user.press("enter"))
    assert [*saved_logs()] == [session_id] and len(open_session().transcript.exchanges) == 3


async def test_the_history_searches_answers_and_previews_the_match(server):
    await two_conversations(server)
    async with using("m1", size=SMALL) as user:
        await user.press("ctrl+o")
        await user.sees("2 conversations", "Which [b]root[/b]?", "Carrots [/INST] list[int].")
        await user.press("slash", *"STRASSE")
        await user.sees("1 found", "Quince, in the Straße.")
        assert "root" not in user.screen
        await user.press("x")
        await user.sees("No conversation has all of those words.")
        await user.press("escape")
        await user.sees("2 conversations")


async def test_renaming_keeps_the_order_and_deleting_asks_first(server):
    await two_conversations(server)
    async with using("m1") as user:
        await user.press("ctrl+o")
        await user.sees("2 conversations")
        await user.press("down", "r")
        await user.sees("Rename")
        await user.send("Orchard")
        await user.until(lambda: titles() == ["Which [b]root[/b]?", "Orchard"])
        await user.sees("Orchard")
        await user.press("d")
        await user.sees("for good?")
        await user.press("enter", "n")
        assert len(saved_logs()) == 2
        await user.press("d", "y")
        await user.sees("1 conversation")
    assert titles() == ["Which [b]root[/b]?"]


async def test_deleting_the_open_conversation_clears_the_screen_for_good(server):
    async with using("m1") as user:
        await user.ask("A secret?")
        await user.press("ctrl+o")
        await user.sees("current · A secret?")
        await user.press("d", "y")
        await user.sees("No conversations yet")
        await user.press("escape")
        await user.ask("Something else?")
    assert not any(b"secret" in path.read_bytes() for path in open_session().path.parent.iterdir())


async def test_export_never_replaces_a_file_unasked(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "which-fruit.md").write_text("mine")
    async with using("m1") as user:
        await user.ask("Which fruit?")
        await user.send("/export")
        await user.sees("Export as")
        await user.press("enter")
        await user.sees("which-fruit.md")
        await user.press("enter")
        await user.sees("exists.")
        await user.press("n")
        await user.sees("Save to a file")
        await user.press("escape")
        await user.send("/export all.json")
        await user.sees("Save to a file")
        await user.press("enter")
        await user.sees("Saved to")
    assert (tmp_path / "which-fruit.md").read_text() == "mine"
    assert json.loads((tmp_path / "all.json").read_text())["id"] == open_session().id


async def test_a_prediction_is_counted_when_due_and_opens_its_conversation(server):
    script_for(server, "decision")
    async with using("m1") as user:
        await user.app.controller.run(job("Quit my job?", mode="decision"))
        await user.app.keeper.verdicts.written()
    [prediction] = PredictionLog().load().records
    assert prediction.session_id == open_session().id
    PredictionLog().set_date(prediction.prediction_id, date.today() - timedelta(1))

    async with using("m1") as user:
        await user.sees("1 due")
        await user.press("ctrl+l")
        await user.sees("Due 1")
        await user.press("y")
        await user.sees("Due 0")
        await user.press("enter")
        await user.sees("[Decision]", "Quit my job?")
        assert "1 due" not in user.screen and "Resolve it" not in user.screen


async def test_an_attachment_is_saved_in_a_second_conversation_too(server, tmp_path):
    (paper := tmp_path / "paper.txt").write_text("Quince keeps until spring.")
    async with using("m1") as user:
        await user.ask("Which fruit?")
        await user.press("ctrl+n")
        await user.send(f"/attach {paper}")
        await user.sees("Attached: paper.txt")
        await user.ask("Review it")
        saved = user.app.keeper.session_id
    [exchange] = open_session(saved).transcript.exchanges
    assert [each.name for each in exchange.job.documents] == ["paper.txt"]


@pytest.mark.parametrize("editor", ["no-such-editor --wait", "~no-such-editor"])
async def test_an_editor_that_is_not_there_is_named(server, monkeypatch, editor):
    monkeypatch.setenv("VISUAL", editor)
    async with using("m1") as user:
        await user.type("Keep me")
        await user.press("f4")
        await user.sees("no-such-editor", "was not found")
        assert user.prompt == "Keep me"
