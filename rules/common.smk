"""The checked config, and what all rules use to describe their jobs."""

import hashlib
import json
import os
from functools import lru_cache
from pathlib import Path

from pydantic_core import to_json
from snakemake.exceptions import IncompleteCheckpointException, WorkflowError

from rangecast.base.errors import InputError
from rangecast.base.files import find_files, find_maps
from rangecast.base.home import PACKAGE, WORKFLOW
from rangecast.config import load_config, read_yaml
from rangecast.models.registry import MODELS
from rangecast.records.roster import modelled_folders, read_roster
from rangecast.running import hooks
from rangecast.running.folder import failed_species
from rangecast.running.resources import spare_cores

if not workflow.overwrite_configfiles:

    configfile: "config.yaml" if Path("config.yaml").exists() else WORKFLOW / "config" / "demo.yaml"


def checked(function, *arguments):
    """Call the library, and stop with its message alone if the user's input is at fault."""
    try:
        return function(*arguments)
    except InputError as error:
        raise WorkflowError(str(error)) from None


for path in workflow.configfiles:
    checked(read_yaml, Path(path))  # Snakemake lets a key that is given twice pass
settings = checked(load_config, config)

# Each rule file adds what it makes for the default target, and the modules that its models import late.
RESULTS = []
PRELOAD = []
hooks.install(workflow, PRELOAD)

ENV = hooks.conda_environment(workflow)
RUN = 'printf "%s\\n" {log:q} {params.files:q} {params.settings:q} | "$RANGECAST_PYTHON" -IS "$RANGECAST_JOB" {log:q}'
# Snakemake does not watch imported modules, so the library's own digest is a parameter of every job.
CODE = hashlib.sha256(
    b"".join(
        path.read_bytes()
        for folder in (PACKAGE, WORKFLOW / "scripts")
        for path in sorted(folder.rglob("*"))
        if path.suffix in (".py", ".html", ".css", ".js") and path.relative_to(folder).parts[0] != "workflow"
    )
).hexdigest()[:16]

HAS_GRID = bool(settings.predictors and not settings.predictors.table)
SPECIES_MODELS = [name for name in settings.models if not MODELS[name].joint]
JOINT_MODELS = [name for name in settings.models if MODELS[name].joint]
STACK = "results/layers/current"
LINKED = {}
FAILED_SPECIES = lambda wildcards: failed_species()


wildcard_constraints:
    species="[^/]+",
    model="|".join(MODELS),


def step(**arguments):
    """The `params` of a rule that calls `main` of scripts/<rule>.py with its named files and these arguments.

    The rule's log must be logs/<rule>.log, or lie in logs/<rule>/.
    An argument may be a function of the wildcards. A job is redone when its arguments change, and for no other setting.
    """

    def files(wildcards, input, output):
        text = json.dumps({"input": dict(input.items()), "output": dict(output.items())})
        for link, path in LINKED.items():
            text = text.replace(json.dumps(link), json.dumps(path))
        return text

    def chosen(wildcards):
        return to_json({name: value(wildcards) if callable(value) else value for name, value in arguments.items()}).decode()

    return {"files": files, "settings": chosen, "code": CODE}


def target(name, keys, files):
    """An input function for a target that needs these keys of the config."""

    def needed(wildcards):
        if missing := next((key for key in keys if not getattr(settings, key)), None):
            raise WorkflowError(f"the `{name}` target has nothing to make: the config has no `{missing}`")
        return files

    return needed


def without_braces(path):
    """Snakemake reads braces in any input's path as a wildcard. It gets a link to such a file, and scripts the file."""
    if "{" not in path:
        return path
    link = Path(".snakemake/links") / hashlib.sha256(os.fsencode(Path(path).absolute())).hexdigest()
    if not link.is_symlink():
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(Path(path).absolute())
    LINKED[str(link)] = path
    return str(link)


def user_files(patterns, key, find=find_files):
    """An input function for files named in the config."""
    files = list(map(without_braces, checked(find, patterns, key)))
    return lambda wildcards: files


def user_file(path, key):
    (file,) = user_files([path], key)(None)
    return lambda wildcards: file


@lru_cache(maxsize=1)
def _read_species(path, modified):
    return {entry.folder: entry for entry in read_roster(Path(path))}


def listed_species():
    """What cleaning found of each species, by folder name."""
    path = checkpoints.clean_records.get().output.species
    return _read_species(str(path), Path(path).stat().st_mtime_ns)


def once_listed(function):
    """A rule's threads or priority, from the species. Snakemake awaits the checkpoint for inputs, but not for these."""

    def value(wildcards):
        try:
            return function(listed_species(), wildcards)
        except IncompleteCheckpointException:
            return 1

    return value


@once_listed
def cores_per_species(species, wildcards):
    return spare_cores(workflow, len(checked(modelled_folders, species.values())) or 1)


@once_listed
def largest_first(species, wildcards):
    """Below every later step's priority. A large species that started last would keep the run waiting on one core."""
    return 1 - 1 / (1 + species[wildcards.species].records) if wildcards.species in species else 0


def each_species(*patterns, **values):
    """An input function for these files of every species that can be modelled and has not failed in this run."""

    def files(wildcards):
        failed = failed_species()
        folders = [name for name in checked(modelled_folders, listed_species().values()) if name not in failed]
        return expand(list(patterns), species=folders, **values)

    return files
