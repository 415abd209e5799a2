"""Writing the prompt in the user's own editor."""

import asyncio
import os
import shlex
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from textual.app import SuspendNotSupported

from council_tui.common.errors import StorageError, UsageError
from council_tui.common.paths import expanded
from council_tui.common.text import clean_lines, one_line
from council_tui.ui.app import CouncilApp

_FALLBACKS = ("editor", "nano", "vi", "notepad")
_POLL_SECONDS = 0.05


async def edit_prompt(app: CouncilApp, _: str) -> None:
    """A run goes on meanwhile. Each save reaches the prompt at once, and so outlives a hang-up."""
    command = _editor()
    try:
        with TemporaryDirectory(prefix="council-") as folder:
            path = Path(folder) / "question.md"
            path.write_text(app.main.prompt.text, encoding="utf-8")
            status = await _edit(app, command, path)
    except SuspendNotSupported:
        raise UsageError("This terminal cannot be lent to an editor. Type the question here.") from None
    except OSError as error:
        raise StorageError(f"Cannot run {command[0]}: {error.strerror}. Check $EDITOR and $TMPDIR.") from None
    app.main.prompt.focus()
    if status:
        app.tell(f"{command[0]} ended with status {status}. The prompt has what was last saved.", "warning")


def _editor() -> list[str]:
    named = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip()
    if not named:
        if found := next(filter(shutil.which, _FALLBACKS), None):
            return [found]
        raise UsageError("No editor was found. Name one, as in export EDITOR=nano.")
    with suppress(ValueError):
        program, *options = [named] if shutil.which(named) else shlex.split(named)
        if shutil.which(program := str(expanded(program)) if program[:1] == "~" else program):
            return [program, *options]
    raise UsageError(f"The editor '{one_line(named, 60)}' was not found. Check $VISUAL and $EDITOR.")


async def _edit(app: CouncilApp, command: list[str], path: Path) -> int:
    # Textual does not take the terminal back if an error leaves `suspend`, so none may.
    with app.suspend():
        # ctrl+c is meant for the editor, and reaches this process too.
        usual = signal.signal(signal.SIGINT, lambda *_: None)
        [outcome] = await asyncio.gather(_watch(app, command, path), return_exceptions=True)
        signal.signal(signal.SIGINT, usual)
    if isinstance(outcome, BaseException):
        raise outcome
    return outcome


async def _watch(app: CouncilApp, command: list[str], path: Path) -> int:
    seen = path.stat()
    editor = subprocess.Popen([*command, str(path)])
    try:
        while True:
            status = editor.poll()
            with suppress(FileNotFoundError):  # Some editors save by renaming.
                now = path.stat()
                if status is not None or (now.st_mtime_ns, now.st_size) != (seen.st_mtime_ns, seen.st_size):
                    seen, text = now, path.read_text(encoding="utf-8-sig", errors="replace")
                    app.main.prompt.set_text(clean_lines(text).rstrip("\n"))
            if status is not None:
                return status
            await asyncio.sleep(_POLL_SECONDS)
    finally:
        editor.terminate()
