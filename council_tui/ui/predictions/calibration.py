"""The calibration plot: what a forecaster said, against how often it came true."""

from collections.abc import Sequence

from textual.content import Content
from textual.widget import Widget

from council_tui.common.text import counted, one_line
from council_tui.predictions.report import Standing
from council_tui.predictions.scoring import BANDS, Band

FEW = 5
AXIS = len("100%┤")
LINES_AROUND_THE_GRID = 6


class Calibration(Widget):
    DEFAULT_CSS = "Calibration { padding: 0 1; text-wrap: nowrap; text-overflow: clip; }"

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self._bands: Sequence[Band] = ()

    def show(self, standing: Standing) -> None:
        self.border_title = Content(f"Calibration: {one_line(standing.label.removeprefix('└ '), 60)}")
        self.border_subtitle = counted(standing.score.n, "prediction") if standing.score else ""
        self._bands = standing.score.calibration if standing.score else ()
        self.refresh()

    def render(self) -> Content:
        return plot(self._bands, *self.size)


def plot(bands: Sequence[Band], width: int, height: int) -> Content:
    """A point for each band of scores. A well calibrated forecaster's points lie on the diagonal."""
    # With an even number of steps, 50 falls exactly on a line and on a column.
    across, up = (width - AXIS - 1) // 2 * 2, (height - LINES_AROUND_THE_GRID - 1) // 2 * 2
    if across < 20 or up < 4:
        return Content.styled("No room to draw.", "$text-muted")

    grid: list[list[str | tuple[str, str]]] = [[" "] * (across + 1) for _ in range(up + 1)]
    for y in range(up + 1):
        grid[y][round(y / up * across)] = ("·", "$text-muted")
    for band in bands:
        point = ("●" if band.n >= FEW else "○", "bold $text-accent")
        grid[round(band.came_true / 100 * up)][round(band.said / 100 * across)] = point

    marks = {round(up * share / 100): share for share in range(0, 101, 50 if up % 4 else 25)}
    lines = [Content.styled("Came true", "$text-muted")]
    for y in reversed(range(up + 1)):
        label = f"{marks[y]:3}%┤" if y in marks else "    │"
        lines.append(Content.assemble((label, "$text-muted"), *grid[y]))

    edges = [round(across * index / BANDS) for index in range(BANDS + 1)]
    counts = {band.low * BANDS // 100: band.n for band in bands}
    ticks = "".join("┬" if x in edges else "─" for x in range(across + 1))
    scores = numbers = ""
    for index, edge in enumerate(edges):
        scores = scores.ljust(min(edge, across - 2)) + str(100 * index // BANDS)
        if index < BANDS:
            numbers += _short(counts.get(index, 0)).center(edges[index + 1] - edge)
    return Content("\n").join(
        [
            *lines,
            Content.styled(f"    └{ticks}\nSaid {scores}", "$text-muted"),
            Content.assemble(("   n  ", "$text-muted"), numbers),
            Content(),
            Content.assemble(
                ("· ideal  ", "$text-muted"),
                ("●", "$text-accent"),
                (" actual  ", "$text-muted"),
                ("○", "$text-accent"),
                (f" n under {FEW}", "$text-muted"),
            ),
        ]
    )


def _short(count: int) -> str:
    return str(count) if count < 10_000 else f"{count // 1000}k"
