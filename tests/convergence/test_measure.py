import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from council_tui.engine.convergence.measure import THRESHOLD, similarity
from tests.convergence.labelled_pairs import BATCHES, read_pairs

PAIRS = [pair for batch in BATCHES for pair in read_pairs(batch)]
CHOICE = "Postgres or DynamoDB for this new service?"

WORDS = sorted({word for pair in PAIRS for word in pair.a.split()})
texts = st.text(max_size=40) | st.lists(st.sampled_from(WORDS), max_size=10).map(" ".join)
questions = texts | st.sampled_from(sorted({pair.question for pair in PAIRS}))
names = st.from_regex(r"[BDKZ][aiou][bdkz][aiou]x[aou]", fullmatch=True)


def agree(a, b, question=""):
    return similarity(a, b, question) >= THRESHOLD


def test_the_threshold_is_the_inverse_of_the_golden_ratio():
    assert pytest.approx(1) == THRESHOLD * (THRESHOLD + 1)


@pytest.mark.parametrize("batch", BATCHES, ids=lambda batch: batch.stem)
def test_no_labelled_disagreement_converges(batch):
    assert [p for p in read_pairs(batch) if not p.same and agree(p.a, p.b, p.question)] == []


@pytest.mark.parametrize(
    ("pairs", "most_missed"),
    [*(pytest.param(read_pairs(b), 0.2, id=b.stem) for b in BATCHES), pytest.param(PAIRS, 0.08, id="all")],
)
def test_most_labelled_agreement_is_found(pairs, most_missed):
    same = [pair for pair in pairs if pair.same]
    missed = [pair for pair in same if not agree(pair.a, pair.b, pair.question)]
    assert len(missed) <= most_missed * len(same), missed


def test_the_score_rises_as_positions_come_closer():
    others = [
        "Do not use Postgres.",
        "Use DynamoDB for the service.",
        "Use Postgres for the service if writes stay low.",
        "Postgres, because the team knows SQL.",
        "Use Postgres for the service.",
    ]
    scores = [similarity("Use Postgres for the service.", other, CHOICE) for other in others]
    assert scores == sorted(set(scores))
    assert scores[2] < THRESHOLD < scores[3] < scores[4] == 1


@pytest.mark.parametrize("empty", ["", "  \n", "...", "**"])
def test_an_empty_position_agrees_with_nothing(empty):
    assert similarity(empty, empty) == similarity(empty, "Use Postgres.") == 0


def test_an_essay_agrees_only_with_itself():
    essay = " ".join(f"word{index}" for index in range(10_000))
    assert similarity(essay, essay) == 1
    assert 0 < similarity(essay, f"{essay} not") < THRESHOLD


def test_background_before_the_question_does_not_hide_it():
    question = f"{'We sell shoes online. ' * 500}\n{CHOICE} Answer briefly."
    assert agree("Postgres.", "Use Postgres for this new service.", question)


def test_scores_do_not_depend_on_the_hash_seed():
    script = (
        "from council_tui.engine.convergence.measure import similarity\n"
        "from tests.convergence.labelled_pairs import BATCHES, read_pairs\n"
        "print([similarity(p.a, p.b, p.question) for batch in BATCHES for p in read_pairs(batch)])"
    )
    expected = str([similarity(pair.a, pair.b, pair.question) for pair in PAIRS])
    for seed in ("1", "2"):
        environment = os.environ | {"PYTHONHASHSEED": seed}
        printed = subprocess.check_output(
            [sys.executable, "-c", script], env=environment, cwd=BATCHES[0].parents[3], text=True
        )
        assert printed.strip() == expected


@given(texts, texts, questions)
def test_the_score_is_symmetric_and_between_0_and_1(a, b, question):
    assert 0 <= similarity(a, b, question) == similarity(b, a, question) <= 1


@given(st.sampled_from(PAIRS), questions)
def test_a_position_agrees_fully_with_itself_in_bold(pair, question):
    assert similarity(pair.a, pair.a, question) == similarity(pair.a, f"**{pair.a}**", question) == 1


@given(
    st.lists(names, min_size=2, max_size=2, unique=True),
    st.sampled_from(["{} or {}?", "What should we use?", ""]),
)
def test_options_are_told_apart_whatever_they_are_called(options, template):
    one, other = options
    question = template.format(one, other)
    assert agree(f"Use {one}.", f"{one} is the best choice, because it scales.", question)
    for rival in (
        f"Use {other}.",
        f"Do not use {one}.",
        f"Use {one} if it scales.",
        f"Prefer {other} over {one}.",
    ):
        assert not agree(f"Use {one}.", rival, question)


@given(st.integers(-(10**12), 10**12), st.integers(-(10**12), 10**12))
def test_numbers_agree_when_they_are_equal(one, other):
    assert agree(f"{one:,}", f"The answer is {one}.0", "What is the total?")
    assert agree(f"It is {one}.", f"{other}", "What is the total?") == (one == other)


def test_a_number_from_the_question_still_counts_in_a_formula():
    assert not agree("2x + 1", "x + 1", "What is the derivative of x^2 + x?")
