import numpy as np
import pytest

from benchmarks import consumer_and_host
from rangecast.evaluation.evaluate import evaluate
from rangecast.evaluation.settings import EvaluationSettings
from rangecast.models import ensemble, maxent
from rangecast.models.training import assemble, train
from rangecast.projection.following import move_neighbours
from rangecast.projection.neighbours import add_neighbours
from rangecast.projection.settings import Cooccurrence
from rangecast.records.presences import Presences
from rangecast.sampling.background import draw_background
from rangecast.sampling.folds import make_folds
from rangecast.sampling.sample import extract
from rangecast.sampling.settings import FoldSettings, PseudoAbsences
from tests.made import anywhere, drawn_by, globe, temperate
from tests.rasters import read, write


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    return globe(tmp_path_factory.mktemp("world"), cell=3)


def recorded(world, name, weight, seed):
    return Presences(name, "", world.places(np.sort(drawn_by(world, weight, 150, seed))), np.ones(150, int))


def with_neighbours(world, records, **settings):
    return add_neighbours(records, world, Cooccurrence(**settings), 0)


@pytest.mark.parametrize("settings", [{}, {"layers": "records"}, {"needs": {"C": ["B", "A"], "B": "A", "D": "C"}}])
def test_a_species_records_take_no_part_in_its_layers(world, settings):
    others = [recorded(world, name, temperate, seed) for seed, name in enumerate("ABD")]
    given = []
    for weight in (temperate, anywhere):
        stack, _ = with_neighbours(world, [*others, recorded(world, "C", weight, 9)], **settings)
        given.append(stack.mapped("values")[:, [layer.serves("C") for layer in stack.layers]])
    assert given[0].shape[1] == (5 if "needs" in settings else 6) and given[0][:, 3:].any(axis=0).all()
    np.testing.assert_array_equal(*given)


@pytest.mark.parametrize("layers", ["ranges", "records"])
def test_random_species_score_at_chance_with_neighbours(world, layers):
    records = [recorded(world, f"S{seed}", anywhere, seed) for seed in range(5)]
    stack, scores = with_neighbours(world, records, layers=layers)[0], []
    for own in records:
        background = draw_background(own, world, None, "random", PseudoAbsences(count=1000, buffer_km=3000), 0)
        folds = make_folds(own.species, own.places, True, FoldSettings(), 0)
        sample = extract(own, background, stack, None, folds, ["environment", "neighbour"])
        model = assemble([train("maxent", sample, maxent.Settings(), 0)], sample, ensemble.Settings())
        assert len(model.layers) == 3 + 4
        scores.append(evaluate(model, sample, EvaluationSettings(bootstraps=100), 0).scores["maxent"].metrics["auc"])
    assert np.mean(scores) == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("steps", [0, 1, 7])
def test_an_unchanged_climate_feeds_back_the_layers_trained_on(world, steps):
    records = [recorded(world, name, temperate, seed) for seed, name in enumerate("ABC")]
    today, niches = with_neighbours(world, records, needs={"C": "B", "B": "A"})
    np.testing.assert_array_equal(
        move_neighbours(today, niches, world, steps, 5000).mapped("values"), today.mapped("values")
    )


def test_steps_shorter_than_a_cell_add_up(tmp_path, world):
    today, niches = with_neighbours(world, [recorded(world, "A", temperate, 0)], reach_km=3000)
    warmer = globe(tmp_path / "warmer", cell=3)
    (world.mapped("values") + np.float32([6, 0, 0])).tofile(warmer.folder / "values")
    future = move_neighbours(today, niches, warmer, 10, 750)
    latitude = world.mapped("xy")[:, 1]
    before, after = (latitude[one.mapped("values")[:, 3] == 1].max() for one in (today, future))
    assert after - before == 6  # two cells of 334 km, although the niche moves four


def test_a_consumer_follows_its_host_and_scenarios_never_retrain(tmp_path, run_workflow):
    config, target = consumer_and_host.write_project(tmp_path, seed=0), "results/range_change.csv"
    run_workflow(tmp_path, config, target)
    overlap = consumer_and_host.overlaps(tmp_path)
    assert overlap["recurrent"] > overlap["two-step"] > overlap["climate only"] + 0.15 > 0.3

    def trained():
        return {path: path.stat().st_mtime_ns for path in tmp_path.glob("results/species/*/model.npz")}

    before = trained()
    tenths = write(
        tmp_path / "tenths.tif",
        read(tmp_path / "today.tif") * 10,
        consumer_and_host.GRID,
        names=["temperature", "rain"],
    )
    config["scenarios"]["same"] = [tenths.name]
    refused = run_workflow(tmp_path, {**config, "seed": 1}, target, check=False)
    assert refused.returncode and "temperature (tenths.tif)" in refused.stdout + refused.stderr
    config["scenarios"]["same"] = {"rasters": "today.tif", "neighbours": "recurrent", "year": 2050}
    run_workflow(tmp_path, config, target)
    assert len(before) == 2 and trained() == before
    maps = tmp_path / "results" / "species" / "Edax_fidus" / "maps"
    np.testing.assert_array_equal(read(maps / "same.tif")[0], read(maps / "current.tif")[0])
