"""Every step takes one tissue, and each patient from one cohort."""

import numpy as np
import pandas as pd
import pytest
from patient_data import maf_from, planted

import genebraid
from genebraid import InputError
from genebraid.steps.cohort_source import CohortSource

FRAME, MODULES, ACTIVITY = planted(60, modules=4, size=40, background=60)
OTHER = planted(60, modules=4, size=40, background=60, seed=1)[0]
RANDOM = np.random.default_rng(0)
NORMAL = OTHER + RANDOM.normal(0, 1, (len(FRAME), 1))
OUTCOMES = pd.DataFrame(
    {"time": RANDOM.exponential(np.exp(-ACTIVITY["M1"])), "event": 1.0 * (RANDOM.random(60) < 0.7)},
    FRAME.columns,
).assign(age=RANDOM.integers(30, 80, 60))
MAF = maf_from((ACTIVITY[["M1"]] > 0.5).set_axis(["TP53"], axis=1))
QUICK = {"random_sets": 0, "restarts": 2}


def barcoded(frame, kind):
    return frame.rename(columns=lambda name: f"TCGA-AA-{name[1:]}-{kind}")


def members(cohorts, **options):
    return genebraid.modules(cohorts, runs=3, **options).members


def test_a_mixed_cohort_gives_the_results_of_its_tumours():
    tumours = FRAME.add_suffix("_a")
    mixed = pd.concat([NORMAL.add_suffix("_A0"), tumours], axis=1)
    table = pd.concat([OUTCOMES.assign(tissue=code) for code in "NT"]).set_axis(mixed.columns)
    for step in (
        lambda frame: members(frame, samples=table),
        lambda frame: genebraid.score(MODULES, {"c": frame}, samples=table).cohorts["c"].mevs,
        lambda frame: genebraid.survival(MODULES, frame, clinical=table, **QUICK).modules,
        lambda frame: genebraid.traits(MODULES, frame, clinical=table).table,
    ):
        pd.testing.assert_frame_equal(step(mixed), step(tumours))


BOTH = pd.concat([barcoded(FRAME, "01A"), barcoded(NORMAL, "11A").iloc[:, :20]], axis=1)


@pytest.mark.parametrize(
    ("options", "samples"),
    [
        ({}, 60),
        ({"tissue": "all"}, 80),
        ({"tissue": "normal"}, 20),
        ({"where": "group=normal"}, 20),
        ({"where": "group=tumor"}, 60),
        ({"where": ["group=normal", "group=tumour"]}, 80),
        ({"where": "patient!=TCGA-AA-0001"}, 59),
    ],
)
def test_barcodes_select_tissue_with_no_table(options, samples):
    assert len(genebraid.score(MODULES, {"c": BOTH}, **options).cohorts["c"].mevs) == samples


def test_steps_that_compare_tissues_get_both():
    assert len(genebraid.read_cohort(BOTH).samples) == 80
    table = pd.DataFrame(
        {"group": ["tumour"] * 60 + ["normal"] * 20, "patient": BOTH.columns.str[:12]}, BOTH.columns
    )
    for options in ({}, {"paired": "patient"}):
        bare, stated = (
            genebraid.de(BOTH, reference="normal", **options, **given).consensus
            for given in ({}, {"samples": table})
        )
        assert len(bare) > 100
        pd.testing.assert_frame_equal(bare, stated)
    assert set(
        genebraid.traits(MODULES, BOTH, trait="group", all_samples=True).table["samples"]
    ) == {80}


def test_traits_compare_tumours_with_the_normal_tissue_of_other_people():
    frame = pd.concat([barcoded(FRAME, "01A").iloc[:, :40], barcoded(NORMAL, "11A")], axis=1)
    assert set(genebraid.traits(MODULES, frame, trait="group").table["samples"]) == {60}


def test_a_tissue_that_is_not_there_is_refused():
    with pytest.raises(InputError, match="no sample is known to be normal"):
        genebraid.score(MODULES, FRAME, tissue="normal")


def test_a_level_need_only_occur_in_one_cohort():
    tables = {"a": OUTCOMES.assign(site=["x", "y"] * 30), "b": OUTCOMES.assign(site="x")}
    scores = genebraid.score(MODULES, {"a": FRAME, "b": OTHER}, samples=tables, where="site!=y")
    assert [len(own.mevs) for own in scores.cohorts.values()] == [30, 60]


def test_modules_list_the_samples_that_they_left_out():
    left_out = genebraid.modules(
        {"c": BOTH}, runs=1, where="patient!=TCGA-AA-0059"
    ).left_out_samples
    counts = left_out["reason"].value_counts().to_dict()
    assert counts == {"normal tissue": 20, "not patient!=TCGA-AA-0059": 1}


AGAIN = (FRAME + RANDOM.normal(0, 0.1, FRAME.shape)).add_prefix("rna_")


def test_renamed_patients_count_once_in_every_step_that_pools():
    fresh = OTHER.add_prefix("new_")
    table = pd.concat(
        [OUTCOMES, OUTCOMES, OUTCOMES.assign(time=OUTCOMES["time"] * 2, age=range(60))]
    )
    table = table.set_axis([*FRAME, *AGAIN, *fresh]).assign(arm=["x", "y"] * 90)
    overlapping = pd.concat([AGAIN.iloc[:, :20], fresh], axis=1)
    pd.testing.assert_frame_equal(
        *(members({"a": FRAME, "b": second}) for second in (overlapping, fresh))
    )
    cohorts = {"a": FRAME, "b": overlapping}
    found = genebraid.survival(MODULES, cohorts, clinical=table, **QUICK)
    assert found.cohorts[["patients", "in_earlier_cohort"]].to_numpy().tolist() == [
        [60, 0],
        [60, 20],
    ]
    assert set(genebraid.traits(MODULES, cohorts, clinical=table).table["samples"]) == {120}
    compared = genebraid.de(cohorts, samples=table, group="arm", reference="x")
    alone = genebraid.de(fresh, samples=table, group="arm", reference="x")
    pd.testing.assert_frame_equal(*(list(own.tables.values())[-1] for own in (compared, alone)))


def test_a_cohort_that_only_repeats_another_is_refused():
    with pytest.raises(InputError, match="b: 60 of its 60 samples are of patients in a"):
        members({"a": FRAME, "b": AGAIN})


def test_a_patient_without_outcome_in_one_cohort_counts_in_the_next():
    clinical = {"b": OUTCOMES.set_axis(AGAIN.columns)}
    found = genebraid.survival(MODULES, {"a": FRAME, "b": AGAIN}, clinical=clinical, **QUICK)
    assert found.cohorts["patients"].tolist() == [0, 60]


@pytest.fixture
def namesakes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, frame in {
        "a": FRAME,
        "b": OTHER,
        "a_again": AGAIN.set_axis(FRAME.columns, axis=1),
    }.items():
        frame.to_csv(f"{name}.tsv", sep="\t")
    for name in ("calls", "a"):
        MAF.to_csv(f"{name}.maf", sep="\t", index=False)


def test_discovery_is_read_once_for_all_validation_cohorts(namesakes, monkeypatch):
    genebraid.modules("a.tsv", "out", runs=1)
    read, matrix = [], CohortSource._matrix
    monkeypatch.setattr(CohortSource, "_matrix", lambda own: read.append(own.name) or matrix(own))
    held = genebraid.preserve("out", ["a_again.tsv", "b.tsv"], permutations=20, threads=1)
    assert {name: own.circular for name, own in held.items()} == {"a_again": True, "b": False}
    assert read.count("a") == 1


def test_run_gives_a_maf_to_its_own_cohort_alone(namesakes):
    skip = ["report", "neighbourhoods", "score"]
    assert list(genebraid.run(["a.tsv", "b.tsv"], "out", maf="a.maf", skip=skip).mutations) == ["a"]
    with pytest.raises(InputError, match=r"same names, such as S0000.*NAME\.maf"):
        genebraid.run(["a.tsv", "b.tsv"], "out", maf="calls.maf", skip=skip)


def test_a_study_may_say_whose_a_maf_is(namesakes, tmp_path):
    top = "cohorts = ['a.tsv', 'b.tsv']\nskip = ['report', 'neighbourhoods', 'score', 'stratify']\n"
    (tmp_path / "s.toml").write_text(top + "[mutations]\ncohort = 'a.tsv'\nmaf = 'calls.maf'\n")
    assert list(genebraid.run("s.toml", "out").mutations) == ["a"]


def test_a_maf_that_served_one_cohort_is_not_given_to_its_namesakes(namesakes):
    genebraid.import_modules(dict(MODULES), out="out")
    for cohort in ("a.tsv", "a_again.tsv"):
        found = genebraid.mutations("out", cohort, maf="calls.maf")
    assert "mutation burden held constant: not computed" in found.headline()
    with pytest.raises(InputError, match="other samples of the same names"):
        genebraid.mutations("out", "b.tsv", maf="calls.maf")


@pytest.mark.parametrize("tumours", [{"where": "group=tumour"}, {"tissue": "tumour"}])
def test_the_tissue_of_the_modules_yields_to_a_later_choice_or_comparison(tumours, caplog):
    modules = genebraid.modules({"c": BOTH}, runs=2, **tumours)
    traits = genebraid.traits(modules, BOTH, trait="group", all_samples=True)
    assert set(traits.table["samples"]) == {80}
    assert genebraid.rewire(modules, BOTH, reference="normal", permutations=100).level == "tumour"
    for normals in {"tissue": "normal"}, {"where": "group=normal"}:
        assert len(genebraid.score(modules, {"c": BOTH}, **normals)["c"]) == 20
    assert "read as it was" not in caplog.text
    assert len(genebraid.score(modules, {"c": BOTH})["c"]) == 60
    assert "read as it was" in caplog.text


def test_another_inherited_selection_outlasts_a_choice_of_tissue():
    modules = genebraid.modules({"c": BOTH}, runs=2, where="patient!=TCGA-AA-0001")
    assert len(genebraid.score(modules, {"c": BOTH}, tissue="tumour")["c"]) == 59


def test_where_takes_a_series_of_levels_and_refuses_none_or_a_mask():
    where = {"group": pd.Series(["normal"])}
    assert len(genebraid.score(MODULES, {"c": BOTH}, where=where)["c"]) == 20
    for where in {"group": []}, OUTCOMES["age"] > 50:
        with pytest.raises(InputError, match="where"):
            genebraid.score(MODULES, FRAME, where=where)
