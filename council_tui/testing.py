"""A provider that says what a test tells it to, with no network and no model."""

import asyncio
import json
import re
from collections.abc import AsyncGenerator, Callable, Mapping, Sequence

from council_tui.engine.decision import tally
from council_tui.engine.prices import Price
from council_tui.engine.provider import ProviderError, Request, Retention

__all__ = ["ScriptedProvider", "decision_script"]

Reply = str | ProviderError | Callable[[Request], str]


class ScriptedProvider:
    """Each model's script is a reply, or a list of replies whose last one repeats.

    A reply is a text, a `ProviderError` to raise, or a function from the `Request` to a text.
    """

    def __init__(
        self,
        scripts: Mapping[str, Reply | Sequence[Reply]],
        *,
        retention: Retention = "local",
        price: Price | None = None,
        delay: float = 0,
    ) -> None:
        self.retention, self.price = retention, price
        self.requests: list[Request] = []
        """Every call, in order."""
        self.open_streams = 0
        self._delay = delay
        self._scripts = {
            model: list(script) if isinstance(script, Sequence) and not isinstance(script, str) else [script]
            for model, script in scripts.items()
        }

    async def models(self) -> list[str]:
        return list(self._scripts)

    async def stream(self, request: Request) -> AsyncGenerator[str, None]:
        self.requests.append(request)
        if not (script := self._scripts.get(request.seat.model)):
            raise ProviderError(f"There is no script for {request.seat.model}. Add one.", "no_model")
        reply = script.pop(0) if len(script) > 1 else script[0]
        if isinstance(reply, ProviderError):
            raise reply
        self.open_streams += 1
        try:
            for word in re.findall(r"\S+\s*|\s+", reply(request) if callable(reply) else reply):
                await asyncio.sleep(self._delay)
                yield word
        finally:
            self.open_streams -= 1


def decision_script(
    scores: Sequence[float] | Mapping[str, float],
    *,
    consensus: str = "This is the scripted consensus.",
    oracle: float | None = None,
) -> Callable[[Request], str]:
    """A reply that plays every part of a Decision.

    `scores` go to the voices by display name, or in the order in which they are called. The Oracle gives
    its own score if it has one, and otherwise their mean.
    """
    by_name = dict(scores) if isinstance(scores, Mapping) else {}
    in_order = list(scores.values() if isinstance(scores, Mapping) else scores)

    def reply(request: Request) -> str:
        if request.schema is None:
            return consensus
        if "recommendation" in request.schema["properties"]:
            return _oracle_reply(sum(in_order) / len(in_order) if oracle is None else oracle)
        if request.seat.name not in by_name:
            if len(by_name) == len(in_order):
                raise ProviderError(f"The script has no score for {request.seat.name}. Add one.")
            by_name[request.seat.name] = in_order[len(by_name)]
        return _voice_reply(by_name[request.seat.name])

    return reply


def _voice_reply(score: float) -> str:
    stance = {"go": "for", "wait": "unsure", "kill": "against"}[tally.band(score)]
    words = {key: f"This is the scripted {key}." for key in ("strength", "gap", "verdict")}
    return json.dumps({**words, "stance": stance, "score": score})


def _oracle_reply(score: float) -> str:
    words = {"verdict": "This is the scripted verdict.", "override_reason": "This is the scripted reason."}
    return json.dumps({**words, "recommendation": tally.band(score), "score": score})
