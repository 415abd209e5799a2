"""Loading the first seat's model while the user types. Their text is never sent."""

import asyncio
import time
from contextlib import aclosing, suppress
from dataclasses import replace

from council_tui.common.errors import CouncilError
from council_tui.engine.briefing import Briefing
from council_tui.engine.history import History
from council_tui.engine.modes import load_mode
from council_tui.engine.provider import Request
from council_tui.engine.seating import take_seats
from council_tui.engine.seats import Seat
from council_tui.providers.embedded.provider import EmbeddedProvider
from council_tui.providers.ollama import OllamaProvider
from council_tui.settings.lineup import Lineup
from council_tui.ui.app import CouncilApp
from council_tui.ui.slash import addressee

_AGAIN_SECONDS = 60
"""Well within the five minutes for which Ollama keeps a model."""
_NAME_CHARACTERS = 200


def watch(app: CouncilApp) -> None:
    if app.controller.config.preload:
        # Every edit moves the cursor.
        app.main.watch(app.main.prompt, "selection", _Preloader(app).typed)


class _Preloader:
    def __init__(self, app: CouncilApp) -> None:
        self._app, self._controller = app, app.controller
        self._done_for: object = None
        self._when = 0.0

    def typed(self) -> None:
        controller = self._controller
        if controller.council.busy or (lineup := self._asked()) is None:
            return
        # A run may have put the model out, and an attachment may need a larger context.
        occasion = (lineup, len(controller.council.transcript.exchanges), len(controller.documents))
        if occasion != self._done_for or time.monotonic() - self._when > _AGAIN_SECONDS:
            self._done_for, self._when = occasion, time.monotonic()
            self._app.run_worker(self._preload(lineup), group="preload")

    def _asked(self) -> Lineup | None:
        """Who would get the text so far, if it is a question and the first of them runs locally."""
        lineup, text = self._controller.lineup, self._app.main.prompt.document.get_line(0)[:_NAME_CHARACTERS]
        if not text.strip() or text.startswith("/"):
            return None
        if text.startswith("@"):
            try:
                seat, question = addressee(text, lineup.seats)
            except CouncilError:
                return None
            if not (seat and question):
                return None
            lineup = replace(lineup, seats=(replace(seat, enabled=True),), mode="roundtable")
        first = next((seat for seat in lineup.seats if seat.enabled), None)
        host = first and self._controller.providers.get(first.provider)
        own_ollama = isinstance(host, OllamaProvider) and host.endpoint.private
        return lineup if own_ollama or isinstance(host, EmbeddedProvider) else None

    async def _preload(self, lineup: Lineup) -> None:
        controller, council = self._controller, self._controller.council
        with suppress(CouncilError):  # The run itself will say what is wrong.
            job = await asyncio.to_thread(lineup.job, self._app.main.prompt.text, controller.documents)
            mode = load_mode(job.mode)
            plan = mode.plan(job)
            speakers, _ = await take_seats(job, mode.cast(job), council.describe)
            first = speakers[plan[0].pid]
            host = council.providers[first.seat.provider]
            local = first.info.listed and first.info.retention == "local" and not first.who.metered
            if local and isinstance(host, EmbeddedProvider) and not council.busy:
                await _wake(host, first.seat.model)
            if not (local and isinstance(host, OllamaProvider)):
                return
            # The run's own reckoning, since any other context size would load the model twice.
            briefing = Briefing(job, mode.brief(job), History(()), speakers, plan, dict(council.windows))
            fitted = await asyncio.to_thread(briefing.fit, plan[0])
            if not council.busy:
                await host.preload(first.seat, fitted.request.context)


async def _wake(host: EmbeddedProvider, model: str) -> None:
    """An embedded model loads when it is first asked, so ask it for one token."""
    async with aclosing(host.stream(Request(Seat("embedded", model), "", (), "Hello", 1))) as chunks:
        async for _ in chunks:
            pass
