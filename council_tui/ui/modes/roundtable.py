"""Roundtable on screen: every seat, and a summary if one was asked for."""

from council_tui.engine.transcript import Exchange
from council_tui.ui.cards import Scene, latest_turns, seat_card, turn_card
from council_tui.ui.modes import ModeView


def scene(exchange: Exchange, page: int) -> Scene:
    answers = latest_turns(exchange, "answer")
    summary = next(iter(latest_turns(exchange, "summary").values()), None)
    cards = [seat_card(exchange, pid, answers.get(pid)) for pid in exchange.participants]
    return Scene(cards, turn_card(summary, "summary") if summary else None)


VIEW = ModeView(scene)
