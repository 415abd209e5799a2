"""One reply as it arrives: cleaned, parted from its reasoning, and timed."""

import time
from collections.abc import Callable

from council_tui.common import limits
from council_tui.common.text import clean
from council_tui.engine.events import Event, Reasoning, Timing, Token
from council_tui.engine.provider import Delta, Finish, ProviderError
from council_tui.engine.think_tags import ThinkTags, without_stray_reasoning


class Reply:
    def __init__(self, pid: str, emit: Callable[[Event], None]) -> None:
        self.characters = 0
        self._pid, self._emit = pid, emit
        self._answer: list[str] = []
        self._reasoning: list[str] = []
        self._tags = ThinkTags()
        self._text, self._thought = _Cleaner(), _Cleaner()
        self._started = time.monotonic()
        self._first_token: float | None = None

    def add(self, delta: Delta) -> None:
        self._first_token = self._first_token or time.monotonic()
        self.characters += len(delta.text) + len(delta.reasoning)
        if self.characters > limits.REPLY_CHARACTERS:
            raise ProviderError(
                f"The reply passed {limits.REPLY_CHARACTERS:,} characters and was stopped. "
                "The host ignores the reply limit: check its settings.",
                "cut_off",
            )
        answer, reasoning = self._tags.feed(self._text.feed(delta.text))
        self._publish(answer, self._thought.feed(delta.reasoning) + reasoning)

    def close(self) -> tuple[str, str]:
        """The final answer and reasoning."""
        self._publish("", self._thought.flush())
        self._publish(*self._tags.feed(self._text.flush()))
        self._publish(*self._tags.flush())
        answer, reasoning = "".join(self._answer), "".join(self._reasoning).strip()
        if not reasoning:
            answer, reasoning = without_stray_reasoning(answer)
        return answer.strip(), reasoning.strip()

    def timing(self, finish: Finish | None, output_tokens: int) -> Timing:
        now = time.monotonic()
        writing = (finish and finish.writing_seconds) or now - (self._first_token or now)
        return Timing(
            total=round(now - self._started, 3),
            first_token=self._first_token and round(self._first_token - self._started, 3),
            load=finish.load_seconds if finish else None,
            # A reply that came in one burst says nothing of the model's speed.
            tokens_a_second=round(output_tokens / writing, 1) if writing > 0.05 else None,
        )

    def _publish(self, answer: str, reasoning: str) -> None:
        if reasoning:
            self._reasoning.append(reasoning)
            self._emit(Reasoning(self._pid, reasoning))
        if answer:
            self._answer.append(answer)
            self._emit(Token(self._pid, answer))


class _Cleaner:
    """`clean` for a stream, in which the halves of a character may come in separate pieces."""

    def __init__(self) -> None:
        self._half = ""

    def feed(self, piece: str) -> str:
        if not piece:
            return ""
        text, self._half = self._half + piece, ""
        if "\ud800" <= text[-1] <= "\udbff":
            text, self._half = text[:-1], text[-1]
        return clean(text)

    def flush(self) -> str:
        return clean(self._half)
