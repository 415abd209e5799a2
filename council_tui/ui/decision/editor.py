"""Editing a domain's voices. A built-in domain is a starting point: what is saved is the user's own file."""

import re
from dataclasses import replace

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import OptionList, Static

from council_tui.common.errors import CouncilError
from council_tui.common.text import one_line
from council_tui.engine.domains import LEAST_VOICES, MOST_VOICES, Domain, Voice
from council_tui.settings.catalogue import DOMAINS
from council_tui.ui.dialogs import AskText, Box, Confirm, Dialog, Keys
from council_tui.ui.screens.form import Form, Row
from council_tui.ui.widgets.options import Choices


class DomainEditor(Dialog[str | None]):
    """It returns the name that the domain was saved under."""

    DEFAULT_CSS = """
    DomainEditor {
        Box { width: 100; }
        OptionList { text-wrap: nowrap; text-overflow: ellipsis; scrollbar-size-vertical: 1; }
        .note { margin-top: 1; }
    }
    """
    BINDINGS = [
        Binding("a", "add"),
        Binding("e", "edit"),
        Binding("x,delete", "remove"),
        Binding("s", "save"),
        Binding("D", "delete_file"),
        Binding("escape", "leave"),
    ]

    def __init__(self, name: str = "", domain: Domain | None = None) -> None:
        super().__init__()
        self._stem, self._domain = name.removesuffix(".toml"), domain
        self._voices = self._opened_with = domain.voices if domain else ()
        path = DOMAINS.paths().get(self._stem)
        self._file = path if path and path.parent == DOMAINS.folder else None
        """The user's own file, if that is what was opened."""
        self._list = Choices()
        self._note = Static(classes="note")

    def compose(self) -> ComposeResult:
        keys = [("a", "Add"), ("enter", "Edit"), ("x", "Remove"), ("s", "Save")]
        keys += [("D", "Delete domain")] * bool(self._file)
        with Box(f"Voices of {one_line(self._stem) or 'a new domain'}"):
            yield from (self._list, self._note)
            yield Keys(*keys, ("esc", "Close"))

    def on_mount(self) -> None:
        self._show(self._voices, 0)

    def action_add(self) -> None:
        self._write_voice(len(self._voices))

    @on(OptionList.OptionSelected)
    def action_edit(self) -> None:
        self._write_voice(self._list.highlighted or 0)

    def action_remove(self) -> None:
        if (at := self._list.highlighted) is not None:
            self._show((*self._voices[:at], *self._voices[at + 1 :]), at)

    @work
    async def action_save(self) -> None:
        try:
            if name := await self._save():
                self.dismiss(name)
        except CouncilError as error:
            self._complain(str(error))

    @work
    async def action_delete_file(self) -> None:
        if self._file is None:
            return
        if await self.app.push_screen_wait(Confirm(f"Delete {self._file}?")):
            try:
                self._file.unlink()
            except OSError as error:
                self._complain(f"Cannot delete {self._file}: {error.strerror}. Check the folder's access.")
            else:
                self.dismiss(None)

    @work
    async def action_leave(self) -> None:
        question = Confirm("The changes to these voices are not saved.", yes="Discard")
        if self._voices == self._opened_with or await self.app.push_screen_wait(question):
            self.dismiss(None)

    async def _save(self) -> str | None:
        domain = replace(self._domain, voices=self._voices) if self._domain else Domain("new", self._voices)
        suggested = self._stem if self._file else self._stem and f"my-{self._stem}"
        asking = AskText(
            "Save this domain as", suggested, hint="Its name for --domain.", check=DOMAINS.path_for
        )
        if not (name := await self.app.push_screen_wait(asking)):
            return None
        path = DOMAINS.path_for(name)
        replacing = Confirm(f"{path} will be written anew, and any comments in it lost.", yes="Replace")
        if path.exists() and not await self.app.push_screen_wait(replacing):
            return None
        # The log knows voices by their domain's name, which need not be its file's.
        DOMAINS.save(name, domain if path == self._file else replace(domain, name=name))
        return name

    @work
    async def _write_voice(self, at: int) -> None:
        old = self._voices[at] if at < len(self._voices) else None
        rows = [
            Row("display", "Name", old.display if old else "", "as on its card"),
            Row(
                "role_brief", "Brief", old.role_brief if old else "", "You lean against… You ask…", long=True
            ),
            Row("slug", "Slug", old.slug if old else "", "its key in the prediction log; made from the name"),
        ]

        def build(values: dict[str, str]) -> Voice:
            slug = values["slug"] or re.sub(r"[\s/]+", "_", values["display"].lower())
            return Voice(slug, values["display"], values["role_brief"])

        note = "Say which way it leans, what it looks for and what would change its mind."
        form = Form(f"Edit {old.display}" if old else "A new voice", rows, build, note=note, accept="OK")
        if voice := await self.app.push_screen_wait(form):
            self._show((*self._voices[:at], voice, *self._voices[at + 1 :]), at)

    def _show(self, voices: tuple[Voice, ...], point_at: int) -> None:
        self._voices = voices
        width = max((Content(voice.display).cell_length for voice in voices), default=0) + 2
        self._list.set_options(
            Content.assemble(
                Content.styled(voice.display, "bold").truncate(width, pad=True),
                one_line(voice.role_brief, 100),
            )
            for voice in voices
        )
        self._list.highlighted = min(point_at, len(voices) - 1) if voices else None
        advice = f"A domain has {LEAST_VOICES} to {MOST_VOICES} voices. The best ones lean different ways."
        self._note.remove_class("problem").update(Content(advice))

    def _complain(self, message: str) -> None:
        self._note.add_class("problem").update(Content(message))
