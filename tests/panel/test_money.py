from collections import Counter
from decimal import Decimal

import pytest

from council_tui.common.errors import UsageError
from council_tui.engine.gate import Allowance, Approval, Gate
from council_tui.engine.modes import load_mode
from council_tui.engine.panel.planning import judging_again
from council_tui.engine.seats import Seat
from tests.panel.table import SYNTHESIS, calls, job, on_merit, seat
from tests.scripted import Reply


@pytest.fixture
def estimates(server, monkeypatch):
    """`compat` seats are metered."""
    for name, value in {"BASE_URL": f"{server.url}/v1", "PRICE_IN": "1", "PRICE_OUT": "5"}.items():
        monkeypatch.setenv(f"OPENAI_COMPAT_{name}", value)
    return []


def approving(estimates):
    async def approve(estimate):
        estimates.append(estimate)
        return Approval("once")

    return Gate(approve)


def after_repair(received):
    return on_merit(received) if "cannot be used" in received.text else "I like them all."


@pytest.mark.parametrize("review", ["chair", "peers"])
@pytest.mark.parametrize("judge", [None, Seat("compat", "m5")])
@pytest.mark.parametrize("first_seat", ["score", "synthesis"])
async def test_the_plan_and_its_worst_case_cover_every_repair_and_stand_in(
    councils, server, estimates, review, judge, first_seat
):
    for model in ("m2", "m3", "m5"):
        seat(server, model, "word " * 1500, score=after_repair)
    seat(server, "m1", **{"score": after_repair, first_seat: "No." if first_seat == "score" else ""})
    council, asked = (
        councils(approving(estimates)),
        job(3, "compat", review=review, judge=judge, both_orders=True),
    )
    done = await council.ask(asked)

    planned = Counter((call.phase, call.round) for call in load_mode("panel").plan(asked))
    made = Counter((key.phase, key.round) for key in council.transcript.exchanges[0].turns)
    assert (done.status, done.result.passes, made <= planned) == ("ok", 2, True)
    assert 0 < done.cost_usd <= estimates[0].worst_case_usd


async def test_judging_again_asks_only_for_the_judges_money(councils, estimates):
    council = councils(approving(estimates))
    await council.ask(job(3, "compat"))
    await council.ask(*judging_again(council.transcript.exchanges[0], Seat("compat", "m5")))
    assert [each.name for each in estimates[1].seats] == ["m5"]


async def test_under_the_least_cap_the_judge_is_still_paid_for(councils, server, estimates):
    asked = job(3, "compat", judge=Seat("compat", "m5"))
    await councils(approving(estimates)).ask(asked)
    for model in ("m1", "m2", "m3"):
        server.script(model, Reply("Apples.", usage=(100, 2000)))
    server.chats.clear()
    cap = estimates[0].least_cap_usd
    done = await councils(Gate(allowance=Allowance(cap))).ask(asked)

    assert (done.result.answer, done.result.attendance) == (SYNTHESIS, "1 of 3 answered")
    assert calls(server)[1:] == [("m5", "score"), ("m5", "synthesis")]
    assert Decimal(0) < done.cost_usd <= cap


async def test_a_hosted_judge_gets_a_plain_schema_and_a_local_one_a_bounded_one(councils, server, estimates):
    for provider in ("compat", "ollama"):
        await councils(approving(estimates)).ask(job(2, provider))
    hosted, local = (str(chat.schema) for chat in server.chats if chat.schema)
    assert ("maxLength" in hosted, "maxLength" in local) == (False, True)


async def test_peer_review_of_one_seat_is_refused_before_any_call(council, server):
    with pytest.raises(UsageError, match="two seats or more"):
        await council.ask(job(1, review="peers"))
    assert not server.chats
