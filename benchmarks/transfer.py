"""What rare ungulates gain from other species: each model's held-out AUC by number of records."""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.in_memory import sample_of
from benchmarks.page import publish, table
from benchmarks.projects import UNGULATES, run_project
from rangecast.base.storage import load
from rangecast.evaluation.auc import auc
from rangecast.evaluation.evaluate import contests, held_out_predictions
from rangecast.layers.cache import CachedStack
from rangecast.models import ensemble, transfer
from rangecast.models.registry import module_of
from rangecast.models.training import Member, assemble, train
from rangecast.sampling.background import PointKind
from rangecast.sampling.community import Community

BINS = [(10, 20), (21, 50), (51, 200), (201, 100_000)]


def held_out_auc(members, sample):
    predicted = held_out_predictions(assemble(members, sample, ensemble.Settings()).fit, sample)
    return auc(list(contests(predicted, sample, sample.source == PointKind.NEARBY).values()), len(sample.source))


def contenders(sample, records, community, gp):
    dnn, maxent, trees = (train(name, sample, module_of(name).Settings(), 0) for name in ("dnn", "maxent", "trees"))
    tuned = train("transfer", sample, transfer.Settings(), 0, community)
    return {
        "`dnn`": [dnn],
        "`transfer` from a relative": [train("transfer", sample, transfer.Settings(source="relative"), 0, records)],
        "`transfer` from the community": [tuned],
        "`community`": [community],
        "`gp`": [gp],
        "`maxent`": [maxent],
        "`trees`": [trees],
        "`dnn`, `maxent`, `trees`": [dnn, maxent, trees],
        "`community`, `gp`, `maxent`, `trees`": [community, gp, maxent, trees],
        "`transfer`, `gp`, `maxent`, `trees`": [tuned, gp, maxent, trees],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--per-bin", type=int, default=6, help="species in each class of record counts")
    parser.add_argument("--project", type=Path, help="a folder to keep the project in")
    arguments = parser.parse_args()
    aucs = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as folder:
        project, joint = arguments.project or Path(folder), ["results/models/community.npz", "results/models/gp.npz"]
        run_project(project, UNGULATES, "--cores", "1", *joint)
        records = load(project / "results/records/community.npz", Community)
        stack, members = (
            CachedStack(project / "results/layers/current"),
            [load(project / path, Member) for path in joint],
        )
        counts = dict(zip(records.species, np.bincount(records.record_species)))
        for low, high in BINS:
            fitting = [name for name in records.modelled if low <= counts[name] <= high]
            for species in np.random.default_rng(0).permutation(fitting)[: arguments.per_bin]:
                sample = sample_of(records, stack, str(species))
                for label, chosen in contenders(sample, records, *members).items():
                    aucs[label][low].append(held_out_auc(chosen, sample))

    rows = []
    for label, by_bin in aucs.items():
        gain = np.concatenate([np.subtract(by_bin[low], aucs["`dnn`"][low]) for low in by_bin])
        error = 2 * gain.std(ddof=1) / np.sqrt(len(gain))
        rows.append([label, *(f"{np.mean(own):.3f}" for own in by_bin.values()), f"{gain.mean():+.3f} ± {error:.3f}"])
    classes = [f"{low}-{high} cells" for low, high in BINS[:-1]] + [f"over {BINS[-1][0] - 1}"]
    method = (
        f"`python -m benchmarks.transfer --per-bin {arguments.per_bin}`. Mean AUC on held-out spatial blocks against "
        f"random places within reach, for up to {arguments.per_bin} random ungulates of each class, on identical folds "
        "and with the default background. The joint models learn from all ungulates."
    )
    header = ["models", *classes, "gain over `dnn` (± 2 SE)"]
    publish("Transfer learning on the ungulates", f"{method}\n\n{table(header, rows)}", page="accuracy.md")


if __name__ == "__main__":
    main()
