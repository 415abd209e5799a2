"""What a run leaves on disk."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from council_tui.engine.council import Council
from council_tui.engine.job import Job


@contextmanager
def keeping(council: Council, job: Job, save: bool) -> Iterator[Callable[[], str]]:
    """If `save`, save the conversation and log a verdict.

    It gives a function for the conversation's id, which is empty unless all of it is on the disk.
    """
    if not save:
        yield lambda: ""
        return
    from council_tui.sessions.log import SessionLog

    with closing(SessionLog(council)) as log:
        council.listeners.append(log)
        if job.mode == "decision":
            from council_tui.predictions import PredictionLog
            from council_tui.predictions.recorder import PredictionRecorder

            council.listeners.append(PredictionRecorder(PredictionLog(), council, lambda: log.id))
        yield lambda: log.id if log.is_saved else ""
