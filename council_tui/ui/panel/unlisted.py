"""A saved council outlives its models. Say so before any money is asked for, and offer others."""

import asyncio
from dataclasses import replace
from typing import TYPE_CHECKING

from council_tui.engine.job import Job
from council_tui.engine.seats import Seat

if TYPE_CHECKING:
    from council_tui.ui.app import CouncilApp

_CHOICES = {"pick": "Pick another model in its place", "keep": "Try it anyway"}


async def replace_unlisted(app: "CouncilApp", job: Job) -> Job | None:
    """The job with whatever the user puts in place of its missing hosted models. The roster changes too."""
    seats = {seat.address: seat for seat in (*job.seats, job.judge) if seat}.values()
    infos = await asyncio.gather(*map(app.controller.council.describe, seats))
    for gone, info in zip(seats, infos, strict=True):
        if info.listed or (info.price and info.price.free):
            continue
        from council_tui.ui.dialogs import Choose
        from council_tui.ui.screens.model_picker import pick_models

        choice = await app.push_screen_wait(Choose(f"{gone.provider} does not list {gone.model}", _CHOICES))
        if choice == "keep":
            continue
        if not (chosen := choice and await pick_models(app, f"In place of {gone.model}")):
            return None
        job = _reseated(app, job, gone, chosen[0])
    return job


def _reseated(app: "CouncilApp", job: Job, gone: Seat, new: Seat) -> Job:
    def moved(seat: Seat) -> Seat:
        return replace(seat, provider=new.provider, model=new.model) if seat.address == gone.address else seat

    controller = app.controller
    controller.change_lineup(seats=tuple(map(moved, controller.lineup.seats)))
    if job.judge and job.judge.address == gone.address:
        controller.change_lineup(judge=new.address)
    return replace(job, seats=tuple(map(moved, job.seats)), judge=job.judge and moved(job.judge))
