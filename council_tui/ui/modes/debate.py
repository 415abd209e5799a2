"""Debate on screen: a page for each round, under the gauge."""

from council_tui.engine.convergence.standings import DebateResult
from council_tui.engine.prompts import paragraphs
from council_tui.engine.transcript import Exchange
from council_tui.ui.cards import Card, Scene, latest_turns, result_text, seat_card, turn_card
from council_tui.ui.modes import ModeView
from council_tui.ui.widgets.gauge import gauge
from council_tui.ui.widgets.line import Part


def pages(exchange: Exchange) -> int:
    return exchange.result.round if exchange.result else 1


def scene(exchange: Exchange, page: int) -> Scene:
    replies = latest_turns(exchange, "debate", round=page)
    follow_ups = latest_turns(exchange, "position", round=page)
    cards = []
    for pid in exchange.participants:
        if (reply := replies.get(pid)) and (asked := follow_ups.get(pid)):
            card = turn_card(reply, text=paragraphs(reply.text, "*Asked for its position:*", asked.text))
            card.turn = reply if asked.ending else asked
        else:
            # A seat that failed in the opening round is not asked again, and its failure stays in view.
            opening = None if reply else latest_turns(exchange, "debate", round=1).get(pid)
            card = seat_card(exchange, pid, opening if opening and not opening.ok else reply)
        cards.append(card)
    return Scene(cards, _outcome(exchange) if page == pages(exchange) else None)


def _outcome(exchange: Exchange) -> Card | None:
    result: DebateResult | None = exchange.result
    if result is None or result.ending is None:
        return None
    summary = next(iter(latest_turns(exchange, "summary").values()), None)
    if summary and not (summary.ok and exchange.has_outcome):
        return turn_card(summary, "summary", paragraphs(result_text(result), "## Summary", summary.text))
    return Card("Result", result_text(result))


def banner(exchange: Exchange, page: int, width: int) -> list[Part]:
    return gauge(exchange.result, page, width) if exchange.result else []


VIEW = ModeView(scene, pages, banner)
