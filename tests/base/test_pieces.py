import pytest
from hypothesis import given
from hypothesis import strategies as st

from rangecast.base.pieces import parallel_map, slices


@given(st.integers(0, 50), st.integers(1, 20), st.integers(0, 50))
def test_slices_cover_each_row_once(stop, size, start):
    parts = [range(100)[part] for part in slices(stop, size, start)]
    assert [row for part in parts for row in part] == list(range(start, stop))
    assert all(0 < len(part) <= size for part in parts)


def test_threads_keep_the_order_and_stay_a_few_pieces_ahead(three_threads):
    taken = []
    pieces = (taken.append(number) or number for number in range(100))
    for number, square in enumerate(parallel_map(lambda piece: piece**2, pieces)):
        assert square == number**2
        assert len(taken) <= number + 4
    assert len(taken) == 100


def test_a_fault_in_a_thread_reaches_the_caller(three_threads):
    with pytest.raises(ZeroDivisionError):
        list(parallel_map(lambda piece: 1 / piece, [2, 1, 0]))
