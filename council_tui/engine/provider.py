"""What the engine asks of anything that can run a model."""

from collections.abc import AsyncGenerator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal, Protocol

from council_tui.common.errors import CouncilError
from council_tui.engine.prices import Price, Usage
from council_tui.engine.seats import Seat

Retention = Literal["local", "zero", "up-to-30-days", "30-days-required", "unknown"]
StopReason = Literal["stop", "length", "refusal"]
Fault = Literal["unreachable", "key", "money", "no_model", "overflow", "busy", "timeout", "cut_off", "other"]


@dataclass(frozen=True)
class ModelInfo:
    """What is known of a model before it is called. The defaults assume the worst."""

    id: str
    host: str = "unknown"
    """Who receives the text, as `api.openai.com` or `this process`."""
    price: Price | None = None
    """`FREE` only when it is known to be free; None when the price is unknown."""
    retention: Retention = "unknown"
    context: int | None = None
    """The most tokens that the model can hold."""
    window: int | None = None
    """The context size to start from, only where the caller chooses it with `Request.context`."""
    most_output: int | None = None
    thinks: bool = False
    """Whether it reasons unless told not to, and so needs a larger reply limit."""
    takes_pdf: bool = False
    routes_zero_retention: bool = False
    """Whether the host honours `Request.zero_retention`."""
    safe_fallback: str = "claude-sonnet-4-6"
    listed: bool = True
    """False when the host's own list was read and lacks this model. It may still be called."""
    summary: str = ""
    """A few words for the picker, as `3.2B Q4_K_M` or `cloud`."""


@dataclass(frozen=True)
class Pdf:
    name: str
    data: bytes = field(repr=False)
    pages: int = 1


@dataclass(frozen=True)
class Request:
    """One call: a system message, then one user message made of `shared` and `own`."""

    seat: Seat
    """The model, and the sampling options that the user set."""
    system: str
    shared: tuple[str, ...]
    """Blocks that other calls begin with too: documents, history and the question."""
    own: str
    max_tokens: int
    """The most tokens that may be billed as output, reasoning included."""
    context: int | None = None
    schema: Mapping[str, Any] | None = None
    """A JSON schema for the reply. The prompt describes it too, so a host without support may skip it."""
    pdfs: tuple[Pdf, ...] = ()
    cache: bool = False
    """Whether another call to this model will begin with the same `shared` blocks."""
    zero_retention: bool = False

    @property
    def prompt(self) -> str:
        return "\n\n".join(block for block in (*self.shared, self.own) if block)

    @property
    def messages(self) -> list[dict[str, str]]:
        return [{"role": "system", "content": self.system}, {"role": "user", "content": self.prompt}]


@dataclass(slots=True)
class Delta:
    """More of the reply. Think tags may stay in `text`: the engine takes them out."""

    text: str = ""
    reasoning: str = ""


@dataclass(frozen=True)
class Waiting:
    """Why nothing has arrived yet. While `queued` or `retrying`, nothing can be billed.

    Either no request is with the host, or the seat is free and waits in the host's own queue.
    """

    state: Literal["queued", "loading", "reading", "retrying"]
    detail: str = ""


@dataclass(frozen=True)
class Finish:
    """The host's own word that the reply is over. A stream that ends without one was cut off."""

    stop_reason: StopReason = "stop"
    usage: Usage | None = None
    cost_usd: Decimal | None = None
    """What the host says that it charged."""
    load_seconds: float | None = None
    writing_seconds: float | None = None


Chunk = Delta | Waiting | Finish


class ProviderError(CouncilError):
    """A failed call. The message names the cause and the remedy, and holds no key."""

    def __init__(self, message: str, fault: Fault = "other", *, billable: bool = False) -> None:
        super().__init__(message)
        self.fault = fault
        self.billable = billable
        """Whether the host may have worked on the request, though it sent no output."""


class Provider(Protocol):
    def stream(self, request: Request) -> AsyncGenerator[Chunk, None]:
        """Yield the reply and then one `Finish`, or raise `ProviderError`. Closing it stops the model."""

    async def models(self) -> Sequence[ModelInfo]:
        """The models that can take a seat, or `ProviderError`."""

    async def describe(self, model: str) -> ModelInfo:
        """One model's price, retention and size. It sends no prompt and costs nothing."""
