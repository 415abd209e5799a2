"""Making turns again, with the seats as the user has since edited them."""

from collections.abc import Collection
from dataclasses import replace

from council_tui.engine.events import TurnKey
from council_tui.engine.job import Job
from council_tui.engine.modes import load_mode
from council_tui.ui.app import CouncilApp


async def rerun(app: CouncilApp, job: Job, forget: Collection[TurnKey]) -> None:
    """An edit reaches only a seat with no finished turn to keep, since it would have those made anew."""
    turns = app.controller.council.transcript.by_job_id[job.id].turns
    keeping = {key.pid for key, turn in turns.items() if turn.reusable and key not in forget}
    roster = {(seat.label, seat.address): replace(seat, enabled=True) for seat in app.controller.lineup.seats}
    cast = load_mode(job.mode).cast
    for at, seat in enumerate(job.seats):
        edited = roster.get((seat.label, seat.address), seat)
        newer = replace(job, seats=(*job.seats[:at], edited, *job.seats[at + 1 :]))
        # In a Decision, one seat speaks for several voices.
        reached = {pid for pid, _ in cast(newer).items() - cast(job).items()}
        if not reached & keeping:
            job = newer
        elif any(key.pid in reached for key in forget):
            again = app.keymap.short("again")
            app.tell(f"{seat.label} keeps its earlier options here. {again} asks again with the new ones.")
    await app.controller.run(job, forget)
