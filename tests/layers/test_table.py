import numpy as np
import polars as pl
import pytest

from rangecast.base.errors import InputError
from rangecast.base.tables import read_table
from rangecast.layers.cache import CachedStack
from rangecast.layers.settings import Predictors
from rangecast.layers.table import layer_values, stack_table
from rangecast.prediction.sites import read_sites

TABLE = (
    "id,X,Y,v10,v2,Soil\n1,5,6,0.5,1,sand\n2,7,8,1.5,2,Clay\n3,9,9,NA,3,clay\n4,1,2,2.5,4,none\n5,1,3,-9999,4,sand\n"
)


def stack_from(folder, text, **settings):
    (folder / "b.csv").write_text(text)
    stack_table(folder / "b.csv", Predictors(table="b.csv", **settings), {}, folder / "stack")
    return CachedStack(folder / "stack")


@pytest.mark.parametrize("text", [TABLE, "Points\n\n" + TABLE.replace(",", ";").replace(".", ",")])
def test_a_table_becomes_a_stack_with_coordinates_last(tmp_path, text):
    stack = stack_from(tmp_path, text)
    assert [layer.name for layer in stack.layers] == ["Soil", "v2", "v10", "x", "y"]
    assert stack.layers[0].labels == {"Clay": 0, "none": 1, "sand": 2}
    assert stack.mapped("values").tolist() == [[2, 1, 0.5, 5, 6], [0, 2, 1.5, 7, 8], [1, 4, 2.5, 1, 2]]
    assert stack.grid is None and "2 of 5" in stack.notes[-1]


def test_other_tables_get_the_same_codes_whatever_their_order_and_case(tmp_path):
    layers = stack_from(tmp_path, TABLE).layers
    path = tmp_path / "sites.csv"
    path.write_text("V10,soil,v2\n1,SAND,2\n1,peat,2\n,,2\n1,Peat,2\n1,loam,2\n")
    values = layer_values(read_table(path), layers, np.ones((5, 2)), path)
    np.testing.assert_array_equal(values[[0, 2]], [[2, 2, 1, 1, 1], [np.nan, 2, np.nan, 1, 1]])
    assert 2 < values[1, 0] == values[3, 0] != values[4, 0]
    with pytest.raises(InputError, match="no column for the predictor v2"):
        layer_values(read_table(path).drop("v2"), layers, np.ones((5, 2)), path)


def test_columns_that_would_give_the_records_away_are_no_predictors(tmp_path):
    text = "Unnamed: 0,plotID,x,y,label,pa,Pb,arid,soil_id\n"
    text += "0,11,1,1,0,0,5,0.1,7\n1,12,2,2,0,1,9,0.2,7\n2,13,3,3,0,0,2,0.3,8\n"
    stack = stack_from(tmp_path, text)
    assert [layer.name for layer in stack.layers] == ["arid", "Pb", "soil_id", "x", "y"]
    assert stack.notes[0].startswith("Unnamed: 0, plotID, label, pa:")


@pytest.mark.parametrize(
    ("text", "settings", "cause"),
    [
        (TABLE.replace("1.5", "high"), {}, "'high' in column 'v10'"),
        (TABLE, {"categorical": ["geology"]}, "no layer 'geology'"),
        ("x,y\n1,2\n", {}, "no predictor columns"),
        ("x,y,a,b\n1,2,,1\n1,3,NA,2\n", {}, "'a' is empty"),
    ],
)
def test_faults_are_named(tmp_path, text, settings, cause):
    with pytest.raises(InputError, match=cause):
        stack_from(tmp_path, text, **settings)


def test_without_coordinates_a_site_s_place_changes_nothing(tmp_path, run_workflow):
    x, y, warmth = np.random.default_rng(0).random((3, 600))
    points = pl.DataFrame({"x": x, "y": y, "warmth": warmth})
    points.write_csv(tmp_path / "background.csv")
    points.filter(x < 0.3, warmth > 0.5).with_columns(species=pl.lit("Aus aus")).write_csv(tmp_path / "records.csv")
    (tmp_path / "sites.csv").write_text("x,y,warmth\n0.1,0.5,0.8\n900,500,0.8\n900,500,0.1\n")
    predictors = {"table": "background.csv", "coordinates": False}
    config = {"occurrences": {"path": "records.csv"}, "predictors": predictors, "sites": {"plots": "sites.csv"}}
    run_workflow(tmp_path, config | {"models": ["gp", "trees"]}, "predictions")
    home, away, cold = pl.read_csv(tmp_path / "results/predictions/plots.csv")["Aus aus"]
    assert home == pytest.approx(away) and away > 5 * cold


@pytest.mark.parametrize(
    ("row", "cause"), [("5200000,600000", "swapped"), ("8.3,46.9", "different coordinate systems")]
)
def test_sites_must_share_the_background_s_coordinates_if_models_use_them(tmp_path, row, cause):
    background = "x,y,rain\n500000,5100000,1\n700000,5300000,2\n"
    (tmp_path / "sites.csv").write_text(f"x,y,rain\n{row},1.5\n")
    with pytest.raises(InputError, match=cause):
        read_sites(tmp_path / "sites.csv", stack_from(tmp_path, background), {})
    (plain := tmp_path / "plain").mkdir()
    (plain / "sites.csv").write_text("site,rain\na,1.5\n")
    assert read_sites(plain / "sites.csv", stack_from(plain, background, coordinates=False), {}).values[0, 0] == 1.5
