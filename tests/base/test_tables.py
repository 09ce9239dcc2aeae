import csv
import gzip
import io
import zipfile

import geopandas
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rangecast.base import delimited, formats, tables
from rangecast.base.errors import InputError
from rangecast.base.tables import coordinates, find_column, numbers, read_table, write_table

CLEAN = "site,lon,lat\nTromsø,18.96,69.65\nLima,-77.04,-12.125\n"
GBIF = "gbifID\tlocality\tyear\n"


def read(folder, content, expected=()):
    (folder / "my [table].CSV").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(folder / "my [table].CSV", expected)


def zipped(**members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(name.replace("_", "."), text)
    return packed.getvalue()


SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "titles": "Survey of 2020, by boat\n\nExported,today\n" + CLEAN,
    "padded title": "Survey,,\n,,\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows and totals": CLEAN.replace("\nLima", "\n\n   \n,,\nLima") + "Total,-58.08,57.525\n,,\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "capitals": CLEAN.replace("site,lon,lat", "SITE ,Decimal Longitude,LAT"),
    "row names from R": '"site" "lon" "lat"\n"1" "Tromsø" 18.96 69.65\n"2" "Lima" -77.04 -12.125\n',
    "angles": "site,lon,lat\nTromsø,18°57'36\"E,69°39'N\nLima,77.04 W,\u221212.125\n",
    "gzip": gzip.compress(CLEAN.encode()),
    "zip with a note": zipped(README_txt="About", sites_csv=CLEAN),
}


@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them_give_the_clean_result(tmp_path, form):
    frame = read(tmp_path, SAVED[form], ["lon", "lat"])
    assert frame[find_column(frame, "site")].to_list() == ["Tromsø", "Lima"]
    np.testing.assert_allclose(coordinates(frame, tmp_path), [(18.96, 69.65), (-77.04, -12.125)])


@pytest.mark.parametrize("form", ["titles", "padded title", "semicolons and decimal commas"])
def test_the_header_is_found_without_expected_names(tmp_path, form):
    assert read(tmp_path, SAVED[form]).columns == ["site", "lon", "lat"]


def test_workbooks_and_parquet_files_are_tables_too(tmp_path):
    columns = {"site": ["a", "b"], "lon": [18.96, -77.04], "flux": [1.25e-11, None]}
    pl.DataFrame(columns).write_parquet(tmp_path / "table.parquet")
    for sheet, cells in {"notes": {"about": ["a survey"], "by": ["boat"]}, "data": columns}.items():
        frame = geopandas.GeoDataFrame(cells, geometry=[None] * len(next(iter(cells.values()))), crs=4326)
        frame.to_file(tmp_path / "table.xlsx", layer=sheet, driver="XLSX", mode="a" if sheet == "data" else "w")
    for name in ("table.parquet", "table.xlsx"):
        frame = read_table(tmp_path / name, ["lon"])
        assert numbers(frame, "lon", tmp_path).tolist() == columns["lon"]
        np.testing.assert_equal(numbers(frame, "flux", tmp_path), [1.25e-11, np.nan])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN[:-9], "row 3 has 2 cells"),
        (GBIF + "1\ta\t2001\n2\tb", "row 3 has 2 cells"),
        (gzip.compress(CLEAN.encode())[:-12], "cut short"),
        (zipped(sites_csv=CLEAN)[:-30], "cut short"),
        (zipped(one_csv=CLEAN, two_csv=CLEAN), "several tables"),
        ("lon,lat,lat\n1,2,3\n", "two columns named 'lat'"),
        ('lon,lat,note\n1,2,"open\n3,4,b\n5,6,c\n', "never closed"),
    ],
    # Packed bytes hold the time, and parallel workers must agree on every test's name.
    ids=lambda value: "packed" if isinstance(value, bytes) else None,
)
def test_faults_are_named_with_their_file(tmp_path, content, cause):
    with pytest.raises(InputError, match=rf"table\].CSV: .*{cause}"):
        read(tmp_path, content, ["lon"])


def test_a_table_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MAX_CELLS", 3 * 100)
    rows = "site,lon,lat\n" + "a,1,2\n" * 100
    assert len(read(tmp_path, rows)) == 100
    with pytest.raises(InputError, match=r"CSV: has too many rows: the limit .* is 100"):
        read(tmp_path, rows + "a,1,2\n")


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda text: zipped(a_csv=text)])
def test_a_table_far_past_the_limit_is_refused_from_its_start(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(tables, "MAX_CELLS", 100_000)
    monkeypatch.setattr(formats, "SAMPLE_BYTES", 2**21)
    rows = pl.DataFrame(np.random.default_rng(0).random((200_000, 2))).write_csv() + "a,ragged,row\n"
    with pytest.raises(InputError, match=r"has about (1[7-9]|2[01])0,000 rows"):
        read(tmp_path, pack(rows.encode()))


def test_a_line_of_dashes_under_the_header_is_no_row(tmp_path):
    assert read(tmp_path, CLEAN.replace("\n", "\n---,---,---\n", 1)).equals(read(tmp_path, CLEAN))


def test_a_table_written_in_pieces_has_one_header(tmp_path):
    write_table(tmp_path / "out.csv", (pl.DataFrame({"name": [name]}) for name in ("a", "=b")))
    assert (tmp_path / "out.csv").read_text() == "name\na\n'=b\n"


def test_gbif_s_lone_quotation_marks_and_stray_bytes_lose_no_row_between_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 64)
    rows = [b'%d\t"5 km N\t2001\n' % number for number in range(50)]
    frame = read(tmp_path, GBIF.encode() + b"".join([*rows, b"\n", *rows, b"50\tTroms\xf8\t\n"]))
    assert frame["gbifID"].cast(int).to_list() == [*range(50), *range(51)]
    assert frame[-2:].rows() == [("49", '"5 km N', "2001"), ("50", "Troms\ufffd", None)]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234", "2.5", "NA", None], [1234, 2.5, np.nan, np.nan]),
        (["1,234", "2,5"], [1.234, 2.5]),
        (["1.234", "2,5", "1.234,5", "1\u00a0234,5"], [1234, 2.5, 1234.5, 1234.5]),
        (["1.234", "12", "1e-3", "(2)"], [1.234, 12, 0.001, -2]),
    ],
)
def test_a_column_s_own_values_decide_its_decimal_mark(cells, values):
    np.testing.assert_equal(numbers(pl.DataFrame({"rain": cells}), "rain", "file"), values)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"rain": ["1,234", "987"]}, "decimal or a thousands mark"),
        ({"rain": ["1.234", "987"], "heat": ["2,5", "3"]}, "decimal or a thousands mark"),
        ({"rain": ["1.234", "987"]}, "decimal or a thousands mark"),
        ({"rain": ["1", "about 5"]}, "'about 5' in column 'rain', data row 2"),
    ],
)
def test_doubtful_numbers_are_refused(columns, cause):
    with pytest.raises(InputError, match=cause):
        numbers(pl.DataFrame(columns), "rain", "file")


@given(
    st.lists(st.tuples(*[st.text('aé1,;\t" \n', min_size=1).map("x{}x".format)] * 3), min_size=1),
    st.sampled_from(",;\t"),
)
def test_whatever_the_csv_module_writes_is_read_back(tmp_path_factory, rows, separator):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("lon", "lat", "note"), *rows])
    if not any(note.partition("\n")[2].count(separator) > 1 for *_, note in rows):  # those look like swallowed rows
        assert read(tmp_path_factory.mktemp("table"), text.getvalue(), ["lon", "lat"]).rows() == rows


def test_written_text_cannot_become_a_formula(tmp_path):
    write_table(tmp_path / "out.csv", pl.DataFrame({"=name": ["=1+1", "@x", "-5", "a"], "n": [-1.5, np.nan, 0, 1]}))
    assert (tmp_path / "out.csv").read_text().splitlines() == ["'=name,n", "'=1+1,-1.5", "'@x,", "-5,0.0", "a,1.0"]


def test_no_formula_appears_where_a_spreadsheet_splits_at_semicolons(tmp_path):
    write_table(tmp_path / "out.csv", pl.DataFrame({"name": ["a;=1+1", "a; b", "-inf"]}))
    assert (tmp_path / "out.csv").read_text().splitlines() == ["name", "a;'=1+1", "a; b", "'-inf"]


@pytest.mark.parametrize(
    "names", [["Longitude (°E)", "Lat [decimal degrees]"], ["lon_WGS84", "lat_WGS84"], ["X_coord", "Y coordinate"]]
)
def test_coordinates_may_state_their_unit(names):
    assert tables.coordinate_columns(pl.DataFrame(schema=names[::-1]), "file") == names


def test_degrees_west_are_not_taken_for_degrees_east():
    with pytest.raises(InputError, match="no column named"):
        tables.coordinate_columns(pl.DataFrame(schema=["Longitude (°W)", "lat"]), "file")
