"""Reading the word lists in `data/`."""

import re
import tomllib
from collections.abc import Iterable
from importlib.resources import files
from typing import Any


def table(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("data", f"{name}.toml").read_text(encoding="utf-8"))


def entries(text: str) -> list[str]:
    """A list's words and phrases, which commas or line breaks separate."""
    return [entry.strip() for entry in re.split(r"[,\n]", text) if entry.strip()]


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for the longest of the phrases."""
    return "(?:" + "|".join(map(re.escape, sorted(phrases, key=lambda phrase: (-len(phrase), phrase)))) + ")"
