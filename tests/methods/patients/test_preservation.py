from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from patient_data import cohort_from, module_with, modules_from, planted
from scipy import stats

import genebraid
from genebraid import InputError
from genebraid.methods.patients.preservation import Templates
from genebraid.reporting.tables import gather_tables
from genebraid.stats.ranks import unit_rows


def preserve(modules, frame, **options):
    result = genebraid.preserve(modules, cohort_from(frame), **{"permutations": 200} | options)
    return result["cohort"].table.set_index("module")


def test_statistics_equal_those_of_the_dense_matrix():
    frame, _, _ = planted(modules=2, size=20, background=200)
    frame = frame.round(1)
    random = np.random.default_rng(0)
    weights = {
        "signed": pd.Series(random.normal(size=25), frame.index[:25]),
        "overlapping": pd.Series(np.linspace(1, 2, 12), frame.index[18:30]),
    }
    table = preserve(modules_from({k: dict(w) for k, w in weights.items()}, frame.index), frame)
    whole = frame.T.corr("spearman")
    for name, weight in weights.items():
        signs = np.outer(np.sign(weight), np.sign(weight))
        degree = (whole.loc[weight.index, weight.index] * signs).sum() - 1
        expected = [degree.mean() / (len(weight) - 1), degree.corr(weight.abs())]
        assert table.loc[name, ["density", "connectivity"]].tolist() == pytest.approx(
            expected, abs=1e-5
        )
    draws = (random.choice(240, 12, replace=False) for _ in range(2000))
    null = [(whole.to_numpy()[np.ix_(rows, rows)].sum() - 12) / 132 for rows in draws]
    z = (table.loc["overlapping", "density"] - np.mean(null)) / np.std(null)
    assert table.loc["overlapping", "z_density"] == pytest.approx(z, rel=0.15)


def test_modules_laid_over_one_list_each_get_their_own_statistics():
    rng = np.random.default_rng(0)
    unit = unit_rows(rng.normal(size=(50, 21)) + rng.normal(size=21)).astype(np.float32)
    sizes = [5, 5, 6, 9, 9, 14, 20]
    modules = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
    weight = rng.random(sum(sizes))
    weight[[12, 30, 66]] *= -1
    lists = np.array([rng.permutation(50)[:20] for _ in range(3)])
    templates = Templates.of(pd.DataFrame({"weight": weight, "learnt": False}), modules)
    for genes, found in zip(lists, templates.statistics(unit, lists), strict=True):
        for own, statistics in zip(modules, found.T, strict=True):
            signed = unit[genes[: len(own)]] * np.sign(weight[own, None])
            degree = np.corrcoef(signed).sum(axis=1) - 1
            expected = degree.mean() / (len(own) - 1), np.corrcoef(degree, abs(weight[own]))[0, 1]
            np.testing.assert_allclose(statistics, expected, atol=1e-5)


def test_a_broken_module_is_told_from_whole_ones():
    frame, modules, _ = planted(size=40, background=600, seed=1)
    frame.iloc[40:80] = np.random.default_rng(0).permuted(frame.iloc[40:80], axis=1)
    table = preserve(modules, frame.drop(frame.index[120:159]))
    assert table["preservation"].tolist() == ["strong", "none", "strong", "untested"]
    assert table["found"].tolist() == [40, 40, 40, 1]
    assert table.loc["M1", "p"] == 1 / 201


def test_one_imported_signature_is_tested_against_all_genes():
    frame, modules, _ = planted(background=400)
    row = preserve(modules_from({"set": modules["M1"]}), frame).loc["set"]
    assert np.isnan(row["connectivity"])
    assert row["z"] == row["z_density"] > 10


def test_p_is_uniform_for_random_modules():
    frame, _, _ = planted(samples=40, size=100, background=600)
    random = np.random.default_rng(3)
    sets = {
        f"R{n}": {gene: random.exponential() for gene in random.choice(frame.index, size, False)}
        for n, size in enumerate(random.integers(6, 60, 200))
    }
    table = preserve(modules_from(sets, frame.index), frame, permutations=500)
    for column in ("p", "p_density", "p_connectivity"):
        assert stats.kstest(table[column], "uniform").pvalue > 0.01


def test_threads_do_not_matter_and_the_seed_does():
    frame, modules, _ = planted(background=200)
    one, many = (preserve(modules, frame, threads=threads) for threads in (1, 3))
    pd.testing.assert_frame_equal(one, many, check_exact=True)
    assert (preserve(modules, frame, seed=1)["z"] != one["z"]).all()


def test_a_discovery_cohort_is_no_validation(study, study_modules):
    first = study.cohorts[0]
    cohorts = [first, replace(first, name="other")]
    found = [genebraid.preserve(study_modules, own, permutations=20)[own.name] for own in cohorts]
    assert ["no validation" in own.headline() for own in found] == [True, False]


def test_too_few_samples_or_permutations_are_refused():
    frame, modules, _ = planted(background=200)
    with pytest.raises(InputError, match="At least 8"):
        preserve(modules, frame.iloc[:, :5])
    with pytest.raises(InputError, match="--permutations"):
        preserve(modules, frame, permutations=3)


@pytest.mark.realdata
def test_stromal_and_immune_modules_hold_in_colon_cancer(shared, breast_modules):
    cohort = shared / "data/cohorts/colorectal/CPTAC2_colon.tsv.gz"
    (result,) = genebraid.preserve(breast_modules, cohort, permutations=100).values()
    table = result.table.set_index("module")
    luminal = module_with(breast_modules, "ESR1", "GATA3", "FOXA1", "XBP1", "MLPH", "CA12")
    for markers in (["COL1A2", "COL3A1", "COL5A2", "LUM"], ["CD2", "CD3D", "PTPRC", "LCK"]):
        shared_module = table.loc[module_with(breast_modules, *markers)]
        assert shared_module["preservation"] == "strong"
        assert shared_module["density"] > 3 * table.loc[luminal, "density"]


@pytest.mark.parametrize("renamed", [False, True])
@pytest.mark.parametrize(("shared", "expected"), [(0, (False, 0)), (60, (False, 60))])
def test_samples_that_gave_the_modules_are_left_out(study, tmp_path, renamed, shared, expected):
    frame = max(study.cohorts, key=lambda own: len(own.samples)).to_frame()
    frame.columns = [f"TCGA-AA-{n:04}-01" for n in range(frame.shape[1])]
    frame.iloc[:, :60].to_csv(tmp_path / "first.tsv", sep="\t")
    other = frame.iloc[:, 60 - shared :]
    other = other.set_axis(range(other.shape[1]), axis=1).add_prefix("x") if renamed else other
    # Names suffice where the cohort was an object; renamed samples need its file.
    first = tmp_path / "first.tsv" if renamed else {"first": frame.iloc[:, :60]}
    modules = genebraid.modules(first, tmp_path / "out")
    source = tmp_path / "out" if renamed else modules
    found = genebraid.preserve(source, {"other": other}, permutations=20)["other"]
    assert (found.circular, found.left_out) == expected
    assert found.samples == frame.shape[1] - 60


def test_a_renamed_copy_is_no_validation_in_the_report(study, tmp_path):
    frame = study.cohorts[0].to_frame()
    frame.to_csv(tmp_path / "first.tsv", sep="\t")
    genebraid.modules(tmp_path / "first.tsv", tmp_path / "out")
    copy = {"copy": frame.iloc[:, 5:].add_prefix("x")}
    assert genebraid.preserve(tmp_path / "out", copy, permutations=20)["copy"].circular
    tables = gather_tables(genebraid.load(tmp_path / "out"), {})
    assert tables["preservation"]["circular"].all()
    assert "preserved" not in tables["modules"]
