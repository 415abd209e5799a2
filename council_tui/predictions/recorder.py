"""Logging each Decision's verdict as a prediction."""

from collections.abc import Callable
from dataclasses import dataclass

from council_tui.common.errors import CouncilError
from council_tui.engine.council import Council
from council_tui.engine.decision.result import DecisionResult
from council_tui.engine.events import Event, RoundDone
from council_tui.engine.job import Job
from council_tui.predictions.log import PredictionLog
from council_tui.predictions.prediction import make_prediction


def log_verdict(log: PredictionLog, result: DecisionResult, job: Job, session_id: str) -> str | None:
    """Wait for the disk, and return what the user must be told, if anything."""
    try:
        prediction = make_prediction(
            result, resolve_by=job.resolve_by, session_id=session_id, user_score=job.user_score
        )
        return log.record(prediction).notice
    except CouncilError as error:
        return f"This verdict was not logged. {error}"


@dataclass
class PredictionRecorder:
    """A listener for `council.listeners`, where there is no screen to keep alive.

    It waits for the disk, unlike other listeners: no stream is open by then, and a run must not be reported
    as done before the user has been told whether its verdict was logged.
    """

    log: PredictionLog
    council: Council
    session_id: Callable[[], str] = str

    def __call__(self, event: Event) -> None:
        if not (isinstance(event, RoundDone) and event.mode == "decision"):
            return
        job = self.council.transcript.by_job_id[event.result.prediction_id].job
        if notice := log_verdict(self.log, event.result, job, self.session_id()):
            self.council.notice(notice)
