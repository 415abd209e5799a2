"""The list of saved conversations. It is a cache of the logs, which it follows, and safe to delete."""

import json
import math
import os
import sqlite3
import time
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from threading import Lock
from typing import TypeVar

from council_tui.common.errors import StorageError, UsageError
from council_tui.common.files import PRIVATE, cannot_save
from council_tui.common.jsonl import append_records
from council_tui.common.text import one_line
from council_tui.common.validation import to_json
from council_tui.engine.seats import distinct_labels
from council_tui.sessions.folder import path_of, saved_logs, sessions_dir
from council_tui.sessions.locks import is_locked
from council_tui.sessions.log_file import RENAMED, VERSION

T = TypeVar("T")

_NAME = "index-1.sqlite"
_TABLES = """
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS summaries (id TEXT PRIMARY KEY, stamp TEXT, summary TEXT);
CREATE TABLE IF NOT EXISTS words (id TEXT PRIMARY KEY, text TEXT);
"""


@dataclass(frozen=True, slots=True)
class Summary:
    id: str
    title: str
    updated_at: datetime
    status: str = "unreadable"
    """How its last question ended."""
    questions: int = 0
    modes: tuple[str, ...] = ()
    seats: tuple[str, ...] = ()
    cost_usd: Decimal | None = None
    cost_estimated: bool = False


@dataclass(frozen=True)
class Listing:
    summaries: list[Summary]
    """The latest first."""
    unread: int
    """How many logs there was no time for."""


class Index:
    """Its methods wait for the disk, so call them off the event loop. Any thread may."""

    def __init__(self) -> None:
        self._database: sqlite3.Connection | None = None
        self._one_at_a_time = Lock()

    def listing(self, seconds: float = math.inf) -> Listing:
        """Every conversation. Logs that are new or have changed are read first, for at most `seconds`."""
        logs = saved_logs()
        return self._using(lambda database: _list(database, logs, time.monotonic() + seconds))

    def search(self, query: str) -> set[str]:
        """The ids, of those listed, with every word in a title, question, answer or seat."""
        words = list(dict.fromkeys(_folded(query).split()))[:50]
        select = f"SELECT id FROM words WHERE {' AND '.join(['instr(text, ?)'] * len(words)) or 1}"
        return self._using(lambda database: {row[0] for row in database.execute(select, words)})

    def rename(self, session_id: str, title: str) -> None:
        """An empty title brings back the first question."""
        path = _at_rest(session_id)
        with suppress(FileNotFoundError):
            before = path.stat()
            append_records(path, [{"event": RENAMED, "title": one_line(title)}], version=VERSION)
            with suppress(OSError):  # It is no later a conversation for having a new name.
                os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def delete(self, session_id: str) -> None:
        path = _at_rest(session_id)
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise cannot_save(path, error) from None
        self._using(lambda database: _forget(database, session_id))

    def close(self) -> None:
        with self._one_at_a_time:
            if self._database:
                self._database.close()
                self._database = None

    def _using(self, work: Callable[[sqlite3.Connection], T]) -> T:
        path = sessions_dir() / _NAME
        with self._one_at_a_time:
            try:
                if self._database is None:
                    path.touch(PRIVATE)
                    self._database = _connect(str(path))
                with self._database:
                    return work(self._database)
            except (OSError, sqlite3.Error) as error:
                # With the disk full or the file damaged or busy, the list is only slower.
                if type(error) is sqlite3.DatabaseError:
                    with suppress(OSError):
                        path.unlink()
                self._database = _connect(":memory:")
                _list(self._database, saved_logs(), math.inf)
                return work(self._database)


def _connect(where: str) -> sqlite3.Connection:
    database = sqlite3.connect(where, timeout=2, check_same_thread=False)
    database.executescript(_TABLES)
    return database


def _list(database: sqlite3.Connection, logs: dict[str, os.stat_result], deadline: float) -> Listing:
    known = {key: (stamp, summary) for key, stamp, summary in database.execute("SELECT * FROM summaries")}
    for gone in known.keys() - logs.keys():
        _forget(database, gone)
    summaries, unread = [], 0
    for key, status in logs.items():
        stamp, saved = known.get(key, ("", ""))
        if stamp != (current := f"{status.st_size} {status.st_mtime_ns}"):
            if time.monotonic() > deadline:
                unread += 1
                continue
            saved, text = _read(key)
            database.execute("REPLACE INTO summaries VALUES (?, ?, ?)", (key, current, saved))
            database.execute("REPLACE INTO words VALUES (?, ?)", (key, _folded(text)))
        facts = json.loads(saved)
        if cost := facts.get("cost_usd"):
            facts["cost_usd"] = Decimal(cost)
        facts |= {name: tuple(facts.get(name, ())) for name in ("modes", "seats")}
        summaries.append(Summary(key, updated_at=datetime.fromtimestamp(int(status.st_mtime), UTC), **facts))
    return Listing(summaries, unread)


def _read(session_id: str) -> tuple[str, str]:
    """A log's summary as JSON, and the text to search."""
    from council_tui.sessions.loading import load_session

    try:
        session = load_session(path_of(session_id))
    except StorageError:
        return to_json({"title": "This log cannot be read"}), session_id
    exchanges, cost = session.transcript.exchanges, session.transcript.cost_usd
    modes = dict.fromkeys(each.job.mode for each in exchanges)
    seats = [seat for each in exchanges for seat in each.job.seats]
    labels = dict.fromkeys(label for each in exchanges for label in distinct_labels(each.job.seats))
    facts = {
        "title": session.title,
        "status": exchanges[-1].done and exchanges[-1].done.status,
        "questions": len(exchanges),
        "modes": [*modes],
        "seats": [*labels],
        "cost_usd": None if cost is None else str(cost),
        "cost_estimated": any(each.cost_estimated for each in exchanges),
    }
    texts = [session_id, session.name, *modes, *labels, *{seat.address for seat in seats}]
    for each in exchanges:
        texts += [each.job.question, each.job.context, each.job.claim, *each.job.options]
        texts += [document.name for document in each.job.documents]
        texts += [turn.text for turn in each.turns.values() if not turn.structured]
        if each.result and any(turn.structured for turn in each.turns.values()):
            texts.append(each.result.markdown())
    return to_json(facts), "\n".join(texts)


def _forget(database: sqlite3.Connection, session_id: str) -> None:
    for table in ("summaries", "words"):
        database.execute(f"DELETE FROM {table} WHERE id = ?", (session_id,))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


def _at_rest(session_id: str) -> Path:
    if is_locked(path := path_of(session_id)):
        raise UsageError("That conversation is running in another council. Wait for it, or stop it there.")
    return path
