"""Attaching documents in the app. They stay attached for every later question, in any mode."""

import asyncio
import glob
import os
import re
from contextlib import suppress

from textual.worker import WorkerCancelled

from council_tui.common import limits
from council_tui.common.errors import UsageError
from council_tui.common.text import one_line
from council_tui.documents.fetching import url_in
from council_tui.documents.loading import load
from council_tui.documents.paths import complete_path, pasted_path
from council_tui.ui.app import CouncilApp
from council_tui.ui.screens.picker import Item, Picker

_WORD = re.compile(r"""(?:'(?:'\\''|[^'\n])*'|"[^"\n]*"|“[^”\n]*”|‘[^’\n]*’)(?!\S)|(?:\\ |\S)+""")
_MOST_WORDS_IN_A_PATH = 30
_MOST_CHARACTERS = 20_000


async def attach(app: CouncilApp, argument: str) -> None:
    """`argument` is any number of paths and URLs. Those that cannot be read go back into the prompt."""
    controller = app.controller
    if not argument.strip():
        _offer(app, "")
        app.tell("Type or paste paths or URLs, then press enter. Tab completes a path.")
        return
    try:
        if controller.activity:
            raise UsageError(f"Not attached yet. {controller.activity}")
        sources = _sources(argument)
    except UsageError:
        _offer(app, argument)
        raise
    # The stop key cancels this group of workers.
    reading = app.run_worker(_read(app, sources), group="activity")
    _report(app, "Attaching")
    try:
        with suppress(WorkerCancelled):
            await reading.wait()
    finally:
        controller.activity = ""


def complete(argument: str) -> list[str]:
    """Each way to go on with the last path."""
    start = 0
    for word in _WORD.finditer(argument):
        # Unescaped spaces are allowed, so a word begins a new path only if nothing goes on from before it.
        if not complete_path(argument[start : word.start()]):
            start = word.start()
    found = complete_path(argument[start:])
    if not found and argument.endswith(" "):
        start, found = len(argument), complete_path("")
    return [argument[:start] + path for path in found]


async def detach(app: CouncilApp, name: str) -> None:
    controller = app.controller
    documents = controller.documents
    gone = [each.id for each in documents if name in (each.name, "all") or not (name or documents[1:])]
    if not gone:
        items = (Item(each.id, each.summary, each.source) for each in documents)
        chosen = await app.push_screen_wait(Picker("Remove which attachment?", items, several=True))
        gone = chosen or []
    controller.documents = tuple(each for each in controller.documents if each.id not in gone)
    if gone:
        app.tell(f"Removed {', '.join(each.name for each in documents if each.id in gone)}.")


def _sources(argument: str) -> list[str]:
    if len(argument) > _MOST_CHARACTERS:
        raise UsageError("That is too long to be a list of paths. Save the text to a file, and attach that.")
    sources = list(dict.fromkeys(each for source in _split(argument) for each in _matches(source)))
    if len(sources) > limits.ATTACHMENTS:
        raise UsageError(
            f"That is {len(sources):,} files, and the most is {limits.ATTACHMENTS}. Choose fewer."
        )
    return sources


def _split(argument: str) -> list[str]:
    """As a shell would, except that words which together name a file are one path."""
    words, sources = list(_WORD.finditer(argument)), []
    while words:
        spans = [argument[words[0].start() : word.end()] for word in words[:_MOST_WORDS_IN_A_PATH]]
        lengths = (at + 1 for at, span in enumerate(spans) if os.path.exists(pasted_path(span)))  # noqa: PTH110
        length = max(lengths, default=1)
        sources.append(spans[length - 1])
        del words[:length]
    return sources


def _matches(source: str) -> list[str]:
    """The files that a pattern such as `src/*.py` stands for, or else the source itself."""
    if url_in(source) or "*" not in source:
        return [source]
    found = glob.glob(str(pasted_path(source)))  # noqa: PTH207
    return sorted(filter(os.path.isfile, found)) or [source]


async def _read(app: CouncilApp, sources: list[str]) -> None:
    unread, faults = list(sources), []
    try:
        for number, source in enumerate(sources, 1):
            try:
                await _add(app, source, f"{number} of {len(sources)} · " if sources[1:] else "")
                unread.remove(source)
            except UsageError as error:
                faults.append(str(error))
    finally:
        if unread and app.is_running:
            _offer(app, " ".join(unread))
    if faults:
        more = [f"{len(faults) - 3} more could not be read."] if faults[3:] else []
        app.tell("\n".join(faults[:3] + more), "error")


async def _add(app: CouncilApp, source: str, count: str) -> None:
    controller = app.controller
    _report(app, f"{count}Attaching {'from the web' if url_in(source) else pasted_path(source).name}")
    # The PDF itself is always kept, since the switch that sends it may be turned on later.
    new = await load(source, progress=lambda words: _report(app, count + words), keep_pdf=True)
    if new.is_scan and not controller.lineup.send_pdf:
        raise UsageError(
            f"{new.name} is a scan: its pages are images, with no text. Run OCR on it (ocrmypdf, say) or, "
            "if every seat is at OpenAI or Anthropic, switch on Send PDFs whole in /options."
        )
    # A file that is attached again replaces its earlier self.
    others = [each for each in controller.documents if each.source != new.source and each.id != new.id]
    if len(others) >= limits.ATTACHMENTS:
        raise UsageError(f"{limits.ATTACHMENTS} files are attached, which is the most. /detach one first.")
    await asyncio.to_thread(lambda: new.summary)  # Counts its tokens, which a frame must not wait for.
    controller.documents = (*others, new)


def _report(app: CouncilApp, words: str) -> None:
    app.controller.activity = f"{one_line(words, 62)} · {app.keymap.short('stop')} stops it"
    app.controller.changed()


def _offer(app: CouncilApp, argument: str) -> None:
    app.main.prompt.give_back(f"/attach {argument}")
    app.main.prompt.focus()
