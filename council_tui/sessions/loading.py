"""Reading a conversation back. A damaged record costs that record, and no model is called."""

from base64 import b64decode
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from council_tui.common.errors import StorageError, UsageError
from council_tui.common.files import cannot_read
from council_tui.common.jsonl import read_records
from council_tui.common.text import clean_within, counted, one_line
from council_tui.common.tokens import likely_tokens
from council_tui.common.validation import validated
from council_tui.documents.document import Document, digest_of
from council_tui.engine import events as ev
from council_tui.engine.mode import Result
from council_tui.engine.modes import load_mode
from council_tui.engine.prices import Usage
from council_tui.engine.transcript import INTERRUPTED, Exchange, Transcript, apply, interruption
from council_tui.sessions.folder import find_log, path_of, saved_logs
from council_tui.sessions.log_file import RENAMED, START_COPY, VERSION
from council_tui.sessions.results import changed_by

TITLE_CHARACTERS = 200


@dataclass(frozen=True)
class Session:
    """A saved conversation. It has at least one exchange."""

    path: Path
    size: int
    """How many bytes of the log it was read from."""
    transcript: Transcript
    last_run: Exchange
    """Not always the last exchange, since an earlier one can be run again."""
    name: str = ""
    """What the user has renamed it to."""
    warning: str | None = None

    @property
    def id(self) -> str:
        return self.path.stem

    @property
    def title(self) -> str:
        question = self.transcript.exchanges[0].job.question
        return self.name or one_line(question[: TITLE_CHARACTERS * 10], TITLE_CHARACTERS)

    @property
    def interrupted(self) -> bool:
        return self.last_run.done is not None and self.last_run.done.status == INTERRUPTED.status


def open_session(wanted: str = "") -> Session:
    """The conversation with this id or, with none, the latest."""
    if wanted:
        return load_session(find_log(wanted))
    for session_id in saved_logs():
        with suppress(NoConversation):
            return load_session(path_of(session_id))
    raise UsageError("No conversation has been saved yet. Start one with council.")


class NoConversation(StorageError):
    """Not even the first question of a log can be read."""


def load_session(path: Path, *, live: bool = False) -> Session:
    """A run that has no end is interrupted, unless it is known to be `live` in another app."""
    for _ in range(3):  # Another app may be adding to it, and the size must be that of what was read.
        size, reader = _size_of(path), _Reader()
        warning = read_records(path, reader.read, version=VERSION).warning
        if size == _size_of(path):
            break
    if reader.lost_documents:
        lost = f"{counted(len(reader.lost_documents), 'attachment')} could not be read back: attach again."
        warning = f"{warning or ''} {lost}".lstrip()
    if live:
        reader.show_result()
    else:
        reader.end_run(INTERRUPTED)
    if reader.last_run is None:
        raise NoConversation(f"{path} holds no conversation. {warning or 'You may delete it.'}")
    return Session(path, size, reader.transcript, reader.last_run, reader.name, warning)


def _size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError as error:
        raise cannot_read(path, error) from None


def _result_of(exchange: Exchange, fields: object) -> Result:
    return validated(load_mode(exchange.job.mode).result, fields)


@dataclass
class _Reader:
    transcript: Transcript = field(default_factory=Transcript)
    last_run: Exchange | None = None
    name: str = ""
    lost_documents: set[str] = field(default_factory=set)
    _documents: dict[str, Document] = field(default_factory=dict)
    _pdfs: dict[str, bytes] = field(default_factory=dict)
    _prompt_tokens: dict[str, int] = field(default_factory=dict)
    _result: dict[str, Any] = field(default_factory=dict)
    _step: int = 0

    def read(self, record: dict[str, Any]) -> None:
        try:
            # A log may have come from someone else, and its text goes to the terminal.
            self._read(clean_within(record))
        except UsageError as error:
            raise ValueError(error) from None

    def show_result(self) -> None:
        if (exchange := self.transcript.current) and self._result and not exchange.has_outcome:
            with suppress(UsageError):  # It is only a gauge or a scoreboard: the turns are all there.
                exchange.result = _result_of(exchange, self._result)

    def end_run(self, done: ev.Done) -> None:
        for pid in list(self.transcript.speaking):
            self._interrupt(pid)
        self.show_result()
        if exchange := self.transcript.current:
            apply(self.transcript, replace(done, result=exchange.result if exchange.has_outcome else None))
        self._result, self._step = {}, 0

    def _read(self, record: dict[str, Any]) -> None:
        kind = record["event"]
        if kind == START_COPY:
            running = self.transcript.current
            if running and not running.used and running.job.id == record["job"]["id"]:
                return  # The original was read.
            kind = ev.CouncilStarted.event
        if kind == "document":
            self._documents[record["id"]] = validated(Document, record)
        elif kind == "pdf":
            self._restore_pdf(record["digest"], b64decode(record["base64"]))
        elif kind == RENAMED:
            self.name = one_line(validated(str, record["title"]), TITLE_CHARACTERS)
        elif kind == "result_changed":
            # After a lost step, the later ones would add up to a result that never was.
            if record["step"] == self._step + 1:
                self._result, self._step = changed_by(self._result, record), record["step"]
        elif kind in ev.EVENTS:
            if kind == ev.CouncilStarted.event:
                self.end_run(INTERRUPTED)  # First, so that a damaged start lends its turns to no other run.
            self._fold(validated(ev.EVENTS[kind], record), record)

    def _restore_pdf(self, digest: str, pdf: bytes) -> None:
        if digest_of(pdf) != digest:
            raise ValueError("the PDF is not the one that was attached")
        self._pdfs[digest] = pdf

    def _fold(self, event: ev.Event, record: dict[str, Any]) -> None:
        match event:
            case ev.CouncilStarted():
                self.lost_documents.update(set(record["documents"]) - self._documents.keys())
                documents = tuple(filter(None, map(self._documents.get, record["documents"])))
                documents = tuple(
                    replace(each, pdf=pdf) if (pdf := self._pdfs.get(each.pdf_digest)) else each
                    for each in documents
                )
                event = replace(event, job=replace(event.job, documents=documents))
                if [who.pid for who in event.participants] != [*load_mode(event.job.mode).cast(event.job)]:
                    raise ValueError("the participants are not those of the job")
            case ev.TurnStarted():
                self._interrupt(event.pid)
            case ev.TurnStatus() if "prompt_tokens" in record:
                self._prompt_tokens[event.pid] = validated(int, record["prompt_tokens"])
            case ev.TurnDone() | ev.TurnFailed():
                key = ev.TurnKey(event.pid, event.phase, event.round)
                if not (turn := self.transcript.speaking.get(event.pid)) or turn.key != key:
                    self._interrupt(event.pid)
                    apply(self.transcript, ev.TurnStarted(*key, fingerprint=""))
                self._prompt_tokens.pop(event.pid, None)
            case ev.RoundDone() | ev.ResultUpdated() if exchange := self.transcript.current:
                event = replace(event, result=_result_of(exchange, event.result))
            case ev.Done():
                self.end_run(event)
        apply(self.transcript, event)
        self.last_run = self.transcript.current or self.last_run

    def _interrupt(self, pid: str) -> None:
        """End a turn whose ending was never saved. Its request was not saved either, only the size."""
        prompt_tokens = self._prompt_tokens.pop(pid, 0)
        if turn := self.transcript.speaking.get(pid):
            ending = interruption(turn)
            if turn.state not in ("queued", "retrying"):
                usage = Usage(prompt_tokens, likely_tokens(turn.text + turn.reasoning))
                cost = turn.who.price.cost(usage) if turn.who.price else None
                ending = replace(ending, usage=usage, cost_usd=cost)
            apply(self.transcript, ending)
