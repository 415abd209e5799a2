"""Between plain JSON or TOML values and dataclasses. pydantic is loaded only when there is input to check."""

import dataclasses
import json
import re
from collections.abc import Callable, Iterator, Mapping
from datetime import date
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar, get_args, get_type_hints

from council_tui.common.errors import UsageError, did_you_mean
from council_tui.common.text import one_line

if TYPE_CHECKING:
    from pydantic import TypeAdapter

T = TypeVar("T")

NO_UNKNOWN_KEYS = {"extra": "forbid"}
"""The `__pydantic_config__` of a dataclass that people write by hand, where a stray key is a typo."""
_OTHER_NAMES = {"num_ctx": "context", "num_predict": "max_tokens", "seats": "roster"}
"""Others' words for our keys: Ollama's, and Python's for an HTTP body's."""


class Invalid(UsageError, ValueError):
    """A value of the wrong shape. Raise it in `__post_init__`, and `validated` adds where it stands."""


def validated(shape: type[T], value: object, *, toml: bool = False) -> T:
    """`value` as a `shape`. The error names each faulty key, and never quotes a value: it may be secret.

    With `toml`, its remedy speaks of tables and headings.
    """
    from pydantic import ValidationError

    try:
        result: T = _adapter(shape).validate_python(value)  # type: ignore[arg-type]
    except ValidationError as error:
        problems = dict.fromkeys(_explain(shape, problem, toml) for problem in error.errors()[:4])
        raise Invalid(" ".join(problems)) from None
    return result


def tidy(value: object, how: Callable[[Any], object], *names: str) -> None:
    """Pass these fields of a frozen dataclass through `how`, from its `__post_init__`. None stays None."""
    for name in names:
        if (held := getattr(value, name)) is not None:
            object.__setattr__(value, name, how(held))


def check_range(key: str, value: float | None, least: int, most: int) -> None:
    if value is not None and not least <= value <= most:
        raise Invalid(f"{key} must be between {least:,} and {most:,}.")


def to_json(value: object) -> str:
    """One line of JSON. It is pure ASCII, so that no reader can split it at U+2028."""
    return _ENCODER.encode(value)


def fields_of(value: Any) -> dict[str, Any]:
    """A dataclass's fields by name, less those marked `repr=False`, which stay in memory.

    A class that sets `OMITS_NONE` also leaves out the fields that are None.
    """
    fields = {name: getattr(value, name) for name in _shown_fields(value.__class__)}
    if getattr(value, "OMITS_NONE", False):
        return {name: held for name, held in fields.items() if held is not None}
    return fields


@cache
def _shown_fields(shape: Any) -> tuple[str, ...]:
    return tuple(field.name for field in dataclasses.fields(shape) if field.repr)


def _plain(value: object) -> object:
    if isinstance(value, Decimal):
        return float(value)
    return value.isoformat() if isinstance(value, date) else fields_of(value)


_ENCODER = json.JSONEncoder(default=_plain)


@cache
def _adapter(shape: Any) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(shape)


def _explain(shape: object, problem: Mapping[str, Any], toml: bool) -> str:
    # pydantic also names each type of a union that it tried.
    place = [step for step in problem["loc"] if not re.fullmatch(r"bool|int|str|literal\[.*", str(step))]
    steps = (f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in place)
    key = one_line("".join(steps).removeprefix("."), 120)
    match problem["type"]:
        case "missing":
            return f"{key} is missing: add it."
        case "unexpected_keyword_argument" | "extra_forbidden":
            name, known = str(problem["loc"][-1]), set(_keys_within(shape, set()))
            if name in known and _OTHER_NAMES.get(name) not in known:
                remedy = (
                    "A key belongs to the last [heading] above it: move it." if toml else "Move or remove it."
                )
                return f"{key} is in the wrong place. {remedy}"
            hint = did_you_mean(_OTHER_NAMES.get(name, name.lower()), known)
            return f"{key} is not a known key.{hint or ' Remove it.'}"
        case "tuple_type" | "list_type" | "sequence_str" if key:
            return f"{key} must be a list. Write [a, b]{f', or [[{key}]] above each table' * toml}."
        case "dataclass_type" if key:
            return f"{key} must be {'a table' if toml else 'an object'}, with keys of its own."
    reason = problem["msg"].removeprefix("Value error, ").rstrip(".")
    return f"{key}: {reason}." if key else f"{reason}."


def _keys_within(shape: object, seen: set[object]) -> Iterator[str]:
    inner = get_args(shape)
    if dataclasses.is_dataclass(shape) and shape not in seen:
        seen.add(shape)
        hints = get_type_hints(shape)
        yield from hints
        inner = tuple(hints.values())
    for part in inner:
        yield from _keys_within(part, seen)
