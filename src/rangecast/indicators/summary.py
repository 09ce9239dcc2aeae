"""What the report says about a study, and which of its files it shows."""

from typing import Any

import numpy as np
import polars as pl

from rangecast.base.wording import counted, listing
from rangecast.indicators.settings import Study
from rangecast.indicators.study import Findings
from rangecast.indicators.survey import USED, Survey


def summarise_study(survey: Survey, findings: Findings, study: Study) -> dict[str, Any]:
    has_taxonomy = any(findings.ranking["lineage"])
    margins = [name for name in findings.networks.columns if "margin" in name]
    tables = [
        {
            "file": "ranking.csv",
            "title": "Indicator taxa",
            "caption": f"Best first by {study.ranking}. p_value is adjusted for the number of candidates; the other "
            "p-values are not.",
            "columns": ["taxon", "class", "p_value", "p_raw", "contrast", "vote_share", "indval", "indval_p"]
            + ["lineage"] * has_taxonomy,
        },
        {
            "file": "accuracy.csv",
            "title": "Accuracy on held-out samples",
            "caption": "Each fold's taxa were chosen on its training samples alone. Guessing gives a balanced accuracy "
            f"of {1 / len(survey.classes):.2f}.",
            "columns": findings.accuracy.columns,
        },
        {
            "file": "networks.csv",
            "title": "The two networks",
            "caption": "Means over the experiments. A margin is the distance between the closest training samples of "
            "opposite classes in a hidden layer; a relative margin is that over the layer's spread.",
            "columns": ["network", "experiments", "test_accuracy", *margins],
        },
        {
            "file": "overlap.csv",
            "title": "Agreement between the top lists",
            "caption": "The taxa that two lists share, beside what random lists of candidates would share.",
            "columns": findings.overlap.columns,
        },
    ]
    figures = [
        ("votes.png", "Votes", "The top taxa and the most voted, coloured by the class they indicate."),
        ("separation.png", "Latent separation", "The samples in the hidden layers of one network of each kind."),
        ("taxonomy.png", "Taxonomy", "The make-up of the top taxa and of all candidates, in the highest ranks."),
    ]
    return {
        "notes": [*_sample_notes(survey), *_result_notes(survey, findings, study)],
        "methods": _methods(survey, findings, study),
        "tables": [table | {"rows": 25} for table in tables],
        "figures": [dict(zip(("file", "title", "caption"), figure)) for figure in figures[: 2 + has_taxonomy]],
    }


def _sample_notes(survey: Survey) -> list[str]:
    sizes = ", ".join(
        f"{size} of class {name}" for name, size in zip(survey.classes, np.bincount(survey.design.labels))
    )
    notes = [f"{len(survey.design.labels)} samples were compared: {sizes}.", *survey.notes]
    for (reason,), left in survey.fates.filter(~USED).group_by("status", maintain_order=True):
        examples = listing(left["sample"].str.head(40).to_list(), 3)
        notes.append(f"Left out, {reason}: {len(left)} ({examples}).")
    totals = survey.fates.filter(USED).group_by("class", maintain_order=True).agg(pl.col("total").median())
    medians = ", ".join(f"{total:,.6g} in class {name}" for name, total in totals.sort("class").rows())
    treated = f"Each sample was rarefied to {survey.depth:,} reads" if survey.depth else "Abundances were used as given"
    return [*notes, f"{treated}. The median total in the file is {medians}."]


def _result_notes(survey: Survey, findings: Findings, study: Study) -> list[str]:
    contrast, vote, indval = (
        (findings.ranking[f"{test}_p_adjusted"] <= study.alpha).sum() for test in ("contrast", "vote", "indval")
    )
    notes = [
        f"The {len(findings.ranking)} most abundant of {len(survey.taxa):,} taxa were tested. With a chance of "
        f"{study.alpha:g} of any false find, the contrast finds {counted(int(contrast), 'indicator')}, the vote {vote} "
        f"and IndVal {indval}. The ranking follows the {study.ranking}."
    ]
    if absent := len(set(study.reference)) - len(findings.reference):
        notes.append(f"{absent} of the reference taxa are not in the table.")
    return notes


def _methods(survey: Survey, findings: Findings, study: Study) -> str:
    rarefied = f"Samples were rarefied to {survey.depth:,} reads. " if survey.depth else ""
    blocked = (
        f" Shuffles and held-out samples followed the blocks of {study.block_column}." if study.block_column else ""
    )
    return (
        f"{rarefied}The {len(findings.ranking)} most abundant taxa were scored by a two-part correlation with each "
        f"class and by IndVal ({study.permutations:,} permutations each), and by the vote of {study.experiments:,} "
        f"separating networks (Tsai et al. 2021; {study.vote_permutations:,} permutations). P-values were adjusted by "
        f"Westfall and Young's step-down method.{blocked}"
    )
