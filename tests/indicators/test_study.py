import json

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array

from rangecast.config import load_config
from rangecast.demo.study import PLANTED
from rangecast.indicators.comparison import compare
from rangecast.indicators.design import Design
from rangecast.indicators.settings import Method, Study
from rangecast.indicators.study import investigate
from rangecast.indicators.survey import Survey
from rangecast.report.indicator_plots import separation_figure, taxonomy_figure, votes_figure

FILES = {"table": "a.csv", "metadata": "b.csv", "class_column": "habitat"}


def survey_of(values, labels):
    taxa = [f"t{number}" for number in range(values.shape[1])]
    return Survey(csr_array(values), taxa, {}, list("abc")[: labels.max() + 1], Design.of(labels), None, None, [])


def test_the_demo_finds_its_planted_taxa(demo_project):
    folder = demo_project / "results" / "indicators" / "tailings"
    ranking = pl.read_csv(folder / "ranking.csv")
    assert dict(ranking.filter(pl.col("p_value") <= 0.05)["taxon", "class"].rows()) == PLANTED
    assert set(ranking["taxon"][:5]) == set(PLANTED)
    assert ranking["vote_share"].sum() == pytest.approx(1) and (ranking["p_value"] >= ranking["p_raw"]).all()
    page = json.loads((folder / "study.json").read_text())
    assert all((folder / figure["file"]).stat().st_size for figure in page["figures"])
    assert all(set(table["columns"]) <= set(pl.read_csv(folder / table["file"]).columns) for table in page["tables"])


def test_three_classes_go_one_against_the_rest():
    labels = np.arange(45) % 3
    values = np.random.default_rng(0).poisson(3 + 30 * np.eye(3, 6)[labels]).astype(float)
    cheap = {"experiments": 60, "vote_permutations": 19, "null_experiments": 3, "permutations": 99}
    study = Study(**FILES, **cheap, ranking="vote", vote_by="sign", chosen=3, reference=["T0", "t1", "t5"])
    findings = investigate(survey_of(values, labels), study, 0)
    assert dict(findings.ranking["taxon", "class"].head(3).rows()) == {"t0": "a", "t1": "b", "t2": "c"}
    assert findings.ranking["vote_share"].is_sorted(descending=True)
    most_voted = findings.by_class.sort("vote_share").group_by("class").last()
    assert dict(most_voted["class", "taxon"].rows()) == {"a": "t0", "b": "t1", "c": "t2"}
    assert findings.accuracy.filter(taxa="top by contrast")["accuracy"].min() > 0.9
    assert findings.overlap.filter(list="contrast", other_list="reference")["shared", "expected"].row(0) == (2, 1.5)
    assert len(votes_figure(findings.ranking, "abc", 0.05).axes) == 3
    assert len(separation_figure(findings.latent, "abc").axes) == 6
    assert not taxonomy_figure(findings.ranking, 3, findings.reference).axes


def test_taxa_chosen_from_noise_do_not_beat_guessing():
    # Chosen on all samples, the best 10 of 1,000 noise columns would reach about 0.9.
    rng = np.random.default_rng(1)
    survey = survey_of(rng.lognormal(3, 1, (50, 1000)), np.arange(50) % 2)
    accuracy = compare(survey, np.array([], int), Method(candidates=1000, experiments=10), rng)
    assert len(accuracy) == 9 and accuracy["accuracy"].max() < 0.7


@pytest.mark.parametrize("project", [True, False])
def test_the_preset_gives_way_to_other_keys(project):
    study = FILES | {"experiments": 77} | ({} if project else {"preset": "tsai"})
    found = load_config({"preset": "tsai" if project else None, "indicators": {"one": study}}).indicators["one"]
    assert (found.candidates, found.depth, found.ranking, found.experiments) == (50, "as_given", "vote", 77)


def test_the_target_explains_a_config_without_a_study(run_workflow, tmp_path):
    for name in ("records.csv", "background.csv"):
        (tmp_path / name).touch()
    config = {"occurrences": {"path": "records.csv"}, "predictors": {"table": "background.csv"}}
    done = run_workflow(tmp_path, config, "indicators", check=False)
    assert done.returncode and "config has no `indicators`" in done.stdout + done.stderr
