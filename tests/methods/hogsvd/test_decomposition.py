from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import genebraid
from genebraid.methods.hogsvd import decomposition
from genebraid.methods.hogsvd.components import Matrix
from genebraid.methods.hogsvd.mixture import heavy_mean
from genebraid.methods.hogsvd.vectors import varimax


def cohorts_of(genes, sizes, seed=0):
    random = np.random.default_rng(seed)
    names = [f"g{n:04}" for n in range(genes)]
    level = random.normal(8, 1, (genes, 1))
    return [
        genebraid.Cohort(
            name=f"c{number}",
            values=level + random.normal(size=(genes, size)),
            genes=pd.Index(names),
            samples=pd.Index([f"c{number}s{n:03}" for n in range(size)]),
            scale="log",
        )
        for number, size in enumerate(sizes)
    ]


def dense_s(cohorts):
    """Equation 2 of the paper, as printed."""
    e = [c.values.astype(float) @ c.values.astype(float).T for c in cohorts]
    inverse = [np.linalg.pinv(matrix, rcond=1e-12, hermitian=True) for matrix in e]
    pairs = combinations(range(len(e)), 2)
    return sum(e[t] @ inverse[r] + e[r] @ inverse[t] for t, r in pairs) / (len(e) * (len(e) - 1))


@pytest.mark.parametrize("largest_dense", [0, 500], ids=["arnoldi", "direct"])
@pytest.mark.parametrize(
    ("genes", "sizes"), [(120, [20, 31]), (150, [25, 40, 18, 30]), (60, [30, 80, 45])]
)
def test_the_paper_recipe_equals_the_dense_formula(genes, sizes, largest_dense, monkeypatch):
    monkeypatch.setattr(decomposition, "_LARGEST_DENSE", largest_dense)
    cohorts = cohorts_of(genes, sizes)
    tables = genebraid.modules(cohorts, method="hogsvd", recipe="paper").hogsvd
    values, vectors = np.linalg.eig(dense_s(cohorts))
    top = np.lexsort((-values.imag, -values.real))[:10]
    ours = tables["spectrum"]["eigenvalue"] + 1j * tables["spectrum"]["imaginary"]
    np.testing.assert_allclose(ours, values[top], rtol=1e-6)
    for column, place in zip(tables["loadings"].T.to_numpy(), top, strict=True):
        if values[place].imag == 0:
            assert abs(np.corrcoef(column, vectors[:, place].real)[0, 1]) > 1 - 1e-9


def test_a_complex_pair_becomes_two_axes_of_its_plane():
    cohorts = cohorts_of(40, [12, 15, 14], seed=1)
    parts = [Matrix(c.values, False).components("all") for c in cohorts]
    values, vectors = decomposition.eigenvectors(parts, 40)
    first = np.flatnonzero(values.imag > 1e-4)[0]
    plane = vectors[:, first : first + 2]
    np.testing.assert_allclose(plane.T @ plane, np.eye(2), atol=1e-8)
    image = dense_s(cohorts) @ plane
    np.testing.assert_allclose(plane @ (plane.T @ image), image, atol=1e-6)


@pytest.mark.parametrize("sizes", [[40, 55], [30, 45, 60, 24]])
def test_full_rank_factors_rebuild_each_matrix(sizes, tmp_path):
    cohorts = cohorts_of(24, sizes)
    genebraid.modules(cohorts, tmp_path, method="hogsvd", recipe="paper")
    tables = genebraid.load(tmp_path).modules.hogsvd
    assert len(tables["spectrum"]) == 24
    assert tables["spectrum"]["eigenvalue"].min() >= 1 - 1e-9
    np.testing.assert_allclose(np.linalg.norm(tables["v"], axis=0), 1)
    for cohort in cohorts:
        u, sigma = tables[f"u.{cohort.name}"], tables["sigma"][cohort.name]
        np.testing.assert_allclose(np.linalg.norm(u, axis=0), 1)
        np.testing.assert_allclose((u * sigma) @ tables["v"].T, cohort.values.T, atol=1e-8)


def test_a_repeated_sample_adds_no_component():
    values = cohorts_of(50, [10])[0].values
    assert len(Matrix(values[:, [*range(10), 3]], False).components("all").variances) == 10


@given(st.integers(0, 1000), st.integers(2, 5))
def test_varimax_unmixes_blocks(seed, count):
    blocks = np.kron(np.eye(count), np.ones((10, 1)))
    blocks = np.vstack([blocks, np.zeros((100, count))]) / np.sqrt(10)
    mixed = blocks @ np.random.default_rng(seed).normal(size=(count, count))
    np.testing.assert_allclose(np.abs(varimax(mixed).T @ blocks).max(axis=0), 1, atol=1e-6)


@pytest.mark.parametrize(("share", "shift"), [(0.05, 8), (0.2, -3), (0.1, 0)])
def test_the_mixture_agrees_with_scikit_learn(share, shift):
    from sklearn.mixture import GaussianMixture

    random = np.random.default_rng(0)
    x = np.where(
        random.random(2000) < share, random.normal(shift, 3, 2000), random.normal(1, 1, 2000)
    )
    fit = GaussianMixture(2, tol=1e-10, max_iter=2000, random_state=0).fit(x[:, None])
    assert 1e3 * heavy_mean(x / 1e3) == pytest.approx(
        fit.means_[fit.weights_.argmax(), 0], abs=2e-3
    )


@pytest.mark.parametrize("centre", [True, False])
@pytest.mark.parametrize("genes", [8, 20, 1100])
def test_the_components_of_some_samples_are_those_of_their_own_matrix(centre, genes):
    random = np.random.default_rng(0)
    values, samples = (
        random.normal(8, 1, (genes, 30)).astype(np.float32),
        random.permutation(30)[:14],
    )
    directions, variances = Matrix(values, centre).components("all", samples)
    own = values[:, samples].astype(float)
    expected = np.cov(own, bias=True) if centre else own @ own.T
    np.testing.assert_allclose(directions.T * variances @ directions, expected, atol=1e-8)
    np.testing.assert_allclose(directions @ directions.T, np.eye(len(variances)), atol=1e-8)
