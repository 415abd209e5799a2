"""Logs as version 1 wrote them, whole and damaged. Every later version must open these."""

import json
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from council_tui.common.paths import data_dir
from council_tui.sessions.desk import Desk, Leftovers
from council_tui.sessions.export import as_json, as_markdown
from council_tui.sessions.loading import NoConversation, load_session
from council_tui.ui.modes import view_of

STORED = Path(__file__).parent / "version-1"
SAYS = {
    "roundtable": "Crème brûlée can wait.",
    "conductor": "Pears are sweeter.",
    "debate": "converged in round 2",
    "panel": "36 of 40",
    "decision": "Mean score 69/100",
}
LOGS = {mode: (STORED / f"{mode}.jsonl").read_bytes() for mode in SAYS}


@pytest.fixture
def load(tmp_path):
    def load(data):
        (path := tmp_path / "log.jsonl").write_bytes(data)
        return load_session(path)

    return load


def finished_in(lines):
    records = map(json.loads, lines)
    return sorted(each["text"] for each in records if each["event"] == "participant_turn_done")


def assert_usable(session, finished):
    [exchange] = session.transcript.exchanges
    assert sorted(turn.text for turn in exchange.turns.values() if turn.ok) == finished
    assert not exchange.running and not any(turn.running for turn in exchange.turns.values())
    assert exchange.job.question in as_markdown(session.transcript) and as_json(session.transcript)
    view = view_of(exchange.job.mode)
    assert all(view.scene(exchange, page + 1).cards for page in range(view.pages(exchange)))


@pytest.mark.parametrize("mode", LOGS)
def test_a_stored_log_opens(load, mode):
    session = load(LOGS[mode])
    assert session.warning is None and session.last_run.done.status == "ok"
    assert session.transcript.cost_usd == session.last_run.done.cost_usd > 0
    assert SAYS[mode] in as_markdown(session.transcript)


def test_a_stored_log_keeps_its_name_and_its_document(load):
    session = load(LOGS["roundtable"])
    assert session.title == "Fruit for the winter"
    assert session.last_run.job.documents[0].pages == ("In a cool shed, russets keep until March.",)


def test_a_stored_prompt_is_taken_over_even_with_the_end_of_an_older_one_behind_it():
    (data_dir() / "desks").mkdir(parents=True)
    with Path(shutil.copy(STORED / "desk.json", data_dir() / "desks")).open("a") as file:
        file.write('er", "running": ""}')
    desk = Desk(pytest.fail)
    assert desk.take_over() == Leftovers("And in\nwinter?", "2c71bfaa951a")
    desk.close()


@settings(max_examples=200)
@given(st.sampled_from([*LOGS]), st.data())
def test_a_log_cut_at_any_byte_keeps_every_whole_record(load, mode, data):
    log = LOGS[mode]
    cut = data.draw(st.integers(0, len(log)))
    *whole, last = log[: cut + log.startswith(b"\n", cut)].split(b"\n")
    if not any(b'"council_started"' in line for line in whole):
        with pytest.raises(NoConversation):
            load(log[:cut])
        return
    session = load(log[:cut])
    assert_usable(session, finished_in(whole))
    assert bool(session.warning) == bool(last)
    assert session.interrupted == (not any(b'"event": "done"' in line for line in whole))


@pytest.mark.parametrize("mode", LOGS)
def test_a_damaged_record_costs_no_other_answer(load, mode):
    lines = LOGS[mode].splitlines()
    for at, line in enumerate(lines):
        session = load(b"\n".join([*lines[:at], line[:30], *lines[at + 1 :]]))
        assert_usable(session, finished_in(lines[:at] + lines[at + 1 :]))
        assert f"line {at + 1} " in session.warning


@settings(max_examples=200)
@given(st.sampled_from([*LOGS]), st.data(), st.sampled_from([None, "x", -1, 1.5, [], [1], {}, {"a": 1}]))
def test_a_wrong_value_in_one_question_leaves_the_next_whole(load, mode, data, wrong):
    records = [*map(json.loads, LOGS[mode].splitlines())]
    record = data.draw(st.sampled_from(records))
    record[data.draw(st.sampled_from([*record]))] = wrong
    other = "panel" if mode == "debate" else "debate"
    session = load("".join(f"{json.dumps(each)}\n" for each in records).encode() + LOGS[other])
    assert SAYS[other] in as_markdown(session.transcript)


@pytest.mark.parametrize(
    ("mode", "event", "pattern", "wrong"),
    [
        ("conductor", "participant_turn_done", r'"total": [\d.]+', '"total": NaN'),
        ("debate", "round_done", r'"similarity": [\d.]+', '"similarity": 1e999'),
        ("debate", "round_done", r'"similarity": [\d.]+', '"similarity": 17'),
        ("debate", "council_started", '"pid": "p2"', '"pid": "p9"'),
        ("debate", "council_started", '"mode": "debate"', '"mode": "decision"'),
        ("panel", "round_done", '"clarity": "Clarity"', '"clarify": "Clarity"'),
        ("debate", "round_done", r'"rounds": \[', '"rounds": [], "old": ['),
        ("decision", "round_done", '"recommendation": "go"', '"recommendation": "yes"'),
        ("decision", "round_done", r'"agreement_score": [\d.]+', '"agreement_score": null'),
        ("decision", "round_done", r'"score": \d+', '"score": -800'),
    ],
)
def test_a_record_that_is_json_and_makes_no_sense_is_skipped(load, mode, event, pattern, wrong):
    lines = LOGS[mode].decode().splitlines()
    at = next(at for at, line in enumerate(lines) if f'"event": "{event}"' in line)
    others = lines[:at] + lines[at + 1 :]
    lines[at] = re.sub(pattern, wrong, lines[at])
    session = load("\n".join(lines).encode())
    assert f"line {at + 1} " in session.warning
    assert_usable(session, finished_in(others))


def test_an_absurd_cost_is_shown_as_it_is(load):
    session = load(LOGS["conductor"].replace(b'"cost_usd": 0.0,', b'"cost_usd": 1e30,'))
    assert f"Total: ${2 * 10**30:,}.00" in as_markdown(session.transcript)


def test_escape_sequences_in_a_log_reach_no_terminal(load):
    session = load(LOGS["conductor"].replace(b"Pears", rb"\u001b[2J\u009b\ud83dPears"))
    assert "[2J\ufffdPears" in as_markdown(session.transcript)
    assert "\x1b" not in as_markdown(session.transcript)
