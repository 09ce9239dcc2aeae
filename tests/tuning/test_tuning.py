import shutil

import numpy as np
import polars as pl
import pytest
import yaml

from rangecast.base.errors import InputError
from rangecast.evaluation.auc import auc
from rangecast.evaluation.evaluate import contests, held_out_predictions
from rangecast.models import gp, maxent, trees
from rangecast.models.registry import module_of
from rangecast.tuning.nested import nest
from rangecast.tuning.settings import USUAL_VALUES, Tuning
from rangecast.tuning.trials import Trial, compare, run_trial
from tests.made import anywhere, globe, temperate
from tests.models.communities import community_of, records_of, sample_in


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    stack = globe(tmp_path_factory.mktemp("stack"))
    records = records_of(stack, [temperate, anywhere, anywhere, anywhere], count=120)
    community = community_of(stack, records, "random", runs=2)
    return community, [sample_in(stack, community, own) for own in records]


def test_inner_folds_never_touch_the_outer_test_places(made):
    sample = made[1][0]
    nested = nest(sample.folds, sample.species, sample.places[sample.presence], 3, 0)
    held_out, scoring = nested.held_out(sample.places).reshape(2, 4, -1), nested.scoring(sample.places)
    assert held_out[scoring].all()
    for outer, hidden, scored in zip(sample.held_out, held_out, scoring):
        assert hidden[:, outer].all()
        assert (scored[0] == outer).all()
        assert (scored[1:].sum(axis=0) == ~outer).all()


def test_choosing_settings_finds_no_skill_where_there_is_none(made):
    community, samples = made
    settings = [trees.Settings(trees=8, min_leaf=leaf) for leaf in (1, 3, 10, 30)]
    _, gains = compare([run_trial("trees", one, samples, community, 2, 0) for one in settings])
    assert gains["tuned_auc"][1:].mean() == pytest.approx(0.5, abs=0.06)


def test_outer_scores_are_those_of_an_ordinary_fit(made):
    community, (sample, *_) = made
    predicted = held_out_predictions(maxent.fit(sample, maxent.Settings(), None), sample)
    ordinary = contests(predicted, sample, sample.in_training & sample.reachable).values()
    trial = run_trial("maxent", maxent.Settings(), [sample], community, 2, 0)
    assert trial.outer[sample.species] == pytest.approx([auc([one], len(sample.source)) for one in ordinary])


def test_a_joint_model_is_tried_on_the_same_folds(made):
    trial = run_trial("gp", gp.Settings(), made[1][:1], made[0], 2, 0)
    assert trial.inner["Fictus 00"].shape == (2,)
    assert trial.inner["Fictus 00"].mean() > 0.6


def test_the_inner_score_chooses_and_the_outer_one_judges():
    scores = [([0.6, 0.9], [0.5, 0.7]), ([0.7, 0.7], [0.4, 1.0])]
    table, gains = compare(
        [Trial({"depth": n}, {"a": np.array(i)}, {"a": np.array(o)}) for n, (i, o) in enumerate(scores)]
    )
    assert table.rows() == [("a", "as configured", 0.75, 1), ("a", "depth: 1", 0.7, 1)]
    assert gains.row(0)[1:] == pytest.approx((0.6, 0.55))


def test_trials_are_checked_before_any_job():
    for model in USUAL_VALUES:
        assert len(Tuning(model=model).trials(module_of(model).Settings())) > 2
    grid = Tuning(model="trees", search="grid", values={"min_leaf": [5, 9], "trees": [3, 4]})
    assert len(grid.trials(trees.Settings())) == 5
    with pytest.raises(InputError, match="min_leafs"):
        Tuning(model="trees", values={"min_leafs": [1]}).trials(trees.Settings())


def test_the_target_writes_both_tables(demo_project, run_workflow, tmp_path):
    project = shutil.copytree(demo_project, tmp_path / "copy", symlinks=True)
    tuning = {"model": "trees", "inner_folds": 2, "values": {"min_leaf": [1000]}}
    run_workflow(project, yaml.safe_load((project / "config.yaml").read_text()) | {"tuning": tuning}, "tuning")
    assert pl.read_csv(project / "results/tuning/trials.csv")["settings"].to_list() == [
        "as configured",
        "min_leaf: 1000",
    ]
    assert pl.read_csv(project / "results/tuning/gain.csv")["tuned_auc"][0] > 0.6
