"""A model that plays every part of a Decision."""

import json

from council_tui.engine.seats import Seat
from council_tui.settings.lineup import Lineup

VOICES = ("YC Partner", "VC Skeptic", "Lawyer", "Indie CFO", "Pragmatic Spouse")
CONSENSUS = "Demand is real but thin. Ask ten customers to prepay for a year before you resign."


def voice(score, stance=None, **more):
    stance = stance or ("for" if score >= 65 else "against" if score < 40 else "unsure")
    words = {
        "strength": "People already pay.",
        "gap": "Churn is unknown.",
        "verdict": "Test the price first.",
    }
    return json.dumps(words | {"stance": stance, "score": score} | more)


def oracle(recommendation, score, reason=""):
    verdict = "The runway is what matters."
    return json.dumps(
        {"verdict": verdict, "recommendation": recommendation, "score": score, "override_reason": reason}
    )


def part_of(received):
    """A voice's name, `Oracle` or `consensus`."""
    if not received.schema:
        return "consensus"
    return next((name for name in VOICES if f"role: {name}." in received.text), "Oracle")


def playing(*replies, consensus=CONSENSUS, as_oracle=None):
    """Each voice's reply is a score, a text, a `Reply`, or a list of those to give in turn."""
    parts = dict(zip(VOICES, replies, strict=True)) | {"consensus": consensus, "Oracle": as_oracle}

    def reply(received):
        said = parts[part_of(received)]
        if isinstance(said, list):
            said = said.pop(0) if len(said) > 1 else said[0]
        return voice(said) if isinstance(said, int) else said

    return reply


def job_for(question="Quit my job to run the app?", seats=("ollama/m1",), **more):
    return Lineup(mode="decision", seats=tuple(map(Seat.parse, seats))).job(question, **more)
