"""A dialog of labelled values, which stays open until they are usable."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from textual import on
from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.reactive import reactive
from textual.widget import Widget
from textual.widgets import Input, Static

from council_tui.common.errors import CouncilError
from council_tui.ui.dialogs import Box, Dialog, Field, Keys
from council_tui.ui.widgets.area import Area

T = TypeVar("T")


@dataclass(frozen=True)
class Row:
    key: str
    label: str
    value: str = ""
    hint: str = ""
    """Shown while the value is empty."""
    choices: Sequence[str] = ()
    long: bool = False
    """Whether it may have several lines."""
    about: str = ""
    """Takes the place of the form's note while this row has the focus."""


class Cycle(Widget, can_focus=True):
    """One of a few words, changed with the arrow keys."""

    DEFAULT_CSS = "Cycle { height: 1; padding: 0 1; background: $panel; } Cycle:focus { text-style: bold; }"
    BINDINGS = [Binding("right,space", "turn(1)"), Binding("left", "turn(-1)")]

    value = reactive("")

    def __init__(self, choices: Sequence[str], value: str) -> None:
        super().__init__()
        self._choices = [*choices] if value in choices else [value, *choices]
        self.set_reactive(Cycle.value, value)

    def render(self) -> Content:
        return Content.assemble(
            ("◂ ", "$text-muted"), (self.value, "reverse" * self.has_focus), (" ▸", "$text-muted")
        )

    def action_turn(self, by: int) -> None:
        self.value = self._choices[(self._choices.index(self.value) + by) % len(self._choices)]


class Form(Dialog[T | None]):
    """`build` makes the result from each row's text by key, or raises `CouncilError` to refuse it."""

    DEFAULT_CSS = """
    Form {
        Box { width: 78; }
        VerticalScroll { height: auto; max-height: 75vh; scrollbar-size-vertical: 1; }
        Horizontal { height: auto; }
        .note { margin-top: 1; }
        Keys { margin-top: 0; }
        .label { width: 16; color: $text-muted; }
        .current .label { color: $text-accent; text-style: bold; }
        Input, Area, Cycle { width: 1fr; }
        Area { max-height: 5; }
        Area .text-area--placeholder, Input > .input--placeholder { text-style: italic; }
        Area:ansi .text-area--placeholder { text-style: dim; }
    }
    """
    BINDINGS = [
        # With priority, the focus has moved before the next key is handed out, however fast it comes.
        Binding("down", "move(1)", priority=True),
        Binding("up", "move(-1)", priority=True),
        Binding("tab", "app.focus_next", priority=True),
        Binding("enter", "accept"),
    ]

    def __init__(
        self,
        title: str,
        rows: Sequence[Row],
        build: Callable[[dict[str, str]], T],
        *,
        note: str = "",
        accept: str = "Save",
    ) -> None:
        super().__init__()
        self._title, self._rows, self._build, self._accept = title, rows, build, accept
        self._editors = {row.key: _editor(row) for row in rows}
        self._note = Static(Content(note), classes="note")
        self._about: dict[Widget | None, str] = {self._editors[row.key]: row.about or note for row in rows}

    @property
    def values(self) -> dict[str, str]:
        return {
            key: (editor.text if isinstance(editor, Area) else editor.value).strip()
            for key, editor in self._editors.items()
        }

    def compose(self) -> ComposeResult:
        keys = [("enter", self._accept), ("↑↓", "Move")]
        keys += [("←→", "Change")] * any(row.choices for row in self._rows)
        keys += [("^j", "New line")] * any(row.long for row in self._rows)
        with Box(self._title):
            with _Rows():
                for row in self._rows:
                    yield Horizontal(Static(Content(row.label), classes="label"), self._editors[row.key])
            yield self._note
            yield Keys(*keys, ("esc", "Cancel"))

    def on_descendant_focus(self) -> None:
        for row in self.query(Horizontal):
            row.set_class(self.focused in row.children, "current")
        if any(row.about for row in self._rows) and not self._note.has_class("problem"):
            self._note.update(Content(self._about.get(self.focused, "")))

    def action_move(self, by: int) -> None:
        if isinstance(area := self.focused, Area):
            at_edge = area.navigator.is_last_wrapped_line if by > 0 else area.navigator.is_first_wrapped_line
            if not at_edge(area.cursor_location):
                raise SkipAction
        (self.focus_next if by > 0 else self.focus_previous)()

    @on(Input.Submitted)
    @on(Area.Submitted)
    def action_accept(self) -> None:
        try:
            result = self._build(self.values)
        except CouncilError as error:
            self._note.add_class("problem").update(Content(str(error)))
        else:
            self.dismiss(result)


class _Rows(VerticalScroll, can_focus=False, inherit_bindings=False):
    pass


def _editor(row: Row) -> Cycle | Area | Field:
    if row.choices:
        return Cycle(row.choices, row.value)
    return (Area if row.long else Field)(row.value, placeholder=row.hint)
