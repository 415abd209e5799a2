from dataclasses import replace
from datetime import date

import pytest

from council_tui.engine.seats import Seat
from council_tui.predictions import PredictionLog
from council_tui.predictions.recorder import PredictionRecorder
from tests.decision.scripts import job_for, oracle, playing, voice

ORACLE = Seat.parse("ollama/m1")


@pytest.fixture
def log(server, council):
    server.script("m1", playing(70, 80, 90, 80, voice(8, "for"), as_oracle=oracle("go", 75)))
    log = PredictionLog()
    council.listeners.append(PredictionRecorder(log, council, lambda: "session-1"))
    return log


async def test_a_verdict_is_logged_with_its_date_and_the_users_score_less_inconsistent_voices(council, log):
    job = job_for(resolve_by=date(2999, 1, 1), user_score=30)
    await council.ask(job)
    [logged] = PredictionLog().load().records
    assert (logged.prediction_id, logged.session_id) == (job.id, "session-1")
    assert (logged.resolve_by, logged.user_score, logged.council_score) == (date(2999, 1, 1), 30, 80)


async def test_an_oracle_added_later_supersedes_the_prediction(council, log):
    await council.ask(job := job_for())
    await council.ask(replace(job, oracle=ORACLE))
    [logged] = log.load().records
    assert logged.oracle.score == 75


async def test_a_resolved_prediction_is_frozen_and_the_user_is_told(council, log):
    await council.ask(job := job_for())
    log.resolve(job.id, "yes")
    await council.ask(replace(job, oracle=ORACLE))
    assert log.find(job.id).oracle is None
    assert "already resolved" in council.transcript.exchanges[0].notices[-1]


async def test_a_verdict_that_cannot_be_logged_stands_and_says_so(council, log):
    log.path.mkdir(parents=True)
    done = await council.ask(job_for())
    assert (done.status, done.result.recommendation) == ("ok", "go")
    assert "was not logged" in council.transcript.exchanges[0].notices[-1]


async def test_other_modes_and_runs_with_no_verdict_log_nothing(server, council, log):
    server.script("m1", "No JSON here.")
    assert (await council.ask(job_for())).status == "failed"
    assert (await council.ask(replace(job_for(), mode="roundtable"))).status == "ok"
    assert not log.path.exists()
