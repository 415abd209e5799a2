"""Predictions as CSV, one row each."""

import csv
import io
import re
from collections.abc import Iterable
from datetime import date

from council_tui.common.text import clean_lines
from council_tui.predictions.prediction import Prediction
from council_tui.predictions.scoring import brier

COLUMNS = (
    *("prediction_id", "computed_at", "domain", "decision", "claim", "recommendation", "winner"),
    *("resolve_by", "state", "outcome", "resolved_on", "council_score", "council_brier"),
    *("oracle_model", "oracle_recommendation", "oracle_score", "oracle_brier"),
    *("user_score", "user_brier", "voices", "session_id"),
)
_FORMULA = re.compile(r"\t|[\s\u200b\ufeff]*[=+\-@＝＋－＠]")


def to_csv(predictions: Iterable[Prediction], *, for_file: bool = False, today: date | None = None) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it.

    `for_file` adds the byte-order mark without which Excel garbles anything but ASCII.
    """
    output = io.StringIO()
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(COLUMNS)
    for prediction in predictions:
        row = _worked_out(prediction, today)
        writer.writerow(_cell(row.get(name, getattr(prediction, name, None))) for name in COLUMNS)
    text = output.getvalue()
    return f"\ufeff{text}" if for_file and not text.isascii() else text


def _worked_out(prediction: Prediction, today: date | None) -> dict[str, object]:
    row: dict[str, object] = {
        "state": prediction.state(today),
        "council_score": prediction.council_score,
        "voices": "; ".join(f"{each.voice} {each.score:g} ({each.model})" for each in prediction.voices),
    }
    if oracle := prediction.oracle:
        row.update(oracle_model=oracle.model, oracle_recommendation=oracle.recommendation)
        row.update(oracle_score=oracle.score)
    if briers := brier(prediction):
        row.update(council_brier=briers.council, oracle_brier=briers.oracle, user_brier=briers.user)
    return row


def _cell(value: object) -> object:
    if isinstance(value, str):
        text = clean_lines(value)
        return f"'{text}" if _FORMULA.match(text) else text
    return round(value, 6) if isinstance(value, float) else value
