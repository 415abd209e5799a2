"""A turn's state and figures, in words."""

from council_tui.engine.prices import dollars
from council_tui.engine.transcript import Turn, live_cost

STATE_STYLES = {
    "done": "$text-success",
    "failed": "bold $text-error",
    **dict.fromkeys(("cut off", "stopped", "interrupted", "capped", "retrying"), "$text-warning"),
}


def state_word(turn: Turn) -> str:
    return "cut off" if turn.hit_limit else turn.state


def cost_words(turn: Turn) -> str:
    """Empty for a free seat. An estimate is marked with a tilde."""
    if not turn.who.metered:
        return ""
    cost = turn.ending.cost_usd if turn.ending else live_cost(turn)
    if cost is None:
        return "cost unknown"
    return ("" if turn.ending and not turn.ending.estimated else "~") + dollars(cost)


def figures(turn: Turn) -> list[str]:
    """The most telling first, since a narrow pane shows only some."""
    if turn.ending is None:
        return [*filter(None, [cost_words(turn)])]
    timing, tokens = turn.ending.timing, turn.ending.usage.output_tokens
    if not tokens:
        return []
    parts = [
        cost_words(turn),
        f"{'~' * turn.ending.estimated}{tokens:,} tok",
        f"{timing.total:.1f} s" if timing.total else "",
        f"{timing.tokens_a_second:.0f} tok/s" if timing.tokens_a_second else "",
        f"first {timing.first_token:.1f} s" if timing.first_token is not None else "",
        f"load {timing.load:.1f} s" if timing.load else "",
    ]
    return [*filter(None, parts)]
