from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from council_tui.common.validation import Invalid
from council_tui.engine.panel.entries import Entry
from council_tui.engine.panel.ranking import Review, ranked, same_model
from council_tui.engine.panel.sheet import Sheet
from council_tui.engine.rubrics import academic_rubric
from council_tui.engine.seats import Seat
from tests.panel.table import KEYS, marks

SHEET = Sheet(academic_rubric(), "A")
SEVENS = dict.fromkeys(KEYS, 7)


@pytest.mark.parametrize(
    "reply",
    [
        {"A": SEVENS, "Z": "ignored"},
        {"Response A": {"Correctness": 7, "CLARITY": "7", "completeness": "7/10", "Academic Depth": 7.0}},
        {"scores": {"response_a": SEVENS}},
        {"a": {"scores": SEVENS, "total": 40}},
        {"A": dict.fromkeys(KEYS, {"score": 7, "why": "so"})},  # noqa: RUF024
    ],
)
def test_a_sheet_is_read_however_its_keys_are_spelt(reply):
    assert SHEET.read(reply)["A"].scores == SEVENS


@pytest.mark.parametrize(
    "score", [11, -1, 70, "70%", "7/100", "good", None, True, float("nan"), [7], 10**400]
)
def test_a_score_is_never_clamped_or_guessed(score):
    with pytest.raises(Invalid, match='"clarity" of "A" is not a number from 0 to 10'):
        SHEET.read({"A": marks(7) | {"clarity": score}})


def test_a_missing_label_or_criterion_is_named():
    with pytest.raises(Invalid, match='under "B"'):
        Sheet(academic_rubric(), "AB").read({"A": SEVENS})
    with pytest.raises(Invalid, match='"clarity" of "A" is missing'):
        SHEET.read({"A": {"correctness": 7}})


def test_one_model_is_known_under_two_hosts_spellings():
    here, there = Seat("anthropic", "claude-sonnet-4-6"), Seat("openrouter", "anthropic/claude-sonnet-4.6")
    assert same_model(here, there)
    assert not same_model(Seat("openai", "gpt-5.4"), Seat("openai", "gpt-5.4-mini"))


@given(st.lists(st.tuples(st.integers(0, 10), st.integers(0, 10)), min_size=1, max_size=6))
def test_one_answer_outranks_another_only_if_it_never_scored_lower(passes):
    scores = dict(zip("ABCDEF", passes, strict=False))
    seats = {label: SimpleNamespace(pid=label, name=label, seat=Seat("x", label)) for label in scores}
    entries = [Entry(label, SimpleNamespace(who=who, ending=None), "") for label, who in seats.items()]
    reviews = {
        label: [Review("j", "j", round, {"x": score}, score, "", False) for round, score in enumerate(own, 1)]
        for label, own in scores.items()
    }
    ranking, _ = ranked(entries, reviews)

    assert sorted(each.label for each in ranking) == list(scores)
    for one in ranking:
        mine = scores[one.label]
        assert one.total == sum(mine) / 2
        assert one.rank == 1 + sum(other.rank < one.rank for other in ranking)
        for theirs in (scores[other.label] for other in ranking if other.rank > one.rank):
            assert mine[0] >= theirs[0] and mine[1] >= theirs[1] and mine != theirs
    if all(first == second for first, second in passes):
        assert len({each.rank for each in ranking}) == len(set(passes))
