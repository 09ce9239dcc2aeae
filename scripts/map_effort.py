"""Write out the sampling effort that LOF fitted."""

from pathlib import Path
from typing import cast

from rangecast.base.storage import load
from rangecast.base.tables import write_table
from rangecast.layers.cache import CachedStack
from rangecast.models.lof import Joint
from rangecast.models.training import Member
from rangecast.prediction.effort import effort_table, write_effort_map


def main(member: Path, stack: Path, table: Path, raster: Path | None = None) -> None:
    joint, layers = cast(Joint, load(member, Member).fit), CachedStack(stack)
    cells = effort_table(joint, layers)
    write_table(table, cells)
    if raster:
        write_effort_map(raster, joint, cells["effort"].to_numpy(), layers)
