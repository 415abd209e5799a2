"""Random jobs, and a host that answers them in random ways and keeps its own bill."""

import json
import os
import random
import threading
from decimal import Decimal

from council_tui.documents.document import Document
from council_tui.engine.job import Job
from council_tui.engine.modes import MODES
from council_tui.engine.prices import Usage
from council_tui.engine.seats import Seat
from council_tui.settings.lineup import Lineup
from tests.engine.table import OVERFLOW, PAID, PRICE_IN, PRICE_OUT, reply_limit
from tests.scripted import Model, Reply

SCRIPTS = ("plain words ", "数据库的选择", "1234567890", "достопримечательность ", "🙂", '"\\<reply>\n')
FAULTS = (
    "stall",
    "keep-alive",
    "endless",
    "drop",
    "close",
    "busy",
    "refuse",
    "nonsense",
    "overflow",
    "empty",
)
CONTEXT = Model.context
DOMAIN = Lineup(mode="decision", seats=(Seat("ollama", "m1"),)).job("Go?").domain


def seeds(count):
    """`COUNCIL_TEST_SEEDS=100:2000` tries others."""
    return range(*map(int, os.environ.get("COUNCIL_TEST_SEEDS", f"0:{count}").split(":")))


def text(rng, most_bytes):
    unit = rng.choice(SCRIPTS).encode()
    return (unit * (most_bytes // len(unit) + 1))[:most_bytes].decode(errors="ignore")


def random_job(rng, mode=None):
    def seat():
        provider = rng.choice([*PAID, *PAID, "ollama", "free"])
        return Seat(
            provider,
            rng.choice(["m1", "m2", "thinker"]) + ("" if provider in PAID else "-free"),
            name=text(rng, rng.choice([0, 0, 10, 300])),
            persona=text(rng, rng.choice([0, 0, 50, 4000])),
            system=text(rng, rng.choice([0, 0, 0, 2000])),
            max_tokens=rng.choice([None, None, None, 30, 3000]),
            context=rng.choice([None, None, None, None, 8192]),
        )

    def document(number):
        pages = (text(rng, rng.choice([20, 3000])) for _ in range(rng.choice([1, 12])))
        return Document(f"{text(rng, 90)}{number}.txt", tuple(pages))

    mode = mode or rng.choice(list(MODES))
    seats = tuple(seat() for _ in range(rng.randint(2, 4)))
    return Job(
        question="Which? " + text(rng, rng.choice([0, 200, 5000])),
        seats=seats,
        mode=mode,
        documents=tuple(map(document, range(rng.choice([0, 0, 1, 3])))),
        max_tokens=rng.choice([None, 20, 200, 200]),
        rounds=rng.randint(1, 3),
        sum_up_by=rng.choice([None, "p2"]),
        judge=rng.choice([None, seat()]),
        review=rng.choice(["chair", "peers"]),
        both_orders=rng.random() < 0.3,
        domain=DOMAIN,
        context=text(rng, rng.choice([0, 2000])),
        options=rng.choice([(), ("A " + text(rng, 60), "B " + text(rng, 60))]),
        oracle=rng.choice([None, seat()]),
        id=f"{rng.getrandbits(48):012x}",
    )


class Host:
    """It honours the reply limit, and bills as dearly as any host can: up to a token for every byte."""

    def __init__(self, server, seed, fault_rate):
        rng = random.Random(seed)
        self.bills = []
        self._rng, self._lock = rng, threading.Lock()
        self._fault_rate, self._dear = fault_rate, rng.random() < 0.7
        for model in ("m1", "m2", "thinker"):
            for name in (model, f"{model}-free"):
                server.add_model(name, capabilities=("completion", "thinking")[: 1 + (model == "thinker")])
                server.script(name, self._reply)

    @property
    def billed(self):
        return sum(self.bills, Decimal(0))

    def _reply(self, received):
        with self._lock:
            rng = random.Random(self._rng.random())
        limit = reply_limit(received)
        fault = rng.choice(FAULTS) if rng.random() < self._fault_rate else None
        if fault == "busy":
            return Reply(status=rng.choice([429, 503]), headers={"retry-after": "0"})
        if fault == "refuse":
            return Reply(status=rng.choice([401, 402, 404]))
        if fault == "overflow":
            return OVERFLOW
        said = self._json(rng, received.schema) if received.schema else self._prose(rng, limit)
        prompt = len(received.text.encode()) + len(json.dumps(received.schema or ""))
        output = min(limit, len(said.encode()))
        usage = Usage(prompt, output) if self._dear else Usage(prompt // 4, output // 4 + 1)
        if usage.input_tokens > CONTEXT:
            return OVERFLOW
        if not received.model.endswith("-free"):
            self.bills.append((usage.input_tokens * PRICE_IN + usage.output_tokens * PRICE_OUT) / 10**6)
        return {
            None: Reply(said, pieces=3, usage=usage if rng.random() < 0.8 else False),
            "stall": Reply(said, pieces=2, hold=threading.Event()),
            "keep-alive": Reply(endless="keep-alive"),
            "endless": Reply("again " * 60_000, pieces=1, endless="text"),
            "drop": Reply(said, pieces=2, drop=True, stop=None),
            "close": Reply(said, pieces=2, stop=None),
            "nonsense": Reply(
                raw=rng.choice([rng.randbytes(99), "data: [1]\n\n", '{"message": 7}\n', "<p>"])
            ),
            "empty": Reply(usage=usage),
        }[fault]

    def _prose(self, rng, limit):
        position = rng.choice(
            ["", "\nPosition: use Postgres", f"\nPosition: use {rng.randint(1, 99)} shards"]
        )
        return "So " + text(rng, limit * rng.choice([1, 4, 6, 12])) + position

    def _json(self, rng, schema):
        def filled(key, shape):
            if "properties" in shape:
                return {name: filled(name, inner) for name, inner in shape["properties"].items()}
            if "enum" in shape:
                return rng.choice(shape["enum"])
            if shape.get("type") == "string":
                return "As " + text(rng, rng.choice([20, 1800]))
            return rng.randint(0, 100 if key == "score" else 10)

        return json.dumps(filled("", schema), ensure_ascii=False) if rng.random() < 0.7 else text(rng, 900)
