import json
import zipfile

import h5py
import numpy as np
import pytest
from scipy.sparse import csr_array

from rangecast.base.errors import InputError
from rangecast.indicators.contrast import Contrast
from rangecast.indicators.ranking import contrast_columns
from rangecast.indicators.settings import Study
from rangecast.indicators.survey import read_survey
from rangecast.indicators.taxonomy import ranks_of

SAMPLES, TAXA = ["11", "12", "13", "14", "15", "16"], ["101", "102", "103"]
COUNTS = np.array([[5, 0, 1], [4, 0, 2], [6, 1, 0], [0, 7, 1], [1, 8, 0], [0, 9, 3]])
METADATA = "age,plot,habitat\n" + "".join(f"{int(s) % 2 + 11},{s},{'wet' if s < '14' else 'dry'}\n" for s in SAMPLES)
LINEAGE = ["k__Bacteria", "p__Firmicutes", "c__"]


def text(header, rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in [header, *rows])


def by_sample(counts=COUNTS, samples=SAMPLES, taxa=TAXA):
    return text(["plot", *taxa], ([s, *row] for s, row in zip(samples, counts)))


def by_taxon(corner, separator=",", lineage=()):
    rows = ([taxon, *row, *lineage] for taxon, row in zip(TAXA, COUNTS.T))
    return text([*corner, *SAMPLES, *["taxonomy"] * len(lineage)], rows, separator)


def biom_json(kind):
    sparse = [[int(t), int(s), int(COUNTS[s, t])] for s, t in zip(*COUNTS.nonzero())]
    rows = [{"id": taxon, "metadata": {"taxonomy": LINEAGE}} for taxon in TAXA]
    data = sparse if kind == "sparse" else COUNTS.T.tolist()
    return json.dumps({"rows": rows, "columns": [{"id": s} for s in SAMPLES], "matrix_type": kind, "data": data})


def artifact(path, name, content):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("uuid/metadata.yaml", "")
        archive.writestr("uuid/provenance/metadata.tsv", "id\n")
        archive.writestr(f"uuid/data/{name}", content)
    return path


@pytest.fixture
def read(tmp_path):
    def survey(table, metadata=METADATA, taxonomy=None, **settings):
        paths = []
        for name, content in (("table", table), ("metadata", metadata), ("taxonomy", taxonomy)):
            if isinstance(content, str):
                (tmp_path / name).write_text(content, encoding="utf-8")
            paths.append(tmp_path / name if isinstance(content, str) else content)
        study = Study(table="table", metadata="metadata", class_column="habitat", **settings)
        return read_survey(*paths, study, np.random.default_rng(0))

    return survey


def assert_clean(survey):
    assert survey.taxa == TAXA
    assert survey.values.toarray().tolist() == COUNTS.tolist()
    assert [survey.classes[label] for label in survey.design.labels] == ["wet"] * 3 + ["dry"] * 3


FORMS = {
    "samples in rows": by_sample(),
    "reversed": by_sample(COUNTS[::-1, ::-1], SAMPLES[::-1], TAXA[::-1]),
    "ids last": text([*TAXA, "Plot"], ([*row, s] for s, row in zip(SAMPLES, COUNTS))),
    "taxa in rows": by_taxon(["code"]),
    "empty corner": by_taxon([""], ";"),
    "R row names": by_taxon([], "\t"),
    "blank zeros and a title": "Survey of 2020\n\n" + by_sample().replace(",0", ","),
    "padded cells and empty rows": by_sample().replace(",", " , ") + ",,,\n",
    "decimal commas": text(["plot", *TAXA], ([s, *(f"{n},0" for n in row)] for s, row in zip(SAMPLES, COUNTS)), ";"),
    "totals": by_sample(np.c_[COUNTS, COUNTS.sum(axis=1)], taxa=[*TAXA, "Total"]) + "Total,16,25,7,48\n",
    "totals first": by_sample(np.c_[COUNTS.sum(axis=1), COUNTS], taxa=["Total reads", *TAXA]),
    "totals in another language": by_taxon(["Art"]) + text(["Summe", *COUNTS.sum(axis=1)], []),
    "totals without a label": by_sample() + ",16,25,7\n",
    "facts in columns": by_sample(np.c_[COUNTS, -COUNTS], taxa=[*TAXA, "Latitude", "Depth (m)", "Unnamed: 0"]),
    "facts in rows": by_taxon(["code"]) + "Age,1,2,3,4,5,6\nSpecies richness,2,2,2,2,2,2\n",
    "authors first": text(["Author", "OTU", *SAMPLES], ([f"L{t}", t, *r] for t, r in zip(TAXA, COUNTS.T))),
    "ids under another name": text(["relevé", *TAXA, "by"], ([s, *r, f"p{s}"] for s, r in zip(SAMPLES, COUNTS))),
    "padded ids": by_sample(samples=[f"0{s}" for s in SAMPLES]),
    "ids with decimals": by_sample(samples=[f"{s}.0" for s in SAMPLES]),
    "ids from R": text(["", *(f"X{s}" for s in SAMPLES)], ([t, *r] for t, r in zip(TAXA, COUNTS.T))),
    "percent signs and dashes": by_sample([[f"{n}%" if n else "\u2013" for n in row] for row in COUNTS]),
    "dashes under the header": by_sample().replace("\n", "\n-,-,-,-\n", 1),
    "mothur": text(["label", "Group", "numOtus", *TAXA], ([0.03, s, 3, *r] for s, r in zip(SAMPLES, COUNTS)), "\t"),
    "BIOM export": "# Constructed from biom file\n" + by_taxon(["#OTU ID"], "\t", ["; ".join(LINEAGE)]),
    "BIOM sparse": biom_json("sparse"),
    "BIOM dense": biom_json("dense"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_survey(read, form):
    survey = read(FORMS[form])
    assert_clean(survey)
    assert "BIOM" not in form or ranks_of(survey.lineages["101"]) == ["Bacteria", "Firmicutes"]


def test_hdf5_and_qiime_artifacts(read, tmp_path):
    with h5py.File(biom := tmp_path / "table.biom", "w") as file:
        file["sample/ids"], file["observation/ids"] = SAMPLES, TAXA
        for part in ("data", "indices", "indptr"):
            file[f"sample/matrix/{part}"] = getattr(csr_array(COUNTS), part)
    assert_clean(read(biom))
    table = artifact(tmp_path / "table.qza", "feature-table.biom", biom.read_bytes())
    lineages = "Feature ID\tTaxon\tConfidence\n101\td__Bacteria; p__Bacillota\t0.9\n"
    taxonomy = artifact(tmp_path / "taxonomy.qza", "taxonomy.tsv", lineages)
    survey = read(table, METADATA.replace("\n", "\n#q2:types,categorical,categorical\n", 1), taxonomy)
    assert_clean(survey)
    assert ranks_of(survey.lineages["101"]) == ["Bacteria", "Bacillota"]
    with pytest.raises(InputError, match="not a FeatureTable"):
        read(taxonomy)


@pytest.mark.parametrize(
    "taxonomy",
    [
        'OTU\tSize\tTaxonomy\n101\t16\tBacteria(100);"Bacillota"(97);\n',
        "Phylum,Kingdom,id\nBacillota,Bacteria,101\n",
        "id,Taxon,Kingdom,Phylum,Genus\n101,a rod,Bacteria,Bacillota,#N/A\n",
        "id,lineage\n101,k__Bacteria|p__Bacillota|NA\n",
    ],
)
def test_taxonomy_files(read, taxonomy):
    assert ranks_of(read(by_sample(), taxonomy=taxonomy).lineages["101"]) == ["Bacteria", "Bacillota"]


def test_one_file_can_hold_abundances_and_classes(read, tmp_path):
    rows = ([s, *row, "wet" if s < "14" else "dry"] for s, row in zip(SAMPLES, COUNTS))
    assert_clean(read(text(["plot", *TAXA, "habitat"], rows), tmp_path / "table"))


def test_what_is_not_a_taxon_is_reported(read):
    assert read(FORMS["facts in rows"]).notes == ["In table, these are not taxa: Age, Species richness."]


def test_a_class_may_be_written_as_different_numbers(read):
    survey = read(
        by_sample(), METADATA.replace("wet", "1.0", 1).replace("wet", "01").replace("dry", "2"), classes=[1, 2]
    )
    assert survey.classes == ["1", "2"] and survey.design.labels.tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize(("nones", "classes"), [(3, ["a", "b"]), (10, ["a", "b", "None"])])
def test_a_few_samples_of_class_none_lack_a_class_and_many_are_a_control(read, nones, classes):
    labels = ["a", "b"] * 15 + ["None"] * nones
    samples = [f"s{number}" for number in range(len(labels))]
    table = by_sample(np.resize(COUNTS, (len(labels), 3)), samples)
    assert read(table, text(["plot", "habitat"], zip(samples, labels))).classes == classes


@pytest.mark.parametrize("spelling", ["{:03}", "X{}", "{}"])
def test_numbered_taxa_are_never_taken_for_the_samples(read, spelling):
    samples = [spelling.format(number) for number in range(1, 10)]
    table = text(["OTU", *samples[:-1]], ([taxon, *range(1, 9)] for taxon in range(1, 21)))
    metadata = text(["row", "plot", "habitat"], zip(range(9, 0, -1), samples, "aaaabbbbb"))
    if spelling == "{}":
        with pytest.raises(InputError, match="both match the sample ids"):
            read(table, metadata)
    else:
        assert read(table, metadata).values.shape == (8, 20)


def test_ids_that_differ_as_written_stay_apart(read):
    samples = ["X1", "1", "A-1", "A.1", "007", "7"]
    survey = read(by_sample(samples=samples), text(["plot", "habitat"], zip(samples, "ababab")))
    assert dict(survey.fates.select("sample", "class").rows()) == dict(zip(samples, "ababab"))


def test_a_percentage_or_a_tick_beside_counts_is_no_taxon(read):
    survey = read(by_sample([[*row, "35%", "x"] for row in COUNTS], taxa=[*TAXA, "Bare ground", "checked"]))
    assert survey.taxa == TAXA and "Bare ground" in survey.notes[0]


def test_shares_of_cover_are_not_rarefied(read):
    cover = np.array([[0.1, 39.9, 60], *[[20, 30, 50]] * 5])
    survey = read(by_sample(cover))
    assert survey.depth is None and survey.values.toarray().tolist() == cover.tolist()


def test_every_sample_left_out_has_its_reason(read):
    table = by_sample() + "17,1,1,1\n18,1,1,1\n19,1,1,1\n"
    survey = read(table, METADATA.replace("11,12,wet", "11,12, Wet") + "1,18,NA\n1,19,salt\n1,20,wet\n")
    assert_clean(survey)
    reasons = ["not in the metadata", "no class", "class too small", "not in the abundance table"]
    assert survey.fates["status"].to_list() == ["used"] * 6 + reasons


@pytest.mark.parametrize(
    ("table", "metadata", "settings", "message"),
    [
        (by_sample(samples="abcdef"), METADATA, {}, "no column holds the sample ids"),
        (by_sample() + "11,1,1,1\n", METADATA, {}, "sample '11' twice"),
        (by_sample(), METADATA + "1,11,dry\n", {}, "lists the sample '11' twice"),
        (by_sample(-COUNTS), METADATA, {}, "negative"),
        (by_sample().replace(",7,", ",7+,"), METADATA, {}, "'7\\+' in column '102', data row 4"),
        (by_sample(), METADATA, {"classes": ["wet", "drie"]}, "0 of 'drie'"),
        (by_sample(), METADATA, {"block_column": "habitat"}, "from one block"),
        (by_sample(), METADATA, {"block_column": "site"}, "no column named site"),
        (by_sample(), text(["a", "b", "habitat"], zip(SAMPLES, SAMPLES[::-1], "wwwddd")), {}, "`id_column`"),
        (biom_json("sparse")[:-9], METADATA, {}, "not a whole BIOM table"),
        (by_sample(0 * COUNTS), METADATA, {}, "fewer than two taxa"),
        ("plot,a,b\n", METADATA, {}, "has no rows"),
        (by_sample([[*row[:2], "+"] for row in COUNTS]), METADATA, {}, "'\\+' in column '103'"),
        (by_sample().replace(",7,", ",1.207,").replace(",8,", ",850,"), METADATA, {}, "thousands mark"),
        (text(SAMPLES, COUNTS.T + 20), METADATA, {}, "no column that names the taxa"),
        (by_sample(), METADATA.replace("wet", "for\ufffdt"), {}, "metadata: is not UTF-8"),
    ],
    ids=range(16),
)
def test_faults_are_named(read, table, metadata, settings, message):
    with pytest.raises(InputError, match=message):
        read(table, metadata, **settings)


@pytest.mark.parametrize("whole", [None, 1, 10**6])
def test_unequal_depth_is_no_indicator(read, whole):
    rng = np.random.default_rng(0)
    amounts, deep = rng.lognormal(np.linspace(0, -10, 60), 1, (60, 60)), np.arange(60) % 2
    counts = rng.multinomial(np.where(deep, 20_000, 1000), amounts / amounts.sum(axis=1, keepdims=True))
    counts[0] //= 20
    samples = [f"s{number}" for number in range(60)]
    values = whole * counts / counts.sum(axis=1, keepdims=True) if whole else counts
    table = by_sample(values, samples, [f"t{number}" for number in range(60)])

    def finds(survey):
        contrast = Contrast(survey.values.toarray(), survey.depth is not None)
        return (contrast_columns(contrast, survey.design, "ab", 199, rng)["contrast_p_adjusted"] <= 0.05).sum()

    metadata = text(["plot", "habitat"], zip(samples, deep))
    survey = read(table, metadata)
    assert survey.depth == 1000 and set(survey.values.sum(axis=1)) == {1000}
    assert dict(survey.fates["sample", "status"].rows())["s0"] == "too few reads"
    assert finds(survey) == 0
    assert finds(read(table, metadata, depth="as_given")) > 10


def test_real_tables_are_read_as_they_are(shared_data):
    def survey(folder, table, metadata, column, taxonomy=None):
        paths = [name and shared_data / folder / name for name in (table, metadata, taxonomy)]
        return read_survey(*paths, Study(table=table, metadata=metadata, class_column=column), np.random.default_rng(0))

    stool = survey("otu_schubert", "schubert.shared", "schubert.metadata.tsv", "disease_stat", "schubert.cons.taxonomy")
    assert stool.values.shape == (338, 5445) and np.bincount(stool.design.labels).tolist() == [94, 89, 155]
    assert ranks_of(stool.lineages["Otu0001"])[-1] == "Phocaeicola"
    table, mapping = "study_1457_closed_reference_otu_table.biom", "study_1457_mapping_file.txt"
    colon = survey("otu_kostic_biom", table, mapping, "DIAGNOSIS")
    assert len(colon.taxa) == 2505 and colon.fates["class"].to_list().count("Tumor") == 90
    wetland = survey("indicspecies_wetland", "wetland.csv", "groups.csv", "group")
    assert wetland.values.shape == (41, 33) and wetland.depth is None
