"""The look of each role, from the Textual theme."""

from collections.abc import Mapping

from rich.style import Style
from textual.color import Color

_ATTRIBUTES = {
    "bold": "bold",
    "italic": "italic",
    "strike": "strike",
    "quote": "italic",
    "link": "underline",
    "h1": "bold underline",
    **dict.fromkeys(("h2", "h3", "h4", "h5", "h6"), "bold"),
    # Attributes, not colours, so that these show on any terminal.
    "selected": "reverse",
    "match": "reverse",
    "current": "reverse bold underline",
}
_THEME_COLOURS = {
    "primary": ("h1", "h2", "h3", "link", "marker", "name", "cursor"),
    "accent": ("keyword",),
    "success": ("string", "current"),
    "warning": ("code", "number", "match"),
    "error": ("removed",),
}
_COLOURED_WHEN_DIM = ("match", "current", "cursor")


class Palette(dict[str, Style]):
    """Maps a run's roles, such as `bold code`, to its style."""

    def __init__(self, theme: Mapping[str, str], base: Style, *, dim: bool) -> None:
        super().__init__()
        looks = {role: Style.parse(attributes) for role, attributes in _ATTRIBUTES.items()}
        for name, roles in _THEME_COLOURS.items():
            colour = Style(color=Color.parse(theme[f"text-{name}"]).rich_color)
            for role in roles:
                if not dim or role in _COLOURED_WHEN_DIM:
                    looks[role] = looks.get(role, Style()) + colour
        looks["muted"] = Style(dim=True)
        if base.color and base.color.triplet and base.bgcolor and base.bgcolor.triplet:
            paper, ink = Color(*base.bgcolor.triplet), Color(*base.color.triplet)
            looks["muted"] = Style(color=paper.blend(ink, 0.65).rich_color)
            looks["block"] = Style(bgcolor=paper.blend(ink, 0.07).rich_color)
        self._looks = looks
        self._base = base + looks["muted"] if dim else base

    def __missing__(self, roles: str) -> Style:
        looks = (self._looks[role] for role in roles.split() if role in self._looks)
        style = self[roles] = sum(looks, self._base)
        return style
