"""The prediction log on disk. Every change is one locked, flushed append; nothing is rewritten."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Literal

from council_tui.common.errors import StorageError, UsageError
from council_tui.common.files import PRIVATE, cannot_save, make_private_folder
from council_tui.common.ids import find_id
from council_tui.common.jsonl import Contents, append_records, read_records
from council_tui.common.paths import data_dir
from council_tui.common.text import one_line
from council_tui.predictions import records
from council_tui.predictions.prediction import Outcome, Prediction, day_of, resolve


@dataclass(frozen=True)
class Recorded:
    """What `record` did, and the prediction as the log now holds it."""

    prediction: Prediction
    status: Literal["added", "superseded", "unchanged", "frozen"]

    @property
    def notice(self) -> str | None:
        """What to tell the user when the log kept other scores than those on the screen."""
        if self.status != "frozen":
            return None
        state = "resolved" if self.prediction.outcome else "due"
        return f"This prediction is already {state}, so the log keeps its earlier scores."


@dataclass(frozen=True)
class Change:
    """A prediction before and after it was amended. `PredictionLog.undo` takes it back."""

    before: Prediction
    after: Prediction


@dataclass(frozen=True)
class _Snapshot:
    stamp: tuple[int, ...] | None
    predictions: dict[str, Prediction]
    warning: str | None


class PredictionLog:
    """Safe to share between threads and processes. Wherever an id is asked for, a unique prefix will do.

    A disk fault raises `StorageError`. A change waits for the disk, so make it off the event loop.
    """

    def __init__(self, path: Path | str | None = None, *, lock_timeout: float = 5) -> None:
        self.path = Path(path) if path else data_dir() / "predictions.jsonl"
        self._lock_timeout = lock_timeout
        self._snapshot = _Snapshot(None, {}, None)

    def load(self) -> Contents[Prediction]:
        """Every prediction as it now stands, oldest first, and a warning if lines were skipped."""
        snapshot = self._current()
        return Contents(list(snapshot.predictions.values()), snapshot.warning)

    def find(self, prediction_id: str) -> Prediction:
        return self._find(self._current(), prediction_id)

    def due_count(self, today: date | None = None) -> int:
        """How many predictions await an outcome. The file is read again only when it has changed."""
        today = today or date.today()
        return sum(each.state(today) == "due" for each in self._current().predictions.values())

    def record(self, prediction: Prediction, today: date | None = None) -> Recorded:
        """Log a verdict. A later one with the same id supersedes it, until it is due or resolved.

        The date and the user's own probability, given before any verdict was seen, stay as they were.
        """
        with self._locked() as snapshot:
            if earlier := snapshot.predictions.get(prediction.prediction_id):
                prediction = replace(
                    prediction,
                    resolve_by=earlier.resolve_by,
                    user_score=earlier.user_score,
                    session_id=prediction.session_id or earlier.session_id,
                    outcome=earlier.outcome,
                    resolved_on=earlier.resolved_on,
                )
                if replace(prediction, computed_at=earlier.computed_at) == earlier:
                    return Recorded(earlier, "unchanged")
                if earlier.state(today) != "open":
                    return Recorded(earlier, "frozen")
            self._append(snapshot, [records.prediction_record(prediction)], prediction)
        return Recorded(prediction, "superseded" if earlier else "added")

    def resolve(self, prediction_id: str, outcome: Outcome, *, on: date | None = None) -> Change:
        """Say whether the claim came true, void it, or correct what was said before."""
        return self._amend(prediction_id, lambda now: resolve(now, outcome, on=on))

    def reopen(self, prediction_id: str) -> Change:
        return self._amend(prediction_id, lambda now: replace(now, outcome=None, resolved_on=None))

    def set_date(self, prediction_id: str, resolve_by: date) -> Change:
        return self._amend(prediction_id, lambda now: replace(now, resolve_by=day_of(resolve_by)))

    def undo(self, change: Change) -> Change:
        def restore(now: Prediction) -> Prediction:
            if records.amendments(change.after, now):
                raise UsageError("That prediction has since been changed elsewhere. Set it again instead.")
            was = change.before
            return replace(now, outcome=was.outcome, resolved_on=was.resolved_on, resolve_by=was.resolve_by)

        return self._amend(change.after.prediction_id, restore)

    def _amend(self, prediction_id: str, amended: Callable[[Prediction], Prediction]) -> Change:
        self.find(prediction_id)  # A mistyped id should not leave a folder and a lock file behind.
        with self._locked() as snapshot:
            before = self._find(snapshot, prediction_id)
            after = amended(before)
            if lines := records.amendments(before, after):
                self._append(snapshot, lines, after)
        return Change(before, after)

    def _find(self, snapshot: _Snapshot, prediction_id: str) -> Prediction:
        if exact := snapshot.predictions.get(prediction_id):
            return exact
        prefix = one_line(prediction_id, 100).lower()
        if found := find_id(prefix, snapshot.predictions):
            return snapshot.predictions[found]
        missing = f'No prediction has the id "{prefix}". Run council predictions list to see them.'
        raise UsageError(f"{missing} {snapshot.warning}" if snapshot.warning else missing)

    def _current(self) -> _Snapshot:
        snapshot, stamp = self._snapshot, self._stamp()
        if stamp is None or stamp != snapshot.stamp:
            contents = read_records(self.path, records.parse_record, version=records.VERSION)
            self._snapshot = snapshot = _Snapshot(stamp, records.fold(contents.records), contents.warning)
        return snapshot

    def _stamp(self) -> tuple[int, ...] | None:
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns

    def _append(self, snapshot: _Snapshot, lines: Sequence[Mapping[str, object]], result: Prediction) -> None:
        append_records(self.path, lines, version=records.VERSION, sync=True)
        # Under the lock nobody else has written, so there is no need to read it all again.
        predictions = snapshot.predictions | {result.prediction_id: result}
        self._snapshot = _Snapshot(self._stamp(), predictions, snapshot.warning)

    @contextmanager
    def _locked(self) -> Iterator[_Snapshot]:
        from filelock import FileLock, Timeout

        try:
            make_private_folder(self.path.parent)
            with FileLock(f"{self.path}.lock", timeout=self._lock_timeout, mode=PRIVATE):
                yield self._current()
        except Timeout:
            raise StorageError(
                f"Cannot save {self.path}: another council is holding it. Resume or quit that one, and retry."
            ) from None
        except OSError as error:
            raise cannot_save(self.path, error) from None
