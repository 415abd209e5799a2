"""The lines of the prediction log, and how they add up to predictions."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from functools import lru_cache
from operator import itemgetter
from typing import Any

from council_tui.common.text import clean_lines
from council_tui.common.validation import fields_of
from council_tui.predictions.prediction import OracleScore, Prediction, VoiceScore, parse_outcome

VERSION = 1

AMENDMENTS = {"outcome": ("outcome", "resolved_on"), "date": ("resolve_by",)}
"""The kinds of record that change a prediction later, and the fields that each sets."""

Entry = Prediction | tuple[str, dict[str, Any]]

_voice_fields = itemgetter("voice", "voice_display", "model", "score")


def prediction_record(prediction: Prediction) -> dict[str, object]:
    fields = {name: value for name, value in fields_of(prediction).items() if value is not None}
    return {"record": "prediction", **fields}


def amendments(before: Prediction, after: Prediction) -> list[dict[str, Any]]:
    """The records that turn `before` into `after`."""
    return [
        {"record": kind, "prediction_id": after.prediction_id}
        | {name: getattr(after, name) for name in names}
        for kind, names in AMENDMENTS.items()
        if any(getattr(before, name) != getattr(after, name) for name in names)
    ]


def parse_record(record: dict[str, Any]) -> Entry:
    """Checked by hand: the log is read at start-up, which importing pydantic would slow."""
    prediction_id = _text(record["prediction_id"])
    match record["record"]:
        case "outcome":
            return prediction_id, _outcome(record["outcome"], record)
        case "date":
            return prediction_id, {"resolve_by": _day(record["resolve_by"])}
        case "prediction":
            oracle, winner = record.get("oracle"), record.get("winner")
            return Prediction(
                prediction_id=prediction_id,
                computed_at=_text(record["computed_at"]),
                resolve_by=_day(record["resolve_by"]),
                domain=_text(record["domain"]),
                decision=_text(record["decision"]),
                claim=_text(record["claim"]),
                recommendation=_text(record["recommendation"]),
                voices=tuple([_voice(*_voice_fields(voice)) for voice in record["voices"]]),
                oracle=None if oracle is None else _oracle(oracle),
                winner=None if winner is None else _text(winner),
                user_score=record.get("user_score"),
                session_id=_text(record.get("session_id", "")),
                **_outcome(record.get("outcome"), record),
            )
    raise ValueError("unknown kind of record")


def fold(entries: Iterable[Entry]) -> dict[str, Prediction]:
    """Each id's last prediction, with its last outcome and date wherever those stand in the file."""
    predictions: dict[str, Prediction] = {}
    changes: dict[str, dict[str, Any]] = {}
    for entry in entries:
        if isinstance(entry, Prediction):
            predictions[entry.prediction_id] = entry
        else:
            changes.setdefault(entry[0], {}).update(entry[1])
    for key in changes.keys() & predictions.keys():
        predictions[key] = replace(predictions[key], **changes[key])
    return predictions


@lru_cache(maxsize=2**14, typed=True)
def _voice(voice: str, voice_display: str, model: str, score: float) -> VoiceScore:
    """The same few voices give the same few scores, so a long log shares most of these."""
    return VoiceScore(_text(voice), _text(voice_display), _text(model), score)


def _oracle(oracle: dict[str, Any]) -> OracleScore:
    return OracleScore(_text(oracle["model"]), _text(oracle["recommendation"]), oracle["score"])


def _outcome(word: object, record: dict[str, Any]) -> dict[str, Any]:
    if word is None:
        return {"outcome": None, "resolved_on": None}
    return {"outcome": parse_outcome(word), "resolved_on": _day(record["resolved_on"])}


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ValueError(f"{text} is not a date written YYYY-MM-DD") from None


def _text(value: str) -> str:
    """Text that is safe to show. Anything but a string raises TypeError."""
    return value if str.isprintable(value) else clean_lines(value)
