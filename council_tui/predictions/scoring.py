"""Brier scores: (probability − outcome)². 0 is perfect, 0.25 is always saying 50, and 1 is the worst."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta

from council_tui.predictions.prediction import Outcome, Prediction

RANDOM = 0.25
BANDS = 5
WIDTH = 100 // BANDS


@dataclass(frozen=True)
class Briers:
    """The Brier scores of one prediction. `voices` is keyed by `domain/slug`."""

    council: float
    oracle: float | None
    user: float | None
    voices: dict[str, float]


@dataclass(frozen=True)
class Band:
    """The `n` scores from `low` up to `high`: their mean, and the share that came true, from 0 to 100."""

    low: int
    high: int
    n: int
    said: float
    came_true: float


@dataclass(frozen=True)
class Score:
    """A forecaster's mean Brier score over `n` predictions. With none, there is no figure."""

    n: int
    brier: float | None
    edge_vs_random: float | None
    calibration: tuple[Band, ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class Audit:
    """Everyone's record. `voices` (by `domain/slug`) and `models` run from best to worst."""

    council: Score
    oracle: Score
    user: Score
    voices: dict[str, Score]
    models: dict[str, Score]
    council_with_oracle: Score
    """The council on only those predictions that the Oracle scored too: the fair comparison."""
    council_with_user: Score
    voice_names: dict[str, str] = field(repr=False)


def brier(prediction: Prediction) -> Briers | None:
    """How wrong each forecaster was, or None while the claim is unresolved or void."""
    if (truth := _truth(prediction.outcome)) is None:
        return None
    oracle, user = prediction.oracle, prediction.user_score
    return Briers(
        council=_error(prediction.council_score, truth),
        oracle=_error(oracle.score, truth) if oracle else None,
        user=None if user is None else _error(user, truth),
        voices={f"{prediction.domain}/{each.voice}": _error(each.score, truth) for each in prediction.voices},
    )


def brier_of(score: float, outcome: Outcome | None) -> float | None:
    """`brier` for one score from 0 to 100."""
    return None if (truth := _truth(outcome)) is None else _error(score, truth)


def audit(predictions: Iterable[Prediction], *, days: int | None = None, today: date | None = None) -> Audit:
    """Score the predictions that were resolved `yes` or `no`, at most `days` ago if that is given."""
    since = date.min if days is None else (today or date.today()) - timedelta(days)
    council, oracle, user, with_oracle, with_user = (_Tally() for _ in range(5))
    voices: defaultdict[str, _Tally] = defaultdict(_Tally)
    models: defaultdict[str, _Tally] = defaultdict(_Tally)
    names = {}

    for prediction in predictions:
        if (truth := _truth(prediction.outcome)) is None or (prediction.resolved_on or date.min) < since:
            continue
        mean = (prediction.council_score,)
        council.add(mean, truth)
        if prediction.oracle:
            oracle.add((prediction.oracle.score,), truth)
            with_oracle.add(mean, truth)
        if prediction.user_score is not None:
            user.add((prediction.user_score,), truth)
            with_user.add(mean, truth)
        by_model: dict[str, list[float]] = {}
        for voice in prediction.voices:
            key = f"{prediction.domain}/{voice.voice}"
            names[key] = voice.voice_display
            voices[key].add((voice.score,), truth)
            by_model.setdefault(voice.model, []).append(voice.score)
        for model, scores in by_model.items():
            models[model].add(tuple(scores), truth)

    return Audit(
        council=council.score(),
        oracle=oracle.score(),
        user=user.score(),
        voices=_best_first(voices),
        models=_best_first(models),
        council_with_oracle=with_oracle.score(),
        council_with_user=with_user.score(),
        voice_names=names,
    )


class _Tally:
    def __init__(self) -> None:
        # Scores repeat a great deal, so each different one is worked out only once.
        self._added: defaultdict[tuple[int, tuple[float, ...]], int] = defaultdict(int)

    def add(self, scores: tuple[float, ...], truth: int) -> None:
        """One prediction counts once, even for a model that spoke for five voices in it."""
        self._added[truth, scores] += 1

    def score(self) -> Score:
        if not (n := sum(self._added.values())):
            return Score(0, None, None)
        total = 0.0
        counts, said, came_true = [0] * BANDS, [0.0] * BANDS, [0] * BANDS
        for (truth, scores), times in self._added.items():
            for score in scores:
                total += times * _error(score, truth) / len(scores)
                band = int(score // WIDTH) if score < 100 else BANDS - 1
                counts[band] += times
                said[band] += times * score
                came_true[band] += times * truth
        bands = tuple(
            Band(band * WIDTH, (band + 1) * WIDTH, count, said[band] / count, came_true[band] / count)
            for band, count in enumerate(counts)
            if count
        )
        # Rounding sheds float noise, so that equal records tie and 0.25 has an edge of exactly 0.
        return Score(n, round(total / n, 12), round(RANDOM - total / n, 12) + 0.0, bands)


def _truth(outcome: Outcome | None) -> int | None:
    """The score that would have been exactly right."""
    return 100 if outcome == "yes" else 0 if outcome == "no" else None


def _error(score: float, truth: int) -> float:
    return (score - truth) ** 2 / 10_000


def _best_first(tallies: dict[str, _Tally]) -> dict[str, Score]:
    scores = {key: tally.score() for key, tally in tallies.items()}
    return dict(sorted(scores.items(), key=lambda item: (item[1].brier, -item[1].n, item[0])))
