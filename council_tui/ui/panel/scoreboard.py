"""The scoreboard above the panes: a row for each answer, best first."""

from collections.abc import Mapping, Sequence

from rich.cells import cell_len, set_cell_size

from council_tui.engine.panel.ranking import Placing
from council_tui.engine.panel.result import PanelResult
from council_tui.engine.rubrics import TOP_SCORE
from council_tui.ui.widgets.line import MUTED, Part, as_many_as_fit, shortened, shortened_name, width_of

_WIDE = 100
_MOST_ROWS, _MOST_WIDE_ROWS = 4, 8
"""The panes need the height. Their Reasons pane has every row."""
_LEAST_NAME_WIDTH, _MOST_NAME_WIDTH = 16, 28
_LEAST_REASON_WIDTH = 24
_GAP = _LABEL_WIDTH = 2
_OWN_MODEL = "*"
_WEAK, _STRONG = 0.4 * TOP_SCORE, 0.8 * TOP_SCORE


def scoreboard(
    result: PanelResult, doing: Sequence[Part], width: int, settings: Mapping[str, str]
) -> list[Part]:
    """`doing` is the work in progress, if any. It takes the place of the byline.

    `settings` has, by pid, what tells a seat from the others on its model.
    """
    rows = result.ranking[: _MOST_WIDE_ROWS if width >= _WIDE else _MOST_ROWS]
    total_width = max(len(_total(each, result)) for each in rows) + _GAP
    seat_width = min(max(cell_len(each.name) + each.own_model for each in rows), _MOST_NAME_WIDTH)
    seat_width = max(seat_width, len("Seat"))
    settings_width = min(max(len(settings.get(each.pid, "")) for each in rows), width // 4)
    settings_width += _GAP * bool(settings_width)
    free = width - _LABEL_WIDTH - total_width - settings_width
    columns = _columns(result, free - min(seat_width, _LEAST_NAME_WIDTH))
    left = free - sum(columns.values())
    seat_width = max(min(seat_width, left), 2)
    reason_width = left - seat_width - _GAP
    with_reasons = reason_width >= _LEAST_REASON_WIDTH and result.review == "chair"

    headings = "".join(
        _right(shortened(result.criteria[key], room - _GAP), room) for key, room in columns.items()
    )
    head = f"  {set_cell_size('Seat', seat_width + settings_width)}{headings}{_right('Total', total_width)}"
    parts = _headline(result, doing, len(result.ranking) - len(rows), width)
    parts.append((f"\n{head}{'  Reason' * with_reasons}", MUTED))
    for each in rows:
        mark = _OWN_MODEL * each.own_model
        name = set_cell_size(shortened_name(each.name, seat_width - len(mark)) + mark, seat_width)
        parts += [(f"\n{each.label} ", "bold"), (name, f"seat:{each.name}")]
        apart = shortened(f"  {settings.get(each.pid, '')}", settings_width)
        parts.append((set_cell_size(apart, settings_width), MUTED))
        parts += (
            (_right(_number(each.scores[key]), room), _style(each.scores[key]))
            for key, room in columns.items()
        )
        parts.append((_right(_total(each, result), total_width), "bold"))
        if with_reasons:
            parts.append((f"  {shortened(each.reviews[0].reason, reason_width)}", MUTED))
    return parts


def _headline(result: PanelResult, doing: Sequence[Part], hidden: int, width: int) -> list[Part]:
    ranking = [(result.order, "bold $text-primary")]
    if doing:
        return [*ranking, (" · ", MUTED), *doing]
    scorer = "peers" if result.review == "peers" else shortened(result.scorers[0], _MOST_NAME_WIDTH)
    own = any(each.own_model for each in result.ranking)
    flips = ", ".join("/".join(pair) for pair in result.flipped)
    facts = (
        (f"scored by {scorer}", MUTED),
        (f"{_OWN_MODEL} the scorer's own model" * own, "$text-warning"),
        (f"{hidden} more in Reasons" * bool(hidden), MUTED),
        (f"{flips} flipped", "$text-warning") if flips else ("both orders" * (result.passes > 1), MUTED),
    )
    groups = [ranking, *([fact] for fact in facts if fact[0])]
    return as_many_as_fit(groups, max(width, width_of(ranking)), " · ")


def _columns(result: PanelResult, room: int) -> dict[str, int]:
    """Each criterion's width. The longest headings give way first, and at last all the columns."""
    least = max(len(_number(score)) for each in result.ranking for score in each.scores.values())
    names = {key: cell_len(name) for key, name in result.criteria.items()}
    for most in range(max(*names.values(), 4), 3, -1):
        widths = {key: max(min(name, most), least) + _GAP for key, name in names.items()}
        if sum(widths.values()) <= room:
            return widths
    return {}


def _total(placing: Placing, result: PanelResult) -> str:
    return f"{_number(placing.total)}/{result.top_total}"


def _number(score: float) -> str:
    return f"{score:g}"


def _style(score: float) -> str:
    return "$text-success" if score >= _STRONG else "$text-error" if score < _WEAK else ""


def _right(text: str, width: int) -> str:
    return " " * (width - cell_len(text)) + text
