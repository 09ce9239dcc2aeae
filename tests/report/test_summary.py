import io

import numpy as np
import pytest

from rangecast.records.roster import Entry
from rangecast.report.findings import Species
from rangecast.report.score_plots import comparison_by_records
from rangecast.report.style import save_figure
from rangecast.report.summary import comparable, compare_models, summarise
from tests.pages import evaluation_of

MODELS = ["dnn", "maxent"]


def entry(name, status="ok"):
    return Entry(name, name, "", status, 9, 3, "")


def test_every_selected_species_has_a_row_per_model_and_one_final():
    roster = [entry("d"), entry("c", "not_selected"), entry("b", "too few records"), entry("a")]
    table = summarise(roster, [evaluation_of("a", dnn=0.6, maxent=0.7, ensemble=0.8)], MODELS, {"d": "no memory"})
    assert table["model"].to_list() == [*MODELS, "ensemble"] * 3
    assert table.filter("final").select("species", "model", "status", "auc").rows() == [
        ("a", "ensemble", "ok", 0.8),
        ("b", "ensemble", "too few records", None),
        ("d", "ensemble", "failed: no memory", None),
    ]


def test_models_are_compared_on_the_same_species_with_paired_differences():
    evaluations = [
        evaluation_of("a", 21, dnn=0.5, maxent=0.7, ensemble=0.6),
        evaluation_of("b", 50, dnn=0.8, maxent=0.8, ensemble=0.9),
        evaluation_of("c", 51, dnn=0.5, maxent=0.5, ensemble=0.5),
        evaluation_of("d", 30, dnn=np.nan, maxent=1.0, ensemble=1.0),
    ]
    table = compare_models(summarise(map(entry, "abcd"), evaluations, MODELS, {}))
    rows = {(label, model): rest for label, model, *rest in table[:, :7].rows()}
    assert {label for label, _ in rows} == {"21 to 50", "51 to 100", "all"}
    assert rows["21 to 50", "dnn"] == pytest.approx([2, 0.65, 0.15, -0.1, 0])
    assert rows["21 to 50", "maxent"] == pytest.approx([2, 0.75, 0.05, 0, 0.1])
    assert rows["51 to 100", "dnn"] == [1, 0.5, None, 0, None]
    assert rows["all", "ensemble"][:2] == pytest.approx([3, 2 / 3])


def test_no_species_gives_empty_tables_and_an_empty_plot():
    table = summarise([], [], MODELS, {})
    assert table.is_empty() and {"species", "model", "status", "auc", "tss", "boyce"} <= set(table.columns)
    save_figure(comparison_by_records(comparable(table), compare_models(table)), picture := io.BytesIO())
    assert picture.getvalue().startswith(b"\x89PNG")


def test_heavy_cleaning_and_doubts_need_attention_but_repeats_do_not():
    final = {"final": True, "status": "ok", "notes": "", "records_read": 100, "boyce": 0.4, "auc": 0.8, "auc_low": 0.7}
    mild, hot = {"scenario": "mild", "doubts": None}, {"scenario": "hot", "doubts": "all is extrapolated"}
    assert Species([final], {"same_cell": 60, "fossil": 10}, {"doubts": None}, [mild], {}).attention == []
    assert Species([final], {"fossil": 60}, {"doubts": "misses many"}, [mild, hot], {}).attention == [
        "cleaning dropped 60% of the records",
        "misses many",
        "hot: all is extrapolated",
    ]
    assert "negative Boyce" in Species([final | {"boyce": -0.6}], {}, None, [], {}).attention[0]
    assert Species([final | {"auc": 0.62}], {}, None, [], {}).attention == ["a weak model (AUC 0.62)"]
