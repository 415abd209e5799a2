"""Panel on screen: the answers, a scoreboard above them, the judge's reasons and the synthesis."""

from council_tui.engine.panel.result import PanelResult
from council_tui.engine.transcript import Exchange, Turn
from council_tui.ui.cards import Card, Scene, latest_turns, seat_card, set_apart, turn_card
from council_tui.ui.modes import ModeView
from council_tui.ui.panel.progress import progress
from council_tui.ui.panel.scoreboard import scoreboard
from council_tui.ui.widgets.line import Part


def scene(exchange: Exchange, page: int) -> Scene:
    exchange = _standing(exchange)
    result: PanelResult | None = exchange.result
    answers = latest_turns(exchange, "answer")
    labels = {each.pid: each.label for each in result.ranking} if result else {}
    cards = [
        seat_card(exchange, pid, answers.get(pid), labels.get(pid, "")) for pid in exchange.job.seats_by_pid
    ]
    if not (result and result.ranking):
        return Scene(cards)
    # The scoring's own text is JSON, so its pane takes only the figures and what retry acts on.
    scoring = None if result.review == "peers" else _last(exchange, "score")
    state = "one order only" if scoring and not (scoring.ok or scoring.running) else ""
    reasons = Card("Reasons", result.scoreboard, turn=scoring, state=state)
    if (final := _last(exchange, "synthesis")) and (final.text or final.reasoning):
        return Scene([*cards, reasons], turn_card(final, "final answer"))
    return Scene(cards, reasons)


def _standing(exchange: Exchange) -> Exchange:
    """The last verdict on these same answers, until another judge has scored them."""
    earlier, result = exchange.earlier, exchange.result
    if earlier is None or not earlier.result.ranking or exchange.has_outcome or (result and result.ranking):
        return exchange
    answers = latest_turns(earlier, "answer").values()
    return earlier if all(exchange.turns.get(turn.key) is turn for turn in answers) else exchange


def _last(exchange: Exchange, phase: str) -> Turn | None:
    return next(reversed(latest_turns(exchange, phase).values()), None)


def banner(exchange: Exchange, page: int, width: int) -> list[Part]:
    standing, doing = _standing(exchange), progress(exchange)
    result: PanelResult | None = standing.result
    if standing is not exchange and not exchange.running:
        doing = [(f"the earlier verdict, by {', '.join(standing.result.scorers)}", "$text-warning")]
    if not (result and result.ranking):
        return doing
    settings = {pid: set_apart(who.seat, standing.job.seats) for pid, who in standing.participants.items()}
    return scoreboard(result, doing, width, settings)


VIEW = ModeView(scene, banner=banner)
