"""The lineup with which a saved conversation goes on."""

from dataclasses import replace

from council_tui.engine.job import Job
from council_tui.engine.seats import Seat
from council_tui.engine.transcript import Transcript
from council_tui.settings.lineup import Lineup


def lineup_of(transcript: Transcript, usual: Lineup) -> Lineup:
    """Its last seats, mode and options. Those of other modes stay as `usual` has them."""
    jobs = [exchange.job for exchange in transcript.exchanges]
    job = _of_whole_council(jobs)

    def name(seat: Seat | None) -> str | None:
        return None if seat is None else seat.label if seat in job.seats else seat.address

    lineup = replace(
        usual,
        seats=job.seats,
        mode=job.mode,
        max_tokens=job.max_tokens,
        send_pdf=job.send_pdf,
        safe=usual.safe or jobs[-1].safe,
    )
    if job.mode == "debate" and job.least_rounds == 1:  # Else rounds were added to that one debate.
        return replace(lineup, rounds=job.rounds)
    if job.mode == "panel":
        rubric = job.rubric.name if job.rubric else None
        return replace(
            lineup, judge=name(job.judge), review=job.review, rubric=rubric, both_orders=job.both_orders
        )
    if job.mode == "decision":
        # Not its Oracle, which may have been called in for that one verdict, and costs money.
        return replace(lineup, domain=job.domain.name if job.domain else None)
    return lineup


def _of_whole_council(jobs: list[Job]) -> Job:
    """The last job, passing over those that only asked one of its seats alone."""
    alone: set[Seat] = set()
    for job in reversed(jobs):
        if job.mode != "roundtable" or job.seats[1:]:
            return job if alone <= set(job.seats) else jobs[-1]
        alone.update(job.seats)
    return jobs[-1]
