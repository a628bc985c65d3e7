import numpy as np
import pytest

from genebraid.stats.partial_likelihood import derivatives, expected_events
from genebraid.stats.risk_sets import RiskSets

PATIENTS = 30


def tied_outcomes(rng):
    time, strata = rng.integers(12, size=PATIENTS), rng.integers(2, size=PATIENTS)
    sets = RiskSets.of(time, rng.random(PATIENTS) < 0.6, strata)
    return sets, strata[sets.order]


def each_event(sets, strata, present):
    """The patient, and the share with which everyone is at risk for that event."""
    for patient in np.flatnonzero(sets.event & present):
        at_risk = present & (strata == strata[patient]) & (sets.time >= sets.time[patient])
        tied = at_risk & sets.event & (sets.time == sets.time[patient])
        yield patient, at_risk - tied * tied[patient + 1 :].sum() / tied.sum()


@pytest.mark.parametrize(("covariates", "size"), [(0, 1), (3, 1), (0, 40)])
def test_derivatives_are_those_of_the_definition(covariates, size):
    rng = np.random.default_rng(covariates)
    sets, strata = tied_outcomes(rng)
    z, features = rng.normal(size=(PATIENTS, covariates)), rng.normal(size=(200, PATIENTS))
    features[rng.random(features.shape) < 0.1] = np.nan
    rows = rng.permutation(200)[:150]
    coefficients = size * rng.normal(size=(covariates + 1, 150))
    weights = rng.random((200, 12))[:, sets.time]
    plain = derivatives(sets, z, features, rows, coefficients)
    weighed = derivatives(sets, z, features, rows, coefficients, weights)
    for place, row in enumerate(rows):
        terms = np.column_stack([z, np.nan_to_num(features[row])])
        score = terms @ coefficients[:, place]
        likelihood = gradient = information = 0
        for patient, share in each_event(sets, strata, ~np.isnan(features[row])):
            risk = share * np.exp(score)
            likelihood += score[patient] - np.log(risk.sum())
            mean = risk @ terms / risk.sum()
            spread = (terms - mean).T * risk @ (terms - mean) / risk.sum()
            gradient += weights[row, patient] * (terms[patient] - mean)
            information += weights[row, patient] * spread
        assert plain.likelihood[place] == pytest.approx(likelihood, rel=1e-13, abs=1e-12)
        np.testing.assert_allclose(weighed.gradient[:, place], gradient, rtol=0, atol=1e-12)
        np.testing.assert_allclose(weighed.information[..., place], information, rtol=0, atol=1e-12)


@pytest.mark.parametrize("coefficient", [-1e300, -800, 800, 1e12, np.inf, np.nan])
def test_risks_out_of_range_give_no_finite_information(coefficient):
    sets, ones = RiskSets.of(np.arange(3.0), np.ones(3, bool)), np.ones((40, 3))
    found = derivatives(
        sets, np.empty((3, 0)), ones, np.arange(40), np.full((1, 40), coefficient * 1.0)
    )
    assert not np.isfinite(found.information).any()


def test_expected_events_are_each_patients_shares_of_the_events():
    rng = np.random.default_rng(0)
    (sets, strata), risk = tied_outcomes(rng), rng.lognormal(size=PATIENTS)
    events = each_event(sets, strata, np.ones(PATIENTS, bool))
    expected = sum(share * risk / (share @ risk) for _, share in events)
    np.testing.assert_allclose(expected_events(sets, risk), expected, rtol=1e-12)
