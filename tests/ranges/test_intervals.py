import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rangecast.base.pieces import slices
from rangecast.ranges.intervals import SAMPLED_CELLS, CellSample, Estimate


@pytest.mark.parametrize(("cells", "tolerance"), [(SAMPLED_CELLS, 1e-9), (300_000, 0.05)])
def test_a_sample_of_cells_gives_the_area_of_any_part(cells, tolerance):
    rng = np.random.default_rng(0)
    chance, area, sample = rng.uniform(0.001, 1, cells), rng.uniform(1, 9, cells), CellSample(rng)
    for rows in slices(cells, 7000):
        sample.offer(rows, chance[rows], area[rows])
    for part in (chance > 0.5, np.arange(cells) < cells / 2):
        assert sample.km2 @ part[sample.rows] == pytest.approx(area @ part, rel=tolerance)


def test_figures_are_rounded_to_their_interval():
    rounded = Estimate(12_345_678, 7_812_345, 18_049_999).columns("range", "km2")
    assert rounded == {"range_km2": 12_300_000, "range_low_km2": 7_800_000, "range_high_km2": 18_000_000}
    assert [*Estimate(-1.234, -17.4, 48.2).columns("change", "percent", -100).values()] == [-1, -17, 48]


def test_a_surviving_range_is_not_rounded_to_an_extinction():
    assert [*Estimate(4321, 0, 220_000).columns("future", "km2").values()] == [4000, 0, 220_000]
    assert [*Estimate(-96.2, -100, 120).columns("change", "percent", -100).values()] == [-96, -100, 120]


@given(st.floats(0, 1e8), st.lists(st.floats(0, 1e8), min_size=1, max_size=30))
def test_an_interval_holds_its_value(value, redrawn):
    middle, low, high = Estimate.of(value, np.array(redrawn)).columns("a", "b").values()
    assert 0 <= low <= middle <= high
