"""The `rangecast recommend` command. Every command loads this module, so it imports the rest only when it runs."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rangecast.base.errors import InputError

if TYPE_CHECKING:
    from rangecast.layers.stack import Stack
    from rangecast.recommendation.recommender import Recommender

RECOMMENDER = "results/recommender.npz"


def add_command(subparsers: Any) -> None:
    command = subparsers.add_parser("recommend", help="the likeliest species at a place, from a finished project")
    command.add_argument("project", type=Path, metavar="DIR")
    command.add_argument("--lon", type=float, metavar="X", help="longitude in degrees east")
    command.add_argument("--lat", type=float, metavar="Y", help="latitude in degrees north")
    command.add_argument("--top", type=int, default=10, metavar="K", help="species to list (default: 10)")
    command.add_argument("--candidates", type=Path, metavar="FILE", help="re-rank a classifier's candidates instead")
    command.add_argument("--output", type=Path, metavar="FILE", help="the CSV to write the re-ranked candidates to")
    command.set_defaults(run=recommend)


def recommend(arguments: argparse.Namespace) -> None:
    from rangecast.base.storage import load
    from rangecast.layers.cache import CachedStack
    from rangecast.recommendation.recommender import Recommender

    given = {name for name in ("lon", "lat", "candidates", "output") if getattr(arguments, name) is not None}
    if given not in ({"lon", "lat"}, {"candidates", "output"}):
        raise InputError("give either --lon and --lat, or --candidates and --output")
    if arguments.top < 1:
        raise InputError("--top must be 1 or more")
    if not (arguments.project / RECOMMENDER).exists():
        raise InputError(f"{arguments.project}: has no finished models yet; run `rangecast run {arguments.project}`")
    recommender = load(arguments.project / RECOMMENDER, Recommender)
    stack = CachedStack(arguments.project / recommender.stack)
    if stack.layers != recommender.layers:
        raise InputError(f"{arguments.project}: the layers have changed; run `rangecast run {arguments.project}`")
    if arguments.candidates:
        _rerank_file(recommender, stack, arguments.candidates, arguments.output)
    else:
        _print_likeliest(recommender, stack, arguments.lon, arguments.lat, arguments.top)


def _print_likeliest(recommender: "Recommender", stack: "Stack", lon: float, lat: float, top: int) -> None:
    import numpy as np

    from rangecast.layers.locate import locate

    if not stack.grid:
        raise InputError("this project has no rasters to look a place up in; list places with their values as `sites`")
    if not (abs(lon) <= 360 and abs(lat) <= 90):
        raise InputError("--lon and --lat must be degrees; these seem to be swapped or projected")
    row, swapped = locate(stack, np.array([[lon, lat], [lat, lon]]))
    if row < 0:
        hint = "; are longitude and latitude swapped?" if swapped >= 0 else ""
        raise InputError(f"the layers have no values at longitude {lon:g}, latitude {lat:g}{hint}")
    (numbers,), (chances,) = recommender.likeliest(stack.take("values", np.array([row])), top)
    print("rank  probability  species")
    for rank, (number, chance) in enumerate(zip(numbers, chances), 1):
        print(f"{rank:4}  {chance:11.4f}  {recommender.species[number]}")


def _rerank_file(recommender: "Recommender", stack: "Stack", candidates: Path, output: Path) -> None:
    from rangecast.base.tables import write_table
    from rangecast.recommendation.rerank import read_candidates, rerank

    if output.exists() and output.samefile(candidates):
        raise InputError(f"{output}: is the file of candidates itself; choose another --output")
    table = rerank(recommender, *read_candidates(candidates, stack))
    write_table(output, table)
    unweighed = table["prior"].is_nan().sum()
    print(f"Wrote {output}. {unweighed} of {len(table)} candidates have no prior: no model, or a place off the layers.")
