import json
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import polars as pl
import pytest

from rangecast.base.errors import InputError
from rangecast.demo.files import demo_world
from rangecast.demo.records import simulate_records
from rangecast.records.fates import tabulate_fates
from rangecast.records.roster import modelled_folders
from tests.made import globe
from tests.rasters import stack_of

META = """<archive xmlns="http://rs.tdwg.org/dwc/text/">
<core fieldsTerminatedBy="\\t" fieldsEnclosedBy="" ignoreHeaderLines="0" rowType="http://rs.tdwg.org/dwc/terms/Occurrence">
<files><location>found.txt</location></files><id index="0"/>{}</core></archive>"""
TERMS = ("scientificName", "group", "formation", "decimalLatitude", "decimalLongitude")


def test_an_archive_is_read_as_its_descriptor_says(cleaned, tmp_path):
    fields = "".join(f'<field index="{n}" term="http://rs.tdwg.org/dwc/terms/{t}"/>' for n, t in enumerate(TERMS, 1))
    with zipfile.ZipFile(tmp_path / "archive.zip", "w") as archive:
        archive.writestr("download/meta.xml", META.format(fields))
        archive.writestr("download/found.txt", '1\tAus aus L.\t"Chalk\t\t50.5\t10.5\n2\tAus aus bus\t\t\t51.5\t11.5\n')
        archive.writestr("download/metadata.xml", '<eml packageId="10.15468/dl.abc123"/>')
        archive.writestr("download/citations.txt", "Please cite:\nA museum (2020).\n")
    result = cleaned(tmp_path / "archive.zip")
    assert result.kept.select("species", "group", "x").rows() == [("Aus aus", "", 11.5), ("Aus aus", "", 10.5)]
    (source,) = result.provenance.sources
    assert (source.rows, source.doi, source.citations) == (2, "10.15468/dl.abc123", ["A museum (2020)."])


def test_an_archive_s_defaults_fill_empty_cells_and_absent_columns(cleaned, tmp_path):
    field = '<field {} term="http://rs.tdwg.org/dwc/terms/{}"/>'.format
    fields = [
        field('default="Aus aus"', "scientificName"),
        field('index="1" default="absent"', "occurrenceStatus"),
        field('index="2"', "decimalLatitude"),
        field('index="3"', "decimalLongitude"),
    ]
    with zipfile.ZipFile(tmp_path / "archive.zip", "w") as archive:
        archive.writestr("meta.xml", META.format("".join(fields)))
        archive.writestr("found.txt", "1\tpresent\t50.5\t10.5\n2\t\t51.5\t11.5\n\t\t\t\n")
    assert cleaned(tmp_path / "archive.zip").tally == {"Aus aus": {"read": 2, "absence": 1, "kept": 1}}


@pytest.mark.parametrize("country", ["Germany", "de", "DEU"])
def test_the_country_shows_swapped_axes_where_the_layers_cannot(cleaned, tmp_path, country):
    def records(x, y):
        return [{"species": "Aus aus", "country": country, x: 8.1 + n / 2, y: 49.2 + n / 3} for n in range(8)]

    all_land = globe(tmp_path / "land", 1.0)
    assert cleaned(records("lon", "lat"), stack=all_land).status == {"Aus aus": "ok"}
    with pytest.raises(InputError, match=r"swapped.*far from the country"):
        cleaned(records("lat", "lon"), stack=all_land)


def test_threads_change_no_record_s_fate(cleaned, tmp_path, monkeypatch, request):
    monkeypatch.setattr("rangecast.base.delimited.BLOCK_BYTES", 2**12)
    monkeypatch.setattr("rangecast.records.reading.BATCH_ROWS", 300)
    simulate_records(demo_world(), np.random.default_rng(0)).write_csv(tmp_path / "gbif.csv", separator="\t")
    alone = cleaned(tmp_path / "gbif.csv")
    request.getfixturevalue("three_threads")
    threaded = cleaned(tmp_path / "gbif.csv")
    assert (threaded.tally, threaded.roster) == (alone.tally, alone.roster)


def test_too_many_species_to_model_are_refused(cleaned, monkeypatch):
    roster = cleaned([{"species": name, "x": x, "y": 50.5} for name in ("A a", "B b") for x in (10.5, 11.5)]).roster
    assert modelled_folders(roster) == ["A_a", "B_b"]
    monkeypatch.setattr("rangecast.records.roster.MAX_MODELLED", 1)
    with pytest.raises(InputError, match="2 species would be modelled, and the limit is 1"):
        modelled_folders(roster)


def test_a_database_gives_its_table_of_records_or_a_query_s(cleaned, tmp_path):
    path = tmp_path / "my #1?.db"
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            """CREATE TABLE taxa (id, name); INSERT INTO taxa VALUES (7, 'Aus aus');
            CREATE TABLE "se""en" (taxon, decimal_longitude, decimal_latitude);
            INSERT INTO "se""en" VALUES (7, 10.5, 50.5), (7, '11.5', 51), (7, NULL, NULL);"""
        )
    tally = {"read": 3, "no_coordinates": 1, "kept": 2}
    assert cleaned(path).tally == {"7": tally}
    query = 'SELECT name AS species, s.* FROM "se""en" s JOIN taxa ON id = taxon'
    assert cleaned(path, query=query).tally == {"Aus aus": tally}
    with pytest.raises(InputError, match="readonly"):
        cleaned(path, query="DROP TABLE taxa")


def test_unusual_columns_are_asked_for_and_then_used(cleaned):
    text = "Art,Ost,Nord\nAus aus,10.5,50.5\n"
    with pytest.raises(InputError, match=r"Art, Ost, Nord.*occurrences\.columns"):
        cleaned(text)
    columns = {"species": "art", "x": "Ost", "y": "Nord"}
    assert cleaned(text, "species,lon,lat\nAus aus,11.5,50.5\n", columns=columns).status == {"Aus aus": "ok"}
    with pytest.raises(InputError, match="no column named Jahr"):
        cleaned(text, columns=columns | {"year": "Jahr"})


def test_the_records_target_succeeds_with_no_species_left(run_workflow, tmp_path):
    (tmp_path / "records.csv").write_text("species,x,y,rain\n=1+1,1,2,\n")
    (tmp_path / "background.csv").write_text("x,y,rain\n1,2,3\n4,5,6\n")
    config = {"occurrences": {"path": "records.csv"}, "predictors": {"table": "background.csv"}}
    run_workflow(tmp_path, config, "records")
    counts = pl.read_csv(tmp_path / "results" / "cleaning.csv")
    assert counts.select("species", "read", "missing_predictors", "kept").rows() == [("'=1+1", 1, 1, 0)]
    (entry,) = json.loads((tmp_path / "results" / "records" / "species.json").read_text())
    assert entry["status"].startswith("too few records")


@pytest.fixture(scope="module")
def earth(shared_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("earth") / "stack"
    return stack_of(folder, [shared_data / "worldclim14_10m" / "current" / "bio1.tif"])


@pytest.mark.parametrize(
    ("file", "rows"),
    [
        ("gbif_raw/simple_csv/0024601-230530130749713.zip", 3984),
        ("gbif_raw/simple_csv/0009886-250127130748423.zip", 91),
        ("gbif_raw/dwca/0026367-210914110416597.zip", 963),
        ("gbif_raw/dwca/0042079-191105090559680.zip", 647),
        ("gbif_raw/dwca/0001364-181003121212138.zip", 16),
        ("gbif_raw/dwca/0000066-140928181241064.zip", 470),
        ("gbif_raw/dwca/0007139-131106143450413.zip", 405),
        ("gbif_raw/dwca/gbif-results.zip", 158),
        ("inat_export/observations_export.csv", 47),
        ("inat_export/observations-215002.csv.zip", 14_344),
        ("inat_export/observations-568611.csv.zip", 1278),
        ("geolifeclef_micro/micro_geolifeclef_observations.csv.gz", 10_000),
    ],
)
def test_real_downloads_are_read_whole(cleaned, earth, shared_data, file, rows):
    result = cleaned(shared_data / file, stack=earth)
    assert result.counts["read"].sum() == rows
    assert result.kept["species"].str.contains(r"^[A-Z][a-z]+ (\u00d7 )?[a-z-]+$").all() and len(result.kept)


@pytest.mark.parametrize(
    ("file", "cause"),
    [("dwca/0027702-210914110416597.zip", "no records"), ("sql/0007780-240425142415019.zip", "not a table of occ")],
)
def test_downloads_without_records_are_refused(cleaned, shared_data, file, cause):
    with pytest.raises(InputError, match=cause):
        cleaned(shared_data / "gbif_raw" / file)


def test_chimpanzees_stay_in_africa_from_west_to_east(cleaned, earth, shared_data):
    result = cleaned(shared_data / "gbif_raw" / "dwca" / "0258360-220831081235567.zip", stack=earth)
    assert result.kept["y"].abs().max() < 15
    assert -18 < result.kept["x"].min() < -12 and 30 < result.kept["x"].max() < 40
    fates = tabulate_fates(result.fates["Pan troglodytes"])
    assert (fates.filter(rule="outlier")["y"] > 30).all()
    assert fates["id"].is_unique().all() and fates["id"].str.contains(r"^\d+$").all()
    assert result.provenance.sources[0].doi == "10.15468/dl.37dp4z"


def test_ungulates_keep_their_native_ranges(cleaned, earth, shared_data):
    result = cleaned(shared_data / "ungulates" / "occurrences.csv.gz", stack=earth, min_records=5)
    assert list(result.status.values()) == ["ok"] * 124
    assert result.counts["centroid"].sum() == 0
    # The two cells of reindeer that were shipped to South Georgia.
    assert result.counts.filter(pl.col("outlier") > 0).select("species", "outlier").rows() == [("Rangifer tarandus", 2)]
