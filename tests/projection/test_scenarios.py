import numpy as np
import pytest

from rangecast.base.errors import InputError
from rangecast.config import load_config
from rangecast.layers.cache import CachedStack
from rangecast.layers.names import bioclim_number
from rangecast.layers.settings import Predictors
from rangecast.layers.sources import list_sources
from rangecast.projection.scenario import align_scenario, check_scenario
from rangecast.projection.settings import Scenario, check_projection
from tests.rasters import stack_of, write

WARMTH = np.linspace(-5, 25, 60, dtype="float32").reshape(6, 10)


def check(today, files, categorical=(), **scenario):
    predictors = Predictors(rasters=["any"], categorical=list(categorical))
    return check_scenario(
        "warm", Scenario(rasters=["any"], **scenario), list_sources(files, None), predictors, list_sources(today, None)
    )


def files_named(folder, names):
    return [write(folder / f"{name}.tif", WARMTH) for name in names.split()]


@pytest.mark.parametrize(
    ("name", "number"),
    {
        "bio1": 1,
        "BIO_07": 7,
        "wc2.1_10m_bio_1": 1,
        "wc2.1_2.5m_bio_12": 12,
        "wc2.0_bio_10m_01": 1,
        "wc2.0_bio_2.5m_13": 13,
        "wc2.1_10m_bioc_MIROC6_ssp585_2041-2060_19": 19,
        "bc85bi501": 1,
        "bc85bi5010": 10,
        "cclgmbi12": 12,
        "CHELSA_bio10_1981-2010_V.2.1": 10,
        "CHELSA_bio10_04": 4,
        "CHELSA_bio1_2041-2070_gfdl-esm4_ssp585_V.2.1": 1,
        "CHELSA_gfdl-esm4_ssp585_bio01_2041-2070_V.2.1": 1,
        "bio12_2050": 12,
        "bio_2050": None,
        "bio20": None,
        "biome_1": None,
        "wc2.1_10m_elev": None,
    }.items(),
)
def test_providers_names_are_understood(name, number):
    assert bioclim_number(name) == number


@pytest.mark.parametrize(
    ("today", "future", "expected"),
    [
        ("bio1 bio10 elev", "bc85bi5010 bc85bi501 bc85bi502", {"bio1": "bc85bi501", "bio10": "bc85bi5010"}),
        ("temp temp_max soil", "Temp_Max_2050 temp_2050", {"temp": "temp_2050", "temp_max": "Temp_Max_2050"}),
        ("gdd_now pet", "gdd_esm4_ssp585 pet_esm4_ssp585", {"gdd_now": "gdd_esm4_ssp585", "pet": "pet_esm4_ssp585"}),
        ("forest slope", "forest_warm", {"forest": "forest_warm"}),
    ],
)
def test_layers_are_matched_by_meaning(tmp_path, today, future, expected):
    matched = check(files_named(tmp_path / "a", today), files_named(tmp_path / "b", future))
    assert {name: source.name for name, source in matched.items()} == expected


@pytest.mark.parametrize("names", [None, [f"wc2_{n}" for n in range(1, 20)], [f"bio{n:02}" for n in range(1, 20)]])
def test_bands_of_one_file_are_matched_by_number(tmp_path, names):
    future = write(tmp_path / "wc2.1_10m_bioc_MIROC6_ssp585_2041-2060.tif", [WARMTH] * 19, names=names)
    matched = check(files_named(tmp_path, "wc2.1_10m_bio_2 wc2.1_10m_bio_10"), [future])
    assert [source.band for source in matched.values()] == [2, 10]


def test_nameless_bands_match_only_a_file_like_theirs(tmp_path):
    today = [write(tmp_path / "one.tif", [WARMTH] * 3)]
    assert [source.band for source in check(today, [write(tmp_path / "two.tif", [WARMTH] * 3)]).values()] == [1, 2, 3]
    with pytest.raises(InputError, match="has no layer for one_1"):
        check(today, [write(tmp_path / "two.tif", [WARMTH] * 4)])


@pytest.mark.parametrize(
    ("today", "future", "cause"),
    [
        ("bio1 bio12", "bc85bi501", "no layer for bio12"),
        ("temperature rainfall", "temperature", "no layer for rainfall"),
        ("warmth wetness", "warmth", "no layer for wetness"),
        ("pc1 pc2", "pc1", "no layer for pc2"),
        ("bio1 forest", "bio1 tree_cover", "no layer for forest. Its unused layers are tree_cover"),
        ("temp", "temp_max", "no layer for temp"),
        ("bio1", "bc85bi501 he85bi501", "bio1 could be any of"),
    ],
)
def test_what_is_missing_or_doubtful_is_named(tmp_path, today, future, cause):
    with pytest.raises(InputError, match=cause):
        check(files_named(tmp_path / "a", today), files_named(tmp_path / "b", future))


@pytest.mark.parametrize(
    ("future", "cause"),
    [
        (WARMTH * 10 + 20, "degrees and tenths"),
        (WARMTH / 10, "degrees and tenths"),
        (WARMTH + 275, "kelvin"),
        ((WARMTH + 4) * 1.8 + 32, "Fahrenheit"),
        (WARMTH * 10 + 2750, "units differ"),
        (WARMTH * np.nan, "has no value"),
        (np.where(WARMTH > 0, np.nan, WARMTH), "lacks most"),
        (WARMTH * 0, "is 0 everywhere"),
    ],
)
def test_wrong_values_are_refused(tmp_path, future, cause):
    files = [write(tmp_path / "b" / "bio1.tif", future), *files_named(tmp_path / "b", "bio5")]
    with pytest.raises(InputError, match=f"bio1 .*{cause}"):
        check(files_named(tmp_path / "a", "bio1 bio5"), files)


def test_strong_warming_of_a_small_cold_region_is_no_wrong_unit(tmp_path):
    today, future = write(tmp_path / "a" / "bio1.tif", WARMTH / 30), write(tmp_path / "bio1.tif", WARMTH / 30 + 8)
    assert list(check([today], [future])) == ["bio1"]


def test_stated_and_static_layers_reach_the_stack(tmp_path):
    today = [write(tmp_path / f"{name}.tif", WARMTH + k) for k, name in enumerate(["heat", "rain", "slope"])]
    future = write(tmp_path / "tas.tif", np.where(WARMTH > 24.9, np.nan, WARMTH + 3))
    stack = stack_of(tmp_path, today)
    align_scenario(check(today, [future], layers={"heat": "tas.tif"}, static=["rain"]), stack, tmp_path / "warm")
    expected = np.array(stack.mapped("values"))
    expected[:, 0] = [*(expected[:-1, 0] + 3), np.nan]
    np.testing.assert_array_equal(CachedStack(tmp_path / "warm").mapped("values"), expected)


def test_each_real_provider_works_and_mixing_them_is_refused(shared_data):
    worldclim, isimip = shared_data / "worldclim14_10m", shared_data / "isimip_bioclim_30m"
    tenths, degrees = list(worldclim.glob("current/*")), list(isimip.glob("*2000.tif"))
    assert check(tenths, list(worldclim.glob("bc85bi50/*")))["bio10"].name == "bc85bi5010"
    for future in (*isimip.glob("*2050.tif"), *isimip.glob("*.nc")):
        assert [source.name for source in check(degrees, [future]).values()] == [f"bio{n}" for n in range(1, 20)]
    for today, future in ((tenths, isimip.glob("*.nc")), (degrees, worldclim.glob("bc45bi50/*"))):
        with pytest.raises(InputError, match=r"bio1 .*units differ"):
            check(today, list(future))


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"scenarios": {"Current": "a"}}, "today's maps bear this name"),
        ({"scenarios": {"a": "a", "A": "b"}}, "letter case"),
        ({"scenarios": {"a": "a"}, "predictors": {"table": "t.csv"}}, "needs `predictors.rasters`"),
        ({"scenarios": {"a": {"rasters": "a", "yeer": 1}}}, "did you mean `year`"),
        ({"scenarios": {"a": {"rasters": "a", "neighbours": "recurrent"}}, "cooccurrence": True}, "`year`"),
        ({"cooccurrence": {"needs": {"A b": "C d", "c d": "a_b"}}}, "circle"),
    ],
)
def test_configs_that_cannot_work_are_refused(config, cause):
    with pytest.raises(InputError, match=cause):
        loaded = load_config({"occurrences": {"path": "o.csv"}, "predictors": {"rasters": "r.tif"}, **config})
        check_projection(loaded.scenarios, loaded.cooccurrence, bool(loaded.predictors.rasters))


@pytest.mark.parametrize(
    ("name", "today", "future"),
    [("bio9", WARMTH / 3, WARMTH + 14), ("bio1", (WARMTH / 5 - 140).round(), (WARMTH / 3 - 90).round())],
)
def test_a_quarter_that_moves_and_warming_in_tenths_are_no_other_unit(tmp_path, name, today, future):
    files = [[write(tmp_path / period / f"{name}.tif", values)] for period, values in (("a", today), ("b", future))]
    assert check(*files).keys() == {name}


def test_a_scenario_s_sea_of_zeros_is_unknown(tmp_path):
    today = files_named(tmp_path / "a", "bio1 bio5")
    sea = np.arange(60).reshape(6, 10) % 10 == 0
    files = [write(tmp_path / "b" / f"bio{n}.tif", np.where(sea, 0, WARMTH + 1)) for n in (1, 5)]
    align_scenario(check(today, files), stack_of(tmp_path / "a", today), tmp_path / "future")
    assert np.array_equal(np.isnan(CachedStack(tmp_path / "future").mapped("values")).all(axis=1), sea.ravel())
