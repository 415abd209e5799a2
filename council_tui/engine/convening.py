"""From a job to its result: seat it, price it, pass the gate, and run its mode."""

import asyncio
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING

from council_tui.common.errors import UsageError
from council_tui.common.tokens import most_tokens
from council_tui.engine.briefing import Briefing
from council_tui.engine.estimate import Pricing
from council_tui.engine.events import CouncilStarted, Done, Estimate, Event, RoundDone, TurnKey
from council_tui.engine.gate import FreeSeatsOnly, Refused
from council_tui.engine.history import History
from council_tui.engine.job import Job
from council_tui.engine.ledger import Ledger
from council_tui.engine.mode import Mode, NoResult
from council_tui.engine.modes import load_mode
from council_tui.engine.run import LiveRun, calls_left
from council_tui.engine.seating import Speaker, take_seats, unlisted_notices
from council_tui.engine.seats import Seat

if TYPE_CHECKING:
    from council_tui.engine.council import Council


@dataclass
class Convening:
    council: "Council"
    emit: Callable[[Event], None]
    run: LiveRun | None = None

    async def convene(self, job: Job, forget: Collection[TurnKey]) -> Done:
        gate, mode = self.council.gate, load_mode(job.mode)
        briefing, pricing, estimate, free_job = await self._prepare(job, mode, forget)
        try:
            ledger = Ledger(await gate.cap_for(estimate), pricing.closing_money())
        except FreeSeatsOnly:
            return await self.convene(free_job or job, forget)
        except Refused as refusal:
            self.emit(estimate)
            return Done(refusal.status, str(refusal))

        self.run = run = LiveRun(
            briefing, self.council.transcript, self.council.providers, pricing, ledger, self.emit
        )
        now = datetime.now(UTC).isoformat(timespec="seconds")
        self.emit(CouncilStarted(job.mode, tuple(run.participants.values()), run.job, now, tuple(forget)))
        for notice in estimate.notices:
            run.notice(notice)
        try:
            result = await mode.run(run)
        except NoResult as reason:
            return Done("capped" if ledger.refused else "failed", str(reason), blamed=reason.blamed)
        finally:
            gate.record(ledger.spent)
        self.emit(RoundDone(job.mode, result))
        # A run that reached its closing call has given its answer, whatever was skipped on the way.
        closing = {call.phase for call in briefing.plan if call.closing}
        turns = self.council.transcript.by_job_id[job.id].turns
        if ledger.refused and not any(key.phase in closing for key in turns):
            return Done("capped", "The cap stopped the run early.", result=result)
        return Done("ok", result=result)

    async def _prepare(
        self, job: Job, mode: Mode, forget: Collection[TurnKey]
    ) -> tuple[Briefing, Pricing, Estimate, Job | None]:
        council, plan = self.council, mode.plan(job)
        again = council.transcript.by_job_id.get(job.id)
        same_limits = again and _chosen_limits(again.job) == _chosen_limits(job)
        job = replace(job, reply_limit=again.job.reply_limit if again and same_limits else None)
        speakers, notices = await take_seats(job, mode.cast(job), council.describe)
        history = self._history(job, mode)
        brief = partial(
            Briefing, job, mode.brief(job), history, speakers, plan, council.windows, council.capacities
        )
        briefing = await asyncio.to_thread(brief) if job.documents else brief()

        kept = {key: turn for key, turn in again.turns.items() if key not in forget} if again else {}
        longest = max((most_tokens(turn.text) for turn in kept.values() if turn.ok), default=0)
        pricing = Pricing(briefing, await calls_left(mode, briefing, kept), longest)
        estimate = await briefing.off_loop(partial(pricing.estimate, mode.quorum))
        free_job = None
        if estimate.seats:
            briefing.check_closing_calls()
            # Where nothing is paid, the call itself says soon enough whether the model is there.
            notices += unlisted_notices(speakers[pid] for pid in speakers if pid in pricing.called)
            free_job = None if again else _free_part(job, mode, speakers)
        estimate = replace(
            estimate, notices=tuple(notices), free_seats=len(free_job.seats) if free_job else 0
        )
        return briefing, pricing, estimate, free_job

    def _history(self, job: Job, mode: Mode) -> History:
        earlier = list(self.council.preamble)
        for exchange in self.council.transcript.exchanges:
            if exchange.job.id in (job.id, job.repeats):
                break
            if (result := exchange.best.result) and (outcome := result.recap(named=not mode.blind)):
                earlier.append((exchange.job.question, outcome))
        return History(earlier)


def _chosen_limits(job: Job) -> list[int | None]:
    return [job.max_tokens, *(seat.max_tokens for seat in job.seats)]


def _free_part(job: Job, mode: Mode, speakers: Mapping[str, Speaker]) -> Job | None:
    """The job without its metered seats, if it can run so."""
    cast = mode.cast(job)
    free = {cast[pid].address for pid, speaker in speakers.items() if not speaker.who.metered}

    def if_free(seat: Seat | None) -> Seat | None:
        return seat if seat and seat.address in free else None

    try:
        seats = tuple(filter(if_free, job.seats))
        summers = [pid for pid, seat in job.seats_by_pid.items() if if_free(seat)]
        smaller = replace(
            job,
            seats=seats,
            judge=if_free(job.judge),
            oracle=if_free(job.oracle),
            sum_up_by=f"p{summers.index(job.sum_up_by) + 1}" if job.sum_up_by in summers else None,
        )
        mode.plan(smaller)
    except UsageError:
        return None
    return smaller
