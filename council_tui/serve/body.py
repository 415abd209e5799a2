"""The body of a request for a council. It can name no file and no URL."""

import asyncio
import base64
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Literal

from pydantic import StrictBool, StrictInt
from starlette.exceptions import HTTPException
from starlette.requests import Request

from council_tui.api.options import Options
from council_tui.common import limits
from council_tui.common.text import clean, clean_lines
from council_tui.common.validation import NO_UNKNOWN_KEYS, Invalid, validated
from council_tui.engine.domains import Voice
from council_tui.engine.seats import Seat
from council_tui.settings.lineup import seat_table

_FIELDS = {"seats": "roster", "question": "messages"}
_MOST_ITEMS = {
    "messages": limits.HTTP_MESSAGES,
    "roster": limits.SEATS,
    "custom_voices": limits.SEATS,
    "documents": limits.ATTACHMENTS,
    "options": 2,
}


@dataclass(frozen=True)
class Message:
    # Chat clients add keys of their own, such as an id.
    __pydantic_config__ = {"extra": "ignore"}

    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class InlineDocument:
    __pydantic_config__ = NO_UNKNOWN_KEYS

    name: str
    text: str | None = None
    base64: str | None = None

    def __post_init__(self) -> None:
        if (self.text is None) == (self.base64 is None):
            raise Invalid("Give the content as either text or base64.")

    def content(self) -> bytes:
        if self.base64 is None:
            return clean(self.text or "").encode()
        try:
            return base64.b64decode("".join(self.base64.split()), validate=True)
        except ValueError:
            raise Invalid("base64 is damaged. Encode the file's bytes, with no data: prefix.") from None


@dataclass(frozen=True, kw_only=True)
class Body(Options):
    """It narrows the options to what JSON can say. Nothing that touches money is coerced."""

    __pydantic_config__ = NO_UNKNOWN_KEYS

    messages: tuple[Message, ...]
    roster: tuple[Seat, ...] = ()
    seats: tuple[Seat, ...] = field(default=(), init=False)
    documents: tuple[InlineDocument, ...] = ()
    confirm_metered: StrictBool | None = None
    save: StrictBool = False
    max_cost: Any = None
    max_tokens: StrictInt | None = None
    rounds: StrictInt | None = None
    rubric: str | None = None
    domain: str | None = None
    custom_voices: tuple[Voice, ...] = ()
    resolve_by: str | None = None
    user_score: Any = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "seats", self.roster)
        if not self.messages or self.messages[-1].role != "user":
            raise Invalid("messages must end with the question, whose role is user.")

    def spelt(self, option: str) -> str:
        return _FIELDS.get(option, option)

    @property
    def system(self) -> str:
        return "\n\n".join(each.content for each in self.messages if each.role == "system")

    def conversation(self) -> tuple[list[tuple[str, str]], str]:
        """The earlier questions with their answers, and the question."""
        earlier, question = [], ""
        for role, text in self._speeches():
            if role == "user":
                question = text
            else:
                earlier.append((question, text))
        return earlier, question

    def _speeches(self) -> Iterator[tuple[str, str]]:
        spoken = (each for each in self.messages if each.role != "system")
        for role, messages in groupby(spoken, lambda each: each.role):
            yield role, clean_lines("\n\n".join(each.content for each in messages))


async def read_body(request: Request) -> Body:
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "Content-Type must be application/json.")
    try:
        value = json.loads(await _bytes_of(request))
    except json.JSONDecodeError as error:
        raise Invalid(f"The body is not JSON: {error}.") from None
    except (ValueError, RecursionError):
        raise Invalid("The body is not JSON in UTF-8, or is nested too deeply.") from None
    if not isinstance(value, dict):
        raise Invalid("The body must be a JSON object, with messages and roster.")
    for key, most in _MOST_ITEMS.items():
        if isinstance(items := value.get(key), list) and len(items) > most:
            raise Invalid(f"{key} has {len(items):,} items. Send at most {most:,}.")
    if isinstance(roster := value.get("roster"), list):
        with Options().blaming("roster"):
            value["roster"] = [*map(seat_table, roster)]
    for key in ("judge", "oracle"):
        with Options().blaming(key):
            if isinstance(seat := value.get(key), dict):
                value[key] = validated(Seat, seat_table(seat))
            elif not isinstance(seat, str | None):
                raise Invalid("Name a seat, as in the roster.")
    # Typed clients send null for a field that they leave unset.
    return validated(Body, {key: held for key, held in value.items() if held is not None})


async def _bytes_of(request: Request) -> bytearray:
    too_large = HTTPException(413, f"The body is over {limits.HTTP_BODY_BYTES // 2**20} MiB. Send less.")
    if int(request.headers.get("content-length", 0)) > limits.HTTP_BODY_BYTES:
        raise too_large
    data = bytearray()
    try:
        async with asyncio.timeout(limits.HTTP_STALL_SECONDS):
            async for chunk in request.stream():
                data += chunk
                if len(data) > limits.HTTP_BODY_BYTES:
                    raise too_large
    except TimeoutError:
        raise HTTPException(408, f"The body took over {limits.HTTP_STALL_SECONDS} seconds.") from None
    return data
