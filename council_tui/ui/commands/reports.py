"""Pages about the run on show: its question, what a seat was sent, and each seat's figures."""

from rich.cells import cell_len

from council_tui.common.errors import UsageError
from council_tui.common.text import markdown_table
from council_tui.common.validation import fields_of, to_json
from council_tui.engine.prompts import paragraphs
from council_tui.engine.transcript import Turn
from council_tui.ui.app import CouncilApp
from council_tui.ui.cards import set_apart
from council_tui.ui.commands.panes import turn_of
from council_tui.ui.screens.reader import Reader, text_width
from council_tui.ui.turn_words import cost_words, state_word

_SAMPLING = ("temperature", "top_p", "seed", "think", "keep_alive")
_SPARED_IN_ORDER = ("Load", "In", "First", "Out", "Tok/s")
_PHASES = {"lead": "draft", "worker": "review", "synthesis": "final"}
_DIVIDER_WIDTH = 3
_LEAST_WORDS_WIDTH = 18


def question(app: CouncilApp, _: str) -> None:
    if shown := app.controller.shown:
        job, ending = shown.job, shown.done.message if shown.done else ""
        sections = {
            "Context": job.context,
            "Claim": getattr(shown.result, "claim", job.claim),
            "Attached": "\n".join(each.summary for each in job.documents),
            "Your remarks": "\n".join(f"Before round {number}: {text}" for number, text in job.remarks),
            "Notes on this run": "\n".join(filter(None, (ending, *app.controller.notices))),
        }
        app.push_screen(Reader("The question", paragraphs(job.question, _titled(sections)), plain=True))


def sent(app: CouncilApp, which: str) -> None:
    turn = turn_of(app, which)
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
    app.push_screen(Reader(f"What {turn.who.name} was sent", _titled(sections), plain=True))


def _titled(sections: dict[str, str]) -> str:
    return paragraphs(*(f"── {title} ──\n{body}" for title, body in sections.items() if body))


def compare(app: CouncilApp, _: str) -> None:
    if not (shown := app.controller.shown) or not shown.turns:
        raise UsageError("No seat has been called yet, so there is nothing to compare.")
    steps = {(key.phase, key.round) for key in shown.turns}
    rounds = len({number for _, number in steps}) > 1
    rows = [
        {"Seat": turn.who.name, "Settings": set_apart(turn.who.seat, shown.job.seats)}
        | _figures(turn, len(steps) > 1, rounds)
        for turn in shown.turns.values()
    ]
    head = [title for title in rows[0] if any(row[title] for row in rows)]
    needs = {
        title: min(max(cell_len(title), *(cell_len(row[title]) for row in rows)), _LEAST_WORDS_WIDTH)
        for title in head
    }
    for spared in _SPARED_IN_ORDER:
        if sum(needs[title] + _DIVIDER_WIDTH for title in head) - _DIVIDER_WIDTH > text_width(app):
            head = [title for title in head if title != spared]
    legend = "In and Out are tokens. First (token), Load and Total are seconds."
    if hidden := [title for title in needs if title not in head]:
        legend += f" A wider window also shows {', '.join(hidden)}."
    table = markdown_table(head, ([row[title] for title in head] for row in rows))
    app.push_screen(Reader("This run", paragraphs(table, f"*{legend}*")))


def _figures(turn: Turn, with_phase: bool, with_round: bool) -> dict[str, str]:
    phase = _PHASES.get(turn.key.phase, turn.key.phase.replace("_", " "))
    step = (phase * with_phase, str(turn.key.round) * with_round)
    counts: dict[str, float | None] = dict.fromkeys(("In", "Out", "Tok/s"))
    seconds: dict[str, float | None] = dict.fromkeys(("First", "Load", "Total"))
    if ending := turn.ending:
        usage, timing = ending.usage, ending.timing
        counts = {"In": usage.prompt_tokens, "Out": usage.output_tokens, "Tok/s": timing.tokens_a_second}
        seconds = {"First": timing.first_token, "Load": round(timing.load or 0, 1), "Total": timing.total}
    return {
        "Turn": " ".join(filter(None, (*step, "" if state_word(turn) == "done" else state_word(turn)))),
        **{title: f"{count:,.0f}" if count else "" for title, count in counts.items()},
        **{title: f"{each:.1f}" if each else "" for title, each in seconds.items()},
        "Cost": cost_words(turn),
    }
