"""Stopping a seat or a run, and running again over the turns that finished."""

import asyncio
import itertools
import threading
from dataclasses import replace

import pytest

from council_tui.common.errors import UsageError
from council_tui.engine import events as ev
from council_tui.engine.gate import Approval
from tests.engine.table import job, paper, reply_limit, seat
from tests.scripted import Reply
from tests.setting_up import until


def stalling(text="Half of it"):
    return Reply(text, hold=threading.Event())


def gated(table):
    return [each.model for each in table.estimates[-1].seats]


async def test_a_retry_calls_and_gates_only_that_seat_and_those_that_read_it(table, server):
    server.script("m2", "First.", "Second.")
    await table.ask("paid/m1", "paid/m2", "paid/m3")
    done = await table.run(table.exchange.job, [("p2", "answer", 1)])

    assert table.called == gated(table) == ["m2", "m3"]
    assert table.estimates[1].worst_case_usd < table.estimates[0].worst_case_usd
    assert done.result.replies[1].text == "Second."
    assert len(table.council.transcript.exchanges) == 1
    assert table.exchange.cost_usd > done.cost_usd > 0


async def test_a_retry_that_says_the_same_calls_nobody_else(table):
    await table.ask("m1", "m2", "m3", mode="conductor")
    await table.run(table.exchange.job, [("p2", "worker", 1)])
    assert table.called == ["m2"]


async def test_with_nothing_changed_nothing_is_called_or_gated(table):
    first = await table.ask("paid/m1", seat("paid/m2", temperature=1), mode="conductor")
    same = (table.exchange.job.seats[0], seat("paid/m2", temperature=1.0))
    again = await table.run(replace(table.exchange.job, seats=same))
    assert (table.called, len(table.estimates), again.result) == ([], 1, first.result)


async def test_other_documents_are_another_request(table):
    await table.ask("m1", documents=(paper(1),))
    await table.run(replace(table.exchange.job, documents=(paper(2),)))
    assert table.called == ["m1"]


async def test_a_swap_calls_the_new_model_and_renames_no_other_seat(table):
    await table.ask("m1", "m2", "m3", mode="conductor")
    await table.run(replace(table.exchange.job, swaps=(("p2", "paid/m3"),)))
    assert (table.called, gated(table)) == (["m3", "m1"], ["m3"])
    assert [who.name for who in table.exchange.participants.values()] == ["m1", "m3 (2)", "m3"]


async def test_summing_up_calls_and_gates_one_seat(table):
    await table.ask("paid/m1", "paid/m2")
    done = await table.run(replace(table.exchange.job, sum_up_by="p2"))
    assert table.called == gated(table) == ["m2"]
    assert done.result.summary == "This is the answer of m2."


async def test_retrying_a_free_seat_in_the_last_round_asks_for_no_money(table, server):
    server.script("m1", "Position: Postgres")
    server.script("m2", "Position: DynamoDB")
    await table.ask("m1", "paid/m2", mode="debate", rounds=1)
    await table.run(table.exchange.job, [("p1", "debate", 1)])
    assert (table.called, len(table.estimates)) == (["m1"], 1)


async def test_a_late_round_that_is_sure_to_be_played_has_a_likely_cost(table, server):
    shards = itertools.count()
    server.script("m1", lambda _: f"Position: use {next(shards)} shards")
    await table.ask("paid/m1", "paid/m1", mode="debate", rounds=4)
    await table.run(table.exchange.job, [("p1", "debate", 4)])
    assert table.estimates[1].likely_usd > 0 and table.estimates[1].least_cap_usd > 0


async def test_raising_the_reply_limit_reaches_a_retry_and_costs_no_finished_turn(table, server):
    server.script("m2", Reply(reasoning="Hm", stop="length"), "Done.")
    await table.ask("m1", "m2", max_tokens=100)
    await table.run(replace(table.exchange.job, max_tokens=4000), [("p2", "answer", 1)])
    assert list(map(reply_limit, server.chats)) == [4000]


async def test_a_declined_retry_loses_nothing(table):
    first = await table.ask("paid/m1")
    table.approval = Approval("cancel")
    assert (await table.run(table.exchange.job, [("p1", "answer", 1)])).status == "declined"
    assert (table.exchange.result, len(table.exchange.turns)) == (first.result, 1)


async def test_a_stopped_seat_keeps_its_text_and_the_run_goes_on_without_it(table, server):
    server.script("m1", stalling())
    table.when(ev.Token, lambda: table.council.stop_seat("p1"))
    done = await table.ask("paid/m1", "m2")

    stopped = table.endings[0]
    assert (stopped.state, stopped.text, stopped.estimated) == ("stopped", "Half", True)
    assert stopped.cost_usd > 0 and "Half" not in table.prompts[1]
    assert (done.status, done.result.attendance) == ("ok", "1 of 2 answered")
    await until(lambda: server.open_streams == 0)


@pytest.mark.parametrize(("moment", "state"), [(ev.TurnStarted, "stopped"), (ev.TurnDone, "done")])
async def test_a_seat_can_be_stopped_as_it_starts_and_as_it_ends(table, moment, state):
    table.when(moment, lambda: table.council.stop_seat("p1"))
    await table.ask("m1", "m2")
    assert [turn.state for turn in table.exchange.turns.values()] == [state, "done"]


async def test_a_cancelled_run_continues_with_only_its_unfinished_calls(table, server):
    server.script("m2", stalling(), "Whole.")
    table.when(ev.Token, table.council.cancel, "p2")
    done = await table.ask("paid/m1", "paid/m2", "paid/m3")
    assert (done.status, table.called, table.exchange.unfinished) == ("cancelled", ["m1", "m2"], True)

    done = await table.run(table.exchange.job, table.exchange.obstacles)
    assert table.called == gated(table) == ["m2", "m3"]
    assert done.result.attendance == "3 of 3 answered"


async def test_continuing_a_failed_run_asks_the_seats_that_failed(table, server):
    server.script("m1", Reply(status=402), "Paid up.")
    await table.ask("m1")
    assert (await table.run(table.exchange.job, table.exchange.obstacles)).status == "ok"


async def test_cancelling_is_not_lost_while_a_seat_is_being_stopped(table, server):
    def stop_then_cancel():
        table.council.stop_seat("p1")
        asyncio.get_running_loop().call_soon(table.council.cancel)

    server.script("m1", stalling())
    table.when(ev.Token, stop_then_cancel)
    assert ((await table.ask("m1", "m2")).status, table.called) == ("cancelled", ["m1"])


async def test_an_answer_stands_if_the_run_is_cancelled_while_its_quotations_are_checked(table, monkeypatch):
    loop, release = asyncio.get_running_loop(), threading.Event()

    def slow_check(*_):
        loop.call_soon_threadsafe(table.council.cancel)
        release.wait(10)

    monkeypatch.setattr("council_tui.engine.turn.check_quotations", slow_check)
    done = await table.ask("m1", documents=(paper(1),))
    release.set()
    assert (done.status, [type(each) for each in table.endings]) == ("cancelled", [ev.TurnDone])


async def test_cancelling_at_the_gate_sends_nothing(table):
    async def never(_):
        table.council.cancel()
        await asyncio.Event().wait()

    table.council.gate.approve = never
    done = await table.ask("m1", "paid/m2")
    assert (done.status, table.events, table.called) == ("cancelled", [done], [])


async def test_a_caller_that_is_cancelled_still_ends_the_run_and_meanwhile_no_other_starts(table, server):
    server.script("m1", stalling())
    asking = asyncio.create_task(table.ask("m1"))
    await until(lambda: table.heard(ev.Token))
    with pytest.raises(UsageError, match="still answering"):
        await table.council.ask(job("m2"))
    asking.cancel()
    with pytest.raises(asyncio.CancelledError):
        await asking
    assert (table.events[-1].status, len(table.endings), table.council.busy) == ("cancelled", 1, False)


async def test_a_listener_that_breaks_stops_the_run_and_the_others_hear_it_end(table, server):
    def broken(event):
        if isinstance(event, ev.Token | ev.TurnEnding):
            raise BrokenPipeError

    server.script("m1", stalling())
    table.council.listeners.insert(0, broken)
    with pytest.raises(BrokenPipeError):
        await table.ask("m1", "m2")
    assert (table.called, table.endings[0].state, table.events[-1].status) == (["m1"], "stopped", "cancelled")


async def test_a_listeners_notice_follows_the_event_that_caused_it(table):
    table.council.listeners.insert(0, lambda _: table.council.notice("The disk is full."))
    await table.ask("m1")
    assert [type(event) for event in table.events[:2]] == [ev.CouncilStarted, ev.Notice]
    assert table.exchange.notices == ["The disk is full."]


async def test_continuing_forgets_the_json_that_a_mode_blames_and_no_prose(table, server):
    await table.ask("m1", "m2", mode="panel")
    table.exchange.done = replace(table.exchange.done, blamed=("p1",))
    assert table.exchange.obstacles == [("p1", "score", 1), ("p1", "score_repair", 1)]
