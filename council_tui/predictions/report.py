"""Predictions and audits in words, the same on the screen and on the command line."""

from dataclasses import dataclass

from council_tui.common.text import counted, one_line
from council_tui.predictions.log import Change
from council_tui.predictions.scoring import Audit, Score

WINDOWS = {"All time": None, "90 days": 90, "30 days": 30}
ENOUGH = 30
"""With fewer predictions than this, luck easily outweighs the gap between two forecasters."""

SCALE = "Brier: 0 is perfect, and always saying 50 scores 0.25. Edge: 0.25 − Brier."
OUTCOMES = {"yes": "came true", "no": "proved false", "void": "void, and not scored"}


@dataclass(frozen=True)
class Standing:
    """A line of the score table: a forecaster, or with no score a heading."""

    key: str
    label: str
    score: Score | None = None

    @property
    def figures(self) -> str:
        """Brier, edge and n, in the columns of `FIGURES`."""
        if self.score is None:
            return ""
        if not self.score.n:
            return f"{'–':>6} {'–':>7} {0:>6}"
        return f"{self.score.brier:6.4f} {self.score.edge_vs_random:+7.4f} {self.score.n:>6,}"


FIGURES = f"{'Brier':>6} {'Edge':>7} {'n':>6}"


def standings(audit: Audit) -> list[Standing]:
    lines = [Standing("council", "Council", audit.council)]
    for name, own, council in (
        ("Oracle", audit.oracle, audit.council_with_oracle),
        ("You", audit.user, audit.council_with_user),
    ):
        if own.n:
            lines += [Standing(name, name, own), Standing(f"with {name}", "└ council on those", council)]
    if audit.voices:
        lines.append(Standing("voices", "Voices"))
        domains = {key: key.rpartition("/")[0] for key in audit.voices}
        several = len(set(domains.values())) > 1
        for key, score in audit.voices.items():
            label = audit.voice_names[key] + (f" · {domains[key]}" if several else "")
            lines.append(Standing(f"voice {key}", one_line(label), score))
        lines.append(Standing("models", "Models"))
        lines += [Standing(f"model {key}", one_line(key), score) for key, score in audit.models.items()]
    return lines


def caution(audit: Audit) -> str | None:
    """A warning against reading much into a ranking that rests on few predictions."""
    if not audit.council.n:
        return None
    if audit.council.n < ENOUGH:
        return f"With only {counted(audit.council.n, 'prediction')} scored, the order means little."
    if any(line.score and line.score.n < ENOUGH for line in standings(audit)):
        return f"Where n is under {ENOUGH}, the order means little."
    return None


def describe(change: Change) -> str:
    """What a change did, as a sentence."""
    before, after = change.before, change.after
    if before.resolve_by != after.resolve_by:
        return f"Now due on {after.resolve_by}."
    if before == after:
        return "Nothing changed: it was already so."
    if after.outcome is None:
        return "Open again."
    verb = f"Corrected from {before.outcome}" if before.outcome else "Resolved"
    return f"{verb}: {OUTCOMES[after.outcome]}."
