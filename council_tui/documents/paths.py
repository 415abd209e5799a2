"""Paths as people type them and as terminals paste them."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from council_tui.common.paths import expanded
from council_tui.common.text import clean

_QUOTES = {"'": "'", '"': '"', "‘": "’", "“": "”"}
_MOST_COMPLETIONS = 200


def pasted_path(source: str) -> Path:
    """The reading of `source` that exists, the literal one first. If none does, the likeliest."""
    bare = source.strip()
    if closing := _QUOTES.get(bare[:1]):
        bare = bare[1:].removesuffix(closing).replace("'\\''", "'")
    if link := re.match(r"(?i)file://[^/]*(?:/(?=[a-z]:))?", bare):
        bare = unquote(bare[link.end() :], errors="surrogateescape")
    readings = [expanded(reading) for reading in (source, bare, _unescaped(bare))]
    return next(filter(os.path.exists, readings), readings[-1])


def complete_path(prefix: str) -> list[str]:
    """Each way to go on from `prefix`, written in its style. Folders end in a slash."""
    closing = _QUOTES.get(prefix[:1], "")
    typed = prefix[1:] if closing else _unescaped(prefix)
    if typed == "~":
        return [f"{prefix}/"]
    start = typed.rpartition("/")[2]
    try:
        with os.scandir(expanded(typed.removesuffix(start))) as entries:
            names = [entry.name + _ending(entry, closing) for entry in entries if _offered(entry.name, start)]
    except (OSError, ValueError):
        return []
    rests = [name[len(start) :] for name in sorted(names, key=str.casefold)[:_MOST_COMPLETIONS]]
    escaping = not closing and typed != prefix
    return [prefix + (rest.replace(" ", "\\ ") if escaping else rest) for rest in rests]


def _offered(name: str, start: str) -> bool:
    printable = clean(name) == name and "\n" not in name
    return name.startswith(start) and printable and (bool(start) or not name.startswith("."))


def _ending(entry: os.DirEntry[str], closing_quote: str) -> str:
    try:
        return "/" if entry.is_dir() else closing_quote
    except OSError:
        return closing_quote


def _unescaped(path: str) -> str:
    return path if os.sep == "\\" else re.sub(r"\\(.)", r"\1", path)
