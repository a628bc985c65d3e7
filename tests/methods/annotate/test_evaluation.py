from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

import genebraid
from genebraid.methods.annotate import dense
from genebraid.methods.annotate.baselines import leading_coordinates
from genebraid.methods.annotate.evaluation import WEIGHTINGS, scale_free_fit
from genebraid.methods.annotate.linkage import LINKAGES, linkage_cuts
from genebraid.methods.pgcna.build import network_genes
from genebraid.methods.pgcna.graph import Graph
from genebraid.methods.pgcna.profiles import profiles_of

QUICK = {"runs": 2, "baseline_runs": 1, "edges_per_gene": [3, 5]}


@pytest.fixture(scope="module")
def small():
    return genebraid.simulate(genes=300, samples=(90, 60), modules=4)


@pytest.fixture(scope="module")
def evaluation(small):
    return genebraid.evaluate(small.cohorts, gene_sets=small.gene_sets, threads=2, **QUICK)


@pytest.fixture
def correlations():
    return np.corrcoef(np.random.default_rng(0).normal(size=(70, 12))).astype(np.float32)


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(dense, "_BLOCK", 32)


@pytest.mark.parametrize("samples", [(30,), (30, 21), (30, 21, 40, 17)])
def test_the_unpruned_matrix_equals_medians_of_scipys_spearman(samples, small_blocks):
    cohorts = genebraid.simulate(genes=90, samples=samples, modules=3).cohorts
    cohorts = [own.changed("filled", values=np.nan_to_num(own.values)) for own in cohorts]
    profiles = [profiles_of(own, "spearman", 0.8) for own in cohorts]
    genes = network_genes(profiles, 1)
    layers = []
    for cohort, own in zip(cohorts, profiles, strict=True):
        both = stats.spearmanr(cohort.to_frame().loc[own.genes].T)
        frames = (pd.DataFrame(part, own.genes, own.genes) for part in both)
        layers.append([frame.reindex(index=genes, columns=genes) for frame in frames])
    r, p = np.ma.median(np.ma.masked_invalid(np.array(layers)), axis=0).filled(np.nan)
    found = dense.median_correlations(profiles, genes, 2)
    np.testing.assert_allclose(found, np.where(p <= 0.05, r, 0), atol=1e-5)
    assert (found == found.T).all()


def test_ipcc_and_row_distances_equal_numpy_and_scipy(correlations, small_blocks):
    distances = np.sqrt(dense.condensed(dense.row_products(correlations, 2)))
    np.testing.assert_allclose(distances, pdist(correlations), atol=1e-4)
    one_minus_r = 1 - correlations[np.triu_indices(70, 1)]
    np.testing.assert_allclose(dense.condensed(correlations) / 2, one_minus_r, atol=1e-6)
    expected = np.corrcoef(correlations)
    np.testing.assert_allclose(dense.row_correlations(correlations, 2), expected, atol=1e-5)


def test_leading_coordinates_keep_the_distances(correlations):
    rows, profiles = leading_coordinates(correlations, 0)
    np.testing.assert_allclose(pdist(rows), pdist(correlations), atol=1e-3)
    np.testing.assert_allclose(profiles @ profiles.T, correlations, atol=1e-3)


def test_a_weighted_graph_has_the_positive_edges_of_at_least_a_hundredth(correlations):
    source, target = np.triu_indices(70, 1)
    r = correlations[source, target]
    weight = 1 / (1 + np.exp(-20 * (r - 0.9)))
    kept = (r > 0) & (weight >= 0.01)
    expected = Graph.from_edges(70, source[kept], target[kept], weight[kept])
    found = dense.weighted_graph(correlations, WEIGHTINGS["sigmoid"]["sigmoid 0.9"])
    assert 0 < len(found.nodes) < 70
    assert list(found.nodes) == list(expected.nodes)
    assert list(found.starts) == list(expected.starts)
    assert sorted(found.neighbours) == sorted(expected.neighbours)
    np.testing.assert_allclose(found.strength, expected.strength, rtol=1e-4)


@pytest.mark.parametrize("linkage", LINKAGES)
def test_linkage_cuts_equal_r(linkage):
    table = pd.read_csv(Path(__file__).parent / "data/linkage.tsv", sep="\t")
    (labels,) = linkage_cuts(pdist(table[["x", "y", "z"]]), linkage, [7])
    assert list(pd.factorize(labels)[0] + 1) == list(table[linkage])


@pytest.mark.parametrize("linkage", LINKAGES)
@pytest.mark.parametrize("size", [2, 3, 200])
def test_every_cut_of_a_tree_equals_scipys(linkage, size):
    distances = pdist(np.random.default_rng(size).normal(size=(size, 10)))
    method = {"ward.D": "ward", "ward.D2": "ward", "mcquitty": "weighted"}.get(linkage, linkage)
    squares = linkage in ("ward.D", "centroid", "median")  # as scipy does, and R does not
    tree = hierarchy.linkage(np.sqrt(distances) if squares else distances, method)
    tree[:, 2] = np.arange(len(tree))
    for count, labels in enumerate(linkage_cuts(distances, linkage, range(1, size + 1)), 1):
        expected = hierarchy.fcluster(tree, size - count - 0.5, "distance")
        assert list(pd.factorize(labels)[0]) == list(pd.factorize(expected)[0])


def test_scale_free_fit_tells_a_power_law_from_its_opposite():
    degrees = np.repeat(np.arange(1.0, 11), (1e4 / np.arange(1, 11) ** 2).astype(int))
    assert scale_free_fit(degrees) == pytest.approx(1, abs=1e-3)
    assert scale_free_fit(11 - degrees) < -0.5
    assert np.isnan(scale_free_fit(np.ones(5)))


def test_every_approach_is_there_with_the_counts_of_the_paper(evaluation):
    summary = evaluation.summary.set_index(["method", "matrix"])
    assert list(summary.loc["louvain"].index) == [
        "EPG3", "EPG5", "all", "power 2", "power 6", "signed power 12",
        "sigmoid 0.1", "sigmoid 0.5", "sigmoid 0.9", "iPCC 1", "iPCC 2", "iPCC 3",
    ]  # fmt: skip
    assert len(summary) == 12 + 1 + 3 * (1 + 8)
    counts = evaluation.clusterings.groupby(["method", "matrix"])["modules"].agg(list)
    assert min(counts["louvain", "EPG3"]) == 4
    assert counts["k-means", "all"] == [3, 4, 5]
    assert counts["ward.D2", "1 - r"] == list(range(2, 15))
    assert summary["sces"]["louvain", "EPG3"] > 2 * summary["sces"]["single", "1 - r"]


def test_a_sparse_row_describes_the_network_that_modules_builds(small, evaluation):
    modules = genebraid.modules(small.cohorts, recipe="paper", normalize="auto", runs=2)
    row = evaluation.summary.iloc[0]
    assert row["edges"] == len(modules.edges)
    assert row["connected"] == len(modules.members) / len(modules.genes)
    sces = genebraid.enrich(modules, small.gene_sets).sces
    assert np.isclose(evaluation.clusterings["sces"][:2], sces).any()


def test_threads_and_cohort_order_change_nothing(small, evaluation):
    again = genebraid.evaluate(small.cohorts[::-1], gene_sets=small.gene_sets, threads=1, **QUICK)
    pd.testing.assert_frame_equal(again.clusterings, evaluation.clusterings, check_exact=True)


def test_baselines_that_do_not_fit_are_refused_and_can_be_left_out(small, tmp_path, cli):
    small.write(tmp_path)
    command = ["evaluate", *tmp_path.glob("cohorts/*.gz"), "-o", tmp_path / "out", "--runs", 2]
    command += ["--gene-sets", tmp_path / "gene_sets.gmt", "--memory", "500MB"]
    refused = cli(*command)
    assert refused.returncode == 2
    assert "--baseline none" in refused.stderr
    assert cli(*command, "--baseline", "none").returncode == 0
    table = pd.read_csv(tmp_path / "out/evaluation.tsv", sep="\t")
    assert list(table["matrix"]) == [*(f"EPG{n}" for n in range(3, 11)), "default"]


@pytest.mark.parametrize(
    ("option", "value"), [("baseline", "wgcna"), ("edges_per_gene", 0), ("baseline_runs", 0)]
)
def test_bad_options_are_named(small, option, value):
    with pytest.raises(genebraid.InputError, match=option.replace("_", "-")):
        genebraid.evaluate(small.cohorts, gene_sets=small.gene_sets, **{option: value})
