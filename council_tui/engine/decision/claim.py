"""The one claim that every voice scores. It always says that going ahead, or the first option, succeeds."""

import re
from collections.abc import Sequence

from council_tui.common.errors import UsageError
from council_tui.common.text import one_line
from council_tui.engine.job import Job
from council_tui.engine.prompts import prompt

_DECISION_CHARACTERS = 200
_OPTION_CHARACTERS = 200


def checked_options(options: Sequence[str]) -> tuple[str, ...]:
    """Two different names, or none."""
    names = tuple(map(one_line, options))
    if names and (len(names) != 2 or not all(names)):
        raise UsageError("Name exactly two options, or none. To weigh more, compare them in pairs.")
    if names and names[0].casefold() == names[1].casefold():
        raise UsageError("The two options have the same name. Give each its own.")
    if any(len(name) > _OPTION_CHARACTERS for name in names):
        raise UsageError(f"An option is over {_OPTION_CHARACTERS} characters. Put the detail in the context.")
    return names


def default_claim(decision: str, options: Sequence[str] = ()) -> str:
    if options:
        return prompt("decision.claim_for_options", first=options[0], second=options[1])
    shown = one_line(decision, _DECISION_CHARACTERS)
    is_choice = re.search(prompt("decision.choice_pattern"), shown, re.IGNORECASE)
    return prompt("decision.claim_for_choice" if is_choice else "decision.claim", decision=shown)


def claim_of(job: Job) -> str:
    options = checked_options(job.options)
    claim = one_line(job.claim)
    if claim and options and _first_named(claim, options) == options[1]:
        # A high score makes the first option the winner, so this claim would crown the wrong one.
        raise UsageError(
            f"The claim must say that {options[0]} proves better, but it names {options[1]} first. "
            "Reword the claim, or swap the options."
        )
    return claim or default_claim(job.question, options)


def _first_named(claim: str, options: Sequence[str]) -> str | None:
    places = [
        (found.start(), -len(name), name)
        for name in options
        if (found := re.search(rf"(?<!\w){re.escape(name)}(?!\w)", claim, re.IGNORECASE))
    ]
    return min(places)[2] if places else None
