"""The chapters on all species together: one for each such result that the run made."""

from collections.abc import Sequence
from pathlib import Path

from rangecast.report.exhibits import Chapter, Gallery

CHANGE_COLUMNS = ["species", "scenario", "current_km2", "lost_km2", "gained_km2", "change_percent"]
RANGE_COLUMNS = ["species", "range_km2", "range_low_km2", "range_high_km2", "records_inside", "omission", "doubts"]
# By file name: the chapter, the caption, and the columns to show if not all.
EXHIBITS: dict[str, tuple[str, str, list[str] | None]] = {
    "model_comparison.png": ("Models by number of records", "A species' models share the same folds.", None),
    "model_comparison.csv": (
        "Models by number of records",
        "Means over the species that every model scored. Differences from the final model are paired by species.",
        None,
    ),
    "richness.png": (
        "Ranges and richness",
        "The number of species whose range covers each cell. It includes those with doubts in the tables below.",
        None,
    ),
    "ranges.csv": ("Ranges and richness", "Today's ranges, with 95% intervals.", RANGE_COLUMNS),
    "range_change.csv": (
        "Range change",
        "Under full dispersal, with the 95% interval of the change.",
        [*CHANGE_COLUMNS, "change_low_percent", "change_high_percent", "doubts"],
    ),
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
