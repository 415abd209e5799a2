"""What `council ask` writes to standard error: who is at work, what went wrong, and what it cost."""

from collections.abc import Callable

from council_tui.cli.console import DIM, RED, Console
from council_tui.common.text import counted, markdown_text
from council_tui.engine import events as ev
from council_tui.engine.estimate_text import estimate_markdown
from council_tui.engine.prices import dollars
from council_tui.engine.transcript import Exchange, Transcript

_PHASES = {
    "answer": "Answering",
    "lead": "Drafting",
    "worker": "Refining the draft",
    "score": "Scoring the answers",
    "synthesis": "Writing the final answer",
    "voice": "Hearing the voices",
    "consensus": "Writing the consensus",
    "oracle": "Asking the Oracle",
}


class ProgressPrinter:
    def __init__(self, console: Console, transcript: Transcript, session_id: Callable[[], str]) -> None:
        self._console, self._transcript, self._session_id = console, transcript, session_id
        self._names: dict[str, str] = {}
        self._stage = ""

    def __call__(self, event: ev.Event) -> None:
        note = self._console.note
        match event:
            case ev.Token() | ev.Reasoning():
                pass
            case ev.CouncilStarted():
                self._names = {who.pid: who.name for who in event.participants}
            case ev.DebateRoundStarted():
                note(f"Round {event.round}…", DIM)
            case ev.TurnStarted() if _PHASES.get(event.phase, self._stage) != self._stage:
                self._stage = _PHASES[event.phase]
                note(f"{self._stage}…", DIM)
            case ev.TurnStatus(state="loading" | "retrying"):
                note(f"{self._names[event.pid]}: {_facts(event.state, event.detail)}", DIM)
            case ev.TurnDone():
                self._turn_done(event)
            case ev.TurnFailed() if event.passed_over:
                note(f"{self._names[event.pid]}: {event.state}. {event.message}", RED)
            case ev.Notice():
                note(event.message)
            case ev.Estimate():
                self._console.note_markdown(estimate_markdown(event))
            case ev.Done() if self._transcript.exchanges:
                self._close(self._transcript.exchanges[-1], event)

    def _turn_done(self, turn: ev.TurnDone) -> None:
        facts = _facts(
            "reached the reply limit" if turn.stop_reason == "length" else "done",
            counted(turn.usage.output_tokens, "token"),
            f"{turn.timing.total:.1f} s",
            dollars(turn.cost_usd) if turn.cost_usd else "",
        )
        follow_up = ", asked again" if turn.phase == "position" or turn.phase.endswith("_repair") else ""
        self._console.note(f"{self._names[turn.pid]}{follow_up}: {facts}", DIM)
        for quotation in turn.quotations:
            self._console.note(f"  {quotation.summary}", DIM if quotation.status == "found" else RED)

    def _close(self, exchange: Exchange, done: ev.Done) -> None:
        session_id = self._session_id()
        if not (exchange.has_outcome or session_id or done.status == "cancelled"):
            self._salvage(exchange)
        if not any(who.metered for who in exchange.participants.values()):
            cost = "Free"
        else:
            cost = f"Cost {dollars(done.cost_usd)}{', partly estimated' if exchange.cost_estimated else ''}"
        decided = session_id and exchange.has_outcome and exchange.job.mode == "decision"
        facts = _facts(
            cost,
            f"{done.seconds:.1f} s",
            f"prediction {exchange.job.id}" if decided else "",
            session_id and f"council --resume {session_id}",
        )
        self._console.note(facts, DIM)

    def _salvage(self, exchange: Exchange) -> None:
        """With no result and no session, this is the only copy of replies that may have been paid for."""
        for turn in exchange.turns.values():
            if turn.ok and not turn.structured:
                self._console.note_markdown(f"## {markdown_text(turn.who.name)}\n\n{turn.text}\n")


def _facts(*facts: str) -> str:
    return " · ".join(filter(None, facts))
