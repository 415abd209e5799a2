"""The form between a decision and its run. Every row has a default, so Enter alone runs it."""

from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from textual import on
from textual.content import Content
from textual.widgets import Input

from council_tui.common.errors import UsageError
from council_tui.common.text import one_line
from council_tui.engine.decision.claim import checked_options, default_claim
from council_tui.engine.job import Job
from council_tui.engine.modes.decision import plan
from council_tui.predictions import parse_resolve_by, parse_user_score
from council_tui.settings.catalogue import DOMAINS
from council_tui.settings.lineup import DEFAULT_DOMAIN
from council_tui.ui.screens.form import Cycle, Form, Row
from council_tui.ui.widgets.area import Area

if TYPE_CHECKING:
    from council_tui.ui.app import CouncilApp

_COMPARED_CHARACTERS = 300
_ALIKE = 0.6


class DecisionForm(Form[Job]):
    def __init__(self, job: Job, typed: dict[str, str]) -> None:
        self._job = job
        self._offered_claim = default_claim(job.question)

        def row(key: str, label: str, hint: str, long: bool = False) -> Row:
            return Row(key, label, typed.get(key, ""), hint, long=long)

        rows = [
            row("context", "Context", "what the voices should know: numbers, limits, doubts", long=True),
            Row("domain", "Domain", typed["domain"], choices=[*DOMAINS.paths()]),
            Row(
                "claim",
                "Claim",
                typed.get("claim") or self._offered_claim,
                "that going ahead succeeds",
                long=True,
            ),
            row("first", "Option A", "only for a choice between two"),
            row("second", "Option B", "the other one"),
            row("resolve_by", "Resolve by", "in a year; or 30d, 6 months, YYYY-MM-DD"),
            row("user_score", "Your estimate", "0 to 100 that the claim proves true; no model sees it"),
        ]
        super().__init__(f"Decide: {one_line(job.question, 62)}", rows, self._completed, accept="Run")

    @property
    def typed(self) -> dict[str, str]:
        """The rows, less a claim that is only the one we offered."""
        values = self.values
        return values | {"claim": "" if values["claim"] == self._offered_claim else values["claim"]}

    def on_mount(self) -> None:
        self.watch(self.query_one(Cycle), "value", self._introduce_voices)
        self._offer_claim()
        for area in self.query(Area):
            area.move_cursor(area.document.end)

    @on(Input.Changed)
    def _offer_claim(self) -> None:
        """Keep the claim in step with the options, until the user writes their own."""
        typed, options = self.typed, tuple[str, ...]()
        with suppress(UsageError):
            options = checked_options(_options(typed))
        offered, area = default_claim(self._job.question, options), self._editors["claim"]
        if offered != self._offered_claim and not typed["claim"] and isinstance(area, Area):
            area.set_text(offered)
            self._offered_claim = offered

    def _introduce_voices(self, domain: str) -> None:
        try:
            names = ", ".join(voice.display for voice in DOMAINS.load(domain).voices)
        except UsageError as error:
            self._note.add_class("problem").update(Content(str(error)))
            return
        advice = "Each scores the claim. Word it so that time will prove it true or false."
        self._note.remove_class("problem").update(Content(f"{one_line(names, 148)}.\n{advice}"))

    def _completed(self, _: dict[str, str]) -> Job:
        typed = self.typed
        job = replace(
            self._job,
            domain=DOMAINS.load(typed["domain"]),
            context=typed["context"],
            claim=typed["claim"],
            options=_options(typed),
            resolve_by=parse_resolve_by(typed["resolve_by"]) if typed["resolve_by"] else None,
            user_score=parse_user_score(typed["user_score"]) if typed["user_score"] else None,
        )
        plan(job)
        return job


def _options(typed: dict[str, str]) -> tuple[str, ...]:
    return tuple(filter(None, (typed["first"], typed["second"])))


@dataclass(frozen=True)
class _Draft:
    """The form as it was last left."""

    job: Job
    typed: dict[str, str]


_drafts: "WeakKeyDictionary[CouncilApp, _Draft]" = WeakKeyDictionary()


async def complete_job(app: "CouncilApp", job: Job) -> Job | None:
    controller = app.controller
    domain = controller.lineup.domain or DEFAULT_DOMAIN
    form = DecisionForm(job, _kept(app, job.question) | {"domain": domain})
    completed = await app.push_screen_wait(form)
    _drafts[app] = _Draft(job, typed := form.typed)
    if typed["domain"] != domain:
        # A faulty domain, if it were remembered, would stop the form from opening again.
        with suppress(UsageError):
            DOMAINS.load(typed["domain"])
            controller.change_lineup(domain=typed["domain"])
    return completed


def _kept(app: "CouncilApp", question: str) -> dict[str, str]:
    """What was typed for this decision before. Another decision must not inherit its claim."""
    if (draft := _drafts.get(app)) is None:
        return {}
    exchange = app.controller.council.transcript.by_job_id.get(draft.job.id)
    if exchange and exchange.result and exchange.result.voices:
        # An estimate given after seeing the voices would not be the user's own.
        return draft.typed | {"user_score": ""} if question == draft.job.question else {}
    before, now = draft.job.question[:_COMPARED_CHARACTERS], question[:_COMPARED_CHARACTERS]
    return draft.typed if SequenceMatcher(None, before.split(), now.split()).ratio() >= _ALIKE else {}
