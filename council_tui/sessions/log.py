"""Saving a conversation as it happens. docs/sessions.md describes the format."""

import asyncio
import sys
from base64 import b64encode
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from council_tui.common.files import cannot_save
from council_tui.common.validation import fields_of
from council_tui.engine import events as ev
from council_tui.engine.council import Council
from council_tui.engine.job import Job
from council_tui.engine.sizes import likely_prompt_tokens
from council_tui.engine.transcript import Exchange
from council_tui.sessions.log_file import START_COPY, LogFile
from council_tui.sessions.results import changes

if TYPE_CHECKING:
    from council_tui.sessions.loading import Session

CHECKPOINT_SECONDS = 1.0


def _print_problem(message: str) -> None:
    print(f"council: {message}", file=sys.stderr)


def _pdfs_sent(job: Job) -> dict[str, bytes]:
    """By digest. They are saved, or a resumed run would go on without their figures."""
    return {each.pdf_digest: each.pdf for each in job.documents if job.send_pdf and each.pdf}


class SessionLog:
    """A listener for `council.listeners`. When the council is given another transcript, a new log begins.

    A problem becomes a notice of the run. One that arises as the run ends goes to `tell` instead.
    """

    def __init__(self, council: Council, tell: Callable[[str], None] = _print_problem) -> None:
        self._council, self._tell = council, tell
        self._timer: asyncio.TimerHandle | None = None
        self._closed = False
        self._untold: list[str] = []
        self._begin(LogFile())
        self._begin_run()

    @property
    def id(self) -> str:
        """What `--resume` takes. No file has it until a run has started."""
        if self._council.transcript is not self._transcript:
            self._leave()
            self._begin(LogFile())
        return self._file.path.stem

    @property
    def is_saved(self) -> bool:
        """Whether there is a log, and the disk has taken all that it was given."""
        return self._council.transcript is self._transcript and self._file.is_written

    def go_on_with(self, session: "Session") -> None:
        """Add to a saved conversation, whose transcript the council has been given."""
        file = LogFile(session.path, session.size)
        self._leave()
        self._begin(file, [exchange.job for exchange in session.transcript.exchanges])

    def close(self) -> None:
        """Write what is waiting, and hear no more. A run still under way will load as interrupted."""
        if not self._closed:
            self._closed = True
            self._checkpoint()
            self._leave()

    def __call__(self, event: ev.Event) -> None:
        if self._closed:
            return
        if isinstance(event, ev.Token | ev.Reasoning | ev.ResultUpdated):
            # The transcript has it, and the checkpoint takes it from there.
            if self._timer is None:
                self._timer = asyncio.get_running_loop().call_later(CHECKPOINT_SECONDS, self._on_timer)
        elif isinstance(event, ev.CouncilStarted):
            self._started(event)
        elif isinstance(event, ev.Done):
            self._ended(event)
        elif self._running and (record := self._record_of(event)):
            if isinstance(event, ev.TurnStarted):
                self._add_result(self._running)  # So that no turn is saved without the round that it is in.
            self._file.add(record)
            self._write()
            self._report(self._council.notice)

    def _begin(self, file: LogFile, saved: Sequence[Job] = ()) -> None:
        self._file, self._transcript = file, self._council.transcript
        self._documents = {each.id for job in saved for each in job.documents}
        self._pdfs = {digest for job in saved for digest in _pdfs_sent(job)}
        self._running: Exchange | None = None
        self._failing = False

    def _begin_run(self) -> None:
        self._states: dict[str, str] = {}
        self._lengths: dict[tuple[str, str], int] = {}
        """How much of each running turn's text and reasoning is saved."""
        self._result: dict[str, Any] = {}
        self._updates = 0

    def _started(self, event: ev.CouncilStarted) -> None:
        expected = self.id
        self._begin_run()
        self._running = self._transcript.current
        for document in event.job.documents:
            if document.id not in self._documents:
                self._documents.add(document.id)
                self._file.add({"event": "document", "id": document.id, **fields_of(document)})
        for digest, pdf in _pdfs_sent(event.job).items():
            if digest not in self._pdfs:
                self._pdfs.add(digest)
                self._file.add({"event": "pdf", "digest": digest, "base64": b64encode(pdf).decode()})
        start = ev.record_of(event) | {"documents": [each.id for each in event.job.documents]}
        self._file.add(start)
        self._file.add(start | {"event": START_COPY})
        self._write()
        if self.id != expected:
            self._untold.append(
                f"Conversation {expected} was changed elsewhere, so this goes on as a copy of it: {self.id}."
            )
        self._report(self._council.notice)

    def _ended(self, event: ev.Done) -> None:
        if self._running:
            self._stop_timer()
            self._add_result(self._running)
            self._running = None
            self._file.add(ev.record_of(event))
            self._write()
            self._file.release()
            self._report(self._tell)

    def _record_of(self, event: ev.Event) -> dict[str, Any] | None:
        record = ev.record_of(event)
        if isinstance(event, ev.TurnStarted):
            self._states.pop(event.pid, None)
            self._lengths[event.pid, "token"] = self._lengths[event.pid, "reasoning"] = 0
        elif isinstance(event, ev.TurnStatus):
            if event.request:
                record["prompt_tokens"] = likely_prompt_tokens(event.request)
            elif self._states.get(event.pid) == event.state:
                return None
            self._states[event.pid] = event.state
        return record

    def _on_timer(self) -> None:
        self._checkpoint()
        self._report(self._council.notice)

    def _checkpoint(self) -> None:
        self._stop_timer()
        if not self._running:
            return
        for pid, turn in self._transcript.speaking.items():
            for kind, text in (("reasoning", turn.reasoning), ("token", turn.text)):
                if new := text[self._lengths.get((pid, kind), 0) :]:
                    self._file.add({"event": kind, "pid": pid, "text": new})
                    self._lengths[pid, kind] = len(text)
        self._add_result(self._running)
        self._write()

    def _add_result(self, exchange: Exchange) -> None:
        if exchange.result is None or exchange.has_outcome:
            return
        if (result := fields_of(exchange.result)) != self._result:
            self._updates += 1
            self._file.add(
                {"event": "result_changed", "step": self._updates, **changes(self._result, result)}
            )
            self._result = result

    def _write(self) -> None:
        try:
            self._file.write()
        except OSError as error:
            if not self._failing:
                problem = cannot_save(self._file.path, error)
                self._untold.append(f"{problem} The run goes on, and is saved as soon as it can be.")
            self._failing = True

    def _report(self, tell: Callable[[str], None]) -> None:
        while self._untold:
            tell(self._untold.pop(0))

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def _leave(self) -> None:
        self._write()
        self._file.close()
        self._report(self._tell)
