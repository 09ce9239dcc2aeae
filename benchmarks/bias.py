"""Monestiez and Botella's comparison of MaxEnt, its target-group form and LOF, where the truth is known or surveyed."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks.maxent import CATEGORICAL, SPECIES, read_region
from benchmarks.page import DATA, publish, table
from rangecast.base.sphere import to_space
from rangecast.demo.world import Niche, simulate_world
from rangecast.layers.stack import Layer, Places
from rangecast.models import lof, maxent
from rangecast.models.contract import Predictor
from rangecast.sampling.community import Community
from rangecast.sampling.folds import make_folds
from rangecast.sampling.settings import FoldSettings

METHODS = ["MaxEnt", "MaxEnt, target group", "LOF"]
EFFORTS = ["effort by LOF", "by record density", "with the true niches"]
BIASES = ["by country", "near towns", "by temperature itself"]
CASES = [*((bias, 500) for bias in BIASES), (BIASES[0], 30)]
WORLDS = 6


def community_of(
    layers: list[Layer], geographic: bool, places: Places, counts: np.ndarray, background: Places
) -> Community:
    """From a table of records, species by places."""
    visited = counts.any(axis=0)
    places, counts = places[visited], counts[:, visited]
    names = [f"Species {number:03}" for number in range(len(counts))]
    folds = {
        name: make_folds(name, places[own > 0], geographic, FoldSettings(runs=2), 0) for name, own in zip(names, counts)
    }
    rows = np.nonzero(counts)
    groups = [""] * len(names)
    return Community(layers, geographic, names, groups, names, folds, places, *rows, counts[rows], background)


def three_ways(community: Community, groups: np.ndarray) -> tuple[list[list[Predictor]], lof.Joint]:
    """For each species, the three methods' final models at their defaults."""
    joint = lof.fit_jointly(community, lof.Settings(), np.random.default_rng(0))
    models = []
    for number in range(len(community.species)):
        own, group = (
            community.places_of(np.array([number])),
            community.places_of(np.flatnonzero(groups == groups[number])),
        )
        backgrounds = community.background.values, community.places.values[group]
        fits = [
            maxent.fit_maxent(community.places.values[own], b, community.layers, maxent.Settings()) for b in backgrounds
        ]
        models.append([*(model for model, _ in fits), joint.final.intensity(number)])
    return models, joint


def surveyed(region: str) -> list[object]:
    records, background, sites = read_region(region)
    names = background.columns.drop(["x", "y"])

    def places(frame: pd.DataFrame, first: int) -> Places:
        return Places(first + np.arange(len(frame)), frame[["x", "y"]].to_numpy(), frame[names].to_numpy(np.float32))

    counts = pd.crosstab(records.species, place := records.groupby(["x", "y"]).ngroup())
    recorded = places(records.groupby(place).first(), len(background))
    layers = [Layer(name, name in CATEGORICAL) for name in names]
    community = community_of(layers, False, recorded, counts.to_numpy(), places(background, 0))
    models, _ = three_ways(community, records.groupby("species").group.first().to_numpy())
    truth, values = pd.read_csv(DATA / "nceas" / region / "survey_truth.csv"), places(sites, 0).values
    scores = [
        [roc_auc_score(truth[name].dropna(), model.log_intensity(values[truth[name].notna()])) for model in own]
        for name, own in zip(counts.index, models)
    ]
    return [region, len(scores), *(f"{mean:.3f}" for mean in np.mean(scores, axis=0))]


def effort_by_country(land: Places, rng: np.random.Generator) -> np.ndarray:
    """Level within each of 40 countries, whose borders are not the mesh's, and higher in temperate ones."""
    country = KDTree(to_space(land.xy[rng.choice(len(land), 40, replace=False)])).query(to_space(land.xy))[1]
    warmth = np.bincount(country, land.values[:, 0]) / np.bincount(country)
    return (temperate(warmth) * rng.lognormal(0, 1, 40))[country]


def temperate(warmth: np.ndarray) -> np.ndarray:
    return np.exp(-(((warmth - 8) / 10) ** 2))


def simulated(bias: str, records: int, seed: int) -> np.ndarray:
    """Rank correlations with the truth: of each method's niches, and of three estimates of effort."""
    rng = np.random.default_rng(seed)
    world = simulate_world(rng)
    values = np.column_stack([layer[world.land] for layer in world.layers.values()]).astype(np.float32)
    land = Places(np.arange(len(values)), np.column_stack([world.lon[world.land], world.lat[world.land]]), values)
    area = np.cos(np.radians(land.xy[:, 1]))
    effort = dict(zip(BIASES, [effort_by_country(land, rng), world.effort[world.land], temperate(values[:, 0])]))[bias]
    niches = [Niche(rng.uniform(0, 26), rng.uniform(4, 9), rng.uniform(300, 1500), 0.7) for _ in range(20)]
    truth = np.array([niche.suitability(world)[world.land] for niche in niches])
    counts = np.array([rng.multinomial(records, odds / odds.sum()) for odds in truth * effort * area])
    background = land[np.sort(rng.choice(len(land), 10_000, p=area / area.sum()))]
    layers = [Layer(name, name == "soil") for name in world.layers]
    models, joint = three_ways(community_of(layers, True, land, counts, background), np.zeros(len(niches)))
    agreement = [[spearmanr(m.log_intensity(values), true)[0] for m in own] for own, true in zip(models, truth)]
    inside = joint.mesh(land) == joint.final.cells[:, None]
    land_area, in_cells = inside @ area, joint.final.cell_records
    abundance = inside @ (area * (truth / (truth @ (effort * area))[:, None]).sum(axis=0))
    estimates = np.exp(joint.final.log_effort) / land_area, in_cells / land_area, in_cells / abundance
    found = [spearmanr(estimate, inside @ (effort * area) / land_area)[0] for estimate in estimates]
    return np.r_[np.mean(agreement, axis=0), found]


def main() -> None:
    with threadpool_limits(1):
        found = {case: np.array([simulated(*case, seed) for seed in range(WORLDS)]) for case in CASES}
        regions = [surveyed(region) for region in SPECIES]
    worlds = [
        [*case, *(f"{mean:.3f}" for mean in scores.mean(axis=0)), f"{(scores[:, 2] > scores[:, 0]).sum()} of {WORLDS}"]
        for case, scores in found.items()
    ]
    header = ["effort", "records per species", *METHODS, *EFFORTS, "LOF's niches beat MaxEnt's"]
    publish(
        "Sampling bias: MaxEnt, target group and LOF",
        f"""`python -m benchmarks.bias`. All three methods run at their defaults. LOF's were chosen on other worlds from
the same simulator, and by cross-validation on the ungulates.

Each row is the mean of {WORLDS} simulated worlds with 20 species. Effort differs between countries and is higher in
temperate ones, which is the bias that LOF is made for; or it peaks near towns, whatever their climate; or it follows
temperature even inside a mesh cell, which LOF cannot tell from a preference that all species share. The figures are
rank correlations with the truth: of the niches over all land (the mean of the species), and of effort over the mesh
cells with records. MaxEnt has no estimate of effort, so the density of records stands beside LOF's, and so does what
the records show to someone who knows the true niches.

{table(header, worlds)}

The target is that LOF recovers effort and niches better than uncorrected MaxEnt. For niches it is met where effort
differs by country; otherwise LOF is level or a little ahead. For effort it is missed: LOF is about as good as
record density, and far worse where effort follows temperature itself.

On the NCEAS regions the figure is the mean AUC at the independent surveys. The target group is the species' own group;
LOF fits one effort to all of a region's groups, and trails both.

{table(["region", "species", *METHODS], regions)}""",
        page="accuracy.md",
    )


if __name__ == "__main__":
    main()
