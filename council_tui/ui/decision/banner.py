"""The lines above the cards: the verdict, the spread of the scores, and the claim that they are about."""

from collections import Counter
from collections.abc import Sequence

from council_tui.engine.decision.claim import claim_of
from council_tui.engine.decision.result import DecisionResult
from council_tui.engine.decision.tally import GO_FROM, KILL_BELOW, band
from council_tui.engine.transcript import Exchange
from council_tui.ui.widgets.line import MUTED, Part, as_many_as_fit, shortened

_COLOURS = {"go": "$text-success", "wait": "$text-warning", "kill": "$text-error", "split": "$text-accent"}
_WIDE = 110


def banner(exchange: Exchange, page: int, width: int) -> list[Part]:
    result: DecisionResult | None = exchange.result
    scores = [voice.score for voice in result.counted] if result else []
    headline_cells, scale_cells = (30, 40) if width >= _WIDE else (19, 20)
    groups = [[_status(exchange, headline_cells)], spread(scores, scale_cells)]
    if result and result.mean_score is not None:
        groups.append(_figure("mean", f"{round(result.mean_score, 1):g}"))
        groups.append(_figure("agreement", f"{result.agreement_score:.2f}"))
        if oracle := result.oracle:
            call = f"{oracle.recommendation.upper()} {oracle.score:g}"
            groups.append(_figure("Oracle", call, _COLOURS[oracle.recommendation]))
        if exchange.job.user_score is not None:
            groups.append(_figure("you", f"{exchange.job.user_score:g}"))
    claim = result.claim if result else claim_of(exchange.job)
    return [
        *as_many_as_fit(groups, width),
        ("\nClaim ", MUTED),
        (shortened(claim[: width * 2], width - 6), ""),
    ]


def spread(scores: Sequence[float], cells: int) -> list[Part]:
    """A scale with a dot for each score, or a count where several meet.

    `cells` is a multiple of 20, so that no cell lies in two bands.
    """
    counts = Counter(min(int(score * cells / 100), cells - 1) for score in scores)
    parts = [("0 ", MUTED)]
    for cell in range(cells):
        start, count = cell * 100 / cells, counts[cell]
        if start in (KILL_BELOW, GO_FROM):
            parts.append(("┊", MUTED))
        mark = "●" if count == 1 else str(count) if count < 10 else "+"
        parts.append((mark, f"bold {_COLOURS[band(start)]}") if count else ("─", MUTED))
    return [*parts, (" 100", MUTED)]


def _status(exchange: Exchange, cells: int) -> Part:
    result: DecisionResult | None = exchange.result
    if result and result.recommendation:
        return (
            f" {shortened(result.headline, cells)} ",
            f"bold reverse {_COLOURS[result.recommendation]}",
        )
    if not exchange.running:
        return "No verdict", "bold"
    return (f"{result.answered} of {result.asked}" if result else "Asking"), "bold"


def _figure(label: str, value: str, colour: str = "") -> list[Part]:
    return [(f"{label} ", MUTED), (value, f"bold {colour}".strip())]
