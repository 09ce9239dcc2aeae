"""Score a species' models, all on the same held-out places."""

from collections.abc import Sequence

import numpy as np

from rangecast.base.seeds import generator
from rangecast.evaluation import metrics
from rangecast.evaluation.auc import Contest, auc, auc_interval, noise_share, roc_curve
from rangecast.evaluation.scores import METRICS, Evaluation, Scores
from rangecast.evaluation.settings import EvaluationSettings
from rangecast.models.contract import Fit, Model
from rangecast.sampling.background import PointKind
from rangecast.sampling.sample import Sample

FEW_TEST_PRESENCES = 20
# Presences, and as many background places, at which the runs are compared with each other.
PROBES = 200


def evaluate(model: Model, sample: Sample, settings: EvaluationSettings, seed: int) -> Evaluation:
    tested = sample.held_out.any(axis=0)
    test_presences = len(np.unique(sample.places.site[tested & sample.presence]))
    notes = []
    if test_presences < FEW_TEST_PRESENCES:
        notes.append(f"few test presences ({test_presences}): the scores are rough")
    if sample.folds.design == "places":
        notes.append("too few spatial blocks: single places were held out, which flatters the scores")

    background = scoring_background(sample, settings.area)
    if settings.area == "reach" and not _has_free_place_within_reach(sample):
        notes.append("no free place within reach: scored against the training background")

    fits = model.members | {model.name: model.fit}
    scores = {name: score(fit, sample, background, settings.bootstraps, seed) for name, fit in fits.items()}
    if np.isnan(scores[model.name].metrics["auc"]):
        notes.append("not scored: no run held out both presences and pseudo-absences")
    elif scores[model.name].metrics["auc_low"] <= 0.5:
        notes.append("not shown to be better than chance")
    return Evaluation(
        species=sample.species,
        final=model.name,
        scores=scores,
        presences=int(sample.presence.sum()),
        test_presences=test_presences,
        design=sample.folds.design,
        block_size=sample.folds.block_size,
        background=sample.background,
        background_reason=sample.background_reason,
        background_recorded=float(
            np.mean(sample.source[sample.in_training & ~sample.presence] >= PointKind.TARGET_GROUP)
        ),
        notes=notes,
    )


def scoring_background(sample: Sample, area: str) -> np.ndarray:
    """The rows that held-out presences are compared with."""
    within_reach = area == "reach" and _has_free_place_within_reach(sample)
    return sample.source == PointKind.NEARBY if within_reach else sample.in_training & ~sample.presence


def _has_free_place_within_reach(sample: Sample) -> bool:
    return bool(((sample.source == PointKind.NEARBY) & sample.absence & sample.held_out.any(axis=0)).any())


def held_out_predictions(fit: Fit, sample: Sample) -> np.ndarray:
    """Runs by rows; NaN where the run did not hold the row out."""
    predicted = np.full(sample.held_out.shape, np.nan)
    for run, predictor, rows in zip(predicted, fit.runs, sample.held_out):
        if rows.any():
            run[rows] = predictor.predict(sample.places.values[rows])
    return predicted


def contests(predicted: np.ndarray, sample: Sample, background: np.ndarray) -> dict[int, Contest]:
    """By run, where it held out both presences and pseudo-absences among the `background` rows."""
    found = {}
    for run, rows in enumerate(sample.held_out):
        present, absent = np.flatnonzero(rows & sample.presence), np.flatnonzero(rows & background & sample.absence)
        if len(present) and len(absent):
            found[run] = Contest(predicted[run, present], predicted[run, absent], present, absent)
    return found


def score(fit: Fit, sample: Sample, background: np.ndarray, bootstraps: int, seed: int) -> Scores:
    predicted = held_out_predictions(fit, sample)
    by_run = contests(predicted, sample, background)
    if not by_run:
        return Scores(dict.fromkeys(METRICS, np.nan), {"max_sss": np.nan, "p10": np.nan}, np.empty((0, 2)))

    def auc_against(rows: np.ndarray) -> float:
        return auc(list(contests(predicted, sample, rows).values()), len(rows))

    tests = list(by_run.values())
    present, absent = pooled(tests)
    rng = generator(seed, sample.species, "bootstrap")
    noise = 0 if sample.folds.design == "split" else _noise(fit, sample, background, rng)
    low, high = auc_interval(tests, sample.folds.unit(sample.places), bootstraps, rng, noise)
    in_runs = [(test.present, predicted[run, sample.held_out[run] & background]) for run, test in by_run.items()]

    # A threshold picked on the places that score it would look too good, so each run takes its own from elsewhere.
    found, rejected, omitted = [], [], []
    for run, test in by_run.items():
        others = [other for number, other in by_run.items() if number != run and sample.folds.design != "split"]
        known = pooled(others) if others else _in_training(fit, sample, background, run)
        threshold = metrics.max_sss_threshold(*known)
        found.append(test.present >= threshold)
        rejected.append(np.full(len(test.present), np.mean(test.absent < threshold)))
        omitted.append(test.present < metrics.percentile(known[0], 10))
    sensitivity, specificity, omission = (float(np.concatenate(parts).mean()) for parts in (found, rejected, omitted))

    return Scores(
        metrics={
            "auc": auc_against(background),
            "auc_low": low,
            "auc_high": high,
            "tss": sensitivity + specificity - 1,
            "boyce": metrics.boyce_index(in_runs),
            "omission": omission,
            "sensitivity": sensitivity,
            "specificity": specificity,
            "accuracy": metrics.balanced_accuracy(present, absent),
            "loss": metrics.balanced_log_loss(present, absent),
            "auc_within_reach": auc_against(sample.source == PointKind.NEARBY),
            "auc_all_land": auc_against(sample.source == PointKind.ANYWHERE),
            "auc_target_group": auc_against((sample.source == PointKind.TARGET_GROUP) & sample.reachable),
        },
        thresholds={"max_sss": metrics.max_sss_threshold(present, absent), "p10": metrics.percentile(present, 10)},
        roc=roc_curve(tests),
    )


def _noise(fit: Fit, sample: Sample, background: np.ndarray, rng: np.random.Generator) -> float:
    rows = np.concatenate([rng.permutation(np.flatnonzero(side))[:PROBES] for side in (sample.presence, background)])
    return noise_share(np.array([run.predict(sample.places.values[rows]) for run in fit.runs]))


def pooled(tests: Sequence[Contest]) -> tuple[np.ndarray, np.ndarray]:
    return np.concatenate([test.present for test in tests]), np.concatenate([test.absent for test in tests])


def _in_training(fit: Fit, sample: Sample, background: np.ndarray, run: int) -> tuple[np.ndarray, np.ndarray]:
    seen, values = ~sample.held_out[run], sample.places.values
    absent = seen & sample.absence & (background if (seen & sample.absence & background).any() else sample.in_training)
    return fit.runs[run].predict(values[seen & sample.presence]), fit.runs[run].predict(values[absent])
