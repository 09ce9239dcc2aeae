"""The models that a config can name. Each is the module of that name in this folder."""

from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

from rangecast.layers.stack import Role


@dataclass(frozen=True)
class Traits:
    joint: bool = False  # one job fits all species
    network: bool = False  # trains in TensorFlow, so a GPU helps
    pretrained: bool = False  # its `fit` also takes what it starts from
    libraries: tuple[str, ...] = ()  # what it imports late; a run loads these once, ahead of its jobs
    roles: tuple[Role, ...] = ("environment", "neighbour")  # the kinds of layer that it is given


MODELS = {
    "dnn": Traits(network=True),
    "maxent": Traits(libraries=("rangecast.pointprocess.lasso",)),
    "elapid": Traits(libraries=("elapid",)),
    "lof": Traits(joint=True, roles=("environment",)),
    "community": Traits(joint=True, network=True, roles=("environment", "coordinate")),
    "transfer": Traits(network=True, pretrained=True, roles=("environment", "coordinate")),
    "gp": Traits(joint=True, roles=("environment", "coordinate")),
    "trees": Traits(
        libraries=("sklearn.tree", "rangecast.models.tree_walk"), roles=("environment", "neighbour", "coordinate")
    ),
}
DEFAULT_MODELS = ["community", "gp", "maxent", "trees"]
DEFAULT_WITH_NEIGHBOURS = ["dnn", "maxent", "trees"]


def module_of(model: str) -> ModuleType:
    return import_module(f"rangecast.models.{model}")


def known(model: str) -> str:
    if model not in MODELS:
        raise ValueError(f"there is no model {model!r}; choose from {', '.join(MODELS)}")
    return model
