import numpy as np
import pytest

from rangecast.base.errors import InputError
from rangecast.config import load_config
from rangecast.evaluation.evaluate import evaluate
from rangecast.evaluation.settings import EvaluationSettings
from rangecast.ranges.doubts import doubts_about
from tests.known_range import LAT, LON, WARMTH, WEST, KnownSpecies, scattered
from tests.pages import evaluation_of

BELT = np.abs(LAT - 45) < 5
NEAR_EAST = BELT & (LON > 11) & (LON < 20)


def test_the_range_is_the_recorded_habitat_and_not_that_across_a_strait(tmp_path):
    species = KnownSpecies(tmp_path, scattered(WEST))
    chance, row = species.map("distribution"), species.range.row()
    np.testing.assert_array_equal(species.inside, chance >= 0.5)
    # The mean of the poorest 15% of records leaves out 7.5%. The usual overfitting, 0.4 * 20 / 170, takes 2.4% back in,
    # since the niche's log-intensity falls by 1.97 there for each half-width.
    assert species.inside[WEST].mean() == pytest.approx(0.949, abs=0.02) and not species.inside[~WEST].any()
    assert not chance[LON > 11].any() and 0 <= np.nanmin(chance) < np.nanmax(chance) <= 1
    true_km2 = species.stack.mapped("area")[WEST[np.isfinite(WARMTH)]].sum()
    assert row["range_low_km2"] < true_km2 < row["range_high_km2"]
    assert row["records_inside"] == pytest.approx(0.949, abs=0.03)
    assert list(doubts_about(species.range, evaluation_of("A b", maxent=0.9))) == []


def test_the_range_spreads_through_habitat_but_does_not_jump_a_desert(tmp_path):
    records, desert, beyond = scattered(NEAR_EAST, 30), (LON > 20) & (LON < 24), BELT & (LON > 24) & (LON < 26)
    assert KnownSpecies(tmp_path / "open", records).inside[beyond].mean() > 0.5
    assert not KnownSpecies(tmp_path / "shut", records, np.where(desert, 35, WARMTH)).inside[beyond].any()


def test_the_range_stops_sooner_where_others_were_recorded_and_it_was_not(tmp_path):
    records, beyond = scattered(NEAR_EAST, 30), BELT & (LON > 22)
    visited = scattered(beyond, 1500) | scattered(NEAR_EAST, 30, seed=1)
    alone = KnownSpecies(tmp_path / "alone", records)
    among = KnownSpecies(tmp_path / "among", records, recorded=np.column_stack([LON[visited], LAT[visited]]))
    assert among.inside[NEAR_EAST].mean() > 0.95
    assert among.inside[beyond].sum() < alone.inside[beyond].sum() / 2


def test_stray_records_add_little(tmp_path):
    records, strays = scattered(WEST, 300), scattered((LON > 11), 12)
    clean, dirty = (KnownSpecies(tmp_path / name, rows) for name, rows in {"a": records, "b": records | strays}.items())
    assert dirty.range.km2 == pytest.approx(clean.range.km2, rel=0.25)


def test_a_distant_population_leaves_the_range_at_home_as_it_is(tmp_path):
    niche = np.abs(LAT - 45) < 2
    warmth, home, away = 17.5 + (WARMTH - 17.5) * 2.5, scattered(niche & (LON < 6), 120), niche & (LON > 44)
    alone = KnownSpecies(tmp_path / "alone", home, warmth)
    both = KnownSpecies(tmp_path / "both", home | scattered(away, 120, seed=1), warmth)
    assert both.inside[LON < 10].sum() == pytest.approx(alone.inside.sum(), rel=0.1)


def test_a_model_that_rates_most_records_alike_has_no_empty_redrawing(tmp_path):
    plateau = np.where(WEST, 17.5 + (WARMTH - 17.5) / 10, np.where(LON < 10, 35, np.nan)).astype("float32")
    row = KnownSpecies(tmp_path, scattered(WEST, 400), plateau).range.row()
    assert 0.5 * row["range_km2"] < row["range_low_km2"] < row["range_km2"]


def test_a_missed_population_and_a_weak_model_are_doubted(tmp_path):
    south = scattered((np.abs(LON - 30) < 1) & (np.abs(LAT - 20) < 0.5), 8)
    species = KnownSpecies(tmp_path, scattered(WEST) | south, threshold=0.5)
    weak, missed = doubts_about(species.range, evaluation_of("A b", maxent=0.6))
    assert weak == "a weak model (AUC 0.60)"
    assert missed.startswith("the range misses a population of 8 records near 20.")
    assert species.range.records_inside == 1 - species.range.omission == pytest.approx(150 / 158)


@pytest.mark.parametrize("rule", ["max_sss", "p10"])
def test_a_named_rule_cuts_at_the_summary_s_threshold(tmp_path, rule):
    species = KnownSpecies(tmp_path, scattered(WEST), threshold=rule, reach_km=None)
    threshold = evaluate(species.model, species.sample, EvaluationSettings(), 0).scores["niche"].thresholds[rule]
    assert species.range.row()["threshold"] == threshold
    np.testing.assert_array_equal(species.inside, species.map("current") >= threshold)


def test_any_percentile_omits_that_share(tmp_path):
    assert KnownSpecies(tmp_path, scattered(WEST, 400), threshold="p37.5").range.omission == pytest.approx(
        0.375, abs=0.03
    )


@pytest.mark.parametrize("rule", ["p100", "10", 1.5, "best", True])
def test_an_unknown_rule_is_refused(rule):
    with pytest.raises(InputError, match=r"projection\.threshold"):
        load_config({"projection": {"threshold": rule}})
