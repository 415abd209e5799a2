"""From the scorers' reviews to totals and places. A judge's own arithmetic is never used."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from council_tui.documents.quotations import Quotation
from council_tui.engine.events import Participant
from council_tui.engine.panel.entries import Entry

Pair = tuple[str, str]


@dataclass(frozen=True)
class Review:
    """What one scorer made of one answer, in one order."""

    by: str
    name: str
    round: int
    """1, or 2 for the reverse order."""
    scores: dict[str, int | float]
    total: int | float
    reason: str
    own_model: bool


@dataclass(frozen=True)
class Placing:
    pid: str
    label: str
    name: str
    model: str
    rank: int
    """Tied answers share one, and the next is skipped: 1, 2, 2, 4."""
    scores: dict[str, int | float]
    total: int | float
    own_model: bool
    """Whether a scorer is the model that wrote it."""
    reviews: tuple[Review, ...]
    quotations: tuple[Quotation, ...] = ()


def rounded(number: float) -> int | float:
    """To two places, at which totals are compared too. A whole number is an int."""
    near = round(number, 2)
    return int(near) if near == int(near) else near


def same_model(one: Participant, other: Participant) -> bool:
    """Whatever the host: `anthropic/claude-sonnet-4.6` at OpenRouter is Anthropic's `claude-sonnet-4-6`."""

    def plain(model: str) -> str:
        return re.sub(r"[\W_]", "-", model.rpartition("/")[2].casefold().removesuffix(":latest"))

    return plain(one.model) == plain(other.model)


def ranked(
    entries: Sequence[Entry], reviews: Mapping[str, Sequence[Review]]
) -> tuple[tuple[Placing, ...], tuple[Pair, ...]]:
    """The reviewed answers, best first, and the pairs that flipped with the order. `reviews` go by label."""
    totals = {label: _mean_total(own) for label, own in reviews.items() if own}
    best_first = sorted((each for each in entries if each.label in totals), key=lambda e: -totals[e.label])
    labels = [entry.label for entry in best_first]
    flipped = tuple(pair for pair in combinations(labels, 2) if _flips(reviews[pair[0]], reviews[pair[1]]))

    placings: list[Placing] = []
    for at, entry in enumerate(best_first):
        own, above = reviews[entry.label], labels[:at]
        # A flipped pair is a tie, and so takes in whatever stands between the two.
        spanned = any(better in above and worse not in above for better, worse in flipped)
        tied = bool(above) and (spanned or totals[above[-1]] == totals[entry.label])
        placings.append(
            Placing(
                entry.pid,
                entry.label,
                entry.turn.who.name,
                entry.turn.who.seat.address,
                placings[-1].rank if tied else at + 1,
                {key: rounded(fmean(review.scores[key] for review in own)) for key in own[0].scores},
                totals[entry.label],
                any(review.own_model for review in own),
                tuple(own),
                entry.quotations,
            )
        )
    return tuple(placings), flipped


def order_of(ranking: Sequence[Placing]) -> str:
    """`A > D = B > C`."""
    tiers: dict[int, list[str]] = {}
    for placing in ranking:
        tiers.setdefault(placing.rank, []).append(placing.label)
    return " > ".join(" = ".join(tier) for tier in tiers.values())


def _mean_total(reviews: Iterable[Review]) -> int | float:
    return rounded(fmean(review.total for review in reviews))


def _flips(one: Sequence[Review], other: Sequence[Review]) -> bool:
    """Whether each beats the other in one of the two orders, by the scorers that read both orders."""
    leads = []
    for round in (1, 2):
        sides = [[each for each in _paired(own) if each.round == round] for own in (one, other)]
        if not all(sides):
            return False
        leads.append(_mean_total(sides[0]) - _mean_total(sides[1]))
    return leads[0] * leads[1] < 0


def _paired(reviews: Sequence[Review]) -> list[Review]:
    twice = {review.by for review in reviews if review.round == 2}
    return [review for review in reviews if review.by in twice]
