"""`council predictions`: list, report, resolve and export, without the screen."""

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from datetime import date

from council_tui.cli.output import output_path, print_row, write_out
from council_tui.common.text import counted, one_line
from council_tui.common.validation import fields_of, to_json
from council_tui.predictions import Audit, Outcome, Prediction, PredictionLog, audit, brier, report, to_csv
from council_tui.predictions.prediction import by_urgency

NONE_YET = 'No predictions yet. Each decision logs one: council ask --mode decision "Should we…?"'


def run(args: Namespace) -> int:
    log = PredictionLog()
    if args.action == "resolve":
        _resolve(log, args.id, args.outcome)
    contents = log.load()
    if contents.warning:
        print(contents.warning, file=sys.stderr)
    match args.action:
        case "list" if args.json:
            print(to_json([_as_object(each) for each in by_urgency(contents.records)]))
        case "list":
            _list(by_urgency(contents.records))
        case "report" if args.json:
            _report_json(contents.records)
        case "report":
            _report(contents.records)
        case "export":
            path = output_path(args.output)
            write_out(to_csv(contents.records, for_file=path is not None), path)
    return 0


def _as_object(prediction: Prediction) -> dict[str, object]:
    worked_out = {"state": prediction.state(), "council_score": prediction.council_score}
    return fields_of(prediction) | worked_out | {"brier": brier(prediction)}


def _list(predictions: Sequence[Prediction]) -> None:
    if not predictions:
        print(NONE_YET)
        return
    id_width = 8
    while len({each.prediction_id[:id_width] for each in predictions}) < len(predictions):
        id_width += 1
    print(f"{'ID':{id_width}}  State  Date        Score   Brier  Claim")
    for each in predictions:
        figure = f"{briers.council:.4f}" if (briers := brier(each)) else "–"
        print_row(
            f"{each.prediction_id[:id_width]:{id_width}}  {each.outcome or each.state():5}  "
            f"{each.resolved_on or each.resolve_by}  {each.council_score:5.0f}  {figure:>6}  "
            f"{one_line(each.claim)}"
        )


def _resolve(log: PredictionLog, prediction_id: str, outcome: Outcome) -> None:
    change = log.resolve(prediction_id, outcome)
    print(one_line(change.after.claim))
    print(report.describe(change))
    if briers := brier(change.after):
        print(f"The council said {change.after.council_score:.4g} in 100: Brier {briers.council:.4f}.")


def _counts(predictions: Sequence[Prediction]) -> dict[str, int]:
    today = date.today()
    counts = Counter(each.outcome or each.state(today) for each in predictions)
    return {name: counts[name] for name in ("open", "due", "yes", "no", "void")}


def _report_json(predictions: Sequence[Prediction]) -> None:
    def as_object(scores: Audit) -> dict[str, object]:
        return fields_of(scores) | {"calibration": scores.council.calibration, "note": report.caution(scores)}

    windows = {
        f"{days}d": as_object(audit(predictions, days=days)) for days in report.WINDOWS.values() if days
    }
    print(to_json(as_object(audit(predictions)) | {"counts": _counts(predictions), "windows": windows}))


def _report(predictions: Sequence[Prediction]) -> None:
    if not predictions:
        print(NONE_YET)
        return
    counts = ", ".join(f"{count:,} {name}" for name, count in _counts(predictions).items())
    print(f"{counted(len(predictions), 'prediction')}: {counts}.")
    audits = {title: audit(predictions, days=days) for title, days in report.WINDOWS.items()}
    if not (ever := audits["All time"]).council.n:
        print("None is scored yet. When you know an outcome: council predictions resolve ID yes|no|void")
        return

    print(report.SCALE)
    width = max(len(line.label) for line in report.standings(ever))
    for title, scores in audits.items():
        print(f"\n{title:{width + 2}}  {report.FIGURES}")
        for line in report.standings(scores):
            print(f"  {line.label:{width}}  {line.figures}" if line.score else line.label)
        if caution := report.caution(scores):
            print(caution)
    print("\nThe council said  Came true       n")
    for band in ever.council.calibration:
        print(f"{f'{band.low}–{band.high}':>16}  {band.came_true:8.0f}%  {band.n:6,}")
