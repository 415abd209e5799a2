"""One call in one wire protocol: the body to send, and what the events that come back mean."""

from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, ClassVar

from council_tui.common.tokens import likely_tokens
from council_tui.engine.prices import Usage
from council_tui.engine.provider import Finish, Pdf, Request, StopReason
from council_tui.providers.framing import Event

CACHEABLE_TOKENS = 1024
"""Below this, few hosts cache a prefix, and none saves enough to be worth a wait."""

FIXED_SAMPLING = {
    f"unsupported {what}: '{name}'": name
    for what in ("parameter", "value")
    for name in ("temperature", "top_p")
}
"""How OpenAI says that a model's sampling cannot be set. A value out of range is worded otherwise."""


class Exchange(ABC):
    path: ClassVar[str]
    dispensable: Mapping[str, str] = {}
    """Fields that a call can do without, by a word that a host uses when it rejects them."""

    def __init__(self, request: Request, body: dict[str, Any]) -> None:
        self.request, self.body = request, body
        self.shares_cache = False
        """Whether calls with the same prefix gain by waiting until this one has begun."""
        self.text: list[str] = []
        self.reasoning: list[str] = []
        self.stop_reason: StopReason | None = None
        self.usage: Usage | None = None
        self.cost_usd: Decimal | None = None
        self.over = False
        """Whether the last event has come. Usage may follow the stop reason."""

    @abstractmethod
    def read(self, event: Event) -> None:
        """Take in one event. An error in it is raised as a `Complaint`."""

    def finish(self) -> Finish | None:
        return Finish(self.stop_reason, self.usage, self.cost_usd) if self.stop_reason else None

    def concede(self, complaint: str) -> bool:
        """Take what the host complained of out of the body. False if that is nothing we can spare."""
        names = dict.fromkeys(name for word, name in self.dispensable.items() if word in complaint)
        return any([self._give_up(name) for name in names])  # noqa: C419 (each must be given up)

    def _give_up(self, name: str) -> bool:
        outer, _, inner = name.rpartition(".")
        holder = self.body.get(outer, {}) if outer else self.body
        if holder.get(inner) == "max":  # A model that lacks the top effort may have the next.
            holder[inner] = "high"
            return True
        return drop(self.body, name)


def put(body: dict[str, Any], fields: Mapping[str, Any]) -> dict[str, Any]:
    """Merge the fields that are not None into `body`. A dot in a name nests the field."""
    for name, value in fields.items():
        outer, dot, inner = name.partition(".")
        if value is not None and dot:
            put(body.setdefault(outer, {}), {inner: value})
        elif isinstance(value, dict) and name in body:
            body[name] = body[name] | value
        elif value is not None:
            body[name] = dict(value) if isinstance(value, Mapping) else value
    return body


def drop(body: dict[str, Any], name: str) -> bool:
    outer, dot, inner = name.partition(".")
    if not dot:
        return body.pop(name, None) is not None
    dropped = drop(body.get(outer, {}), inner)
    if dropped and not body[outer]:
        del body[outer]
    return dropped


def worth_caching(request: Request) -> bool:
    return request.cache and (
        bool(request.pdfs) or sum(map(likely_tokens, request.shared)) >= CACHEABLE_TOKENS
    )


def marked_blocks(request: Request, documents: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The user's message as blocks, with Anthropic's cache marks where another call will share them."""
    shared = [*documents, *({"type": "text", "text": text} for text in request.shared if text.strip())]
    if request.cache:
        # Four marks are allowed. The earlier ones serve a later question on the same documents.
        for block in (*shared[:1], *shared[-3:]):
            block["cache_control"] = {"type": "ephemeral"}
    return [*shared, {"type": "text", "text": request.own}] if request.own.strip() else shared


def effort(request: Request) -> str | None:
    """The seat's thinking option, as OpenAI's protocols name it."""
    think = request.seat.think
    return ("medium" if think else "none") if isinstance(think, bool) else think


def in_base64(pdf: Pdf) -> str:
    return b64encode(pdf.data).decode()


def openai_file(pdf: Pdf) -> dict[str, str]:
    return {"filename": pdf.name, "file_data": f"data:application/pdf;base64,{in_base64(pdf)}"}


def count(counts: object, name: str) -> int:
    """A count from a host, or 0 where it gives none that could be true."""
    value = counts.get(name) if isinstance(counts, dict) else None
    return int(value) if isinstance(value, int | float) and 0 <= value < 2**53 else 0


def openai_usage(counts: Event, sent: str, written: str) -> Usage | None:
    """Usage whose `sent` count includes the cached tokens. A report of nothing at all is no report."""
    prompt, details = count(counts, f"{sent}_tokens"), counts.get(f"{sent}_tokens_details")
    cached = min(prompt, count(details, "cached_tokens") or count(counts, "prompt_cache_hit_tokens"))
    cache_write = min(prompt - cached, count(details, "cache_write_tokens"))
    # Some hosts bill reasoning, yet count it only in the total.
    output = max(count(counts, f"{written}_tokens"), count(counts, "total_tokens") - prompt)
    reasoning = count(counts.get(f"{written}_tokens_details"), "reasoning_tokens")
    usage = Usage(prompt - cached - cache_write, output, cached, cache_write, min(reasoning, output))
    return usage if prompt or output else None
