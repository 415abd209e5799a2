"""Standard output and standard error, for a command that must end cleanly whatever becomes of them."""

import os
import select
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from stat import S_ISFIFO
from typing import TYPE_CHECKING, TextIO

from council_tui.common.errors import StorageError

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

BOLD, DIM, RED = "1", "2", "31"


class Console:
    def __init__(self, stop: Callable[[], object]) -> None:
        self.failure: OSError | None = None
        """Why the output could not be written. `stop` has then been called."""
        self._stop = stop
        self._held: list[str] | None = None

    def write(self, text: str, style: str = "") -> None:
        if self.failure:
            return
        try:
            sys.stdout.write(_styled(text, style, sys.stdout))
            sys.stdout.flush()
        except OSError as error:
            self._fail(error)

    @contextmanager
    def watching_the_reader(self, loop: "AbstractEventLoop") -> Iterator[None]:
        """A Debate writes nothing until its end, and would be paid for long after its pipe was closed."""

        def woken(descriptor: int) -> None:
            loop.remove_reader(descriptor)
            errors = select.poll()
            errors.register(descriptor, select.POLLERR | select.POLLHUP)
            if errors.poll(0):
                self._fail(BrokenPipeError())

        with ExitStack() as watch:
            with suppress(OSError, NotImplementedError):  # Not a real file, or Windows.
                if S_ISFIFO(os.fstat(descriptor := sys.stdout.fileno()).st_mode):
                    loop.add_reader(descriptor, woken, descriptor)
                    watch.callback(loop.remove_reader, descriptor)
            yield

    def _fail(self, error: OSError) -> None:
        self.failure = error
        discard(sys.stdout)
        self._stop()

    def markdown(self, text: str) -> None:
        """A whole block: laid out on a terminal, and otherwise as it is."""
        self.write(_laid_out(text) if sys.stdout.isatty() else f"{text}\n")

    def note(self, line: str, style: str = "") -> None:
        line = _styled(line, style, sys.stderr)
        if self._held is not None:
            self._held.append(line)
            return
        try:
            print(line, file=sys.stderr, flush=True)
        except OSError:
            discard(sys.stderr)

    def note_markdown(self, text: str) -> None:
        self.note(_laid_out(text, stderr=True).rstrip("\n") if sys.stderr.isatty() else text)

    def hold_notes(self) -> None:
        """Both streams often go to one place, where a note would land in the middle of a reply."""
        self._held = self._held or []

    def release_notes(self) -> None:
        held, self._held = self._held, None
        for line in held or ():
            self.note(line)


def cannot_write(error: OSError) -> StorageError:
    return StorageError(f"The output could not be written: {error.strerror}. Send it elsewhere.")


def discard(stream: TextIO) -> None:
    """Python would otherwise complain as it flushes a broken stream at exit."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _styled(text: str, style: str, stream: TextIO) -> str:
    if style and stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb":
        return f"\x1b[{style}m{text}\x1b[0m"
    return text


def _laid_out(text: str, stderr: bool = False) -> str:
    from council_tui.cli.layout import laid_out  # Rich is slow to load, and a pipe never needs it.

    return laid_out(text, stderr)
