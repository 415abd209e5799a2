"""A turn's state, settings and figures, in words."""

from collections.abc import Sequence

from council_tui.engine.prices import dollars
from council_tui.engine.seats import Seat
from council_tui.engine.transcript import Turn, live_cost

STATE_STYLES = {
    "done": "$text-success",
    "failed": "bold $text-error",
    **dict.fromkeys(("cut off", "stopped", "interrupted", "capped", "retrying"), "$text-warning"),
}
_SETTINGS = {"temperature": "temp", "top_p": "top_p", "seed": "seed", "context": "ctx", "max_tokens": "max"}


def settings_words(seat: Seat, beside: Sequence[Seat] = ()) -> str:
    """The options that are set; with seats `beside` it, only those in which one of them differs."""
    return " · ".join(
        f"{name} {str(value).removesuffix('.0')}"
        for key, name in _SETTINGS.items()
        if (value := getattr(seat, key)) is not None
        and (not beside or any(getattr(other, key) != value for other in beside))
    )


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
        f"load {timing.load:.1f} s" if timing.load and timing.load >= 0.05 else "",
    ]
    return [*filter(None, parts)]
