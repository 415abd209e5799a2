"""The state behind the main screen, and the one owner of the run."""

import asyncio
import time
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from council_tui.common.errors import CouncilError, StorageError
from council_tui.documents.document import Document
from council_tui.engine.council import Council, Listener
from council_tui.engine.events import CouncilStarted, Done, Estimate, Event, Reasoning, Token, TurnKey
from council_tui.engine.gate import Approval, Gate
from council_tui.engine.job import Job
from council_tui.engine.provider import ModelInfo, Provider
from council_tui.engine.seats import Seat, named_apart
from council_tui.engine.transcript import Exchange, Transcript
from council_tui.settings.config import Config
from council_tui.settings.lineup import Lineup
from council_tui.settings.memory import Memory, remember
from council_tui.ui.pacing import Pacer
from council_tui.ui.place import Place
from council_tui.ui.seat_colours import SeatColours
from council_tui.wiring import council_for

if TYPE_CHECKING:
    from council_tui.ui.app import CouncilApp

_LONG_RUN_SECONDS = 15


class Controller:
    """Whoever changes its state calls `changed`, and the screen is drawn from it on the next tick."""

    def __init__(
        self,
        app: "CouncilApp",
        config: Config,
        providers: Mapping[str, Provider],
        memory: Memory,
        lineup: Lineup,
    ) -> None:
        self.config, self.providers, self.memory = config, providers, memory
        self.lineup = replace(lineup, seats=named_apart(lineup.seats))
        self.named: Collection[str] = ()
        """The models named on the command line, which may be downloaded without asking."""
        self.safe = config.safe or bool(lineup.safe)
        self.earlier_rosters: list[tuple[Seat, ...]] = []
        self.documents: tuple[Document, ...] = ()
        self.infos: dict[str, ModelInfo] = {}
        """What is known of each seat's model, by address."""
        self.activity = ""
        """Slow work other than a run, such as reading a file, in a few words."""
        self.predictions_due = 0
        self.resolved: set[str] = set()
        """The ids of the jobs whose predictions have an outcome."""
        self.log_notices: dict[str, str] = {}
        """By job id, why the prediction log lacks the verdict on screen."""
        self.run_started = 0.0
        self.colours = SeatColours()
        self.listeners: list[Listener] = [self._heard]
        """They hear every conversation of this app."""
        self._app = app
        self._pacer = Pacer(app, self._draw)
        self._only_text_changed = False
        self.council: Council = council_for(providers, Gate(self._approve))
        self.council.listeners = self.listeners
        self.place = Place(self.council.transcript)

    @property
    def shown(self) -> Exchange | None:
        return self.place.exchange

    @property
    def notices(self) -> list[str]:
        """What the user must know of the run on show."""
        shown = self.shown
        return [*filter(None, (*shown.notices, self.log_notices.get(shown.job.id)))] if shown else []

    def changed(self) -> None:
        self._only_text_changed = False
        self._pacer.wake()

    def look_at(self, place: Place) -> None:
        self.place = place
        self.changed()

    def open(self, transcript: Transcript) -> None:
        """Turn to another conversation. The context sizes and the allowance last as long as the app."""
        self.council.transcript = transcript
        self.documents = transcript.exchanges[-1].job.documents if transcript.exchanges else ()
        self.look_at(Place(transcript))

    def change_lineup(self, **changes: Any) -> None:
        """Only what is changed here is remembered, so that flags for one start spoil no saved roster."""
        if "seats" in changes:
            changes["seats"] = named_apart(changes["seats"])
            self.earlier_rosters.append(self.lineup.seats)
        self.lineup = replace(self.lineup, **changes)
        self.keep(replace(self.memory, lineup=replace(self.memory.lineup, **changes)))
        self.look_up_seats()
        self.changed()

    def keep(self, memory: Memory) -> None:
        self.memory = memory
        try:
            remember(memory)
        except StorageError as error:
            self._app.tell(str(error), "warning")

    def look_up_seats(self) -> None:
        """Learn the roster's prices and hosts in the background."""
        self._app.run_worker(self._look_up_seats(), group="look-up")

    def job(self, question: str, **changes: Any) -> Job:
        """The job for a question, with the lineup as it stands or with `changes` to it."""
        if not self.memory.lineup.seats and self.lineup.seats:
            self.keep(replace(self.memory, lineup=replace(self.lineup, safe=self.memory.lineup.safe)))
        return replace(self.lineup, **changes).job(question, self.documents, safe=self.safe)

    async def run(self, job: Job, forget: Collection[TurnKey] = ()) -> Done:
        """Run a new job, or an earlier one again. Call it from a worker, as the gate may need an answer."""
        if job.id in self.council.transcript.by_job_id:
            job = replace(job, max_tokens=self.lineup.max_tokens)  # Raising it is the remedy for a cut reply.
        clock = self._app.set_interval(1, self.changed)
        self.changed()
        try:
            done = await self.council.ask(replace(job, safe=job.safe or self.safe), forget)
        finally:
            clock.stop()
            self.changed()
        if done.status == "capped" and done.result is None:
            self._app.tell(done.message, "warning")
        if done.status != "cancelled" and done.seconds >= _LONG_RUN_SECONDS:
            self.ring()
        self.look_up_seats()
        return done

    def ring(self) -> None:
        if self.config.bell:
            self._app.bell()

    def close(self) -> None:
        self._pacer.stop()

    def _heard(self, event: Event) -> None:
        if isinstance(event, Token | Reasoning):
            self._pacer.wake()
            return
        if isinstance(event, CouncilStarted):
            transcript = self.council.transcript
            self.run_started = time.monotonic()
            self.place = Place(transcript, transcript.exchanges.index(transcript.by_job_id[event.job.id]))
        self.changed()

    def _draw(self) -> None:
        only_text, self._only_text_changed = self._only_text_changed, True
        self._app.main.draw(only_text=only_text)

    async def _approve(self, estimate: Estimate) -> Approval:
        from council_tui.ui.screens.gate import GateScreen

        self.ring()
        return await self._app.push_screen_wait(GateScreen(estimate)) or Approval("cancel")

    async def _look_up_seats(self) -> None:
        async def look_up(seat: Seat) -> None:
            try:
                info = await self.council.describe(seat)
            except CouncilError:
                info = ModelInfo(seat.model, host="no such provider")
            if info != self.infos.get(seat.address):
                self.infos[seat.address] = info
                self.changed()

        await asyncio.gather(*map(look_up, {seat.address: seat for seat in self.lineup.seats}.values()))
