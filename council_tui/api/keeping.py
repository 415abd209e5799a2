"""What a run leaves on disk."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from council_tui.engine.council import Council
from council_tui.engine.job import Job


@contextmanager
def keeping(council: Council, job: Job, *, session: bool, prediction: bool) -> Iterator[Callable[[], str]]:
    """Save the conversation, and log a verdict. It gives a function for the session's id, if there is one."""
    with ExitStack() as stack:
        log = None
        if session:
            from council_tui.sessions.log import SessionLog

            council.listeners.append(log := SessionLog(council))
            stack.callback(log.close)

        def session_id() -> str:
            return log.id if log else ""

        if prediction and job.mode == "decision":
            from council_tui.predictions import PredictionLog
            from council_tui.predictions.recorder import PredictionRecorder

            council.listeners.append(PredictionRecorder(PredictionLog(), council, session_id))
        yield session_id
