import re
import runpy

import nbformat
import pytest
import yaml
from nbclient import NotebookClient

from rangecast.base.home import WORKFLOW
from rangecast.config import load_config

PAGES = [WORKFLOW / "README.md", WORKFLOW / "config" / "README.md", *sorted((WORKFLOW / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [page for page in PAGES if page.name != "cluster.md"], ids=lambda page: page.name)
def test_config_examples_are_valid(page):
    inputs = {"occurrences": {"path": "records.csv"}, "predictors": {"rasters": ["a.tif"]}}
    for block in blocks(page, "yaml"):
        assert load_config(inputs | yaml.safe_load(block))


def test_the_python_examples_run(demo_project, tmp_path, monkeypatch):
    (tmp_path / "demo").symlink_to(demo_project)
    monkeypatch.chdir(tmp_path)
    fitted, opened, pipeline = {}, {}, {}
    for block, names in zip(blocks(WORKFLOW / "docs" / "python.md", "python"), (fitted, opened, pipeline), strict=True):
        exec(block, names)
    assert fitted["scores"].auc_low.item() > 0.5 and fitted["chance"].max() > 0.9
    assert fitted["study"]["Fictus aridus"].figures()["response_curves"].axes[0].get_xlabel() == "bio12 (mm)"
    assert opened["suitability"].item() > 0.5
    assert pipeline["auc"] > 0.8


def test_the_notebook_runs(tmp_path):
    notebook = nbformat.read(WORKFLOW / "docs" / "example.ipynb", 4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [kind for cell in notebook.cells for output in cell.get("outputs", []) for kind in output.get("data", {})]
    assert (shown.count("image/png"), shown.count("text/html")) == (4, 3)


def test_the_reference_is_up_to_date():
    written = runpy.run_path(str(WORKFLOW / "docs" / "reference.py"))["reference"]()
    assert (WORKFLOW / "docs" / "reference.md").read_text() == written, "run `python docs/reference.py`"
