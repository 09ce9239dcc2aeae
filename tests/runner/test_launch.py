import re
from ctypes.util import find_library
from importlib.util import find_spec

import pytest

from rangecast.base.errors import InputError
from rangecast.cli import main
from rangecast.runner.launch import PROFILES, parse, run_project, snakemake_command


def options_for(project, *arguments):
    (project / "config.yaml").write_text("seed: 0\n")
    return parse(snakemake_command(project, list(arguments)))[0]


@pytest.mark.parametrize(
    "before",
    ["", "--cores 4", "--cores all", "--quiet", "--config seed=1", "--resources mem_mb=9", "--forcerun train -n"],
)
def test_a_target_may_follow_any_option(tmp_path, before):
    options = options_for(tmp_path, *before.split(), "records")
    assert (list(options.targets), options.directory) == (["records"], tmp_path)
    assert options.cores >= 1


def test_a_rule_given_to_an_option_is_no_target(tmp_path):
    options = options_for(tmp_path, "--forcerun", "train", "evaluate")
    assert (list(options.targets), set(options.forcerun)) == ([], {"train", "evaluate"})


@pytest.mark.parametrize("arguments", [["--profile", "slurm"], ["--profile=slurm-cpu"]])
def test_shipped_profiles_are_found_from_anywhere(tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    options = options_for(tmp_path, *arguments)
    assert (options.executor, options.keep_going) == ("slurm", True)
    assert options.profile[0].startswith(str(PROFILES))


def test_the_config_is_checked_before_anything_is_made(tmp_path):
    (tmp_path / "config.yaml").write_text("sede: 1\n")
    with pytest.raises(InputError, match="did you mean `seed`"):
        run_project(tmp_path, [])
    assert [path.name for path in tmp_path.iterdir()] == ["config.yaml"]


def test_sizing_one_group_leaves_the_others_as_they_are(tmp_path):
    sizes = options_for(tmp_path, "--profile", "slurm", "--group-components", "train=5").group_components
    assert (sizes["train"], sizes["figures"]) == (5, 100)


@pytest.mark.parametrize(
    ("profile", "site", "for_networks"),
    [
        ("slurm", "gpu_model=a100", {"gpu": "1", "gpu_model": "a100", "slurm_partition": "big"}),
        ("slurm", "gres=gpu:a100:1", {"gres": "gpu:a100:1", "slurm_partition": "big"}),
        ("slurm-cpu", "gpu_model=a100", {}),
    ],
)
def test_only_networks_ask_for_a_gpu_and_a_retry_asks_for_more(tmp_path, run_workflow, profile, site, for_networks):
    """A dry run: benchmarks/slurm.py does the same on a real scheduler."""
    main(["init", str(tmp_path), "--demo"])
    targets = [f"results/species/X/data/members/{model}.npz" for model in ("dnn", "maxent")]
    (tmp_path / "results/species/X/data").mkdir(parents=True)
    (tmp_path / "results/species/X/data/sample.npz").touch()
    options = ["--dry-run", "--profile", profile, "--attempt", "2", "--allowed-rules", "train", "--default-resources"]
    plan = run_workflow(tmp_path, None, *options, "slurm_partition=small", "gpu_partition=big", site, *targets).stdout
    asked = {
        model: dict(pair.split("=") for pair in listed.split(", "))
        for model, listed in re.findall(r"model=(\w+)\n(?:.*\n)*?\s+resources: (.*)", plan)
    }
    on_cpu = {"gpu": "0", "gpu_model": None, "gres": None, "slurm_partition": "small"}
    assert {name: asked["dnn"].get(name) for name in on_cpu} == on_cpu | for_networks
    assert {name: asked["maxent"].get(name) for name in on_cpu} == on_cpu
    assert (asked["maxent"]["mem_mb"], asked["maxent"]["runtime"]) == ("6000", "10")


@pytest.mark.skipif(bool(find_spec("nvidia") or find_library("cudnn")), reason="CUDA is installed")
def test_a_gpu_profile_without_cuda_stops_before_any_job(tmp_path, run_workflow):
    main(["init", str(tmp_path), "--demo"])
    done = run_workflow(tmp_path, None, "--profile", "slurm", check=False)
    assert done.returncode and done.stderr.startswith("Error: the profile asks for GPUs")
    assert not (tmp_path / "logs").exists()


@pytest.mark.parametrize("options", [[], ["--profile", "slurm"]])
def test_a_map_can_be_planned_before_the_species_are_known(tmp_path, run_workflow, options):
    main(["init", str(tmp_path), "--demo"])
    plan = run_workflow(tmp_path, None, "results/species/Fictus_aridus/maps/current.tif", "-n", *options).stdout
    assert "map_current" in plan
    assert ("threads: 2" in plan) == (not options)
