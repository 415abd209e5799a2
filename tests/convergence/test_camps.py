from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from council_tui.engine.convergence.camps import camps
from council_tui.engine.convergence.measure import THRESHOLD


def matrix_of(size, agreeing):
    return [
        [
            1.0 if i == j else THRESHOLD if (i, j) in agreeing or (j, i) in agreeing else 0.6
            for j in range(size)
        ]
        for i in range(size)
    ]


def test_no_seats_make_no_camps():
    assert camps([]) == []


def test_a_chain_of_agreement_is_not_one_camp():
    assert camps(matrix_of(3, {(0, 1), (1, 2)})) == [[0, 1], [2]]


def test_the_largest_camp_is_found_even_when_an_earlier_seat_could_split_it():
    assert camps(matrix_of(4, {(0, 1), (1, 2), (1, 3), (2, 3)})) == [[1, 2, 3], [0]]


def test_seats_with_no_position_each_stand_alone():
    assert camps([[0.0, 0.0], [0.0, 0.0]]) == [[0], [1]]


@given(st.integers(1, 16), st.sets(st.tuples(st.integers(0, 15), st.integers(0, 15)), max_size=120))
def test_camps_are_a_partition_into_agreeing_groups_that_cannot_merge(size, agreeing):
    matrix = matrix_of(size, agreeing)
    found = camps(matrix)

    def agrees(seats):
        return all(matrix[i][j] >= THRESHOLD for i, j in combinations(seats, 2))

    assert sorted(seat for camp in found for seat in camp) == list(range(size))
    assert all(map(agrees, found))
    assert not any(agrees(one + other) for one, other in combinations(found, 2))
    assert found == sorted(found, key=len, reverse=True)
