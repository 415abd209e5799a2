"""A council whose providers are all one scripted server, and a record of what it reports."""

from decimal import Decimal

from council_tui.documents.document import Document
from council_tui.engine import events as ev
from council_tui.engine.council import Council
from council_tui.engine.gate import Approval, Gate
from council_tui.engine.job import Job
from council_tui.engine.seats import Seat
from council_tui.providers.endpoints import ProviderTable
from council_tui.providers.registry import build_providers
from council_tui.wiring import close_providers
from tests.scripted import Reply

OVERFLOW = Reply(status=400, error="This model's maximum context length is exceeded.")
PRICE_IN, PRICE_OUT = Decimal(3), Decimal(15)
PAID = {"paid": "chat", "responses": "responses", "messages": "anthropic", "rented": "ollama"}


class Table:
    """`ollama` and `free` cost nothing, the `PAID` providers cost $3 and $15, and `unpriced` is unknown."""

    def __init__(self, server, **settings):
        def provider(protocol, **more):
            return ProviderTable(protocol, server.url, **settings, **more)

        tables = {
            name: provider(protocol, price_in=PRICE_IN, price_out=PRICE_OUT)
            for name, protocol in PAID.items()
        }
        tables |= {
            "ollama": provider("ollama"),
            "free": provider("chat"),
            "unpriced": provider("chat", api_key_env="KEY"),
        }
        environ = {
            f"{name}_{key}": value
            for name in ("ANTHROPIC", "OPENROUTER")
            for key, value in {"BASE_URL": server.url, "API_KEY": "test-key"}.items()
        }
        self.server, self.events, self.estimates = server, [], []
        self.approval = Approval("once")
        providers = build_providers(environ | {"KEY": "test-key"}, tables)
        self.council = Council(providers, Gate(self._approve), listeners=[self.events.append])

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        await close_providers(self.council.providers)

    async def ask(self, *seats, **options):
        return await self.run(job(*seats, **options))

    async def run(self, asked, forget=()):
        """What is recorded afterwards is this run's alone."""
        self.events.clear()
        self.server.chats.clear()
        return await self.council.ask(asked, [ev.TurnKey(*key) for key in forget])

    @property
    def exchange(self):
        return self.council.transcript.exchanges[-1]

    @property
    def called(self):
        return [chat.model for chat in self.server.chats]

    @property
    def prompts(self):
        return [chat.text for chat in self.server.chats]

    @property
    def notices(self):
        return [event.message for event in self.heard(ev.Notice)]

    @property
    def endings(self):
        return self.heard(ev.TurnEnding)

    def heard(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def when(self, kind, action, pid=None):
        """Do something at the first such event."""

        def listen(event):
            if isinstance(event, kind) and pid in (None, getattr(event, "pid", None)) and not done:
                done.append(action())

        done = []
        self.council.listeners.append(listen)

    async def _approve(self, estimate):
        assert not self.server.chats, "a model was called before the gate was answered"
        self.estimates.append(estimate)
        return self.approval


def seat(given, **options):
    """`m1` is an Ollama seat."""
    if isinstance(given, Seat):
        return given
    return Seat.parse(given if "/" in given else f"ollama/{given}", **options)


def job(*seats, question="Which database?", **options):
    return Job(question=question, seats=tuple(map(seat, seats)), **options)


def prose(tokens):
    """About that many tokens."""
    return ("the quick brown foxes jumps over the lazy dogs " * (tokens // 10 + 1))[: int(tokens * 4.2)]


def paper(pages, tokens_a_page=500):
    return Document("paper.txt", tuple(f"Leaf{n}. {prose(tokens_a_page)}" for n in range(1, pages + 1)))


def reply_limit(received):
    body = received.body | received.body.get("options", {})
    keys = ("max_tokens", "max_completion_tokens", "max_output_tokens", "num_predict")
    return next(body[key] for key in keys if key in body)


def window(received):
    return received.body["options"]["num_ctx"]
