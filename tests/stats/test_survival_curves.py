from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import hypergeom

from genebraid.stats.risk_sets import RiskSets
from genebraid.stats.survival_curves import kaplan_meier, log_rank, numbers_at_risk

DATA = Path(__file__).parent / "data"
PATIENTS, CURVES, TESTS = (
    pd.read_csv(DATA / f"survival_{name}.tsv", sep="\t")
    for name in ("patients", "curves", "log_rank")
)


@pytest.mark.parametrize("column", ["time", "tied_time"])
def test_curve_matches_survfit(column):
    time, event, group = PATIENTS[[column, "event", "group"]].to_numpy().T
    members, expected = group[:, None] == [1, 2, 3], CURVES[CURVES["column"] == column]
    curves = pd.DataFrame(kaplan_meier(time, event, members)._asdict())
    for name, values in curves[curves.pop("group") == 1].items():
        np.testing.assert_allclose(values, expected[name], atol=1e-10)
    at_risk = numbers_at_risk(time, members, expected["time"].to_numpy())
    assert list(at_risk[1]) == list(expected["at_risk"])


def test_a_curve_that_reaches_zero_has_no_interval_there():
    curve = kaplan_meier(np.array([1.0, 2.0]), np.array([True, True]), np.ones((2, 1), bool))
    assert list(curve.survival) == [0.5, 0]
    assert list(np.isnan(curve.low)) == list(np.isnan(curve.high)) == [False, True]


@pytest.mark.parametrize(("time", "strata", "chi2", "p"), TESTS.to_numpy().tolist())
def test_log_rank_matches_survdiff(time, strata, chi2, p):
    time, event, site, group = PATIENTS[[time, "event", "site", "group"]].to_numpy().T
    found = log_rank(RiskSets.of(time, event, site if strata else None), group)
    assert (found.chi2, found.df, found.plain_p) == pytest.approx((chi2, 3, p), abs=1e-9)
    assert p - 1e-9 <= found.p < 1.2 * p


def test_groups_that_are_never_at_risk_together_add_no_degree_of_freedom():
    time, groups = np.arange(9.0), np.array([0, 0, 0, 1, 2, 1, 2, 1, 2])
    assert log_rank(RiskSets.of(time, time > 2), groups).df == 1
    assert np.isnan(log_rank(RiskSets.of(time, time > 2, strata=groups), groups).p)


def test_a_small_group_with_a_few_events_too_many_has_about_its_exact_p():
    """Of 8 early events among 100 patients, 4 fall in a group of 10."""
    patient = np.arange(100)
    groups = (patient % 2 == 0) & (patient < 8) | (patient >= 94)
    found = log_rank(RiskSets.of(patient * 1.0, patient < 8), groups * 1)
    exact = hypergeom.sf(3, 100, 10, 8)
    assert found.plain_p < exact / 20
    assert exact / 2 < found.p < 3 * exact
