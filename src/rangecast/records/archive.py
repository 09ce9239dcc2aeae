"""Darwin Core Archives: zip files whose `meta.xml` says which member holds the records, and in what form."""

import json
import posixpath
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import polars as pl

from rangecast.base.delimited import find_layout
from rangecast.base.errors import InputError
from rangecast.base.formats import Table, blaming, open_member, text_table
from rangecast.base.header import column_names
from rangecast.base.tables import data_rows


def open_archive(path: Path) -> Table | None:
    """The archive's occurrence table, or None for a file that has no `meta.xml`."""
    with blaming(path):
        member, descriptor = _read_member(path, "meta.xml")
        if not member:
            return None
        try:
            parts = [part for part in ElementTree.fromstring(descriptor) if _term(part, "rowType") == "Occurrence"]
        except ElementTree.ParseError as error:
            raise InputError(f"its meta.xml cannot be read ({error})") from None
        files = [location.text or "" for part in parts[:1] for location in part.iterfind(".//{*}location")]
        if len(files) != 1:
            raise InputError(f"its meta.xml lists {len(files)} files of occurrences, where one is needed")
        location = posixpath.join(posixpath.dirname(member), files[0].strip())
        with zipfile.ZipFile(path) as archive:
            if location not in archive.namelist():
                raise InputError(f"lacks {location}, which its meta.xml lists")
        (core, *_), opener = parts, partial(open_member, path, location)
        terms = {int(f.attrib["index"]): _term(f, "term") for f in core.iterfind("{*}field[@index]")}
        quote = core.get("fieldsEnclosedBy", '"')
        # The descriptor may leave the last columns out.
        found = find_layout(opener, terms.values(), bool(quote))
        width = max(len(found.names), max(terms, default=0) + 1)
        layout = replace(
            found,
            names=column_names([terms.get(index, "") for index in range(width)]),
            separator=core.get("fieldsTerminatedBy", ",").replace("\\t", "\t"),
            quote=quote,
            skipped_lines=int(core.get("ignoreHeaderLines", 0)),
        )
        defaults = {_term(f, "term"): f.attrib["default"] for f in core.iterfind("{*}field[@default]")}
        return _with_defaults(text_table(path, opener, layout), defaults)


def _with_defaults(table: Table, defaults: dict[str, str]) -> Table:
    """A descriptor may give a term's value for its empty cells, or for all records in place of a column."""
    names = [*table.columns, *(term for term in defaults if term not in table.columns)]

    def read(wanted: Sequence[int]) -> Iterator[pl.DataFrame]:
        stored = [number for number in wanted if number < len(table.columns)]
        for batch in map(data_rows, table.read(stored)):
            cells = dict(zip(stored, batch))
            blank = pl.repeat(None, len(batch), dtype=pl.String, eager=True)
            filled = {n: cells.get(n, blank).fill_null(pl.lit(defaults.get(names[n]), pl.String)) for n in wanted}
            yield pl.DataFrame({str(number): column for number, column in filled.items()})

    return replace(table, columns=names, read=read) if defaults else table


def read_credit(path: Path) -> tuple[str, list[str]]:
    """A GBIF download's DOI and the citations of its data sets; empty for other files."""
    if (note := path.with_suffix(".source.json")).is_file():  # left by the rule that fetched the file
        return json.loads(note.read_bytes()).get("doi") or "", []
    with blaming(path):
        doi = re.search(r"10\.15468/dl\.\w+", _read_member(path, "metadata.xml")[1].decode(errors="replace"))
        lines = _read_member(path, "citations.txt")[1].decode(errors="replace").splitlines()
    return doi[0] if doi else "", [line.strip() for line in lines[1:] if line.strip()]  # the first is an instruction


def _read_member(path: Path, name: str) -> tuple[str, bytes]:
    """Also from a folder within the zip, as when an archive was unpacked and zipped again."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            # An OpenDocument workbook has a meta.xml of its own.
            members = [] if "content.xml" in archive.namelist() else sorted(archive.namelist(), key=len)
            for member in members:
                if posixpath.basename(member) == name:
                    return member, archive.read(member)
    return "", b""


def _term(element: ElementTree.Element, attribute: str) -> str:
    return element.get(attribute, "").rpartition("/")[2]
