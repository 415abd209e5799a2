"""Conductor on screen: the draft and its reviews, then the final answer."""

from council_tui.engine.transcript import Exchange
from council_tui.ui.cards import Scene, latest_turns, seat_card, turn_card
from council_tui.ui.modes import ModeView


def scene(exchange: Exchange, page: int) -> Scene:
    turns = latest_turns(exchange, "lead", "worker")
    cards = []
    for pid in exchange.participants:
        turn = turns.get(pid)
        cards.append(
            seat_card(exchange, pid, turn, "draft" if turn and turn.key.phase == "lead" else "review")
        )
    final = next(reversed(latest_turns(exchange, "synthesis").values()), None)
    return Scene(cards, turn_card(final, "final answer") if final else None)


VIEW = ModeView(scene)
