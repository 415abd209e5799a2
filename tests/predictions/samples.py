"""Decision results and logs to test with."""

import random
from dataclasses import dataclass, replace
from datetime import date, timedelta

from council_tui.common.jsonl import append_records
from council_tui.predictions import make_prediction, records, resolve

TODAY = date(2030, 6, 15)
VOICES = ["YC Partner", "VC Skeptic", "Lawyer", "Indie CFO", "Pragmatic Spouse"]
MODELS = ["ollama/llama3.2:3b", "ollama/qwen2.5", "anthropic/claude-sonnet-4-6"]
CLAIMS = [
    "Going full time on the invoicing app reaches $20K MRR within a year.",
    "Postgres proves better than DynamoDB for the events service.",
    "Raising prices by 30% keeps churn under 4% a month.",
    "Rewriting the sync engine in Rust halves its p99 latency by the spring, without an outage.",
    "Hiring a first salesperson pays for itself in nine months.",
    "Dropping the free tier leaves sign-ups for paid plans no lower.",
    "The Berlin launch wins ten paying teams.",
]


@dataclass
class Voice:
    voice: str
    voice_display: str
    model: str
    score: int
    inconsistent: bool = False


@dataclass
class Oracle:
    score: int
    model: str = "anthropic/claude-fable-5"
    recommendation: str = "wait"


@dataclass
class Result:
    voices: list[Voice]
    prediction_id: str = "abc12345"
    computed_at: str = "2030-06-01T12:00:00"
    domain: str = "founder"
    decision: str = "Should we go ahead?"
    claim: str = CLAIMS[0]
    recommendation: str = "go"
    winner: str | None = None
    oracle: Oracle | None = None


def result(scores=(72, 76, 80, 84, 88), **fields):
    voices = [
        Voice(name.lower().replace(" ", "-"), name, MODELS[index % 3], score)
        for index, (name, score) in enumerate(zip(VOICES, scores, strict=False))
    ]
    return Result(voices, **fields)


def prediction(key="abc12345", scores=(72, 76, 80, 84, 88), outcome=None, *, due_in=100, ago=0, **fields):
    own = {name: fields.pop(name) for name in ("user_score", "session_id") if name in fields}
    verdict = result(scores, prediction_id=key, **fields)
    made = make_prediction(verdict, resolve_by=TODAY + timedelta(due_in), **own)
    return resolve(made, outcome, on=TODAY - timedelta(ago)) if outcome else made


def many(count, seed=1):
    """A believable history, about three quarters of it resolved."""
    chance = random.Random(seed)
    for index in range(count):
        odds = chance.random()
        scores = [
            round(min(98, max(2, 100 * odds + bias + 40 * (chance.random() - 0.5))))
            for bias in (15, -25, -10, -5, 0)
        ]
        mean, outcome = sum(scores) / 5, "yes" if chance.random() < odds else "no"
        yield prediction(
            f"{chance.getrandbits(48):012x}",
            scores,
            None if index % 4 == 0 else "void" if index % 19 == 0 else outcome,
            due_in=int(chance.random() * 200) - 50,
            ago=int(chance.random() * 200),
            claim=CLAIMS[index % len(CLAIMS)],
            recommendation="go" if mean >= 65 else "kill" if mean < 40 else "wait",
            oracle=Oracle(round(100 * odds)) if index % 3 == 0 else None,
            user_score=min(99, scores[0] + 10) if index % 5 < 2 else None,
            session_id=f"session-{index}",
        )


def write_log(path, predictions):
    """The lines that logging and resolving each in turn would write, without a flush for each."""
    lines = []
    for each in predictions:
        made = replace(each, outcome=None, resolved_on=None)
        lines += [records.prediction_record(made), *records.amendments(made, each)]
    append_records(path, lines, version=records.VERSION)
