"""What `council ask` writes to standard output: a Roundtable's replies, or another mode's outcome."""

from council_tui.cli.console import BOLD, Console
from council_tui.common.text import markdown_text
from council_tui.engine import events as ev
from council_tui.engine.prompts import without_echoed_tags


class ResultPrinter:
    """Only turns that run alone are streamed, so no two seats' words can mix."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._phase = ""
        """Of the turns whose words are the result."""
        self._headings: dict[str, str] = {}
        self._speaker: str | None = None
        self._written: list[str] = []
        self._space = ""
        """White space that waits for a word to follow it, since a final text ends in none."""
        self._answer = ""
        """What has been streamed of the outcome."""
        self._blank = True

    def __call__(self, event: ev.Event) -> None:
        match event:
            case ev.Token() if event.pid == self._speaker:
                self._stream(event.text)
            case ev.TurnStarted() if event.phase == self._phase:
                self._speaker, self._written, self._space = event.pid, [], ""
            case ev.TurnDone() if event.pid == self._speaker:
                self._finish(event)
            case ev.TurnFailed() if event.pid == self._speaker:
                self._end_turn(f"*Unfinished: {event.state}.*" if self._written else "")
            case ev.CouncilStarted():
                self._begin(event)
            case ev.RoundDone():
                self._block(event.result.markdown().removeprefix(self._answer).strip())

    def _begin(self, event: ev.CouncilStarted) -> None:
        alone = len(event.participants) == 1
        if event.mode != "roundtable":
            self._phase = "lead" if alone and event.mode == "conductor" else "synthesis"
            return
        self._phase = "answer"
        if not alone:
            self._headings = {who.pid: f"## {markdown_text(who.name)}" for who in event.participants}

    def _stream(self, text: str) -> None:
        text = self._space + text if self._written else text.lstrip()
        words = text.rstrip()
        self._space = text[len(words) :]
        if not words:
            return
        if not self._written:
            self._console.hold_notes()
            self._part()
            if heading := self._headings.get(self._speaker or ""):
                self._console.write(f"{heading}\n\n", BOLD)
        self._written.append(words)
        self._console.write(words)

    def _finish(self, turn: ev.TurnDone) -> None:
        written = "".join(self._written)
        if without_echoed_tags(written) == turn.text:
            written = turn.text
        elif not turn.text.startswith(written):
            # A pipe cannot be unwritten.
            self._console.write("\n\n---\n\n*The text above was the model's reasoning. Its answer:*\n\n")
            written = ""
        self._space = ""
        self._stream(turn.text[len(written) :])
        is_reply = self._phase == "answer"
        self._answer = "" if is_reply else turn.text
        cut_short = is_reply and turn.stop_reason == "length"
        self._end_turn("*The reply reached the limit.*" if cut_short else "")

    def _end_turn(self, remark: str) -> None:
        if self._written:
            self._console.write("\n")
        self._block(remark)
        self._speaker = None
        self._console.release_notes()

    def _block(self, markdown: str) -> None:
        if markdown:
            self._part()
            self._console.markdown(markdown)

    def _part(self) -> None:
        if not self._blank:
            self._console.write("\n")
        self._blank = False
