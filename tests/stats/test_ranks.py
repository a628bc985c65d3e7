import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import stats

from genebraid.stats.correlation import correlation_p
from genebraid.stats.fdr import benjamini_hochberg
from genebraid.stats.ranks import centred_ranks, standardised, unit_rows

TRICKY = st.sampled_from([0.0, -0.0, 1.0, -1.0, np.nan, np.inf, -np.inf]) | st.floats(width=32)


@given(arrays(np.float32, array_shapes(min_dims=2, max_dims=2, max_side=30), elements=TRICKY))
def test_ranks_are_scipys(values):
    expected = stats.rankdata(values, axis=1, nan_policy="omit")
    middle = (np.isfinite(expected).sum(axis=1, keepdims=True) + 1) / 2
    np.testing.assert_array_equal(centred_ranks(values), np.nan_to_num(2 * (expected - middle)))


@pytest.mark.parametrize("samples", [2**15, 2**15 + 1])
def test_the_widest_rows_do_not_overflow(samples):
    ranks = centred_ranks(np.arange(samples, dtype=np.float32)[None])
    np.testing.assert_array_equal(ranks[0], 2 * np.arange(samples) - samples + 1)


def test_spearman_and_its_p_are_scipys():
    values = np.random.default_rng(0).poisson(2, (6, 25)).astype(np.float32)
    unit, expected = unit_rows(centred_ranks(values)), stats.spearmanr(values, axis=1)
    np.testing.assert_allclose(unit @ unit.T, expected.statistic, atol=1e-12)
    np.testing.assert_allclose(correlation_p(unit @ unit.T, 25), expected.pvalue, atol=1e-12)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=40))
def test_fdr_is_scipys_and_skips_what_was_not_tested(p):
    adjusted = benjamini_hochberg(np.array([np.nan, *p]))
    assert np.isnan(adjusted[0])
    np.testing.assert_allclose(adjusted[1:], stats.false_discovery_control(p), atol=1e-300)


def test_z_scores_keep_their_gaps_and_a_constant_row_is_0():
    values = np.random.default_rng(0).normal(5, 2, size=(4, 7))
    values[1, 2:4], values[3] = np.nan, 0.1
    z, mean, deviation = standardised(values)
    np.testing.assert_allclose(z[:3], stats.zscore(values[:3], axis=1, ddof=1, nan_policy="omit"))
    np.testing.assert_allclose(mean, np.nanmean(values, axis=1))
    np.testing.assert_allclose(deviation, np.nanstd(values, axis=1, ddof=1), atol=1e-15)
    assert not z[3].any()
