"""The program that holds one model: `python worker.py FOLDER`, with a line of JSON for each message.

In:   {"id", "options", "seed"} starts a reply; any later line stops it.
Out:  {"ready"} or {"error"}. Then, under each reply's "id": {"text", "reasoning"}..., and {"finish"}
      or {"error"}.
"""

import ctypes
import json
import os
import queue
import signal
import sys
import threading
from typing import Any, TextIO

_SEEDS = 32
_PR_SET_PDEATHSIG = 1


class Worker:
    def __init__(self, folder: str, out: TextIO) -> None:
        self._folder = folder
        self._out = out
        self._inbox: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
        self._runner: Any = None
        self._used = False

    def serve(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()
        try:
            self._load()
        except BaseException as error:  # A Rust panic is no Exception.
            self._send(error=str(error))
        else:
            self._send(ready=True)
        while True:
            if job := self._inbox.get():
                try:
                    self._reply(job)
                except BaseException as error:
                    self._send(id=job["id"], error=str(error))

    def _listen(self) -> None:
        for line in sys.stdin.buffer:
            self._inbox.put(json.loads(line))
        os._exit(0)

    def _load(self) -> None:
        from mistralrs import Runner, Which

        self._runner = None  # Frees the old copy before a new one is made.
        # Not quantised: on a CPU, 8-bit weights write a little faster but read prompts far slower.
        which: Any = Which.Plain(model_id=self._folder)
        self._runner = Runner(which=which, token_source="none", prefix_cache_n=4)

    def _reply(self, job: dict[str, Any]) -> None:
        if job["seed"] is not None:
            self._seed(job["seed"])
        self._used = True
        # Leaving this loop drops the stream, which is what stops the model.
        for chunk in self._start(**job["options"]):
            if not self._inbox.empty():
                return
            choice = chunk.choices[0]
            self._send(id=job["id"], text=choice.delta.content, reasoning=choice.delta.reasoning_content)
            if choice.finish_reason:
                self._send(
                    id=job["id"],
                    finish=choice.finish_reason,
                    input_tokens=chunk.usage.prompt_tokens,
                    output_tokens=chunk.usage.completion_tokens,
                    seconds=chunk.usage.total_completion_time_sec,
                )
                return
        self._send(id=job["id"], error="the reply ended early")

    def _seed(self, seed: int) -> None:
        """mistralrs takes no seed on a CPU, but a fresh load always draws the same numbers: skip some."""
        if self._used:
            self._load()
        list(self._start(messages="a", max_tokens=1 + seed % _SEEDS, temperature=1.0, ignore_eos=True))

    def _start(self, **options: Any) -> Any:
        from mistralrs import ChatCompletionRequest

        request = ChatCompletionRequest(model="default", stream=True, **options)
        return self._runner.send_chat_completion_request(request)

    def _send(self, **message: object) -> None:
        print(json.dumps(message), file=self._out, flush=True)


def main() -> None:
    if sys.platform == "linux":
        # Loading holds the interpreter, so a killed app would otherwise be noticed only afterwards.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
    # mistralrs logs to standard output, so the messages get a copy of it to themselves.
    out = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(2, 1)
    Worker(sys.argv[1], out).serve()


if __name__ == "__main__":
    main()
