import math
import subprocess
import sys
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from textual.app import App
from textual.color import Color, rgb_to_lab
from textual.widgets import Button, Footer, Input, Label, OptionList

from council_tui.common.paths import config_dir
from council_tui.common.toml_files import write_toml
from council_tui.ui.themes import load_themes

BUILT_IN = ["ansi", "dark", "high-contrast", "light"]
SEATS = [f"seat-{number}" for number in range(1, 9)]
INKS = ["foreground", "text-muted", "primary", "secondary", "accent", "success", "warning", "error", *SEATS]


def save(name, text):
    path = config_dir() / "themes" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def theme_named(name):
    themes, problems = load_themes()
    assert problems == []
    return next(theme for theme in themes if theme.name == name)


def variables_of(name):
    theme = theme_named(name)
    return theme.to_color_system().generate() | theme.variables


def contrast(*colours):
    """The ratio of WCAG 2."""

    def luminance(colour):
        parts = Color.parse(colour).normalized
        red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts)
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue

    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


class Sample(App):
    CSS = "".join(f"#{seat} {{ color: ${seat}; border: round ${seat}; }}" for seat in SEATS)

    def __init__(self, theme):
        super().__init__()
        self.register_theme(theme)
        self.theme = theme.name

    def compose(self):
        yield from (Label(seat, id=seat) for seat in SEATS)
        yield from (Input(), OptionList("one"), Button("Run"), Footer())


def test_four_themes_are_built_in():
    themes, problems = load_themes()
    assert [(theme.name, theme.dark, theme.ansi) for theme in themes] == [
        ("ansi", True, True),
        ("dark", True, False),
        ("high-contrast", True, False),
        ("light", False, False),
    ]
    assert problems == []


@pytest.mark.parametrize(("name", "least"), [("dark", 4.5), ("light", 4.5), ("high-contrast", 7)])
def test_all_text_is_legible(name, least):
    colours = variables_of(name)
    pairs = [(ink, paper) for ink in INKS for paper in ("background", "surface")]
    pairs += [("foreground", "panel"), ("text-muted", "panel"), ("block-cursor-foreground", "primary")]
    assert [pair for pair in pairs if contrast(*(colours[key] for key in pair)) < least] == []


@pytest.mark.parametrize("name", ["dark", "light", "high-contrast"])
def test_no_two_seats_look_alike(name):
    colours = variables_of(name)
    lab = {seat: rgb_to_lab(Color.parse(colours[seat])) for seat in SEATS}
    assert [(a, b) for a, b in combinations(SEATS, 2) if math.dist(lab[a], lab[b]) < 25] == []


def test_the_ansi_theme_uses_only_the_terminals_colours():
    colours = variables_of("ansi")
    assert [key for key, value in colours.items() if "#" in value] == []
    assert len({colours[seat] for seat in SEATS}) == 8


@pytest.mark.parametrize("name", BUILT_IN)
async def test_an_app_draws_each_seat_in_its_colour(name):
    theme = theme_named(name)
    async with Sample(theme).run_test() as pilot:
        drawn = [pilot.app.query_one(f"#{seat}").styles.color for seat in SEATS]
    assert drawn == [Color.parse(theme.variables[seat]) for seat in SEATS]


def test_the_built_in_themes_load_without_pydantic():
    code = "import sys, council_tui.ui.themes as t; t.load_themes(); print('pydantic' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize(
    ("text", "base"),
    [("", "dark"), ('background = "#fdf6e3"', "light"), ('background = "ansi_default"', "ansi")],
)
def test_what_a_theme_omits_comes_from_the_built_in_one_that_suits_its_background(text, base):
    save("mine.toml", f'{text}\nseats = ["orange"]')
    mine, built_in = theme_named("mine"), theme_named(base)
    assert (mine.foreground, mine.dark, mine.ansi) == (built_in.foreground, built_in.dark, built_in.ansi)
    assert [mine.variables[seat] for seat in SEATS] == ["#FFA500", *map(built_in.variables.get, SEATS[1:])]


def test_a_file_named_after_a_built_in_theme_adjusts_it():
    save("light.toml", 'primary = "#aa0000"')
    assert [theme.name for theme in load_themes()[0]] == BUILT_IN
    assert (theme_named("light").primary, theme_named("light").dark) == ("#AA0000", False)


def test_a_file_saved_by_notepad_reads_the_same():
    save("Mine.TOML", '\ufeffprimary = " Orange "\r\n')
    save("._Mine.toml", "\0\5")
    assert theme_named("Mine").primary == "#FFA500"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('primary = "bluish"', "primary is not a colour"),
        ("primary = 123456", "primary is not a colour"),
        ('primary = "red; }"', "primary is not a colour"),
        ('primry = "red"', "primry is not a known key. Did you mean primary?"),
        ('seats = "red"', "seats must be a list"),
        ('seats = ["red", "#12"]', "seats[2] is not a colour"),
        ("variables = 1", "variables must be a table"),
        ('[variables]\nboder = "red"', "variables.boder is not a known key. Did you mean border?"),
        ('[variables]\nlink-style = "red"', "variables.link-style is not a text style"),
        ('[variables]\naccent = "red"', "Move it above"),
        ("primary = #ff0000", "not valid TOML"),
        ("version = 2", "upgrade council-tui"),
    ],
)
def test_a_bad_file_is_named_with_its_key_and_spoils_no_other(text, words):
    path = save("dark.toml", text)
    save("good.toml", 'primary = "red"')
    themes, [problem] = load_themes()
    assert str(path) in problem
    assert words in problem
    assert [theme.name for theme in themes] == [*BUILT_IN, "good"]


VALUES = st.sampled_from(
    ["#abc", "#11223344", "ansi_red", "transparent", "rgb(300,0,0)", "hsl(9,9%,9%)", "rgb(.,1,1)", "bold", 7]
)


@given(st.dictionaries(st.sampled_from(["background", "surface", "foreground", "primary"]), VALUES))
def test_any_file_gives_either_a_usable_theme_or_a_problem(table):
    write_toml(config_dir() / "themes" / "mine.toml", table)
    themes, problems = load_themes()
    assert len(themes) + len(problems) == len(BUILT_IN) + 1
    assert all(theme.to_color_system().generate() for theme in themes)


@pytest.mark.parametrize("background", ["#282828", "ansi_default"])
@pytest.mark.parametrize("colour", ["#11223344", "ansi_red"])
async def test_every_variable_that_is_accepted_can_be_drawn(background, colour):
    keys = set(theme_named("dark").to_color_system().generate()) - {*INKS, "background", "surface", "panel"}
    variables = {key: "bold italic" if "style" in key else colour for key in keys}
    write_toml(config_dir() / "themes" / "mine.toml", {"background": background, "variables": variables})
    async with Sample(theme_named("mine")).run_test() as pilot:
        assert "seat-1" in pilot.app.export_screenshot()
