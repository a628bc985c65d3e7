"""Cox regression with Efron's ties, for many features that share outcomes and covariates.

Features are fitted side by side, in blocks: each Newton step is one pass over the patients.
"""

from math import ceil
from typing import NamedTuple

import numpy as np

from genebraid.core.arrays import Array, Flags, Floats, Integers
from genebraid.runtime.parallel import in_threads
from genebraid.stats.partial_likelihood import Derivatives, derivatives, expected_events
from genebraid.stats.ranks import standardised
from genebraid.stats.risk_sets import RiskSets
from genebraid.stats.shuffles import basis_of, correlation_skew, residuals

OK = "ok"
NO_EVENTS = "no events"
CONSTANT = "constant"
NO_INFORMATION = "no information"
SEPARATION = "separation"
UNSTABLE = "unstable"

# A covariate level without events has an infinite coefficient, though the feature's is finite.
# This ridge gives every model an optimum, and moves a finite estimate by about as little.
_RIDGE = 1e-9
_LEAST_INFORMATION = 1e-5
# A feature that is all but constant, save for a few patients, can get a hazard ratio such as 1e-100
# with an error to match. Pooled by cohort size, one such fit would drown all the others.
_LEAST_INFORMATION_KEPT = 0.01
_CONVERGED = 1e-14
_ROUNDING = 1e-10
_LEAST_CHI2 = 1e-4
_MOST_STEPS = 80
_BLOCK_VALUES = 2**18
_FEWEST_AT_ONCE = 64
_STATUSES = np.array([NO_EVENTS, CONSTANT, NO_INFORMATION, SEPARATION, UNSTABLE, OK], object)


class CoxFits(NamedTuple):
    """Per feature. `log_hr` is per standard deviation, and `chi2` the likelihood ratio test's.

    They and both errors are NaN unless `status` is OK. `patients` and `events` count those with
    a value. `log_hr / test_se` is the signed root of `chi2`, corrected for a small cohort: unlike
    Wald's `log_hr / se`, it is normal far into the tail.

    `score` is the score statistic at a hazard ratio of 1. Over shuffles of the patients it has a
    mean of 0, a variance of 1 and the skewness `skew`. A fit that fails has it too.
    """

    log_hr: Floats
    se: Floats
    chi2: Floats
    patients: Integers
    events: Integers
    status: Array
    test_se: Floats
    score: Floats
    skew: Floats


class _Optimum(NamedTuple):
    """Per feature, whose coefficient comes last. Information is 1 / its variance.

    `first_information` is that at the start; `information` is 0 without convergence.
    """

    coefficients: Floats
    likelihood: Floats
    information: Floats
    first_information: Floats


class CoxModel:
    """Outcomes and covariates (patients x covariates, none constant), to fit features against."""

    def __init__(self, risk_sets: RiskSets, covariates: Floats) -> None:
        self._risk_sets = risk_sets
        self._covariates = standardised(covariates[risk_sets.order].T)[0].T
        self._start = np.zeros((covariates.shape[1] + 1, 1))
        self._null = self._maximise(np.zeros((1, len(covariates))))
        # Every feature starts from the fit of the covariates alone.
        self._start = self._null.coefficients
        with np.errstate(all="ignore"):  # covariates may predict the outcome perfectly
            risk = np.exp(self._covariates @ self._start[:-1, 0])
            expected = np.nan_to_num(expected_events(risk_sets, risk), posinf=0)
        self.inflation = _inflation(expected, self._covariates)
        strata = np.repeat(risk_sets.first_tie, np.diff(risk_sets.bounds))
        self._held = basis_of(np.hstack([strata[:, None] == np.unique(strata), self._covariates]))
        self._residuals = residuals((risk_sets.event - expected)[:, None], self._held)[0][:, 0]

    def fit(
        self, features: Floats, threads: int | None = None, *, columns: Integers | None = None
    ) -> CoxFits:
        """One model for each row of `features` (features x patients; NaN leaves a patient out).

        The patients are its `columns`, if it has others too.
        """
        order = self._risk_sets.order if columns is None else columns[self._risk_sets.order]

        def fit_block(block: slice) -> CoxFits:
            x = standardised(features[block].take(order, axis=1))[0]
            return CoxFits(*self._estimates(x), *self._scores(x))

        parts = zip(*in_threads(fit_block, self.blocks(len(features)), threads), strict=True)
        return CoxFits(*map(np.concatenate, parts))

    def ratios(self, features: Floats) -> tuple[Floats, Floats]:
        """Only `log_hr` and `test_se`, of one of the `blocks`."""
        log_hr, *_, test_se = self._estimates(self._in_order(features))
        return log_hr, test_se

    def blocks(self, count: int, features_each: int = 1) -> list[slice]:
        """`count` items, cut into what is best fitted at once."""
        values = max(len(self._covariates), len(self._start) ** 2)
        size = _FEWEST_AT_ONCE * ceil(_BLOCK_VALUES / values / _FEWEST_AT_ONCE)
        step = max(size // features_each, 1)
        return [slice(start, start + step) for start in range(0, max(count, 1), step)]

    def drift(self, features: Floats) -> Floats:
        """For features that can be fitted, the z of a hazard ratio that rises with time.

        This is the score test of proportional hazards on Schoenfeld's residuals (Grambsch and
        Therneau 1994), with time measured as the share of patients who have had their event.
        """
        x = self._in_order(features)
        best, rows = self._maximise(x).coefficients, np.arange(len(x))
        time = np.ascontiguousarray(_share_failed(self._risk_sets, ~np.isnan(x.T)).T)
        plain, once, twice = (self._derivatives(x, rows, best, time**power) for power in range(3))
        shared = once.information[-1]
        explained = (shared * _solve(plain.information, shared)[0]).sum(axis=0)
        variance = twice.information[-1, -1] - explained
        z: Floats = once.gradient[-1] / np.sqrt(
            np.where(variance > _LEAST_INFORMATION, variance, np.nan)
        )
        return z

    def _in_order(self, features: Floats) -> Floats:
        return standardised(features.take(self._risk_sets.order, axis=1))[0]

    def _estimates(
        self, x: Floats
    ) -> tuple[Floats, Floats, Floats, Integers, Integers, Array, Floats]:
        """The fields of `CoxFits` up to `test_se`, from z-scores."""
        event, squares = self._risk_sets.event, np.einsum("fp,fp->f", x, x)
        patients, events = np.full(len(x), len(event)), np.full(len(x), event.sum())
        null = np.repeat(self._null.likelihood, len(x))
        if len(gaps := np.flatnonzero(np.isnan(squares))):
            present = ~np.isnan(own := x[gaps])
            patients[gaps], events[gaps] = present.sum(axis=1), present[:, event].sum(axis=1)
            squares[gaps] = np.nansum(own**2, axis=1)
            null[gaps] = self._maximise(0 * own).likelihood
        top = self._maximise(x)
        reasons = [
            events == 0,
            squares == 0,
            top.first_information < _LEAST_INFORMATION,
            # The likelihood is concave: if it is flat at its top, it rises for ever.
            top.information < _LEAST_INFORMATION,
            top.information < _LEAST_INFORMATION_KEPT * top.first_information,
        ]
        failed = np.any(reasons, axis=0)
        status = _STATUSES[np.argmax([*reasons, ~failed], axis=0)]
        with np.errstate(divide="ignore", invalid="ignore"):  # in fits that have failed
            gain = top.likelihood - null
            estimates = [top.coefficients[-1], top.information**-0.5, 2 * gain.clip(min=0)]
        log_hr, se, chi2 = np.where(failed, np.nan, estimates)
        # Near 0 the likelihood's gain is mostly rounding, and the two errors are equal.
        test_se = np.divide(np.abs(log_hr), np.sqrt(chi2), out=se.copy(), where=chi2 > _LEAST_CHI2)
        return log_hr, se, chi2, patients, events, status, test_se * np.sqrt(self.inflation)

    def _scores(self, x: Floats) -> tuple[Floats, Floats]:
        """`score` and `skew`. The z-scores lose their gaps."""
        gaps = np.flatnonzero(np.isnan(np.einsum("fp->f", x)))
        events = (~np.isnan(x[gaps]) & self._risk_sets.event).sum(axis=1, keepdims=True)
        x[gaps] = np.nan_to_num(x[gaps]) * (events > 0)
        rest = residuals(x.T, self._held)[0]
        score = self._residuals @ rest * np.sqrt(len(rest) - self._held.shape[1])
        return score, correlation_skew(rest, self._residuals)

    def _maximise(self, x: Floats) -> _Optimum:
        """Newton's method with step halving, for each row of `x`."""
        coefficients = np.empty((len(self._start), len(x)))
        likelihood, information, first = np.zeros((3, len(x)))
        # These three shrink with `active`.
        best = np.repeat(self._start, len(x), axis=1)
        step, top, active = np.zeros_like(best), np.full(len(x), -np.inf), np.arange(len(x))
        for iteration in range(_MOST_STEPS):
            if not len(active):
                break
            trial = best + step
            with np.errstate(all="ignore"):  # a step that overflows is halved
                here = self._derivatives(x, active, trial)
                better = np.isfinite(here.likelihood + here.information.sum(axis=(0, 1)))
                better &= here.likelihood >= top * (1 + _ROUNDING) - _ROUNDING
                newton, own = _solve(here.information, here.gradient)
                done = better & (np.abs((newton * here.gradient).sum(axis=0)) < _CONVERGED)
                best, top = np.where(better, trial, best), np.where(better, here.likelihood, top)
                step = np.where(better, newton, step / 2)
                coefficients[:, active], likelihood[active] = best + step, top
            if iteration == 0:
                first = np.where(better, own, 0)
            if done.any():
                information[active[done]] = own[done]
                best, step, top, active = (
                    part.compress(~done, axis=-1) for part in (best, step, top, active)
                )
        return _Optimum(coefficients, likelihood, information, first)

    def _derivatives(
        self, x: Floats, rows: Integers, coefficients: Floats, weights: Floats | None = None
    ) -> Derivatives:
        """With the ridge."""
        plain = derivatives(self._risk_sets, self._covariates, x, rows, coefficients, weights)
        return Derivatives(
            plain.likelihood - _RIDGE / 2 * (coefficients**2).sum(axis=0),
            plain.gradient - _RIDGE * coefficients,
            plain.information + _RIDGE * np.eye(len(coefficients))[:, :, None],
        )


def _solve(information: Floats, gradient: Floats) -> tuple[Floats, Floats]:
    """Newton's step, and 1 / the variance of the last term, in all models at once."""
    matrix, step = information.copy(), gradient.copy()
    for term in range(len(step) - 1):
        rest = slice(term + 1, None)
        factors = matrix[rest, term] / matrix[term, term]
        matrix[rest, rest] -= factors[:, None] * matrix[term, rest]
        step[rest] -= factors * step[term]
    for term in reversed(range(len(step))):
        step[term] /= matrix[term, term]
        step[:term] -= matrix[:term, term] * step[term]
    return step, matrix[-1, -1]


def _inflation(expected: Floats, covariates: Floats) -> float:
    """The mean chi2 of a feature that is noise, by which chi2 is divided (Bartlett's correction).

    The baseline and the covariates take each patient's leverage from the feature's information,
    but not from its gradient. With n patients of equal risk this is n / (n - 1 - covariates).
    """
    expected = expected.clip(min=0)
    terms = np.column_stack([np.ones(len(expected)), covariates]) * np.sqrt(expected)[:, None]
    kept = expected @ (1 - np.square(basis_of(terms)).sum(axis=1))
    return float(expected.sum() / max(kept, _LEAST_INFORMATION))


def _share_failed(sets: RiskSets, present: Flags) -> Floats:
    """Patients x features: 1 - the Kaplan-Meier estimate of all strata, just before their time."""
    at_risk, events, _ = RiskSets.of(sets.time, sets.event).counts(present)
    survival = np.cumprod((1 - events / np.maximum(at_risk, 1))[::-1], axis=0)
    before = np.vstack([np.ones_like(survival[:1]), survival])
    failed: Floats = 1 - before[np.unique(sets.time, return_inverse=True)[1]]
    return failed
