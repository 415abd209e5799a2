"""Putting a saved conversation on the main screen. Nothing here calls a model."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace

from council_tui.common.errors import CouncilError, StorageError
from council_tui.common.text import one_line
from council_tui.engine.seats import named_apart
from council_tui.sessions.loading import Session, load_session, open_session
from council_tui.sessions.locks import is_locked
from council_tui.ui.app import CouncilApp
from council_tui.ui.dialogs import Confirm
from council_tui.ui.history.lineup import lineup_of

_FOLLOW_SECONDS = 0.5
_FOLLOWING = "This run is still going in another council, and is followed here."


async def offer(app: CouncilApp, session_id: str) -> None:
    """Ask whether to take up a conversation that the last app was interrupted in."""
    try:
        session = await asyncio.to_thread(open_session, session_id)
    except CouncilError:
        return  # It has been deleted since.
    occupied = app.controller.shown or app.controller.council.busy or app.screen is not app.main
    if occupied or not session.interrupted:
        return
    asked = one_line(session.last_run.job.question[:2000], 200)
    question = (
        f"Your last run was interrupted:\n\n{asked}\n\nWhat was said is saved. Opening it calls no model."
    )
    if await app.push_screen_wait(Confirm(question, yes="Resume")):
        resume(app, session)
    else:
        app.tell(f"It stays in the history: {app.keymap.short('history')}.")


async def open_by_id(app: CouncilApp, session_id: str) -> None:
    session = await asyncio.to_thread(open_session, session_id)
    if app.controller.council.busy:
        stop = app.keymap.short("stop")
        raise CouncilError(f"The council is still answering. Wait, or stop it with {stop}, and try again.")
    resume(app, session)


def resume(app: CouncilApp, session: Session, *, reseat: bool = True) -> None:
    controller, exchanges = app.controller, session.transcript.exchanges
    app.workers.cancel_group(app, "activity")
    _show(app, session)
    if session.interrupted:
        controller.look_at(replace(controller.place, index=exchanges.index(session.last_run)))
    if reseat:
        # For this conversation only: the remembered roster stays, and undo brings it back.
        lineup = lineup_of(session.transcript, controller.lineup)
        if lineup.seats != controller.lineup.seats:
            controller.earlier_rosters.append(controller.lineup.seats)
        controller.lineup = replace(lineup, seats=named_apart(lineup.seats))
        controller.look_up_seats()
    controller.safe |= exchanges[-1].job.safe
    app.main.prompt.sent = [*dict.fromkeys(each.job.question for each in exchanges)]
    app.main.stage.zoomed = False
    app.main.prompt.focus()

    if is_locked(session.path):
        app.run_worker(_follow(app, session), group="activity")
    elif session.warning:
        app.tell(session.warning, "warning")


def _show(app: CouncilApp, session: Session) -> None:
    app.controller.open(session.transcript)
    if app.keeper.log:
        app.keeper.log.go_on_with(session)


async def _follow(app: CouncilApp, session: Session) -> None:
    """A dropped link can leave the old app running. Continuing here too would pay for its calls twice."""
    controller = app.controller
    controller.activity, controller.run_started = _FOLLOWING, time.monotonic()

    def still_wanted() -> bool:
        return controller.council.transcript is session.transcript and not controller.council.busy

    def show(newer: Session) -> Session:
        place = controller.place
        _show(app, newer)
        controller.look_at(replace(place, transcript=newer.transcript))
        return newer

    try:
        while still_wanted() and is_locked(session.path):
            newer = await asyncio.to_thread(load_session, session.path, live=True)
            if still_wanted() and (session.interrupted or newer.size != session.size):
                session = show(newer)
            controller.changed()
            await asyncio.sleep(_FOLLOW_SECONDS)
    except StorageError as error:
        app.tell(str(error), "error")
    finally:
        if controller.activity == _FOLLOWING:
            controller.activity = ""
        if still_wanted() and app.return_code is None:
            with suppress(StorageError):
                show(load_session(session.path))
        controller.changed()
