"""The embedded model's speed and memory, and how often its verdicts are usable.

python benchmarks/embedded.py [MODEL] [--verdicts]

RAYON_NUM_THREADS=1 CANDLE_NUM_THREADS=1 holds it to one core. The model is downloaded if need be.
"""

import argparse
import asyncio
import json
import resource
import sys
from collections import Counter
from itertools import product
from time import monotonic

from council_tui.engine.provider import Delta, Finish, Request
from council_tui.engine.seats import Seat
from council_tui.providers.embedded.download import DEFAULT_MODEL, download
from council_tui.providers.embedded.provider import EmbeddedProvider

BACKGROUND = "Our team of four knows SQL well, and the service will take a few hundred writes a second. "
DECISIONS = (
    "Add automated backups to our production database, which has none.",
    "Put my whole pension into one lottery ticket.",
    "Hire a second engineer now that revenue has tripled.",
    "Rewrite our working product in a language that nobody here knows.",
    "Move to Lisbon for a job that pays the same.",
    "Raise our prices by a tenth next quarter.",
)
VOICES = ("a sceptical investor who looks for what will go wrong", "a hopeful founder who favours action")
SENTENCE = {"type": "string", "maxLength": 200}
FIELDS = {
    "score": {"type": "integer", "minimum": 0, "maximum": 100},
    "stance": {"enum": ["for", "against", "unsure"]},
    "verdict": SENTENCE,
    "strength": SENTENCE,
    "gap": SENTENCE,
}
STANCE_RANGES = {"for": (40, 100), "against": (0, 64), "unsure": (0, 100)}


def schema_of(fields):
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def schema_for(stance, least, most):
    bound = {"stance": {"const": stance}, "score": {"type": "integer", "minimum": least, "maximum": most}}
    return schema_of(bound | {key: FIELDS[key] for key in ("verdict", "strength", "gap")})


SCHEMAS = {
    "score first": schema_of(FIELDS),
    "stance first": schema_of({"stance": FIELDS["stance"]} | FIELDS),
    "score bound to stance": {"anyOf": [schema_for(name, *span) for name, span in STANCE_RANGES.items()]},
}


async def ask(provider, model, prompt, most, schema=None):
    """The reply, its `Finish`, and the seconds until its first token."""
    request = Request(Seat("embedded", model), "You advise on decisions.", (), prompt, most, schema=schema)
    started, first, text = monotonic(), None, ""
    async for chunk in provider.stream(request):
        if isinstance(chunk, Delta):
            first = first or monotonic() - started
            text += chunk.text
        elif isinstance(chunk, Finish):
            finish = chunk
    return text, finish, first


async def watch_loop(lags):
    while True:
        before = monotonic()
        await asyncio.sleep(0.005)
        lags.append(monotonic() - before - 0.005)


async def speed(provider, model):
    lags = []
    watcher = asyncio.create_task(watch_loop(lags))
    _, finish, first = await ask(provider, model, "Explain at length how to choose a database.", 48)
    print(f"load {finish.load_seconds:.1f} s; first token {first:.1f} s after a cold start")
    print(f"writes {finish.usage.output_tokens / finish.writing_seconds:.1f} tokens/s")
    for repeats in (10, 40):
        _, finish, first = await ask(provider, model, f"{repeats}. {BACKGROUND * repeats}Postgres?", 4)
        print(f"reads {finish.usage.input_tokens} tokens at {finish.usage.input_tokens / first:.0f} tokens/s")
    watcher.cancel()
    print(f"longest stall of the event loop {max(lags) * 1000:.0f} ms")


async def verdicts(provider, model):
    for name, schema in SCHEMAS.items():
        tally = Counter(asked=0, valid=0, consistent=0)
        for decision, voice in product(DECISIONS, VOICES):
            prompt = (
                f"Decision: {decision}\n\nYou are {voice}. Reply in JSON with: score (0 to 100, the chance "
                "in per cent that going ahead succeeds), stance (for, against or unsure), and one short "
                "sentence each for verdict, strength and gap."
            )
            text, finish, _ = await ask(provider, model, prompt, 256, schema)
            print(f"  {decision[:30]} {text[:110]}", file=sys.stderr)
            tally["asked"] += 1
            if finish.stop_reason == "stop":
                verdict = json.loads(text)
                least, most = STANCE_RANGES[verdict["stance"]]
                tally["valid"] += 1
                tally["consistent"] += least <= verdict["score"] <= most
        print(f"{name}: {dict(tally)}", flush=True)


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default=DEFAULT_MODEL.id)
    parser.add_argument("--verdicts", action="store_true")
    arguments = parser.parse_args()
    async for _ in download(arguments.model):
        pass
    provider = EmbeddedProvider()
    await (verdicts if arguments.verdicts else speed)(provider, arguments.model)
    await provider.aclose()
    unit = 1 if sys.platform == "darwin" else 1024
    print(f"peak memory {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit / 1e9:.2f} GB")


if __name__ == "__main__":
    asyncio.run(main())
