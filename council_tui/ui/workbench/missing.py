"""Before a run: a model that is not there is fetched or replaced now, rather than failing in its pane."""

import asyncio
from collections.abc import Collection
from dataclasses import replace
from difflib import get_close_matches
from weakref import WeakKeyDictionary

from council_tui.common.errors import CouncilError
from council_tui.engine.job import Job
from council_tui.engine.modes import load_mode
from council_tui.engine.seating import retention_of
from council_tui.engine.seats import Seat
from council_tui.providers.embedded import folders
from council_tui.providers.embedded.download import unavailable_reason
from council_tui.providers.ollama import OllamaProvider
from council_tui.ui.app import CouncilApp
from council_tui.ui.screens.model_picker import pick_models
from council_tui.ui.workbench.ask_keys import AskKeys
from council_tui.ui.workbench.downloads import fetch
from council_tui.ui.workbench.wording import download_words

_SUGGESTION_SECONDS = 0.5
_run_anyway: WeakKeyDictionary[CouncilApp, set[str]] = WeakKeyDictionary()


async def ready_to_run(app: CouncilApp, job: Job, named: Collection[str] = ()) -> Job | None:
    """The job, with any models replaced, or None if the user backs out. Call it from a worker.

    `named` are the addresses on the command line: naming an embedded model there asks for its download.
    """
    anyway = _run_anyway.setdefault(app, set())
    settled = {*anyway, *(address for address in named if address.startswith("embedded/"))}
    while seat := await _first_missing(app, job, settled):
        match await _ask_about(app, seat):
            case None:
                return None
            case "a":
                anyway.add(seat.address)
                settled.add(seat.address)
            case "y" if await fetch(app, seat.provider, seat.model):
                settled.add(seat.address)
            case "r":
                job = await _replaced(app, job, seat)
    return job


async def _first_missing(app: CouncilApp, job: Job, settled: Collection[str]) -> Seat | None:
    async def is_missing(seat: Seat) -> bool:
        if seat.provider == "embedded" and (unavailable_reason() or folders.is_local(seat.model)):
            return False  # No download would help, and the seat's pane says what would.
        info = await app.controller.council.describe(seat)
        never_called = job.safe and retention_of(seat, info) == "30-days-required"
        return not (info.listed or never_called)

    cast = {seat.address: seat for seat in load_mode(job.mode).cast(job).values()}
    seats = [seat for address, seat in cast.items() if address not in settled]
    missing = await asyncio.gather(*map(is_missing, seats))
    return next((seat for seat, lacking in zip(seats, missing, strict=True) if lacking), None)


async def _ask_about(app: CouncilApp, seat: Seat) -> str | None:
    host, choices = app.controller.providers[seat.provider], {"r": "Replace it", "a": "Run anyway"}
    if seat.provider == "embedded":
        title, text = "A model is not downloaded", download_words(seat.model)
        choices = {"y": "Download it", "r": "Replace it"}
    elif isinstance(host, OllamaProvider) and host.endpoint.host != "ollama.com":
        title = "A model is not installed"
        text = f"{seat.provider} at {host.endpoint.place} has no {seat.model}.{await _suggestion(app, seat)}"
        choices = {"y": f"Pull {seat.model}"} | choices
    else:
        title = "A model is not listed"
        text = (
            f"{seat.provider} does not list {seat.model}.{await _suggestion(app, seat)} "
            "It may have been retired, though a list can be incomplete."
        )
    return await app.push_screen_wait(AskKeys(title, text, choices))


async def _suggestion(app: CouncilApp, seat: Seat) -> str:
    try:
        async with asyncio.timeout(_SUGGESTION_SECONDS):
            known = await app.controller.providers[seat.provider].models()
    except (CouncilError, TimeoutError):
        return ""
    nearest = get_close_matches(seat.model, [info.id.removesuffix(":latest") for info in known], n=1)
    # Not a question, or `y` would seem to answer it.
    return f" The nearest that it has is {nearest[0]}." if nearest else ""


async def _replaced(app: CouncilApp, job: Job, old: Seat) -> Job:
    """Another model takes its every place, in the lineup too. Each seat keeps its persona and options."""
    if not (picked := await pick_models(app, f"Replace {old.address}")):
        return job
    new, lineup = picked[0], app.controller.lineup

    def swapped(seat: Seat) -> Seat:
        return replace(seat, provider=new.provider, model=new.model) if seat.address == old.address else seat

    renamed = {seat.label: swapped(seat).label for seat in lineup.seats} | {old.address: new.address}
    roles = {role: getattr(lineup, role) for role in ("judge", "oracle", "oracle_on_request")}
    app.controller.change_lineup(
        seats=[*map(swapped, lineup.seats)],
        **{role: renamed[name] for role, name in roles.items() if renamed.get(name, name) != name},
    )
    return replace(
        job,
        seats=tuple(map(swapped, job.seats)),
        judge=job.judge and swapped(job.judge),
        oracle=job.oracle and swapped(job.oracle),
    )
