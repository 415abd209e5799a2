"""The result of a Decision. Its fields are public: docs/decision.md lists them."""

from dataclasses import dataclass
from typing import get_args

from council_tui.common.text import markdown_table, markdown_text
from council_tui.common.validation import Invalid, check_range
from council_tui.engine.decision.replies import Stance
from council_tui.engine.decision.tally import Band, Recommendation, band, winner
from council_tui.engine.prompts import paragraphs
from council_tui.engine.provider import Retention
from council_tui.engine.seating import RETENTION_WORDS


@dataclass(frozen=True, kw_only=True)
class VoiceVerdict:
    pid: str
    voice: str
    voice_display: str
    model: str
    score: int | float
    stance: Stance
    verdict: str
    strength: str
    gap: str
    inconsistent: bool = False
    """Its stance contradicts its score, so it counts neither in the verdict nor in the log."""


@dataclass(frozen=True, kw_only=True)
class AbsentVoice:
    pid: str
    voice: str
    voice_display: str
    model: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class OracleVerdict:
    OMITS_NONE = True

    model: str
    recommendation: Recommendation
    score: int | float
    verdict: str
    override_reason: str | None = None
    data_retention: Retention
    downgraded: bool


@dataclass(frozen=True, kw_only=True)
class DecisionResult:
    OMITS_NONE = True

    domain: str
    decision: str
    claim: str
    options: tuple[str, ...] = ()
    voices: tuple[VoiceVerdict, ...] = ()
    absent: tuple[AbsentVoice, ...] = ()
    answered: int
    asked: int
    attendance: str
    recommendation: str = ""
    """`go`, `wait`, `kill` or `split`. Until every voice has ended it is empty, and the figures are None."""
    mean_score: float | None = None
    agreement_score: float | None = None
    winner: str | None = None
    dissenters: tuple[str, ...] = ()
    """Their slugs."""
    consensus: str = ""
    consensus_error: str | None = None
    oracle: OracleVerdict | None = None
    oracle_error: str | None = None
    computed_at: str
    prediction_id: str

    def __post_init__(self) -> None:
        figures = (self.mean_score, self.agreement_score)
        if self.recommendation and (self.recommendation not in get_args(Recommendation) or None in figures):
            raise Invalid("A verdict is go, wait, kill or split, with a mean score and an agreement.")
        check_range("mean_score", self.mean_score, 0, 100)
        for forecaster in filter(None, (*self.voices, self.oracle)):
            check_range("score", forecaster.score, 0, 100)

    @property
    def counted(self) -> list[VoiceVerdict]:
        return [voice for voice in self.voices if not voice.inconsistent]

    @property
    def headline(self) -> str:
        """`GO`, or with options `GO: Postgres wins`."""
        return self._called(self.recommendation) or "No verdict"

    def markdown(self) -> str:
        return paragraphs(self.verdict_markdown(), self._table())

    def verdict_markdown(self, with_scores: bool = False) -> str:
        """All but the voices' own words."""
        facts = (
            f"**Claim:** {markdown_text(self.claim)}",
            f"**Scores:** {_with_scores(self.counted)}" if with_scores else "",
            self._figures(),
            self._disagreement(),
            self._left_out(),
        )
        failure = (
            self.consensus_error and f"*No consensus was written. {markdown_text(self.consensus_error)}*"
        )
        return paragraphs(
            f"## {markdown_text(self.headline)}",
            "  \n".join(filter(None, facts)),
            failure or self.consensus,
            self._oracle(),
        )

    def recap(self, named: bool) -> str:
        if not self.recommendation:
            return ""
        oracle = self.oracle and (
            f"The Oracle said {self._called(self.oracle.recommendation)}, at {self.oracle.score:g}/100. "
            f"{self.oracle.verdict} {self.oracle.override_reason or ''}".strip()
        )
        return paragraphs(
            f"Claim: {self.claim}\nVerdict: {self.headline}. {self._figures()}", self.consensus, oracle or ""
        )

    def _called(self, recommendation: str) -> str:
        option = winner(recommendation, self.options)
        return recommendation.upper() + (f": {option} wins" if option else "")

    def _figures(self) -> str:
        if self.mean_score is None or self.agreement_score is None:
            return f"{self.attendance}."
        return f"Mean score {round(self.mean_score, 1):g}/100, agreement {self.agreement_score:.2f}."

    def _disagreement(self) -> str:
        if self.recommendation == "split":
            return f"**For:** {self._camp('go')}  \n**Against:** {self._camp('kill')}"
        dissenting = [voice for voice in self.voices if voice.voice in self.dissenters]
        if dissenting:
            return f"**Dissent:** {_with_scores(dissenting)}"
        return "No voice dissents." if self.recommendation else ""

    def _camp(self, side: Band) -> str:
        return _with_scores([voice for voice in self.counted if band(voice.score) == side])

    def _left_out(self) -> str:
        names = [f"{voice.voice_display} (inconsistent)" for voice in self.voices if voice.inconsistent]
        names += [f"{voice.voice_display} (no answer)" for voice in self.absent]
        if not (names and self.recommendation):
            return ""
        return f"*{self.attendance}. Left out: {markdown_text(', '.join(names))}.*"

    def _oracle(self) -> str:
        if self.oracle_error:
            return f"*The Oracle failed, so the council's verdict stands. {markdown_text(self.oracle_error)}*"
        if not (oracle := self.oracle):
            return ""
        action = "overrides with" if oracle.override_reason else "ratifies"
        call = markdown_text(self._called(oracle.recommendation))
        model = markdown_text(oracle.model) + (", which safe mode put in" if oracle.downgraded else "")
        return paragraphs(
            f"### The Oracle {action} {call} ({oracle.score:g}/100)",
            markdown_text(oracle.verdict),
            f"**Why it differs:** {markdown_text(oracle.override_reason)}" if oracle.override_reason else "",
            f"*{model} · your text: {RETENTION_WORDS[oracle.data_retention]}.*",
        )

    def _table(self) -> str:
        rows = [
            (
                f"{voice.voice_display} ({voice.model})",
                f"{voice.score:g} {voice.stance}" + (", inconsistent" if voice.inconsistent else ""),
                *(voice.verdict, voice.strength, voice.gap),
            )
            for voice in self.voices
        ]
        rows += [
            (f"{each.voice_display} ({each.model})", "none", each.reason, "", "") for each in self.absent
        ]
        return markdown_table(("Voice", "Score", "Verdict", "Strength", "Gap"), rows) if rows else ""


def _with_scores(voices: list[VoiceVerdict]) -> str:
    return " · ".join(f"{markdown_text(voice.voice_display)} {voice.score:g}" for voice in voices)
