import json
from dataclasses import replace
from decimal import Decimal

import pytest

from council_tui.common.errors import UsageError
from council_tui.common.validation import to_json, validated
from council_tui.engine.decision.result import DecisionResult
from council_tui.engine.events import ResultUpdated, TurnKey
from council_tui.engine.gate import Allowance, Approval, Gate
from council_tui.engine.seats import Seat
from council_tui.settings.config import Config
from council_tui.settings.lineup import COUNCILS
from council_tui.wiring import close_providers, council_for, providers_for
from tests.decision.scripts import CONSENSUS, VOICES, job_for, oracle, part_of, playing, voice
from tests.scripted import Reply

DOWN = Reply(status=404, error="model not found")
M2 = Seat.parse("ollama/m2")


def parts(server):
    """The calls since the last look."""
    called = sorted(map(part_of, server.chats))
    server.chats.clear()
    return called


async def test_the_result_has_the_public_fields_and_reads_back(server, council):
    server.script("m1", playing(38, 46, 55, 64, 72))
    job = job_for()
    result = (await council.ask(job)).result
    record = json.loads(to_json(result))
    assert record["voices"][0] == {
        "pid": "v1",
        "voice": "yc_partner",
        "voice_display": "YC Partner",
        "model": "ollama/m1",
        "score": 38,
        "stance": "against",
        "verdict": "Test the price first.",
        "strength": "People already pay.",
        "gap": "Churn is unknown.",
        "inconsistent": False,
    }
    expected = {
        "domain": "founder",
        "decision": job.question,
        "claim": "Going ahead succeeds: “Quit my job to run the app?”",
        "recommendation": "wait",
        "mean_score": 55,
        "dissenters": ["yc_partner", "pragmatic_spouse"],
        "consensus": CONSENSUS,
        "attendance": "5 of 5 answered",
        "prediction_id": job.id,
    }
    assert expected.items() <= record.items()
    assert "oracle" not in record
    assert validated(DecisionResult, record) == result
    assert "**Dissent:** YC Partner 38 · Pragmatic Spouse 72" in result.markdown()
    assert result.claim in result.markdown()
    assert parts(server) == sorted([*VOICES, "consensus"])


async def test_voices_are_dealt_over_the_seats_blind_and_differ_only_in_their_role(server, council):
    for model in ("m1", "m2"):
        server.script(model, playing(*[70] * 5))
    await council.ask(job_for(seats=("ollama/m1", "ollama/m2"), context="We have savings.", user_score=83))
    calls = {part_of(chat): chat for chat in server.chats}
    assert [calls[name].model for name in VOICES] == ["m1", "m2", "m1", "m2", "m1"]
    [shared] = {calls[name].text.partition(f"role: {name}.")[0] for name in VOICES}
    assert "We have savings." in shared
    assert not any("Churn" in calls[name].text for name in VOICES)
    assert "Answer in this role" not in calls["consensus"].text
    assert not any("83" in chat.text for chat in server.chats)


async def test_each_voice_is_shown_as_it_lands_and_the_verdict_before_the_consensus(server, council):
    server.script("m1", playing(*[70] * 5))
    shown = []
    council.listeners.append(lambda event: isinstance(event, ResultUpdated) and shown.append(event.result))
    await council.ask(job_for())
    steps = [(len(each.voices), each.recommendation, each.consensus) for each in shown]
    assert steps == [*((count, "", "") for count in range(1, 6)), (5, "go", "")]


async def test_a_voice_that_counts_to_ten_is_asked_again_and_left_out_if_it_insists(server, council):
    server.script("m1", playing([voice(8, "for"), 80], voice(9, "for", gap="Left out."), 70, 70, 80))
    result = (await council.ask(job_for())).result
    assert [(each.score, each.inconsistent) for each in result.voices[:2]] == [(80, False), (9, True)]
    assert (result.mean_score, result.dissenters, result.attendance) == (75, (), "4 of 5 answered")
    assert "VC Skeptic (inconsistent)" in result.markdown()
    assert "Left out." not in server.chats[-1].text
    assert len(server.chats) == 8


@pytest.mark.parametrize("score", [101, -1, 0.7, None, True, "high", "7/10", "nan", "60-70", [70]])
async def test_a_score_that_is_no_probability_is_never_clamped_or_filled_in(server, council, score):
    server.script("m1", playing(voice(score, "unsure"), 70, 70, 70, 70))
    result = (await council.ask(job_for())).result
    assert [each.score for each in result.voices] == [70] * 4
    assert "whole number from 0 to 100" in result.absent[0].reason
    assert result.absent[0].reason in result.markdown()


@pytest.mark.parametrize("score", ["72", "72%", "72 / 100", 72.0])
async def test_a_score_is_read_however_it_is_spelt(server, council, score):
    server.script("m1", playing(voice(score, "For").replace('"score"', '"Score"'), 70, 70, 70, 70))
    result = (await council.ask(job_for())).result
    assert (repr(result.voices[0].score), result.voices[0].stance, len(server.chats)) == ("72", "for", 6)


async def test_fewer_than_three_usable_voices_is_no_result_and_each_cause_is_named(server, council):
    cut_off = Reply(voice(70)[:-2], stop="length")
    server.script("m1", playing(70, 70, cut_off, voice(90, "against"), "I like it."))
    done = await council.ask(job_for())
    assert (done.status, done.result) == ("failed", None)
    for words in (
        "2 of 5",
        "Lawyer: Its reply was cut off",
        "Indie CFO: The stance",
        "Spouse: The reply holds no",
    ):
        assert words in done.message
    assert parts(server) == sorted([*VOICES, "Indie CFO", "Pragmatic Spouse"])


async def test_continuing_after_no_verdict_asks_only_the_voices_that_did_not_count(server, council):
    low = voice(8, "for")
    server.script("m1", playing(70, 70, [DOWN, 70], [low, low, 70], ["No.", "No.", 70]))
    await council.ask(job := job_for())
    parts(server)
    done = await council.ask(job, council.transcript.exchanges[0].obstacles)
    assert done.result.attendance == "5 of 5 answered"
    assert parts(server) == sorted([*VOICES[2:], "consensus"])


async def test_raising_the_reply_limit_raises_that_of_a_voice(server, council):
    server.script("m1", playing(*[70] * 5))
    await council.ask(job_for(max_tokens=3_000))
    assert server.chats[0].body["options"]["num_predict"] == 3_000


async def test_a_seat_that_is_down_does_not_write_the_consensus(server, council):
    server.script("m1", DOWN)
    server.script("m2", playing(*[70] * 5))
    result = (await council.ask(job_for(seats=("ollama/m1", "ollama/m2", "ollama/m2")))).result
    assert (result.consensus, result.attendance) == (CONSENSUS, "3 of 5 answered")


async def test_the_verdict_stands_when_the_consensus_and_the_oracle_fail(server, council):
    server.script("m1", playing(*[70] * 5, consensus=DOWN))
    server.script("m2", DOWN)
    done = await council.ask(job_for(oracle=M2))
    assert (done.status, done.result.recommendation, done.result.oracle) == ("ok", "go", None)
    assert "No consensus was written" in done.result.markdown()
    assert "verdict stands" in done.result.markdown()


@pytest.mark.parametrize(
    ("score", "headline"), [(80, "GO: Postgres wins"), (20, "KILL: Dynamo wins"), (50, "WAIT")]
)
async def test_with_named_options_the_verdict_names_the_winner(server, council, score, headline):
    server.script("m1", playing(*[score] * 5))
    result = (await council.ask(job_for("Which database?", options=("Postgres", " Dynamo")))).result
    assert (result.headline, result.claim) == (headline, "Postgres proves a better choice than Dynamo.")
    assert result.winner == {80: "Postgres", 20: "Dynamo"}.get(score)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"options": ("A",)}, "exactly two"),
        ({"options": ("A", "B", "C")}, "exactly two"),
        ({"options": ("A", " ")}, "exactly two"),
        ({"options": ("Go", "go")}, "same name"),
        ({"options": ("Go", "Rust"), "claim": "Rust ships sooner than Go."}, "swap the options"),
        ({"user_score": 101}, "between 0 and 100"),
        ({"user_score": float("nan")}, "between 0 and 100"),
        ({"domain": None}, "needs a domain"),
    ],
)
async def test_a_job_that_cannot_run_is_refused_before_any_request(server, council, fields, words):
    with pytest.raises(UsageError, match=words):
        await council.ask(job_for(**fields))
    assert server.requests == []


@pytest.mark.parametrize(
    ("replies", "reason"),
    [
        ([oracle("go", 75, "None.")], None),
        ([oracle("kill", 20, "No runway.")], "No runway."),
        ([oracle("kill", 20), oracle("kill", 20, "No runway.")], "No runway."),
        ([oracle("go", 8), oracle("go", 80)], None),
    ],
)
async def test_the_oracle_reads_all_and_has_a_reason_exactly_when_it_overrides(
    server, council, replies, reason
):
    server.script("m1", playing(*[70] * 5))
    server.script("m2", *replies)
    result = (await council.ask(job_for(oracle=M2))).result
    record = json.loads(to_json(result))["oracle"]
    assert (record.get("override_reason"), "override_reason" in record) == (reason, bool(reason))
    assert (result.recommendation, record["data_retention"], record["downgraded"]) == ("go", "local", False)
    assert all(words in server.chats[-1].text for words in (*VOICES, CONSENSUS, result.claim))
    assert parts(server).count("Oracle") == len(replies)


async def test_an_oracle_added_later_is_the_only_call_and_the_only_seat_at_the_gate(server, council):
    server.script("claude-sonnet-4-6", playing(70, [voice(7, "for"), 70], DOWN, 70, 70))
    server.script("claude-fable-5", oracle("go", 75))
    gated = []

    async def approve(estimate):
        gated.append({seat.model for seat in estimate.seats})
        return Approval("once")

    council.gate = Gate(approve)
    lineup = COUNCILS.load("decide-sonnet")
    job = lineup.job("Quit my job?")
    await council.ask(job)
    parts(server)
    done = await council.ask(replace(job, oracle=lineup.seat_named(lineup.oracle_on_request)))
    assert parts(server) == ["Oracle"]
    assert gated == [{"claude-sonnet-4-6"}, {"claude-fable-5"}]
    assert done.result.oracle.data_retention == "30-days-required"


async def test_safe_mode_downgrades_the_oracle_and_says_so(server, council):
    server.script("m1", playing(*[70] * 5))
    server.script("claude-sonnet-4-6", oracle("go", 75))
    council.gate = Gate(allowance=Allowance(Decimal(1)))
    result = (await council.ask(job_for(oracle=Seat.parse("anthropic/claude-fable-5"), safe=True))).result
    assert (result.oracle.model, result.oracle.downgraded) == ("anthropic/claude-sonnet-4-6", True)
    assert "safe mode" in result.markdown()


async def test_retrying_a_voice_calls_only_it_and_what_reads_it(server, council):
    server.script("m1", playing(70, 70, [DOWN, 20], 70, 70, as_oracle=oracle("wait", 50, "Too soon.")))
    job = job_for(oracle=Seat.parse("ollama/m1"))
    await council.ask(job)
    parts(server)
    result = (await council.ask(job, [TurnKey("v3", "voice", 1)])).result
    assert parts(server) == ["Lawyer", "Oracle", "consensus"]
    assert result.mean_score == 60


async def test_a_later_question_is_told_the_claim_and_the_verdict(server, council):
    server.script("m1", playing(*[70] * 5))
    await council.ask(job_for(claim="It reaches $20K by June.", user_score=83))
    await council.ask(replace(job_for("Why?"), mode="roundtable"))
    assert "Claim: It reaches $20K by June.\nVerdict: GO." in server.chats[-1].text
    assert "83" not in server.chats[-1].text


async def test_a_real_model_gives_a_verdict_or_says_why_not(real_ollama):
    providers = providers_for(Config())
    council = council_for(providers, Gate())
    done = await council.ask(job_for(seats=("ollama/smollm2:135m",), max_tokens=120))
    await close_providers(providers)
    result = council.transcript.exchanges[0].result
    assert len(result.voices) + len(result.absent) == 5
    assert done.status == ("ok" if result.answered >= 3 else "failed")
    assert result.recommendation or "usable score" in done.message
