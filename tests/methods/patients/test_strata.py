import numpy as np
import pandas as pd
import pytest
from patient_data import cohort_from, modules_from, planted
from scipy.cluster import hierarchy
from sklearn.metrics import adjusted_rand_score, silhouette_samples

import genebraid
from genebraid import InputError


def test_equals_scipy_and_scikit_learn():
    frame, modules, _ = planted(modules=8)
    strata = genebraid.stratify(modules, cohort_from(frame), groups=12)["cohort"]
    mevs = genebraid.score(modules, cohort_from(frame))["cohort"]
    table = strata.table.loc[mevs.index]
    expected = hierarchy.fcluster(hierarchy.linkage(mevs, "average", "correlation"), 12, "maxclust")
    assert adjusted_rand_score(table["stratum"], expected) == 1
    widths = silhouette_samples(mevs, expected, metric="correlation")
    np.testing.assert_allclose(table["silhouette"], widths, atol=1e-9)
    assert strata.profiles["samples"].is_monotonic_decreasing
    for tree, leaves in ((strata.sample_tree, strata.mevs), (strata.module_tree, strata.mevs.T)):
        assert hierarchy.leaves_list(tree.to_numpy()).tolist() == list(range(len(leaves)))
        again = hierarchy.linkage(leaves, "average", "correlation")
        np.testing.assert_allclose(hierarchy.cophenet(tree.to_numpy()), hierarchy.cophenet(again))


def test_planted_groups_are_found():
    frame, modules, _ = planted(samples=90, modules=6)
    group = np.repeat([0, 1, 2], [40, 30, 20])
    frame += 4 * (np.arange(60)[:, None] // 20 == group)
    strata = genebraid.stratify(modules, cohort_from(frame))["cohort"]
    assert strata.table["stratum"].sort_index().tolist() == [f"S{n + 1}" for n in group]


def test_scores_that_share_no_pattern_are_not_cut():
    frame, modules, _ = planted(modules=8)
    strata = genebraid.stratify(modules, cohort_from(frame))["cohort"]
    assert set(strata.table["stratum"]) == {"S1"}
    assert "no strata" in strata.headline()


@pytest.mark.parametrize("name", ["usable_memory", "_distances"])
def test_too_little_memory_is_explained(monkeypatch, name):
    def too_little(*given):
        if given:
            raise MemoryError
        return 1000

    monkeypatch.setattr(f"genebraid.methods.patients.strata.{name}", too_little)
    frame, modules, _ = planted()
    with pytest.raises(InputError, match=r"80 samples needs about .* GB.*--where"):
        genebraid.stratify(modules, cohort_from(frame))


def test_an_empty_sample_and_an_unmeasured_module_are_left_out():
    frame, modules, _ = planted(modules=5)
    frame["S0000"] = np.nan
    strata = genebraid.stratify(modules, cohort_from(frame.iloc[10:]))["cohort"]
    assert strata.mevs.shape == (79, 4)


def test_too_few_modules_or_samples_are_refused():
    frame, modules, _ = planted()
    with pytest.raises(InputError, match="takes 3 modules"):
        genebraid.stratify(modules_from({"M1": modules["M1"]}), cohort_from(frame))
    with pytest.raises(InputError, match="cannot form 80 groups"):
        genebraid.stratify(modules, cohort_from(frame), groups=80)


@pytest.mark.realdata
def test_basal_tumours_share_a_stratum(shared, breast_modules):
    cohort = shared / "data/cohorts/breast/GSE96058_SCANB"
    (strata,) = genebraid.stratify(
        breast_modules, f"{cohort}.tsv.gz", clinical=f"{cohort}.clinical.tsv", groups=3
    ).values()
    shares = pd.crosstab(strata.table["stratum"], strata.clinical["subtype"], normalize="columns")
    assert shares["Basal"].max() > 0.8
    assert shares.loc[shares["Basal"].idxmax(), "LumA"] < 0.2
