"""Saving a conversation, and getting it back."""

import asyncio
import os
import stat
from contextlib import closing, contextmanager
from dataclasses import replace
from decimal import Decimal
from operator import attrgetter
from threading import Event

import pytest

from council_tui.common.errors import UsageError
from council_tui.documents.document import Document
from council_tui.engine.events import TurnKey
from council_tui.engine.modes import MODES
from council_tui.engine.seats import Seat
from council_tui.engine.transcript import Transcript
from council_tui.sessions.export import as_json, as_markdown
from council_tui.sessions.folder import path_of, saved_logs
from council_tui.sessions.index import Index
from council_tui.sessions.loading import open_session
from tests.scripted import Reply
from tests.sessions.saving import job, records, said, saved, saving, script_for
from tests.setting_up import until


@pytest.mark.parametrize("mode", MODES)
async def test_a_conversation_loads_as_it_was_and_running_it_again_calls_nothing(server, mode):
    script_for(server, mode)
    async with saving() as (council, log):
        done = await council.ask(job(mode=mode))
        session, calls = open_session(log.id), len(server.chats)
        assert done.status == "ok" and session.warning is None
        assert session.last_run.result == done.result == session.last_run.done.result
        assert as_json(session.transcript) == as_json(council.transcript)
    async with saving(session) as (council, _):
        assert (await council.ask(session.last_run.job)).status == "ok"
    assert len(server.chats) == calls


async def test_a_seat_with_whole_numbers_for_options_is_not_asked_twice(server):
    session = open_session(await saved(replace(job(), seats=(Seat("ollama", "m1", temperature=1, top_p=1),))))
    async with saving(session) as (council, _):
        await council.ask(session.last_run.job)
    assert len(server.chats) == 1


async def test_one_model_in_two_seats_is_listed_as_two(server):
    await saved(job("Why?", "m1", "m1"))
    with closing(Index()) as index:
        assert index.listing().summaries[0].seats == ("m1", "m1 (2)")


async def test_a_log_is_private_versioned_and_free_of_keys(server, metered):
    session_id = await saved(job("Why?", "compat/m1"))
    path = path_of(session_id)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert stat.S_IMODE(path.parent.stat().st_mode) == 0o700
    assert {record["version"] for record in records(session_id)} == {1}
    assert "sk-never" not in path.read_text()


async def test_a_run_that_is_refused_leaves_no_file(server, metered):
    async with saving() as (council, log):
        council.gate.allowance = None
        assert (await council.ask(job("Why?", "compat/m1"))).status == "declined"
        assert not log.is_saved
    assert saved_logs() == {}
    with pytest.raises(UsageError, match="No conversation has been saved yet"):
        open_session()


async def test_another_transcript_gets_another_log(server):
    async with saving() as (council, log):
        await council.ask(job("First?"))
        first, council.transcript = log.id, Transcript()
        await council.ask(job("Second?"))
        assert [open_session(each).title for each in (first, log.id)] == ["First?", "Second?"]


async def test_a_stalled_stream_is_saved_and_costs_its_prompt_too(server, metered):
    server.script("m1", Reply("Fruit will keep.", hold=Event()))
    async with saving() as (council, log):
        asking = asyncio.create_task(council.ask(job("Why? " * 500, "compat/m1")))
        await until(lambda: log.is_saved and records(log.id)[-1]["event"] == "token")
        session = open_session(log.id)
        council.cancel()
        await asking
    assert session.interrupted and said(session.transcript) == [[("interrupted", "Fruit")]]
    assert session.last_run.cost_estimated and session.transcript.cost_usd > Decimal("0.5")
    assert session.transcript.cost_usd == pytest.approx(council.transcript.cost_usd)


async def test_checkpoints_hold_only_the_new_text(server, quick_checkpoints):
    text, thoughts = " ".join(f"word{n}" for n in range(60)), "Let me think about that for a while."
    server.script("m1", Reply(text, thoughts, delay=0.004))
    kept = records(await saved(job("Why?", "m1")))
    pieces = [record["text"] for record in kept if record["event"] == "token"]
    assert len(pieces) > 1 and text.startswith("".join(pieces))
    assert "".join(record["text"] for record in kept if record["event"] == "reasoning") == thoughts


async def test_tokens_are_not_logged_one_by_one(server):
    server.script("m1", "word " * 1500)
    assert len(records(await saved(job("Why?", "m1")))) < 20


async def test_the_result_so_far_comes_back_and_is_not_repeated(server, quick_checkpoints):
    for number in range(1, 8):
        server.script(f"m{number}", Reply(f"answer{number}", delay=0.05))
    server.script("m8", Reply("Not finished", hold=Event()))
    async with saving() as (council, log):
        asking = asyncio.create_task(council.ask(job("Why?", *(f"m{n}" for n in range(1, 9)))))
        await until(lambda: any(turn.text == "Not" for turn in council.transcript.speaking.values()))
        log.close()
        council.cancel()
        await asking
    session = open_session()
    assert session.interrupted and session.last_run.result == council.transcript.exchanges[0].result
    assert session.last_run.result.answered == 7
    assert session.path.read_text().count("answer1") <= 3


async def test_a_document_is_saved_once_and_comes_back(server):
    paper = Document("paper.txt", ("The moon is basalt.", "Page two."))
    session = open_session(await saved(job("What?", documents=[paper]), job("And?", documents=[paper])))
    async with saving(session) as (council, _):
        await council.ask(job("Sure?", documents=session.last_run.job.documents))
    assert session.path.read_text().count("basalt") == 1
    assert [each.job.documents for each in open_session().transcript.exchanges] == [(paper,)] * 3


async def test_a_document_that_the_log_has_lost_is_missed_aloud(server):
    path = path_of(await saved(job(documents=[Document("paper.txt", ("The moon is basalt.",))])))
    path.write_text("".join(line for line in path.read_text().splitlines(True) if "basalt" not in line))
    assert open_session().warning == "1 attachment could not be read back: attach again."


async def test_a_log_cut_in_its_last_line_is_resumed_and_added_to(server):
    path = path_of(await saved(job("First?")))
    path.write_bytes(path.read_bytes()[:-20])
    async with saving(open_session()) as (council, _):
        await council.ask(job("Second?"))
    session = open_session()
    assert session.path == path
    assert [each.done.status for each in session.transcript.exchanges] == ["interrupted", "ok"]
    assert session.warning.count("Skipped") == 1 and "damaged line " in session.warning


@pytest.mark.parametrize("run", range(3))
async def test_a_damaged_start_of_a_question_or_a_retry_costs_nothing(server, run):
    async with saving() as (council, log):
        await council.ask(first := job("First?"))
        await council.ask(job("Second?"))
        await council.ask(first, [TurnKey("p2", "answer", 1)])
    lines = path_of(log.id).read_text().splitlines()
    at = [at for at, line in enumerate(lines) if '"council_started"' in line][run]
    path_of(log.id).write_text("\n".join([*lines[:at], lines[at][:50], *lines[at + 1 :]]))
    session = open_session()
    assert f"line {at + 1} " in session.warning
    assert as_json(session.transcript) == as_json(council.transcript)


async def test_a_finished_run_is_flushed_to_the_disk(server, monkeypatch):
    flushed, place_and_size = [], attrgetter("st_ino", "st_size")
    monkeypatch.setattr(os, "fsync", lambda descriptor: flushed.append(place_and_size(os.fstat(descriptor))))
    async with saving() as (council, log):
        await council.ask(job())
        await until(lambda: place_and_size(path_of(log.id).stat()) in flushed)


async def test_half_a_surrogate_pair_is_saved_exported_and_sent_on(server):
    server.script("m1", "Half \ud83d an emoji\u2028here")
    session = open_session(await saved(job("Why?", "m1")))
    assert "Half \ufffd an emoji\u2028here".encode() in as_markdown(session.transcript).encode()
    async with saving(session) as (council, _):
        assert (await council.ask(job("And?", "m2"))).status == "ok"
    assert "Half \ufffd an emoji" in server.chats[-1].text


async def test_two_apps_on_one_conversation_each_keep_a_whole_one(server):
    original = await saved(job("First?"))
    async with saving(open_session()) as (one, log), saving(open_session()) as (other, other_log):
        await asyncio.gather(one.ask(job("Left?")), other.ask(job("Right?")))
        await one.ask(job("Left again?"))
        await other.ask(job("Right again?"))
        assert original in (log.id, other_log.id) and log.id != other_log.id
        for council, each in ((one, log), (other, other_log)):
            session = open_session(each.id)
            assert session.warning is None and as_json(session.transcript) == as_json(council.transcript)
            told = any("copy" in notice for notice in council.transcript.exchanges[1].notices)
            assert told == (each.id != original)


async def test_a_conversation_outlasts_being_renamed_or_deleted_elsewhere(server):
    async with saving() as (council, log):
        await council.ask(job("First?"))
        Index().rename(first := log.id, "Fruit")
        await council.ask(job("Second?"))
        assert log.id == first and open_session().title == "Fruit"
        Index().delete(first)
        await council.ask(job("Third?"))
    assert said(open_session().transcript) == said(council.transcript)


@contextmanager
def disk_full_at(size):
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("room", [0, 300, 3000])
async def test_a_full_disk_is_reported_once_and_caught_up_with(server, room):
    server.script("m1", "word " * 900)
    async with saving() as (council, log):
        with disk_full_at(room):
            endings = [(await council.ask(job(question))).status for question in ("First?", "Second?")]
            was_saved = log.is_saved
        await council.ask(job("Third?"))
    assert endings == ["ok", "ok"] and not was_saved
    [notice] = [notice for each in council.transcript.exchanges for notice in each.notices]
    assert "Free some space" in notice
    session = open_session()
    assert session.warning is None and said(session.transcript) == said(council.transcript)


async def test_an_id_may_be_shortened_and_an_unknown_one_is_named(server):
    session_id = await saved(job())
    assert open_session(session_id[:5].upper()).id == session_id
    with pytest.raises(UsageError, match=r'id "nothing".*council sessions list'):
        open_session("nothing")
