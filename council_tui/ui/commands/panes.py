"""Moving among the panes, and acting on the turn that one shows."""

from dataclasses import replace

from council_tui.common.errors import UsageError
from council_tui.common.text import markdown_table, markdown_text
from council_tui.common.validation import fields_of, to_json
from council_tui.engine.prompts import paragraphs
from council_tui.engine.transcript import Turn
from council_tui.ui.app import CouncilApp
from council_tui.ui.screens.model_picker import pick_models
from council_tui.ui.screens.reader import Reader
from council_tui.ui.turn_words import cost_words, state_word

_SAMPLING = ("temperature", "top_p", "seed", "think", "keep_alive")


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
    app.controller.council.stop_seat(_turn(app, which).key.pid)


def reasoning(app: CouncilApp, _: str) -> None:
    pane = app.main.stage.pane
    if not (turn := _turn(app, "")).reasoning:
        raise UsageError(
            f"{turn.who.name} sent no reasoning. Switch thinking on in its seat, if it can think."
        )
    pane.shows_reasoning = not pane.shows_reasoning


async def retry(app: CouncilApp, which: str) -> None:
    await _retry(app, _turn(app, which))


async def swap(app: CouncilApp, which: str) -> None:
    turn = _turn(app, which)
    if seats := await pick_models(app, f"In place of {turn.who.name}, for this question"):
        await _retry(app, turn, (turn.key.pid, seats[0].address))


def sent(app: CouncilApp, which: str) -> None:
    turn = _turn(app, which)
    if (request := turn.request) is None:
        raise UsageError("Nothing was sent for this turn since the app started. Retry the seat to see it.")
    settings = {key: value for key, value in fields_of(request.seat).items() if key in _SAMPLING}
    settings |= {"reply limit": request.max_tokens, "context size": request.context}
    sections = {
        f"To {request.seat.address} at {turn.who.host}": ", ".join(
            f"{key} {value}" for key, value in settings.items() if value is not None
        ),
        "System message": request.system,
        "PDFs": ", ".join(pdf.name for pdf in request.pdfs),
        "User message": request.prompt,
        "Schema": to_json(request.schema) if request.schema else "",
    }
    text = paragraphs(*(f"── {title} ──\n{body}" for title, body in sections.items() if body))
    app.push_screen(Reader(f"What {turn.who.name} was sent", text, plain=True))


def compare(app: CouncilApp, _: str) -> None:
    if shown := app.controller.shown:
        head = ("Seat", "Turn", "State", "In", "Out", "Tok/s", "First", "Load", "Total", "Cost")
        rows = [_figures(turn, app.controller.place.pages > 1) for turn in shown.turns.values()]
        kept = [column for column in range(len(head)) if any(row[column] for row in rows)] or [0]
        table = markdown_table([head[at] for at in kept], ([row[at] for at in kept] for row in rows))
        legend = "*In and Out are tokens. First (token), Load and Total are seconds.*"
        app.push_screen(Reader("This run", paragraphs(table, legend, *map(markdown_text, shown.notices))))


def _figures(turn: Turn, in_rounds: bool) -> list[str]:
    step = f"{turn.key.phase} {turn.key.round}" if in_rounds else turn.key.phase
    measured = [""] * 6
    if ending := turn.ending:
        timing = ending.timing
        counts = (ending.usage.prompt_tokens, ending.usage.output_tokens, timing.tokens_a_second)
        measured = [f"{count:,.0f}" if count else "" for count in counts]
        measured += [
            f"{each:.1f}" if each else "" for each in (timing.first_token, timing.load, timing.total)
        ]
    return [turn.who.name, step, "" if turn.ok else state_word(turn), *measured, cost_words(turn)]


async def _retry(app: CouncilApp, turn: Turn, *swaps: tuple[str, str]) -> None:
    if shown := app.controller.shown:
        # A repair or a follow-up belongs to the turn that needed it.
        pid, phase, number = turn.key
        own = (phase, f"{phase}_repair", phase.removesuffix("_repair"), "position")
        forget = [key for key in shown.turns if (key.pid, key.round) == (pid, number) and key.phase in own]
        await app.controller.run(replace(shown.job, swaps=(*shown.job.swaps, *swaps)), forget)


def _turn(app: CouncilApp, which: str) -> Turn:
    """The turn of the pane that a slash command names by digit or seat, or else of the active pane."""
    stage = app.main.stage
    named = (card for at, card in enumerate(stage.cards, 1) if which in (str(at), card.seat))
    card = next(named, None) if which else stage.pane.card
    if card is None or card.turn is None:
        raise UsageError("That is no seat's reply. Go to a seat's pane, or add its digit, as in /retry 2.")
    return card.turn
