import csv
import io
import json
from argparse import Namespace
from datetime import date, timedelta

import pytest

from council_tui.cli.predictions import run
from council_tui.common.errors import StorageError, UsageError
from council_tui.predictions import to_csv
from tests.predictions.samples import Oracle, prediction, write_log


@pytest.fixture
def council(capsys):
    def command(action, **options):
        assert run(Namespace(**{"action": action, "json": False, "output": None} | options)) == 0
        return capsys.readouterr()

    return command


@pytest.fixture
def doubted(log):
    log.record(prediction("abc12345", (4, 6, 8, 10, 12), claim="It [b]ships\x1b[2J\nsoon", oracle=Oracle(20)))


def test_with_no_log_every_command_still_answers(council):
    assert "--mode decision" in council("list").out
    assert "--mode decision" in council("report").out
    assert json.loads(council("list", json=True).out) == []
    nothing = {"n": 0, "brier": None, "edge_vs_random": None}
    report = json.loads(council("report", json=True).out)
    assert (report["council"], report["oracle"], report["voices"]) == (nothing, nothing, {})


def test_resolving_repeats_the_claim_and_the_report_scores_it(council, doubted):
    said = council("resolve", id="abc", outcome="no").out
    assert said == "It [b]ships[2J soon\nResolved: proved false.\nThe council said 8 in 100: Brier 0.0064.\n"
    report = json.loads(council("report", json=True).out)
    assert report["council"] == {"n": 1, "brier": 0.0064, "edge_vs_random": 0.2436}
    assert report["oracle"] == {"n": 1, "brier": 0.04, "edge_vs_random": 0.21}
    assert report["voices"]["founder/yc-partner"] == {"n": 1, "brier": 0.0016, "edge_vs_random": 0.2484}
    text = council("report").out
    assert "Council 0.0064 +0.2436 1" in " ".join(text.split())
    assert "only 1 prediction scored, the order means little" in text


def test_a_correction_says_what_it_replaced(council, doubted):
    council("resolve", id="abc", outcome="no")
    assert "Corrected from no: came true." in council("resolve", id="abc", outcome="yes").out
    assert json.loads(council("list", json=True).out)[0]["brier"]["council"] == 0.8464


def test_the_report_has_each_window(council, log, doubted):
    log.resolve("abc", "no", on=date.today() - timedelta(60))
    windows = json.loads(council("report", json=True).out)["windows"]
    assert {name: window["council"]["n"] for name, window in windows.items()} == {"30d": 0, "90d": 1}


def test_the_list_puts_the_most_urgent_first_under_ids_that_tell_them_apart(council, log):
    dated = [prediction("samestart-1x", outcome="yes"), prediction("samestart-2x", due_in=9)]
    write_log(log.path, [*dated, prediction("samestart-3x", due_in=-9)])
    ids = [line.split()[0] for line in council("list").out.splitlines()[1:]]
    assert ids == ["samestart-3", "samestart-2", "samestart-1"]


def test_a_warning_stays_out_of_the_json(council, log, doubted):
    log.path.write_text(log.path.read_text() + '{"vers')
    printed = council("list", json=True)
    assert len(json.loads(printed.out)) == 1
    assert printed.err.count("damaged line 2") == 1


def test_export_never_overwrites(council, doubted, tmp_path):
    council("export", output=(path := tmp_path / "out.csv"))
    assert path.read_bytes().decode() == council("export").out
    path.write_text("mine")
    with pytest.raises(UsageError, match="already exists"):
        council("export", output=path)
    assert path.read_text() == "mine"
    with pytest.raises(StorageError, match="Cannot save"):
        council("export", output=tmp_path / "missing" / "out.csv")


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " \n=1", "\t1", "＝1", '=A1&",\n"'])
def test_a_formula_stays_text_in_every_column(text):
    made = prediction(text, (8,), "no", decision=text, claim=text, domain=text, winner=text)
    [row] = csv.DictReader(io.StringIO(to_csv([made])))
    assert {row[name] for name in ("prediction_id", "decision", "claim", "domain", "winner")} == {f"'{text}"}
    assert (row["council_score"], row["council_brier"], row["oracle_brier"]) == ("8.0", "0.0064", "")


def test_a_file_with_accents_is_marked_as_utf_8_for_excel(council, log, tmp_path):
    log.record(prediction(claim="The café pays"))
    council("export", output=(path := tmp_path / "out.csv"))
    assert path.read_bytes() == council("export").out.encode("utf-8-sig")
