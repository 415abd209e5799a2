"""From what a caller asked for, in flags, JSON or keywords, to a `Job`."""

from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from datetime import date
from decimal import Decimal
from typing import Any, Literal

from council_tui.common.errors import UsageError
from council_tui.common.validation import Invalid, validated
from council_tui.engine.domains import Domain, Voice
from council_tui.engine.events import Estimate
from council_tui.engine.gate import Approval, Gate, parse_amount
from council_tui.engine.job import Job
from council_tui.engine.modes import check_mode, load_mode
from council_tui.engine.rubrics import Rubric
from council_tui.engine.seats import Seat
from council_tui.providers.registry import missing_provider_remedy
from council_tui.settings.catalogue import DOMAINS, RUBRICS
from council_tui.settings.lineup import COUNCILS, MODE_OF_OPTION, Lineup, implied_mode

Approver = Callable[[Estimate], bool | Awaitable[bool]]

CUSTOM_DOMAIN = "custom"


@dataclass(frozen=True, kw_only=True)
class Options:
    """What is None, or empty, is left to the saved `council` and then to the default."""

    seats: Sequence[str | Seat] = ()
    mode: str | None = None
    council: str | None = None
    safe: bool = False
    """It can only switch safe mode on."""
    max_tokens: int | None = None
    max_cost: Decimal | float | str | None = None
    send_pdf: bool = False

    rounds: int | None = None

    judge: str | Seat | None = None
    review: Literal["chair", "peers"] | None = None
    rubric: str | Rubric | None = None
    both_orders: bool = False

    domain: str | Domain | None = None
    custom_voices: Sequence[Voice | Mapping[str, str]] = ()
    """With these, `domain` is only the name that the prediction log knows them by."""
    context: str | None = None
    claim: str | None = None
    options: Sequence[str] = ()
    oracle: str | Seat | None = None
    resolve_by: date | str | None = None
    user_score: float | str | None = None

    def spelt(self, option: str) -> str:
        """An option's name as this front end's caller writes it."""
        return option

    @contextmanager
    def blaming(self, option: str) -> Iterator[None]:
        try:
            yield
        except UsageError as error:
            raise UsageError(f"{self.spelt(option)}: {error}") from None

    def fallback(self) -> Lineup:
        """The roster of a caller who named no seats."""
        raise UsageError(f"{self.spelt('seats')} is missing. Name at least one, such as ollama/llama3.2.")

    def gate(self, approve: bool | Approver | None) -> Gate:
        """A cap is an approval too, unless `approve` says no."""
        with self.blaming("max_cost"):
            cap = None if self.max_cost is None else parse_amount(str(self.max_cost))
        standing = cap is not None if approve is None else approve is True

        async def answer(estimate: Estimate) -> Approval:
            said = approve(estimate) if callable(approve) else standing
            if (await said if isinstance(said, Awaitable) else said) is not True:
                return Approval("cancel")
            return Approval("once") if cap is None else Approval("session", cap)

        return Gate(answer)

    def job(self, question: str, providers: Collection[str], always_safe: bool) -> Job:
        """The job, less its documents. Each fault is a `UsageError` that names its option."""
        lineup = self._lineup()
        with self.blaming("seats"):
            job = Job(question="?", seats=lineup.seats)
        with self.blaming("question"):
            job = replace(job, question=question)
        with self.blaming("council"):
            job = lineup.job(job.question, safe=bool(always_safe or self.safe or lineup.safe))
        for option, read in self._readers(lineup).items():
            if _given(value := getattr(self, option)):
                with self.blaming(option):
                    job = replace(job, **{"domain" if option == "custom_voices" else option: read(value)})
        for option, seats in (("seats", job.seats), ("judge", [job.judge]), ("oracle", [job.oracle])):
            with self.blaming(option):
                _check_providers(seats, providers)
        with self.blaming("claim" if job.mode == "decision" else "seats"):
            load_mode(job.mode).plan(job)
        return job

    def _lineup(self) -> Lineup:
        with self.blaming("mode"):
            mode = None if self.mode is None else check_mode(self.mode)
        given = [each.name for each in fields(Options) if _given(getattr(self, each.name))]
        mode = implied_mode(mode, given, self.spelt)
        with self.blaming("council"):
            saved = Lineup() if self.council is None else COUNCILS.load(self.council)
        with self.blaming("seats"):
            seats = tuple(seat if isinstance(seat, Seat) else Seat.parse(seat) for seat in self.seats)
        if not (seats or saved.seats):
            last = self.fallback()
            saved = replace(saved, seats=last.seats, safe=saved.safe or last.safe)
        # A saved seat's own limit would otherwise beat the one that the caller has just given.
        kept = (replace(seat, max_tokens=None) if self.max_tokens else seat for seat in saved.seats)
        # Nor must a fault in a saved option stop a run that replaces it.
        replaced: dict[str, Any] = dict.fromkeys(set(given) & set(MODE_OF_OPTION) & set(vars(saved)))
        return replace(saved, seats=seats or tuple(kept), mode=mode or saved.mode, **replaced)

    def _readers(self, lineup: Lineup) -> dict[str, Callable[[Any], Any]]:
        """For each option that is a field of `Job`, how its value is read."""

        def seat(given: str | Seat) -> Seat:
            return given if isinstance(given, Seat) else lineup.seat_named(given)

        def domain(given: str | Domain) -> Domain:
            return given if isinstance(given, Domain) else DOMAINS.load(given)

        return {
            **dict.fromkeys(("max_tokens", "rounds"), _whole_number),
            **dict.fromkeys(("send_pdf", "both_orders"), bool),
            **dict.fromkeys(("context", "claim"), str),
            **dict.fromkeys(("judge", "oracle"), seat),
            **({"custom_voices": self._custom_domain} if self.custom_voices else {"domain": domain}),
            "rubric": lambda given: given if isinstance(given, Rubric) else RUBRICS.load(given),
            "review": _review,
            "options": _two_options,
            "resolve_by": _day,
            "user_score": _score,
        }

    def _custom_domain(self, voices: Sequence[object]) -> Domain:
        name = self.domain.name if isinstance(self.domain, Domain) else self.domain
        return validated(Domain, {"name": name or CUSTOM_DOMAIN, "voices": voices})


def _given(value: object) -> bool:
    """0 is given, though Python holds it equal to False."""
    return not (value is None or value is False or value in ((), []))


def _check_providers(seats: Sequence[Seat | None], providers: Collection[str]) -> None:
    for seat in seats:
        if seat and seat.provider not in providers:
            remedy = missing_provider_remedy(seat.provider, providers)
            raise UsageError(f"No provider is set up for {seat.address[:80]}. {remedy}")


def _whole_number(given: object) -> int:
    if isinstance(given, bool) or not isinstance(given, int):
        raise Invalid("Give a whole number.")
    return given


def _review(given: object) -> object:
    if given not in ("chair", "peers"):
        raise Invalid("Choose chair or peers.")
    return given


# Only a Decision pays for loading what follows.


def _two_options(given: Sequence[str]) -> tuple[str, ...]:
    from council_tui.engine.decision.claim import checked_options

    return checked_options(given)


def _day(given: date | str) -> date:
    from council_tui.predictions import parse_resolve_by

    return parse_resolve_by(str(given))


def _score(given: float | str) -> float:
    from council_tui.predictions import parse_user_score

    return parse_user_score(str(given))
