"""What a Panel is doing, in one line. A judge's JSON is counted, never shown."""

import re

from council_tui.common.text import counted
from council_tui.engine.panel.result import PanelResult
from council_tui.engine.structured import REPAIR
from council_tui.engine.transcript import Exchange, Turn
from council_tui.ui.widgets.line import MUTED, Part

_BUSY = "$text-accent"
_LABEL = re.compile(r'"(?:Response )?([A-Z])"\s*:\s*\{')


def progress(exchange: Exchange) -> list[Part]:
    """Empty once there is a scoreboard and nothing is running."""
    result: PanelResult | None = exchange.result
    if not exchange.running:
        if result and result.ranking:
            return []
        why = result.notes if result and exchange.has_outcome else ()
        return [(why[0], "$text-warning") if why else ("Not judged.", MUTED)]
    turns = [turn for key, turn in exchange.turns.items() if key in exchange.used]
    if result is None:
        done = sum(turn.ok for turn in turns)
        return [(f"Answering blind: {done} of {len(exchange.job.seats)} done", MUTED)]
    speaking = [turn for turn in turns if turn.running]
    return [(_judging(speaking, result) if speaking else "Judging", _BUSY)]


def _judging(speaking: list[Turn], result: PanelResult) -> str:
    turn = speaking[0]
    name, state = turn.who.name, "" if turn.state == "writing" else f": {turn.state}"
    if turn.key.phase == "synthesis":
        return f"{name} is writing the answer{state}"
    how = "in reverse order" if turn.key.round == 2 else "without names"
    if result.review == "peers":
        return f"The seats are scoring each other {how}: {counted(len(speaking), 'seat')} to go"
    if not state:
        reached = max(len(set(_LABEL.findall(turn.text))), 1)
        state = f": {min(reached, result.answered)} of {result.answered}"
    task = "correcting its scores" if turn.key.phase.endswith(REPAIR) else f"scoring the answers {how}"
    return f"{name} is {task}{state}"
