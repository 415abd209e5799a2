"""Decision: biased voices score one claim, blind. The verdict is computed, then put in words and reviewed."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import cycle
from statistics import fmean
from typing import Any

from council_tui.common.errors import UsageError
from council_tui.common.text import one_line
from council_tui.common.validation import fields_of
from council_tui.engine.decision import replies, tally
from council_tui.engine.decision.claim import checked_options, claim_of
from council_tui.engine.decision.result import AbsentVoice, DecisionResult, OracleVerdict, VoiceVerdict
from council_tui.engine.domains import LEAST_VOICES, Domain, Voice
from council_tui.engine.job import Job
from council_tui.engine.mode import Call, Mode, NoResult, Run, attendance, together
from council_tui.engine.prompts import paragraphs, prompt, quoted
from council_tui.engine.seats import Seat
from council_tui.engine.structured import ask_for, planned

ORACLE = "oracle"
"""The Oracle's pid, and its phase."""

_VOICE_TOKENS = 700
_CONSENSUS_TOKENS = 400
_ORACLE_TOKENS = 1_000
_QUOTED_CHARACTERS = 600
"""Of each field of a voice, so that one which rambles cannot crowd out the others."""
_QUOTED_TOKENS = 500


def voices_by_pid(job: Job) -> dict[str, Voice]:
    return {f"v{number}": voice for number, voice in enumerate(_domain(job).voices, 1)}


def cast(job: Job) -> dict[str, Seat]:
    seats = {
        pid: replace(seat, name=voice.display, persona=prompt("decision.persona", **fields_of(voice)))
        for (pid, voice), seat in zip(voices_by_pid(job).items(), cycle(job.seats), strict=False)
    }
    return seats | ({ORACLE: replace(job.oracle, name="Oracle", persona="")} if job.oracle else {})


def brief(job: Job) -> str:
    options = checked_options(job.options)
    return paragraphs(
        prompt("decision.decision", decision=job.question),
        job.context and quoted("context", job.context),
        prompt("decision.options", first=options[0], second=options[1]) if options else "",
        prompt("decision.the_claim", claim=claim_of(job)),
    )


def plan(job: Job) -> list[Call]:
    claim_of(job)
    if job.user_score is not None and (isinstance(job.user_score, bool) or not 0 <= job.user_score <= 100):
        raise UsageError(f"Your own probability is {job.user_score}. Make it between 0 and 100.")
    first, *others = pids = list(voices_by_pid(job))
    calls = [call for pid in pids for call in planned(_voice_call(pid))]
    consensus = replace(_consensus_call(first), closing=True, stand_ins=(*others,))
    calls.append(replace(consensus, reads=len(pids), reads_limit=_QUOTED_TOKENS))
    if job.oracle:
        calls += planned(replace(_oracle_call(), reads=len(pids) + 1, reads_limit=_QUOTED_TOKENS))
    return calls


async def run(run: Run) -> DecisionResult:
    result = _with_verdict(await _hear_voices(run))
    run.show(result)
    result = await _with_consensus(run, result)
    if run.job.oracle:
        run.show(result)
        result = await _with_oracle(run, result)
    return result


async def _hear_voices(run: Run) -> DecisionResult:
    voices = voices_by_pid(run.job)
    heard: dict[str, VoiceVerdict | AbsentVoice] = {}

    async def hear(pid: str, voice: Voice) -> None:
        answer = await ask_for(run, _voice_call(pid), replies.read_voice, replies.inconsistency)
        model = run.participants[pid].seat.address
        who: dict[str, Any] = {
            "pid": pid,
            "voice": voice.slug,
            "voice_display": voice.display,
            "model": model,
        }
        if answer.value is None:
            heard[pid] = AbsentVoice(**who, reason=answer.reason)
        else:
            heard[pid] = VoiceVerdict(**who, **fields_of(answer.value), inconsistent=bool(answer.reason))
        run.show(_so_far(run.job, heard))

    await together(hear(pid, voice) for pid, voice in voices.items())
    return _so_far(run.job, heard)


def _so_far(job: Job, heard: Mapping[str, VoiceVerdict | AbsentVoice]) -> DecisionResult:
    domain = _domain(job)
    in_order = [heard[pid] for pid in voices_by_pid(job) if pid in heard]
    voices = tuple(each for each in in_order if isinstance(each, VoiceVerdict))
    answered, asked = sum(not voice.inconsistent for voice in voices), len(domain.voices)
    return DecisionResult(
        domain=domain.name,
        decision=job.question,
        claim=claim_of(job),
        options=checked_options(job.options),
        voices=voices,
        absent=tuple(each for each in in_order if isinstance(each, AbsentVoice)),
        answered=answered,
        asked=asked,
        attendance=attendance(answered, asked),
        computed_at=datetime.now(UTC).isoformat(timespec="seconds"),
        prediction_id=job.id,
    )


def _with_verdict(result: DecisionResult) -> DecisionResult:
    if result.answered < LEAST_VOICES:
        inconsistent = [voice.pid for voice in result.voices if voice.inconsistent]
        raise NoResult(_too_few(result), [*inconsistent, *(voice.pid for voice in result.absent)])
    scores = [voice.score for voice in result.counted]
    recommendation = tally.recommend(scores)
    return replace(
        result,
        recommendation=recommendation,
        mean_score=fmean(scores),
        agreement_score=tally.agreement(scores),
        winner=tally.winner(recommendation, result.options),
        dissenters=tuple(each.voice for each in result.counted if tally.dissents(each.score, recommendation)),
    )


def _too_few(result: DecisionResult) -> str:
    names: dict[str, list[str]] = {}
    for voice in result.voices:
        if voice.inconsistent:
            names.setdefault("The stance contradicts the score.", []).append(voice.voice_display)
    for absent in result.absent:
        names.setdefault(absent.reason, []).append(absent.voice_display)
    causes = " ".join(f"{', '.join(voices)}: {cause}" for cause, voices in names.items())
    return (
        f"No verdict: {result.answered} of {result.asked} voices gave a usable score, and it takes "
        f"{LEAST_VOICES}. {causes} Retry those voices, or seat another model."
    )


async def _with_consensus(run: Run, result: DecisionResult) -> DecisionResult:
    turn = await run.turn(_consensus_call(result.counted[0].pid, _findings(result)))
    if not turn.ok:
        return replace(result, consensus_error=turn.detail)
    return replace(result, consensus=turn.text + (" … (cut short)" if turn.hit_limit else ""))


async def _with_oracle(run: Run, result: DecisionResult) -> DecisionResult:
    consensus = result.consensus and quoted("reply", result.consensus, "the council's summary")
    call = _oracle_call(paragraphs(_findings(result), consensus))
    answer = await ask_for(run, call, partial(replies.read_oracle, result.recommendation))
    if answer.value is None:
        run.notice("The Oracle gave no usable answer, so the council's verdict stands.")
        return replace(result, oracle_error=answer.reason)
    who = run.participants[ORACLE]
    oracle = OracleVerdict(
        **fields_of(answer.value),
        model=who.seat.address,
        data_retention=who.data_retention,
        downgraded=who.downgraded,
    )
    return replace(result, oracle=oracle)


def _findings(result: DecisionResult) -> str:
    """What the voices that count have said, and what it adds up to."""

    def words(voice: VoiceVerdict) -> str:
        fields = {key: one_line(str(held), _QUOTED_CHARACTERS) for key, held in fields_of(voice).items()}
        return quoted("reply", prompt("decision.finding", **fields), voice.voice_display)

    meaning = prompt(f"decision.means_{result.recommendation}")
    verdict = prompt("decision.verdict", headline=result.headline, meaning=meaning, mean=result.mean_score)
    return paragraphs(*map(words, result.counted), verdict)


def _voice_call(pid: str) -> Call:
    return Call(pid, "voice", prompt("decision.voice"), schema=replies.VOICE_SCHEMA, limit=_VOICE_TOKENS)


def _consensus_call(pid: str, findings: str = "") -> Call:
    task = paragraphs(findings, prompt("decision.consensus"))
    return Call(pid, "consensus", task, limit=_CONSENSUS_TOKENS, neutral=True)


def _oracle_call(findings: str = "") -> Call:
    task = paragraphs(findings, prompt("decision.oracle"))
    return Call(ORACLE, ORACLE, task, schema=replies.ORACLE_SCHEMA, limit=_ORACLE_TOKENS)


def _domain(job: Job) -> Domain:
    if job.domain is None:
        raise UsageError("A decision needs a domain, whose voices judge it. Choose one, such as founder.")
    return job.domain


MODE = Mode(DecisionResult, plan, run, cast, brief, blind=True, quorum=LEAST_VOICES)
