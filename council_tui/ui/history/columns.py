"""A conversation's line in the history."""

from textual.content import Content

from council_tui.common.text import counted
from council_tui.sessions.index import Summary
from council_tui.sessions.wording import ending_word, local_time, modes_word, money
from council_tui.ui.widgets.line import MUTED
from council_tui.ui.widgets.rows import cell

_NAMES_FROM_WIDTH = 110
_TIME_FROM_WIDTH = 84
_FIGURES_FROM_WIDTH = 64


def heading(width: int) -> Content:
    return _laid_out("Date", "Mode", "Seats", "Cost", Content("Title"), width)


def line(summary: Summary, width: int, is_open: bool) -> Content:
    seats = ", ".join(summary.seats) if width >= _NAMES_FROM_WIDTH else str(len(summary.seats))
    ending = ending_word(summary.status)
    title = Content.assemble(
        ("current · " if is_open else "", "$text-accent"),
        (ending and f"{ending} · ", "$text-warning"),
        summary.title,
    )
    cost = money(summary.cost_usd, summary.cost_estimated)
    return _laid_out(local_time(summary.updated_at), modes_word(summary.modes), seats, cost, title, width)


def facts(summary: Summary) -> str:
    return " · ".join(filter(None, (counted(summary.questions, "question"), ", ".join(summary.seats))))


def resuming(summary: Summary) -> str:
    return f"council --resume {summary.id}"


def _laid_out(date: str, mode: str, seats: str, cost: str, title: Content, width: int) -> Content:
    date_width = 16 if width >= _TIME_FROM_WIDTH else 10
    seats_cell = cell(seats, 26, MUTED) if width >= _NAMES_FROM_WIDTH else cell(f"{seats:>5}", 5, MUTED)
    figures = (cell(mode, 13), seats_cell, cell(f"{cost:>8}", 9)) if width >= _FIGURES_FROM_WIDTH else ()
    start = Content(" ").join((cell(date[:date_width], date_width + 1, MUTED), *figures, Content()))
    return start + title.truncate(max(1, width - start.cell_length), ellipsis=True)
