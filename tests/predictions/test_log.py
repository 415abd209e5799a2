import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import given
from hypothesis import strategies as st

from council_tui.common.errors import StorageError, UsageError
from council_tui.predictions import PredictionLog, audit
from tests.predictions.samples import TODAY, Oracle, prediction

SAMPLE = Path(__file__).with_name("version-1.jsonl")
PRELUDE = """
import itertools, sys
from council_tui.predictions import PredictionLog
from tests.predictions.samples import prediction
log = PredictionLog()
"""


def on_disk(log):
    """What a new process would find, which must be what this one believes."""
    contents = PredictionLog(log.path).load()
    assert contents.records == log.load().records
    return contents.records


def start(script):
    command = [sys.executable, "-c", PRELUDE + script]
    return subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, text=True)


def test_a_verdict_is_saved_privately_in_the_data_folder(log, tmp_path):
    made = prediction(claim="é日\u2028\n[/b]", oracle=Oracle(60), user_score=0, winner="A", session_id="s")
    assert log.record(made, TODAY).status == "added"
    assert on_disk(log) == [made]
    assert log.path == tmp_path / "data" / "council-tui" / "predictions.jsonl"
    assert log.path.stat().st_mode & 0o777 == 0o600


def test_the_first_format_still_opens():
    contents = PredictionLog(SAMPLE).load()
    assert contents.warning is None
    assert [(each.outcome, each.resolve_by) for each in contents.records] == [
        ("no", date(2030, 9, 23)),
        (None, date(2031, 1, 1)),
        ("void", date(2030, 9, 23)),
    ]
    scores = audit(contents.records)
    assert (scores.council.brier, scores.oracle.brier, scores.user.brier) == (0.0064, 0.04, 0.09)


def test_a_retry_supersedes_and_keeps_the_users_date_and_probability(log):
    log.record(prediction(user_score=30, session_id="s"), TODAY)
    log.set_date("abc", later := TODAY + timedelta(7))
    assert log.record(prediction(oracle=Oracle(60), user_score=80), TODAY).status == "superseded"
    [kept] = on_disk(log)
    assert (kept.oracle.score, kept.user_score, kept.resolve_by, kept.session_id) == (60, 30, later, "s")


def test_logging_the_same_verdict_again_writes_nothing(log):
    log.record(prediction(), TODAY)
    before = log.path.read_bytes()
    again = log.record(prediction(computed_at="2030-06-02T12:00:00"), TODAY)
    assert (again.status, again.notice, log.path.read_bytes()) == ("unchanged", None, before)


@pytest.mark.parametrize(("state", "fields"), [("due", {"due_in": 0}), ("resolved", {"outcome": "no"})])
def test_scores_are_frozen_once_due_or_resolved(log, state, fields):
    log.record(first := prediction(**fields), TODAY)
    late = log.record(prediction(scores=(1, 2, 3)), TODAY)
    assert late.status == "frozen"
    assert f"already {state}" in late.notice
    assert on_disk(log) == [first]


def test_every_change_appends_and_can_be_undone(log):
    log.record(prediction(), TODAY)
    original = log.path.read_bytes()
    changes = [
        log.resolve("abc", "yes", on=TODAY),
        log.resolve("abc", "no"),
        log.resolve("abc", "void"),
        log.reopen("abc"),
        log.set_date("abc", TODAY),
    ]
    assert [change.after.outcome for change in changes] == ["yes", "no", "void", None, None]
    assert changes[2].after.resolved_on == TODAY
    for change in reversed(changes):
        assert on_disk(log) == [change.after]
        log.undo(change)
    assert on_disk(log) == [prediction()]
    assert log.path.read_bytes().startswith(original)


def test_undo_does_not_overrule_another_app(log):
    log.record(prediction(), TODAY)
    mine = log.resolve("abc", "yes")
    PredictionLog().resolve("abc", "no")
    with pytest.raises(UsageError, match="changed elsewhere"):
        log.undo(mine)
    assert log.find("abc").outcome == "no"


def test_an_id_is_found_by_a_prefix_only_when_that_is_unique(log):
    for key in ("ab12", "ab123", "ac99"):
        log.record(prediction(key), TODAY)
    assert [log.find(typed).prediction_id for typed in ("ab12", " AC ")] == ["ab12", "ac99"]
    for typed, cause in (("ab", "2 ids begin"), ("zz", "No prediction"), ("", "No prediction")):
        with pytest.raises(UsageError, match=cause):
            log.resolve(typed, "yes")


def test_the_due_count_follows_other_apps(log):
    assert log.due_count(TODAY) == 0
    assert not log.path.parent.exists()
    for key, due_in in (("a", -1), ("b", 0), ("c", 1)):
        PredictionLog().record(prediction(key, due_in=due_in), TODAY)
    assert log.due_count(TODAY) == 2
    PredictionLog().resolve("a", "void")
    assert log.due_count(TODAY) == 1


@given(cut=st.integers(0, SAMPLE.stat().st_size))
def test_a_log_cut_at_any_byte_keeps_whole_predictions_and_takes_a_new_one(tmp_path, cut):
    kept = SAMPLE.read_bytes()[:cut]
    (path := tmp_path / f"{cut}.jsonl").write_bytes(kept)
    (log := PredictionLog(path)).record(prediction("new"), TODAY)
    whole = [json.loads(line) for line in SAMPLE.read_bytes().splitlines() if line in kept]
    assert {each.prediction_id for each in on_disk(log)} == {"new", *(one["prediction_id"] for one in whole)}


@pytest.mark.parametrize(
    "edit",
    [
        {"version": 2},
        {"record": "note"},
        {"claim": 5},
        {"voices": []},
        {"voices": "none"},
        {"user_score": "70"},
        {"oracle": {"model": "m", "recommendation": "go", "score": 700}},
        {"resolve_by": "01/02/2031"},
        {"outcome": "maybe", "resolved_on": "2030-01-01"},
    ],
)
def test_a_record_that_cannot_be_used_is_kept_skipped_and_told(log, edit):
    log.record(prediction(), TODAY)
    line = json.dumps(json.loads(log.path.read_text()) | {"prediction_id": "edited"} | edit)
    log.path.write_text(f"{line}\n{log.path.read_text()}")
    log.resolve("abc", "yes")
    assert [each.outcome for each in on_disk(log)] == ["yes"]
    assert ("newer version" if "version" in edit else "damaged line 1") in log.load().warning
    assert line in log.path.read_text()


def test_the_warning_names_what_is_wrong_with_an_edited_line(tmp_path):
    (path := tmp_path / "log").write_text(SAMPLE.read_text().replace("2031-01-01", "1/2/2031"))
    assert "line 9 (1/2/2031 is not a date written YYYY-MM-DD)" in PredictionLog(path).load().warning


def test_a_log_edited_in_notepad_keeps_everything(tmp_path):
    edited = SAMPLE.read_text().replace("invoicing", "café").replace("\n", "\r\n\r\n").rstrip()
    (path := tmp_path / "log").write_bytes(edited.encode("utf-8-sig"))
    (log := PredictionLog(path)).record(prediction("new"), TODAY)
    before = PredictionLog(SAMPLE).load().records
    expected = [replace(each, claim=each.claim.replace("invoicing", "café")) for each in before]
    assert on_disk(log) == [*expected, prediction("new")]
    assert log.load().warning is None


def test_two_apps_at_once_lose_nothing(log):
    writers = [start(f"for n in range(40): log.record(prediction(f'{name}{{n}}'))") for name in "ab"]
    for writer in writers:
        writer.communicate(timeout=60)
    assert (len(on_disk(log)), log.load().warning) == (80, None)


def test_only_one_of_many_threads_adds_a_prediction(log):
    with ThreadPoolExecutor(6) as threads:
        statuses = list(threads.map(lambda _: log.record(prediction(), TODAY).status, range(6)))
    assert sorted(statuses) == ["added"] + ["unchanged"] * 5


def test_a_killed_writer_leaves_all_that_it_confirmed_and_no_lock(log):
    with start("for n in itertools.count(): log.record(prediction(str(n))); print(n, flush=True)") as writer:
        confirmed = [writer.stdout.readline().strip() for _ in range(10)]
        writer.kill()
    log.record(prediction("after"), TODAY)
    assert {each.prediction_id for each in on_disk(log)} >= {*confirmed, "after"}


def test_a_disk_that_fills_in_mid_record_is_reported_and_spoils_nothing(log):
    log.record(prediction("first"), TODAY)
    script = f"""
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, ({log.path.stat().st_size + 100},) * 2)
try: log.record(prediction("second"))
except Exception as error: print(type(error).__name__, error, len(log.load().records))
"""
    said = start(script).communicate(timeout=60)[0]
    assert said.startswith("StorageError Cannot save")
    assert said.endswith("Free some space on that disk. 1\n")
    log.record(prediction("third"), TODAY)
    assert [each.prediction_id for each in on_disk(log)] == ["first", "third"]


def test_a_lock_that_is_never_released_is_reported(log):
    log.record(prediction(), TODAY)
    with FileLock(f"{log.path}.lock"), pytest.raises(StorageError, match="another council"):
        PredictionLog(lock_timeout=0.05).resolve("abc", "yes")


def test_counting_what_is_due_loads_no_heavy_library(log):
    log.record(prediction(), TODAY)
    script = "log.due_count(); print({'pydantic', 'filelock', 'textual', 'httpx'} & set(sys.modules))"
    assert start(script).communicate(timeout=60)[0] == "set()\n"
