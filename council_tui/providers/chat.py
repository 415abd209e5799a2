"""Chat Completions, as OpenAI defined it and as other hosts vary it."""

from decimal import Decimal
from typing import Any

from council_tui.engine.provider import Request, StopReason
from council_tui.providers.dialects import Dialect
from council_tui.providers.exchange import (
    FIXED_SAMPLING,
    Exchange,
    effort,
    marked_blocks,
    openai_file,
    openai_usage,
    put,
    worth_caching,
)
from council_tui.providers.failures import Complaint
from council_tui.providers.framing import DONE, Event
from council_tui.providers.listing import Listed

_STOP_REASONS: dict[str, StopReason] = {
    "length": "length",
    "model_length": "length",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "content_filter": "refusal",
    "refusal": "refusal",
    "sensitive": "refusal",
}
_FAILED = ("error", "abort", "insufficient_system_resource", "network_error")


class ChatExchange(Exchange):
    path = "/chat/completions"
    dispensable = {
        "stream_options": "stream_options",
        "response_format": "response_format",
        "json_schema": "response_format",
        "requested parameters": "provider.require_parameters",
        "max price": "provider.require_parameters",
        **FIXED_SAMPLING,
    }

    def __init__(self, request: Request, dialect: Dialect, listed: Listed) -> None:
        seat = request.seat
        marked = seat.model.startswith(tuple(dialect.cache_marks)) and worth_caching(request)
        files: list[dict[str, Any]] = [{"type": "file", "file": openai_file(pdf)} for pdf in request.pdfs]
        content: object = request.prompt
        if marked:
            content = marked_blocks(request, files)
        elif files:
            content = [*files, {"type": "text", "text": request.prompt}]
        system = [{"role": "system", "content": request.system}] if request.system else []
        body = {
            "model": seat.model,
            "messages": [*system, {"role": "user", "content": content}],
            "stream": True,
            "stream_options.include_usage": dialect.asks_for_usage or None,
            "temperature": seat.temperature,
            "top_p": seat.top_p,
            dialect.limit_field: request.max_tokens,
            dialect.seed_field: seat.seed,
            dialect.effort_field: effort(request),
        }
        if dialect.thinking_field and seat.think is not None:
            body[dialect.thinking_field] = "enabled" if seat.think else "disabled"
            body[dialect.effort_field] = seat.think if isinstance(seat.think, str) else None
        super().__init__(request, put(put({}, body), dialect.always))
        if request.schema and listed.takes_schema is not False:
            described = {"name": "reply", "strict": True, "schema": request.schema}
            form = {
                "type": dialect.schemas,
                "json_schema": described if dialect.schemas == "json_schema" else None,
            }
            put(self.body, {"response_format": put({}, form), **dialect.with_schema})
        if request.zero_retention:
            put(self.body, dialect.with_zero_retention)
        self.dispensable = {
            **self.dispensable,
            "reasoning": dialect.effort_field,
            "think": dialect.effort_field,
        }
        self.shares_cache = marked
        self._dialect = dialect
        self._refused = False

    def concede(self, complaint: str) -> bool:
        if "max_completion_tokens" in complaint and "unsupported" in complaint and "max_tokens" in self.body:
            self.body["max_completion_tokens"] = self.body.pop("max_tokens")
            return True
        return super().concede(complaint)

    def read(self, event: Event) -> None:
        if event is DONE:
            self.over = True
            # Some hosts never give a reason. One that has counted the reply has not been cut off.
            if not self.stop_reason and self.usage and (written := self.usage.output_tokens):
                self._stop("length" if written >= self.request.max_tokens else "stop", {})
            return
        extras = event.get(self._dialect.extras_field) or event
        if error := event.get("error") or extras.get("error"):
            raise Complaint(error)
        for choice in event.get("choices") or ():
            self._read_delta(choice.get("delta") or choice.get("message") or {})
            if reason := choice.get("finish_reason"):
                self._stop(reason, choice)
        if counts := event.get("usage") or extras.get("usage"):
            self.usage = openai_usage(counts, "prompt", "completion") or self.usage
            if self._dialect.reports_cost:
                self.cost_usd = _charge(counts)

    def _read_delta(self, delta: Event) -> None:
        if thought := delta.get("reasoning") or delta.get("reasoning_content"):
            self.reasoning.append(thought)
        if refusal := delta.get("refusal"):
            self.text.append(refusal)
            self._refused = True
        if content := delta.get("content"):
            if isinstance(content, list):
                self._read_parts(content)
            else:
                self.text.append(content)

    def _read_parts(self, parts: list[Event]) -> None:
        for part in parts:
            match part:
                case {"type": "text", "text": str(text)}:
                    self.text.append(text)
                case {"type": "thinking", "thinking": str(thought)}:
                    self.reasoning.append(thought)
                case {"type": "thinking", "thinking": list(thoughts)}:
                    self.reasoning += (thought.get("text", "") for thought in thoughts)

    def _stop(self, reason: str, choice: Event) -> None:
        if (reason := reason.lower()) in _FAILED:
            raise Complaint(choice.get("error") or f"the reply ended with {reason}")
        self.stop_reason = "refusal" if self._refused else _STOP_REASONS.get(reason, "stop")


def _charge(counts: Event) -> Decimal | None:
    """With the user's own upstream key, `cost` is only the router's fee."""
    amounts: list[Any] = [counts.get("cost")]
    if counts.get("is_byok"):
        amounts.append((counts.get("cost_details") or {}).get("upstream_inference_cost"))
    if all(type(amount) in (int, float) and 0 <= amount < 1e6 for amount in amounts):
        return sum((Decimal(str(amount)) for amount in amounts), Decimal(0))
    return None
