import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rangecast.base.sphere import to_space
from rangecast.ranges.coverage import measure_coverage, populations


def patch(count, east=0.0, seed=0):
    return np.random.default_rng(seed).uniform(-2, 2, (count, 2)) + np.array([east, 0])


def coverage(lon_lat):
    return np.array(measure_coverage(lon_lat, np.ones(len(lon_lat))))


def test_populations_are_parted_at_wide_gaps_and_strays_go_with_the_largest():
    lon_lat = np.vstack([patch(60), patch(30, 20), patch(10, 60), [[-90, 0]]])
    found = populations(to_space(lon_lat), np.ones(101))
    assert [sorted(rows) for rows in found] == [[*range(60), 100], [*range(60, 90)], [*range(90, 100)]]
    assert len(populations(to_space(patch(200)), np.ones(200))) == 1


def test_a_second_population_changes_nothing_in_the_first():
    np.testing.assert_allclose(coverage(np.vstack([patch(80), patch(40, 70, 1)]))[:, :80], coverage(patch(80)))


@pytest.mark.parametrize("visits", [2, 10])
def test_further_visits_beside_each_site_leave_the_gaps_as_they_are(visits):
    sites = patch(30)
    beside = np.repeat(sites, visits, axis=0) + np.random.default_rng(1).uniform(-0.008, 0.008, (30 * visits, 2))
    assert coverage(beside)[0].mean() == pytest.approx(coverage(sites)[0].mean(), rel=0.05)


@given(st.lists(st.tuples(st.integers(-170, 170), st.integers(-9, 9)), min_size=2, max_size=40, unique=True))
def test_any_records_have_a_gap_and_a_district(places):
    gap_km, districts = coverage(np.array(places, float))
    assert np.isfinite(gap_km).all() and (gap_km > 0).all() and (districts > 0.99).all()
