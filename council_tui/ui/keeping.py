"""What is saved on the app's behalf: the conversation, its predictions and the unsent prompt."""

import asyncio
from functools import cached_property
from typing import TYPE_CHECKING

from textual.message import Message

from council_tui.common.errors import CouncilError
from council_tui.engine.events import CouncilStarted, Done, Event, RoundDone
from council_tui.sessions.desk import Desk, Leftovers
from council_tui.sessions.log import SessionLog
from council_tui.ui.verdicts import Verdicts
from council_tui.ui.widgets.prompt import Prompt

if TYPE_CHECKING:
    from council_tui.predictions.log import PredictionLog
    from council_tui.sessions.loading import Session
    from council_tui.ui.app import CouncilApp

_DRAFT_SECONDS = 0.5


class Keeper:
    def __init__(self, app: "CouncilApp") -> None:
        self._app, self._council = app, app.controller.council
        self.log = SessionLog(self._council, self._warn) if app.controller.config.save else None
        self.verdicts = Verdicts(app)
        self.to_resume: Session | None = None
        """The conversation that the app was started on."""
        self._desk: Desk | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._sent = ""
        """A question that has left the prompt, and is in no log until the gate is passed."""
        self._running = ""
        self._leaving = False
        app.controller.listeners += [self.log, self._heard] if self.log else [self._heard]

    @cached_property
    def predictions(self) -> "PredictionLog":
        from council_tui.predictions.log import PredictionLog

        return PredictionLog()

    @property
    def session_id(self) -> str:
        """The id of the conversation on show; empty if it is not being saved."""
        return self.log.id if self.log and self._council.transcript.exchanges else ""

    def start(self) -> str:
        """Take up what the last app left, and return the id of any conversation that it was running."""
        if self.log is None:
            return ""
        prompt, self._desk = self._app.main.prompt, Desk(self._warn)
        left = self._desk.take_over()
        prompt.message_signal.subscribe(prompt, self._prompt_changed, immediate=True)
        if left.draft:
            prompt.set_text("\n".join(filter(None, (left.draft, prompt.text))))
        self._save_desk()
        return left.running

    async def count_due(self) -> None:
        try:
            due, logged = await asyncio.to_thread(
                lambda: (self.predictions.due_count(), self.predictions.load())
            )
        except CouncilError:
            return  # The Brier view says what is wrong, to whoever opens it.
        controller = self._app.controller
        resolved = {each.prediction_id for each in logged.records if each.outcome}
        if (due, resolved) != (controller.predictions_due, controller.resolved):
            controller.predictions_due, controller.resolved = due, resolved
            controller.changed()

    def leave(self) -> None:
        """Write everything now. A run still under way will be found interrupted."""
        self._leaving = True
        if self.log:
            self.log.close()
        self._save_desk()

    def close(self) -> None:
        self.leave()
        if self._desk:
            self._desk.close()
            self._desk = None

    def _heard(self, event: Event) -> None:
        if isinstance(event, CouncilStarted):
            self._sent, self._running = "", self.session_id
            self._save_desk()
        elif isinstance(event, Done) and not self._leaving:
            self._running = ""
            self._save_desk()
            self._app.run_worker(self.count_due())
        elif isinstance(event, RoundDone) and event.mode == "decision" and self.log:
            self.verdicts.log(event.result)

    def _prompt_changed(self, message: Message) -> None:
        if isinstance(message, Prompt.Submitted):
            is_question = not (self._council.busy or message.text.lstrip().startswith("/"))
            self._sent = message.text if is_question else ""
        elif isinstance(message, Prompt.Changed):
            if self._app.main.prompt.text and not self._council.busy:
                self._sent = ""
            if self._timer is None:
                self._timer = asyncio.get_running_loop().call_later(_DRAFT_SECONDS, self._save_desk)

    def _save_desk(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        if self._desk:
            typed = self._app.main.prompt.text
            draft = "\n".join(filter(str.strip, dict.fromkeys((self._sent, typed))))
            self._desk.keep(Leftovers(draft, self._running))

    def _warn(self, message: str) -> None:
        self._app.tell(message, "warning")
