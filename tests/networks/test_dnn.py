from dataclasses import replace

import numpy as np
import pytest

from rangecast.evaluation.evaluate import evaluate
from rangecast.evaluation.settings import EvaluationSettings
from rangecast.explanation.explain import explain
from rangecast.models import dnn, ensemble
from rangecast.models.training import assemble, train
from rangecast.networks import dense
from rangecast.networks.deep_shap import deep_shap
from tests.made import anywhere, drawn_by, globe, sample_of, temperate


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    return globe(tmp_path_factory.mktemp("globe"))


def fitted(sample, **settings):
    return assemble([train("dnn", sample, dnn.Settings(**settings), 0)], sample, ensemble.Settings())


def scores_of(sample, **settings):
    return evaluate(fitted(sample, **settings), sample, EvaluationSettings(bootstraps=100), 0).scores["dnn"].metrics


def keras_twin(parameters, activation, last):
    import keras

    layers = [keras.layers.Dense(bias.shape[-1], activation) for bias in parameters[1:-2:2]]
    model = keras.Sequential(
        [keras.Input((len(parameters[0]),)), *layers, keras.layers.Dense(parameters[-1].size, last)]
    )
    model.set_weights([array if number % 2 == 0 else array[0] for number, array in enumerate(parameters)])
    return model


@pytest.mark.parametrize("optimiser", ["adam", "rmsprop", "sgd"])
def test_each_stacked_run_trains_as_keras_would_alone(optimiser):
    import keras

    from rangecast.networks.classifier import train_classifiers

    rng = np.random.default_rng(0)
    x, labels = rng.normal(size=(2, 40, 3)).astype("f4"), rng.integers(2, size=40)
    start, batches = dense.initial_parameters([3, 6, 4, 2], 2, rng), rng.integers(40, size=(15, 2, 10))
    ours = train_classifiers(start, x, labels, batches, np.zeros(2), rng, "relu", optimiser, 0.01, 0, 0)
    twin = keras_twin([array[1] for array in start], "relu", "softmax")
    twin.compile(
        keras.optimizers.get({"class_name": optimiser, "config": {"learning_rate": 0.01}}),
        "sparse_categorical_crossentropy",
    )
    for batch in batches[:, 1]:
        twin.train_on_batch(x[1, batch], labels[batch])
    for own, theirs in zip(ours, twin.get_weights()):
        np.testing.assert_allclose(own[1].reshape(theirs.shape), theirs, atol=1e-4)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("activation", ["relu", "tanh"])
def test_shap_values_equal_deep_explainer(activation):
    import shap

    rng = np.random.default_rng(0)
    parameters = [
        array[0] + rng.normal(0, 0.2, array[0].shape).astype("f4")
        for array in dense.initial_parameters([5, 20, 10, 1], 1, rng)
    ]
    x, reference = rng.normal(size=(8, 5)).astype("f4"), rng.normal(size=(30, 5)).astype("f4")
    expected = shap.DeepExplainer(keras_twin(parameters, activation, "sigmoid"), reference).shap_values(x)
    np.testing.assert_allclose(deep_shap(parameters, activation, x, reference), expected[..., 0], atol=1e-5)


def test_a_niche_is_found_and_explained(stack):
    sample = sample_of(stack, drawn_by(stack, temperate, 150))
    model = fitted(sample)
    assert evaluate(model, sample, EvaluationSettings(), 0).scores["dnn"].metrics["auc_all_land"] > 0.85
    explained = explain(model, sample, 0)
    assert explained.importance.argmax() == 0
    response = explained.responses["warmth"]
    assert response.at[response.suitability.argmax()] == pytest.approx(10, abs=3)
    np.testing.assert_allclose(explained.shap.sum(1) + explained.base, model.fit.predict(explained.values), atol=1e-4)


@pytest.mark.parametrize("design", ["blocks", "split"])
def test_species_of_random_cells_score_at_chance(stack, design):
    samples = [
        sample_of(stack, drawn_by(stack, anywhere, 300, seed), buffer_km=4000, design=design) for seed in range(4)
    ]
    scores = [scores_of(sample, epochs=40) for sample in samples]
    assert np.mean([score["auc"] for score in scores]) == pytest.approx(0.5, abs=0.05)
    assert np.mean([score["tss"] for score in scores]) == pytest.approx(0, abs=0.08)


@pytest.mark.parametrize("balancing", ["random", "nearmiss"])
def test_a_species_rarer_than_a_batch_is_still_trained(stack, balancing):
    sample = sample_of(stack, drawn_by(stack, temperate, 12), design="split")
    network = fitted(sample, min_steps=0, balancing=balancing).fit.runs[0]
    assert np.abs(network.parameters[1]).max() > 0.005  # biases start at zero


def test_held_out_rows_leave_no_trace_in_their_run(stack):
    sample = sample_of(stack, drawn_by(stack, temperate, 60))
    values = sample.places.values.copy()
    values[sample.held_out[0], :2] += 50
    altered = replace(sample, places=replace(sample.places, values=values))
    first, second = (
        fitted(s, min_steps=0, epochs=10).fit.runs[0].predict(sample.places.values) for s in (sample, altered)
    )
    np.testing.assert_array_equal(first, second)
