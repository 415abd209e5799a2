"""Moving among the panes, and acting on the turn that one shows."""

from dataclasses import replace

from council_tui.common.errors import UsageError
from council_tui.engine.transcript import Turn
from council_tui.ui.app import CouncilApp
from council_tui.ui.rerunning import rerun
from council_tui.ui.screens.model_picker import pick_models


def switch_focus(app: CouncilApp, _: str) -> None:
    if app.main.scope == "prompt":
        app.main.stage.step(0)
    else:
        app.main.set_focus(app.main.prompt)


def zoom(app: CouncilApp, _: str) -> None:
    app.main.stage.zoomed = not app.main.stage.zoomed


def next_pane(app: CouncilApp, _: str) -> None:
    app.main.stage.step(1)


def previous_pane(app: CouncilApp, _: str) -> None:
    app.main.stage.step(-1)


def earlier(app: CouncilApp, _: str) -> None:
    app.controller.look_at(app.controller.place.neighbour(-1) or app.controller.place)


def later(app: CouncilApp, _: str) -> None:
    app.controller.look_at(app.controller.place.neighbour(1) or app.controller.place)


def page_up(app: CouncilApp, _: str) -> None:
    app.main.stage.pane.action_page_up()


def page_down(app: CouncilApp, _: str) -> None:
    app.main.stage.pane.action_page_down()


def stop_seat(app: CouncilApp, which: str) -> None:
    app.controller.council.stop_seat(turn_of(app, which).key.pid)


def reasoning(app: CouncilApp, _: str) -> None:
    pane = app.main.stage.pane
    if not (turn := turn_of(app, "")).reasoning:
        raise UsageError(
            f"{turn.who.name} sent no reasoning. Switch thinking on in its seat, if it can think."
        )
    pane.shows_reasoning = not pane.shows_reasoning


async def retry(app: CouncilApp, which: str) -> None:
    await _retry(app, turn_of(app, which))


async def swap(app: CouncilApp, which: str) -> None:
    turn = turn_of(app, which)
    if seats := await pick_models(app, f"In place of {turn.who.name}, for this question"):
        await _retry(app, turn, (turn.key.pid, seats[0].address))


async def _retry(app: CouncilApp, turn: Turn, *swaps: tuple[str, str]) -> None:
    if shown := app.controller.shown:
        # A repair or a follow-up belongs to the turn that needed it.
        pid, phase, number = turn.key
        own = (phase, f"{phase}_repair", phase.removesuffix("_repair"), "position")
        forget = [key for key in shown.turns if (key.pid, key.round) == (pid, number) and key.phase in own]
        await rerun(app, replace(shown.job, swaps=(*shown.job.swaps, *swaps)), forget)


def turn_of(app: CouncilApp, which: str) -> Turn:
    """The turn of the pane that a slash command names by digit or seat, or else of the active pane."""
    stage = app.main.stage
    named = (card for at, card in enumerate(stage.cards, 1) if which in (str(at), card.seat))
    card = next(named, None) if which else stage.pane.card
    if card is None or card.turn is None:
        raise UsageError("That is no seat's reply. Go to a seat's pane, or add its digit, as in /retry 2.")
    return card.turn
