"""Cox's partial likelihood with Efron's ties, for many features that share all other terms.

Features lie side by side in SIMD lanes, so that one pass over the patients serves them all.
"""

from math import factorial, log
from typing import NamedTuple

import numpy as np

from genebraid.core.arrays import Flags, Floats, Integers
from genebraid.runtime.compiled import summing_kernel
from genebraid.stats.risk_sets import RiskSets

_LANES = 128
_LOG_2 = log(2)
_TAYLOR = tuple(1 / factorial(power) for power in range(12, -1, -1))
_MANTISSA_BITS, _EXPONENT_BIAS = 52, 1023
_LARGEST_EXPONENT = 690.0


class Derivatives(NamedTuple):
    """The log likelihood, its gradient and its information. The last axis is that of features."""

    likelihood: Floats
    gradient: Floats
    information: Floats


def derivatives(
    sets: RiskSets,
    covariates: Floats,
    features: Floats,
    rows: Integers,
    coefficients: Floats,
    weights: Floats | None = None,
) -> Derivatives:
    """Of a model for each of the `rows` of `features`, in which NaN leaves a patient out.

    Patients are in the order of `sets`. `coefficients` are terms x rows, with the feature's last.
    `weights` (like `features`) weigh each event's part in the gradient and the information.
    """
    terms = len(coefficients)
    sums = np.empty((1 + terms, 1 + terms, len(rows)))
    shared = np.ones((len(covariates), terms))
    shared[:, 1:] = covariates
    weights = features[:0] if weights is None else weights
    outcomes = sets.event, sets.bounds, sets.first_tie
    _sum_up(features, weights, rows, shared, np.ascontiguousarray(coefficients), *outcomes, sums)
    return Derivatives(sums[0, 0], sums[1:, 0], sums[1:, 1:])


def expected_events(sets: RiskSets, risk: Floats) -> Floats:
    """Each patient's `risk` times the baseline hazard summed up to their time."""
    ties, strata = len(sets.first_tie), np.unique(sets.first_tie)[1:]
    tie = np.repeat(np.arange(ties), np.diff(sets.bounds))
    own = tie[sets.event]
    # The k-th of d tied events spares each of them by k / d.
    spared = (np.arange(len(own)) - np.searchsorted(own, own)) / np.bincount(own)[own]
    at_risk = np.hstack([part.cumsum() for part in np.split(np.bincount(tie, risk), strata)])
    jump = 1 / (at_risk[own] - spared * np.bincount(own, risk[sets.event])[own])
    jumps = np.split(np.bincount(own, jump, ties), strata)
    hazard = np.hstack([part[::-1].cumsum()[::-1] for part in jumps])
    expected: Floats = risk * (
        hazard[tie] - sets.event * np.bincount(own, jump * spared, ties)[tie]
    )
    return expected


@summing_kernel
def _sum_up(
    features: Floats,
    weights: Floats,
    rows: Integers,
    z: Floats,
    coefficients: Floats,
    event: Flags,
    bounds: Integers,
    first_tie: Integers,
    out: Floats,
) -> None:
    """`out` gets the likelihood in its corner, the gradient below it, and the information.

    All matrices are over `z` (1 and the covariates) and then the feature, and are filled below the
    diagonal. `moments` has those of the risk set, weighed by risk, and those of a tie's events.
    """
    last = len(coefficients)
    moments = np.zeros((2 * (last + 1), last + 1, _LANES))
    sums = np.zeros((last + 1, last + 1, _LANES))
    beta, mean = np.zeros((last + 1, _LANES)), np.zeros((last + 1, _LANES))
    x, risk, weight, scale = np.zeros(_LANES), np.zeros(_LANES), np.zeros(_LANES), np.zeros(_LANES)
    count, product, doublings = np.zeros(_LANES), np.zeros(_LANES), np.zeros(_LANES)
    tied = last + 1
    for start in range(0, len(rows), _LANES):
        own = rows[start : start + _LANES]
        lanes = len(own)
        _clear(sums, 0, lanes)
        for f in range(lanes):
            product[f], doublings[f] = 1.0, 0.0
            for a in range(last):
                beta[a + 1, f] = coefficients[a, start + f]
        for tie in range(len(first_tie)):
            if first_tie[tie] == tie:
                _clear(moments, 0, lanes)
            events = 0
            for p in range(bounds[tie], bounds[tie + 1]):
                events += event[p]

            for p in range(bounds[tie], bounds[tie + 1]):
                _gather(features, own, p, x)
                for f in range(lanes):
                    risk[f] = beta[last, f] * x[f]
                for a in range(1, last):
                    value = z[p, a]
                    for f in range(lanes):
                        risk[f] += beta[a, f] * value
                into = tied if event[p] and events > 1 else 0
                if into:
                    for f in range(lanes):
                        count[f] += x[f] == x[f]
                for f in range(lanes):
                    risk[f] = _exp(risk[f]) if x[f] == x[f] else 0.0
                    x[f] = x[f] if x[f] == x[f] else 0.0
                for a in range(last):
                    for b in range(a + 1):
                        value = z[p, a] * z[p, b]
                        for f in range(lanes):
                            moments[into + a, b, f] += risk[f] * value
                    value = z[p, a]
                    for f in range(lanes):
                        moments[into + last, a, f] += risk[f] * x[f] * value
                for f in range(lanes):
                    moments[into + last, last, f] += risk[f] * x[f] * x[f]

            for p in range(bounds[tie], bounds[tie + 1]):
                if not event[p]:
                    continue
                _gather(features, own, p, x)
                if events > 1:  # Efron: each of d tied events brings 1 / d of them all
                    for f in range(lanes):
                        scale[f] = 1 / count[f] if x[f] == x[f] else 0.0
                    for a in range(last + 1):
                        for b in range(a + 1):
                            for f in range(lanes):
                                moments[a, b, f] += moments[tied + a, b, f] * scale[f]
                for f in range(lanes):
                    scale[f] = 1 / moments[0, 0, f] if x[f] == x[f] else 0.0
                # One logarithm serves all events: their product is kept between 1 and 2.
                for f in range(lanes):
                    grown = product[f] * (moments[0, 0, f] if x[f] == x[f] else 1.0)
                    power = (np.float64(grown).view(np.int64) >> _MANTISSA_BITS) - _EXPONENT_BIAS
                    product[f] = grown * _two_to(-power)
                    doublings[f] += np.int32(power)
                for f in range(lanes):
                    weight[f] = x[f] == x[f]
                    x[f] = x[f] if x[f] == x[f] else 0.0
                if len(weights):
                    for f in range(lanes):
                        weight[f] *= weights[own[f], p]
                for a in range(1, last + 1):
                    value = z[p, min(a, last - 1)]
                    for f in range(lanes):
                        mean[a, f] = moments[a, 0, f] * scale[f]
                    for f in range(lanes):
                        observed = x[f] if a == last else value
                        sums[a, 0, f] += weight[f] * (observed - mean[a, f])
                        sums[0, 0, f] += weight[f] * observed * beta[a, f]
                    for b in range(1, a + 1):
                        for f in range(lanes):
                            spread = moments[a, b, f] * scale[f] - mean[a, f] * mean[b, f]
                            sums[a, b, f] += weight[f] * spread
            if events > 1:
                _clear(moments, tied, lanes)
                for f in range(lanes):
                    count[f] = 0.0

        for f in range(lanes):
            sums[0, 0, f] -= np.log(product[f]) + doublings[f] * _LOG_2
            for a in range(last + 1):
                for b in range(a + 1):
                    out[a, b, start + f] = out[b, a, start + f] = sums[a, b, f]


@summing_kernel
def _gather(features: Floats, rows: Integers, patient: int, out: Floats) -> None:
    for f in range(len(rows)):
        out[f] = features[np.uint64(rows[f]), np.uint64(patient)]


@summing_kernel
def _clear(matrices: Floats, first: int, lanes: int) -> None:
    for a in range(matrices.shape[1]):
        for b in range(a + 1):
            for f in range(lanes):
                matrices[first + a, b, f] = 0.0


@summing_kernel
def _exp(x: float) -> float:
    """The library's cannot run in SIMD lanes. This one is as exact, from exp(-690) to exp(690)."""
    power = np.floor(x * (1 / _LOG_2) + 0.5)
    rest, series = x - power * _LOG_2, 0.0
    for coefficient in _TAYLOR:
        series = series * rest + coefficient
    value = series * _two_to(np.int64(np.int32(power)))
    return value if abs(x) < _LARGEST_EXPONENT else 0.0 if x < 0 else np.inf


@summing_kernel
def _two_to(power: np.int64) -> float:
    return np.int64((power + _EXPONENT_BIAS) << _MANTISSA_BITS).view(np.float64)
