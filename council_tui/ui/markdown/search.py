"""Finding text in a page as it is shown, across emphasis and wrapped rows."""

import re
from bisect import bisect_left

from council_tui.ui.markdown.page import Match, Page
from council_tui.ui.markdown.painting import Mark


class Search:
    def __init__(self, needle: str = "") -> None:
        self._pattern = re.compile(re.escape(needle), re.IGNORECASE) if needle else None
        self.matches: list[Match] = []
        self.current: Match | None = None

    def update(self, page: Page, first_item: int = 0) -> None:
        """Look again at the items that have changed."""
        if self._pattern:
            self.matches[bisect_left(self.matches, (first_item,)) :] = page.matches(self._pattern, first_item)

    def advance(self, start: tuple[int, int], *, backwards: bool) -> Match | None:
        """Go to the next match, round the ends. Without a current one, go from an item and offset."""
        if not self.matches:
            return None
        index = bisect_left(self.matches, self.current or start)
        index += -1 if backwards else self.matches[index : index + 1] == [self.current]
        self.current = self.matches[index % len(self.matches)]
        return self.current

    def marks(self, item: int) -> list[Mark]:
        found = self.matches[bisect_left(self.matches, (item,)) : bisect_left(self.matches, (item + 1,))]
        return [(match.start, match.end, "current" if match == self.current else "match") for match in found]
