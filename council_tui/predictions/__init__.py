"""The prediction log, and Brier scoring. Only `PredictionLog` touches the disk."""

from council_tui.predictions.dates import parse_resolve_by
from council_tui.predictions.export import to_csv
from council_tui.predictions.log import PredictionLog
from council_tui.predictions.prediction import Outcome, Prediction, make_prediction, parse_user_score, resolve
from council_tui.predictions.scoring import Audit, Briers, Score, audit, brier

__all__ = [
    "Audit",
    "Briers",
    "Outcome",
    "Prediction",
    "PredictionLog",
    "Score",
    "audit",
    "brier",
    "make_prediction",
    "parse_resolve_by",
    "parse_user_score",
    "resolve",
    "to_csv",
]
