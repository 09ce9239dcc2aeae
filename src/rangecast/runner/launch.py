"""`rangecast run`: Snakemake on a project folder, with a few plain lines in place of its messages."""

import io
import json
import re
import select
import signal
import socket
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, redirect_stderr, suppress
from pathlib import Path

import yaml
from snakemake import cli
from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

from rangecast.base.home import WORKFLOW
from rangecast.config import read_config
from rangecast.runner import progress
from rangecast.runner.closing import closing_lines, disk_is_full
from rangecast.runner.locks import STATE, lock_project
from rangecast.runner.progress import RUN

PROFILES = WORKFLOW / "profiles"
# Options whose values are rules or files, and so look like targets.
TAKE_TARGETS = {"-R", "--forcerun", "-U", "--until", "-O", "--omit-from", "-P", "--prioritize", "--allowed-rules"}
TAKE_TARGETS |= {"--cleanup-metadata", "--cm", "--report", "--archive"}
# Options with which Snakemake answers a question or does a chore, and runs no jobs.
NO_JOBS = """dryrun touch lint list_rules list_target_rules print_compilation dag rulegraph filegraph d3dag containerize
report reporter generate_unit_tests unlock cleanup_metadata conda_cleanup_envs conda_create_envs_only list_conda_envs
cleanup_shadow container_cleanup_images list_changes list_input_changes list_params_changes list_untracked summary
detailed_summary archive delete_all_output delete_temp_output"""


def run_project(project: Path, snakemake_arguments: list[str]) -> int:
    """Bring the project's results up to date, and return the exit status."""
    read_config(project)
    LoggerPluginRegistry().register_plugin("snakemake_logger_plugin_rangecast", progress)
    command = snakemake_command(project, snakemake_arguments)
    options, parser = parse(command)
    if any(getattr(options, name, None) for name in NO_JOBS.split()):
        return int(not cli.args_to_api(options, parser))
    vars(RUN).update(vars(progress.Run()))
    options.logger = [*options.logger, "rangecast"]
    succeeded = False
    with lock_project(project), _watching_signals() as interrupted:
        with suppress(KeyboardInterrupt):
            succeeded = cli.args_to_api(options, parser)
            if not succeeded:
                _finish_without_failed_species(project, options, parser, interrupted)
        # Snakemake calls no handler if it was stopped or had nothing to do, though other targets may be stale.
        if RUN.end and (RUN.stopping or (succeeded and options.targets)):
            with chdir(project):
                RUN.end()
        if interrupted():
            RUN.failures.clear()
        elif RUN.errors:
            print(_error_message(options), file=sys.stderr)
    print(*closing_lines(project, RUN, succeeded), sep="\n", file=sys.stdout if succeeded else sys.stderr)
    return int(not succeeded)


def snakemake_command(project: Path, arguments: list[str]) -> list[str]:
    """Targets go first, where no option that takes a list can swallow them."""
    rules = _rule_names()
    targets: list[str] = []
    options: list[str] = []
    option = ""
    for argument in arguments:
        for word in argument.split("=", 1) if argument.startswith("--profile=") else [argument]:
            if option not in TAKE_TARGETS and (word in rules or word.startswith(("results/", "resources/"))):
                targets.append(word)
            elif options[-1:] == ["--profile"] and not Path(word).exists() and (PROFILES / word).is_dir():
                options.append(str(PROFILES / word))
            else:
                options.append(word)
            option = word if word.startswith("-") else option
    home = project.resolve()
    places = {"snakefile": WORKFLOW / "Snakefile", "workflow-profile": PROFILES / "default", "directory": home}
    places["configfile"] = home / "config.yaml"
    return [*targets, *(f"--{name}={path}" for name, path in places.items()), *options]


def parse(command: list[str]) -> tuple[Namespace, ArgumentParser]:
    # Snakemake names its profiles on standard error, where it also reports wrong options.
    try:
        with redirect_stderr(io.StringIO()) as said:
            parser, options = cli.parse_args(command)
    except SystemExit:
        print(*said.getvalue().splitlines()[-1:], file=sys.stderr)
        raise
    if options.cores is None and options.jobs is None:
        options.cores = cli.available_cpu_count()
    if options.executor in (None, "local"):
        # Each round of the rate limiter sets a timer for another, so that a long run ends up doing little else.
        options.max_jobs_per_timespan = None
    elif options.group_components:
        # To Snakemake, a later profile that sizes one group takes the sizes of all others away.
        usual = yaml.safe_load((PROFILES / "slurm" / "profile.yaml").read_bytes())["group-components"]
        options.group_components = usual | dict(options.group_components)
    return options, parser


def _rule_names() -> list[str]:
    """The Snakefile's own rule is left out: `all` is also a value of --cores and --quiet."""
    sources = "".join(path.read_text("utf-8") for path in (WORKFLOW / "rules").glob("*.smk"))
    return re.findall(r"^\s*(?:rule|checkpoint) (\w+):", sources, re.M)


@contextmanager
def _watching_signals() -> Iterator[Callable[[], bool]]:
    """Snakemake handles Ctrl-C and `kill` itself. The function tells whether either has come."""
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    with reader, writer:
        before = signal.set_wakeup_fd(writer.fileno())
        try:
            yield lambda: bool(select.select([reader], [], [], 0)[0])
        finally:
            signal.set_wakeup_fd(before)


def _error_message(options: Namespace) -> str:
    if RUN.errors[0][0] == "MissingRuleException":
        unknown = sorted(set(options.targets) - {"all", *_rule_names()})
        if unknown:
            return f"Error: there is no target or result {' or '.join(map(repr, unknown))}; see --help"
    return f"Error: {RUN.input_error}" if RUN.input_error else "\n".join(message for _, message in RUN.errors)


def _finish_without_failed_species(
    project: Path, options: Namespace, parser: ArgumentParser, interrupted: Callable[[], bool]
) -> None:
    """Tables and the report wait for every species, so they are made by a further pass that leaves the failed out."""
    given_up: dict[str, str] = {}
    listing = STATE / "failed_species.json"
    options.force, options.forceall, options.forcerun = False, False, set()
    options.config = [*(options.config or []), f"failed_species={listing}"]
    while not (interrupted() or disk_is_full(project, RUN)):
        failures = RUN.failures.values()
        failed = {failure.species: failure.cause for failure in failures if failure.species and failure.began}
        if failed.keys() <= given_up.keys() or any(failure.species is None for failure in failures):
            return
        given_up, RUN.input_error, RUN.errors = failed, "", []
        (project / listing).write_text(json.dumps(given_up))
        if cli.args_to_api(options, parser):
            return
