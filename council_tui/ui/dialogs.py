"""The small questions that any screen may ask."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from textual import on
from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.geometry import Region, Size
from textual.layout import WidgetPlacement
from textual.layouts.vertical import VerticalLayout
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from council_tui.common.errors import CouncilError
from council_tui.common.paths import expanded
from council_tui.ui.widgets.line import KEY
from council_tui.ui.widgets.options import Choices

T = TypeVar("T")


def key_hints(*hints: tuple[str, str]) -> Content:
    """A line of keys and what each does."""
    return Content("  ").join(Content.assemble((key, KEY), f" {does}") for key, does in hints)


class Keys(Widget):
    """`key_hints` on as many lines as they need, with no key parted from its words."""

    DEFAULT_CSS = "Keys { height: auto; }"

    def __init__(self, *hints: tuple[str, str]) -> None:
        super().__init__()
        self._hints = hints

    def show(self, *hints: tuple[str, str]) -> None:
        self._hints = hints
        self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self._wrapped(width).get_height(self.styles.get_rules(), max(width, 1))

    def render(self) -> Content:
        return self._wrapped(self.size.width)

    def _wrapped(self, width: int) -> Content:
        rows: list[list[tuple[str, str]]] = []
        for hint in self._hints:
            if not rows or key_hints(*rows[-1], hint).cell_length > width:
                rows.append([])
            rows[-1].append(hint)
        return Content("\n").join(key_hints(*row) for row in rows)


class Field(Input):
    """An input that writes nothing to the terminal while it is idle."""

    DEFAULT_CSS = """
    Field > .input--placeholder { color: $text-muted; }
    Field:ansi > .input--cursor, Field:ansi > .input--selection {
        color: ansi_default; background: ansi_default; text-style: reverse not dim;
    }
    """

    def on_mount(self) -> None:
        self.cursor_blink = False


class _KeysInView(VerticalLayout):
    """On a short screen the tallest widgets give up rows, so that the last one is never pushed out."""

    def arrange(
        self, parent: Widget, children: list[Widget], size: Size, greedy: bool = True
    ) -> list[WidgetPlacement]:
        places = super().arrange(parent, children, size, greedy)
        if not size.height or len(places) < 2:  # With no height, Textual is asking how much we would like.
            return places
        heights = [place.region.height for place in places]
        for _ in range(places[-1].region.bottom - size.height):
            tallest = heights.index(max(heights[:-1]))
            heights[tallest] -= heights[tallest] > 1
        fitted, given_up = [], 0
        for place, height in zip(places, heights, strict=True):
            x, y, width, wanted = place.region
            fitted.append(place._replace(region=Region(x, y - given_up, width, height)))
            given_up += wanted - height
        return fitted


class Box(Vertical):
    """A dialog's titled frame. Compose its line of keys last."""

    layout = _KeysInView()

    def __init__(self, title: str) -> None:
        super().__init__()
        self.border_title = Content(title)


class Dialog(ModalScreen[T]):
    """A box over the screen. Escape closes it with None."""

    DEFAULT_CSS = """
    Dialog {
        align: center middle;
        Box {
            width: 72; max-width: 100%; height: auto; max-height: 100%; padding: 0 1;
            background: $surface; border: round $primary; border-title-style: bold;
            border-title-color: $foreground; border-subtitle-color: $text-warning;
        }
        Input, OptionList, TextArea { border: none; padding: 0 1; background: $panel; }
        Input { height: 1; }
        OptionList, VerticalScroll { scrollbar-background: $surface; }
        Input:focus, OptionList:focus, TextArea:focus { border: none; }
        OptionList { height: auto; max-height: 16; padding: 0; background: transparent; }
        OptionList:focus { background-tint: transparent; }
        .note { color: $text-muted; }
        .problem { color: $text-error; }
        Keys { margin-top: 1; }
    }
    """
    BINDINGS = [Binding("escape", "dismiss", "Close")]


class AskText(Dialog[str | None]):
    """Ask for one line. `check` raises `CouncilError` to refuse it, and the line stays for correction."""

    def __init__(
        self, title: str, value: str = "", *, hint: str = "", check: Callable[[str], object] | None = None
    ) -> None:
        super().__init__()
        self._title, self._value, self._hint, self._check = title, value, hint, check

    def compose(self) -> ComposeResult:
        with Box(self._title):
            yield Field(self._value)
            yield Static(Content(self._hint), classes="note")
            yield Keys(("enter", "OK"), ("esc", "Cancel"))

    async def unless_given(self, app: App[Any], given: str) -> str:
        """`given` if there is any, else the answer, which is empty if cancelled. Call it from a worker."""
        answer: str | None = given or await app.push_screen_wait(self)
        return answer or ""

    @on(Input.Submitted)
    def _accept(self, event: Input.Submitted) -> None:
        event.stop()
        try:
            if self._check:
                self._check(event.value.strip())
        except CouncilError as error:
            self.query_one(".note", Static).add_class("problem").update(Content(str(error)))
        else:
            self.dismiss(event.value.strip())


class Confirm(Dialog[bool]):
    """Ask before something that cannot be undone. Only `y` agrees."""

    BINDINGS = [Binding("y", "dismiss(True)"), Binding("n,escape", "dismiss(False)")]

    def __init__(self, question: str, yes: str = "Delete") -> None:
        super().__init__()
        self._question, self._yes = question, yes

    def compose(self) -> ComposeResult:
        with Box(self._yes):
            yield Static(Content(self._question))
            yield Keys(("y", self._yes), ("n", "Cancel"))


class Choose(Dialog[str | None]):
    """Pick one of a few labelled choices, and return its key."""

    def __init__(self, title: str, choices: Mapping[str, str | Content], current: str | None = None) -> None:
        super().__init__()
        self._title, self._choices, self._current = title, choices, current

    def compose(self) -> ComposeResult:
        with Box(self._title):
            labels = self._choices.items()
            yield Choices(*(Option(Content.assemble(label), key) for key, label in labels))
            yield Keys(("↑↓", "Move"), ("enter", "Choose"), ("esc", "Cancel"))

    def on_mount(self) -> None:
        if self._current is not None and self._current in self._choices:
            self.query_one(OptionList).highlighted = list(self._choices).index(self._current)

    @on(OptionList.OptionSelected)
    def _accept(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        self.dismiss(event.option.id)


async def save_text(app: App[Any], text: str, suggested_name: str) -> None:
    """Ask for a path and write `text` there, never over a file unasked. Call it from a worker."""
    name, hint = suggested_name, "A name alone is saved in the folder that you started in."
    while answer := await app.push_screen_wait(AskText("Save to a file", name, hint=hint)):
        name = answer
        try:
            path = expanded(name)
            if path.exists() and not await app.push_screen_wait(Confirm(f"{path} exists.", yes="Replace")):
                continue
            path.write_text(text, encoding="utf-8", newline="")
        except OSError as error:
            hint = f"Cannot save there: {error.strerror}. Choose another path."
        else:
            app.notify(f"Saved to {path.absolute()}", markup=False)
            return
