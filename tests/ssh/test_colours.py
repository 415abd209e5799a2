"""A terminal with few colours, or none, still shows the text and where the cursor is."""

import pytest

from council_tui.settings.config import config_path
from tests.ssh.terminal import COUNCIL, CTRL_O

CTRL_P = "\x10"


def started(terminal, theme=None, **environment):
    if theme:
        config_path().parent.mkdir(parents=True)
        config_path().write_text(f'theme = "{theme}"')
    app = terminal(*COUNCIL, "-m", "ollama/m1", **environment)
    app.sees("Ask the council")
    return app


def cells(app, text=""):
    """Those of the whole screen, or of the first line that holds `text`."""
    rows = [app.cells[y] for y, line in enumerate(app.screen.splitlines()) if text in line]
    return [cell for row in (rows[:1] if text else rows) for cell in row.values() if cell.data.isalpha()]


@pytest.mark.parametrize("theme", ["dark", "ansi"])
def test_no_color_means_no_colour_in_any_theme(terminal, theme):
    app = started(terminal, theme, NO_COLOR="1")
    assert {(cell.fg, cell.bg) for cell in cells(app)} == {("default", "default")}
    app.type("/theme\r")
    app.sees("NO_COLOR is set")


def test_a_terminal_of_sixteen_colours_keeps_its_own_background(terminal):
    app = started(terminal, TERM="xterm", COLORTERM="")
    assert {cell.bg for cell in cells(app)} == {"default"}


@pytest.mark.parametrize("environment", [{}, {"NO_COLOR": "1"}])
def test_the_cursor_of_a_list_shows_without_a_background_colour(terminal, environment):
    app = started(terminal, "ansi", **environment)
    app.type(CTRL_P)
    app.sees("Switch the mode", "Set the mode's options")
    assert all(cell.reverse for cell in cells(app, "Switch the mode"))
    assert not any(cell.reverse for cell in cells(app, "Set the mode's options"))
    app.type("\r")
    app.sees("[Conductor]", "enter Send")
    app.type("/mode roundtable\rWhich fruit?\r")
    app.sees("· done", "enter Send")
    app.type(CTRL_O)
    app.sees("1 conversation", "current")
    assert all(cell.reverse for cell in cells(app, "current"))
