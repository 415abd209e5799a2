"""A real app on a real pseudo-terminal, which pins each private hook of Textual that is used."""

import os
import select
import signal
import subprocess
import sys
import time

import pyte
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.color import ColorSystem
from rich.segment import Segment
from rich.style import Style
from textual.geometry import Size
from textual.strip import Strip

from council_tui.ui.terminal_link import Receipts, Throttle
from council_tui.ui.terminal_mirror import Mirror

termios = pytest.importorskip("termios")

FLOOD_FRAMES = 150
APP = f"""
import asyncio, pathlib, random, sys
from textual.screen import ModalScreen
from textual.widgets import Label
from council_tui.ui.markdown.view import MarkdownView
from council_tui.ui.terminal import TerminalApp

class Host(TerminalApp):
    CSS = '''
    MarkdownView {{ border: round red; }}
    #cover {{ position: absolute; offset: 10 1; display: none; }}
    ModalScreen {{ align: center middle; }}
    '''

    def compose(self):
        self.view = MarkdownView("ready")
        yield self.view
        yield Label("COVER", id="cover")
        yield Label("keys:", id="keys")

    def key_a(self):
        self.view.show("ready and more", live=False)
        self.paint_now()

    def key_n(self):
        self.view.show("painted at once", live=False)
        self.paint_now()
        self._begin_batch()  # Textual itself paints nothing from here on.

    def key_c(self):
        self.query_one("#cover").display = True

    def key_m(self):
        self.push_screen(ModalScreen())
        self.call_after_refresh(self.key_a)

    def key_s(self):
        with self.suspend():
            print("\\x1b[2Jeditor", flush=True)
        self.query_one("#keys").update("back")

    def key_q(self):
        self.exit()

    def key_f(self):
        self.run_worker(self.flood())

    async def flood(self):
        for frame in range({FLOOD_FRAMES}):
            noise = "\\n".join(random.randbytes(35).hex() for _ in range(18))
            self.view.show(f"frame {{frame}}.\\n{{noise}}", live=False)
            self.paint_now()
            await asyncio.sleep(0.001)
        pathlib.Path("flooded").touch()
        while not pathlib.Path("leave").exists():
            await asyncio.sleep(0.01)
        self.exit()

Host().run()
"""


class Terminal:
    def __init__(self, folder):
        self.folder = folder
        self.fd, child = os.openpty()
        termios.tcsetwinsize(child, (24, 80))
        env = {"TERM": "xterm-256color", "LANG": "C.UTF-8", "PYTHONPATH": os.pathsep.join(sys.path)}
        self.process = subprocess.Popen(
            [sys.executable, "-c", APP], stdin=child, stdout=child, stderr=child, env=env, cwd=folder
        )
        os.close(child)
        self.screen = pyte.Screen(80, 24)
        self.stream = pyte.ByteStream(self.screen)
        self.output = b""

    def type(self, keys):
        os.write(self.fd, keys.encode())

    def read_until(self, done):
        deadline = time.monotonic() + 30
        while not done():
            assert time.monotonic() < deadline, "\n".join(self.screen.display)
            if select.select([self.fd], [], [], 0.05)[0]:
                self.output += (data := os.read(self.fd, 1 << 16))
                self.stream.feed(data)

    def expect(self, text):
        self.read_until(lambda: text in "\n".join(self.screen.display))

    def flood_unread(self):
        self.type("f")
        deadline = time.monotonic() + 30
        while not (self.folder / "flooded").exists():
            assert time.monotonic() < deadline, "the app waited for its terminal"
            time.sleep(0.02)

    def hang_up(self):
        os.close(self.fd)
        self.fd = None


@pytest.fixture
def terminal(tmp_path):
    terminal = Terminal(tmp_path)
    try:
        terminal.expect("keys:")
        yield terminal
    finally:
        terminal.process.kill()
        terminal.process.wait()
        if terminal.fd is not None:
            terminal.hang_up()


def test_only_the_words_that_changed_are_sent(terminal):
    terminal.output = b""
    terminal.type("a")
    terminal.expect("│ready and more")
    assert b"ready" not in terminal.output
    assert "│".encode() not in terminal.output


def test_paint_now_needs_no_frame_from_textual(terminal):
    terminal.type("a")
    terminal.expect("│ready and more")
    terminal.type("n")
    terminal.expect("│painted at once")


def test_a_widget_in_front_is_not_painted_over(terminal):
    terminal.type("c")
    terminal.expect("COVER")
    terminal.type("a")
    terminal.expect("│ready andCOVER")


def test_text_keeps_arriving_behind_a_dialog(terminal):
    terminal.type("m")
    terminal.expect("│ready and more")


def test_the_screen_is_redrawn_after_a_resize_and_after_an_editor(terminal):
    terminal.screen.resize(10, 30)
    termios.tcsetwinsize(terminal.fd, (10, 30))
    terminal.process.send_signal(signal.SIGWINCH)
    terminal.expect(f"╰{'─' * 28}╯\nkeys:")
    terminal.type("s")
    terminal.expect(f"╰{'─' * 28}╯\nback")
    assert b"editor" in terminal.output
    assert terminal.screen.display[1].startswith("│ready ")


def test_a_resize_that_ends_at_the_same_size_redraws_the_screen(terminal):
    terminal.screen.reset()
    terminal.process.send_signal(signal.SIGWINCH)
    terminal.expect("│ready")


def test_leaving_restores_the_terminal(terminal):
    terminal.type("q")
    terminal.read_until(lambda: b"\x1b[?1049l\x1b[?25h" in terminal.output)
    assert terminal.process.wait(30) == 0


def test_a_stalled_terminal_blocks_nothing_and_gets_the_last_frame_but_not_all(terminal):
    terminal.output = b""
    terminal.flood_unread()
    terminal.expect(f"frame {FLOOD_FRAMES - 1}.")
    assert len(terminal.output) < FLOOD_FRAMES * 1_200 / 2


def test_a_terminal_that_answers_is_sent_little_more_than_it_has_shown(terminal):
    terminal.read_until(lambda: Receipts.QUESTION in terminal.output)
    terminal.type("\x1b[1;1R")
    terminal.output = b""
    terminal.type("f")
    terminal.read_until((terminal.folder / "flooded").exists)
    terminal.read_until(lambda: Receipts.QUESTION in terminal.output)
    assert len(terminal.output) < 10_000
    terminal.type("\x1b[1;1R" * terminal.output.count(Receipts.QUESTION))
    terminal.expect(f"frame {FLOOD_FRAMES - 1}.")


@pytest.mark.parametrize("hang_up", [True, False])
def test_the_app_can_leave_a_terminal_that_has_gone_or_stalled(terminal, hang_up):
    if hang_up:
        terminal.type("f")
        terminal.expect("frame")
        terminal.hang_up()
    else:
        terminal.flood_unread()
    (terminal.folder / "leave").touch()
    terminal.process.wait(30)


def test_blocked_writes_teach_the_speed_of_the_link_and_one_hiccup_does_not():
    slow, hiccup, now = Throttle(), Throttle(), time.monotonic()
    for step in range(-8, 0):
        slow.wrote(4_000, now + step / 8, now + (step + 1) / 8)
    hiccup.wrote(4_000, now - 1, now)
    for throttle in (slow, hiccup):
        throttle.wrote(3_200_000, now, now)
    assert 100 < slow.seconds_behind < 200
    assert hiccup.seconds_behind == 0


STYLES = [
    None,
    *map(Style.parse, ["bold", "red", "on blue", "italic #102030 on #405060", "bold reverse green"]),
]
segments = st.lists(st.tuples(st.text("ab  │語é", max_size=6), st.sampled_from(STYLES)), max_size=5)


def cells(screen):
    """What can be seen: the colour of a plain space cannot."""
    return [
        cell._replace(fg="") if cell.data == " " and not cell.reverse else cell
        for y in range(screen.lines)
        for cell in map(screen.buffer[y].__getitem__, range(screen.columns))
    ]


@given(st.lists(st.tuples(st.sampled_from([0, 11]), st.integers(0, 1), segments, st.booleans()), max_size=12))
def test_sending_changes_gives_the_same_screen_as_sending_everything(draws):
    mirror = Mirror(Size(22, 2), ColorSystem.TRUECOLOR)
    ours, whole = pyte.Screen(23, 2), pyte.Screen(23, 2)
    blank = [(x, y, [], False) for x in (0, 11) for y in (0, 1)]
    for x, y, line, send in [*blank, *draws, (0, 0, [], True)]:
        strip = Strip(Segment(*pair) for pair in line).adjust_cell_length(11)
        mirror.draw(x, y, strip)
        if send:
            pyte.Stream(ours).feed(mirror.changes())
        text = "".join(style.render(text) if style else text for text, style, _ in strip)
        pyte.Stream(whole).feed(f"\x1b[{y + 1};{x + 1}H{text}")
    assert cells(ours) == cells(whole)


def test_a_border_lines_up_after_an_emoji_that_the_terminal_draws_at_another_width():
    mirror, screen = Mirror(Size(8, 1), ColorSystem.TRUECOLOR), pyte.Screen(9, 1)
    mirror.draw(0, 0, [Segment("👍🏽 yes │")])
    pyte.Stream(screen).feed(mirror.changes())
    assert screen.buffer[0][7].data == "│"
