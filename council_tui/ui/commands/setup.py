"""Choosing the mode and its options."""

from dataclasses import replace
from typing import Any

from council_tui.common.errors import UsageError
from council_tui.engine.job import DEFAULT_ROUNDS
from council_tui.engine.modes import MODES, check_mode
from council_tui.engine.seats import Seat
from council_tui.settings.catalogue import DOMAINS, RUBRICS
from council_tui.settings.lineup import DEFAULT_DOMAIN, DEFAULT_RUBRIC, Lineup
from council_tui.ui.app import CouncilApp
from council_tui.ui.screens.form import Form, Row

_SWITCH = ("no", "yes")
_ABOUT = {
    "rounds": "The debate ends sooner if the seats agree, or if nobody moves.",
    "judge": "The chair writes the final answer, without knowing who said what.",
    "review": "The chair scores every answer, or each seat scores the others'.",
    "rubric": "The criteria that each answer is scored on.",
    "both_orders": "Score again with the answers reversed, as judges can favour the first.",
    "domain": "The field of the decision. Each has its own voices.",
    "oracle": "A further model that reads all the voices, and may overrule them.",
    "max_tokens": "The most tokens in one reply, in every mode. Fewer is faster.",
    "send_pdf": "Seats at OpenAI and Anthropic get the file itself, not just its text.",
}


def switch_mode(app: CouncilApp, name: str) -> None:
    modes = [*MODES]
    following = modes[(modes.index(app.controller.lineup.mode) + 1) % len(modes)]
    app.controller.change_lineup(mode=check_mode(name.lower()) if name else following)


def mode_names(begun: str) -> list[str]:
    return [mode for mode in MODES if mode.startswith(begun)]


def toggle_safe(app: CouncilApp, _: str) -> None:
    controller = app.controller
    controller.safe = not controller.safe
    controller.change_lineup(safe=controller.safe)
    on = "Safe mode is on: no seat whose retention is required or unknown will be called."
    app.tell(on if controller.safe else "Safe mode is off.")


async def options(app: CouncilApp, _: str) -> None:
    lineup = app.controller.lineup

    def build(values: dict[str, str]) -> dict[str, Any]:
        changes: dict[str, Any] = {key: _value(key, text) for key, text in values.items()}
        # Making a job checks every value, and a stand-in seat lets that work on an empty roster.
        replace(lineup, **changes, seats=(*lineup.seats[:15], Seat("any", "model"))).job("?")
        return changes

    form = Form(f"{lineup.mode.title()} options", _rows(lineup), build)
    if changes := await app.push_screen_wait(form):
        app.controller.change_lineup(**changes)


def _rows(lineup: Lineup) -> list[Row]:
    seat = "a seat's name, or provider/model"
    of_mode = {
        "debate": [Row("rounds", "Most rounds", str(lineup.rounds or DEFAULT_ROUNDS))],
        "panel": [
            Row("judge", "Chair", lineup.judge or "", f"the first seat; or {seat}"),
            Row("review", "Scored by", lineup.review or "chair", choices=("chair", "peers")),
            Row("rubric", "Rubric", lineup.rubric or DEFAULT_RUBRIC, choices=[*RUBRICS.paths()]),
            Row("both_orders", "Both orders", _SWITCH[bool(lineup.both_orders)], choices=_SWITCH),
        ],
        "decision": [
            Row("domain", "Domain", lineup.domain or DEFAULT_DOMAIN, choices=[*DOMAINS.paths()]),
            Row("oracle", "Oracle", lineup.oracle or "", f"none; or {seat}"),
        ],
    }
    rows = [
        *of_mode.get(lineup.mode, []),
        Row(
            "max_tokens", "Reply limit", str(lineup.max_tokens or ""), "2,048 tokens, and more for reasoning"
        ),
        Row("send_pdf", "Send PDFs whole", _SWITCH[bool(lineup.send_pdf)], choices=_SWITCH),
    ]
    return [replace(row, about=_ABOUT[row.key]) for row in rows]


def _value(key: str, text: str) -> object:
    if key in ("both_orders", "send_pdf"):
        return text == "yes"
    if key in ("rounds", "max_tokens") and text:
        if not (digits := text.replace(",", "")).isdecimal() or len(digits) > 9:
            raise UsageError(f"'{text[:20]}' is not a whole number. Write digits, or leave it empty.")
        return int(digits)
    return text or None
