"""Scripted seats and judges for a Panel. A judge here scores what it reads, as a real one must."""

import json
import re

from council_tui.engine.job import Job
from council_tui.engine.seats import Seat

KEYS = ("correctness", "clarity", "completeness", "academic_depth")
ANSWERS = {"m1": "Apples.", "m2": "Bananas.", "m3": "Cherries.", "m4": "Dates."}
WORTH = {"Apples.": 6, "Bananas.": 9, "Cherries.": 3, "Dates.": 6}
SYNTHESIS = "Eat bananas.\n\nStill disputed: whether cherries count."


def shown(received):
    """The answers in a judge's prompt, by label."""
    return dict(re.findall(r'<reply from="Response (\w)">\n(.*?)\n</reply>', received.text, re.DOTALL))


def marks(score, reason="Fair."):
    return {"reason": reason} | dict.fromkeys(KEYS, score)


def on_merit(received):
    sheet = {label: marks(WORTH.get(text, 5), f"It says {text}") for label, text in shown(received).items()}
    return json.dumps(sheet)


def by_place(received):
    return json.dumps({label: marks(9 - at) for at, label in enumerate(shown(received))})


def phase_of(received):
    return "score" if received.schema else "synthesis" if shown(received) else "answer"


def seat(server, model, answer=None, score=on_merit, synthesis=SYNTHESIS):
    replies = {"answer": answer or ANSWERS.get(model), "score": score, "synthesis": synthesis}

    def reply(received):
        chosen = replies[phase_of(received)]
        return chosen(received) if callable(chosen) else chosen

    server.script(model, reply)


def seat_all(server):
    for model in (*ANSWERS, "m5"):
        seat(server, model)


def calls(server, since=0):
    return [(chat.model, phase_of(chat)) for chat in server.chats[since:]]


def job(count=3, provider="ollama", **options):
    seats = tuple(Seat(provider, f"m{number}") for number in range(1, count + 1))
    return Job(**{"question": "Which fruit?", "seats": seats, "mode": "panel", "id": "fixed"} | options)
