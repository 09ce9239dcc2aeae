import re

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rangecast.base.errors import InputError
from rangecast.base.names import species_key
from rangecast.layers.cache import CachedStack
from rangecast.layers.settings import Predictors
from rangecast.layers.table import stack_table
from rangecast.records.kept import read_presences
from rangecast.records.selection import folder_of
from rangecast.records.taxa import bare_key, binomial
from tests.made import globe


def rows_of(*names, column="species"):
    return [{column: name, "lon": 10.31 + number, "lat": 50.27} for number, name in enumerate(names)]


def test_spellings_of_a_name_are_one_species(cleaned):
    result = cleaned(rows_of("ALCES ALCES", " alces_alces", "Alces\u00a0 alces", "Alces_alces", None, "NA", "sp_1"))
    assert {name: row["read"] for name, row in result.tally.items()} == {"": 2, "Alces alces": 4, "sp_1": 1}
    assert result.tally[""] == {"read": 2, "unnamed": 2}


@pytest.mark.parametrize(
    ("written", "species"),
    [
        ("Pan troglodytes verus Schwarz, 1934", "Pan troglodytes"),
        ("Bombus (Pyrobombus) impatiens Cresson, 1863", "Bombus impatiens"),
        ("Mentha \u00d7 piperita L.", "Mentha \u00d7 piperita"),
        ("Salix alba \u00d7 fragilis", "Salix alba \u00d7 fragilis"),
        ("Carex sp 1", "Carex sp 1"),
    ],
)
def test_a_scientific_name_is_cut_to_its_species(written, species):
    assert binomial(written) == species


def test_authors_are_no_part_of_a_name_that_is_asked_for(cleaned):
    assert bare_key("Vicia lens (L.) Coss. & Germ. subsp. ervoides (Brign.) H.Schaef.") == "vicia lens subsp. ervoides"
    result = cleaned(rows_of("Abies alba Mill.", "Abies alba Mill.", "Acer campestre L."), wanted=["abies alba"])
    assert result.status == {"Abies alba Mill.": "ok", "Acer campestre L.": "not_selected"}


def test_names_above_species_rank_are_dropped_but_common_names_are_not(cleaned):
    result = cleaned(rows_of("Quercus", "Quercus sp.", "Quercus cf. ilex", "Fagaceae", "Quercus ilex", "Moose"))
    assert {name for name, row in result.tally.items() if "kept" in row} == {"Quercus ilex", "Moose"}
    assert result.status["Quercus"] == "not identified to species"


def test_the_accepted_species_is_taken_where_the_file_gives_it(cleaned):
    accepted = "species,accepted_name,lon,lat\nAlces americanus,Alces alces (L.),1.5,2.5\nAlces alces,,2.5,2.5\n"
    in_two_columns = "Genus,Species,lon,lat\nAlces,alces,3.5,2.5\n"
    assert cleaned(accepted, in_two_columns).tally == {"Alces alces": {"read": 3, "kept": 3}}


def test_a_table_of_synonyms_merges_names_along_chains(cleaned):
    synonyms = "Synonym;Accepted\nalces_gigas;Alces americanus\nAlces americanus;Alces alces\n"
    result = cleaned(
        rows_of("Alces gigas", "Alces americanus", "Alces alces"), synonyms=synonyms, wanted=["Alces gigas"]
    )
    assert [(entry.species, entry.status, entry.records) for entry in result.roster] == [("Alces alces", "ok", 3)]
    with pytest.raises(InputError, match="circle"):
        cleaned(rows_of("a"), synonyms="synonym,accepted\na,b\nb,a\n")
    with pytest.raises(InputError, match="two accepted names"):
        cleaned(rows_of("a"), synonyms="synonym,accepted\na,b\nA,c\n")


def test_species_are_chosen_by_name_or_number_and_the_others_keep_their_records(cleaned):
    rows = rows_of(*["Aus aus"] * 2, *["Bus bus"] * 4, *["Cus cus"] * 3, "Dus dus")
    most = cleaned(rows, wanted=2)
    assert [name for name, status in most.status.items() if status == "ok"] == ["Bus bus", "Cus cus"]
    assert len(most.kept) == len(rows)
    named = cleaned(rows, wanted=["Dus dus", "Bus buss"]).status
    assert named["Dus dus"] == "too few records: 1 of the 2 needed"
    assert named["Bus buss"] == "not in the records; did you mean Bus bus?"


def test_unfit_species_get_a_status_and_stop_no_others(cleaned, tmp_path):
    island = globe(tmp_path / "island", 1.0, lambda lon, lat: (lon > 10) & (lon < 13) & (lat == 50.5))
    rows = rows_of(*["Ubi que"] * 3) + rows_of("???", "???") + rows_of("../Aus aus", "../Aus aus")
    status = cleaned(rows, stack=island).status
    assert status["Ubi que"].startswith("occupies every cell")
    assert status["???"].startswith("unusable name")
    assert status["../Aus aus"] == "ok"


@given(st.lists(st.text("aA _./é{-1", min_size=1, max_size=4) | st.text(max_size=300), max_size=40))
def test_different_names_have_different_safe_folders(names):
    folders = {species_key(name): folder_of(name) for name in [*names, "CON", "Aus aus", "Aus/aus", "Aus aus."]}
    assert len({folder.lower() for folder in folders.values()}) == len(folders)
    assert all(re.fullmatch(r"[A-Za-z0-9][\w.-]{0,79}(?<!\.)", folder, re.A) for folder in folders.values())
    assert folders["con"] != "CON"


def test_a_digest_follows_the_species_own_records_and_nothing_else(cleaned):
    rows = rows_of("Aus aus", "Bus bus", "Aus aus", "Bus bus")

    def digests(rows):
        return {entry.species: entry.digest for entry in cleaned(rows).roster}

    before, after = digests(rows), digests([*rows_of("Aaa aaa", "Cus cus", "Bus bus"), *reversed(rows)])
    assert after["Aus aus"] == before["Aus aus"]
    assert after["Bus bus"] != before["Bus bus"]


def test_records_with_predictor_values_are_not_judged_by_their_coordinates(cleaned, tmp_path):
    (tmp_path / "background.csv").write_text("x,y,rain,score\n1,2,3,4\n5,6,7,8\n")
    (tmp_path / "stack").mkdir()
    stack_table(tmp_path / "background.csv", Predictors(table="background.csv"), {}, tmp_path / "stack")
    stack = CachedStack(tmp_path / "stack")
    text = (
        "species,group,x,y,score,rain\n"
        "a1,tree,0,0,0,1\na1,tree,0,0,0,1\na1,Tree,7e5,8e6,0,2\na1,tree,1,1,0,NA\n"
        "b1,tree,0,0,0,1\nb1,tree,0,0,0,1\n"
    )
    result = cleaned(text, stack=stack, min_decimals=2, min_identification_score=0.5)
    assert result.tally["a1"] == {"read": 4, "missing_predictors": 1, "kept": 3}
    assert result.status == {"a1": "ok", "b1": "all records are at one place"}
    result.kept.write_parquet(tmp_path / "kept.parquet")
    first, second = read_presences(tmp_path / "kept.parquet", stack)
    assert sorted(first.places.values.tolist()) == [[1, 0, 0, 0], [1, 0, 0, 0], [2, 0, 7e5, 8e6]]
    assert first.group == second.group
    assert first.count.tolist() == [1, 1, 1]
    assert (first.places.site < 0).all() and (np.diff(first.places.site) >= 0).all()
    assert result.kept.filter(pl.col("x") == 0)["site"].n_unique() == 1


@pytest.mark.parametrize(("place", "cause"), [("47,8", "swapped"), ("425000,5205000", "different coordinate systems")])
def test_records_must_share_the_background_points_coordinate_system(cleaned, tmp_path, place, cause):
    (tmp_path / "background.csv").write_text("x,y,rain\n6,46,3\n10,48,7\n")
    stack_table(tmp_path / "background.csv", Predictors(table="background.csv"), {}, tmp_path / "stack")
    with pytest.raises(InputError, match=cause):
        cleaned(f"species,x,y,rain\na1,{place},4\na1,{place},5\n", stack=CachedStack(tmp_path / "stack"))
