"""One card in a border: its name and state above, its figures below."""

import time

from rich.cells import cell_len
from textual.content import Content

from council_tui.common.text import markdown_text
from council_tui.common.tokens import likely_tokens
from council_tui.engine.transcript import Turn
from council_tui.ui.cards import Card
from council_tui.ui.markdown.view import MarkdownView
from council_tui.ui.themes import SEAT_COLOURS
from council_tui.ui.turn_words import STATE_STYLES, figures, state_word
from council_tui.ui.widgets.line import MUTED, as_many_as_fit, shortened_name

_BORDER_CELLS = 6
_WAITING = {"queued": "Waiting", "loading": "Loading the model", "reading": "Reading the prompt"}


class Pane(MarkdownView):
    DEFAULT_CSS = """
    Pane { position: absolute; padding-left: 1; border-title-color: $foreground; }
    Pane { border: round $foreground-muted; }
    Pane:focus { border: heavy $foreground; }
    """ + "".join(
        f"Pane.seat-{n} {{ border: round $seat-{n}; }} Pane.seat-{n}:focus {{ border: heavy $seat-{n}; }}"
        for n in range(1, SEAT_COLOURS + 1)
    )

    def __init__(self) -> None:
        super().__init__()
        self.card = Card("")
        self.shows_reasoning = False
        self._colour = 0
        self._frame: object = None
        self._speed = _Speedometer(None)

    def show_card(self, card: Card, key: str, colour: int, width: int) -> None:
        """`key` focuses the pane, and `colour` is its seat's number."""
        turn = card.turn
        if turn is not self.card.turn:
            self.shows_reasoning, self._speed = False, _Speedometer(turn)
        self.card = card
        live = turn is not None and turn.running
        if turn and self.shows_reasoning:
            text, dim = turn.reasoning, True
        elif turn and live and not card.text:
            text, dim = _waiting_words(turn), True
        else:
            text, dim = card.text, False
        if (dim, card.plain) != (self.dim, self.plain):
            self.dim, self.plain = dim, card.plain
        self.show(text, live=live)

        state = self.state
        frame = (card.title, state, key, colour, width, turn and turn.ending, self.shows_reasoning)
        if frame != self._frame:
            self._frame = frame
            self._draw_frame(state, key, colour, width - _BORDER_CELLS)

    @property
    def state(self) -> str:
        turn = self.card.turn
        if self.card.state or turn is None:
            return self.card.state
        return self._speed.words() if turn.state == "writing" else state_word(turn)

    def _draw_frame(self, state: str, key: str, colour: int, width: int) -> None:
        if colour != self._colour:
            self._colour = colour
            self.set_classes(f"seat-{colour}")
        title = self.card.title + (" · reasoning" if self.shows_reasoning else "")
        key, gap = key and f"{key} ", " · " if state else ""
        self.border_title = Content.assemble(
            (key, MUTED),
            (
                shortened_name(title, width - cell_len(key + gap + state)),
                f"bold $seat-{colour}" if colour else "bold",
            ),
            (gap, MUTED),
            (state, STATE_STYLES.get(state, "")),
        )
        turn = self.card.turn
        below = figures(turn) if turn else []
        if turn and turn.reasoning:
            below.insert(0, "▸ reasoning")
        self.border_subtitle = Content.assemble(
            *as_many_as_fit(([(each, MUTED)] for each in below), width, " · ")
        )


def _waiting_words(turn: Turn) -> str:
    if turn.state == "thinking":
        return "Thinking. /reasoning unfolds it."
    doing, detail = _WAITING.get(turn.state, ""), markdown_text(turn.detail)
    return f"{doing} ({detail})" if doing and detail else doing or detail


class _Speedometer:
    """Tokens a second so far. It changes once a second, as each change redraws the border."""

    def __init__(self, turn: Turn | None) -> None:
        self._turn = turn
        self._began = self._read_at = 0.0
        self._counted = self._tokens = 0
        self._words = "writing"

    def words(self) -> str:
        now, text = time.monotonic(), self._turn.text if self._turn else ""
        if not self._began:
            self._began = self._read_at = now
            self._counted = len(text)
        elif now - self._read_at >= 1:
            self._tokens += likely_tokens(text[self._counted :])
            self._read_at, self._counted = now, len(text)
            self._words = f"~{self._tokens / (now - self._began):.0f} tok/s"
        return self._words
