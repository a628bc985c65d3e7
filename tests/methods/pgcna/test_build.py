import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import genebraid
from genebraid.methods.pgcna import search, tiles
from genebraid.methods.pgcna.build import build_networks
from genebraid.methods.pgcna.profiles import RowsOnDisk, Scratch, profiles_of
from genebraid.methods.pgcna.recipes import Recipe
from genebraid.runtime.workers import Threads

pytestmark = pytest.mark.filterwarnings("ignore:All-NaN slice")


def dense_correlations(cohort, correlation):
    frame = cohort.to_frame().astype(float)
    frame = frame[(frame.isna().mean(axis=1) <= 0.2) & (frame.nunique(axis=1) > 1)]
    by_variance = frame.std(axis=1).astype("float32").sort_values(ascending=False, kind="stable")
    variant = by_variance.index[: round(0.8 * len(frame))]
    if correlation == "spearman":
        frame[:] = stats.rankdata(frame, axis=1, nan_policy="omit")
    filled = frame.T.fillna(frame.mean(axis=1)).T
    return pd.DataFrame(np.corrcoef(filled), frame.index, frame.index), variant


def dense_edges(cohorts, rule, min_cohorts, edges_per_gene, correlation, over):
    """The method as it is written, on whole matrices."""
    matrices, variant = zip(*(dense_correlations(c, correlation) for c in cohorts), strict=True)
    counts = pd.Series(np.concatenate(variant)).value_counts()
    genes = sorted(counts.index[counts >= min_cohorts])
    if over == "variant":
        matrices = [r.loc[own, own] for r, own in zip(matrices, variant, strict=True)]
    r = np.stack([matrix.reindex(index=genes, columns=genes) for matrix in matrices])
    freedom = np.array([len(cohort.samples) - 2 for cohort in cohorts])[:, None, None]
    t = np.abs(r) * np.sqrt(freedom / np.maximum(1 - r**2, 1e-300))
    p = np.nanmedian(2 * stats.t.sf(t, freedom), axis=0)
    m, r = np.isfinite(r).sum(axis=0), np.nanmedian(r, axis=0)
    score = r if rule == "highest" else r * m / (m + 1)
    score = np.where((p <= 0.05) & (r > 0) & ~np.eye(len(genes), dtype=bool), score, 0).round(12)
    best = np.argsort(-score, axis=1, kind="stable")[:, :10]
    circles = [{gene, *own[score[gene, own] > 0]} for gene, own in enumerate(best)]
    edges = {}
    for gene, row in enumerate(score):
        for partner in np.argsort(-row, kind="stable")[:edges_per_gene]:
            if row[partner] > 0:
                pair = tuple(sorted([genes[gene], genes[partner]]))
                weight = row[partner] ** 2 * len(circles[gene] & circles[partner]) / 11
                edges[pair] = r[gene, partner], m[gene, partner], weight
    return genes, edges


def awkward_cohorts(seed, sizes, genes):
    """Ties, gaps, unequal gene lists, constant, identical and sparse genes."""
    random = np.random.default_rng(seed)
    cohorts = genebraid.simulate(seed, genes=genes, samples=sizes, modules=4).cohorts
    for cohort in cohorts:
        values = cohort.values
        values[:] = values.round(1)
        values[random.random(values.shape) < 0.03] = np.nan
        values[0], values[1, ::3] = 1.5, np.nan
        values[3:9] = 3 * values[2]
        values[9:14] = 9 * (random.random(values[9:14].shape) < 0.15)
    return cohorts


def assert_equals_dense(
    cohorts, rule, min_cohorts, edges_per_gene=3, correlation="spearman", over="measured", also=()
):
    network, *_ = build_networks(
        [profiles_of(cohort, correlation, 0.8, over) for cohort in cohorts],
        Threads(2),
        [
            Recipe(edge_rule=rule, min_cohorts=min_cohorts, edges_per_gene=count)
            for count in (edges_per_gene, *also)
        ],
    )
    genes, edges = dense_edges(cohorts, rule, min_cohorts, edges_per_gene, correlation, over)
    found = network.edges.set_index(["source", "target"])
    assert list(network.genes) == genes
    assert list(found.index) == sorted(edges)
    expected = np.array([edges[pair] for pair in found.index]).reshape(-1, 3)
    np.testing.assert_allclose(found["correlation"], expected[:, 0], atol=1e-6)
    np.testing.assert_array_equal(found["cohorts"], expected[:, 1])
    np.testing.assert_allclose(found["weight"], expected[:, 2], atol=1e-6)


@pytest.mark.parametrize(("rule", "over"), [("supported", "measured"), ("highest", "variant")])
@pytest.mark.parametrize(
    "sizes", [(40,), (31, 60), (20, 45, 90), (12, 25, 60, 140), (9, 14, 20, 33, 50, 80, 200)]
)
def test_edges_equal_the_dense_method(rule, over, sizes):
    cohorts = awkward_cohorts(len(sizes), sizes, genes=1031)
    assert_equals_dense(cohorts, rule, math.ceil(len(sizes) / 3), over=over)


def test_pearson_edges_equal_the_dense_method():
    cohorts = genebraid.simulate(genes=400, samples=(30, 50, 70)).cohorts
    assert_equals_dense(cohorts, "supported", 1, correlation="pearson")


@given(
    seed=st.integers(0, 10**6),
    sizes=st.lists(st.integers(6, 40), min_size=1, max_size=6),
    genes=st.integers(40, 120),
    rule=st.sampled_from(["supported", "highest"]),
    over=st.sampled_from(["measured", "variant"]),
    edges_per_gene=st.integers(1, 10),
    also=st.lists(st.integers(1, 15), max_size=2),
)
def test_edges_of_any_small_study_equal_the_dense_method(
    seed, sizes, genes, rule, over, edges_per_gene, also
):
    cohorts = awkward_cohorts(seed, sizes, genes)
    assert_equals_dense(cohorts, rule, 1, edges_per_gene, over=over, also=also)


def test_edges_owe_nothing_to_panels_or_to_where_profiles_are_kept(study, tmp_path, monkeypatch):
    profiles = [profiles_of(cohort, "spearman", 0.8) for cohort in study.cohorts]
    (expected,) = build_networks(profiles, Threads(1), [Recipe()])
    monkeypatch.setattr("genebraid.methods.pgcna.search.panel_size", lambda *_: 1100)
    with Scratch(tmp_path) as scratch:
        on_disk = [own.on_disk(scratch) for own in profiles]
        (found,) = build_networks(on_disk, Threads(3), [Recipe()])
    pd.testing.assert_frame_equal(found.edges, expected.edges, check_exact=True)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("samples", [5, 6, 7, 50, 1001])
def test_critical_correlation_is_students(samples):
    t = stats.t.isf(0.025, samples - 2)
    assert tiles.critical_correlation(samples) == pytest.approx(
        t / np.hypot(t, (samples - 2) ** 0.5), 1e-9
    )


def test_panels_shrink_to_fit_the_memory(study):
    profiles = [profiles_of(cohort, "spearman", 0.8) for cohort in study.cohorts]
    size = search.panel_size(profiles, 100_000, 2, spare_bytes=1e7)
    assert size < search.panel_size(profiles, 100_000, 2, spare_bytes=1e10)
    assert size * search.bytes_per_gene(profiles) * search.panels_in_memory(2) <= 1e7


@pytest.mark.parametrize("start", [0, 2**31 - 8, 2**33])
def test_rows_are_found_beyond_two_gigabytes_of_scratch(start):
    class Offsets:
        def read_into(self, offset, out):
            out[:] = offset

    rows = RowsOnDisk(Offsets(), start, (2_000_000, 300), np.dtype(np.int64))
    first = np.int32(1_000_000)
    assert (rows[first : first + 2] == start + 1_000_000 * 300 * 8).all()
