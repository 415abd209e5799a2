import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from textual.geometry import Region

from council_tui.ui.actions import ACTIONS, resolve
from council_tui.ui.arrangement import arrange
from tests.driving import make_app, seat, using
from tests.scripted import Reply

MARKUP = "# [/a/b]"


async def test_text_that_looks_like_markup_is_shown_as_typed(server):
    server.script("m1", f"Reply {MARKUP} list[int]\\")
    server.script("m2", Reply(status=400, error=f"Error {MARKUP} \x1b[2J"))
    async with using(seat("m1", name=f"Seat {MARKUP}"), "m2") as user:
        await user.ask(f"Question {MARKUP}")
        await user.sees(f"1 Seat {MARKUP}", f"● Seat {MARKUP}", f"Question {MARKUP}", f"Error {MARKUP}")
        await user.sees(f"Reply {MARKUP} list[int]\\")
        assert "\x1b" not in user.screen
        await user.send("@nobody hello")
        await user.sees(f"@Seat {MARKUP}")
        await user.press("escape", "i")
        await user.sees("This run", f"Seat {MARKUP}")


async def test_a_pasted_text_keeps_its_lines_and_is_not_sent(server):
    async with using("m1") as user:
        await user.type("a\nb\r\nc\rd\x1b[2J")
        await user.press("ctrl+j", "e")
        assert user.prompt == "a\nb\nc\nd[2J\ne"
    assert not server.chats


async def test_menus_and_extreme_sizes_do_not_disturb_a_run(server):
    hold = threading.Event()
    server.script("m1", Reply("The first word and the last.", hold=hold))
    async with using("m1", "m2", "m3", mode="debate", rounds=1) as user:
        await user.send("Go")
        await user.sees("The")
        await user.press("ctrl+p")
        for size in ((70, 24), (20, 5), (1, 1), (160, 48)):
            await user.pilot.resize_terminal(*size)
            await user.settle()
        hold.set()
        await user.press("escape")
        await user.sees("The first word and the last.", "Result")


@pytest.mark.parametrize("opening", ["ctrl+r", "ctrl+p", "f3"])
async def test_the_page_keys_do_nothing_in_a_list_that_has_no_room(server, opening):
    async with using("m1", "m2", "m3", size=(30, 3)) as user:
        await user.press(opening, "down", "down", "pageup", "pagedown")
        await user.pilot.resize_terminal(80, 24)
        await user.sees("Move" if opening == "ctrl+p" else "m3")


async def test_the_prompt_and_a_form_survive_any_width(server):
    async with using("m1", size=(80, 24)) as user:
        for keys in ([], ["ctrl+r", "e"]):
            await user.press(*keys)
            for width in (*range(1, 7), *range(20, 25), 80):
                await user.pilot.resize_terminal(width, 24)
                assert len(user.screen.splitlines()) == 24
        await user.sees("Keep loaded")


async def test_a_code_block_survives_focus_theme_and_zoom(server):
    server.script("m1", Reply(pieces=["``", "`python\nde", "f f():\n    ret", "urn 1\n`", "``"]))
    async with using("m1", "m2") as user:
        await user.ask("Code")
        await user.send("/theme light")
        await user.press("escape", "2", "1", "ctrl+f")
        await user.until(lambda: "answer of m2" not in user.screen)
        await user.sees("def f():", "    return 1")
        assert user.app.theme == "light"


async def test_wide_characters_each_appear_once_and_the_borders_line_up(server):
    text = "".join(map(chr, range(0x4E00, 0x4E00 + 60)))
    server.script("m1", text)
    async with using("m1", "m2", size=(79, 24)) as user:
        await user.ask("Go")
        await user.sees(text[-1])
        assert [user.screen.count(character) for character in text] == [1] * 60
        assert {cell_len(line) for line in user.screen.splitlines()} == {79}


async def test_a_crash_prints_no_local_variable(server, capsys):
    def crash():
        key = "sk-" + "secret"
        raise RuntimeError(len(key))

    app = make_app("m1")

    async def pilot(pilot):
        app.call_later(crash)

    await app.run_async(headless=True, auto_pilot=pilot)
    printed = capsys.readouterr().err
    assert "RuntimeError" in printed
    assert "sk-secret" not in printed
    assert app.return_code == 1


def test_every_action_has_its_code():
    names = [name for action in ACTIONS.values() for name in (action.handler, action.completer) if name]
    assert all(callable(resolve(name)) for name in names)


@given(st.integers(0, 400), st.integers(0, 120), st.integers(1, 17), st.booleans())
def test_panes_fill_the_stage_exactly_or_become_tabs(width, height, seats, outcome):
    stage = Region(0, 0, width, height)
    if regions := arrange(stage, seats, outcome):
        assert len(regions) == seats + outcome
        assert sum(region.area for region in regions) == stage.area
        assert Region.from_union(regions) == stage
        assert not outcome or regions[-1].area == max(region.area for region in regions)
