"""The cost gate: what a run may cost and who will receive the text, before anything is sent."""

import time

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding

from council_tui.common.errors import UsageError
from council_tui.common.text import counted
from council_tui.engine.estimate_text import estimate_markdown
from council_tui.engine.events import Estimate
from council_tui.engine.gate import Approval, parse_amount
from council_tui.engine.prices import dollars
from council_tui.ui.dialogs import AskText, Box, Dialog, Keys
from council_tui.ui.markdown.view import MarkdownView

QUIET_SECONDS = 0.4
"""A key counts only after this long a pause, so that typing ahead of the gate approves nothing."""


class GateScreen(Dialog[Approval | None]):
    DEFAULT_CSS = """
    GateScreen Box { width: 90; border: round $warning; }
    GateScreen MarkdownView { height: auto; max-height: 72vh; }
    """
    BINDINGS = [
        Binding("y", "choose('once')"),
        Binding("a", "choose('session')"),
        Binding("f", "choose('free')"),
    ]

    def __init__(self, estimate: Estimate) -> None:
        super().__init__()
        self._estimate = estimate
        self._last_key = time.monotonic()
        self._deliberate = False

    def compose(self) -> ComposeResult:
        estimate = self._estimate
        known = estimate.worst_case_usd is not None
        keys = [("y", "Run once"), ("a", "Allow up to…" if known else "Allow these seats this session")]
        if estimate.free_seats:
            keys.append(("f", f"Only the {counted(estimate.free_seats, 'free seat').removeprefix('1 ')}"))
        with Box("This run costs money. Nothing has been sent."):
            yield MarkdownView(estimate_markdown(estimate))
            yield Keys(*keys, ("esc", "Cancel"))

    def on_key(self, event: events.Key) -> None:
        self._deliberate = event.time - self._last_key >= QUIET_SECONDS
        if event.is_printable:
            self._last_key = event.time

    def action_choose(self, choice: str) -> None:
        if not self._deliberate:
            return
        if choice == "once":
            self.dismiss(Approval("once"))
        elif choice == "free":
            if self._estimate.free_seats:
                self.dismiss(Approval("free_only"))
        elif self._estimate.worst_case_usd is None:
            self.dismiss(Approval("session"))
        else:
            hint = (
                "US dollars, for these seats, until you quit. Spending never passes it. "
                f"This run's worst case is {dollars(self._estimate.worst_case_usd)}."
            )
            self.app.push_screen(AskText("Allow up to", hint=hint, check=self._check), self._allow)

    def _check(self, text: str) -> None:
        least = self._estimate.least_cap_usd
        if parse_amount(text) < (least or 0):
            raise UsageError(f"This run needs at least {dollars(least)}.")

    def _allow(self, text: str | None) -> None:
        if text:
            self.dismiss(Approval("session", parse_amount(text)))
