"""What a pane shows, as plain values made from the transcript."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from council_tui.common.text import markdown_text
from council_tui.engine.events import TurnDone
from council_tui.engine.prompts import paragraphs
from council_tui.engine.seats import Seat
from council_tui.engine.transcript import Exchange, Turn
from council_tui.ui.turn_words import settings_words


@dataclass(slots=True)
class Card:
    title: str
    text: str = ""
    """Markdown. It is made for every frame, so keep that cheap."""
    seat: str | None = None
    """The name of the seat whose colour the pane takes."""
    turn: Turn | None = None
    """Gives the pane its state, figures and reasoning, and is what stop and retry act on."""
    state: str = ""
    """Shown in place of the turn's state."""
    plain: bool = False
    """Whether the text is shown as it is, not as Markdown."""


@dataclass(slots=True)
class Scene:
    """All the panes of one page of an exchange."""

    cards: list[Card] = field(default_factory=list)
    outcome: Card | None = None
    """It gets the most room, so give one only when there is something to read."""


def turn_card(turn: Turn, role: str = "", text: str | None = None) -> Card:
    """A turn's text, or `text` in its place, followed by whatever must be said of how it ended."""
    text = turn.text if text is None else text
    if turn.ending and (note := ending_note(turn)):
        text = paragraphs(text, "---" if text else "", note)
    return Card(f"{turn.who.name} · {role}" if role else turn.who.name, text, turn.who.name, turn)


def seat_card(exchange: Exchange, pid: str, turn: Turn | None, role: str = "") -> Card:
    """The card of a seat's turn, or of the place that waits for it."""
    if turn:
        apart = set_apart(turn.who.seat, exchange.job.seats)
        return turn_card(turn, " · ".join(filter(None, (role, apart))))
    name = exchange.participants[pid].name
    return Card(name, seat=name, state="queued" if exchange.running else "not asked")


def set_apart(seat: Seat, seats: Sequence[Seat]) -> str:
    """The options in which a seat differs from the others on its model."""
    twins = [each for each in seats if each.model == seat.model]
    return settings_words(seat, twins) if twins[1:] else ""


def latest_turns(exchange: Exchange, *phases: str, round: int | None = None) -> dict[str, Turn]:
    """Each pid's last turn in these phases (or in any), among those of the latest run."""
    return {
        key.pid: turn
        for key, turn in exchange.turns.items()
        if (not phases or key.phase in phases) and round in (None, key.round) and key in exchange.used
    }


def ending_note(turn: Turn) -> str:
    if not isinstance(turn.ending, TurnDone):
        word, detail = turn.state.capitalize(), markdown_text(turn.detail)
        return f"**{detail}**" if detail.startswith(word) else f"**{word}.** {detail}"
    checks = "\n".join(f"- {markdown_text(quotation.summary)}" for quotation in turn.ending.quotations)
    limit = "*Cut off at the reply limit.*" if turn.hit_limit else ""
    return paragraphs(limit, checks and f"**Quotations**\n{checks}")


def result_text(result: Any) -> str:
    """A result's Markdown, made once however many frames show it."""
    if _last_result[0] is not result:
        _last_result[:] = result, result.markdown()
    return str(_last_result[1])


_last_result: list[Any] = [None, ""]
