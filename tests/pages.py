"""Made-up results for the report, and a headless browser to open it in."""

import html
import json
import os
import re
import shutil
import subprocess
import tempfile

import numpy as np
import polars as pl
from PIL import Image

from rangecast.base.home import WORKFLOW
from rangecast.base.storage import save
from rangecast.base.tables import write_table
from rangecast.config import load_config
from rangecast.evaluation.scores import METRICS, Evaluation, Scores
from rangecast.records.provenance import Provenance, write_provenance
from rangecast.records.roster import Entry, write_roster
from rangecast.records.rules import RULES
from rangecast.report.provenance import this_release
from rangecast.runner.execute import main_of
from tests.made import globe

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FIGURES = ["current", "uncertainty", "roc", "shap_importance", "shap_beeswarm", "shap_dependence", "response_curves"]


def evaluation_of(species, presences=30, **auc_by_model):
    """The last model is the final one."""
    thresholds, roc = {"max_sss": 0.4, "p10": 0.2}, np.array([[0, 0], [0.2, 0.8], [1, 1]])
    scores = {model: Scores(dict.fromkeys(METRICS, auc), thresholds, roc) for model, auc in auc_by_model.items()}
    return Evaluation(
        species, list(scores)[-1], scores, presences, presences, "blocks", 250, "random", "a reason", 0.4, []
    )


def made_results(results, auc_by_species, provenance=None):
    """Write what the report reads, and return the function that writes the report."""
    results.mkdir()
    roster = [Entry(name, f"s{i} #%é", "", "ok", 40, 10 + i, "") for i, name in enumerate(auc_by_species)]
    folders = [results / "species" / entry.folder for entry in roster]
    Image.new("RGB", (2160, 900), "teal").save(results / "figure.png")
    for entry, folder in zip(roster, folders):
        (folder / "figures").mkdir(parents=True)
        save(folder / "scores", evaluation_of(entry.species, entry.records, maxent=auc_by_species[entry.species]))
        for name in FIGURES:
            (folder / "figures" / f"{name}.png").hardlink_to(results / "figure.png")
    write_roster(results / "roster", roster)
    write_provenance(results / "provenance", provenance or Provenance())
    counts = {"species": list(auc_by_species), "read": 40, **dict.fromkeys(RULES, 0), "fossil": 10, "kept": 30}
    write_table(results / "cleaning.csv", pl.DataFrame(counts))
    globe(results / "current", cell=30)
    config = load_config({"occurrences": {"path": "a.csv"}, "predictors": {"rasters": "b.tif"}, "models": "maxent"})

    def write_report():
        main_of(WORKFLOW / "scripts" / "write_report.py")(
            release=this_release(),
            checksums=[],
            studies=[],
            page=results / "report.html",
            config=config.model_dump(mode="json"),
            code="0",
            failed={},
            species=results / "roster",
            cleaning=results / "cleaning.csv",
            provenance=results / "provenance",
            stacks=[results / "current"],
            evaluations=[folder / "scores" for folder in folders],
            figures=[folder / "figures" for folder in folders],
        )
        return results / "report.html"

    return write_report


def in_browser(page, script):
    """What the body of a JavaScript function returns when it runs at the end of a copy of the page."""
    probe = page.with_name("probe.html")
    answer = f"document.documentElement.dataset.answer = JSON.stringify((() => {{ {script} }})())"
    probe.write_text(f"{page.read_text('utf-8')}<script>{answer}</script>", "utf-8")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    flags += " disable-sync dump-dom" + " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [
            CHROMIUM,
            *(f"--{flag}" for flag in flags.split()),
            f"--user-data-dir={profile}",
            probe.as_uri(),
        ]
        shown = subprocess.run(command, capture_output=True, check=True, encoding="utf-8", timeout=120).stdout
    probe.unlink()
    found = re.search(r'<html[^>]* data-answer="([^"]*)"', shown)
    assert found, "the script did not finish"
    return json.loads(html.unescape(found[1]))
