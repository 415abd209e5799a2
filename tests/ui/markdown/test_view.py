import subprocess
import sys

import pytest
from textual import events
from textual.app import App
from textual.geometry import Region

from council_tui.ui.markdown.page import Page
from council_tui.ui.markdown.view import MarkdownView


class Host(App):
    CSS = "MarkdownView { border: round $primary; }"

    def compose(self):
        self.view = MarkdownView()
        yield self.view


@pytest.fixture
async def pilot():
    async with Host().run_test(size=(32, 11)) as pilot:
        yield pilot


@pytest.fixture
def view(pilot):
    return pilot.app.view


def strips(view):
    return view.render_lines(Region(0, 0, *view.outer_size))


def shown(view):
    """The lines inside the border, with runs of spaces closed up."""
    return [" ".join(strip.text[1:-1].split()) for strip in strips(view)[1:-1]]


def style_of(word, view):
    return next(segment.style for strip in strips(view) for segment in strip if word in segment.text)


def reversed_text(view):
    return [segment.text for strip in strips(view) for segment in strip if segment.style.reverse]


def numbered(count):
    return "\n".join(f"line {n}" for n in range(count))


async def test_a_live_reply_is_followed_and_ends_filling_the_pane(view):
    for count in range(1, 41):
        view.show(numbered(count), live=True)
        assert f"line {count - 1}▌" in " ".join(shown(view))
    view.show(numbered(40), live=False)
    assert view.text == numbered(40)
    assert shown(view) == ["line 31 ▲", *(f"line {n}" for n in range(32, 40))]


async def test_a_finished_text_starts_at_the_top_even_after_another_reply(view):
    view.show("Another reply\n" + numbered(40), live=True)
    view.show(numbered(40), live=False)
    assert (shown(view)[0], shown(view)[-1]) == ("line 0", "line 8 ▼")


async def test_a_tidied_final_text_keeps_the_readers_place(view):
    view.show("\n " + numbered(40) + "\n", live=True)
    view.show(numbered(40), live=False)
    assert shown(view)[-1] == "line 39"


async def test_scroll_back_stays_put_until_end_is_pressed(pilot, view):
    view.show(numbered(40), live=True)
    await pilot.press("pageup")
    before = shown(view)
    view.show(numbered(80), live=True)
    assert shown(view) == before
    await pilot.press("end")
    view.show(numbered(90), live=True)
    assert "line 89▌" in shown(view)


async def test_one_step_up_from_the_tail_moves_the_text_down(pilot, view):
    view.show(numbered(40), live=True)
    await pilot.press("up")
    before = shown(view)
    assert before[-1] == "line 38 ▼"
    view.show(numbered(80), live=True)
    assert shown(view) == before


@pytest.mark.parametrize(
    ("keys", "top"),
    [
        ("down", 1),
        ("j j k", 1),
        ("pagedown", 8),
        ("G", 31),
        ("end up", 30),
        ("G g", 0),
        ("G down home up", 0),
    ],
)
async def test_keys_scroll(pilot, view, keys, top):
    view.show(numbered(40), live=False)
    await pilot.press(*keys.split())
    assert shown(view)[0].removesuffix(" ▲") == f"line {top}"


async def test_the_wheel_scrolls(pilot, view):
    view.show(numbered(40), live=False)
    for wheel in (events.MouseScrollDown, events.MouseScrollDown, events.MouseScrollUp):
        view.post_message(wheel(view, 2, 2, 0, 0, 0, False, False, False))
    await pilot.pause()
    assert shown(view)[0] == "line 3 ▲"


async def test_dragging_selects_text_without_the_breaks_of_wrapping(pilot, view):
    view.show("- **alpha** beta gamma delta epsilon zeta\n\nlast words", live=False)
    await pilot.pause()
    await pilot.mouse_down(view, (9, 1))
    await pilot.hover(view, (4, 4))
    await pilot.mouse_up(view, (4, 4))
    assert pilot.app.screen.get_selected_text() == "beta gamma delta epsilon zeta\n\nlast"
    assert reversed_text(view) == ["beta gamma delta", "epsilon zeta", "last"]


async def test_find_highlights_counts_and_goes_round(view):
    view.show(f"a **Nee**dle\n{numbered(40)}\nlast needle", live=False)
    assert view.find("needle") == 2
    assert reversed_text(view) == ["Nee", "dle"]
    view.find_next()
    assert reversed_text(view) == ["needle"]
    view.find_next()
    assert shown(view)[0] == "a Needle"
    view.find_next(backwards=True)
    assert "last needle" in shown(view)
    assert (view.find(""), reversed_text(view)) == (0, [])


async def test_text_that_arrives_later_is_highlighted_too(view):
    view.show("one (x", live=True)
    assert view.find("(x)") == 0
    view.show("one (x)", live=True)
    assert reversed_text(view) == ["(x)"]


async def test_a_resize_keeps_the_same_words_at_the_top(pilot, view):
    view.show(" ".join(f"w{n}" for n in range(500)), live=False)
    await pilot.press("pagedown", "pagedown")
    first = shown(view)[0].split()[0]
    await pilot.resize_terminal(70, 11)
    assert first in shown(view)[0].split()


async def test_a_block_in_pieces_survives_themes_and_tiny_sizes(pilot, view):
    text = ""
    for piece in ("``", "`py\nimport ", "os\nx = ", "1\n`", "``"):
        view.show(text := text + piece, live=True)
    view.show(text, live=False)
    colours = set()
    for theme, size in (("textual-light", (3, 3)), ("ansi-dark", (2, 2)), ("textual-dark", (20, 5))):
        pilot.app.theme = theme
        await pilot.resize_terminal(*size)
        await pilot.resize_terminal(32, 11)
        assert shown(view)[:3] == ["import os", "x = 1", ""]
        colours.add(style_of("import", view).color)
    assert len(colours) == 3


async def test_the_plain_and_dim_switches(view):
    view.show("# Title\nbody", live=False)
    bright = style_of("body", view).color
    view.plain = view.dim = True
    assert shown(view)[0] == "# Title"
    assert style_of("body", view).color != bright


async def test_a_hidden_view_parses_nothing_until_it_is_shown(pilot, view, monkeypatch):
    view.display = False
    await pilot.pause()
    with monkeypatch.context() as patch:
        patch.setattr(Page, "update", lambda *_, **__: pytest.fail("parsed while hidden"))
        view.show(numbered(40), live=True)
        await pilot.pause()
    view.display = True
    await pilot.pause()
    assert "line 39▌" in shown(view)


async def test_a_token_or_a_label_repaints_one_line(pilot, view, monkeypatch):
    view.show(numbered(5), live=True)
    await pilot.pause()
    painted, render_line = [], view.render_line
    monkeypatch.setattr(view, "render_line", lambda y: painted.append(y) or render_line(y))
    view.show(numbered(5) + " more", live=True)
    view.border_title, view.border_subtitle = "seat", "41 tok/s"
    assert "seat" in strips(view)[0].text and "41 tok/s" in strips(view)[-1].text
    assert painted == [4]


async def test_an_automatic_height_fits_the_text(pilot, view):
    view.styles.height = "auto"
    view.show(numbered(3), live=False)
    await pilot.pause()
    assert shown(view) == ["line 0", "line 1", "line 2"]


def test_the_parser_and_lexers_load_on_warming_up_and_not_before():
    script = """
import sys
from council_tui.ui.markdown import code_blocks, view
loaded = lambda: [name in sys.modules for name in ("markdown_it", "pygments.lexers.python")]
print(loaded(), view.warm_up(), loaded())
"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output == "[False, False] None [True, True]\n"
