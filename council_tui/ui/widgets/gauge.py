"""The convergence gauge: the least similar pair against the threshold, the trend and the camps."""

from rich.cells import cell_len

from council_tui.engine.convergence.measure import THRESHOLD
from council_tui.engine.convergence.standings import Camp, DebateResult
from council_tui.ui.widgets.line import MUTED, Part, shortened

_EIGHTHS = " ▏▎▍▌▋▊▉█"
_HEIGHTS = "▁▂▃▄▅▆▇█"
_ONE_LINE_WIDTH = 125
_IN_WORDS_WIDTH = 76
_LONG_BAR_WIDTH = 56
_LEAST_CAMP_WIDTH = 14


def gauge(result: DebateResult, page: int, width: int) -> list[Part]:
    shown = result.rounds[min(page, len(result.rounds)) - 1]
    value = shown.similarity
    colour = "$text-success" if shown.converged else "$text-warning"
    bar = _bar(value or 0, 21 if width >= _LONG_BAR_WIDTH else 8)
    in_words = width >= _IN_WORDS_WIDTH
    mark = round(len(bar) * THRESHOLD)
    trend = "".join(
        _HEIGHTS[round(each.similarity * 7)] for each in result.rounds if each.similarity is not None
    )
    parts = [
        (f"Round {shown.round}/{result.most_rounds}  ", "bold"),
        ("Agreement " * in_words, MUTED),
        *((cell, MUTED if cell == "░" else colour) for cell in bar[:mark]),
        ("┃", "bold"),
        *((cell, MUTED if cell == "░" else colour) for cell in bar[mark:]),
        (f" {'—' if value is None else score(value)}", f"bold {colour}"),
        (f" of {THRESHOLD:.3f}{' needed' * in_words}  ", MUTED),
        (trend, colour),
    ]
    if width >= _ONE_LINE_WIDTH:
        return [*parts, ("   ", ""), *_tally(shown.camps, width - 3 - sum(len(text) for text, _ in parts))]
    return [*parts, ("\n", ""), *_tally(shown.camps, width)]


def score(similarity: float) -> str:
    """Two places, or three where two would put it on the wrong side of the threshold."""
    return f"{int(similarity * 1000) / 1000:.3f}" if 0.61 <= similarity < 0.62 else f"{similarity:.2f}"


def _bar(value: float, cells: int) -> str:
    whole, part = divmod(round(value * cells * 8), 8)
    return ("█" * whole + _EIGHTHS[part].strip()).ljust(cells, "░")


def _tally(camps: tuple[Camp, ...], width: int) -> list[Part]:
    if not camps:
        return [("Waiting for the first position", MUTED)]
    fitting = camps[: max(1, (width - 8) // _LEAST_CAMP_WIDTH)]
    more = f" · {len(camps) - len(fitting)} more" if len(fitting) < len(camps) else ""
    left = width - len(more)
    parts: list[Part] = []
    for place, camp in enumerate(fitting):
        before, count = " · " if place else "", f" ×{len(camp.pids)}"
        label = shortened(camp.label, left // (len(fitting) - place) - len(before + count))
        parts += [(before, MUTED), (label, "" if camp.position else "italic"), (count, "bold")]
        left -= cell_len(before + label + count)
    return [*parts, (more, MUTED)]
