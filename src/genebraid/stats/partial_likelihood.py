"""Cox's partial likelihood with Efron's ties, for many features that share all other terms.

Features lie side by side in SIMD lanes, so that one pass over the patients serves them all.
"""

from math import factorial, log, prod
from typing import NamedTuple

import numpy as np

from genebraid.core.arrays import Flags, Floats, Integers
from genebraid.runtime.compiled import inner_summing_kernel, summing_kernel
from genebraid.stats.risk_sets import RiskSets

_LANES = 128
_LINE = 64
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
    _sum_up(
        features,
        features[:0] if weights is None else weights,
        rows,
        shared,
        np.ascontiguousarray(coefficients),
        sets.event,
        sets.bounds,
        sets.first_tie,
        _zero_lanes(3, 1 + terms, 1 + terms),
        _zero_lanes(2, 1 + terms),
        _zero_lanes(7),
        sums,
    )
    return Derivatives(sums[0, 0], sums[1:, 0], sums[1:, 1:])


def _zero_lanes(*shape: int) -> Floats:
    """They start at a cache line, so that no SIMD load spans two."""
    room = np.zeros(prod(shape) * _LANES + _LINE // 8)
    first = -room.ctypes.data % _LINE // 8
    return room[first : first - _LINE // 8].reshape(*shape, _LANES)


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
    own_part = sets.event * np.bincount(own, jump * spared, ties)[tie]
    expected: Floats = risk * (hazard[tie] - own_part)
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
    matrices: Floats,
    by_term: Floats,
    vectors: Floats,
    out: Floats,
) -> None:
    """`out` gets the likelihood in its corner, the gradient below it, and the information.

    All matrices are over `z` (1 and the covariates) and then the feature, and are filled below the
    diagonal. `at_risk` has the risk set's moments, weighed by risk, and `tied` those of a tie's
    events. `matrices`, `by_term` and `vectors` are zeroed room to work in.
    """
    beta, mean = by_term[0], by_term[1]
    x, risk, weight, scale = vectors[0], vectors[1], vectors[2], vectors[3]
    count, product, doublings = vectors[4], vectors[5], vectors[6]
    at_risk, tied, sums = matrices[0], matrices[1], matrices[2]
    for start in range(0, len(rows), _LANES):
        own = rows[start : start + _LANES]
        lanes = len(own)
        _clear(sums, lanes)
        for f in range(lanes):
            product[f], doublings[f], weight[f] = 1.0, 0.0, 1.0
            for a in range(len(coefficients)):
                beta[a + 1, f] = coefficients[a, start + f]
        for tie in range(len(first_tie)):
            events = 0
            for p in range(bounds[tie], bounds[tie + 1]):
                events += event[p]
            for p in range(bounds[tie], bounds[tie + 1]):
                _gather(features, own, p, x)
                if is_tied := event[p] and events > 1:
                    for f in range(lanes):
                        count[f] += x[f] == x[f]
                _add_patient(tied if is_tied else at_risk, z[p], x, beta, risk, lanes)
            for p in range(bounds[tie], bounds[tie + 1]):
                if event[p]:
                    _gather(features, own, p, x)
                    if len(weights):
                        _gather(weights, own, p, weight)
                    if events > 1:
                        _add_share(at_risk, tied, x, count, scale, lanes)
                    _multiply(product, doublings, at_risk[0, 0], x, scale, lanes)
                    _add_event(sums, at_risk, z[p], x, beta, weight, scale, mean, lanes)
            if events > 1:
                _clear(tied, lanes)
                for f in range(lanes):
                    count[f] = 0.0
            if tie + 1 == len(first_tie) or first_tie[tie + 1] > tie:
                for f in range(lanes):  # a risk out of range counts even if no event sees it
                    sums[0, 0, f] += 0 * at_risk[0, 0, f]
                _clear(at_risk, lanes)
        for f in range(lanes):
            sums[0, 0, f] -= np.log(product[f]) + doublings[f] * _LOG_2
            for a in range(len(sums)):
                for b in range(a + 1):
                    out[a, b, start + f] = out[b, a, start + f] = sums[a, b, f]


@inner_summing_kernel
def _add_patient(
    moments: Floats, z: Floats, x: Floats, beta: Floats, risk: Floats, lanes: int
) -> None:
    """Where `x` is NaN the patient has no risk, and `x` becomes 0."""
    last = len(z)
    for f in range(lanes):
        risk[f] = beta[last, f] * x[f]
    for a in range(1, last):
        value = z[a]
        for f in range(lanes):
            risk[f] += beta[a, f] * value
    for f in range(lanes):
        risk[f] = _exp(risk[f]) if x[f] == x[f] else 0.0
        x[f] = x[f] if x[f] == x[f] else 0.0
        moments[last, last, f] += risk[f] * x[f] * x[f]
    for a in range(last):
        for b in range(a + 1):
            value = z[a] * z[b]
            for f in range(lanes):
                moments[a, b, f] += risk[f] * value
        value = z[a]
        for f in range(lanes):
            moments[last, a, f] += risk[f] * x[f] * value


@inner_summing_kernel
def _add_share(
    at_risk: Floats, tied: Floats, x: Floats, count: Floats, share: Floats, lanes: int
) -> None:
    """Efron's rule: each of d tied events brings 1 / d of them all into the risk set."""
    for f in range(lanes):
        share[f] = 1 / count[f] if x[f] == x[f] else 0.0
    for a in range(len(tied)):
        for b in range(a + 1):
            for f in range(lanes):
                at_risk[a, b, f] += tied[a, b, f] * share[f]


@inner_summing_kernel
def _multiply(
    product: Floats, doublings: Floats, total: Floats, x: Floats, inverse: Floats, lanes: int
) -> None:
    """One logarithm serves all events: their `total` risks' product is kept between 1 and 2."""
    for f in range(lanes):
        factor = total[f] if x[f] == x[f] else 1.0
        inverse[f], grown = 1 / factor, product[f] * factor
        power = (np.float64(grown).view(np.int64) >> _MANTISSA_BITS) - _EXPONENT_BIAS
        product[f] = grown * _two_to(-power)
        doublings[f] += np.int32(power)


@inner_summing_kernel
def _add_event(
    sums: Floats,
    at_risk: Floats,
    z: Floats,
    x: Floats,
    beta: Floats,
    weight: Floats,
    inverse: Floats,
    mean: Floats,
    lanes: int,
) -> None:
    """The patient's terms less the risk set's `mean`, and its covariance."""
    last = len(z)
    for a in range(1, last + 1):
        value = z[min(a, last - 1)]
        for f in range(lanes):
            mean[a, f] = at_risk[a, 0, f] * inverse[f]
        for f in range(lanes):
            observed = x[f] if a == last else value
            excess, score = weight[f] * (observed - mean[a, f]), observed * beta[a, f]
            sums[a, 0, f] += excess if x[f] == x[f] else 0.0
            sums[0, 0, f] += score if x[f] == x[f] else 0.0
        for b in range(1, a + 1):
            for f in range(lanes):
                spread = weight[f] * (at_risk[a, b, f] * inverse[f] - mean[a, f] * mean[b, f])
                sums[a, b, f] += spread if x[f] == x[f] else 0.0


@inner_summing_kernel
def _gather(features: Floats, rows: Integers, patient: int, out: Floats) -> None:
    for f in range(len(rows)):
        out[f] = features[np.uint64(rows[f]), np.uint64(patient)]


@inner_summing_kernel
def _clear(matrices: Floats, lanes: int) -> None:
    for a in range(matrices.shape[1]):
        for b in range(a + 1):
            for f in range(lanes):
                matrices[a, b, f] = 0.0


@inner_summing_kernel
def _exp(x: float) -> float:
    """The library's cannot run in SIMD lanes. This one is as exact, from exp(-690) to exp(690)."""
    power = np.floor(x * (1 / _LOG_2) + 0.5)
    rest, series = x - power * _LOG_2, 0.0
    for coefficient in _TAYLOR:
        series = series * rest + coefficient
    value = series * _two_to(np.int64(np.int32(power)))
    return value if abs(x) < _LARGEST_EXPONENT else 0.0 if x < 0 else np.inf


@inner_summing_kernel
def _two_to(power: np.int64) -> float:
    return np.int64((power + _EXPONENT_BIAS) << _MANTISSA_BITS).view(np.float64)
