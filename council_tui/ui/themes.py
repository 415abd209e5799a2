"""Themes from TOML: the built-in ones and the user's own, in one format."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from textual.color import Color, ColorParseError
from textual.css.constants import VALID_STYLE_FLAGS
from textual.theme import Theme

from council_tui.common.errors import UsageError, did_you_mean
from council_tui.common.paths import config_dir
from council_tui.common.text import one_line
from council_tui.common.toml_files import read_table
from council_tui.common.validation import Invalid

SEAT_COLOURS = 8
"""Every theme defines `$seat-1` up to this number."""

_BACKDROPS = ("background", "surface", "panel")
_COLOURS = (*_BACKDROPS, "foreground", "primary", "secondary", "accent", "success", "warning", "error")


def load_themes() -> tuple[list[Theme], list[str]]:
    """Every usable theme, named by its file, and a sentence for each file that was left out.

    A user's theme with the name of a built-in one takes its place.
    """
    built_in = {path.stem: read_table(path) for path in _theme_files(_built_in_folder())}
    themes = {name: _theme(name, table) for name, table in built_in.items()}
    problems = []
    for path in _theme_files(config_dir() / "themes"):
        name = one_line(path.stem)
        try:
            themes[name] = _theme(name, _completed(_checked(read_table(path)), name, built_in))
        except Invalid as error:
            problems.append(one_line(f"{path}: {error}"))
        except UsageError as error:
            problems.append(one_line(str(error)))
    return list(themes.values()), problems


def _built_in_folder() -> Path:
    """Inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "themes" if (package / "themes").is_dir() else package.parent / "themes"


def _theme_files(folder: Path) -> list[Path]:
    # Editors and macOS leave hidden companions, such as ._mine.toml, beside a file.
    return sorted(folder.glob("[!.]*.[tT][oO][mM][lL]"))


def _theme(name: str, table: Mapping[str, Any]) -> Theme:
    background = Color.parse(table["background"])
    seats = {f"seat-{number}": colour for number, colour in enumerate(table["seats"], 1)}
    return Theme(
        name,
        **{key: table[key] for key in _COLOURS},
        dark=_nearest_built_in(background) != "light",
        ansi=background.ansi is not None,
        variables=table["variables"] | seats,
    )


def _nearest_built_in(background: Color) -> str:
    if background.ansi is not None:
        return "ansi"
    return "light" if background.brightness > 0.5 else "dark"


def _completed(table: dict[str, Any], name: str, built_in: Mapping[str, dict[str, Any]]) -> dict[str, Any]:
    """The user's table, with what it leaves out taken from the built-in theme that suits it."""
    base = built_in.get(name, built_in["dark"])
    if "background" in table:
        background = Color.parse(table["background"])
        nearest = _nearest_built_in(background)
        if nearest != _nearest_built_in(Color.parse(base["background"])):
            base = built_in[nearest]
        if nearest != "ansi":
            ink = background.get_contrast_text(1)
            surface, panel = (background.blend(ink, share).hex for share in (0.03, 0.08))
            variables = base["variables"] | {"footer-background": table.get("surface", surface)}
            base = base | {"surface": surface, "panel": panel, "variables": variables}
    seats = table.get("seats", [])
    return {
        **base,
        **table,
        "seats": seats + base["seats"][len(seats) :],
        "variables": base["variables"] | table.get("variables", {}),
    }


def _checked(table: Mapping[str, Any]) -> dict[str, Any]:
    """Only values that Textual can draw: a bad one would otherwise stop the app inside a style sheet."""
    _refuse_unknown(table, (*_COLOURS, "seats", "variables"))
    checked: dict[str, Any] = {key: _colour(key, table[key]) for key in _COLOURS if key in table}
    seats, variables = table.get("seats", []), table.get("variables", {})
    if not isinstance(seats, list) or len(seats) > SEAT_COLOURS:
        raise Invalid(f'seats must be a list of up to {SEAT_COLOURS} colours, as in ["#6cb6ff", "orange"].')
    if not isinstance(variables, dict):
        raise Invalid("variables must be a table. Write [variables] on a line of its own.")
    if misplaced := next((key for key in variables if key in (*_COLOURS, "seats")), None):
        raise Invalid(f"{misplaced} is not a variable. Move it above the line [variables].")
    _refuse_unknown(variables, Theme("", "blue").to_color_system().generate(), "variables.")
    checked["seats"] = [_colour(f"seats[{number}]", seat) for number, seat in enumerate(seats, 1)]
    checked["variables"] = {
        key: (_text_style if "style" in key else _colour)(f"variables.{key}", value)
        for key, value in variables.items()
    }
    return checked


def _refuse_unknown(table: Mapping[str, Any], known: Collection[str], prefix: str = "") -> None:
    for key in table:
        if key not in known:
            hint = did_you_mean(key.lower(), known) or " Remove it."
            raise Invalid(f"{prefix}{one_line(key, 60)} is not a known key.{hint}")


def _colour(key: str, value: object) -> str:
    try:
        return Color.parse(str(value).strip().lower()).clamped.hex
    except (ColorParseError, ValueError):
        raise Invalid(f'{key} is not a colour. Write one as "#82aaff", "orange" or "ansi_blue".') from None


def _text_style(key: str, value: object) -> str:
    words = str(value).lower().split()
    if words != ["none"] and not (words and set(words) <= VALID_STYLE_FLAGS - {"none", "not"}):
        raise Invalid(f'{key} is not a text style. Write one as "bold", "italic underline" or "none".')
    return " ".join(words)
