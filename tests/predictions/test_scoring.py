from dataclasses import replace
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from council_tui.common.errors import UsageError
from council_tui.predictions import Score, audit, brier, make_prediction, parse_user_score, resolve
from tests.predictions.samples import MODELS, TODAY, Oracle, prediction, result

SCORES = st.lists(st.integers(0, 100), min_size=3, max_size=5)


@pytest.mark.parametrize(("outcome", "expected", "edge"), [("no", 0.0064, 0.2436), ("yes", 0.8464, -0.5964)])
def test_the_outcome_is_about_the_claim_and_not_the_recommendation(outcome, expected, edge):
    doubted = prediction(scores=(4, 6, 8, 10, 12), outcome=outcome, recommendation="kill")
    assert brier(doubted).council == expected
    scored = audit([doubted]).council
    assert (scored.n, scored.brier, scored.edge_vs_random) == (1, expected, edge)


def test_each_forecaster_is_scored_on_their_own_probability():
    briers = brier(prediction(scores=(10, 50, 90), outcome="yes", oracle=Oracle(70), user_score=0))
    assert (briers.council, briers.oracle, briers.user) == (0.25, 0.09, 1)
    assert briers.voices == {"founder/yc-partner": 0.81, "founder/vc-skeptic": 0.25, "founder/lawyer": 0.01}


@pytest.mark.parametrize("outcome", [None, "void"])
def test_open_and_void_predictions_are_not_scored(outcome):
    assert brier(prediction(outcome=outcome)) is None
    assert audit([prediction(outcome=outcome)]).council == Score(0, None, None)


def test_an_inconsistent_voice_is_left_out():
    verdict = result((7, 70, 80, 90))
    verdict.voices[0].inconsistent = True
    made = make_prediction(verdict)
    assert ([voice.score for voice in made.voices], made.council_score) == ([70, 80, 90], 80)


@pytest.mark.parametrize(
    ("given", "expected"),
    [(None, date(2033, 2, 28)), ("2d", date(2032, 3, 2)), (datetime(2032, 5, 1, 9), date(2032, 5, 1))],
)
def test_the_date_counts_from_the_verdict_and_defaults_to_a_year(given, expected):
    assert make_prediction(result(computed_at="2032-02-29T12:00"), resolve_by=given).resolve_by == expected


@pytest.mark.parametrize("score", [-1, 101, float("nan"), True])
def test_a_score_out_of_range_is_refused_and_never_clamped(score):
    with pytest.raises(UsageError, match="from 0 to 100"):
        make_prediction(result(), user_score=score)


def test_a_recommendation_is_not_an_outcome():
    with pytest.raises(UsageError, match="yes, no or void"):
        resolve(prediction(), "go")


def test_the_oracle_and_the_user_meet_the_council_on_the_same_predictions():
    scores = audit(
        [
            prediction("a", (90, 90, 90), "yes", oracle=Oracle(80)),
            prediction("b", (90, 90, 90), "no", user_score=50),
        ]
    )
    assert (scores.council.n, scores.council.brier) == (2, 0.41)
    assert (scores.oracle.n, scores.oracle.brier, scores.council_with_oracle.brier) == (1, 0.04, 0.01)
    assert (scores.user.n, scores.user.edge_vs_random, scores.council_with_user.brier) == (1, 0, 0.81)


def test_a_model_with_two_voices_in_a_prediction_counts_it_once():
    model = audit([prediction(scores=(100, 50, 50, 0, 50), outcome="yes")]).models[MODELS[0]]
    assert (model.n, model.brier) == (1, 0.5)


def test_voices_are_ranked_best_first_and_kept_apart_by_domain():
    scores = audit([prediction("a", (20, 90), "yes"), prediction("b", (60,), "yes", domain="career")])
    assert list(scores.voices) == ["founder/vc-skeptic", "career/yc-partner", "founder/yc-partner"]


def test_windows_go_by_the_day_of_resolution_which_a_correction_keeps():
    history = [resolve(prediction(outcome="yes", ago=ago), "no") for ago in (0, 30, 31, 90, 91)]
    assert [audit(history, days=days, today=TODAY).council.n for days in (30, 90, None)] == [2, 4, 5]


def test_calibration_sets_what_was_said_against_what_came_true():
    history = [prediction("a", (said,), outcome) for said, outcome in [(0, "no"), (80, "no"), (100, "yes")]]
    bands = [(band.low, band.n, band.said, band.came_true) for band in audit(history).council.calibration]
    assert bands == [(0, 1, 0, 0), (80, 2, 90, 50)]


@given(SCORES)
def test_the_opposite_scores_on_the_opposite_outcome_do_equally_well(scores):
    one, other = prediction("a", scores, "yes"), prediction("a", [100 - score for score in scores], "no")
    assert brier(one).council == pytest.approx(brier(other).council)


@given(st.lists(st.tuples(SCORES, st.sampled_from(["yes", "no"])), min_size=1, max_size=8))
def test_an_audit_is_the_mean_of_its_predictions(cases):
    history = [replace(prediction("a", scores), outcome=outcome) for scores, outcome in cases]
    errors = [(sum(scores) / len(scores) / 100 - (outcome == "yes")) ** 2 for scores, outcome in cases]
    council = audit(history).council
    assert council.brier == pytest.approx(sum(errors) / len(errors), abs=1e-9)
    assert sum(band.n for band in council.calibration) == council.n == len(cases)


@pytest.mark.parametrize(("typed", "score"), [("70", 70), (" 70 % ", 70), ("0", 0), ("0,5%", 0.5)])
def test_a_users_probability_is_read_as_typed(typed, score):
    assert parse_user_score(typed) == score


@pytest.mark.parametrize(
    ("typed", "cause"), [("0.7", "70% or 0.7%"), ("nan", "0 to 100"), ("110", "0 to 100")]
)
def test_an_unclear_probability_is_refused(typed, cause):
    with pytest.raises(UsageError, match=cause):
        parse_user_score(typed)
