"""Grouping seats into camps, in each of which every pair agrees."""

from collections.abc import Sequence
from functools import cache

from council_tui.engine.convergence.measure import THRESHOLD


def camps(matrix: Sequence[Sequence[float]]) -> list[list[int]]:
    """Every index of a similarity matrix, in exactly one camp.

    Agreement is not transitive, so the largest camp is taken first, then the largest among those
    who are left. Of two camps of one size, the one with the earlier seats wins.
    """

    @cache
    def largest(seats: tuple[int, ...]) -> tuple[int, ...]:
        if not seats:
            return ()
        first, rest = seats[0], seats[1:]
        allies = tuple(seat for seat in rest if min(matrix[first][seat], matrix[seat][first]) >= THRESHOLD)
        return max((first, *largest(allies)), largest(rest), key=len)

    found = []
    left = tuple(range(len(matrix)))
    while camp := largest(left):
        found.append(list(camp))
        left = tuple(seat for seat in left if seat not in camp)
    return found
