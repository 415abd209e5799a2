"""The models screen: what each Ollama host and the embedded provider have, and what is in memory."""

import asyncio
from collections.abc import Awaitable, Callable

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option

from council_tui.common.errors import CouncilError, UsageError
from council_tui.engine.seats import Seat
from council_tui.providers.embedded.provider import EmbeddedProvider
from council_tui.providers.ollama import OllamaProvider
from council_tui.ui.app import CouncilApp
from council_tui.ui.commands.roster import add
from council_tui.ui.dialogs import Box, Dialog, Keys
from council_tui.ui.widgets.options import Choices
from council_tui.ui.workbench.ask_keys import AskKeys
from council_tui.ui.workbench.downloads import ask_and_fetch, fetch
from council_tui.ui.workbench.shelves import HEADINGS, Entry, Shelf, aligned, column_widths
from council_tui.ui.workbench.wording import download_words

POLL_SECONDS = 2.0
_WIDEST = 124
_KEYS = ("enter Seat", "p Pull", "l Load", "u Unload", "r Refresh", "esc Close")


class ModelsScreen(Dialog[None]):
    DEFAULT_CSS = f"""
    ModelsScreen {{
        Box {{ width: {_WIDEST}; height: 100%; max-height: 32; }}
        OptionList {{ height: 1fr; max-height: 100%; text-wrap: nowrap; scrollbar-size-vertical: 1; }}
        Keys {{ margin-top: 0; }}
        #headings {{ color: $text-muted; text-wrap: nowrap; }}
        OptionList, #headings {{ text-overflow: clip; }}
        .note {{ height: 4; border-top: solid $panel; }}
    }}
    """
    BINDINGS = [
        Binding("a", "act('seat')"),
        Binding("p", "act('pull')"),
        Binding("l", "act('load')"),
        Binding("u", "act('unload')"),
        Binding("r", "act('refresh')"),
        Binding("q,f3", "dismiss"),
    ]

    def __init__(self, app: CouncilApp, to_pull: str = "") -> None:
        super().__init__()
        self._app, self._to_pull = app, to_pull
        self._shelves = {
            name: Shelf(name, provider)
            for name, provider in app.controller.providers.items()
            if isinstance(provider, OllamaProvider | EmbeddedProvider)
        }
        self._rows: list[Entry | None] = []
        """One for each option; None for a host's title."""
        self._drawn: object = None
        self._headings, self._list, self._note = Static(id="headings"), Choices(), Static(classes="note")

    def compose(self) -> ComposeResult:
        with Box("Models"):
            yield from (self._headings, self._list, self._note)
            yield Keys(*(hint.partition(" ")[::2] for hint in _KEYS))

    def on_mount(self) -> None:
        self._fill()
        for shelf in self._shelves.values():
            self.run_worker(self._follow(shelf))
        if self._to_pull:
            self.action_act("pull")

    def on_resize(self) -> None:
        self._fill()

    def action_act(self, name: str) -> None:
        acts = {"seat": self._seat, "pull": self._pull, "load": self._load, "unload": self._unload}
        if entry := self._pointed:
            self.run_worker(self._carry_out(acts.get(name), entry))

    @on(OptionList.OptionSelected)
    def _chosen(self) -> None:
        self.action_act("seat")

    @on(OptionList.OptionHighlighted)
    def _describe(self) -> None:
        self._say(self._pointed.details() if self._pointed else "")

    @property
    def _pointed(self) -> Entry | None:
        return None if self._list.highlighted is None else self._rows[self._list.highlighted]

    async def _follow(self, shelf: Shelf) -> None:
        """Models come and go from memory by themselves, so keep looking while the screen is open."""
        await shelf.read()
        while True:
            self._fill()
            await asyncio.sleep(POLL_SECONDS)
            await shelf.read(only_loaded=True)

    async def _carry_out(self, act: Callable[[Entry], Awaitable[None]] | None, entry: Entry) -> None:
        try:
            if act:
                await act(entry)
        except CouncilError as error:
            self._say(str(error), "$text-error")
        else:
            self._describe()
            for shelf in [self._shelves[entry.host]] if act else self._shelves.values():
                self.run_worker(self._read(shelf))

    async def _read(self, shelf: Shelf, point_at: str | None = None) -> None:
        await shelf.read()
        self._fill(point_at)

    async def _seat(self, entry: Entry) -> None:
        seat = _seat_of(entry)
        if not entry.downloaded:
            asking = AskKeys("A model is not downloaded", download_words(seat.model), {"y": "Download it"})
            if not (
                await self._app.push_screen_wait(asking) and await fetch(self._app, entry.host, seat.model)
            ):
                return
        await add(self._app, seat.address)
        self._app.tell(f"{self._app.controller.lineup.seats[-1].label} has a seat.")

    async def _pull(self, entry: Entry) -> None:
        suggested, self._to_pull = self._to_pull, ""
        if entry.model and not entry.downloaded:
            suggested = entry.model.name
        if model := await ask_and_fetch(self._app, entry.host, suggested):
            await self._read(self._shelves[entry.host], f"{entry.host}/{model}")

    async def _load(self, entry: Entry) -> None:
        seat, host, council = (
            _seat_of(entry),
            self._shelves[entry.host].provider,
            self._app.controller.council,
        )
        if not isinstance(host, OllamaProvider):
            raise UsageError("An embedded model loads when it is first asked a question.")
        if entry.model and entry.model.cloud:
            raise UsageError("A cloud model runs at ollama.com, so there is nothing to load.")
        self._refuse_while_running()
        self._say(f"Loading {seat.label}…")
        # As a seat on this model would load it, or that seat's first question would load it again.
        seated = self._app.controller.lineup.seats
        seat = next((each for each in seated if _plain(each.address) == seat.address), seat)
        window = council.windows.get(_plain(seat.address)) or (await host.describe(seat.model)).window
        await host.preload(seat, seat.context or window)

    async def _unload(self, entry: Entry) -> None:
        self._refuse_while_running()
        host = self._shelves[entry.host].provider
        if isinstance(host, EmbeddedProvider):
            await host.aclose()
            self._app.tell("No embedded model is in memory now.")
        elif isinstance(host, OllamaProvider) and entry.held:
            await host.unload(entry.held.name)
        else:
            raise UsageError("This model is not loaded.")

    def _refuse_while_running(self) -> None:
        if self._app.controller.council.busy:
            raise UsageError("The council is still answering. Wait for it, or stop it first.")

    def _say(self, text: str, style: str = "") -> None:
        self._note.update(Content.assemble((text, style)))

    def _fill(self, point_at: str | None = None) -> None:
        width = min(self._app.size.width, _WIDEST) - 5
        entries = [entry for shelf in self._shelves.values() for entry in shelf.entries]
        if self._drawn == (entries, width) and not point_at:
            return
        self._drawn, before = (entries, width), self._pointed
        widths, options = column_widths(entries, width), []
        self._rows = []
        for shelf in self._shelves.values():
            options.append(Option(Content.styled(shelf.title, "bold $text-primary"), disabled=True))
            options += [Option(entry.line(widths)) for entry in shelf.entries]
            self._rows += [None, *shelf.entries]
        self._headings.update(Content("".join(aligned(HEADINGS, widths))))
        self._list.set_options(options)
        wanted = _plain(point_at or (before or entries[0]).id).lower()
        host = wanted.partition("/")[0]
        nearest = min(
            entries, key=lambda each: (_plain(each.id).lower() != wanted, each.host.lower() != host)
        )
        self._list.highlighted = self._rows.index(nearest)
        self._describe()


def _seat_of(entry: Entry) -> Seat:
    if not entry.model:
        raise UsageError(entry.remark)
    if not entry.model.can_chat:
        raise UsageError(f"{_plain(entry.model.name)} is not a chat model. Choose another.")
    return Seat(entry.host, _plain(entry.model.name))


def _plain(name: str) -> str:
    return name.removesuffix(":latest")
