"""The tag under which each dataclass is stored, and where in the package that class lives.

A tag never changes, since users' files hold it. When a class moves or is renamed, edit only its place here.
"""

from functools import cache
from importlib import import_module

TAGS = {
    # Data
    "Layer": "layers.stack.Layer",
    "Grid": "layers.stack.Grid",
    "Places": "layers.stack.Places",
    "Header": "layers.stack.Header",
    "Presences": "records.presences.Presences",
    "Background": "sampling.background.Background",
    "Community": "sampling.community.Community",
    "Folds": "sampling.folds.Folds",
    "Sample": "sampling.sample.Sample",
    "Sites": "prediction.sites.Sites",
    "InputFile": "report.provenance.InputFile",
    # Models
    "Model": "models.contract.Model",
    "Fit": "models.contract.Fit",
    "Member": "models.training.Member",
    "OnColumns": "models.training.OnColumns",
    "Blend": "models.ensemble.Blend",
    "Encoding": "layers.encoding.Encoding",
    "Network": "models.dnn.Network",
    "CommunityNetworks": "models.community.CommunityNetworks",
    "Forest": "models.trees.Forest",
    "Process": "models.gp.Process",
    "Processes": "models.gp.Processes",
    "Ranks": "kernels.prior.Ranks",
    "Intensity": "models.maxent.Intensity",
    "Variables": "pointprocess.variables.Variables",
    "Lookup": "pointprocess.variables.Lookup",
    "Term": "pointprocess.effects.Term",
    "Curve": "pointprocess.effects.Curve",
    "Stairs": "pointprocess.effects.Stairs",
    "Joint": "models.lof.Joint",
    "Run": "models.lof.Run",
    "Mesh": "pointprocess.mesh.Mesh",
    "Design": "pointprocess.design.Design",
    "Linear": "pointprocess.design.Linear",
    "Recommender": "recommendation.recommender.Recommender",
    "Contender": "recommendation.recommender.Contender",
    "Niches": "projection.neighbours.Niches",
    # Results
    "Evaluation": "evaluation.scores.Evaluation",
    "Scores": "evaluation.scores.Scores",
    "Explanation": "explanation.explain.Explanation",
    "Response": "explanation.responses.Response",
    "Trial": "tuning.trials.Trial",
    "Range": "ranges.today.Range",
    "Distribution": "ranges.distribution.Distribution",
    "Redrawings": "ranges.distribution.Redrawings",
    "Geography": "ranges.geography.Geography",
    "Squares": "ranges.mesh.Squares",
    "RangeChange": "projection.change.RangeChange",
}


@cache
def class_of(tag: str) -> type:
    """Imported on first use, so that a job loads only what its files hold."""
    module, _, name = TAGS[tag].rpartition(".")
    return getattr(import_module(f"rangecast.{module}"), name)


def tag_of(cls: type) -> str:
    place = f"{cls.__module__}.{cls.__qualname__}".removeprefix("rangecast.")
    for tag, listed in TAGS.items():
        if listed == place:
            return tag
    raise TypeError(f"{place} cannot be stored until it has a tag in base/tags.py")
