import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rangecast.base.errors import InputError
from rangecast.records.centroids import at_centroid
from rangecast.records.fates import read_fates, tabulate_fates, write_fates
from rangecast.records.kept import read_presences
from rangecast.records.outliers import at_home, far_outliers
from rangecast.records.rules import KEPT
from rangecast.records.settings import Filters
from rangecast.records.thinning import cell_order, thin

NAME = "Fictus primus"


def at(places, name=NAME, **cells):
    return [{"species": name, "lon": x, "lat": y, **cells} for x, y in np.asarray(places).tolist()]


def cloud(lon, lat, count, spread=3.0, seed=0):
    return np.random.default_rng(seed).normal((lon, lat), spread, (count, 2))


GOOD = at([(10.31, 50.27), (11.31, 51.27), (12.31, 52.27)])


@pytest.mark.parametrize(
    ("cells", "settings", "rule"),
    [
        ({"taxonRank": "GENUS"}, {}, "above_species"),
        ({"taxonRank": "SUBSPECIES"}, {}, None),
        ({"occurrenceStatus": "ABSENT"}, {}, "absence"),
        ({"presence": "0"}, {}, "absence"),
        ({"individualCount": "0"}, {}, "absence"),
        ({"individualCount": "0", "basisOfRecord": "PRESERVED_SPECIMEN"}, {}, None),
        ({"basisOfRecord": "FossilSpecimen", "year": "1800"}, {}, "fossil"),
        ({"basisOfRecord": "FOSSIL_SPECIMEN"}, {"skip": "fossil"}, None),
        ({"basisOfRecord": "LIVING_SPECIMEN"}, {}, "captive"),
        ({"captive_cultivated": "true"}, {}, "captive"),
        ({"quality_grade": "needs_id"}, {}, "unconfirmed"),
        ({"FirstResPLv2Score": "0,84"}, {"min_identification_score": 0.85}, "low_score"),
        ({"score": "0.85"}, {"min_identification_score": 0.85}, None),
        ({"Occurrence": "0"}, {}, "absence"),
        ({"year": "1899"}, {}, "too_old"),
        ({"year": "1900"}, {}, None),
        ({"year": "1899"}, {"min_year": None}, None),
        *(({"date": date}, {}, "too_old") for date in ("31/01/1899", "1899-01-31T12:00+0200", "18990131", "Jan 1899")),
        ({"date": "18264"}, {"min_year": 1951}, "too_old"),  # 1 January 1950 in a spreadsheet
        ({"date": "18264"}, {"min_year": 1950}, None),
        ({"lon": "NA"}, {}, "no_coordinates"),
        ({"lon": "near the hut"}, {}, "invalid_coordinates"),
        ({"lat": "91"}, {}, "invalid_coordinates"),
        ({"lon": "0", "lat": "0"}, {}, "zero_coordinates"),
        ({"issue": "COORDINATE_ROUNDED;PRESUMED_NEGATED_LATITUDE"}, {}, "geospatial_issue"),
        ({"issue": "COORDINATE_ROUNDED;TAXON_MATCH_FUZZY"}, {}, None),
        ({"coordinates_obscured": "true"}, {}, "obscured"),
        ({"coordinateUncertaintyInMeters": "25,000"}, {}, "uncertain"),
        ({"positional_accuracy": "10000"}, {}, None),
        ({"lon": "14.3"}, {}, None),
        ({"lon": "14.3"}, {"min_decimals": 2}, "few_decimals"),
        ({"lon": "2", "lat": "46"}, {}, "centroid"),  # France
        ({"distanceFromCentroidInMeters": "12"}, {}, "centroid"),
        ({"lon": "-21.5"}, {}, "off_layers"),
        ({"lon": "10.31", "lat": "50.27"}, {}, "duplicate"),
        ({"lon": "10.32", "lat": "50.27"}, {}, "same_cell"),
    ],
)
def test_a_record_counts_under_the_first_rule_that_it_fails(cleaned, cells, settings, rule):
    rows = [{key: str(value) for key, value in row.items()} for row in [*GOOD, *at([(14.31, 53.27)])]]
    rows[-1] |= cells
    expected = {"read": 4, rule: 1, "kept": 3} if rule else {"read": 4, "kept": 4}
    assert cleaned(rows, **settings).tally == {NAME: expected}


def test_a_rule_without_its_column_is_skipped_and_reported(cleaned):
    result = cleaned(GOOD, GOOD[:1] + at([(5.5, 45.5)], year=2001), drop_undated=True)
    assert result.tally[NAME] == {"read": 5, "undated": 1, "kept": 4}
    assert result.provenance.skipped["undated"] == "no column for it in records 0.csv"
    assert result.provenance.skipped["fossil"] == "no column for it in records 0.csv, records 1.csv"


def test_dates_without_a_century_are_noted(cleaned):
    assert "'31/01/24'" in cleaned(at([(1.5, 2.5)], date="31/01/24")).provenance.notes[0]


def test_only_optional_rules_can_be_skipped():
    with pytest.raises(ValueError, match="choose from"):
        Filters(skip=["off_layers"])


def test_thinning_keeps_each_cell_s_count_and_every_record_s_fate(cleaned, world, tmp_path):
    result = cleaned(GOOD + at([(10.4, 50.4), (10.4, 50.4), (10.6, 50.6), (-30, 50)]))
    result.kept.write_parquet(tmp_path / "kept.parquet")
    (presences,) = read_presences(tmp_path / "kept.parquet", world, NAME)
    assert presences.places.xy.tolist() == [[12.5, 52.5], [11.5, 51.5], [10.5, 50.5]]
    assert presences.count.tolist() == [1, 1, 3]
    write_fates(tmp_path / "fates.parquet", result.fates)
    assert read_fates(tmp_path / "fates.parquet", NAME).filter(rule="off_layers").select("x", "y").rows() == [(-30, 50)]


def test_each_record_keeps_its_id_year_and_count_in_any_order_of_the_files_rows(cleaned):
    header, first = "gbifID,species,x,y,eventDate,individualCount\n", "species,x,y\nA b,12.5,50.5\n"
    rows = ["7,A b,10.4,50.4,3/5/1988,2", "8,A b,10.4,50.4,,", "x9,A b,11.5,50.5,2001-02-03,0", "10,A b,10.4,50.4,,"]
    fates, again = (
        tabulate_fates(cleaned(first, header + "\n".join(order)).fates["A b"]) for order in (rows, rows[::-1])
    )
    assert fates.equals(again)
    found = {id: rest for id, *rest in fates.select("id", "x", "year", "individuals", "file").rows()}
    assert found == {
        None: [12.5, None, None, 1],
        "7": [10.4, 1988, 2, 2],
        "8": [10.4, None, None, 2],
        "x9": [11.5, 2001, 0, 2],
        "10": [10.4, None, None, 2],
    }
    assert fates.filter(rule="absence")["id"].to_list() == ["x9"]


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 3)), min_size=1))
def test_thinning_agrees_with_counting_by_hand(points):
    xy = np.array(points) / 10
    sites, fate = xy[:, 0].astype(int), np.full(len(xy), KEPT, np.uint8)
    order = cell_order(xy, sites, fate, 4, np.zeros(len(xy), np.uint32))
    counts = thin(xy[order], sites[order], fate, unique=True)
    expected = [sum(x // 10 == site for x, _ in set(points)) for site in sorted(set(sites))]
    assert counts.tolist() == expected
    assert sites[order][fate == KEPT].tolist() == sorted(set(sites))


def test_scattered_zoos_are_outliers_however_many_specimens_they_hold():
    zoos = np.array([(-122.4, 37.8), (-119.6, 34.4), (-106.4, 31.8), (37.5, 55.5)] + [(-106.66, 35.08)] * 50)
    found = far_outliers(np.r_[cloud(15, 2, 200), zoos], 3000)
    assert found.tolist() == [False] * 200 + [True] * len(zoos)


@pytest.mark.parametrize(
    "other",
    [cloud(-100, 40, 5, 0.3), cloud(-100, 40, 20, 8), np.array([(45, 2), (70, 2), (95, 2)])],
    ids=["a small colony", "a thinly recorded continent", "a chain of single records"],
)
def test_disjunct_populations_stay(other):
    assert not far_outliers(np.r_[cloud(15, 2, 2000), other], 3000).any()


def test_a_few_far_places_stay_only_together_and_in_the_usual_environment():
    far = np.array([(-100, 40), (-105, 42), (-110, 38), (-102, 45), (130, -25), (130, -25), (130, -25)])
    warmth, usual = np.array([[20], [22], [24], [5], [22], [22], [22]]), np.array([[18], [26]])
    assert at_home(far, warmth, usual, 3000).tolist() == [True] * 3 + [False] * 4
    assert not at_home(far, warmth - 10, usual, 3000).any()


def test_a_range_across_the_antimeridian_has_no_outliers():
    assert not far_outliers(np.r_[cloud(172, 60, 100, 2), [(-178, 61)]], 3000).any()


@pytest.mark.parametrize(("cell", "origin"), [(1 / 120, 0.5), (1 / 12, 0.5), (1, 0), (0.1, 0)])
def test_gridded_records_are_not_taken_for_centroids(cell, origin):
    steps = (np.arange(-3, 4) + origin) * cell
    assert not at_centroid(np.array([(2 + east, 46 + north) for east in steps for north in steps]).round(5)).any()


def test_swapped_axes_are_named(cleaned):
    places = cloud(5, 41, 60, 1.5)  # swapped, some still lie on land
    assert cleaned(at(places)).status[NAME] == "ok"
    with pytest.raises(InputError, match="latitude and longitude seem to be swapped"):
        cleaned(at(places[:, ::-1]))
    with pytest.raises(InputError, match="swapped"):
        cleaned(at(cloud(40, -110, 30)))
    mixed = cleaned(at(cloud(5, 50, 400)) + at(cloud(50, 5, 20), "Fictus versus"))
    assert mixed.status == {NAME: "ok", "Fictus versus": "latitude and longitude seem to be swapped"}


def test_records_just_off_a_coast_are_not_taken_for_swapped_ones(cleaned):
    assert cleaned(at([(40.1, lat + 0.5) for lat in range(10)] + [(39.9, 1.5), (39.9, 2.5)])).status[NAME] == "ok"


def test_projected_coordinates_need_their_system(cleaned):
    rows = at([(700_000, 6_600_000), (900_000, 6_900_000)])
    with pytest.raises(InputError, match="projected"):
        cleaned(rows)
    # The first is the origin of Lambert-93.
    assert cleaned(rows, crs="EPSG:2154").kept.select("x", "y").row(-1) == pytest.approx((3, 46.5))


def test_longitudes_may_run_from_0_to_360(cleaned):
    assert sorted(cleaned(at([(179.5, 60.2), (181.5, 60.2)])).kept["x"]) == [-178.5, 179.5]


def test_points_beside_decimal_commas_mark_thousands(cleaned):
    text = f"species;lon;lat;uncertainty\n{NAME};10,31;50,27;25.000\n{NAME};12,31;50,27;30\n"
    assert cleaned(text).tally[NAME] == {"read": 2, "uncertain": 1, "kept": 1}


@pytest.mark.parametrize(
    ("column", "kept", "dropped", "rule"),
    [
        ("date", ["14032019", "1032019", "20190314", "201903141230"], ["02111880", "188011021230"], "too_old"),
        ("uncertainty", ["30", "±30 m", "2 km", "unknown"], ["12500m", "10.5 km"], "uncertain"),
        ("presence", ["+", "+"], ["-"], "absence"),
    ],
)
def test_cells_are_read_as_field_workers_write_them(cleaned, column, kept, dropped, rule):
    rows = [{"species": "Aus bus", "x": 10.3 + n, "y": 45.3, column: cell} for n, cell in enumerate(kept + dropped)]
    assert cleaned(rows).tally["Aus bus"] == {"read": len(rows), rule: len(dropped), "kept": len(kept)}


def test_a_synonym_without_an_accepted_name_keeps_its_own(cleaned):
    assert list(cleaned("species,x,y\nAus bus,10.3,45.3\n", synonyms="synonym,accepted\nAus bus,NA\n").tally) == [
        "Aus bus"
    ]
