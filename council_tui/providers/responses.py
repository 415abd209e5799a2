"""OpenAI's Responses API."""

from council_tui.engine.provider import Request
from council_tui.providers.dialects import Dialect, name_says
from council_tui.providers.exchange import FIXED_SAMPLING, Exchange, effort, openai_file, openai_usage, put
from council_tui.providers.failures import Complaint
from council_tui.providers.framing import Event
from council_tui.providers.listing import Listed


class ResponsesExchange(Exchange):
    path = "/responses"
    dispensable = {
        "reasoning.summary": "reasoning.summary",
        "effort": "reasoning.effort",
        "thinking": "reasoning",
        "text.format": "text.format",
        **FIXED_SAMPLING,
    }

    def __init__(self, request: Request, dialect: Dialect, listed: Listed) -> None:
        seat = request.seat
        reasons = name_says("thinks", seat.model) if seat.think is None else bool(seat.think)
        files = [{"type": "input_file", **openai_file(pdf)} for pdf in request.pdfs]
        content = [*files, {"type": "input_text", "text": request.prompt}] if files else request.prompt
        form = {"type": "json_schema", "name": "reply", "strict": True, "schema": request.schema}
        body = {
            "model": seat.model,
            "instructions": request.system or None,
            "input": [{"role": "user", "content": content}],
            "max_output_tokens": request.max_tokens,
            "stream": True,
            "store": False,
            # A model that reasons rejects these two.
            "temperature": None if reasons else seat.temperature,
            "top_p": None if reasons else seat.top_p,
            "reasoning.effort": effort(request),
            "reasoning.summary": "auto" if reasons else None,
            "text.format": form if request.schema else None,
        }
        super().__init__(request, put(put({}, body), dialect.always))
        self._refused = False

    def read(self, event: Event) -> None:
        match event.get("type"):
            case "response.output_text.delta":
                self.text.append(event["delta"])
            case "response.reasoning_summary_text.delta" | "response.reasoning_text.delta":
                self.reasoning.append(event["delta"])
            case "response.reasoning_summary_part.added" if event.get("summary_index"):
                self.reasoning.append("\n\n")
            case "response.refusal.delta":
                self.text.append(event["delta"])
                self._refused = True
            case "response.completed" | "response.incomplete" as kind:
                self._end(event.get("response") or {}, whole=kind == "response.completed")
            case "response.failed":
                raise Complaint(event["response"].get("error") or "the response failed")
            case kind if kind == "error" or event.get("error"):
                raise Complaint(event)

    def _end(self, response: Event, *, whole: bool) -> None:
        self.over = True
        self.usage = openai_usage(response.get("usage") or {}, "input", "output")
        # Ollama says `completed` even at the limit. JSON shows for itself whether it is whole.
        at_limit = self.usage and self.usage.output_tokens == self.request.max_tokens
        if self._refused or (response.get("incomplete_details") or {}).get("reason") == "content_filter":
            self.stop_reason = "refusal"
        elif not whole or (at_limit and not self.request.schema):
            self.stop_reason = "length"
        else:
            self.stop_reason = "stop"
