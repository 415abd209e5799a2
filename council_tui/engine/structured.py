"""Asking a model for JSON: tolerant reading, validation, and at most one call to repair it."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from council_tui.common.text import clean_lines, clean_within, one_line
from council_tui.common.validation import Invalid
from council_tui.engine.mode import Call, Run
from council_tui.engine.prompts import paragraphs, prompt, quoted
from council_tui.engine.transcript import Turn

T = TypeVar("T")
Reader = Callable[[dict[str, Any]], T]
"""Turns a JSON object into a value, or raises `Invalid` with words that a model can act on."""

REPAIR = "_repair"
"""What a repair call adds to the phase of the call that it repairs."""

_FAULT_CHARACTERS = 400
_MOST_OBJECTS = 20
_MOST_MENDED_CHARACTERS = 20_000
"""json-repair is slower than linear, so a longer object must be valid as it is."""

_STRING_BODY = r'(?:[^"\\]++|\\.)*+'
_OPENING = re.compile(r"""\{\s*+(?:["'“/}]|\w++\s*+:|\Z)""")
_BRACE_OR_STRING = re.compile(rf'[{{}}]|"{_STRING_BODY}"?', re.DOTALL)
_FIELD = re.compile(rf'"(\w++)"\s*+:\s*+(?:"({_STRING_BODY})"?|(-?[\d.]++)(?=\s*+[,}}]))', re.DOTALL)
_DIGITS = re.compile(r"-?\d+")
_HALF_ESCAPE = re.compile(r"(?<!\\)((?:\\\\)*+)(?:\\ud[89ab]\w\w)?(?:\\u\w{0,3})?\Z", re.IGNORECASE)


class CutOff(Invalid):
    """An object that never closes. What is missing cannot be known, so it is never repaired."""


@dataclass(frozen=True)
class Answer(Generic[T]):
    value: T | None
    reason: str = ""
    """Why there is no value, or what is still doubtful about it. It is fit to show."""


def object_schema(properties: Mapping[str, Any]) -> dict[str, Any]:
    """The strict form that every host takes. Models write the fields in this order."""
    required = list(properties)
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def planned(call: Call) -> list[Call]:
    """The calls that `ask_for` may make, for a mode's plan."""
    limits = [call.limit, call.reads_limit] if call.reads else [call.limit]
    repair = replace(
        _repair(call, "", "?" * _FAULT_CHARACTERS),
        reads=call.reads + 1,
        reads_limit=max(filter(None, limits)) if all(limits) else None,
        likely=False,
    )
    return [call, repair]


async def ask_for(
    run: Run, call: Call, read: Reader[T], doubt: Callable[[T], str] = lambda value: ""
) -> Answer[T]:
    """Make a call that has a schema. Its task must describe the JSON too: some hosts hide the schema.

    `doubt` says what is suspect in a valid value. That earns the repair call as well, but a value that
    stays suspect is returned, with the doubt as the reason.
    """
    turn = await run.turn(call)
    first, repairable = _answer_in(turn, read, doubt)
    if not repairable:
        return first
    second, _ = _answer_in(await run.turn(_repair(call, turn.text, first.reason)), read, doubt)
    return first if second.value is None and first.value is not None else second


def read_reply(text: str, read: Reader[T]) -> T:
    """The one valid object in a reply, whatever fences or sentences surround it."""
    values, fault = list[T](), Invalid("The reply holds no JSON object.")
    for source in _objects(text):
        try:
            if (value := read(_decode(source))) not in values:
                values.append(value)
        except Invalid as error:
            fault = error
    if len(values) > 1:
        raise Invalid("The reply holds several different answers. There must be one.")
    if not values:
        raise fault
    return values[0]


def partial_fields(text: str) -> dict[str, str]:
    """The text and number fields of a flat object that is still arriving. For show only: nothing is checked.

    A text is given as far as it goes, but a number only once it is whole, since 7 may become 72.
    """
    return {key.lower(): number or _unescaped(body) for key, body, number in _FIELD.findall(text)}


def _answer_in(turn: Turn, read: Reader[T], doubt: Callable[[T], str]) -> tuple[Answer[T], bool]:
    """The turn's answer, and whether a repair call might better it."""
    if not turn.ok:
        return Answer(None, turn.detail), False
    try:
        value = read_reply(turn.text, read)
    except Invalid as error:
        return Answer(None, one_line(str(error), _FAULT_CHARACTERS)), not isinstance(error, CutOff)
    reason = doubt(value)
    return Answer(value, reason), bool(reason)


def _repair(call: Call, reply: str, fault: str) -> Call:
    task = paragraphs(call.task, quoted("reply", reply, "you"), prompt("structured.repair", fault=fault))
    return replace(call, phase=call.phase + REPAIR, task=task)


def _objects(text: str) -> Iterator[str]:
    """The text of each outermost object, in one pass."""
    position = 0
    for _ in range(_MOST_OBJECTS):
        if not (opening := _OPENING.search(text, position)):
            return
        start, depth = opening.start(), 0
        for mark in _BRACE_OR_STRING.finditer(text, start):
            depth += (mark[0] == "{") - (mark[0] == "}")
            if depth == 0:
                position = mark.end()
                break
        else:
            if text.count("{", start) == text.count("}", start):
                raise Invalid("The reply is not valid JSON: a quotation mark is out of place.")
            raise CutOff("Its JSON stops before the end. Retry the seat, or try another model.")
        yield text[start:position]
    if _OPENING.search(text, position):
        raise Invalid("The reply holds many JSON objects. There must be one.")


def _decode(source: str) -> dict[str, Any]:
    value = None
    with suppress(RecursionError):
        try:
            value = clean_within(json.loads(source, strict=False, object_pairs_hook=_without_conflict))
        except Invalid:
            raise
        except ValueError:
            value = clean_within(_mended(source))
    if not isinstance(value, dict):
        raise Invalid("The reply is not valid JSON.")
    return value


def _mended(source: str) -> object:
    """A complete object with a trailing comma, single quotes, comments or the like."""
    import json_repair

    with suppress(ValueError):
        if len(source) <= _MOST_MENDED_CHARACTERS:
            value = json_repair.loads(source, skip_json_loads=True)
            # It drops what it cannot place, and would turn `7 5` or a second score into a plausible one.
            if _DIGITS.findall(json.dumps(value, ensure_ascii=False)) == _DIGITS.findall(source):
                return value
    return None


def _without_conflict(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table and table[key] != value:
            raise Invalid(f"{one_line(key, 40)} is given twice, with different values.")
        table[key] = value
    return table


def _unescaped(body: str) -> str:
    if "\\" in body:
        body = _HALF_ESCAPE.sub(r"\1", body, count=1)
        with suppress(ValueError):
            body = json.loads(f'"{body}"', strict=False)
    return clean_lines(body)
