"""From the voices' scores to the council's recommendation. No model has a say in this."""

from collections.abc import Sequence
from statistics import fmean, pstdev
from typing import Literal

Band = Literal["go", "wait", "kill"]
Recommendation = Literal["go", "wait", "kill", "split"]

GO_FROM = 65
KILL_BELOW = 40


def band(score: float) -> Band:
    return "go" if score >= GO_FROM else "kill" if score < KILL_BELOW else "wait"


def agreement(scores: Sequence[float]) -> float:
    """1 − σ/50: 1 when all scores are equal, and 0 when half are 0 and half are 100."""
    return 1 - pstdev(scores) / 50


def recommend(scores: Sequence[float]) -> Recommendation:
    bands = [band(score) for score in scores]
    if 3 * min(bands.count("go"), bands.count("kill")) >= len(scores):
        return "split"
    return band(fmean(scores))


def dissents(score: float, recommendation: Recommendation) -> bool:
    """A split council has no band to dissent from."""
    return recommendation not in ("split", band(score))


def winner(recommendation: str, options: Sequence[str]) -> str | None:
    return dict(zip(("go", "kill"), options, strict=False)).get(recommendation)
