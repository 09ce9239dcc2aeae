"""Where the records came from, and what cleaning has to say about them."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path


@dataclass
class RecordFile:
    path: str
    kind: str
    rows: int = 0
    doi: str = ""  # of a GBIF download, which must be cited
    citations: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)  # the column that played each role


@dataclass
class Provenance:
    sources: list[RecordFile] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # why, for each rule that some or all records did not meet
    notes: list[str] = field(default_factory=list)


def read_provenance(path: Path) -> Provenance:
    stored = json.loads(path.read_bytes())
    return Provenance([RecordFile(**source) for source in stored["sources"]], stored["skipped"], stored["notes"])


def write_provenance(path: Path, provenance: Provenance) -> None:
    path.write_text(json.dumps(asdict(provenance), indent=1), encoding="utf-8")
