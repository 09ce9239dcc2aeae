"""Write the page that presents a run. A project of indicator studies alone has none of the optional files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rangecast.base.storage import load
from rangecast.base.tables import read_result
from rangecast.evaluation.scores import Evaluation
from rangecast.layers.cache import CachedStack
from rangecast.records.provenance import read_provenance
from rangecast.records.roster import read_roster
from rangecast.report.exhibits import Gallery
from rangecast.report.findings import Findings, list_species
from rangecast.report.overview import chapters
from rangecast.report.page import render
from rangecast.report.provenance import Release
from rangecast.report.summary import summarise


def main(
    checksums: list[Path],
    studies: list[Path],
    page: Path,
    config: dict[str, Any],
    code: str,
    release: Release,
    failed: dict[str, str],
    species: Path | None = None,
    cleaning: Path | None = None,
    provenance: Path | None = None,
    stacks: Sequence[Path] = (),
    evaluations: Sequence[Path] = (),
    figures: Sequence[Path] = (),
    overview: Sequence[Path] = (),
    ranges: Path | None = None,
    range_change: Path | None = None,
) -> None:
    gallery, findings = Gallery(page.parent), None
    if species and cleaning and provenance:
        scores = (load(path, Evaluation) for path in evaluations)
        summary, counts = summarise(read_roster(species), scores, config["models"], failed), read_result(cleaning)
        today, changes = (read_result(path) if path else None for path in (ranges, range_change))
        listed = list_species(summary, counts, today, changes, gallery.by_species(figures))
        findings = Findings(
            listed, counts, read_provenance(provenance), {path.name: CachedStack(path) for path in stacks}
        )
    inputs = [file for path in checksums for file in load(path, list)]
    together = chapters(gallery, overview) if evaluations else []
    html = render(config, findings, together, list(map(gallery.study, studies)), inputs, code, release)
    page.write_text(html, encoding="utf-8")
