import base64
import os
import re
import select
import shutil
import subprocess
import sys
import tempfile

import pytest
from textual.app import App

from council_tui.ui.clipboard import SENT, copy

pty = pytest.importorskip("pty")

LONG_TEXT = "".join(f"Line {number}: naïve 你好 🙂 $HOME `x`\n" for number in range(1500))
OSC_52 = re.compile(rb"\x1b\]52;\w*;([A-Za-z0-9+/=]*)(?:\a|\x1b\\)")
COPYING_APP = """
import pathlib, sys
from textual.app import App
from textual.widgets import Label
from council_tui.ui.clipboard import copy

class Copying(App):
    def compose(self):
        yield Label("READY")

    async def key_c(self):
        await copy(self, pathlib.Path(sys.argv[1]).read_text("utf-8"))

    def key_q(self):
        self.exit()

Copying().run()
"""


def read_until(terminal, pattern):
    seen = b""
    while not (found := re.search(pattern, seen)):
        assert select.select([terminal], [], [], 30)[0], f"the terminal got only {seen[-300:]}"
        seen += os.read(terminal, 65536)
    return found


@pytest.mark.parametrize("between", ["nothing", "tmux", "screen"])
def test_a_long_text_reaches_the_outer_terminal_whole(between, tmp_path):
    if between != "nothing" and not shutil.which(between):
        pytest.skip(f"needs {between}")
    (tmp_path / "app.py").write_text(COPYING_APP)
    (tmp_path / "text").write_text(LONG_TEXT, "utf-8")
    terminal, inside = pty.openpty()
    # A socket's path must be short, which pytest's own folders are not.
    with tempfile.TemporaryDirectory() as sockets:
        wrapper = {
            "nothing": [],
            "tmux": ["tmux", "-S", f"{sockets}/tmux", "-f", os.devnull, "new"],
            "screen": ["screen", "-c", os.devnull],
        }[between]
        process = subprocess.Popen(
            [*wrapper, sys.executable, tmp_path / "app.py", tmp_path / "text"],
            stdin=inside,
            stdout=inside,
            stderr=inside,
            env=os.environ | {"TERM": "xterm-256color", "TERM_PROGRAM": "", "SCREENDIR": sockets},
            start_new_session=True,
        )
        try:
            read_until(terminal, b"READY")
            os.write(terminal, b"c")
            assert base64.b64decode(read_until(terminal, OSC_52)[1]).decode() == LONG_TEXT
        finally:
            os.write(terminal, b"q")
            while process.poll() is None and select.select([terminal], [], [], 1)[0]:
                os.read(terminal, 65536)
            process.kill()
            process.wait()
            os.close(terminal)
            os.close(inside)


@pytest.fixture(autouse=True)
def plain_terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("TERM_PROGRAM", raising=False)
    monkeypatch.delenv("SSH_CONNECTION", raising=False)


async def test_escape_sequences_are_not_copied():
    app = App()
    assert await copy(app, "one\x1b[201~\r\n\ttwo") == SENT
    assert app.clipboard == "one[201~\n\ttwo"


async def test_an_empty_text_leaves_the_clipboard_alone():
    app = App()
    await copy(app, "kept")
    assert await copy(app, "") == "There is nothing to copy."
    assert app.clipboard == "kept"


@pytest.mark.parametrize("program", ["Apple_Terminal", "tmux"])
async def test_apple_terminal_gets_the_text_through_pbcopy_but_not_over_ssh(program, tmp_path, monkeypatch):
    (tmp_path / "pbcopy").write_text(f"#!/bin/sh\ncat > '{tmp_path}/pasteboard'\n")
    (tmp_path / "pbcopy").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("TERM_PROGRAM", program)
    monkeypatch.setenv("__CFBundleIdentifier", "com.apple.Terminal")
    assert await copy(App(), LONG_TEXT) == "Copied to the clipboard."
    monkeypatch.setenv("SSH_CONNECTION", "127.0.0.1 5000 127.0.0.1 22")
    assert "Save it to a file" in await copy(App(), "remote")
    assert (tmp_path / "pasteboard").read_text("utf-8") == LONG_TEXT


async def test_a_tmux_that_cannot_be_run_is_reported_with_the_remedy(tmp_path, monkeypatch):
    monkeypatch.setenv("TMUX", f"{tmp_path}/socket,1,0")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "set-clipboard on" in await copy(App(), "text")
