"""The checked config, the user's files and the list of species."""

import hashlib
import json
import os
from functools import cache, lru_cache
from pathlib import Path

from snakemake.exceptions import IncompleteCheckpointException, WorkflowError

from rangecast.base.errors import InputError
from rangecast.base.files import find_files, find_maps
from rangecast.base.home import WORKFLOW
from rangecast.config import load_config, read_yaml
from rangecast.models.registry import MODELS, roles_of
from rangecast.records.roster import modelled_folders, read_roster
from rangecast.runner import CHECKPOINTS
from rangecast.runner.progress import RUN as PROGRESS

DEMO = WORKFLOW / "config" / "demo.yaml"
if not workflow.overwrite_configfiles:

    configfile: "config.yaml" if Path("config.yaml").exists() else DEMO


def checked(function, *arguments):
    """Call the library, and stop with its message alone if the user's input is at fault."""
    try:
        return function(*arguments)
    except InputError as error:
        refuse(str(error))


def refuse(message):
    PROGRESS.input_error = message
    raise WorkflowError(message) from None


for path in workflow.configfiles:
    checked(read_yaml, Path(path))  # Snakemake lets a key that is given twice pass
settings = checked(load_config, {key: value for key, value in config.items() if key != "failed_species"})
# Causes by folder name, in the pass with which `rangecast run` finishes a run without these species.
FAILED_SPECIES = json.loads(Path(config["failed_species"]).read_bytes()) if "failed_species" in config else {}

HAS_GRID = bool(settings.predictors and not settings.predictors.table)
HAS_NEIGHBOURS = bool(settings.cooccurrence and HAS_GRID)
STACK = "results/layers/with_neighbours/current" if HAS_NEIGHBOURS else "results/layers/current"
LINKED = {}


wildcard_constraints:
    species="[^/]+",
    model="|".join(MODELS),


def target(name, keys, files):
    """An input function for a target that needs these keys of the config."""
    missing = next((key for key in keys if not getattr(settings, key)), None)
    message = f"the `{name}` target has nothing to make: the config has no `{missing}`"
    return lambda wildcards: refuse(message) if missing else files


def without_braces(path):
    """Snakemake reads braces in any input's path as a wildcard. It gets a link to such a file, and scripts the file."""
    if "{" not in path:
        return path
    link = Path(".snakemake/links") / hashlib.sha256(os.fsencode(path)).hexdigest()
    if not link.is_symlink():
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(Path("../..", path))
    LINKED[str(link)] = path
    return str(link)


@cache
def undated(path):
    """A file that no rule makes counts by its content alone, which `changes` watches."""
    return path if any(rule.is_producer(path) for rule in workflow.rules) else ancient(path)


def user_files(patterns, key, find=find_files):
    """An input function for files named in the config."""
    files = list(map(without_braces, checked(find, patterns, key)))
    return lambda wildcards: list(map(undated, files))


def user_file(path, key):
    files = list(map(without_braces, checked(find_files, [path], key)))
    if len(files) > 1:
        refuse(f"{key}: takes one file, but {path!r} matches {len(files)}")
    return lambda wildcards: undated(files[0])


def as_list(files):
    """What an input function returned. Snakemake's `flatten` would drop the files' flags."""
    return [files] if isinstance(files, str) else list(files.values() if isinstance(files, dict) else files)


@lru_cache(maxsize=1)
def _read_species(path, modified):
    entries = read_roster(Path(path))
    return {entry.folder: entry for entry in entries}, cache(lambda: checked(modelled_folders, entries))


@cache
def cleaned():
    """The outputs of the checkpoint, once it has run."""
    return (getattr(checkpoints, "clean_records", None) or CHECKPOINTS[__name__]).get().output


def _species():
    path = cleaned().species
    return _read_species(str(path), os.stat(path).st_mtime_ns)


def listed_species():
    """What cleaning found of each species, by folder name."""
    return _species()[0]


def modelled_species():
    return _species()[1]()


def each_species(*patterns, **values):
    """An input function for these files of every species that can be modelled and has not failed in this run."""

    def files(wildcards):
        return expand(list(patterns), species=[name for name in modelled_species() if name not in FAILED_SPECIES], **values)

    return files
