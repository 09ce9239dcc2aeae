from dataclasses import replace

import numpy as np
import pytest

from rangecast.base.errors import InputError
from rangecast.base.storage import load, save
from rangecast.evaluation.auc import auc
from rangecast.evaluation.evaluate import contests, held_out_predictions
from rangecast.layers.stack import Layer
from rangecast.models import community as network
from rangecast.models import dnn, ensemble, gp, maxent, transfer, trees
from rangecast.models.contract import Fit, Model
from rangecast.models.training import assemble, train, train_jointly
from rangecast.sampling.background import PointKind
from rangecast.sampling.community import gather
from rangecast.sampling.settings import FoldSettings
from tests.made import anywhere, globe
from tests.models.communities import DRAWS, community_of, near_towns, niche, records_of, sample_in

QUICK = network.Settings(steps=200, widths=[32], learning_rate=0.01)


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    return globe(tmp_path_factory.mktemp("stack"))


@pytest.fixture(scope="module")
def records(stack):
    return records_of(stack, [niche(warmth) for warmth in (10, 0, 5, 15, 20, 25)], effort=near_towns)


def fit_all(community, sample, joint=None):
    joint = joint or fit_joint(community)
    members = [train("maxent", sample, maxent.Settings(), 0), train("trees", sample, trees.Settings(trees=10), 0)]
    members.append(train("transfer", sample, transfer.Settings(), 0, joint[0]))
    return assemble(joint + members, sample, ensemble.Settings())


def fit_joint(community):
    return [train_jointly("community", community, QUICK, 0), train_jointly("gp", community, gp.Settings(), 0)]


@pytest.fixture(scope="module")
def fitted(stack, records):
    community = community_of(stack, records)
    sample, joint = sample_in(stack, community, records[0]), fit_joint(community)
    return community, sample, joint, fit_all(community, sample, joint)


def held_out_auc(fit, sample):
    found = contests(held_out_predictions(fit, sample), sample, sample.source == PointKind.NEARBY)
    return auc(list(found.values()), len(sample.source))


def every_fit(model):
    return model.members | {"ensemble": model.fit}


def test_each_member_finds_the_niche_and_the_range_stands_out(stack, fitted):
    model, values = fitted[-1], np.array(stack.mapped("values"))
    truth = niche(10)(values, None)
    for name, fit in every_fit(model).items():
        assert np.corrcoef(fit.predict(values), truth)[0, 1] > 0.6, name
    mapped = model.fit.predict(values)
    assert mapped[truth > 0.9].mean() > 0.55
    assert mapped[truth < 1e-3].mean() < 0.15


def test_a_stored_model_answers_each_row_as_if_it_were_alone(tmp_path, fitted):
    _, sample, _, model = fitted
    save(tmp_path / "model.npz", model)
    values = sample.places.values[::9].copy()
    values[0] = [1e6, -1e6, 99]  # far out of range, and an unseen class
    for name, fit in every_fit(load(tmp_path / "model.npz", Model)).items():
        whole = every_fit(model)[name].predict(values)
        assert np.isfinite(whole).all()
        np.testing.assert_allclose(fit.predict(values[:5]), whole[:5], atol=1e-3, err_msg=name)


def test_a_run_is_the_same_whatever_its_held_out_records_hold(stack, records, fitted):
    """This covers fitting, pre-training, scaling, the prior and the ensemble's weights."""
    community, sample, _, model = fitted
    hidden = sample.places.site[sample.presence & sample.held_out[0]]
    only_own = np.setdiff1d(hidden, np.concatenate([other.places.site for other in records[1:]]))
    assert len(only_own) > 5

    def spoil(places, rows):
        return replace(places, values=np.where(rows[:, None], np.float32([-80, 9, 7]), places.values))

    spoilt_sample = replace(sample, places=spoil(sample.places, sample.held_out[0]))
    spoilt_community = replace(community, places=spoil(community.places, np.isin(community.places.site, only_own)))
    spoilt, values = fit_all(spoilt_community, spoilt_sample), sample.places.values
    for name, fit in every_fit(model).items():
        other = every_fit(spoilt)[name]
        np.testing.assert_allclose(other.runs[0].predict(values), fit.runs[0].predict(values), atol=2e-3, err_msg=name)
        assert not np.allclose(other.runs[1].predict(values), fit.runs[1].predict(values), atol=2e-3), name


def test_species_without_a_niche_score_at_chance_on_every_path(stack):
    records = records_of(stack, [anywhere] * 6, count=90)
    community = community_of(stack, records)
    joint, aucs = fit_joint(community), []
    for presences in records[:3]:
        sample = sample_in(stack, community, presences)
        aucs.append([held_out_auc(fit, sample) for fit in every_fit(fit_all(community, sample, joint)).values()])
    np.testing.assert_allclose(np.mean(aucs, axis=0), 0.5, atol=0.06)


def test_transfer_from_a_relative_never_sees_the_held_out_records(stack, fitted):
    community, sample, *_ = fitted
    assert (
        transfer.relative_of(
            "Fictus 00",
            replace(
                community,
                species=["Fictus 00", "Alius a", "Fictus b", *"cde"],
                folds=dict.fromkeys(["Fictus 00", "Alius a", "Fictus b"]),
            ),
        )
        == "Fictus b"
    )
    own_alone = community.places.site[community.records_at(np.arange(1, 6)) == 0]
    hidden = np.isin(community.places.site, np.intersect1d(own_alone, sample.places.site[sample.held_out[0]]))
    spoilt = replace(
        community, places=replace(community.places, values=community.places.values + 50 * hidden[:, None].astype("f4"))
    )
    first, second = (
        train("transfer", sample, transfer.Settings(source="relative"), 0, c).fit for c in (community, spoilt)
    )
    values = sample.places.values
    np.testing.assert_allclose(first.runs[0].predict(values), second.runs[0].predict(values), atol=2e-3)
    assert np.corrcoef(first.predict(values), niche(10)(values, None))[0, 1] > 0.5


def test_transfer_from_another_project_matches_layers_by_name(stack, records, fitted, caplog):
    community, sample, joint, _ = fitted
    theirs = sample_in(stack, community, records[2])
    theirs = replace(
        theirs, layers=theirs.layers[::-1], places=replace(theirs.places, values=theirs.places.values[:, ::-1])
    )
    donor = assemble([train("dnn", theirs, dnn.Settings(epochs=1, min_steps=150), 0)], theirs, ensemble.Settings())
    frozen, values = (
        transfer.Settings(source="other.npz", learning_rate=1e-12, epochs=1, min_steps=0),
        sample.places.values,
    )
    started = train("transfer", sample, frozen, 0, donor).fit
    rows = sample.training[0]
    expected = donor.fit.runs[0].predict(values[rows][:, ::-1])
    assert np.corrcoef(started.runs[0].predict(values[rows]), expected)[0, 1] > 0.99

    renamed = replace(donor, layers=[*donor.layers[:2], Layer("frost")])
    with pytest.raises(InputError, match="lacks: frost"):
        train("transfer", sample, frozen, 0, renamed)
    in_kelvin = replace(sample, places=replace(sample.places, values=values + np.float32([273, 0, 0])))
    with pytest.raises(InputError, match=r"warmth .* other units"):
        train("transfer", in_kelvin, frozen, 0, donor)

    afresh = train("transfer", sample, frozen, 0, joint[0]).fit.runs[0]
    assert "may have seen the test records" in caplog.text
    assert not np.allclose(afresh.parameters[0], joint[0].fit.runs[0].parameters[0], atol=0.01)


def test_one_species_with_two_records_can_be_modelled(stack):
    records = records_of(stack, [niche(10)], count=2)
    community = community_of(stack, records)
    sample = sample_in(stack, community, records[0])
    assert np.isfinite(fit_all(community, sample).fit.predict_with_spread(sample.places.values)).all()


@pytest.mark.parametrize("name", ["community", "gp"])
def test_a_species_does_not_depend_on_which_others_are_asked_for(stack, name):
    records = records_of(stack, [niche(warmth) for warmth in (0, 5, 10, 15, 20, 25)])
    settings, maps = QUICK if name == "community" else gp.Settings(), []
    for asked in (records[2:3], records):
        community = gather(records, [own.species for own in asked], stack, DRAWS, FoldSettings(runs=2), 0)
        fit = train_jointly(name, community, settings, 0).fit.for_species(records[2].species)
        maps.append(fit.predict(np.array(stack.mapped("values"))))
    np.testing.assert_allclose(*maps, atol=0.02)


def test_the_band_of_uncertainty_shows_members_that_disagree_although_their_runs_agree(stack):
    records = records_of(stack, [niche(10)])
    sample = sample_in(stack, community_of(stack, records), records[0])
    members = {
        name: Fit([train("maxent", sample, maxent.Settings(terms=terms), 0).fit.final] * 3)
        for name, terms in {"bell": ["warmth", "warmth^2"], "slope": ["warmth"]}.items()
    }
    coldest = np.float32([[-14, 0, 0]])
    assert all(one.predict_with_spread(coldest)[1] < 1e-9 for one in members.values())
    assert ensemble.combine(members, sample, ensemble.Settings()).predict_with_spread(coldest)[1] > 0.2
