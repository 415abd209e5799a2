"""The history: saved conversations to search, preview, open, rename, export and delete."""

import asyncio
from collections.abc import Callable

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Vertical
from textual.content import Content
from textual.widgets import Input, Static

from council_tui.common.errors import CouncilError
from council_tui.common.text import counted, markdown_text, one_line
from council_tui.sessions.export import as_markdown
from council_tui.sessions.index import Index, Summary
from council_tui.sessions.loading import open_session
from council_tui.ui.dialogs import AskText, Confirm, Field
from council_tui.ui.history import columns
from council_tui.ui.history.exporting import export
from council_tui.ui.markdown.view import MarkdownView
from council_tui.ui.screens.page import Page
from council_tui.ui.widgets.rows import Rows

_EMPTY = "No conversations yet. Each is saved as it happens, from `council ask` too."
_FIRST_LOOK_SECONDS = 0.15
_PAUSE_SECONDS = 0.04
"""A held key reads no log that it only passes."""
_LIST_KEYS = (("enter", "Open"), ("/", "Search"), ("tab", "Preview"), ("r", "Rename"), ("x", "Export"))
_SEARCH_KEYS = (("enter", "Go to the matches"), ("↑↓", "Move"), ("esc", "Show all"))


class HistoryScreen(Page[str | None]):
    """Dismissed with the id of a conversation to open, or with None."""

    DEFAULT_CSS = """
    HistoryScreen {
        #book { height: 1fr; }
        &.-wide #book { layout: horizontal; }
        &.-wide #list { width: 4fr; }
        &.-wide MarkdownView.panel { width: 3fr; }
        &.-narrow MarkdownView.panel:focus { height: 4fr; }
        MarkdownView { padding: 0 1; }
        Field, Field:focus { height: 1; border: none; padding: 0 2; background: $panel; display: none; }
        &.-searching Field { display: block; }
        .columns { padding-left: 2; }
    }
    """
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (200, "-wide")]
    AUTO_FOCUS = "Rows"
    # All have priority, as the cursor's keys do: "down, d" must never ask about the line above.
    BINDINGS = [
        Binding("enter", "open", priority=True),
        Binding("slash", "search", priority=True),
        Binding("r", "rename", priority=True),
        Binding("x", "export", priority=True),
        Binding("d,delete", "delete", priority=True),
        Binding("n", "next_match", priority=True),
        Binding("up", "step(-1)"),
        Binding("down", "step(1)"),
        Binding("tab,shift+tab", "turn", priority=True),
        Binding("ctrl+o", "dismiss"),
        Binding("escape", "back", priority=True),
    ]

    def __init__(self, current: str = "", query: str = "", deleted: Callable[[str], object] = str) -> None:
        """`current` is the id of the conversation on the main screen, and `deleted` hears each that goes."""
        super().__init__()
        self._index, self._deleted = Index(), deleted
        self._summaries: list[Summary] = []
        self._unread = 0
        self._rows: Rows[Summary] = Rows(lambda each, width: columns.line(each, width, each.id == current))
        self._search = Field(query, placeholder="Search questions, answers, titles and seats")
        self._columns = Static(classes="columns")
        self._list = Vertical(self._search, self._columns, self._rows, id="list", classes="panel")
        self._preview = MarkdownView()
        self.set_class(bool(query), "-searching")

    def compose(self) -> ComposeResult:
        self._list.border_title = "History"
        yield Container(self._list, self._preview.add_class("panel"), id="book")
        yield self.key_line

    def on_mount(self) -> None:
        self._read()

    async def on_unmount(self) -> None:
        await asyncio.to_thread(self._index.close)

    def on_resize(self) -> None:
        self.call_after_refresh(lambda: self._columns.update(columns.heading(self._rows.line_width)))

    def on_descendant_focus(self) -> None:
        keys = [*_LIST_KEYS, ("d", "Delete"), ("esc", "Back")]
        if self.focused is self._preview:
            match = [("n", "Next match")] if self._search.value else []
            keys = [keys[0], ("↑↓", "Scroll"), *match, ("tab", "List"), keys[-1]]
        self.key_line.show(*(_SEARCH_KEYS if self.focused is self._search else keys))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        letters = ("search", "rename", "export", "delete", "next_match")
        return not (action in letters and self.focused is self._search)

    def action_open(self) -> None:
        if self.focused is self._search:
            self.set_focus(self._rows)
        elif chosen := self._rows.selected:
            self.dismiss(chosen.id)

    def action_search(self) -> None:
        self.add_class("-searching").set_focus(self._search)

    def action_step(self, lines: int) -> None:
        self._rows.action_step(lines)

    def action_next_match(self) -> None:
        self._preview.find_next()

    def action_turn(self) -> None:
        self.set_focus(self._preview if self.focused is self._rows else self._rows)

    def action_back(self) -> None:
        if self.has_class("-searching"):
            self._search.clear()
            self.remove_class("-searching").set_focus(self._rows)
        else:
            self.dismiss(None)

    def action_rename(self) -> None:
        if (chosen := self._rows.selected) is None:
            return

        async def rename(title: str | None) -> None:
            if title is not None and title != chosen.title:
                await self._change(lambda: self._index.rename(chosen.id, title))

        hint = "With no title, it goes by its first question."
        self.app.push_screen(AskText("Rename", chosen.title, hint=hint), rename)

    def action_delete(self) -> None:
        if (chosen := self._rows.selected) is None:
            return

        async def delete(agreed: bool | None) -> None:
            if agreed and await self._change(lambda: self._index.delete(chosen.id)):
                self._deleted(chosen.id)

        question = f"Delete this conversation for good?\n\n{one_line(chosen.title, 130)}"
        self.app.push_screen(Confirm(question), delete)

    @work(group="export", exclusive=True)
    async def action_export(self) -> None:
        if chosen := self._rows.selected:
            try:
                session = await asyncio.to_thread(open_session, chosen.id)
            except CouncilError as error:
                self._complain(error)
            else:
                await export(self.app, session.transcript, session.id, session.name)

    async def _change(self, change: Callable[[], None]) -> bool:
        try:
            await asyncio.to_thread(change)
        except CouncilError as error:
            self._complain(error)
            return False
        self._read()
        return True

    @work(group="read", exclusive=True)
    async def _read(self) -> None:
        """The latest are shown while older logs that are new to the index are still being read."""
        seconds = _FIRST_LOOK_SECONDS
        while True:
            try:
                listing = await asyncio.to_thread(self._index.listing, seconds)
            except CouncilError as error:
                self._preview.show(markdown_text(str(error)), live=False)
                return
            self._summaries, self._unread = listing.summaries, listing.unread
            self._filter()
            if not listing.unread:
                return
            seconds = min(seconds * 2, 1)

    @on(Input.Changed)
    def _typed(self) -> None:
        self._filter(from_top=bool(self._search.value))

    @work(group="filter", exclusive=True)
    async def _filter(self, from_top: bool = False) -> None:
        found, query = self._summaries, self._search.value.strip()
        if query:
            await asyncio.sleep(_PAUSE_SECONDS)
            matches = await asyncio.to_thread(self._index.search, query)
            found = [each for each in found if each.id in matches]
        kept = self._rows.selected
        same = (at for at, each in enumerate(found) if kept and each.id == kept.id)
        self._rows.show(found, 0 if from_top else next(same, self._rows.cursor))
        facts = [f"{len(found):,} found" if query else counted(len(found), "conversation")]
        self._list.border_subtitle = " · ".join(
            facts + [f"reading {self._unread:,} more"] * bool(self._unread)
        )

    @on(Rows.Moved)
    def _moved(self) -> None:
        self._show_preview()

    @work(group="preview", exclusive=True)
    async def _show_preview(self) -> None:
        await asyncio.sleep(_PAUSE_SECONDS)
        chosen, words = self._rows.selected, self._search.value.split()
        if chosen:
            text = await asyncio.to_thread(_preview_of, chosen.id)
        else:
            text = "No conversation has all of those words." if self._summaries else _EMPTY
        self._preview.border_title = Content(columns.facts(chosen) if chosen else "")
        self._preview.border_subtitle = Content(columns.resuming(chosen) if chosen else "")
        if text != self._preview.text:
            self._preview.show(text, live=False)
            self._preview.action_scroll_home()
        self._preview.find(max(words, key=len, default="") if chosen else "")

    def _complain(self, error: CouncilError) -> None:
        self.notify(str(error), severity="error", markup=False)


def _preview_of(session_id: str) -> str:
    try:
        session = open_session(session_id)
    except CouncilError as error:
        return markdown_text(str(error))
    return as_markdown(session.transcript)
