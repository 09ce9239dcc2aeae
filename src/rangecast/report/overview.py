"""The chapters on all species together: one for each such result that the run made."""

from collections.abc import Sequence
from pathlib import Path

from rangecast.report.exhibits import Chapter, Gallery

CHANGE_COLUMNS = ["species", "scenario", "current_km2", "lost_km2", "gained_km2", "change_percent", "shift_km"]
# By file name: the chapter, the caption, and the columns to show if not all.
EXHIBITS: dict[str, tuple[str, str, list[str] | None]] = {
    "model_comparison.png": ("Models by number of records", "A species' models share the same folds.", None),
    "model_comparison.csv": (
        "Models by number of records",
        "Means over the species that every model scored. Differences from the final model are paired by species.",
        None,
    ),
    "richness.png": ("Range change", "The number of modelled species whose range covers each cell.", None),
    "range_change.csv": ("Range change", "Under full dispersal.", [*CHANGE_COLUMNS, "novel_percent", "unknown_km2"]),
    "effort.png": ("Sampling effort", "As LOF fitted it, in the squares that hold enough records.", None),
    "recommendation_scores.csv": ("Recommendation", "How well the species of a held-out record is guessed.", None),
}


def chapters(gallery: Gallery, files: Sequence[Path]) -> list[Chapter]:
    found: dict[str, Chapter] = {}
    for path in files:
        title, caption, columns = EXHIBITS[path.name]
        exhibit = gallery.picture(path, caption) if path.suffix == ".png" else gallery.table(path, "", caption, columns)
        found.setdefault(title, Chapter(title)).exhibits.append(exhibit)
    return list(found.values())
