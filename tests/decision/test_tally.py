from statistics import pstdev

import pytest
from hypothesis import given
from hypothesis import strategies as st

from council_tui.engine.decision.claim import claim_of, default_claim
from council_tui.engine.decision.tally import agreement, dissents, recommend
from tests.decision.scripts import job_for

SCORES = st.lists(st.integers(0, 100), min_size=3, max_size=16)


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ([4, 6, 8, 10, 12], "kill"),
        ([72, 76, 80, 84, 88], "go"),
        ([38, 46, 55, 64, 72], "wait"),
        ([8, 10, 50, 90, 92], "split"),
        ([65, 65, 65], "go"),
        ([64, 65, 65], "wait"),
        ([40, 40, 40], "wait"),
        ([39, 40, 40], "kill"),
        ([39, 50, 65], "split"),
        ([0, 0, 100, 100, 100, 100], "split"),
        ([0, 0, 100, 100, 100, 100, 100], "go"),
    ],
)
def test_the_recommendation_follows_the_thirds_and_then_the_mean(scores, expected):
    assert recommend(scores) == expected


@given(SCORES)
def test_agreement_is_one_less_the_deviation_over_fifty(scores):
    assert agreement(scores) == pytest.approx(1 - pstdev(scores) / 50)
    assert 0 <= agreement(scores) <= 1


def test_a_dissenter_is_outside_the_councils_band():
    assert [dissents(score, "wait") for score in (39, 40, 64, 65)] == [True, False, False, True]
    assert not dissents(0, "split")


@pytest.mark.parametrize(
    ("decision", "is_choice"),
    [
        ("Postgres or DynamoDB?", True),
        ("Go vs. Rust", True),
        ("Quit or not?", False),
        ("Raise $2M or more?", False),
    ],
)
def test_the_claim_of_a_choice_is_that_its_first_option_proves_better(decision, is_choice):
    assert ("first option" in default_claim(decision)) == is_choice
    assert decision in default_claim(decision)


def test_an_option_whose_name_begins_with_the_others_is_not_taken_for_it():
    claim = "Postgres with Redis is faster."
    assert claim_of(job_for(options=("Postgres with Redis", "Postgres"), claim=claim)) == claim
