"""The lines above the cards: the verdict, the spread of the scores, and the claim that they are about."""

from collections.abc import Mapping

from council_tui.engine.decision.claim import claim_of
from council_tui.engine.decision.result import DecisionResult
from council_tui.engine.decision.tally import GO_FROM, KILL_BELOW
from council_tui.engine.transcript import Exchange
from council_tui.ui.widgets.line import MUTED, Part, as_many_as_fit, shortened

_COLOURS = {"go": "$text-success", "wait": "$text-warning", "kill": "$text-error", "split": "$text-accent"}
_WIDE = 110


def banner(exchange: Exchange, page: int, width: int) -> list[Part]:
    result: DecisionResult | None = exchange.result
    scores = {voice.voice_display: voice.score for voice in result.counted} if result else {}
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
        ("\nClaim: ", MUTED),
        (shortened(claim[: width * 2], width - 7), ""),
    ]


def spread(scores: Mapping[str, float], cells: int) -> list[Part]:
    """A scale with a dot in each named voice's colour, or a count where several meet.

    `cells` is a multiple of 20, so that no cell lies in two bands.
    """
    names: list[list[str]] = [[] for _ in range(cells)]
    for name, score in scores.items():
        names[min(int(score * cells / 100), cells - 1)].append(name)
    parts = [("0 ", MUTED)]
    for cell, here in enumerate(names):
        if cell * 100 / cells in (KILL_BELOW, GO_FROM):
            parts.append(("┊", MUTED))
        if len(here) > 1:
            parts.append((str(len(here)) if len(here) < 10 else "+", "bold"))
        else:
            parts.append(("●", f"seat:{here[0]}") if here else ("─", MUTED))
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
