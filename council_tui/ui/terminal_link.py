"""Writing to a terminal without ever waiting for it, and knowing how far behind it is."""

import math
import os
import time
from collections import deque
from queue import SimpleQueue
from threading import Condition, Thread

_POLL_SECONDS = 0.01


class Receipts:
    """How much the terminal has yet to show, known by asking it where its cursor is now and then.

    Nothing else sees into the buffers of SSH, which hold a minute of output on a slow link.
    """

    QUESTION = b"\x1b[6n"
    _ASK_EVERY_BYTES = 2_048
    _QUEUE_BYTES = 3_072
    _LOST_SECONDS = 5.0

    def __init__(self) -> None:
        self._changed = Condition()
        self._questions: deque[tuple[float, int]] = deque()
        self._answers: deque[tuple[float, int]] = deque([(0.0, 0)], maxlen=64)
        self._round_trip = math.inf
        self._sent, self._asked_at = 0, -self._ASK_EVERY_BYTES
        self.answering = False

    def question_after(self, size: int) -> bytes:
        """Count bytes as sent, and return what to send after them."""
        with self._changed:
            self._sent += size
            if self._sent - self._asked_at < self._ASK_EVERY_BYTES or (
                self._questions and not self.answering
            ):
                return b""
            self._asked_at = self._sent
            self._questions.append((time.monotonic(), self._sent))
            return self.QUESTION

    def answered(self) -> None:
        with self._changed:
            if self._questions:
                asked, sent = self._questions.popleft()
                self._answers.append((time.monotonic(), sent))
                self._round_trip = min(self._round_trip, time.monotonic() - asked)
                self.answering = True
                self._changed.notify_all()

    @property
    def overdue(self) -> bool:
        with self._changed:
            if not (self.answering and self._questions):
                return False
            now = time.monotonic()
            if now - self._questions[0][0] > self._LOST_SECONDS:
                self._questions.clear()
                self._answers.append((now, self._sent))
                return False
            # A round trip's worth is on its way, not queued: a far link is not a slow one.
            shown = self._answers[-1][1]
            earlier = (sent for at, sent in reversed(self._answers) if at < now - self._round_trip)
            return self._sent - shown > self._QUEUE_BYTES + shown - next(earlier, self._answers[0][1])

    def await_answers(self, seconds: float) -> None:
        """An answer that came after the app had gone would be typed into the shell."""
        with self._changed:
            self._changed.wait_for(lambda: not (self.answering and self._questions), seconds)


class Throttle:
    """For a terminal that answers no questions: its speed, learnt from writes that block."""

    _BLOCKED_SECONDS = 0.02
    _SAMPLE_SECONDS = 0.3
    _SHARE = 0.7
    """Staying under the link's speed lets its buffer drain."""
    _SLOWEST = 8_000
    _DOUBLING_SECONDS = 60.0

    def __init__(self) -> None:
        self._rate, self._learnt = math.inf, time.monotonic()
        self._free_at = 0.0
        self._sample_began: float | None = None
        self._sample_bytes, self._sample_blocked = 0, 0.0

    def wrote(self, size: int, began: float, ended: float) -> None:
        rate = self._rate * 2 ** min(20.0, (ended - self._learnt) / self._DOUBLING_SECONDS)
        self._free_at = max(self._free_at, began) + size / rate
        self._sample_bytes += size
        if ended - began < self._BLOCKED_SECONDS:
            return
        # The buffer is full at both ends of a sample, so the bytes between are what the link carried.
        self._sample_blocked += ended - began
        if self._sample_began is not None:
            if (seconds := ended - self._sample_began) < self._SAMPLE_SECONDS:
                return
            if self._sample_blocked > seconds / 3:
                self._rate, self._learnt = (
                    max(self._SLOWEST, self._SHARE * self._sample_bytes / seconds),
                    ended,
                )
                self._free_at = ended + self._SAMPLE_SECONDS
        self._sample_began, self._sample_bytes, self._sample_blocked = ended, 0, 0.0

    @property
    def seconds_behind(self) -> float:
        return max(0.0, self._free_at - time.monotonic())


class Link:
    """Output that is written by a thread, and thrown away once the terminal has gone."""

    def __init__(self, descriptor: int) -> None:
        self.receipts = Receipts()
        self._throttle = Throttle()
        self._descriptor = descriptor
        self._queue: SimpleQueue[bytes | None] = SimpleQueue()
        self._queued = self._written = 0
        self._thread = Thread(target=self._run, name="terminal-output", daemon=True)
        self._thread.start()

    @property
    def unwritten(self) -> int:
        return self._queued - self._written

    @property
    def seconds_behind(self) -> float:
        if self.unwritten or self.receipts.overdue:
            return _POLL_SECONDS
        return 0.0 if self.receipts.answering else self._throttle.seconds_behind

    def send(self, data: bytes) -> None:
        self._queued += len(data)
        self._queue.put(data)

    def close(self, seconds: float) -> None:
        """Finish writing, but wait no longer than this for a terminal that has stalled."""
        self._queue.put(None)
        self._thread.join(seconds)

    def _run(self) -> None:
        while (data := self._queue.get()) is not None:
            began, rest = time.monotonic(), data
            try:
                while rest:
                    rest = rest[os.write(self._descriptor, rest) :]
            except OSError:
                pass  # A hang-up. The signal that comes with it decides what the app does.
            self._throttle.wrote(len(data), began, time.monotonic())
            self._written += len(data)
