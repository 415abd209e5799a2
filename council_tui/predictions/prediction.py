"""A prediction: what each forecaster said about one claim, and in time what came of it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import TYPE_CHECKING, Literal

from council_tui.common.errors import UsageError
from council_tui.common.text import one_line
from council_tui.common.validation import Invalid
from council_tui.predictions.dates import add_months, parse_resolve_by

if TYPE_CHECKING:
    from council_tui.engine.decision.result import DecisionResult

Outcome = Literal["yes", "no", "void"]
"""A fact about the claim, never about the recommendation. `void` is for one that can never be known."""

State = Literal["due", "open", "resolved"]


@dataclass(frozen=True, slots=True)
class VoiceScore:
    voice: str
    voice_display: str
    model: str
    score: float


@dataclass(frozen=True, slots=True)
class OracleScore:
    model: str
    recommendation: str
    score: float


@dataclass(frozen=True, slots=True)
class Prediction:
    """Every score is a probability, from 0 to 100, that `claim` proves true."""

    prediction_id: str
    computed_at: str
    resolve_by: date
    domain: str
    decision: str
    claim: str
    recommendation: str
    voices: tuple[VoiceScore, ...]
    oracle: OracleScore | None = None
    winner: str | None = None
    user_score: float | None = None
    session_id: str = ""
    outcome: Outcome | None = None
    resolved_on: date | None = None

    def __post_init__(self) -> None:
        if not self.prediction_id or not self.voices:
            raise Invalid("A prediction needs an id and at least one voice's score.")
        for voice in self.voices:
            _check_score(voice.score)
        if self.oracle:
            _check_score(self.oracle.score)
        if self.user_score is not None:
            _check_score(self.user_score)

    @property
    def council_score(self) -> float:
        return sum([voice.score for voice in self.voices]) / len(self.voices)

    def state(self, today: date | None = None) -> State:
        if self.outcome:
            return "resolved"
        return "due" if self.resolve_by <= (today or date.today()) else "open"


def make_prediction(
    result: "DecisionResult",
    *,
    resolve_by: date | str | None = None,
    session_id: str = "",
    user_score: float | None = None,
) -> Prediction:
    """The open prediction that a Decision's result makes. Inconsistent voices are left out.

    `resolve_by` is a date, or text for `parse_resolve_by`. A span counts from the day of the verdict,
    as does the default of a year. `user_score` is the user's own probability, from 0 to 100.
    """
    made_on = datetime.fromisoformat(result.computed_at).astimezone().date()
    if resolve_by is None:
        resolve_by = add_months(made_on, 12)
    elif isinstance(resolve_by, str):
        resolve_by = parse_resolve_by(resolve_by, made_on)
    oracle = result.oracle
    return Prediction(
        prediction_id=result.prediction_id,
        computed_at=result.computed_at,
        resolve_by=day_of(resolve_by),
        domain=result.domain,
        decision=result.decision,
        claim=result.claim,
        recommendation=result.recommendation,
        voices=tuple(
            VoiceScore(voice.voice, voice.voice_display, voice.model, voice.score)
            for voice in result.voices
            if not voice.inconsistent
        ),
        oracle=OracleScore(oracle.model, oracle.recommendation, oracle.score) if oracle else None,
        winner=result.winner,
        user_score=user_score,
        session_id=session_id,
    )


def resolve(prediction: Prediction, outcome: Outcome, *, on: date | None = None) -> Prediction:
    """The prediction with its outcome, known `on` today. A correction keeps the first such date."""
    day = day_of(on or prediction.resolved_on or date.today())
    return replace(prediction, outcome=parse_outcome(outcome), resolved_on=day)


def parse_outcome(word: object) -> Outcome:
    outcome: Outcome
    for outcome in ("yes", "no", "void"):
        if outcome == str(word).strip().lower():
            return outcome
    raise Invalid(f'"{one_line(str(word), 40)}" is not an outcome. Did the claim come true: yes, no or void?')


def parse_user_score(text: str) -> float:
    """The user's own probability, typed as `70` or `70%`."""
    typed = text.strip().replace(",", ".")
    try:
        score = float(typed.removesuffix("%"))
        _check_score(score)
    except ValueError:
        raise UsageError(f'"{one_line(text, 40)}" is not a probability. Give one from 0 to 100.') from None
    if 0 < score < 1 and not typed.endswith("%"):
        raise UsageError(f"{score:g} could mean {score * 100:g}% or {score:g}%. Write the one you mean.")
    return score


def by_urgency(predictions: Iterable[Prediction]) -> list[Prediction]:
    """The unresolved ones by their date, and so those due first; then the resolved, latest first."""
    return sorted(
        predictions,
        key=lambda each: (1, -each.resolved_on.toordinal()) if each.resolved_on else (0, each.resolve_by),
    )


def day_of(moment: date) -> date:
    """A datetime passes for a date, yet cannot be compared with one."""
    return moment.date() if isinstance(moment, datetime) else moment


def _check_score(score: float) -> None:
    if isinstance(score, bool) or not 0 <= score <= 100:
        raise Invalid(f"{score} is not a score. Give a probability from 0 to 100.")
