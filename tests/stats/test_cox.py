from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genebraid.prepare.covariates import design_matrix
from genebraid.stats import cox
from genebraid.stats.cox import CoxModel
from genebraid.stats.risk_sets import RiskSets

DATA = Path(__file__).parent / "data"
PATIENTS = pd.read_csv(DATA / "survival_patients.tsv", sep="\t")
R_FITS = pd.read_csv(DATA / "survival_cox.tsv", sep="\t").groupby(["time", "covariates", "strata"])


def fit(features, time, event, covariates=None, strata=None, threads=1):
    covariates = np.empty((len(time), 0)) if covariates is None else covariates
    model = CoxModel(RiskSets.of(time, event, strata), covariates)
    return model.fit(np.array(features, dtype=float), threads)


@pytest.mark.parametrize(("time", "covariates", "strata"), list(R_FITS.groups))
def test_matches_coxph_and_cox_zph(time, covariates, strata):
    expected = R_FITS.get_group((time, covariates, strata))
    names = [] if covariates == "1" else covariates.split("+")
    sites = PATIENTS["site"].to_numpy() if strata else None
    risk_sets = RiskSets.of(PATIENTS[time].to_numpy(), PATIENTS["event"].to_numpy(), sites)
    model = CoxModel(risk_sets, design_matrix(PATIENTS, names, "test").to_numpy())
    features = PATIENTS[expected["feature"]].to_numpy(float).T
    fits = model.fit(features, 1)
    np.testing.assert_allclose(model.drift(features) ** 2, expected["ph_chi2"], rtol=0, atol=1e-6)
    for column in ("log_hr", "se", "chi2", "patients", "events"):
        np.testing.assert_allclose(getattr(fits, column), expected[column], rtol=0, atol=1e-7)


def test_what_cannot_be_estimated_has_a_status_and_no_number():
    rng = np.random.default_rng(0)
    time, event = np.arange(40.0), np.arange(40) % 4 > 0
    age = rng.normal(size=40)
    cases = [
        (rng.normal(size=40), cox.OK),
        (np.full(40, 0.1), cox.CONSTANT),
        (np.full(40, np.nan), cox.NO_EVENTS),
        (np.where(event, np.nan, age), cox.NO_EVENTS),
        (-time, cox.SEPARATION),
        (np.exp(time / 2), cox.SEPARATION),
        (time < 10, cox.SEPARATION),
        (~event, cox.SEPARATION),
        (1e4 * (time == 36) + rng.normal(size=40) + time / 10, cox.UNSTABLE),
        (time == 0, cox.NO_INFORMATION),
        (3 * age + 1, cox.NO_INFORMATION),
    ]
    features, statuses = zip(*cases, strict=True)
    fits = fit(features, time, event, age[:, None])
    assert tuple(fits.status) == statuses
    assert np.isnan([fits.log_hr[1:], fits.se[1:], fits.chi2[1:]]).all()


@given(st.integers(0, 10**6), st.integers(3, 12), st.integers(1, 6))
def test_overfitted_models_give_a_status_or_finite_numbers(seed, n, terms):
    rng = np.random.default_rng(seed)
    features = np.where(rng.random((10, n)) < 0.1, np.nan, rng.lognormal(0, 3, (10, n)))
    time, event = rng.integers(0, 9, n).astype(float), rng.random(n) < 0.6
    fits = fit(features, time, event, rng.normal(size=(n, terms)), rng.integers(2, size=n))
    assert (np.isfinite([fits.log_hr, fits.se, fits.chi2]) == (fits.status == cox.OK)).all()


def test_no_features():
    assert len(fit(np.empty((0, 5)), np.arange(5.0), np.ones(5, bool)).status) == 0


def test_threads_do_not_change_a_bit():
    rng = np.random.default_rng(1)
    data = rng.normal(size=(900, 200)), rng.exponential(size=200), rng.random(200) < 0.5
    np.testing.assert_array_equal(fit(*data).log_hr, fit(*data, threads=3).log_hr)


def efron_likelihood(b, x, time, event):
    total = 0.0
    for t in np.unique(time[event]):
        dying = event & (time == t)
        shares = np.arange(dying.sum()) / dying.sum()
        risk = np.exp(b * x)
        total += b * x[dying].sum()
        total -= np.log(risk[time >= t].sum() - shares * risk[dying].sum()).sum()
    return total


@given(st.integers(0, 10**6), st.integers(2, 14))
def test_tiny_tied_data_gets_the_maximum_or_provably_has_none(seed, n):
    rng = np.random.default_rng(seed)
    time, event = rng.integers(0, 5, n).astype(float), rng.random(n) < 0.6
    features = rng.integers(0, 3, (8, n)) * (rng.random((8, n)) < 0.6)
    fits = fit(features, time, event)
    for x, b, se, status in zip(features, fits.log_hr, fits.se, fits.status, strict=True):
        gaps = (x[:, None] - x)[event[:, None] & (time[:, None] <= time)]
        assert (status in (cox.OK, cox.UNSTABLE)) == ((gaps > 0).any() and (gaps < 0).any())
        if status == cox.OK:
            z = (x - x.mean()) / x.std(ddof=1)
            below, top, above = (efron_likelihood(b + h, z, time, event) for h in (-1e-3, 0, 1e-3))
            assert top > max(below, above)
            assert (2 * top - below - above) / 1e-6 == pytest.approx(se**-2, rel=1e-4)


def test_an_effect_that_wears_off_drifts_down():
    rng = np.random.default_rng(0)
    x = rng.normal(size=400)
    early = rng.exponential(np.exp(-x))
    time = np.where(early < 0.5, early, 0.5 + rng.exponential(size=400))
    assert CoxModel(RiskSets.of(time, time > 0), np.empty((400, 0))).drift(x[None]) < -4


def test_many_covariates_inflate_chi2_and_not_the_test():
    rng = np.random.default_rng(0)
    outcome = rng.exponential(size=80), rng.random(80) < 0.5
    fits = fit(rng.normal(size=(6000, 80)), *outcome, rng.normal(size=(80, 10)))
    assert fits.chi2.mean() > 1.2
    assert np.mean((fits.log_hr / fits.test_se) ** 2) == pytest.approx(1, abs=0.1)


def test_the_score_has_its_stated_moments_over_all_shuffles():
    shuffles = np.array(list(permutations([0, 1, 1.5, 2, 4, 9, 30])))
    fits = fit(shuffles, np.arange(7.0), np.array([1, 0, 1, 0, 0, 0, 0], bool))
    moments = [np.mean(fits.score**power) for power in (1, 2, 3)]
    assert moments == pytest.approx([0, 1, fits.skew[0]], abs=1e-9)


def test_an_outlier_who_leaves_before_any_event_gives_no_astronomic_ratio():
    rng = np.random.default_rng(0)
    time = np.arange(40.0)
    x = rng.normal(size=40) - time / 10
    x[0] = 2000
    assert fit([x], time, time > 0).status[0] == cox.SEPARATION
