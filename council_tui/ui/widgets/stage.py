"""The panes of one scene: a grid where they fit, else tabs that follow the speaker."""

from textual import events
from textual.app import ComposeResult
from textual.geometry import Region
from textual.widget import Widget

from council_tui.ui.actions import bindings_for
from council_tui.ui.arrangement import arrange
from council_tui.ui.cards import Card, Scene
from council_tui.ui.seat_colours import SeatColours
from council_tui.ui.turn_words import STATE_STYLES, state_word
from council_tui.ui.widgets.line import MUTED, Line, Part, shortened, width_of
from council_tui.ui.widgets.pane import Pane


class Stage(Widget):
    DEFAULT_CSS = "Stage { height: 1fr; overflow: hidden; }"
    BINDINGS = [
        *bindings_for("pane"),
        *((str(digit), f"focus_key('{digit}')", "Go to a pane") for digit in range(10)),
    ]

    def __init__(self, colours: SeatColours) -> None:
        super().__init__()
        self.zoomed = False
        self._colours = colours
        self._tabs = Line()
        self._panes = [Pane()]
        self._scene = Scene()
        self._cards: list[Card] = []
        self._page: object = None
        self._active = 0
        self._chosen = False
        """Whether the user picked the active pane, which then stops following the speaker."""
        self._placed_for: object = None
        self._regions: list[Region | None] = []

    def compose(self) -> ComposeResult:
        yield self._tabs
        yield from self._panes

    @property
    def pane(self) -> Pane:
        """The pane that actions apply to."""
        return self._panes[self._active]

    @property
    def cards(self) -> list[Card]:
        """The seats' cards, then the outcome's."""
        return self._cards

    def show(self, scene: Scene, page: object) -> None:
        """`page` is anything that changes when this is another page, and not more of the same one."""
        if page != self._page or (scene.outcome and not self._scene.outcome and not self.has_focus_within):
            self._chosen = False
        self._page, self._scene = page, scene
        self._cards = [*scene.cards, scene.outcome] if scene.outcome else scene.cards
        self._draw()

    def choose(self, index: int) -> None:
        self._active, self._chosen = index % len(self._cards), True
        self._draw()
        self.screen.set_focus(self.pane)

    def step(self, by: int) -> None:
        self.choose(self._active + by)

    def action_focus_key(self, key: str) -> None:
        for index in range(len(self._cards)):
            if self._key(index) == key:
                self.choose(index)

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(pane := self.screen.focused, Pane) and pane is not self.pane:
            self._active, self._chosen = self._panes.index(pane), True

    def on_resize(self) -> None:
        self._draw()

    def _draw(self) -> None:
        cards = self._cards
        if not cards:
            return
        if more := [Pane() for _ in range(len(cards) - len(self._panes))]:
            self._panes += more
            self.mount_all(more)
        self._follow_speaker()
        self._place()
        for index, (card, region) in enumerate(zip(cards, self._regions, strict=True)):
            pane = self._panes[index]
            if region:
                pane.show_card(card, self._key(index), self._colours.number(card.seat), region.width)
        self._tabs.show(self._tab_strip() if None in self._regions else ())

    def _follow_speaker(self) -> None:
        cards = self._cards
        self._active = min(self._active, len(cards) - 1)
        if self._chosen:
            return
        speaking = [index for index, card in enumerate(cards) if card.turn and card.turn.running]
        writing = [index for index in speaking if cards[index].text] or speaking
        if self._scene.outcome:
            self._active = len(cards) - 1
        elif writing and self._active not in writing:
            self._active = writing[0]

    def _place(self) -> None:
        state = (self.size, len(self._cards), bool(self._scene.outcome), self.zoomed, self._active)
        if state == self._placed_for:
            return
        self._placed_for, area, had_focus = state, self.size.region, self.has_focus_within
        grid = arrange(area, len(self._scene.cards), bool(self._scene.outcome))
        if grid and not (self.zoomed and len(grid) > 1):
            self._regions = [*grid]
        else:
            self._regions = [None] * len(self._cards)
            self._regions[self._active] = area.shrink((1, 0, 0, 0))
        for index, pane in enumerate(self._panes):
            region = self._regions[index] if index < len(self._regions) else None
            pane.display = bool(region)
            if region:
                pane.styles.offset = region.offset
                pane.styles.width, pane.styles.height = region.size
        if had_focus:
            self.screen.set_focus(self.pane)

    def _key(self, index: int) -> str:
        if len(self._cards) == 1:
            return ""
        return "0" if index == len(self._scene.cards) else str(index + 1)[: index < 9]

    def _tab_strip(self) -> list[Part]:
        """Every pane's name, with as much of its name and state as there is room for."""
        width = self.size.width - 2
        for name_width, all_states in (
            (30, True),
            (30, False),
            *((most, False) for most in range(14, 0, -2)),
        ):
            parts = [
                part for index in range(len(self._cards)) for part in self._tab(index, name_width, all_states)
            ]
            if width_of(parts) <= width:
                break
        return parts

    def _tab(self, index: int, name_width: int, all_states: bool) -> list[Part]:
        card, is_outcome = self._cards[index], index == len(self._scene.cards)
        state = card.state or (state_word(card.turn) if card.turn else "")
        name = card.title.rpartition(" · ")[2] if is_outcome else card.seat or card.title
        style = self._colours.style(None if is_outcome else card.seat)
        label = f"{self._key(index)} {shortened(name, name_width)}".strip()
        parts = [(f" {label} ", f"bold reverse {style}" if index == self._active else style)]
        if state and all_states:
            parts.append((f"{' ' * (index == self._active)}{state} ", STATE_STYLES.get(state, MUTED)))
        elif state == "failed":
            parts.append(("✗", STATE_STYLES[state]))
        return parts
