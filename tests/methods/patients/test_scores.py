from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from patient_data import cohort_from, modules_from, planted
from scipy import stats

import genebraid
from genebraid import InputError
from genebraid.methods.patients.scores import found_members, module_expression, representatives

DATA = Path(__file__).parent / "data"


def z(frame):
    return frame.sub(frame.mean(axis=1), axis=0).div(frame.std(axis=1), axis=0)


def test_worked_example():
    # z-scores: A -1 0 1; B 1 -1 0; C -1 1 0, which counts against the module.
    frame = pd.DataFrame([[1, 2, 3], [14, 10, 12], [5, 11, 8]], list("ABC"), list("xyz"))
    modules = modules_from({"M1": {"A": 3, "B": 2, "C": -1}})
    assert module_expression(modules, cohort_from(frame))["M1"].tolist() == [1, -2, 1]


def test_the_top_25_are_taken_among_measured_genes():
    frame, modules, _ = planted(modules=1, size=40)
    frame = frame.drop("G0000")
    frame.loc["G0001"] = 7.1
    frame.loc["G0002", frame.columns[:30]] = np.nan
    scores = genebraid.score(modules, cohort_from(frame)).cohorts["cohort"]
    np.testing.assert_allclose(scores.mevs["M1"], z(frame.loc["G0003":"G0027"]).sum(), atol=1e-4)
    assert scores.found.loc[0, ["size", "found", "used", "top_found"]].tolist() == [
        40,
        37,
        25,
        0.88,
    ]


def test_equal_weights_use_every_gene_whatever_its_name():
    frame, _, _ = planted(modules=1, size=100)
    mevs = module_expression(modules_from({"set": list(frame.index)}), cohort_from(frame))
    np.testing.assert_allclose(mevs["set"], 25 * z(frame).mean(), atol=1e-4)


@given(st.lists(st.sampled_from([-2.0, 0.0, 1.0, 2.0, 3.0]), min_size=1, max_size=60))
def test_weights_fill_25_places_and_follow_merit(weights):
    frame, _, _ = planted(samples=5, modules=1, size=len(weights))
    given_weights = pd.Series(weights, frame.index)
    genes = representatives(
        found_members(modules_from({"M": dict(given_weights)}), cohort_from(frame))
    )
    share = genes.set_index("gene")["weight"].abs().reindex(frame.index, fill_value=0)
    assert share.sum() == pytest.approx(min(25, len(weights)))
    by_merit = share.groupby(given_weights.abs())
    assert (by_merit.nunique() == 1).all()
    assert by_merit.first().is_monotonic_increasing


def test_a_missing_value_counts_as_the_samples_other_genes():
    frame, modules, _ = planted(modules=1)
    frame.iloc[:5, 0] = frame.iloc[:6, 1] = np.nan
    mevs = module_expression(modules, cohort_from(frame))["M1"]
    assert mevs.iloc[0] == pytest.approx(10 * z(frame).iloc[:, 0].mean(), abs=1e-4)
    assert mevs.isna().tolist() == [False, True] + [False] * 78


def test_a_module_that_is_barely_measured_has_no_score(capsys):
    frame, modules, _ = planted(modules=2)
    scores = genebraid.score(modules, cohort_from(frame.iloc[8:])).cohorts["cohort"]
    assert scores.mevs.notna().all().tolist() == [False, True]
    assert scores.found["found"].tolist() == [2, 10]
    assert "too few genes are measured to score 1 of the modules (M1)" in capsys.readouterr().err


def test_other_identifiers_and_lone_samples_are_refused():
    frame, modules, _ = planted()
    with pytest.raises(InputError, match=r"G0000.*ENSG0000"):
        module_expression(modules, cohort_from(frame.add_prefix("ENS", axis=0)))
    with pytest.raises(InputError, match="--reference"):
        genebraid.score(modules, cohort_from(frame.iloc[:, :1]))


def test_eigengenes_kme_and_z_scores_equal_r():
    frame, samples, kme = (
        pd.read_csv(DATA / f"wgcna_{name}.tsv", sep="\t", index_col=0)
        for name in ("expression", "samples", "kme")
    )
    modules = modules_from({"a": list(frame.index[:34]), "b": list(frame.index[34:])})
    scores = genebraid.score(modules, cohort_from(frame)).cohorts["cohort"]
    np.testing.assert_allclose(scores.eigengenes, samples[["MEa", "MEb"]], atol=1e-6)
    np.testing.assert_allclose(scores.mevs["b"], samples["mev_b"], atol=1e-5)
    np.testing.assert_allclose(scores.kme[["kme_a", "kme_b"]], kme.round(4), atol=2e-6)
    np.testing.assert_allclose(scores.kme["kme"], [*kme["kMEa"][:34], *kme["kMEb"][34:]], atol=2e-6)
    assert scores.found["variance_explained"][1] == pytest.approx((kme["kMEb"][34:] ** 2).mean())


def test_the_eigengene_follows_signed_weights():
    frame, _, activity = planted(modules=1)
    frame.iloc[:8] = 20 - frame.iloc[:8]
    modules = modules_from({"M1": dict(zip(frame.index, [-1] * 8 + [1] * 2, strict=True))})
    scores = genebraid.score(modules, cohort_from(frame)).cohorts["cohort"]
    assert scores.eigengenes["M1"].corr(activity["M1"]) > 0.9
    assert scores.mevs["M1"].corr(activity["M1"]) > 0.9


def test_module_correlation_is_the_median_or_zero(study, study_modules):
    scores = genebraid.score(study_modules, study.cohorts)
    columns = scores.correlation.columns[:8]
    rho, p = np.median([stats.spearmanr(mevs[columns]) for mevs in scores.mevs.values()], axis=0)
    assert 8 < (p <= 0.05).sum() < 64
    np.testing.assert_allclose(
        scores.correlation.loc[columns, columns], rho * (p <= 0.05), atol=1e-9
    )
