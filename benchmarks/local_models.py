"""Time to an answer on a real Ollama, beside a plain script that makes the same calls.

    eval "$(OLLAMA_MAX_LOADED_MODELS=1 scripts/real-ollama.sh start 11536)"
    python benchmarks/local_models.py [preload] [decision] [loads] [cache]
    scripts/real-ollama.sh stop 11536

It unloads models, so give it a server of its own. The plain script puts the persona first and sends each
step's calls at once. Its replies are held to the length of the council's, so it never writes more.
The smallest model often reaches no verdict, though the calls are timed alike: DECISION_MODEL names another.
"""

import asyncio
import os
import random
import sys
import time
from dataclasses import dataclass, field
from itertools import groupby
from statistics import median

import httpx

from council_tui.common.tokens import likely_tokens
from council_tui.engine.council import Council
from council_tui.engine.prompts import prompt
from council_tui.engine.seats import Seat
from council_tui.providers.ollama_chat import OllamaExchange
from council_tui.providers.registry import build_providers
from council_tui.settings.lineup import Lineup
from council_tui.settings.personas import personas

SMALL, LARGER = "smollm2:135m", "smollm2:360m"
QUESTION = "Should we move our orders service from Postgres to DynamoDB?"
PRELOAD_RUNS = 3
VOICE = os.environ.get("DECISION_MODEL", SMALL)


@dataclass
class Call:
    """One of the council's calls, with Ollama's own account of it."""

    request: object
    body: dict
    report: dict


@dataclass
class Tap:
    """A provider that notes its calls. Those that overlap are one step."""

    provider: object
    steps: list = field(default_factory=list)
    in_flight: int = 0

    def __post_init__(self):
        self.describe, read = self.provider.describe, OllamaExchange.read

        def noting(exchange, event):
            if event.get("done"):
                self.steps[-1].append(Call(exchange.request, exchange.body, event))
            read(exchange, event)

        OllamaExchange.read = noting

    async def stream(self, request):
        self.steps += [] if self.in_flight else [[]]
        self.in_flight += 1
        try:
            async for chunk in self.provider.stream(request):
                yield chunk
        finally:
            self.in_flight -= 1

    def take(self):
        steps, self.steps = self.steps, []
        return steps


class Bench:
    def __init__(self, url):
        self.ollama = build_providers({"OLLAMA_BASE_URL": url}, {})["ollama"]
        self.http = httpx.AsyncClient(base_url=url, timeout=None, trust_env=False)
        self.tap = Tap(self.ollama)

    def council(self):
        return Council({"ollama": self.tap})

    async def unload(self):
        while loaded := await self.ollama.loaded():
            await asyncio.gather(*(self.ollama.unload(model.name) for model in loaded))
            await asyncio.sleep(0.1)

    async def load_afresh(self, model):
        await self.unload()
        await self.ollama.preload(Seat("ollama", model), (await self.ollama.describe(model)).window)

    async def resend(self, call, system, user, most):
        messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
        options = call.body["options"] | {"num_predict": most}
        body = call.body | {"messages": messages, "options": options, "stream": False}
        return (await self.http.post("/api/chat", json=body)).raise_for_status().json()

    async def plain_script(self, steps):
        """Ollama's reports, in the order in which the calls ended."""
        reports = []
        for step in steps:
            in_seat_order = sorted(step, key=lambda call: call.request.seat.name)
            for ending in asyncio.as_completed([asyncio.create_task(self._plain(c)) for c in in_seat_order]):
                reports.append(await ending)
        return reports

    async def _plain(self, call):
        request = call.request
        role = prompt("shared.persona", persona=request.seat.persona)
        system = f"{role}\n\n{request.system}" if role in request.prompt else request.system
        return await self.resend(call, system, request.prompt.replace(role, ""), call.report["eval_count"])


def seats(*models):
    """Numbered, so that the plain script can send them in this order."""
    pairs = enumerate(zip(models, personas().values(), strict=False), 1)
    return tuple(Seat("ollama", model, f"seat {n}", brief, temperature=0) for n, (model, brief) in pairs)


def facts(tokens):
    draw, lines = random.Random(1), []
    while likely_tokens("\n".join(lines)) < tokens:
        service = draw.choice(["orders", "billing", "search", "stock"])
        trend = draw.choice(["grew steadily", "fell back", "held level", "spiked at the weekend"])
        lines.append(f"In week {len(lines) + 1} the {service} traffic {trend}, and the team stayed on call.")
    return "\n".join(lines)


def seconds(reports, what):
    return sum(report.get(f"{what}_duration", 0) for report in reports) / 1e9


def reports_of(steps):
    return [call.report for step in steps for call in step]


async def preload(bench):
    print(f"Time to the first token (median of {PRELOAD_RUNS})")
    for model in (SMALL, LARGER):
        cold, warm = [], []
        for _ in range(PRELOAD_RUNS):
            await bench.unload()
            cold.append(await first_token(bench, model))
            await bench.load_afresh(model)
            warm.append(await first_token(bench, model))
        print(f"  {model}: cold {median(cold):.2f} s, preloaded {median(warm):.2f} s")


async def first_token(bench, model):
    council, moments, started = bench.council(), [], time.perf_counter()
    council.listeners.append(lambda event: event.event == "token" and moments.append(time.perf_counter()))
    await council.ask(Lineup(seats=seats(model), max_tokens=4).job(QUESTION))
    return moments[0] - started


async def decision(bench):
    print(f"Decision: five voices on {VOICE}, with 1,500 tokens of context")
    job = Lineup(mode="decision", domain="engineer", seats=seats(VOICE)).job(QUESTION, context=facts(1500))
    await bench.load_afresh(VOICE)
    done, steps = await bench.council().ask(job), bench.tap.take()
    await bench.load_afresh(VOICE)
    started = time.perf_counter()
    plain = await bench.plain_script(steps)
    rows = {"council": (done.seconds, reports_of(steps)), "plain": (time.perf_counter() - started, plain)}
    for name, (total, reports) in rows.items():
        reading, writing = seconds(reports, "prompt_eval"), seconds(reports, "eval")
        written = sum(report["eval_count"] for report in reports)
        print(
            f"  {name:8}{total:6.1f} s: {len(reports)} calls, reading {reading:.1f} s, "
            f"writing {written} tokens {writing:.1f} s"
        )
    print(f"  ratio {done.seconds / rows['plain'][0]:.2f}; the run's status: {done.status}")


async def loads(bench):
    print("Model loads, with four seats dealt over two models")
    # Conductor: draft, refine, combine. Debate: both models, then one more load in each later round.
    for mode, least in (("conductor", 3), ("debate", 4)):
        lineup = Lineup(mode=mode, rounds=3, max_tokens=16, seats=seats(SMALL, LARGER, SMALL, LARGER))
        await bench.unload()
        done = await bench.council().ask(lineup.job(QUESTION, least_rounds=3))
        steps = bench.tap.take()
        if len(await bench.ollama.loaded()) > 1:
            sys.exit("This needs a server that was started with OLLAMA_MAX_LOADED_MODELS=1.")
        await bench.unload()
        started = time.perf_counter()
        plain = await bench.plain_script(steps)
        ours, theirs = (len([*groupby(r["model"] for r in each)]) for each in (reports_of(steps), plain))
        print(
            f"  {mode}, {len(plain)} calls: council {ours} loads in {done.seconds:.1f} s, "
            f"plain {theirs} in {time.perf_counter() - started:.1f} s; the mode needs {least}"
        )


async def cache(bench):
    print(f"Reading time of three seats on {SMALL}, after a question of 600 tokens")
    council, three = bench.council(), seats(SMALL, SMALL, SMALL)
    await bench.load_afresh(SMALL)
    debate = Lineup(mode="debate", rounds=3, max_tokens=48, seats=three)
    await council.ask(debate.job(f"{facts(600)}\n\n{QUESTION}", least_rounds=3))
    groups = {f"Debate step {number}": step for number, step in enumerate(bench.tap.take(), 1)}
    for number, question in enumerate(("What would it cost?", "What should we do first?"), 1):
        await council.ask(Lineup(max_tokens=48, seats=three).job(question))
        groups[f"follow-up {number}"] = [call for step in bench.tap.take() for call in step]
    for number, (name, calls) in enumerate(groups.items()):
        # The longest prompt again, behind a beginning that the cache cannot hold, gives the uncached speed.
        call = max(calls, key=lambda call: call.report["prompt_eval_count"])
        probe = await bench.resend(call, f"{number} {call.request.system}", call.request.prompt, 1)
        tokens = sum(call.report["prompt_eval_count"] for call in calls)
        uncached = tokens * seconds([probe], "prompt_eval") / probe["prompt_eval_count"]
        read = seconds(reports_of([calls]), "prompt_eval")
        print(f"  {name}: {len(calls)} calls, {tokens:,} tokens, {read:.1f} s; uncached {uncached:.1f} s")


PARTS = {part.__name__: part for part in (preload, decision, loads, cache)}


async def main(url, names):
    bench = Bench(url)
    for name in names:
        await PARTS[name](bench)
        bench.tap.take()
    await bench.unload()
    await asyncio.gather(bench.ollama.aclose(), bench.http.aclose())


if __name__ == "__main__":
    if not os.environ.get("REAL_OLLAMA_URL") or not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(__doc__)
    asyncio.run(main(os.environ["REAL_OLLAMA_URL"], sys.argv[1:] or PARTS))
