from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import genebraid
from genebraid import InputError
from genebraid.stats.coherence_change import connectivity, relabellings


def cohort(reference, level, sizes=(30, 30), genes=12, seed=0, name="a"):
    """A module for each pair of correlations in the two groups."""
    rng = np.random.default_rng(seed)
    r = np.repeat(np.column_stack([reference, level]), sizes, axis=1)[:, None]
    shared, own = (rng.normal(size=(len(r), rows, sum(sizes))) for rows in (1, genes))
    values = (np.sqrt(r) * shared + np.sqrt(1 - r) * own).reshape(-1, sum(sizes)) + 8
    samples = [f"{name}{n:03}" for n in range(sum(sizes))]
    known = {"group": np.repeat(["normal", "tumour"], sizes), "pair": np.r_[: sizes[0], : sizes[1]]}
    names = [f"G{n:05}" for n in range(len(values))]
    modules = {f"M{m + 1}": names[m * genes : (m + 1) * genes] for m in range(len(r))}
    clinical = pd.DataFrame(known, samples)
    return modules, genebraid.Cohort(
        name=name, values=values, genes=names, samples=samples, scale="log", clinical=clinical
    )


def test_connectivity_is_scipys_under_every_labelling_with_ties():
    rng = np.random.default_rng(0)
    scores = (rng.normal(size=(6, 31)) + rng.normal(size=31)).round().astype(np.float32)
    labels = relabellings(np.arange(31) < 12, None, 300, rng)
    found = connectivity(scores, labels)
    for row in 0, 1, 300:
        for group in 0, 1:
            r = stats.spearmanr(scores[:, labels[row] == group], axis=1).statistic
            np.testing.assert_allclose(found[group, :, row], (r.sum(axis=1) - 1) / 5, atol=1e-5)


def test_paired_labels_are_swapped_within_pairs():
    labels = relabellings(np.arange(20) < 10, np.arange(20) % 10, 50, np.random.default_rng(0))
    assert (labels[:, :10] != labels[:, 10:]).all()
    assert len(np.unique(labels, axis=0)) > 45


@pytest.mark.parametrize("paired", [None, "pair"])
def test_planted_gains_and_losses_are_found_and_shifts_are_not(paired):
    modules, data = cohort([0, 0.6, 0.5, 0.5, 0], [0.6, 0, 0.5, 0.5, 0])
    data.values[24:36, 30:] = 3 * data.values[24:36, 30:] - 11
    found = genebraid.rewire(modules, data, reference="normal", paired=paired)
    table = found.modules.set_index("module").loc[list(modules)]
    assert list(np.sign(table["change"]) * (table["fdr"] < 0.05)) == [1, -1, 0, 0, 0]
    r = stats.spearmanr(data.values[:12, 30:], axis=1).statistic
    assert table.at["M1", "coherence_level"] == pytest.approx((r.sum() - 12) / 132, abs=1e-5)
    assert set(found.genes["module"][:15]) == {"M1", "M2"}


def test_modules_found_in_one_group_do_not_seem_lost_in_the_other(tmp_path):
    _, data = cohort([0.03] * 5, [0.03] * 5, genes=300)
    options = {"recipe": "paper", "runs": 2, "normalize": "none", "where": "group=tumour"}
    modules = genebraid.modules(data, tmp_path, **options)
    unaware = genebraid.rewire(dict(modules), data, reference="normal").modules
    assert (unaware["fdr"] < 0.05).mean() > 0.5
    told = genebraid.rewire(dict(modules), data, reference="normal", found_in="tumour")
    assert told.modules["fdr"].min() > 0.05
    format_1 = replace(modules, samples=None)
    parts = genebraid.neighbourhoods(modules, runs=1).modules
    for source in tmp_path, format_1, parts:
        assert genebraid.rewire(source, data, reference="normal").modules["fdr"].min() > 0.05
    assert (tmp_path / "rewiring/a/modules.tsv").exists()


def test_the_samples_that_gave_the_modules_are_known_under_other_names(tmp_path):
    _, data = cohort([0.03] * 5, [0.03] * 5, genes=300)
    data.to_frame().iloc[:, 30:].add_prefix("old_").to_csv(tmp_path / "old.tsv", sep="\t")
    modules = genebraid.modules(tmp_path / "old.tsv", tmp_path / "out", recipe="paper", runs=2)
    unaware = genebraid.rewire(dict(modules), data, reference="normal").modules
    assert (unaware["fdr"] < 0.05).mean() > 0.5
    aware = genebraid.rewire(tmp_path / "out", data, reference="normal").modules
    assert aware["fdr"].min() > 0.05


def test_a_level_may_be_true_or_false():
    modules, data = cohort([0.5], [0.5])
    data.clinical["treated"] = data.clinical["group"] == "tumour"
    assert genebraid.rewire(modules, data, group="treated", reference=False).level == "True"


def test_too_few_samples_are_refused():
    modules, data = cohort([0.5], [0.5], (4, 30))
    with pytest.raises(InputError, match="4 usable samples"):
        genebraid.rewire(modules, data, reference="normal")


@pytest.mark.realdata
def test_tumours_are_rewired_against_normal_tissue_and_not_against_each_other(shared, tmp_path):
    files = shared / "data/tcga/KIRC.pairs.log2.tsv.gz", shared / "data/tcga/KIRC.pairs.samples.tsv"
    genebraid.modules(files[0], tmp_path, samples=files[1], where="group=tumour", runs=5)
    found = genebraid.rewire(tmp_path, files[0], reference="normal", paired="patient")
    assert (found.modules["fdr"] < 0.05).sum() >= 5
    tumours = pd.read_csv(files[1], sep="\t").query("group == 'tumour'")
    halves = tumours.assign(half=np.random.default_rng(0).permutation(len(tumours)) % 2)
    found = genebraid.rewire(tmp_path, files[0], samples=halves, group="half", reference=0)
    assert found.modules["fdr"].min() > 0.05
