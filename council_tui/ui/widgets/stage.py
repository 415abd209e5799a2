"""The panes of one scene: a grid where they fit, else tabs that follow the speaker."""

from textual import events, on
from textual.app import ComposeResult
from textual.geometry import Region
from textual.widget import Widget

from council_tui.ui.actions import bindings_for
from council_tui.ui.arrangement import arrange
from council_tui.ui.cards import Card, Scene
from council_tui.ui.seat_colours import SeatColours
from council_tui.ui.turn_words import state_word
from council_tui.ui.widgets import tabs
from council_tui.ui.widgets.line import Line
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
        self._tab_of_part: list[int] = []
        self._panes = [Pane()]
        self._scene = Scene()
        self._cards: list[Card] = []
        self._page: object = None
        self._active = 0
        self._chosen = False
        """Whether the user picked the active pane, which then stops following the speaker."""
        self._outcome_is_live = False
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
        # On the same page, a turn may begin and end between two frames.
        earlier = zip(scene.cards, self._scene.cards, strict=False) if page == self._page else ()
        begun = [index for index, (card, was) in enumerate(earlier) if card.turn and not was.turn]
        if begun and not self._chosen and not any(card.turn and card.turn.running for card in scene.cards):
            self._active = begun[-1]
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

    @on(Line.Clicked)
    def _tab_clicked(self, event: Line.Clicked) -> None:
        event.stop()
        if len(event.parts) <= len(self._tab_of_part):
            self.choose(self._tab_of_part[len(event.parts) - 1])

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
        self._rewind_outcome()
        strip = []
        if None in self._regions:
            strip = tabs.strip([*map(self._tab, range(len(cards)))], self._active, self.size.width - 2)
        self._tab_of_part = [index for index, _ in strip]
        self._tabs.show([part for _, part in strip])

    def _rewind_outcome(self) -> None:
        """An outcome begins with its point, so once whole it goes back there, unless it is being read."""
        outcome, was_live = self._scene.outcome, self._outcome_is_live
        self._outcome_is_live = bool(outcome and outcome.turn and outcome.turn.running)
        if outcome and was_live and not self._outcome_is_live:
            pane = self._panes[len(self._cards) - 1]
            if pane.following and not pane.has_focus:
                pane.action_scroll_home()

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

    def _tab(self, index: int) -> tabs.Tab:
        card, key = self._cards[index], self._key(index)
        state = card.state or (state_word(card.turn) if card.turn else "")
        if index == len(self._scene.cards):
            return tabs.Tab(
                key, card.title.rpartition(" · ")[2].capitalize(), self._colours.style(None), state
            )
        return tabs.Tab(key, card.seat or card.title, self._colours.style(card.seat), state)
