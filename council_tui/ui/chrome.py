"""The lines around the panes, each made from the app's state."""

import time
from decimal import Decimal

from rich.cells import cell_len
from textual.geometry import Size

from council_tui.common.text import one_line
from council_tui.engine.modes import MODES
from council_tui.engine.prices import dollars
from council_tui.engine.transcript import live_cost, total
from council_tui.ui.controller import Controller
from council_tui.ui.widgets.line import KEY, MUTED, Part, as_many_as_fit, shortened, width_of, wrapped

_TALL = 32
_READ_ALL: Part = (" /question", KEY)


def header(controller: Controller, width: int) -> list[Part]:
    current = controller.lineup.mode
    chosen = (f"[{current.title()}]", "bold $text-accent")
    modes = [chosen if mode == current else (f" {mode.title()} ", MUTED) for mode in MODES]
    status = _status(controller)
    needed = width_of(status[0]) + 1
    choices = ([("council ", "bold $text-primary"), *modes], modes)
    whole = sum(width_of(each) + 3 for each in status)
    left = choices[0] if width_of(choices[0]) + whole <= width else modes
    left = left if width_of(left) + needed <= width else [chosen]
    right = as_many_as_fit(status, width - width_of(left) - 1, " · ")
    return [*left, (" " * (width - width_of(left) - width_of(right)), ""), *right]


def _status(controller: Controller) -> list[list[Part]]:
    transcript, allowance = controller.council.transcript, controller.council.gate.allowance
    cost = total((transcript.cost_usd, *map(live_cost, transcript.speaking.values())))
    infos = [controller.infos.get(seat.address) for seat in controller.lineup.seats if seat.enabled]
    if cost is None:
        money = ("cost unknown", "$text-warning")
    elif cost:
        rough = transcript.speaking or any(each.cost_estimated for each in transcript.exchanges)
        money = (("~" if rough else "") + dollars(cost), "$text-warning")
    else:
        free = infos and all(info and info.price and info.price.free for info in infos)
        money = ("$0.00 free" if free else "$0.00", MUTED)
    status = [money]
    if controller.safe:
        status.append(("safe", "$text-success"))
    if allowance and allowance.left is not None:
        status.append((f"{dollars(max(allowance.left, Decimal(0)))} allowed", MUTED))
    if controller.predictions_due:
        status.append((f"{controller.predictions_due} due", "$text-accent"))
    if shown := controller.shown:
        seconds = shown.done.seconds if shown.done else time.monotonic() - controller.run_started
        status.append((clock(seconds), MUTED))
    return [[part] for part in status]


def clock(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"


def question(controller: Controller, room: Size) -> list[Part]:
    if (shown := controller.shown) is None:
        return []
    count = len(controller.council.transcript.exchanges)
    where = f"{controller.place.number}/{count} " if count > 1 else ""
    mode = f"{shown.job.mode.title()}: " if shown.job.mode != controller.lineup.mode else ""
    rows = 3 if room.height >= _TALL else 1
    text = one_line(shown.job.question[: room.width * rows * 4])
    return [(where + mode, MUTED), *_at_most([(text, "bold")], room.width - len(where + mode), rows)]


def notes(controller: Controller, room: Size) -> list[Part]:
    """What the user must know of the run on show, and what is attached for the next."""
    said: list[Part] = []
    if shown := controller.shown:
        if shown.done and shown.done.message:
            said.append(
                (shown.done.message, "$text-error" if shown.done.status == "failed" else "$text-warning")
            )
        if shown.has_outcome and shown.result.answered < shown.result.asked:
            said.append((f"{shown.result.attendance}.", "$text-warning"))
        if controller.notices:
            said.append((" ".join(controller.notices), "$text-warning"))
    parts = _at_most(said, room.width, 5 if room.height >= _TALL else 3)
    attached = "; ".join(each.summary for each in controller.documents)
    for text, style in ((attached and f"Attached: {attached}", MUTED), (controller.activity, "$text-accent")):
        if text:
            parts.append(("\n" * bool(parts) + text, style))
    return parts


def _at_most(said: list[Part], width: int, rows: int) -> list[Part]:
    """Each part wrapped on lines of its own. If there are too many, the last says where to read them all."""
    width = max(width, 2 * len(_READ_ALL[0]))
    lines = [(line, style) for text, style in said for line in wrapped(text, width)]
    if cut := len(lines) > rows:
        (text, style), following = lines[rows - 1], lines[rows][0]
        lines[rows - 1 :] = [(shortened(f"{text} {following}", width - cell_len(_READ_ALL[0])), style)]
    return [("\n" * bool(row) + text, style) for row, (text, style) in enumerate(lines)] + [_READ_ALL] * cut
