import runpy
import subprocess
import sys

import pytest
import yaml

from rangecast.base.errors import InputError
from rangecast.base.home import WORKFLOW
from rangecast.config import PRESETS, load_config, read_config


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"min_record": 5}, "unknown key `min_record`; did you mean `min_records`"),
        ({"dnn": {"epoch": 5}}, "unknown key `dnn.epoch`; did you mean `epochs`"),
        ({"models": ["maxnet"]}, "no model 'maxnet'"),
        ({"preset": "rademaker"}, "no preset 'rademaker'"),
        ({"occurrences": "a.csv"}, "`occurrences` takes keys under it, such as `path`"),
        ({"min_records": 1}, "`min_records`"),
        ({"sites": {"../up": "a.csv"}}, "becomes a file name"),
        ({"occurrences": {"path": "a.csv"}}, "both `occurrences` and `predictors`"),
    ],
)
def test_a_fault_is_named(given, message):
    with pytest.raises(InputError, match=message):
        load_config(given)


@pytest.mark.parametrize("preset", PRESETS)
def test_any_key_overrides_a_preset(preset):
    inputs = {"occurrences": {"path": "a.csv"}, "predictors": {"rasters": "a.tif"}}
    assert load_config(inputs | {"preset": preset, "min_records": 7}).min_records == 7


def test_an_override_keeps_the_rest_of_its_section():
    network = load_config({"preset": "rademaker_global", "dnn": {"epochs": 3}}).dnn
    assert (network.epochs, network.widths) == (3, [250, 200, 150, 100])


def test_the_commented_keys_of_the_template_are_valid():
    lines = (WORKFLOW / "config" / "config.yaml").read_text().splitlines()
    examples = [
        line[2:]
        for line in lines
        if line.startswith("# ") and line.split()[1][0].islower() and line.split()[1].endswith(":")
    ]
    given = yaml.safe_load("\n".join(lines + examples))
    assert load_config(given).scenarios.keys() == {"rcp85"}


def test_a_key_given_twice_is_refused(tmp_path):
    (tmp_path / "config.yaml").write_text("seed: 1\nmin_records: 5\nseed: 2\n")
    with pytest.raises(InputError, match="`seed` is given twice"):
        read_config(tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"species: [010]", "`010` would be read as 8"),
        (b"species: [12:30]", "`12:30` would be read as 750"),
        (b"sites: {a: no}", "`sites.a`: .* quotation marks"),
        (b"species: [2020-13-01]", "month must be"),
        (b"filters:\n  skip:", "`filters.skip` has no value"),
        (b"seed: 1 # for\xeat", "not plain UTF-8"),
    ],
)
def test_what_yaml_would_misread_is_named(tmp_path, text, message):
    (tmp_path / "config.yaml").write_bytes(text)
    with pytest.raises(InputError, match=f"config.yaml: .*{message}"):
        read_config(tmp_path)


def test_models_need_no_brackets_and_no_particular_case():
    assert load_config({"models": "trees, MaxEnt"}).models == ["maxent", "trees"]


def test_snakemake_itself_refuses_a_key_given_twice(tmp_path):
    (tmp_path / "config.yaml").write_text("seed: 1\nseed: 2\n")
    command = [sys.executable, "-m", "snakemake", "-n", "-s", WORKFLOW / "Snakefile", "-d", tmp_path]
    done = subprocess.run([*command, "--configfile", tmp_path / "config.yaml"], capture_output=True, text=True)
    assert done.returncode and "`seed` is given twice" in done.stdout + done.stderr


def test_other_species_as_predictors_get_models_that_take_them():
    assert load_config({"cooccurrence": True}).models == ["dnn", "maxent", "trees"]
    assert load_config({"cooccurrence": True, "preset": "rademaker_global"}).models == ["dnn"]
    with pytest.raises(InputError, match="none of `models` takes `cooccurrence`"):
        load_config({"cooccurrence": True, "models": ["gp"]})


def test_a_target_that_the_config_gives_nothing_names_the_missing_key(tmp_path, run_workflow):
    (tmp_path / "a.csv").touch()
    config = {"indicators": {"study": {"table": "a.csv", "metadata": "a.csv", "class_column": "c"}}}
    done = run_workflow(tmp_path, config, "records", check=False)
    assert done.returncode and "the config has no `occurrences`" in done.stderr


def test_the_reference_and_the_schema_are_up_to_date():
    for name, text in runpy.run_path(WORKFLOW / "config" / "document.py")["documents"]().items():
        assert (WORKFLOW / "config" / name).read_text() == text, "run: python config/document.py"
