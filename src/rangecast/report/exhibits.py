"""The tables and pictures of the page, each a view of a file that lies beside it."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

import polars as pl
from PIL import Image

from rangecast.base.tables import read_result
from rangecast.report.style import DPI, PAGE_WIDTH


@dataclass
class Picture:
    link: str
    name: str
    width: int
    height: int
    caption: str

    @property
    def page_share(self) -> float:
        """Pictures are shown at one scale, so that their lettering matches."""
        return min(1, self.width / (PAGE_WIDTH * DPI))


@dataclass
class Table:
    link: str
    title: str
    caption: str
    shown: pl.DataFrame
    total_rows: int

    @property
    def numeric(self) -> list[bool]:
        """Which columns hold only numbers. The first names the rows, whatever it looks like."""
        lost = [column.cast(pl.Float64, strict=False).null_count() - column.null_count() for column in self.shown]
        return [index > 0 and not count for index, count in enumerate(lost)]


@dataclass
class Chapter:
    title: str
    notes: list[str] = field(default_factory=list)
    exhibits: list[Picture | Table] = field(default_factory=list)


@dataclass
class Gallery:
    """Makes exhibits for a page in this folder. Links are relative, so the results can be moved as a whole."""

    home: Path

    def link(self, path: Path) -> str:
        return quote(path.relative_to(self.home).as_posix())

    def picture(self, path: Path, caption: str = "") -> Picture:
        with Image.open(path) as image:
            return Picture(self.link(path), path.stem, *image.size, caption)

    def by_species(self, paths: Iterable[Path]) -> dict[str, dict[str, Picture]]:
        """Pictures by species folder and name, from files and folders under `species/` beside the page."""
        found: dict[str, dict[str, Picture]] = {}
        for path in paths:
            pictures = map(self.picture, sorted(path.glob("*.png")) if path.is_dir() else [path])
            found.setdefault(path.relative_to(self.home).parts[1], {}).update({one.name: one for one in pictures})
        return found

    def table(self, path: Path, title: str, caption: str, columns: list[str] | None = None, rows: int = 500) -> Table:
        whole = read_result(path)
        return Table(self.link(path), title, caption, whole.select(columns or pl.all()).head(rows), len(whole))

    def study(self, description: Path) -> Chapter:
        """An indicator study, as its `study.json` lays it out: the ranking comes before the figures."""
        folder, study = description.parent, json.loads(description.read_bytes())
        tables = [
            self.table(folder / t["file"], t["title"], t["caption"], t["columns"], t["rows"]) for t in study["tables"]
        ]
        pictures = [self.picture(folder / f["file"], f"{f['title']}. {f['caption']}") for f in study["figures"]]
        return Chapter(folder.name, study["notes"], [*tables[:1], *pictures, *tables[1:]])
