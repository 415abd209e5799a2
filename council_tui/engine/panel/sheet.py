"""The score sheet: what a scorer is asked for, and reading what it sends. No score is made up or clamped."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from council_tui.common.text import one_line
from council_tui.common.validation import Invalid
from council_tui.engine.prompts import paragraphs, prompt
from council_tui.engine.rubrics import REASON_KEY, TOP_SCORE, Rubric, key_of
from council_tui.engine.structured import object_schema

REASON_CHARACTERS = 300
_REASON_KEYS = (REASON_KEY, "reasons", "reasoning", "rationale", "justification", "comment")
_WRITTEN_SCORE = re.compile(rf"\s*(\d\d?(?:\.\d{{1,6}})?)\s*(?:(?:/|out of)\s*{TOP_SCORE}\s*)?")
_PREAMBLE_TOKENS, _REASON_TOKENS, _SCORE_TOKENS = 250, 120, 14


@dataclass(frozen=True)
class Marks:
    """One scorer's view of one answer."""

    scores: dict[str, float]
    reason: str


@dataclass(frozen=True)
class Sheet:
    rubric: Rubric
    labels: Sequence[str]

    @property
    def instructions(self) -> str:
        criteria = "\n".join(
            f"- {each.key}: {each.description or each.name}" for each in self.rubric.criteria
        )
        # The example has no numbers, since small models copy them.
        blanks = ", ".join(f'"{each.key}": <0-{TOP_SCORE}>' for each in self.rubric.criteria)
        example = f'{{"A": {{"{REASON_KEY}": <text>, {blanks}}}{", ..." if self.labels[1:] else ""}}}'
        return paragraphs(
            self.rubric.scoring_prompt or prompt("panel.score"),
            prompt("panel.criteria", top=TOP_SCORE, criteria=criteria),
            prompt("panel.shape", labels=", ".join(map(json.dumps, self.labels)), example=example),
        )

    @property
    def reply_tokens(self) -> int:
        each = _REASON_TOKENS + _SCORE_TOKENS * len(self.rubric.criteria)
        return _PREAMBLE_TOKENS + each * len(self.labels)

    def schema(self, bounded: bool = False) -> dict[str, Any]:
        """Small local models need `bounded` to stay in range and to stop. Hosted APIs may refuse it."""
        reason: dict[str, Any] = {"type": "string"}
        score: dict[str, Any] = {"type": "integer", "description": f"0 to {TOP_SCORE}"}
        if bounded:
            reason["maxLength"], score["enum"] = REASON_CHARACTERS, list(range(TOP_SCORE + 1))
        # The reason comes first, so that the scores can follow from it.
        marks = object_schema({REASON_KEY: reason} | {each.key: score for each in self.rubric.criteria})
        return object_schema(dict.fromkeys(self.labels, marks))

    def read(self, reply: dict[str, Any]) -> dict[str, Marks]:
        """Marks for every label. Unknown keys are ignored, the judge's own totals among them."""
        tables = (_by_label(table) for table in (reply, *reply.values()))
        found = next((table for table in tables if any(label in table for label in self.labels)), {})
        if missing := [label for label in self.labels if not isinstance(found.get(label), dict)]:
            raise Invalid(f"There is no object of scores under {', '.join(map(json.dumps, missing))}.")
        return {label: self._marks(label, found[label]) for label in self.labels}

    def _marks(self, label: str, table: dict[str, Any]) -> Marks:
        fields = _by_key(table)
        fields = _by_key(fields.get("scores")) | fields
        scores = {}
        for each in self.rubric.criteria:
            if (score := _score(fields.get(each.key))) is None:
                fault = f"is not a number from 0 to {TOP_SCORE}" if each.key in fields else "is missing"
                raise Invalid(f'"{each.key}" of "{label}" {fault}.')
            scores[each.key] = score
        reasons = (fields.get(key) for key in _REASON_KEYS if key not in scores)
        reason = next((text for text in reasons if isinstance(text, str)), "")
        return Marks(scores, one_line(reason, 2 * REASON_CHARACTERS))


def _by_key(table: object) -> dict[str, Any]:
    return {key_of(key): value for key, value in table.items()} if isinstance(table, dict) else {}


def _by_label(table: object) -> dict[str, Any]:
    return {key.removeprefix("response").strip("_").upper(): value for key, value in _by_key(table).items()}


def _score(value: object) -> float | None:
    if isinstance(value, dict):
        value = _by_key(value).get("score")
    if isinstance(value, str) and (written := _WRITTEN_SCORE.fullmatch(value)):
        value = float(written[1])
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return value if 0 <= value <= TOP_SCORE else None
