"""A Panel rubric: what the answers are scored on, and what the judge is told."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from council_tui.common import limits
from council_tui.common.text import clean_block, one_line
from council_tui.common.validation import NO_UNKNOWN_KEYS, Invalid, tidy

TOP_SCORE = 10
REASON_KEY = "reason"
_NAME_CHARACTERS = 40


def key_of(name: str) -> str:
    """`Academic Depth` as a JSON key: `academic_depth`."""
    return "_".join(re.findall(r"[^\W_]+", name.casefold()))


@dataclass(frozen=True)
class Criterion:
    __pydantic_config__ = NO_UNKNOWN_KEYS

    name: str
    description: str = ""

    def __post_init__(self) -> None:
        tidy(self, one_line, "name", "description")
        if not self.key or len(self.name) > _NAME_CHARACTERS:
            raise Invalid(f"Give it a name of 1 to {_NAME_CHARACTERS} characters. The rest is a description.")
        if self.key == REASON_KEY:
            raise Invalid(f"The name '{self.name}' is kept for the judge's reasons. Try 'Reasoning'.")

    @property
    def key(self) -> str:
        return key_of(self.name)


@dataclass(frozen=True)
class Rubric:
    __pydantic_config__ = NO_UNKNOWN_KEYS

    name: str
    criteria: tuple[Criterion, ...]
    description: str = ""
    scoring_prompt: str = ""
    """Replaces what a scorer is told. It is sent as it is, before the criteria and the reply's shape."""
    synthesis_prompt: str = ""
    """Replaces what the chair is told when it writes the answer. It too is sent as it is."""

    def __post_init__(self) -> None:
        tidy(self, one_line, "name", "description")
        tidy(self, clean_block, "scoring_prompt", "synthesis_prompt")
        if not 1 <= len(self.criteria) <= limits.CRITERIA:
            raise Invalid(f"There are {len(self.criteria)} criteria. Give between 1 and {limits.CRITERIA}.")
        keys = [criterion.key for criterion in self.criteria]
        if twin := next((each for each in self.criteria if keys.count(each.key) > 1), None):
            raise Invalid(f"Two criteria are named '{twin.name}'. Rename or remove one.")


@cache
def academic_rubric() -> Rubric:
    """The shipped default, for a job that names no rubric."""
    path = Path(__file__).parents[1] / "data" / "rubrics" / "academic.toml"
    table = tomllib.loads(path.read_text(encoding="utf-8"))
    return Rubric("academic", tuple(Criterion(**each) for each in table["criteria"]), table["description"])
