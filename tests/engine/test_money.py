"""The estimate, the gate, the cap and safe mode."""

import threading
from decimal import Decimal
from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from council_tui.common.errors import UsageError
from council_tui.engine import events as ev
from council_tui.engine.estimate_text import estimate_markdown
from council_tui.engine.gate import Allowance, Approval, Gate, parse_amount
from council_tui.engine.prompts import paragraphs, quoted, with_shorter_replies
from tests.decision.scripts import voice
from tests.engine.chance import DOMAIN
from tests.engine.table import paper, prose, reply_limit, seat
from tests.panel.table import by_place
from tests.scripted import Reply

THREE = ("paid/m1", "paid/m2", "paid/m3")


async def estimate_for(table, *seats, **options):
    table.approval = Approval("cancel")
    await table.ask(*seats, **options)
    return table.estimates[-1]


def under(table, cap):
    table.council.gate = Gate(allowance=Allowance(Decimal(cap)))


def filling_the_limit(received):
    limit = reply_limit(received)
    return Reply(f"Start {prose(limit)} end.", pieces=1, usage=(len(received.text), limit))


async def test_free_seats_meet_no_gate(table):
    done = await table.ask("m1", "free/m2")
    assert (table.estimates, done.status, done.cost_usd) == ([], "ok", 0)


async def test_the_gate_shows_each_metered_seat_and_where_the_text_and_files_go(table, server):
    server.add_model("big", cloud=True)
    estimate = await estimate_for(table, "m1", "paid/m2", "big", documents=(paper(2),))
    assert [(each.model, each.price is None) for each in estimate.seats] == [("m2", False), ("big", True)]
    assert set(estimate.hosts) == {"ollama.com", f"127.0.0.1:{server.port}"}
    assert all(text in estimate_markdown(estimate) for text in ("$3 / $15", "paper.txt", "cost is unknown"))


@pytest.mark.parametrize("gate", [None, Gate()])
async def test_without_approval_nothing_is_sent_not_even_to_free_seats(table, gate):
    table.approval, table.council.gate = Approval("cancel"), gate or table.council.gate
    done = await table.ask("m1", "paid/m2")
    assert [event.event for event in table.events] == ["cost_gate", "done"]
    assert (done.status, table.called, table.council.transcript.exchanges) == ("declined", [], [])


async def test_run_once_asks_every_time(table):
    await table.ask("paid/m1")
    await table.ask("paid/m1")
    assert len(table.estimates) == 2


async def test_the_free_seats_can_run_alone(table):
    table.approval = Approval("free_only")
    done = await table.ask("paid/m1", "m2", "m3", sum_up_by="p2")
    assert (table.estimates[0].free_seats, table.called, done.cost_usd) == (2, ["m2", "m3", "m2"], 0)


async def test_a_metered_judge_goes_with_the_metered_seats(table):
    table.approval = Approval("free_only")
    await table.ask("m1", "m2", mode="panel", judge=seat("paid/m3"))
    assert set(table.called) == {"m1", "m2"}


async def test_the_free_seats_are_not_offered_when_they_cannot_run_alone(table):
    table.approval = Approval("free_only")
    done = await table.ask("m1", "paid/m2", mode="debate")
    assert (table.estimates[0].free_seats, done.status, table.called) == (0, "declined", [])


async def test_an_allowance_is_drawn_down_and_asks_again_when_it_runs_low(table, server):
    server.script("m1", Reply("Yes.", usage=(5, 1999)))
    table.approval, asked = Approval("session", Decimal("0.10")), []
    for _ in range(4):
        await table.ask("paid/m1")
        asked.append((len(table.estimates), table.council.gate.allowance.left * 100))
    assert asked == [(1, 7), (1, 4), (1, 1), (2, 7)]


@pytest.mark.parametrize(
    ("added", "asks"), [("paid/m2", True), ("messages/m1", True), ("paid/m1", False), ("m2", False)]
)
async def test_an_allowance_does_not_cover_a_new_metered_model_or_host(table, added, asks):
    table.approval = Approval("session", Decimal(5))
    await table.ask("paid/m1")
    await table.ask("paid/m1", added)
    assert len(table.estimates) == 1 + asks


async def test_a_stopped_call_draws_its_worst_case_from_the_allowance(table, server):
    server.script("m1", Reply("Half of it", hold=threading.Event()))
    table.when(ev.Token, table.council.cancel)
    under(table, 1)
    done = await table.ask("paid/m1")
    assert 0 < done.cost_usd < Decimal("0.03") < 1 - table.council.gate.allowance.left


async def test_an_unknown_price_is_never_zero_and_can_be_allowed_for_the_session(table):
    table.approval = Approval("session")
    done = await table.ask("unpriced/m1", "paid/m2")
    await table.ask("unpriced/m1")
    (estimate,) = table.estimates
    assert (estimate.worst_case_usd, estimate.likely_usd, done.cost_usd) == (None, None, None)
    assert estimate.seats[1].worst_case_usd > 0


@pytest.mark.parametrize("rate", ["-1", "0", "NaN", "cheap"])
async def test_a_price_that_is_no_real_price_cannot_run_under_a_cap(table, server, rate):
    server.add_model("odd", listing={"pricing": {"prompt": rate, "completion": rate}})
    under(table, 100)
    done = await table.ask("m1", "openrouter/odd")
    assert (done.status, table.called) == ("capped", [])
    assert "price of openrouter/odd is unknown" in done.message


async def test_a_run_whose_first_and_closing_calls_do_not_fit_does_not_start(table):
    under(table, (await estimate_for(table, *THREE, mode="conductor")).least_cap_usd - Decimal("1e-9"))
    done = await table.ask(*THREE, mode="conductor")
    assert (done.status, table.called, table.events[0].event) == ("capped", [], "cost_gate")


@pytest.mark.parametrize(("mode", "needed"), [("debate", 2), ("decision", 3)])
@pytest.mark.parametrize("seats", [THREE, ("rented/m1", "rented/m2", "paid/m3")])
async def test_the_least_cap_pays_for_as_many_answers_as_a_result_needs(table, server, mode, needed, seats):
    def dearest(received):
        usage = (len(received.text), reply_limit(received))
        return Reply(voice(70) if received.schema else "Position: Postgres", usage=usage)

    for model in ("m1", "m2", "m3"):
        server.script(model, dearest)
    least = (await estimate_for(table, *seats, mode=mode, domain=DOMAIN)).least_cap_usd
    under(table, least - Decimal("1e-9"))
    await table.ask(*seats, mode=mode, domain=DOMAIN)
    assert table.called == []
    under(table, least)
    done = await table.ask(*seats, mode=mode, domain=DOMAIN)
    assert done.result.answered == needed and done.cost_usd <= least
    assert set(table.called[:needed]) == {"m1", "m2", "m3"} - ({"m3"} if needed == 2 else set())


@pytest.mark.parametrize("mode", ["conductor", "panel"])
async def test_one_seats_answer_under_a_cap_is_not_passed_off_as_the_councils(table, server, mode):
    server.script("m1", filling_the_limit)
    under(table, (await estimate_for(table, *THREE, mode=mode)).least_cap_usd)
    done = await table.ask(*THREE, mode=mode)
    assert (done.status, done.result.attendance, table.called) == ("capped", "1 of 3 answered", ["m1"])


async def test_workers_are_left_out_so_that_the_closing_call_is_paid_for(table, server):
    for model in ("m1", "m2", "m3"):
        server.script(model, filling_the_limit)
    cap = (await estimate_for(table, *THREE, mode="conductor")).least_cap_usd + Decimal("0.07")
    under(table, cap)
    done = await table.ask(*THREE, mode="conductor")
    assert (table.called, done.result.attendance) == (["m1", "m2", "m1"], "2 of 3 answered")
    assert done.cost_usd <= cap


async def test_parallel_calls_that_do_not_fit_together_take_turns(table, server):
    server.script("m1", "Position: yes")
    under(table, "0.08")
    done = await table.ask(*["paid/m1"] * 4, mode="debate", rounds=1)
    moments = [event for event in table.events if getattr(event, "request", None) or event in table.endings]
    running = list(accumulate(1 if isinstance(event, ev.TurnStatus) else -1 for event in moments))
    assert (max(running), len(table.heard(ev.TurnDone)), running[-1]) == (2, 4, 0)
    assert done.status == "ok"


async def test_a_capped_roundtable_keeps_what_was_said_and_can_continue(table, server):
    server.script("m1", filling_the_limit)
    under(table, "0.05")
    done = await table.ask(*THREE)
    assert (done.status, done.result.attendance, table.called) == ("capped", "1 of 3 answered", ["m1"])
    under(table, 1)
    done = await table.run(table.exchange.job, table.exchange.obstacles)
    assert (done.status, table.called) == ("ok", ["m2", "m3"])


async def test_ordinary_replies_at_their_limit_are_read_whole(table, server):
    server.script("m1", filling_the_limit)
    await table.ask("m1", "m1", "paid/m2")
    assert (table.prompts[2].count(prose(2048)), table.notices) == (2, [])


async def test_replies_far_longer_than_planned_are_shortened_rather_than_refused(table, server):
    server.script("m1", Reply(f"Start {'достопримечательность ' * 1000}end.", pieces=1))
    done = await table.ask("m1", "paid/m2")
    assert done.result.attendance == "2 of 2 answered"
    assert all(text in table.prompts[1] for text in ("Start", "left out", "end.\n</reply>"))
    assert table.notices == ["To keep within the approved cost, m2 reads shortened replies."]


async def test_money_that_earlier_calls_left_pays_for_long_replies(table, server):
    server.script("m1", Reply("достопримечательность " * 400, pieces=1, usage=(100, 800)))
    await table.ask("paid/m1", "paid/m2")
    assert table.notices == []


@given(st.lists(st.text() | st.text("a日<reply>/\n", min_size=200), min_size=1), st.integers(0, 2000))
def test_shortening_keeps_every_reply_and_the_instructions_within_the_size(replies, spare):
    task = paragraphs(*(quoted("reply", reply, "A") for reply in replies), "Now answer.")
    most = 70 * len(replies) + 11 + spare
    shorter = with_shorter_replies(task, most)
    assert len(shorter.encode()) <= most and shorter.endswith("</reply>\n\nNow answer.")
    assert shorter.count('<reply from="A">') == len(replies)
    assert shorter == task or len(task.encode()) > most


async def test_a_seat_that_can_only_stand_in_once_is_priced_once(table):
    estimate = await estimate_for(table, "m1", "m2", "paid/m3", mode="conductor")
    assert estimate.worst_case_usd == estimate.seats[0].worst_case_usd < Decimal("0.27")


@pytest.mark.parametrize("mode", ["roundtable", "conductor", "debate", "panel", "decision"])
async def test_an_ordinary_run_costs_about_what_is_likely_and_fits_a_small_cap(table, server, mode):

    def ordinary(received):
        if received.schema:
            return (
                voice(70, strength=prose(40), gap=prose(40), verdict=prose(60))
                if mode == "decision"
                else by_place(received)
            )
        shards = 1 if len(server.chats) > 3 else len(server.chats)
        return Reply(f"{prose(130 if mode == 'decision' else 400)}\nPosition: {shards} shards", pieces=1)

    for model in ("m1", "m2", "m3"):
        server.script(model, ordinary)
    estimate = await estimate_for(table, *THREE, mode=mode, domain=DOMAIN)
    under(table, "0.30")
    done = await table.ask(*THREE, mode=mode, domain=DOMAIN)

    assert (done.status, table.heard(ev.TurnFailed), table.notices) == ("ok", [], [])
    assert done.cost_usd / 2 < estimate.likely_usd < done.cost_usd * 2


async def test_the_gate_says_when_a_host_does_not_list_a_model_and_it_is_still_called(table):
    await table.ask("paid/m1", "paid/retired")
    (notice,) = table.estimates[0].notices
    assert "does not list retired" in notice and notice in estimate_markdown(table.estimates[0])
    assert (table.notices, table.called) == ([notice], ["m1", "retired"])


@pytest.mark.parametrize("role", ["seat", "judge"])
async def test_safe_mode_calls_the_fallback_and_says_what_it_changed(table, server, role):
    server.add_model("claude-sonnet-4-6")
    fable = seat("anthropic/claude-fable-5")
    await table.ask("m1", fable if role == "seat" else "m2", mode="panel", judge=fable, safe=True)

    assert "claude-sonnet-4-6" in table.called and "claude-fable-5" not in table.called
    assert {each.model for each in table.estimates[0].seats} == {"claude-sonnet-4-6"}
    assert table.exchange.participants["judge"].downgraded
    assert "replaced anthropic/claude-fable-5" in table.notices[0] and "up to 30 days" in table.notices[0]


async def test_safe_mode_asks_openrouter_to_keep_nothing_and_never_claims_zero(table, server):
    await table.ask("openrouter/m1", safe=True)
    assert server.chats[0].body["provider"]["zdr"] is True
    assert table.exchange.participants["p1"].data_retention == "unknown"


@pytest.mark.parametrize("address", ["unpriced/m1", "unpriced/mythos-5"])
async def test_safe_mode_refuses_a_seat_of_unknown_retention(table, address):
    with pytest.raises(UsageError, match="Safe mode refuses unpriced/"):
        await table.ask("m1", address, safe=True)
    assert (table.called, table.estimates) == ([], [])


@pytest.mark.parametrize("text", ["", "-1", "nan", "inf", "1,50", "1e9", "ten"])
def test_what_is_no_amount_is_refused(text):
    with pytest.raises(UsageError, match="not an amount"):
        parse_amount(text)


async def test_safe_mode_finds_its_fallback_under_a_routers_spelling(table, server):
    server.add_model("anthropic/claude-sonnet-4.6")
    await table.ask("openrouter/anthropic/claude-fable-5", safe=True)
    assert table.called == ["anthropic/claude-sonnet-4.6"]
