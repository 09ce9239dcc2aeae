import io

import numpy as np
import pytest
import rasterio
from matplotlib.colors import to_hex
from PIL import Image
from pyproj import Transformer
from rasterio import Affine

from rangecast.explanation.explain import Explanation
from rangecast.explanation.responses import Response
from rangecast.layers.stack import Layer
from rangecast.report import explanation_plots
from rangecast.report.panels import SUITABILITY, Panel
from rangecast.report.scenario_maps import effort, novelty, range_change, range_view
from rangecast.report.species_maps import cleaning_map, suitability_map
from rangecast.report.style import new_figure, save_figure, shorten
from rangecast.report.views import around, open_map, read, whole
from tests import rasters

WORLD = Affine(1, 0, -180, 0, -1, 90)
PACIFIC = np.array([[172.5, -20.5], [-174.5, -14.5]])
ALPS = np.array([[8.5, 46.5], [12.5, 47.5]])


def write(path, bands, transform=WORLD, crs="EPSG:4326", nodata=np.nan):
    return rasters.write(path, bands, transform, crs, nodata=nodata)


def pixels(figure):
    save_figure(figure, png := io.BytesIO())
    return np.asarray(Image.open(png))


def colour_at(image, axes, xy):
    across, up = axes.transData.transform(xy).astype(int)
    return image[len(image) - 1 - up, across].tolist()


@pytest.mark.parametrize(
    ("crs", "transform", "shape", "records"),
    [
        ("EPSG:4326", WORLD, (180, 360), PACIFIC),
        ("EPSG:4326", Affine(1, 0, 0, 0, -1, 90), (180, 360), np.array([[-3.5, 50.5], [4.5, 44.5]])),
        ("EPSG:4326", Affine(1, 0, 150, 0, -0.5, 0), (100, 60), PACIFIC),
        ("EPSG:3035", Affine(2e4, 0, 3e6, 0, -2e4, 4e6), (120, 120), ALPS),
        ("EPSG:3035", Affine(2e4, 6e3, 3e6, 6e3, -2e4, 3.5e6), (120, 120), ALPS),
        ("EPSG:4807", Affine(0.2, 0, 0, 0, -0.2, 60), (80, 100), ALPS),
        ("ESRI:54009", Affine(1e5, 0, -1.8e7, 0, -1e5, 9e6), (180, 360), PACIFIC),
    ],
    ids=["antimeridian", "0 to 360", "past 180", "projected", "rotated", "grads", "mollweide"],
)
def test_records_are_drawn_on_their_own_cells(tmp_path, crs, transform, shape, records):
    x, y = Transformer.from_crs(4326, crs, always_xy=True).transform(*records.T)
    x = (x - transform.c) % 360 + transform.c if crs == "EPSG:4326" else x
    values = np.zeros(shape, "f4")
    for column, row in np.transpose(~transform @ (x, y)).astype(int):
        values[row - 1 : row + 2, column - 1 : column + 2] = 1
    with open_map(write(tmp_path / "map.tif", [values], transform, crs)) as raster:
        figure = suitability_map(raster, "Aus $x^$", records)
    close_up = figure.axes[1]
    (points,) = close_up.lines
    points.set_visible(False)
    image = pixels(figure)
    darkest = SUITABILITY.paint(np.ones(1))[0, :3].tolist()
    assert [colour_at(image, close_up, xy) for xy in points.get_xydata()] == [darkest] * len(records)
    assert (image == darkest).all(axis=2).mean() < 0.02


def test_a_view_across_the_antimeridian_is_narrow_and_seamless(tmp_path):
    longitude = np.tile(np.arange(-179.5, 180, dtype="f4"), (180, 1))
    with open_map(write(tmp_path / "map.tif", [longitude])) as raster:
        view = around(raster, whole(raster).place(PACIFIC), 2)
        row = read(raster, 1, view, (5, 200))[2]
    assert view.left < 172 and 186 < view.right < 220
    assert row % 360 == pytest.approx(np.linspace(view.left, view.right, 401)[1::2], abs=0.75)
    axes = Panel(view, 1, 1).draw(new_figure(), 1, 1, np.zeros((2, 2)), SUITABILITY, "")
    assert axes.xaxis.get_major_formatter().format_ticks([170, 180, 190, 360]) == ["170°E", "180°", "170°W", "0°"]


def test_one_record_in_a_corner_stays_inside_the_raster(tmp_path):
    with open_map(write(tmp_path / "map.tif", np.ones((1, 50, 50), "f4"), Affine(1, 0, 0, 0, -1, 50))) as raster:
        view = around(raster, np.array([[0.0, 50.0]]), 1.5)
        assert (view.left, view.top) == (0, 50)
        assert (read(raster, 1, view, (20, 30)) == 1).all()


def test_the_cleaning_key_accounts_for_records_that_cannot_be_drawn(tmp_path):
    dropped = {
        "no_coordinates": np.full((3, 2), np.nan),
        "outlier": np.array([[-90.0, 40], [10, 400]]),
        "same_cell": ALPS,
    }
    with open_map(write(tmp_path / "map.tif", np.ones((1, 180, 360), "f4"))) as raster:
        figure = cleaning_map(raster, ALPS, dropped)
    assert [text.get_text() for text in figure.legends[0].texts] == [
        "kept: 2 (and 2 repeats of them)",
        "no coordinates: 3 (3 not on this map)",
        "outlier: 2 (1 not on this map)",
    ]


def test_a_scenario_shows_gains_far_from_the_records_and_names_the_novel_layer(tmp_path):
    change, extrapolation = np.zeros((1, 180, 360), "u1"), np.ones((3, 180, 360), "f4")
    change[0, 20:30, 250:260], change[0, 100:] = 4, 255
    extrapolation[2] = 0
    extrapolation[:2, 20:30, 250:260] = np.reshape([-0.01, 2], (2, 1, 1))
    files = (
        write(tmp_path / "map.tif", extrapolation[2:]),
        write(tmp_path / "change.tif", change, nodata=255),
        write(tmp_path / "mess.tif", extrapolation),
    )
    with rasterio.open(files[2], "r+") as raster:
        raster.update_tags(layer_1="rain", layer_2="heat")
    view = range_view([files[1]], [4], ALPS)
    figure = range_change("hot", *files[:2], view)
    (changed,) = (axes for axes in figure.axes if axes.get_title("left") == "Range change")
    assert colour_at(pixels(figure), changed, (75, 65)) == [0x56, 0xB4, 0xE9]
    figure = novelty("hot", files[2], view)
    red, _, blue = colour_at(pixels(figure), figure.axes[0], (75, 65))
    assert red > blue + 100
    assert [text.get_text() for text in figure.legends[-1].texts] == ["heat"]


def explanation(layers, values, shap):
    curves = [(np.unique(column), np.linspace(0, 1, len(np.unique(column)))) for column in values.T]
    responses = [Response(at, curve, curve, curve, {"gp": curve}) for at, curve in curves]
    return Explanation(
        layers,
        values,
        np.arange(len(values)) % 2 == 0,
        shap,
        0.5,
        {layer.name: response for layer, response in zip(layers, responses)},
    )


def test_layers_are_ranked_and_keep_their_units_and_class_names():
    layers = [Layer("rain", unit="mm"), Layer("$soil^$", True, labels={"sand": 7, "clay": 3})]
    values = np.array([[100, 7], [900, 3], [400, 7]], "f4")
    explained = explanation(layers, values, np.array([[-0.1, 0.3], [0.1, -0.4], [0, 0.3]]))
    assert [label.get_text() for label in explanation_plots.importance(explained).axes[0].get_yticklabels()] == [
        "$soil^$",
        "rain",
    ]
    figure = explanation_plots.dependence(explained)
    pixels(figure)
    soil, rain = figure.axes
    assert rain.get_xlabel() == "rain (mm)" and rain.lines[1].get_xydata().tolist() == [[100, -0.1], [400, 0]]
    assert [label.get_text() for label in soil.get_xticklabels()] == ["clay", "sand"]
    assert soil.lines[0].get_xydata().tolist() == [[0, -0.4]]


def test_a_class_that_the_background_lacks_is_not_shown_by_its_code():
    explained = explanation([Layer("soil", True, labels={"sand": 0})], np.array([[0], [9e6]], "f4"), np.ones((2, 1)))
    (axes,) = explanation_plots.dependence(explained).axes
    assert [label.get_text() for label in axes.get_xticklabels()] == ["sand", "other"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("plot", ["importance", "beeswarm", "dependence", "response_curves"])
def test_one_constant_layer_can_be_drawn(plot):
    explained = explanation([Layer("平 " * 40)], np.ones((4, 1), "f4"), np.zeros((4, 1)))
    assert pixels(getattr(explanation_plots, plot)(explained)).min() < 255


def test_long_names_keep_both_ends():
    assert shorten("wc2.1_10m_bio_12", 10) == "wc2.1…o_12"


def test_the_effort_map_tells_unsurveyed_land_from_sea(tmp_path):
    relative, land = np.full((180, 360), np.nan, "f4"), np.full((180, 360), 255, "u1")
    land[:90], relative[:90, :180] = 0, 20
    figure = effort(write(tmp_path / "effort.tif", relative), write(tmp_path / "land.tif", land, nodata=255))
    (legend,), image = figure.legends, pixels(figure)
    key = {text.get_text(): to_hex(patch.get_facecolor()) for text, patch in zip(legend.texts, legend.get_patches())}
    shown = [to_hex(np.divide(colour_at(image, figure.axes[0], xy), 255)) for xy in [(-90, 45), (90, 45), (0, -45)]]
    assert shown == [key["10 or more"], key["not estimated"], "#ffffff"]
