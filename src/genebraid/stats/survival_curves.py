"""Kaplan-Meier curves, and the log-rank test between them."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, kl_div

from genebraid.core.arrays import Flags, Floats, Integers
from genebraid.stats.meta_analysis import Z_95
from genebraid.stats.risk_sets import RiskSets

_NO_VARIANCE = 1e-10


class Curve(NamedTuple):
    """For each group in turn, an entry per distinct time of its own, rising.

    The interval is NaN once `survival` is 0.
    """

    group: Integers
    time: Floats
    at_risk: Integers
    events: Integers
    censored: Integers
    survival: Floats
    low: Floats
    high: Floats


def kaplan_meier(time: Floats, event: Flags, members: Flags) -> Curve:
    """Of `members` (patients x groups), with Greenwood's interval on the log scale."""
    n, d, censored = (count[::-1].T for count in RiskSets.of(time, event).counts(members))
    own = group, tie = np.nonzero(d + censored)
    survival = np.cumprod(1 - d / np.maximum(n, 1), axis=1)[own]
    variance = np.cumsum(d / (n * np.where(n > d, n - d, np.nan)), axis=1)[own]
    margin = np.exp(Z_95 * np.sqrt(variance))
    low, high = survival / margin, np.minimum(survival * margin, 1)
    return Curve(group, np.unique(time)[tie], n[own], d[own], censored[own], survival, low, high)


def numbers_at_risk(time: Floats, members: Flags, at: Floats) -> Integers:
    """Groups x `at`."""
    return np.array([members[time >= mark].sum(axis=0) for mark in at]).T


class LogRank(NamedTuple):
    """`plain_p` is the textbook p of `chi2`, and `p` one that holds for small groups too."""

    chi2: float
    df: int
    p: float
    plain_p: float


UNTESTED = LogRank(np.nan, 0, np.nan, np.nan)


def log_rank(risk_sets: RiskSets, groups: Integers) -> LogRank:
    """The k-group test (Mantel 1966), stratified if the risk sets are.

    It is `UNTESTED` if no event happens while two groups are at risk.
    """
    at_risk, events, _ = risk_sets.counts(groups[:, None] == np.unique(groups))
    n, d = at_risk.sum(axis=1), events.sum(axis=1)
    share = at_risk / n[:, None]
    excess = events.sum(axis=0) - d @ share
    spread = d * (n - d) / np.maximum(n - 1, 1)
    covariance = np.diag(spread @ share) - (share.T * spread) @ share
    variances, contrasts = np.linalg.eigh(covariance)
    informative = variances > _NO_VARIANCE * max(variances[-1], 1)
    if not (df := int(informative.sum())):
        return UNTESTED
    chi2 = float(((excess @ contrasts[:, informative]) ** 2 / variances[informative]).sum())
    # In a small group a few events too many are likelier than a normal curve allows. The deviance
    # of the counts follows that tail, and their Pearson statistic shows what to compare it with.
    observed, expected = events.sum(axis=0), np.maximum(d @ share, _NO_VARIANCE)
    deviance, pearson = 2 * kl_div(observed, expected).sum(), (excess**2 / expected).sum()
    tempered = chi2 * deviance / pearson if deviance < pearson else chi2
    return LogRank(chi2, df, float(chdtrc(df, tempered)), float(chdtrc(df, chi2)))
