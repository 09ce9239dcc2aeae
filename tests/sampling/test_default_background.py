from dataclasses import replace

import numpy as np
import pytest

from rangecast.sampling.background import PointKind
from rangecast.sampling.contrast import Run
from rangecast.sampling.effort import measure_crowding
from tests.made import anywhere, globe
from tests.models.communities import community_of, near_towns, records_of, sample_in


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    return globe(tmp_path_factory.mktemp("stack"))


def test_crowding_is_the_unevenness_of_effort(stack):
    def everywhere(community):
        return measure_crowding(replace(community, buffer_km=20_000), np.arange(8), np.random.default_rng(0))

    even = everywhere(community_of(stack, records_of(stack, [anywhere] * 8, 200)))
    half = everywhere(community_of(stack, records_of(stack, [lambda values, xy: xy[:, 0] > 0] * 8, 200)))
    assert even.between_species == pytest.approx(1, abs=0.1)
    assert half.between_species == pytest.approx(2, abs=0.2)
    assert even.trust < 0.2 < 0.8 < half.trust


@pytest.mark.parametrize(
    ("species", "effort", "chosen"),
    [(12, near_towns, "target_group"), (12, anywhere, "random"), (3, near_towns, "random")],
)
def test_the_target_group_is_used_where_many_species_show_a_shared_bias(stack, species, effort, chosen):
    records = records_of(stack, [anywhere] * species, 150, effort)
    community = community_of(stack, records)
    sample = sample_in(stack, community, records[0])
    assert sample.background == chosen
    assert "other species" in sample.background_reason

    run = Run(community, 0, np.random.default_rng(0))
    joint_share = run.contrast(0).weights[run.pool < len(run.seen.places)].sum()
    assert joint_share == pytest.approx(
        np.mean(sample.source[sample.in_training & ~sample.presence] >= PointKind.TARGET_GROUP), abs=0.1
    )


@pytest.mark.parametrize("kind", ["random", "buffer", "mixed", "target_group"])
def test_joint_models_honour_the_configured_background_and_the_folds(stack, kind):
    records = records_of(stack, [lambda values, xy: np.abs(xy).max(axis=1) < 20] * 6)
    community = community_of(stack, records, kind)
    run = Run(community, 1, np.random.default_rng(0))
    contrast, pool = run.contrast(0), run.places[run.pool]
    recorded, far = run.pool < len(run.seen.places), np.abs(pool.xy).max(axis=1) > 36
    assert contrast.weights[recorded].sum() == pytest.approx(float(kind == "target_group"))
    assert contrast.weights[far].sum() == pytest.approx({"random": 0.88, "mixed": 0.3}.get(kind, 0), abs=0.08)
    folds = community.folds[records[0].species]
    assert not contrast.weights[folds.held_out(pool)[1]].any()
    assert not folds.held_out(run.places[contrast.presences])[1].any()

    trained_on = [own.places.site[~community.folds[own.species].held_out(own.places)[1]] for own in records]
    assert set(run.seen.places.site) == set(np.concatenate(trained_on))
