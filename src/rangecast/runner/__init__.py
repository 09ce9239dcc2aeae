"""How jobs start, what they are made from, and how a run is shown. It uses Snakemake's public interfaces alone."""

from typing import Any

# The cleaning checkpoint, by the name under which the workflow was imported. Snakemake reads a module anew for each
# `use rule`, and a reading that overrides one rule is not told of the checkpoint.
CHECKPOINTS: dict[str, Any] = {}
