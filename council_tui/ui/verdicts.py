"""Logging verdicts behind the screen, which a held lock or a slow disk would otherwise freeze."""

import asyncio
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from council_tui.engine.decision.result import DecisionResult
    from council_tui.ui.app import CouncilApp


class Verdicts:
    def __init__(self, app: "CouncilApp") -> None:
        self._app = app
        self._writer = ThreadPoolExecutor(1)  # One thread, so that a later verdict supersedes an earlier.
        self._unreported: list[Future[str | None]] = []

    def log(self, result: "DecisionResult") -> None:
        from council_tui.predictions.recorder import log_verdict

        keeper = self._app.keeper
        job = self._app.controller.council.transcript.by_job_id[result.prediction_id].job
        writing = self._writer.submit(log_verdict, keeper.predictions, result, job, keeper.session_id)
        self._unreported.append(writing)
        self._app.run_worker(self._report(job.id, writing))

    async def written(self) -> None:
        """Wait for every verdict so far."""
        if self._unreported:
            await _outcome(self._unreported[-1])

    def untold(self) -> list[str]:
        """Once the app has closed: wait for the disk, and give what it had no time to say."""
        return [notice for writing in self._unreported if (notice := writing.result())]

    async def _report(self, job_id: str, writing: Future[str | None]) -> None:
        controller = self._app.controller
        controller.log_notices[job_id] = notice = await _outcome(writing) or ""
        self._unreported.remove(writing)
        if notice and not (controller.shown and controller.shown.job.id == job_id):
            self._app.tell(notice, "warning")
        controller.changed()
        await self._app.keeper.count_due()


async def _outcome(writing: Future[str | None]) -> str | None:
    # Quitting cancels whoever waits, and must not cancel the write.
    return await asyncio.shield(asyncio.wrap_future(writing))
