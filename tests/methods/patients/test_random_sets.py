import numpy as np
import pandas as pd
from scipy.stats import chisquare

from genebraid.methods.patients.random_sets import draw_genes, empirical_p, fit_random_sets
from genebraid.stats.cox import CoxModel
from genebraid.stats.risk_sets import RiskSets

GENES = pd.Index([f"G{i}" for i in range(200)])


def test_every_gene_and_sign_is_equally_likely():
    rows, signs = draw_genes(GENES, 2000, 10, seed=0)
    assert all(len(set(row)) == 10 for row in rows)
    assert chisquare(np.bincount((2 * rows + (signs > 0)).ravel())).pvalue > 0.001


def test_cohorts_share_a_draw_as_far_as_they_share_genes():
    some = GENES[::2]
    for rows, signs, own, own_signs in zip(
        *draw_genes(GENES, 20, 200, seed=1), *draw_genes(some, 20, 10, seed=1), strict=True
    ):
        shared = np.flatnonzero(rows % 2 == 0)[:10]
        assert list(GENES[rows[shared]]) == list(some[own])
        assert list(signs[shared]) == list(own_signs)


def test_the_module_counts_as_one_of_the_sets():
    random = np.array([[1, -3, 2, np.nan], [1, 1, 1, 1], [1, 1, 1, 1], [np.nan] * 4])
    p = empirical_p(np.array([-2, 5, np.nan, 1]), random)
    np.testing.assert_allclose(p, [3 / 4, 1 / 5, np.nan, np.nan])


def test_each_size_is_fitted_on_the_signed_sum_of_a_draws_first_genes():
    rng, sizes = np.random.default_rng(0), np.array([7, 0, 3, 7])
    z = rng.normal(size=(len(GENES), 500)).astype(np.float32)
    model = CoxModel(RiskSets.of(rng.random(500), rng.random(500) < 0.5), np.empty((500, 0)))
    found = fit_random_sets(model, GENES, z, sizes, draws=300, seed=2, threads=2)
    rows, signs = draw_genes(GENES, 300, 7, seed=2)
    for place, size in enumerate(sizes):
        fits = model.fit((z[rows] * signs[..., None])[:, :size].sum(axis=1))
        np.testing.assert_allclose(found[:, place], [fits.log_hr, fits.test_se], atol=1e-6)
