"""A list that narrows as the user types."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from rich.cells import cell_len
from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.message import Message
from textual.widgets import Input, OptionList, Static

from council_tui.ui.dialogs import Box, Dialog, Field, Keys
from council_tui.ui.widgets.line import MUTED, shortened
from council_tui.ui.widgets.options import Choices

_MOST_SHOWN = 200


@dataclass(frozen=True)
class Item:
    id: str
    label: str
    detail: str = ""


class _Filter(Field):
    marks = False

    class Marked(Message):
        pass

    def on_key(self, event: events.Key) -> None:
        if self.marks and event.key == "space":
            event.stop().prevent_default()
            self.post_message(self.Marked())


class Picker(Dialog[list[str] | None]):
    """It returns the chosen ids: one, or with `several`, all that were marked with space."""

    DEFAULT_CSS = """
    Picker { align-vertical: top; }
    Picker Box { width: 100; margin-top: 1; height: 1fr; max-height: 26; }
    Picker OptionList { height: 1fr; max-height: 100%; text-wrap: nowrap; scrollbar-size-vertical: 1; }
    Picker .note { max-height: 6; }
    """
    BINDINGS = [
        Binding("up", "move('cursor_up')"),
        Binding("down", "move('cursor_down')"),
        Binding("pageup", "move('page_up')"),
        Binding("pagedown", "move('page_down')"),
    ]

    def __init__(
        self,
        title: str,
        items: Iterable[Item] = (),
        *,
        several: bool = False,
        current: str | None = None,
        typed: Callable[[str], Item | None] = lambda text: None,
        preview: Callable[[str], object] = lambda id: None,
        note: str = "",
    ) -> None:
        """`typed` may make an item of the text itself, and `preview` hears each id that is pointed at."""
        super().__init__()
        self._box, self._items, self._several = Box(title), list(items), several
        self._current, self._typed, self._preview = current, typed, preview
        self._marked: list[str] = []
        self._shown: list[Item] = []
        self._field = _Filter(placeholder="Type to filter")
        self._field.marks = several
        self._list = Choices()
        self._list.can_focus = False
        self._note = Static(Content(note), classes="note")
        self._note.display = bool(note)
        self._whole = Static(classes="note")
        self._whole.display = False

    def compose(self) -> ComposeResult:
        marking = [("space", "Mark several")] if self._several else []
        with self._box:
            yield from (self._field, self._list, self._whole, self._note)
            yield Keys(("↑↓", "Move"), *marking, ("enter", "Choose"), ("esc", "Cancel"))

    def on_resize(self) -> None:
        self._fill(self._pointed or self._current)

    def offer(self, items: Iterable[Item], note: str = "") -> None:
        """Replace the items, as more become known."""
        self._items = list(items)
        self._note.update(Content(note))
        self._note.display = bool(note)
        self._fill(self._pointed if self._list.highlighted else self._current)

    def action_move(self, action: str) -> None:
        getattr(self._list, f"action_{action}")()

    @on(_Filter.Marked)
    def _mark(self) -> None:
        if pointed := self._pointed:
            self._marked = [each for each in self._marked if each != pointed] + [pointed] * (
                pointed not in self._marked
            )
            self._fill(pointed)
            self._field.select_all()  # So that typing starts the next search.

    @on(Input.Changed)
    def _filtered(self) -> None:
        self._fill(None if self._field.value else self._pointed or self._current)

    @on(OptionList.OptionHighlighted)
    def _moved(self) -> None:
        self._spell_out()
        if self._pointed and self.is_active:
            self._preview(self._pointed)

    @on(Input.Submitted)
    @on(OptionList.OptionSelected)
    def _chosen(self) -> None:
        if self.is_active and (chosen := self._marked or [*filter(None, [self._pointed])]):
            self.dismiss(chosen)

    @property
    def _pointed(self) -> str | None:
        return None if self._list.highlighted is None else self._shown[self._list.highlighted].id

    def _fill(self, point_at: str | None) -> None:
        query = self._field.value.strip()
        self._shown = matching(self._items, query)[:_MOST_SHOWN]
        if (own := self._typed(query)) and all(item.id != own.id for item in self._shown):
            self._shown.append(own)
        self._list.set_options(map(self._row, self._shown))
        ids = [item.id for item in self._shown]
        self._box.border_subtitle = "Nothing matches" if query and not ids else ""
        self._list.highlighted = ids.index(point_at) if point_at in ids else 0 if ids else None
        self._spell_out()

    def _spell_out(self) -> None:
        """Under the list, in full, the item that is pointed at, if its row is cut short."""
        item = next((each for each in self._shown if each.id == self._pointed), None)
        row = self._row(item).plain if item else ""
        cut = [text for text in (item.label, item.detail) if text not in row] if item else []
        self._whole.update(Content("\n".join(cut)))
        self._whole.display = bool(cut)

    def _row(self, item: Item) -> Content:
        width = min(self.app.size.width, 100) - 5
        mark = ("[x] " if item.id in self._marked else "[ ] ") if self._several else " "
        label = mark + shortened(item.label, width - len(mark) - min(cell_len(item.detail), width // 3) - 2)
        detail = shortened(item.detail, width - cell_len(label) - 2)
        return Content.assemble(label, " " * (width - cell_len(label + detail)), (detail, MUTED))


def matching(items: Iterable[Item], query: str) -> list[Item]:
    """Items that hold every word, as it is typed or as letters in order. The closest come first."""
    words = query.lower().split()

    def distance(item: Item) -> int | None:
        label, far = item.label.lower(), 0
        for word in words:
            letters = iter(label)
            if word in label:
                far += label.index(word) + 10 * (word != item.id.lower())
            elif word in item.detail.lower():
                far += 5 if word == item.id.lower() else 500
            elif all(letter in letters for letter in word):
                far += 1000
            else:
                return None
        return far

    measured = [(far, item) for item in items if (far := distance(item)) is not None]
    return [item for _, item in sorted(measured, key=lambda pair: pair[0])]
