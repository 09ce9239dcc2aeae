"""BIOM 1.0 (JSON) and 2.1 (HDF5) tables, bare or inside a QIIME 2 artifact."""

import gzip
import io
import json
import zipfile
from pathlib import Path, PurePosixPath
from typing import Any

import h5py
import numpy as np
from scipy.sparse import coo_array, csr_array

from rangecast.base.errors import InputError
from rangecast.base.formats import blaming
from rangecast.indicators.abundance import Abundance

HDF5, GZIP = b"\x89HDF", b"\x1f\x8b"
MAX_BYTES = 2**31


def artifact_member(path: Path, name: str, kind: str) -> str | None:
    """Where a QIIME 2 artifact keeps its data file of this name, or None if the file is no artifact."""
    if not zipfile.is_zipfile(path):
        return None
    with blaming(path), zipfile.ZipFile(path) as archive:
        inside = {PurePosixPath(member).parts[1:]: member for member in archive.namelist()}
    if ("metadata.yaml",) in inside and ("data", name) not in inside:
        raise InputError(f"{path}: is a QIIME 2 artifact, but not a {kind}: it has no data/{name}")
    return inside.get(("data", name))


def read_biom(path: Path) -> Abundance | None:
    """The table, or None if the file is of another format."""
    member = artifact_member(path, "feature-table.biom", "FeatureTable")
    with blaming(path):
        with path.open("rb") as file:
            unpack: Any = gzip.open if file.read(2) == GZIP else open
        with zipfile.Path(path, member).open("rb") if member else unpack(path, "rb") as file:
            content = file.read(100)
            if not content.removeprefix(b"\xef\xbb\xbf").lstrip().startswith((HDF5, b"{")):
                return None
            if file.seek(0, io.SEEK_END) > MAX_BYTES:
                raise InputError(f"is larger than {MAX_BYTES >> 30} GB, the limit for a BIOM table")
            file.seek(0)
            content = file.read()
        try:
            return _from_hdf5(content) if content.startswith(HDF5) else _from_json(content)
        except (KeyError, IndexError, TypeError, ValueError) as error:
            raise InputError(f"is not a whole BIOM table ({type(error).__name__}: {error})") from None


def _from_hdf5(content: bytes) -> Abundance:
    with h5py.File(io.BytesIO(content)) as file:
        samples, taxa = (list(file[axis]["ids"].asstr("utf-8")) for axis in ("sample", "observation"))
        parts = tuple(file["sample/matrix"][part][:] for part in ("data", "indices", "indptr"))
        ranks = file.get("observation/metadata/taxonomy")
        lineages = {} if ranks is None else dict(zip(taxa, map(_joined, ranks.asstr("utf-8")[:])))
    values = csr_array(parts, shape=(len(samples), len(taxa)), dtype=float)
    values.check_format()
    return Abundance(values, samples, taxa, lineages, [])


def _from_json(content: bytes) -> Abundance:
    table = json.loads(content)
    samples, taxa = ([str(entry["id"]) for entry in table[axis]] for axis in ("columns", "rows"))
    data = np.array(table["data"], float)
    if table["matrix_type"] == "dense":
        values = coo_array(data.reshape(len(taxa), len(samples)).T)
    else:
        taxon, sample, value = data.reshape(-1, 3).T
        values = coo_array((value, (sample.astype(int), taxon.astype(int))), shape=(len(samples), len(taxa)))
    ranks = [(row.get("metadata") or {}).get("taxonomy") for row in table["rows"]]
    return Abundance(values.tocsr(), samples, taxa, {t: _joined(r) for t, r in zip(taxa, ranks) if r}, [])


def _joined(ranks: Any) -> str:
    return ranks if isinstance(ranks, str) else ";".join(rank or "" for rank in ranks)
