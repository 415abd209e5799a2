"""The four chat formats, as the real hosts write them."""

import json

STAMP = "2027-01-01T00:00:00Z"
ERROR_TYPES = {
    401: "authentication_error",
    402: "billing_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}


def encoded(value):
    # Hosts send UTF-8 as it is, but a lone surrogate can only travel as an escape.
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace")


def line(value):
    return encoded(value) + b"\n"


def event(kind, **fields):
    return b"event: %s\ndata: %s\n\n" % (kind.encode(), encoded({"type": kind, **fields}))


def data(value):
    return b"data: %s\n\n" % encoded(value)


def error_object(error, status):
    kind = ERROR_TYPES.get(status, "api_error" if status >= 500 else "invalid_request_error")
    return error if isinstance(error, dict) else {"message": error, "type": kind}


class Format:
    content_type = "text/event-stream"
    opening = b""

    def __init__(self, model):
        self.model = model

    def error_body(self, error, status):
        return {"error": error_object(error, status)}


class Ollama(Format):
    content_type = "application/x-ndjson"
    keep_alive = b"\n"

    def text(self, piece, **more):
        return self._line({"content": piece, **more}, done=False)

    def reasoning(self, piece):
        return self.text("", thinking=piece)

    def finish(self, reply, usage):
        counts = (
            {"prompt_eval_count": usage.prompt_tokens, "eval_count": usage.output_tokens} if usage else {}
        )
        times = {"load_duration": 20_000_000, "eval_duration": 500_000_000}
        return self._line({"content": ""}, done=True, done_reason=reply.stop, **counts, **times)

    def error(self, error):
        return line({"error": error})

    def error_body(self, error, status):
        return {"error": error}

    def _line(self, message, **more):
        message = {"role": "assistant", **message}
        return line({"model": self.model, "created_at": STAMP, "message": message, **more})


class Chat(Format):
    keep_alive = b": keep-alive\n\n"

    def text(self, piece):
        return self._chunk({"content": piece})

    def reasoning(self, piece):
        return self._chunk({"content": None, "reasoning": piece})

    def finish(self, reply, usage):
        frames = self._chunk({}, "content_filter" if reply.stop == "refusal" else reply.stop)
        if usage:
            counts = openai_usage(usage, "prompt", "completion")
            cost = {} if reply.cost is None else {"cost": reply.cost}
            frames += data({"choices": [], "usage": counts | cost})
        return frames + b"data: [DONE]\n\n"

    def error(self, error):
        return data(self.error_body(error, 200))

    def _chunk(self, delta, finish=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return data({"id": "c1", "object": "chat.completion.chunk", "model": self.model, "choices": [choice]})


class Responses(Format):
    opening = event("response.created", response={"status": "in_progress", "error": None, "usage": None})
    keep_alive = event("keepalive")

    def text(self, piece):
        return event("response.output_text.delta", delta=piece)

    def reasoning(self, piece):
        return event("response.reasoning_summary_text.delta", delta=piece)

    def finish(self, reply, usage):
        reason = {"length": "max_output_tokens", "refusal": "content_filter"}.get(reply.stop)
        status = "incomplete" if reason else "completed"
        response = {
            "status": status,
            "error": None,
            "incomplete_details": reason and {"reason": reason},
            "usage": usage and openai_usage(usage, "input", "output"),
        }
        repeat = event("response.output_text.done", text="".join(reply.text_pieces()))
        return repeat + event(f"response.{status}", response=response)

    def error(self, error):
        return event("error", **self.error_body(error, 200))


class Anthropic(Format):
    opening = event("message_start", message={"role": "assistant", "content": []}) + event(
        "content_block_start", index=0, content_block={"type": "text", "text": ""}
    )
    keep_alive = event("ping")

    def text(self, piece):
        return event("content_block_delta", index=0, delta={"type": "text_delta", "text": piece})

    def reasoning(self, piece):
        return event("content_block_delta", index=0, delta={"type": "thinking_delta", "thinking": piece})

    def finish(self, reply, usage):
        reason = {"stop": "end_turn", "length": "max_tokens"}.get(reply.stop, reply.stop)
        counts = usage and {
            "input_tokens": usage.input_tokens,
            "cache_read_input_tokens": usage.cached_tokens,
            "cache_creation_input_tokens": usage.cache_write_tokens,
            "output_tokens": usage.output_tokens,
            "output_tokens_details": {"thinking_tokens": usage.reasoning_tokens},
        }
        ending = event("message_delta", delta={"stop_reason": reason}, usage=counts)
        return event("content_block_stop", index=0) + ending + event("message_stop")

    def error(self, error):
        return event("error", error=error_object(error, 200))

    def error_body(self, error, status):
        return {"type": "error", "error": error_object(error, status)}


def openai_usage(usage, sent, written):
    cache = {"cached_tokens": usage.cached_tokens, "cache_write_tokens": usage.cache_write_tokens}
    return {
        f"{sent}_tokens": usage.prompt_tokens,
        f"{sent}_tokens_details": cache,
        f"{written}_tokens": usage.output_tokens,
        f"{written}_tokens_details": {"reasoning_tokens": usage.reasoning_tokens},
        "total_tokens": usage.prompt_tokens + usage.output_tokens,
    }


FORMATS = {
    "/api/chat": Ollama,
    "/v1/chat/completions": Chat,
    "/v1/responses": Responses,
    "/v1/messages": Anthropic,
}
