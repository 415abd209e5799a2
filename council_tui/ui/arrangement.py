"""Where the panes go, for any size of stage."""

from itertools import pairwise
from math import ceil

from textual.geometry import Region

_LEAST_WIDTH = 36
_LEAST_HEIGHT = 7
_LEAST_HEIGHT_BESIDE_OUTCOME = 5
_OUTCOME_SHARE = 0.58
_SIDE_BY_SIDE_WIDTH = 110
_STACKED_HEIGHT = 30


def arrange(stage: Region, seats: int, outcome: bool) -> list[Region] | None:
    """A region for each seat and then the outcome, or None if they do not all fit and must be tabs."""
    if not (seats and outcome):
        return _grid(stage, seats + outcome, _LEAST_HEIGHT)
    if stage.width >= _SIDE_BY_SIDE_WIDTH:
        rest, main = stage.split_vertical(-round(stage.width * _OUTCOME_SHARE))
    elif stage.height >= _STACKED_HEIGHT:
        rest, main = stage.split_horizontal(-round(stage.height * _OUTCOME_SHARE))
    else:
        return None
    grid = _grid(rest, seats, _LEAST_HEIGHT_BESIDE_OUTCOME)
    return grid and [*grid, main]


def _grid(area: Region, count: int, least_height: int) -> list[Region] | None:
    if count <= 1:
        return [area] * count
    rows = ceil(count / max(1, area.width // _LEAST_WIDTH))
    if area.height // rows < least_height:
        return None
    regions = []
    for row, (top, bottom) in enumerate(_shares(area.y, area.height, rows)):
        across = count // rows + (row < count % rows)
        columns = _shares(area.x, area.width, across)
        regions += [Region.from_corners(left, top, right, bottom) for left, right in columns]
    return regions


def _shares(start: int, length: int, count: int) -> list[tuple[int, int]]:
    return list(pairwise(start + length * edge // count for edge in range(count + 1)))
