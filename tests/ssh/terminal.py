"""A real program on a real pseudo-terminal, and the screen that it draws."""

import os
import select
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pyte
import pytest

termios = pytest.importorskip("termios")

COUNCIL = (sys.executable, "-m", "council_tui")
CTRL_G, CTRL_O, CTRL_Q, F4 = "\x07", "\x0f", "\x11", "\x1bOS"
# Makes the terminal the program's own, so that closing it is a true hang-up.
_TAKE_TERMINAL = """
import fcntl, os, sys, termios
fcntl.ioctl(0, termios.TIOCSCTTY, 0)
os.execvp(sys.argv[1], sys.argv[1:])
"""


class Terminal:
    def __init__(self, command, size=(100, 30), **environment):
        self.fd, self.far_end = os.openpty()
        termios.tcsetwinsize(self.far_end, size[::-1])
        self.settings_before = termios.tcgetattr(self.far_end)
        inherited = {key: value for key, value in os.environ.items() if key not in ("COLUMNS", "LINES")}
        self.process = subprocess.Popen(
            [sys.executable, "-c", _TAKE_TERMINAL, *command],
            stdin=self.far_end,
            stdout=self.far_end,
            stderr=self.far_end,
            env=inherited | {"TERM": "xterm-256color", "LANG": "C.UTF-8"} | environment,
            start_new_session=True,
        )
        self._screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self._screen)
        self.output = b""

    @property
    def screen(self):
        return "\n".join(self._screen.display).replace("\xa0", " ")

    @property
    def cells(self):
        """By row and column, each character with its colours."""
        return self._screen.buffer

    @property
    def is_restored(self):
        left_the_app = self.output.rfind(b"\x1b[?1049l") > self.output.rfind(b"\x1b[?1049h")
        return left_the_app and termios.tcgetattr(self.fd) == self.settings_before

    def type(self, keys):
        os.write(self.fd, keys.encode())

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, f"Waited in vain:\n{self.screen}"
            self._read(0.05)

    def sees(self, *texts):
        self.until(lambda: all(text in self.screen for text in texts))

    def ended(self):
        """The exit status."""
        self.until(lambda: self.process.poll() is not None)
        while self._read(0):
            pass
        return self.process.returncode

    def hang_up(self):
        if self.fd is not None:
            os.close(self.far_end)
            os.close(self.fd)
            self.fd = None

    def close(self):
        self.process.kill()
        self.hang_up()
        self.process.wait()

    def _read(self, seconds):
        data = b""
        if select.select([] if self.fd is None else [self.fd], [], [], seconds)[0]:
            with suppress(OSError):
                data = os.read(self.fd, 1 << 16)
        self.output += data
        self._stream.feed(data)
        return data


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
