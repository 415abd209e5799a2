import asyncio
import json
import threading

import pytest

from council_tui.common.validation import to_json, validated
from council_tui.engine.panel.planning import judging_again, scoring_in_reverse
from council_tui.engine.panel.result import PanelResult
from council_tui.engine.seats import Seat
from tests.panel.table import KEYS, SYNTHESIS, by_place, calls, job, marks, on_merit, seat, shown
from tests.scripted import Reply

JUDGE = Seat("ollama", "m5")
REFUSED = Reply(status=400, error="no")


def totals(result):
    return [(each.name, each.total) for each in result.ranking]


async def test_the_first_seat_scores_and_writes_and_we_rank(council, server):
    result = (await council.ask(job(4))).result

    assert calls(server)[4:] == [("m1", "score"), ("m1", "synthesis")]
    assert (result.answer, result.chair, result.attendance) == (SYNTHESIS, "p1", "4 of 4 answered")
    assert [(each.total, each.rank) for each in result.ranking] == [(36, 1), (24, 2), (24, 2), (12, 4)]
    assert result.order == "{} > {} = {} > {}".format(*(each.label for each in result.ranking))
    best = json.loads(to_json(result))["ranking"][0]
    assert (best["pid"], best["scores"]) == ("p2", dict.fromkeys(KEYS, 9))
    assert best["reviews"][0]["reason"] == "It says Bananas."
    assert validated(PanelResult, json.loads(to_json(result))) == result


async def test_all_seats_answer_at_once(council, server):
    release = threading.Event()
    for model in ("m1", "m2", "m3"):
        seat(server, model, Reply("One two.", hold=release))
    asking = asyncio.create_task(council.ask(job()))
    async with asyncio.timeout(20):
        while server.open_streams < 3:
            await asyncio.sleep(0.01)
    release.set()
    assert (await asking).status == "ok"


async def test_the_judge_sees_no_name_and_no_persona_even_in_a_follow_up(council, server):
    seat(server, "qwen3", "I am Qwen, created by Alibaba Cloud. Bananas.")
    seat(server, "m1", "Apples.\n\n— Pirate")
    seats = (Seat("ollama", "m1", "Pirate", "Say arr."), Seat("ollama", "qwen3"))
    await council.ask(job(seats=seats, mode="roundtable", id="earlier"))
    server.chats.clear()
    server.script("qwen3", "As Qwen, I say bananas.")
    await council.ask(job(seats=seats))

    for chat in server.chats[2:]:
        assert sorted(shown(chat).values()) == ["Apples.", "I say bananas."]
        assert not any(word in chat.text for word in ("m1", "qwen3", "arr."))


async def test_the_shuffle_goes_by_the_job(councils):
    async def labels(id):
        return tuple(each.label for each in (await councils().ask(job(id=id))).result.ranking)

    assert await labels("one") == await labels("one")
    assert len({await labels(str(number)) for number in range(5)}) > 1


@pytest.mark.parametrize(
    "frame", ["%s", "```json\n%s\n```", "Here [1] they are: %s", "%s\nI hope that helps."]
)
async def test_scores_in_any_wrapping_need_no_repair(council, server, frame):
    seat(server, "m1", score=lambda received: frame % on_merit(received))
    assert totals((await council.ask(job())).result) == [("m2", 36), ("m1", 24), ("m3", 12)]
    assert len(server.chats) == 5


async def test_the_judges_own_totals_and_winner_are_ignored(council, server):
    sheet = {"A": marks(6) | {"total": 40}, "B": marks(9), "C": marks(10), "best": "A"}
    seat(server, "m1", score=json.dumps(sheet))
    result = (await council.ask(job(2))).result
    assert [(each.label, each.total) for each in result.ranking] == [("B", 36), ("A", 24)]


async def test_a_bad_score_gets_one_repair_call(council, server):
    server.script("m5", json.dumps({"A": marks(85), "B": marks(7)}), on_merit, SYNTHESIS)
    assert totals((await council.ask(job(2, judge=JUDGE))).result) == [("m2", 36), ("m1", 24)]
    assert '"correctness" of "A" is not a number from 0 to 10' in server.chats[3].text


async def test_scores_that_stay_bad_give_no_ranking_and_the_answers_remain(council, server):
    seat(server, "m5", score=json.dumps({"A": marks(11), "B": marks(7)}))
    done = await council.ask(job(2, judge=JUDGE))

    exchange = council.transcript.exchanges[0]
    assert (done.status, exchange.result.ranking, exchange.result.answer) == ("failed", (), "")
    assert done.message.startswith("m5 gave no usable scores.")
    assert [turn.text for turn in exchange.turns.values()][:2] == ["Apples.", "Bananas."]
    assert calls(server)[2:] == [("m5", "score")] * 2


async def test_a_judge_refused_three_ways_gives_three_causes_and_no_retry(councils, server):
    messages = set()
    for status in (401, 402, 404):
        server.chats.clear()
        seat(server, "m5", score=Reply(status=status, error="no"))
        messages.add((await councils().ask(job(2, judge=JUDGE))).message.replace(str(status), ""))
        assert calls(server)[2:] == [("m5", "score")]
    assert len(messages) == 3


async def test_a_failed_synthesis_leaves_the_scoreboard(council, server):
    seat(server, "m5", synthesis=REFUSED)
    done = await council.ask(job(2, judge=JUDGE))
    kept = council.transcript.exchanges[0].result
    assert (done.status, kept.answer, totals(kept)) == ("failed", "", [("m2", 36), ("m1", 24)])


async def test_when_the_chair_never_replies_the_result_says_who_chaired(council, server):
    server.script("m1", REFUSED)
    server.script("m2", "")
    result = (await council.ask(job(4))).result

    assert (result.chair, result.answer) == ("p3", SYNTHESIS)
    assert "2 of 4 answered" in result.markdown()
    assert "m1 gave no answer, so m3 chairs instead." in result.notes


@pytest.mark.parametrize("failing", ["score", "synthesis"])
async def test_the_next_seat_takes_over_from_a_chair_that_fails_later(council, server, failing):
    seat(server, "m1", **{failing: REFUSED})
    result = (await council.ask(job())).result
    assert (result.chair_name, result.scorers) == ("m2", ["m2" if failing == "score" else "m1"])
    assert result.notes[0].endswith("so m2 chairs instead.")


async def test_a_lone_answer_is_not_the_councils(council, server):
    server.script("m1", REFUSED)
    result = (await council.ask(job(2))).result

    assert (result.chair, result.ranking, len(server.chats)) == (None, (), 2)
    assert result.markdown().startswith("*1 of 2 answered.*\n\n*This is m2's own answer, not the council's")


async def test_a_judge_of_its_own_models_answer_is_flagged(council, server):
    result = (await council.ask(job(judge=Seat("ollama", "m2:latest")))).result
    assert [each.name for each in result.ranking if each.own_model] == ["m2"]
    assert result.notes == (f"m2 (judge) scored its own model's answer: {result.ranking[0].label}.",)
    assert result.chair == "judge"


@pytest.mark.parametrize("review", ["chair", "peers"])
async def test_judging_again_calls_only_the_judge(council, server, review):
    server.script("m4", REFUSED)
    first = (await council.ask(job(4, review=review))).result
    exchange = council.transcript.exchanges[0]
    for _ in range(2):
        before = len(server.chats)
        again = (await council.ask(*judging_again(exchange, JUDGE))).result
        assert calls(server, before) == [("m5", "score"), ("m5", "synthesis")]
    assert (again.order, again.scorers, again.notes) == (first.order, ["m5"], ())
    assert council.transcript.exchanges == [exchange]


async def test_peers_score_the_others_each_in_another_order(council, server):
    result = (await council.ask(job(4, review="peers"))).result

    read = {chat.model: list(shown(chat).values()) for chat in server.chats if chat.schema}
    assert sorted(read["m1"]) == ["Bananas.", "Cherries.", "Dates."]
    assert all(len({order[place] for order in read.values()}) == 4 for place in range(3))
    assert totals(result)[::3] == [("m2", 36), ("m3", 12)]
    assert [review.name for review in result.ranking[0].reviews] == ["m1", "m3", "m4"]
    assert result.notes == ()


async def test_peers_that_share_a_model_are_flagged(council):
    seats = (Seat("ollama", "m1", "Ann"), Seat("ollama", "m1", "Bo"), Seat("ollama", "m2"))
    result = (await council.ask(job(seats=seats, review="peers"))).result
    flagged = {
        (each.name, review.name) for each in result.ranking for review in each.reviews if review.own_model
    }
    assert flagged == {("Ann", "Bo"), ("Bo", "Ann")}


async def test_an_answer_that_no_peer_scored_is_not_ranked(council, server):
    seat(server, "m2", score=REFUSED)
    result = (await council.ask(job(2, review="peers"))).result
    assert totals(result) == [("m2", 36)]
    assert result.notes[0].startswith("m2 gave no usable scores.")
    assert result.notes[1].endswith("(m1), so it is not ranked.")


async def test_a_judge_swayed_by_order_gives_a_tie_in_both_orders(council, server):
    seat(server, "m5", score=by_place)
    assert (await council.ask(job(2, judge=JUDGE))).result.order == "A > B"
    result = (await council.ask(*scoring_in_reverse(council.transcript.exchanges[0]))).result

    assert calls(server, 4) == [("m5", "score"), ("m5", "synthesis")]
    assert list(shown(server.chats[4]).values()) == list(shown(server.chats[2]).values())[::-1]
    assert (result.order, result.passes, [each.total for each in result.ranking]) == ("A = B", 2, [34, 34])


async def test_a_pair_that_flips_ties_though_its_means_differ(council, server):
    first = {"A": marks(10), "B": marks(5), "C": marks(1)}
    reverse = {"A": marks(2, "Response A is weak."), "B": marks(7), "C": marks(6)}
    server.script("m5", json.dumps(first), json.dumps(reverse), SYNTHESIS)
    result = (await council.ask(job(judge=JUDGE, both_orders=True))).result

    assert (result.order, result.flipped) == ("A = B > C", (("A", "B"),))
    assert [each.total for each in result.ranking] == [32, 24, 6]
    assert result.ranking[2].scores["clarity"] == 1.5
    assert result.ranking[2].reviews[1].reason == "Response C is weak."


async def test_a_failed_second_pass_leaves_the_first_and_says_so(council, server):
    server.script("m5", on_merit, REFUSED, SYNTHESIS)
    result = (await council.ask(job(2, judge=JUDGE, both_orders=True))).result
    assert (result.passes, totals(result)) == (1, [("m2", 36), ("m1", 24)])
    assert result.notes[0].startswith("m5 gave no usable scores in reverse order.")


@pytest.mark.parametrize("review", ["chair", "peers"])
async def test_continuing_after_unusable_scores_asks_only_the_scorers_again(council, server, review):
    for model in ("m1", "m2"):
        seat(server, model, score="No scores here.")
    assert (await council.ask(job(2, review=review))).status == "failed"
    [exchange], before = council.transcript.exchanges, len(server.chats)
    for model in ("m1", "m2"):
        seat(server, model)

    assert (await council.ask(exchange.job, exchange.obstacles)).status == "ok"
    assert {phase for _, phase in calls(server, before)} == {"score", "synthesis"}


async def test_a_verdict_that_a_second_judge_failed_to_better_is_still_carried_on(council, server):
    await council.ask(job())
    server.script("m5", REFUSED)
    assert (await council.ask(*judging_again(council.transcript.exchanges[0], JUDGE))).status == "failed"
    assert council.transcript.exchanges[0].best.result.answer == SYNTHESIS

    await council.ask(job(1, mode="roundtable", id="next"))
    assert "Eat bananas." in server.chats[-1].text
