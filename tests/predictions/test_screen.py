import csv
from contextlib import asynccontextmanager
from datetime import timedelta

import pytest
from filelock import FileLock
from textual import events

from council_tui.predictions import PredictionLog
from tests.driving import User
from tests.predictions.host import Host
from tests.predictions.samples import TODAY, Oracle, many, prediction, write_log


@pytest.fixture
def three(log):
    history = [
        prediction("old", outcome="yes", ago=60, claim="Churn halves"),
        prediction("open", claim="Nobody leaves", session_id="talk"),
        prediction("due", (4, 6, 8, 10, 12), due_in=-3, claim="The launch works", oracle=Oracle(20)),
    ]
    write_log(log.path, history)
    return log


@asynccontextmanager
async def view(log, size=(80, 24)):
    async with Host(log).run_test(size=size) as pilot:
        await pilot.pause()
        yield pilot


async def shown(pilot, *keys):
    """The words on the screen after these keys."""
    await pilot.press(*keys)
    await pilot.pause()
    return " ".join(User(pilot).screen.split())


def outcomes():
    return {each.prediction_id: each.outcome for each in PredictionLog().load().records if each.outcome}


async def test_one_key_resolves_the_due_claim_and_another_undoes_it(three):
    async with view(three) as pilot:
        text = await shown(pilot)
        assert text.index("Did this claim come true?") < text.rindex("The launch works")
        assert "Due 3 days ago" in text
        assert "▸ no 2030-06-15 8 0.0064 The launch works" in await shown(pilot, "n")
        assert "Corrected from no: came true." in await shown(pilot, "y")
        assert outcomes() == {"old": "yes", "due": "yes"}
        await pilot.press("u")
        assert outcomes() == {"old": "yes", "due": "no"}
        assert "Nothing to undo" in await shown(pilot, "u", "u")
        assert outcomes() == {"old": "yes"}


async def test_an_outcome_from_an_earlier_visit_can_be_taken_back(three):
    async with view(three) as pilot:
        await pilot.press("end", "r")
        assert outcomes() == {}
        await pilot.press("u")
        assert three.find("old").resolved_on == TODAY - timedelta(60)


@pytest.mark.parametrize(
    ("keys", "resolved"),
    [(["down", "v", "up", "y"], {"open": "void", "due": "yes"}), (["slash", *"nob"], {})],
)
async def test_keys_that_arrive_together_act_in_order(three, keys, resolved):
    async with view(three) as pilot:
        for key in keys:
            pilot.app.post_message(events.Key(key, key if len(key) == 1 else None))
        await pilot.press("f12")
        assert ("1 found" in await shown(pilot)) == (not resolved)
        assert outcomes() == {"old": "yes"} | resolved


async def test_search_narrows_the_list_and_escape_clears_it_before_leaving(three):
    async with view(three) as pilot:
        assert "launch" not in await shown(pilot, "slash", *"NOBODY lea", "enter")
        await pilot.press("y")
        assert outcomes() == {"old": "yes", "open": "yes"}
        assert "Nothing matches" in await shown(pilot, "slash", *"zz", "enter", "n")
        assert "launch" in await shown(pilot, "escape")
        await pilot.press("escape")
        assert pilot.app.dismissed_with == [None]


async def test_filters_show_due_open_and_resolved_apart(three):
    claims = ["The launch works", "Nobody leaves", "Churn halves"]
    async with view(three) as pilot:
        for claim in claims:
            text = await shown(pilot, "right")
            assert [each for each in claims if each in text] == [claim]


async def test_the_date_is_changed_and_a_bad_one_is_explained(three):
    async with view(three) as pilot:
        assert "could mean" in await shown(pilot, "d", *"1/2/2031", "enter")
        assert "Due in 30 days" in await shown(pilot, "ctrl+u", *"30d", "enter")
        assert PredictionLog().find("due").resolve_by == TODAY + timedelta(30)


async def test_a_prediction_opens_its_conversation(three):
    async with view(three) as pilot:
        assert "was not saved" in await shown(pilot, "enter")
        await pilot.press("down", "enter")
        assert pilot.app.dismissed_with == ["talk"]


async def test_scores_follow_a_resolution_and_the_period_and_take_no_outcome(three):
    async with view(three) as pilot:
        text = await shown(pilot, "n", "tab", "y")
        assert "Council 0.0232 +0.2268 2" in text
        assert "Oracle 0.0400 +0.2100 1" in text
        assert "council on those 0.0064 +0.2436 1" in text
        assert "With only 2 predictions" in text
        assert "Council 0.0064 +0.2436 1" in await shown(pilot, "left")
        assert "Calibration: YC Partner" in await shown(pilot, "down", "down", "down")
        assert outcomes() == {"old": "yes", "due": "no"}


async def test_export_saves_every_prediction(three, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with view(three) as pilot:
        await pilot.press("right", "x")
        while "Save to a file" not in await shown(pilot):
            assert pilot.app.workers
        await shown(pilot, "enter")
    with (tmp_path / "predictions.csv").open(newline="") as file:
        assert [row["prediction_id"] for row in csv.DictReader(file)] == ["old", "open", "due"]


async def test_a_change_that_was_not_saved_is_not_shown_as_made(three):
    async with view(PredictionLog(lock_timeout=0)) as pilot:
        with FileLock(f"{three.path}.lock"):
            text = await shown(pilot, "y")
        assert "Cannot save" in text
        assert "▸ due" in text


async def test_a_damaged_line_is_told_and_an_unreadable_log_is_not_called_empty(three):
    three.path.write_text(three.path.read_text() + "{")
    async with view(three) as pilot:
        assert "damaged line 5" in await shown(pilot)
    three.path.write_text(three.path.read_text(), encoding="utf-16")
    async with view(three) as pilot:
        text = await shown(pilot, "y", "tab")
        assert "UTF-16" in text
        assert "No predictions yet" not in text


async def test_markup_stays_text_at_any_size(log):
    odd = "# [/a/b] 日本"
    oracle = Oracle(50, model=odd)
    write_log(log.path, [prediction(outcome="no", claim=odd, decision=odd, winner=odd, oracle=oracle)])
    log.path.write_text(log.path.read_text().replace("YC Partner", "[/b]\\u001b"))
    async with view(log, (160, 48)) as pilot:
        assert (await shown(pilot)).count(odd) == 5
        for size in ((20, 5), (70, 24), (160, 20), (160, 48)):
            await pilot.resize_terminal(*size)
            await pilot.press("tab", "down", "tab")
        assert "Calibration: [/b] ─" in await shown(pilot, "tab", "home", *["down"] * 3)


async def test_a_long_claim_can_be_read_to_its_end(log):
    log.record(prediction(claim="It works " * 100 + "at last"))
    async with view(log) as pilot:
        assert "at last" not in await shown(pilot)
        assert "at last" in await shown(pilot, "space")


@pytest.mark.parametrize(
    ("count", "size", "keys"),
    [
        pytest.param(0, (80, 24), [], id="empty"),
        pytest.param(36, (80, 24), [], id="claims"),
        pytest.param(36, (80, 24), ["tab"], id="scores"),
        pytest.param(1, (80, 24), ["tab"], id="unscored"),
        pytest.param(120, (160, 48), ["y"], id="wide"),
    ],
)
def test_the_view_looks_right(snap_compare, log, count, size, keys):
    write_log(log.path, many(count))
    assert snap_compare(Host(log), terminal_size=size, press=keys)
