"""What a test tells the server, and what the server tells the test."""

import re
import threading
from dataclasses import dataclass, field

from council_tui.engine.prices import Usage


@dataclass
class Reply:
    text: str = ""
    reasoning: str = ""
    stop: str | None = "stop"
    """`stop`, `length` or `refusal`. None closes the stream cleanly with no finish marker."""
    usage: Usage | tuple | bool | None = None
    """A `Usage` or (input, output). None counts a token for every four characters; False reports none."""
    status: int = 200
    error: str | dict | None = None
    """The body of a status other than 200, else an error in the stream, after the text."""
    headers: dict = field(default_factory=dict)
    pieces: list | int | None = None
    """The text's pieces, or their number. By default each word is one."""
    delay: float = 0
    """Seconds before each piece."""
    hold: threading.Event | None = None
    """The stream waits for this after its first piece."""
    raw: bytes | str | list | None = None
    """The body as it is. Each item of a list is one write."""
    hold_start: threading.Event | None = None
    """Nothing is sent before this is set, not even the headers."""
    drop: bool = False
    """Reset the connection after the text."""
    endless: str | None = None
    """After the text, never stop sending: `text` repeats it, `keep-alive` sends keep-alives."""
    cost: float | None = None
    """The charge that a Chat Completions host reports."""

    def text_pieces(self):
        if isinstance(self.pieces, int):
            size = max(1, -(-len(self.text) // self.pieces))
            return [self.text[start : start + size] for start in range(0, len(self.text), size)]
        return words(self.text) if self.pieces is None else list(self.pieces)

    def usage_for(self, received):
        if self.usage is None:
            written = len(self.reasoning) + sum(map(len, self.text_pieces()))
            return Usage(len(received.text) // 4 + 1, written // 4 + 1)
        return Usage(*self.usage) if isinstance(self.usage, tuple) else self.usage or None


@dataclass
class Model:
    name: str
    context: int = 131_072
    capabilities: tuple = ("completion",)
    cloud: bool = False
    size: int = 2_000_000_000
    vram: int = 0
    listing: dict = field(default_factory=dict)
    """More fields for its entry in /v1/models, such as `pricing`."""


@dataclass
class Received:
    method: str
    path: str
    query: dict
    headers: dict
    """With names in lower case."""
    body: dict

    @property
    def model(self):
        return self.body.get("model", "")

    @property
    def text(self):
        """All the prompt's text, the system message first."""
        parts = (self.body.get(key) for key in ("system", "instructions", "messages", "input"))
        return "\n\n".join(text for part in parts for text in _texts(part))

    @property
    def schema(self):
        """The JSON schema that was asked for, in whichever protocol."""
        body = self.body
        holders = (
            body.get("response_format", {}).get("json_schema", {}),
            body.get("text", {}).get("format", {}),
            body.get("output_config", {}).get("format", {}),
        )
        return body.get("format") or next((each["schema"] for each in holders if "schema" in each), None)


def words(text):
    return re.findall(r"\s*\S+|\s+", text)


def _texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif isinstance(value, dict):
        yield from _texts(value.get("content", value.get("text")))
