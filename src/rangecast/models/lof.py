"""Log-linear intensities of all species, fitted jointly with a shared sampling effort (Monestiez and Botella 2019)."""

import logging
from dataclasses import dataclass, replace

import numpy as np
from pydantic import Field

from rangecast.base.errors import InputError
from rangecast.base.pieces import parallel_map
from rangecast.models.contract import Fit
from rangecast.models.maxent import Intensity, normalise
from rangecast.pointprocess.design import Design, Linear, learn_design
from rangecast.pointprocess.mesh import (
    Mesh,
    Quadrature,
    at_most,
    finest_mesh,
    in_busy_cells,
    make_quadrature,
)
from rangecast.pointprocess.settings import Formula
from rangecast.pointprocess.variables import Variables, learn_variables
from rangecast.sampling.community import Community
from rangecast.sampling.contrast import runs_of

logger = logging.getLogger(__name__)

# Effort is what species have in common, so the file's other species join a short list until it is this long.
ENOUGH_SPECIES = 50


class Settings(Formula):
    cell_size: float | None = Field(
        default=None,
        gt=0,
        description="A mesh cell's side in km, or in a predictor table's unit. By default it follows the background.",
    )
    points_per_cell: int = Field(
        default=80, ge=2, description="The most background points used in a cell; the default mesh gives it about half."
    )
    min_cell_records: int = Field(
        default=1, ge=1, description="Cells with fewer records, of all species, are left out."
    )
    knots: int = Field(
        default=3, ge=0, le=20, description="Without `terms`, the quantiles of each layer at which a response may bend."
    )
    ridge: float | None = Field(
        default=None,
        ge=1e-6,
        description="Penalty on half the squared slopes of standardised features. By default each layer's is learnt.",
    )


@dataclass
class Run:
    variables: Variables
    design: Design
    slopes: np.ndarray  # species by features
    offsets: np.ndarray
    entropies: np.ndarray
    cells: np.ndarray  # the mesh cells that were fitted, sorted,
    cell_records: np.ndarray  # their records,
    log_effort: np.ndarray  # and the effort over each one's whole area

    def intensity(self, number: int) -> Intensity:
        linear = Linear(self.design, self.slopes[number])
        return Intensity(self.variables, [linear], self.offsets[number], self.entropies[number], "cloglog")


@dataclass
class Joint:
    species: list[str]
    mesh: Mesh
    runs: list[Run]
    final: Run

    def for_species(self, species: str) -> Fit:
        number = self.species.index(species)
        return Fit([run.intensity(number) for run in self.runs], self.final.intensity(number))


def fit_jointly(community: Community, settings: Settings, rng: np.random.Generator) -> Joint:
    community = _choose_species(community)
    background, geographic, size = community.background, community.geographic, settings.cell_size
    mesh = Mesh(size, geographic) if size else finest_mesh(background, geographic, settings.points_per_cell / 2)
    points = background[at_most(mesh(background), settings.points_per_cell, rng)]

    def fit_run(run: int | None) -> Run:
        seen = in_busy_cells(community if run is None else community.seen_in(run), mesh, settings.min_cell_records)
        return _fit(seen, make_quadrature(seen, mesh, points, run), settings)

    final, *runs = parallel_map(fit_run, [None, *range(runs_of(community))])
    logger.info("Effort is fitted in %d cells of side %g", len(final.cells), mesh.size)
    if left_out := community.record_count.sum() - final.cell_records.sum():
        logger.warning("lof: left out %d records, in cells with fewer than `lof.min_cell_records`", left_out)
    return Joint(community.species, mesh, runs, final)


def _choose_species(community: Community) -> Community:
    if len(community.species) < 2:
        raise InputError("lof: tells effort from habitat by comparing species, so it needs records of two or more")
    modelled = np.array([name in community.modelled for name in community.species])
    by_need = np.lexsort([-np.bincount(community.record_species), ~modelled])
    chosen = np.sort(by_need[: max(modelled.sum(), ENOUGH_SPECIES)])
    kept = community.with_records(np.isin(community.record_species, chosen))
    return replace(
        kept,
        species=[kept.species[number] for number in chosen],
        groups=[kept.groups[number] for number in chosen],
        record_species=np.searchsorted(chosen, kept.record_species),
    )


def _fit(community: Community, quadrature: Quadrature, settings: Settings) -> Run:
    from scipy.sparse import csr_array

    from rangecast.pointprocess.effort import Problem, fit_effort, fit_with_learnt_ridge

    seen = np.concatenate([community.background.values, community.places.values])
    variables, columns = learn_variables(seen, community.layers, settings)
    design = learn_design(variables, columns, settings.terms, settings.knots)
    at_background, at_places = np.split(design(columns).T, [len(community.background)])
    counts = csr_array((community.record_count.astype(float), (community.record_species, community.record_place)))
    problem = Problem(
        features=design(variables(quadrature.points.values)).T.copy(),
        cell=quadrature.point_cell,
        hidden=quadrature.hidden,
        cell_records=np.bincount(quadrature.record_cell, community.record_count),
        species_records=counts.sum(axis=1),
        feature_sums=counts @ at_places,
        ridge=settings.ridge or 1,
    )
    best = fit_effort(problem) if settings.ridge else fit_with_learnt_ridge(problem, design.kinds())
    # As in MaxEnt, a species' own places join the background that sets its scale.
    own = (at_places[community.record_place[community.records_of(number)]] for number in range(len(best.slopes)))
    offsets, entropies = np.transpose([normalise(np.r_[at_background @ b, x @ b]) for b, x in zip(best.slopes, own)])
    return Run(
        variables, design, best.slopes, offsets, entropies, quadrature.cells, problem.cell_records, best.log_effort
    )
