"""Cox fits as labelled tables, per cohort and pooled."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import chdtrc, erfc

from genebraid.core.arrays import Array, Floats
from genebraid.core.names import positions
from genebraid.methods.patients.endpoints import UNNAMED
from genebraid.stats.cox import OK, CoxFits, CoxModel
from genebraid.stats.fdr import benjamini_hochberg
from genebraid.stats.meta_analysis import (
    Z_95,
    heterogeneity,
    pool,
    pool_random_effects,
    pool_z,
    wald_p,
)
from genebraid.stats.shuffles import skewed_p

NOT_MEASURED = "not measured"
PROGNOSTIC_P = 0.05
# Two sound tests differ by chance, and always taking the larger p would cost power for nothing.
SCORE_LEEWAY = 1.5
FOR_POOLING = ["test_se", "score", "skew", "ph_chi2"]


def fit_table(fits: CoxFits, names: pd.Index) -> pd.DataFrame:
    """A row per feature. Its `FOR_POOLING` columns are not for the reader."""
    columns = _ratios(fits.log_hr, fits.se, wald_p(fits.log_hr, fits.test_se))
    columns |= {"lr_p": erfc(np.sqrt(fits.chi2 / 2)), "wald_p": wald_p(fits.log_hr, fits.se)}
    kept = ("patients", "events", "status", "test_se", "score", "skew")
    rest = {name: getattr(fits, name) for name in kept}
    return pd.DataFrame(columns | rest, index=names)


def with_drift(table: pd.DataFrame, model: CoxModel, features: Floats) -> pd.DataFrame:
    """The `fit_table` of `features` with the test of proportional hazards."""
    drift, fitted = np.full(len(table), np.nan), (table["status"] == OK).to_numpy()
    drift[fitted] = model.drift(features[fitted])
    return table.assign(ph_z=drift, ph_p=wald_p(drift, 1), ph_chi2=drift**2 / model.inflation)


def pooled_table(
    fits: Mapping[str, pd.DataFrame], endpoints: Mapping[str, str], names: pd.Index
) -> pd.DataFrame:
    """Pool the cohorts' `fit_table`s, weighing each by its number of patients."""
    tables = list(fits.values())
    places = [positions(names, table.index) for table in tables]

    def stacked(column: str, missing: float | str = np.nan) -> Array:
        padded = (np.append(table[column].to_numpy(), missing) for table in tables)
        return np.array([own[rows] for own, rows in zip(padded, places, strict=True)])

    log_hr, se, test_se, patients, events = map(
        stacked, ("log_hr", "se", "test_se", "patients", "events")
    )
    used = ~np.isnan(log_hr)
    # A skewed gene's fits are biased alike in every cohort, and so are those that did not fail.
    # Pooling adds that up. The score has no bias, so no pooled p may be far below the score's.
    weight = patients / np.sqrt(np.maximum(events, 1))
    least_p = skewed_p(pool_z(stacked("score"), weight), pool_z(stacked("skew"), weight, power=3))
    least_p = np.where(used.sum(axis=0) > 1, least_p / SCORE_LEEWAY, 0)
    p = np.maximum(wald_p(*pool(log_hr, test_se, patients)), least_p)
    mean, error = pool(log_hr, se, patients)

    spread, tested_spread = heterogeneity(log_hr, se), heterogeneity(log_hr, test_se)
    random_p = wald_p(*pool_random_effects(log_hr, test_se, tested_spread.tau2))
    random = _ratios(*pool_random_effects(log_hr, se, spread.tau2), np.maximum(random_p, least_p))
    status = stacked("status", NOT_MEASURED)
    first_reason = status[(status != NOT_MEASURED).argmax(axis=0), np.arange(len(names))]
    pooled = pd.DataFrame(_ratios(mean, error, p), index=names).assign(
        patients=patients.sum(axis=0, where=used).astype(int),
        events=events.sum(axis=0, where=used).astype(int),
        i2=spread.i2,
        heterogeneity_p=tested_spread.p,
        **{f"random_{column}": random[column] for column in ("hr", "log_hr", "se", "p")},
        tau2=spread.tau2,
        endpoints=_endpoints(used, np.array([endpoints[cohort] for cohort in fits])),
        status=np.where(used.any(axis=0), OK, first_reason),
        wald_p=wald_p(mean, error),
    )
    pooled.insert(list(pooled.columns).index("fdr") + 1, "cohorts", used.sum(axis=0))
    if "ph_p" not in tables[0]:
        return pooled
    chi2 = stacked("ph_chi2")
    df = np.isfinite(chi2).sum(axis=0)
    only = np.fmax.reduce(stacked("ph_p"))
    return pooled.assign(ph_p=np.where(df > 1, chdtrc(df, np.nansum(chi2, axis=0)), only))


def prognostic_shares(members: pd.DataFrame, genes: pd.DataFrame, names: pd.Index) -> pd.DataFrame:
    """How many of each module's genes are prognostic in the cohort whose `fit_table` is `genes`."""
    p, log_hr = genes["p"].to_numpy(), genes["log_hr"].to_numpy()
    tested, found = ~np.isnan(p), p < PROGNOSTIC_P
    flags = {
        "tested": tested,
        "prognostic": found,
        "adverse": found & (log_hr > 0),
        "favourable": found & (log_hr < 0),
    }
    rows, module = positions(members["gene"], genes.index), positions(members["module"], names)
    counts = pd.DataFrame(
        {
            column: np.bincount(module[flag[rows] & (rows >= 0)], minlength=len(names))
            for column, flag in flags.items()
        },
        names,
    )
    background = found[tested].mean() if tested.any() else np.nan
    return counts.assign(share=counts["prognostic"] / counts["tested"], background=background)


def _ratios(log_hr: Floats, se: Floats, p: Floats) -> dict[str, Floats]:
    with np.errstate(over="ignore"):
        hr, low, high = np.exp([log_hr, log_hr - Z_95 * se, log_hr + Z_95 * se])
    columns = {"hr": hr, "log_hr": log_hr, "se": se, "p": p, "fdr": benjamini_hochberg(p)}
    return columns | {"hr_low": low, "hr_high": high}


def _endpoints(used: Array, endpoints: Array) -> Array:
    labels = np.full(used.shape[1], "", dtype=object)
    for endpoint in sorted(set(endpoints), key=lambda own: own or UNNAMED):
        labels[used[endpoints == endpoint].any(axis=0)] += f", {endpoint or UNNAMED}"
    return np.array([label.removeprefix(", ") for label in labels], dtype=object)
