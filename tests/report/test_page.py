import hashlib
import html
import re
from urllib.parse import unquote

import numpy as np
import polars as pl
import pytest

from rangecast.demo.study import write_study
from rangecast.records.provenance import Provenance, RecordFile
from tests.pages import CHROMIUM, FIGURES, in_browser, made_results

needs_browser = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")
ODD_NAMES = ["<b>Bos</b> & \"co\" 'x'", "</noscript><script>window.ran = 1</script>", "=Équus $x^$ {{ 1 }}"]


def text_of(page, element=""):
    source = page.read_text("utf-8")
    source = re.search(rf'<(\w+) id="{element}">(.*?)</\1>', source, re.S)[2] if element else source
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", source)).split())


def broken_links(page):
    links = re.findall(r'(?:href|src)="([^"#][^"]*)"', page.read_text("utf-8"))
    assert links
    return [link for link in links if not (page.parent / unquote(link)).exists()]


@needs_browser
@pytest.mark.parametrize("others", [1, 30])
def test_a_reader_sorts_searches_and_opens_species_whose_names_hold_markup(tmp_path, others):
    scores = dict(zip(ODD_NAMES, [0.7, np.nan, 0.95])) | {f"Fictus {i}": 0.8 for i in range(others)}
    page = made_results(tmp_path / "my results", scores)()
    seen = in_browser(
        page,
        """
        const rows = () => [...document.querySelectorAll("#scores tbody tr")].filter((row) => row.offsetHeight);
        const names = () => rows().map((row) => row.cells[0].textContent);
        const seen = { picturesAtFirst: document.images.length, titles: [] };
        const sort = (column) => (document.querySelectorAll("#scores th button")[column].click(), names());
        [seen.rising, seen.falling] = [sort(2), sort(2)];
        for (const row of rows()) {
            row.querySelector("a").click();
            dispatchEvent(new Event("hashchange"));
            seen.titles.push(document.querySelector(":target h3").innerText);
        }
        seen.fossils = [...document.querySelectorAll(".species")].every((one) => one.textContent.includes("fossil"));
        const search = document.getElementById("search");
        search.value = "EQUUS_$x";
        search.dispatchEvent(new Event("input"));
        return { ...seen, found: names(), pictures: document.images.length, ran: "ran" in window };
        """,
    )
    assert [seen["rising"][i] for i in (0, -2, -1)] == [ODD_NAMES[i] for i in (0, 2, 1)]
    assert [seen["falling"][i] for i in (0, -2, -1)] == [ODD_NAMES[i] for i in (2, 0, 1)]
    assert seen["titles"] == seen["falling"]
    assert seen["found"] == [ODD_NAMES[2]]
    assert seen["fossils"] and not seen["ran"]
    assert seen["pictures"] == len(scores) * len(FIGURES)
    assert seen["picturesAtFirst"] == (0 if others > 12 else seen["pictures"])


def test_the_methods_give_what_was_read_and_scored(tmp_path):
    source = RecordFile("0001.zip", "GBIF archive", 80, "10.15468/dl.abc123", ["A <museum> (2020)"])
    provenance = Provenance([source], {"captive": "no column for it"}, ["A note."])
    page = made_results(tmp_path / "results", {"Aus": 0.6, "Bus": 0.9}, provenance)()
    methods = text_of(page, "paragraph")
    for fact in ("10.15468/dl.abc123", "kept 60 of 80", "fossil 20", "0.750 (0.600 to 0.900)", "250 km", "[Author:"):
        assert fact in methods
    assert "ensemble" not in methods and "dispersal" not in methods
    assert not re.search(r"[a-z]\.[A-Z]| [.,;]", methods)
    assert all(fact in text_of(page) for fact in ("A <museum> (2020)", "no column for it", "A note."))
    assert broken_links(page) == ["summary.csv"]


def test_the_demo_report_is_whole_and_needs_no_network(demo_project):
    results = demo_project / "results"
    page, source = results / "report.html", (results / "report.html").read_text("utf-8")
    assert not broken_links(page)
    shown = {unquote(link) for link in re.findall(r'<img [^>]*src="([^"]*)"', source)}
    assert shown == {path.relative_to(results).as_posix() for path in results.rglob("*.png")}
    assert hashlib.sha256((demo_project / "resources/demo/occurrences.csv").read_bytes()).hexdigest() in source
    for row in pl.read_csv(results / "summary.csv").filter("final", status="ok").iter_rows(named=True):
        assert row["species"] in source and f"{row['auc']:.3f}" in source
        assert (results / "species" / row["folder"] / "maps/current.png").exists()


def test_a_table_project_with_odd_names_is_reported_by_both_reports_and_with_no_species_left(tmp_path, run_workflow):
    rng = np.random.default_rng(0)
    table = pl.DataFrame({"x": rng.uniform(0, 1e5, 500), "y": rng.uniform(0, 1e5, 500), "$a^$": rng.normal(size=500)})
    table[:400].write_csv(tmp_path / "background.csv")
    names = ["Aus <b>bus</b> $x^$"] * 97 + ["Rarus rarus"] * 3
    table[400:].with_columns(pl.col("$a^$") + 2, species=pl.Series(names)).write_csv(tmp_path / "records.csv")
    config = {"occurrences": {"path": "records.csv"}, "predictors": {"table": "background.csv"}, "models": ["maxent"]}
    results = tmp_path / "results"

    run_workflow(tmp_path, config)
    assert pl.read_csv(results / "summary.csv")["auc"].is_null().to_list() == [False, True]
    assert names[0] in text_of(results / "report.html", "protocol")
    assert not broken_links(results / "report.html") and not list(results.rglob("current.png"))
    run_workflow(tmp_path, None, "--report", tmp_path / "snakemake.html")
    assert "shap_beeswarm.png" in (tmp_path / "snakemake.html").read_text("utf-8")

    (model,) = results.rglob("model.npz")
    model.unlink()
    run_workflow(tmp_path)
    assert model.exists()

    run_workflow(tmp_path, config | {"min_records": 1000})
    assert pl.read_csv(results / "summary.csv")["status"].str.contains("too few").to_list() == [True, True]
    text = text_of(results / "report.html")
    assert "0 of 2 selected species" in text and "Models by number of records" not in text


def test_a_project_of_indicators_alone_has_a_report(tmp_path, run_workflow):
    write_study(tmp_path, 0)
    study = {"table": "abundance.csv", "metadata": "samples.csv", "class_column": "habitat", "candidates": 10}
    cheap = {"experiments": 10, "permutations": 19, "vote_permutations": 19, "null_experiments": 1, "epochs": 2}
    run_workflow(tmp_path, {"indicators": {"soil": study | cheap}})
    page = tmp_path / "results/report.html"
    assert pl.read_csv(page.parent / "indicators/soil/ranking.csv")["taxon"][0] in text_of(page)
    assert not broken_links(page) and "ODMAP" not in text_of(page)


def test_the_demo_s_methods_give_the_weights_that_were_used(demo_project):
    assert "gp 1, maxent 1" in text_of(demo_project / "results" / "report.html", "protocol")
