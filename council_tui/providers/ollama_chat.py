"""Ollama's native chat protocol. Unlike its `/v1`, this one can set the context size."""

from typing import Any

from council_tui.engine.prices import Usage
from council_tui.engine.provider import Finish, Request
from council_tui.engine.seats import Seat
from council_tui.providers.exchange import Exchange, count, put, worth_caching
from council_tui.providers.failures import Complaint
from council_tui.providers.framing import Event


def loading_fields(seat: Seat, context: int | None) -> dict[str, Any]:
    """What decides how a model is loaded. If two requests differ in these, it is loaded again."""
    keep_alive = seat.keep_alive
    if isinstance(keep_alive, str) and keep_alive.lstrip("-").isdigit():
        keep_alive = int(keep_alive)  # As text, it would need a unit.
    fields = {
        "model": seat.model,
        "options.num_ctx": context or seat.context,
        "keep_alive": keep_alive,
        # By default, Ollama silently drops whatever does not fit.
        "truncate": False,
        "shift": False,
    }
    return put({}, fields)


class OllamaExchange(Exchange):
    path = "/api/chat"
    dispensable = {"does not support thinking": "think"}

    def __init__(self, request: Request) -> None:
        seat = request.seat
        body = {
            "messages": [message for message in request.messages if message["content"]],
            "stream": True,
            "think": seat.think,
            "format": request.schema,
            "options.num_predict": request.max_tokens,
            "options.temperature": seat.temperature,
            "options.top_p": seat.top_p,
            "options.seed": seat.seed,
        }
        super().__init__(request, put(loading_fields(seat, request.context), body))
        self.shares_cache = worth_caching(request)
        self._finish: Finish | None = None

    def read(self, event: Event) -> None:
        if message := event.get("message"):
            if text := message.get("content"):
                self.text.append(text)
            if thought := message.get("thinking"):
                self.reasoning.append(thought)
        if event.get("error"):
            raise Complaint(event)
        if event.get("done"):
            usage = Usage(count(event, "prompt_eval_count"), count(event, "eval_count"))
            self.over = True
            self._finish = Finish(
                "length" if event.get("done_reason") == "length" else "stop",
                usage if usage != Usage() else None,
                load_seconds=count(event, "load_duration") / 1e9 or None,
                writing_seconds=count(event, "eval_duration") / 1e9 or None,
            )

    def finish(self) -> Finish | None:
        return self._finish
