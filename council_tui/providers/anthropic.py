"""Anthropic's Messages API."""

from typing import Any

from council_tui.engine.prices import Usage
from council_tui.engine.provider import Request, StopReason
from council_tui.providers.dialects import Dialect, name_says
from council_tui.providers.exchange import Exchange, count, in_base64, marked_blocks, put, worth_caching
from council_tui.providers.failures import Complaint
from council_tui.providers.framing import Event
from council_tui.providers.listing import Listed

_STOP_REASONS: dict[str, StopReason] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "refusal",
    "schema_enforcement_failed": "refusal",
}
_LEAST_THINKING_BUDGET = 1024
_UNSUPPORTED_KEYWORDS = {"minimum", "maximum", "multipleOf", "minLength", "maxLength", "minItems", "maxItems"}


class AnthropicExchange(Exchange):
    path = "/messages"
    dispensable = {
        "thinking": "thinking",
        "effort": "output_config.effort",
        "output_config.format": "output_config.format",
        "output format": "output_config.format",
    }

    def __init__(self, request: Request, dialect: Dialect, listed: Listed) -> None:
        think = request.seat.think
        documents: list[dict[str, Any]] = [
            {
                "type": "document",
                "title": pdf.name,
                "source": {"type": "base64", "media_type": "application/pdf", "data": in_base64(pdf)},
            }
            for pdf in request.pdfs
        ]
        schema = request.schema if listed.takes_schema is not False else None
        # The API rejects temperature and top_p, and has no seed.
        body = {
            "model": request.seat.model,
            "max_tokens": request.max_tokens,
            "system": request.system or None,
            "messages": [{"role": "user", "content": marked_blocks(request, documents)}],
            "stream": True,
            "thinking": _thinking(request, listed),
            "output_config.effort": think if isinstance(think, str) else None,
            "output_config.format": {"type": "json_schema", "schema": _plain(schema)} if schema else None,
        }
        super().__init__(request, put({}, body))
        self.shares_cache = worth_caching(request)
        self._counts: Event = {}

    def read(self, event: Event) -> None:
        match event.get("type"):
            case "content_block_delta":
                delta = event["delta"]
                if text := delta.get("text"):
                    self.text.append(text)
                elif thought := delta.get("thinking"):
                    self.reasoning.append(thought)
            case "message_start":
                self._counts = (event.get("message") or {}).get("usage") or {}
            case "message_delta":
                if counts := event.get("usage"):
                    self._count(counts)
                if reason := event["delta"].get("stop_reason"):
                    self.stop_reason = _STOP_REASONS.get(reason, "stop")
            case "message_stop":
                self.over = True
            case _ if event.get("error"):
                raise Complaint(event)

    def _count(self, news: Event) -> None:
        """Counts are running totals, so a later one replaces an earlier one."""
        counts = self._counts = self._counts | {
            key: value for key, value in news.items() if value is not None
        }
        usage = Usage(
            count(counts, "input_tokens"),
            count(counts, "output_tokens"),
            count(counts, "cache_read_input_tokens"),
            count(counts, "cache_creation_input_tokens"),
            count(counts.get("output_tokens_details"), "thinking_tokens"),
        )
        self.usage = usage if usage != Usage() else None


def _thinking(request: Request, listed: Listed) -> dict[str, Any] | None:
    by_default, think = listed.thinks or name_says("thinks", request.seat.model), request.seat.think
    if think is False and listed.thinking_off != "":
        return {"type": listed.thinking_off or "disabled"} if by_default else None
    if not (think or by_default):
        return None
    if listed.adaptive_thinking is not False:
        return {"type": "adaptive", "display": "summarized"}
    budget = request.max_tokens // 2
    return {"type": "enabled", "budget_tokens": budget} if budget >= _LEAST_THINKING_BUDGET else None


def _plain(schema: Any) -> Any:
    """The schema less the bounds that the API rejects. A property may bear such a name, but is no number."""
    if isinstance(schema, list | tuple):
        return [_plain(item) for item in schema]
    if not hasattr(schema, "items"):
        return schema
    return {
        key: _plain(value)
        for key, value in schema.items()
        if not (key in _UNSUPPORTED_KEYWORDS and isinstance(value, int | float))
    }
