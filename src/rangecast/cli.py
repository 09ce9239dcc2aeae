"""The `rangecast` command."""

import argparse
import sys
from importlib.metadata import version
from pathlib import Path

from rangecast.base.errors import InputError
from rangecast.base.home import WORKFLOW
from rangecast.recommendation.command import add_command as add_recommend


def init(arguments: argparse.Namespace) -> None:
    config = arguments.project / "config.yaml"
    if config.exists():
        raise InputError(f"{config}: exists already, and is left as it is")
    if arguments.climate and not arguments.species:
        raise InputError("--climate goes with --species")
    if arguments.species:
        import yaml

        from rangecast.retrieve.request import config_by_name

        settings = config_by_name(arguments.species, arguments.climate or "worldclim")
        text = yaml.safe_dump(settings, sort_keys=False, allow_unicode=True)
    else:
        text = (WORKFLOW / "config" / ("demo.yaml" if arguments.demo else "config.yaml")).read_text(encoding="utf-8")
    if arguments.demo:
        from rangecast.demo.files import write_demo

        write_demo(arguments.project / "resources" / "demo")
    arguments.project.mkdir(parents=True, exist_ok=True)
    config.write_text(text, encoding="utf-8")
    first = "" if arguments.demo or arguments.species else "Put the paths of your records and layers in it. "
    print(f"Wrote {config}. {first}Next: rangecast run {arguments.project}")


def run(arguments: argparse.Namespace) -> int:
    from rangecast.runner.launch import run_project

    return run_project(arguments.project, arguments.snakemake)


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="rangecast", description="Evaluated, explained maps of where species can live.")
    top.add_argument("--version", action="version", version=version("rangecast"))
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    command = commands.add_parser("init", help="start a project folder with a config.yaml")
    command.add_argument("project", type=Path, metavar="DIR")
    source = command.add_mutually_exclusive_group()
    source.add_argument("--demo", action="store_true", help="a simulated world that runs as it is")
    source.add_argument("--species", action="extend", nargs="+", metavar="NAME", help="fetch their records from GBIF")
    command.add_argument("--climate", choices=["worldclim", "chelsa"], help="the layers to fetch (default: worldclim)")
    command.set_defaults(run=init)

    command = commands.add_parser("run", help="make whatever is missing or stale in a project")
    command.add_argument("project", type=Path, metavar="DIR")
    command.add_argument(
        "snakemake",
        nargs=argparse.REMAINDER,
        metavar="...",
        help="a target (records, predictions, indicators, tuning) and Snakemake's options, such as --cores 4",
    )
    command.set_defaults(run=run)

    add_recommend(commands)
    return top


def main(argv: list[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    try:
        return arguments.run(arguments) or 0
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
