"""Text tables, read as a stream so that a file may be far larger than memory."""

import codecs
import csv
import io
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import IO, cast

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.csv

from rangecast.base.errors import InputError
from rangecast.base.header import HEAD_ROWS, Row, column_names, find_header, matches, usual_width
from rangecast.base.pieces import parallel_map, slices

SEPARATORS = "\t;,| "  # in order of preference: a comma may also be a decimal mark
BLOCK_BYTES = 2**22
MAX_ROW_BYTES = 2**23

Opener = Callable[[], IO[bytes]]


@dataclass
class Layout:
    names: list[str]
    separator: str
    quote: str  # empty where quotation marks are plain text
    skipped_lines: int  # the header and all above it
    newline: str


def find_layout(opener: Opener, expected: Collection[str], quoted: bool = True) -> Layout:
    with io.TextIOWrapper(opener(), encoding="utf-8-sig", errors="replace", newline="") as text:
        lines: list[str] = []
        while (
            len(lines) < HEAD_ROWS and sum(map(len, lines)) < MAX_ROW_BYTES and (line := text.readline(MAX_ROW_BYTES))
        ):
            if len(line) == MAX_ROW_BYTES:
                raise InputError(f"has a line of over {MAX_ROW_BYTES >> 20} MB, the limit for a table's row")
            lines.append(line)
    if not "".join(lines).strip(SEPARATORS + '\r\n"'):
        raise InputError("is empty")
    if "\0" in lines[0]:
        raise InputError("is not UTF-8 text, nor any other kind of table that is read; save it as 'CSV UTF-8'")
    # GBIF never encloses a field, and its free text holds lone quotation marks.
    quote = '"' if quoted and "gbifID" not in lines[0].rstrip().split("\t") else ""
    newline = lines[0][-1]

    def read_with(separator: str) -> tuple[tuple[int, int], Layout]:
        rows, ends = _split(lines, separator, quote)
        if not rows:
            return (-1, 0), Layout([], separator, quote, 0, newline)
        at = find_header(rows, expected)
        header, body = rows[at], rows[at + 1 :]
        width, agreeing = usual_width(body)
        if width == len(header) + 1 > 2 and all(row[-1].strip() for row in body):
            header = ["", *header]  # R writes no name above its row names
        elif 1 < width < len(header) and not "".join(header[width:]).strip():
            header = header[:width]
        ends_in_separator = width == len(header) + 1 and not any(row[-1].strip() for row in body)
        names = column_names(header, width if ends_in_separator else 0)
        fit = agreeing + 1 + 1 / (1 + at) if len(names) == width > 1 else len(names) > 1
        return (matches(header, expected), round(10 * fit) * (separator != " ")), Layout(
            names, separator, quote, ends[at], newline
        )

    return max(map(read_with, SEPARATORS), key=lambda found: found[0])[1]


def _split(lines: Sequence[str], separator: str, quote: str) -> tuple[list[Row], list[int]]:
    """The rows that hold anything, and the line on which each ends."""
    reader = csv.reader(lines, delimiter=separator, quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE)
    try:
        found = [(row, reader.line_num) for row in reader if "".join(row).strip()]
    except csv.Error:  # a field too long to be one
        found = []
    return [row for row, _ in found], [end for _, end in found]


def read_batches(opener: Opener, layout: Layout, wanted: Sequence[int]) -> Iterator[pl.DataFrame]:
    read = _read_plain if not layout.quote and layout.newline == "\n" else _read_checked
    with opener() as stream:
        yield from read(stream, layout, wanted)


def _read_plain(stream: IO[bytes], layout: Layout, wanted: Sequence[int]) -> Iterator[pl.DataFrame]:
    """Without quoting, a line is a row. Polars is then twice as fast, but would pad a short row without a word."""
    schema = pl.Schema({str(number): pl.String for number in range(len(layout.names))})
    scan = partial(pl.scan_csv, has_header=False, separator=layout.separator, quote_char=None, schema=schema)

    def parse(block: bytes) -> tuple[bytes, pl.DataFrame | None]:
        with suppress(pl.exceptions.PolarsError):
            rows = scan(block).select(map(str, wanted)).collect(engine="in-memory")
            if len(rows) and _count(block, layout.separator) == len(rows) * (len(schema) - 1):
                return block, rows
        return block, None

    lines = len([stream.readline() for _ in range(layout.skipped_lines)])
    for block, rows in parallel_map(parse, _blocks(stream)):
        if rows is None:
            yield from _read_checked(io.BytesIO(block), replace(layout, skipped_lines=0), wanted, lines)
        else:
            yield rows
        lines += block.count(b"\n") if rows is None else len(rows)


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    """Stretches of whole lines."""
    buffer = memoryview(bytearray(BLOCK_BYTES))  # fresh memory for each read would cost as much as parsing it
    while size := cast(io.BufferedIOBase, stream).readinto(buffer):
        yield b"".join((buffer[:size], stream.readline(MAX_ROW_BYTES)))


def _count(block: bytes, character: str) -> int:
    """Many times faster than `bytes.count` for a character that is common."""
    codes = np.frombuffer(block, np.uint8)
    return sum(int(np.count_nonzero(codes[part] == ord(character))) for part in slices(len(codes), 2**17))


def _read_checked(stream: IO[bytes], layout: Layout, wanted: Sequence[int], above: int = 0) -> Iterator[pl.DataFrame]:
    numbered = [str(number) for number in range(len(layout.names))]
    kept = [numbered[number] for number in wanted]
    # A quotation mark left open in the last column swallows rows without making any row too short.
    watched = numbered[-1:] if layout.quote and len(numbered) > 1 else []
    swallowed_row = rf"\n([^\n]*[{layout.separator}]){{{min(len(numbered) - 1, 50)}}}"
    faults: list[str] = []

    def on_ragged_row(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.strip(SEPARATORS + "\x1a`") or row.text.startswith("#"):
            return "skip"
        faults.append(
            f"row {above + row.number} has {row.actual_columns} cells where the header has {row.expected_columns}: "
            f"{row.text[:80]!r}. The file may be cut short, or have an unquoted {layout.separator!r} inside a value"
        )
        return "error"

    reading = pyarrow.csv.ReadOptions(
        use_threads=False, block_size=MAX_ROW_BYTES, skip_rows=layout.skipped_lines, column_names=numbered
    )
    parsing = pyarrow.csv.ParseOptions(
        delimiter=layout.separator,
        quote_char=layout.quote or False,
        newlines_in_values=bool(layout.quote),
        invalid_row_handler=on_ragged_row,
    )
    included = list(dict.fromkeys(kept + watched))
    converting = pyarrow.csv.ConvertOptions(
        include_columns=included,
        column_types=dict.fromkeys(included, pa.string()),
        null_values=[""],
        strings_can_be_null=True,
    )
    # A stray byte in a remark must not cost the whole file, so it becomes the replacement character.
    decode = codecs.getincrementaldecoder("utf-8")("replace").decode
    text = pa.TransformInputStream(pa.PythonFile(stream, "r"), lambda part: decode(bytes(part), not len(part)).encode())
    try:
        for batch in pyarrow.csv.open_csv(text, reading, parsing, converting):
            frame = pl.DataFrame(batch)
            if watched and len(lost := frame[watched[0]].filter(frame[watched[0]].str.contains(swallowed_row))):
                raise InputError(f"a quotation mark is never closed, before {lost[0][:60]!r}")
            yield frame.select(kept)
    except pa.ArrowInvalid as error:
        if not str(error).startswith(("Empty CSV", "Could not skip")):  # a header alone is a table without rows
            raise InputError(faults[0] if faults else f"cannot be read as a table ({error})") from None
