"""What a voice and the Oracle send back. A score is taken as it is or refused, never clamped."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar, get_args

from council_tui.common.text import one_line
from council_tui.common.validation import Invalid, validated
from council_tui.engine.decision.tally import Band, Recommendation, band
from council_tui.engine.structured import object_schema

T = TypeVar("T")
Stance = Literal["for", "against", "unsure"]

_OUT_OF_100 = re.compile(r"\s*(%|/\s*100)\Z")
_TEXT = {"type": "string"}
_SCORE = {"type": "integer", "description": "The probability that the claim proves true, from 0 to 100."}
_STANCE = _TEXT | {"enum": list(get_args(Stance))}
_BAND = _TEXT | {"enum": list(get_args(Band))}

# The reasons come before the score, so that it can follow from them.
VOICE_SCHEMA = object_schema(
    {"strength": _TEXT, "gap": _TEXT, "verdict": _TEXT, "score": _SCORE, "stance": _STANCE}
)
ORACLE_SCHEMA = object_schema(
    {"verdict": _TEXT, "recommendation": _BAND, "score": _SCORE, "override_reason": _TEXT}
)


@dataclass(frozen=True)
class VoiceReply:
    score: int | float
    stance: Stance
    verdict: str
    strength: str
    gap: str


@dataclass(frozen=True)
class OracleReply:
    score: int | float
    recommendation: Recommendation
    verdict: str
    override_reason: str | None = None


def read_voice(table: dict[str, Any]) -> VoiceReply:
    reply = _read(VoiceReply, table)
    _check(reply.score, reply.verdict)
    return reply


def inconsistency(reply: VoiceReply) -> str:
    """Why the stance and the score cannot both be meant, as when a model counts to 10. Else empty."""
    return _contradiction("stance", reply.stance, reply.score)


def read_oracle(council: str, table: dict[str, Any]) -> OracleReply:
    """The Oracle's reply to the `council`'s recommendation. It has a reason exactly when it differs."""
    reply = _read(OracleReply, table)
    _check(reply.score, reply.verdict)
    if fault := _contradiction("recommendation", reply.recommendation, reply.score):
        raise Invalid(fault)
    if reply.recommendation == council:
        return replace(reply, override_reason=None)
    if not reply.override_reason:
        raise Invalid(f"override_reason is empty, yet the council said {council}. It must say why.")
    return reply


def _read(shape: type[T], table: dict[str, Any]) -> T:
    fields = {
        key.strip().lower(): one_line(held) if isinstance(held, str) else held for key, held in table.items()
    }
    for key in ("stance", "recommendation"):
        if isinstance(word := fields.get(key), str):
            fields[key] = word.lower().rstrip(".")
    if "score" in fields:
        fields["score"] = _number(fields["score"])
    return validated(shape, fields)


def _number(score: object) -> int | float:
    try:
        number = float(_OUT_OF_100.sub("", str(score)))
    except ValueError:
        raise Invalid("score is not a number. It must be a whole number from 0 to 100.") from None
    return int(number) if number.is_integer() else number


def _check(score: float, verdict: str) -> None:
    # 0.7 may mean 70 or 0.7, and only the model knows which.
    if not (score == 0 or 1 <= score <= 100):
        raise Invalid(f"score is {score:g}. It must be a whole number from 0 to 100.")
    if not verdict:
        raise Invalid("verdict is empty. It must be a sentence.")


def _contradiction(key: str, word: str, score: float) -> str:
    if (word, band(score)) not in {("for", "kill"), ("against", "go"), ("go", "kill"), ("kill", "go")}:
        return ""
    likelihood = "likely" if band(score) == "go" else "unlikely"
    return f'The {key} is "{word}", yet a score of {score:g} out of 100 says that the claim is {likelihood}.'
