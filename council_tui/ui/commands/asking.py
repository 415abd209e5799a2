"""Sending a question, and stopping or continuing its run."""

from dataclasses import replace

from council_tui.common.errors import CouncilError, UsageError
from council_tui.engine.job import Job
from council_tui.engine.transcript import Transcript
from council_tui.ui.app import CouncilApp
from council_tui.ui.modes import view_of
from council_tui.ui.rerunning import rerun
from council_tui.ui.slash import addressee, parse_command
from council_tui.ui.workbench.first_start import offer
from council_tui.ui.workbench.missing import ready_to_run

_PARTICULARS = ("context", "claim", "options", "resolve_by", "user_score")


def send(app: CouncilApp, _: str) -> None:
    app.main.prompt.submit()


def newline(app: CouncilApp, _: str) -> None:
    app.main.prompt.insert("\n")


async def submit(app: CouncilApp, text: str) -> None:
    """Act on what was typed. Whatever gets no answer goes back into the prompt."""
    app.withdraw("error")  # It was about something that was tried before.
    try:
        if command := parse_command(text):
            app.do(*command)
        elif not await _ask(app, text):
            app.main.prompt.give_back(text)
    except CouncilError:
        app.main.prompt.give_back(text)
        raise


async def _ask(app: CouncilApp, text: str) -> bool:
    controller = app.controller
    if controller.council.busy:
        raise UsageError(f"The council is still answering. Wait, or stop it with {app.keymap.short('stop')}.")
    if controller.activity:
        raise UsageError(f"Not sent yet. {controller.activity}")
    if not controller.lineup.seats:
        await offer(app, asked=True)
        if not controller.lineup.seats:
            return False
    seat, question = addressee(text, controller.lineup.seats)
    alone = {"seats": (replace(seat, enabled=True),), "mode": "roundtable"} if seat else {}
    asked = controller.job(question, **alone)
    # A form comes before anything that waits on a host, so that it is there for the next key.
    prepare = view_of(asked.mode).prepare
    prepared = await prepare(app, asked) if prepare else asked
    if prepared is None or (job := await _ready(app, prepared)) is None:
        return False
    await controller.run(job)
    exchange = controller.council.transcript.by_job_id.get(job.id)
    return exchange is not None and any(turn.text for turn in exchange.turns.values())


async def _ready(app: CouncilApp, job: Job) -> Job | None:
    return await ready_to_run(app, job, named=app.controller.named)


def stop(app: CouncilApp, _: str) -> None:
    app.controller.council.cancel()
    app.workers.cancel_group(app, "activity")


async def carry_on(app: CouncilApp, _: str) -> None:
    if shown := app.controller.shown:
        await rerun(app, shown.job, shown.obstacles)


async def again(app: CouncilApp, _: str) -> None:
    """The same question with the lineup as it now is, and without the earlier answers to sway it."""
    if shown := app.controller.shown:
        old = shown.job
        new = app.controller.job(old.question)
        particulars = {key: getattr(old, key) for key in _PARTICULARS}
        if job := await _ready(app, replace(new, repeats=old.repeats or old.id, **particulars)):
            await app.controller.run(job)


def reword(app: CouncilApp, _: str) -> None:
    if shown := app.controller.shown:
        app.main.prompt.set_text(shown.job.question)
        app.main.set_focus(app.main.prompt)


def new(app: CouncilApp, _: str) -> None:
    app.controller.open(Transcript())
    app.main.stage.zoomed = False
    app.main.set_focus(app.main.prompt)
