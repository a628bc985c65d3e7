"""The hypergeometric test of an overlap, in log space since its p-values pass 1e-308."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from genebraid.core.arrays import Floats, Integers
from genebraid.runtime.compiled import kernel
from genebraid.stats.fdr import log_benjamini_hochberg

_NEGLIGIBLE, _TERMS_AT_ONCE = 1e-17, 6


def log_upper_tail(overlap: Integers, first: Integers, second: Integers, total: int) -> Floats:
    """Log of the chance that random groups of these two sizes share `overlap` items or more."""
    arrays = np.broadcast_arrays(overlap, first, second)
    log_p = np.zeros(arrays[0].shape)
    uncertain = np.flatnonzero(arrays[0] > np.maximum(0, first + second - total))
    k, a, b = (array.ravel()[uncertain].astype(np.int64) for array in arrays)
    # Terms shrink away from the mean, so sum that way. At or below the mean, the lower tail is the
    # upper tail of the overlap with the second group's complement.
    below = np.flatnonzero(k * total <= a * b)
    k[below], b[below] = a[below] - k[below] + 1, total - b[below]
    log_tail = _log_point(k, a, b, _log_factorials(total)) + np.log(_tail(k, a, b, total))
    log_tail[below] = np.log1p(-np.exp(log_tail[below]))
    log_p.put(uncertain, log_tail.clip(max=0))
    return log_p


def _tail(k: Integers, a: Integers, b: Integers, total: int) -> Floats:
    """The chance of `k` or more, as a multiple of that of `k`."""
    tails, going = np.ones(len(k)), np.arange(len(k))
    # The cells of each 2 x 2 table, and the last term.
    left = np.array([a - k, b - k, k, total - a - b + k, tails])
    while len(going):
        only_a, only_b, both, neither, term = left
        added = np.zeros(len(going))
        for _ in range(_TERMS_AT_ONCE):
            left[2:4] += 1
            term *= only_a * only_b / (both * neither)
            left[:2] -= 1
            added += term
        tails[going] += added
        matters = np.flatnonzero(term >= _NEGLIGIBLE)
        going, left = going[matters], left.take(matters, axis=1)
    return tails


def z_score(overlap: Integers, first: Integers, second: Integers, total: int) -> Floats:
    """(overlap - mean) / sd, and 0 where the overlap could not have been any other."""
    mean = first / total * second
    variance = mean * (total - first) / total * (total - second) / max(total - 1, 1)
    z: Floats = np.divide(
        overlap - mean, np.sqrt(variance), out=np.zeros(mean.shape), where=variance > 0
    )
    return z


def overlap_tests(
    overlap: Integers, first: Integers, second: Integers, total: int
) -> dict[str, Floats]:
    """The statistics of a matrix of overlaps by column name, with the FDR within each row."""
    log_p = log_upper_tail(overlap, first, second, total)
    log_fdr = log_benjamini_hochberg(log_p)
    return {
        "z": z_score(overlap, first, second, total),
        "p": np.exp(log_p),
        "fdr": np.exp(log_fdr),
        "log10_p": log_p / math.log(10),
        "log10_fdr": log_fdr / math.log(10),
    }


def excess_overlaps(
    starts: Integers, members: Integers, rows: Integers, labels: Integers, ceiling: float
) -> tuple[Integers, Integers, Integers, Floats]:
    """The pairs of a set and a group that overlap more than expected.

    Set `i` holds the items `members[starts[i]:starts[i + 1]]`, and those in `rows` are looked at.
    `labels` gives each item's group, or -1. Returns the set, the group, the overlap and the log
    chance of exactly that overlap, where that chance, a lower bound of p, is under `ceiling`.
    """
    labels = (labels + 1).astype(np.uint32)
    return _excess_overlaps(
        starts, members, rows, labels, np.bincount(labels), _log_factorials(len(labels)), ceiling
    )


@lru_cache(maxsize=2)
def _log_factorials(total: int) -> Floats:
    return np.fromiter(map(math.lgamma, range(1, total + 2)), float, total + 1)


def _log_point(k: Any, a: Any, b: Any, factorials: Floats) -> Any:
    """The log chance of exactly this overlap, for arrays or, in a kernel, for numbers."""
    total = len(factorials) - 1
    margins = factorials[a] + factorials[total - a] + factorials[b] + factorials[total - b]
    cells = factorials[k] + factorials[a - k] + factorials[b - k] + factorials[total - a - b + k]
    return margins - cells - factorials[total]


_compiled_log_point = kernel(_log_point)


@kernel
def _excess_overlaps(
    starts: Integers,
    members: Integers,
    rows: Integers,
    labels: Integers,
    sizes: Integers,
    factorials: Floats,
    ceiling: float,
) -> tuple[Integers, Integers, Integers, Floats]:
    """Group 0 holds the items that are in none."""
    room = 1
    for row in rows:
        room += min(starts[row + 1] - starts[row], len(sizes))
    found, log_point = np.empty((3, room), np.int32), np.empty(room)
    counts, met = np.zeros(len(sizes), np.int32), np.empty(len(sizes) + 1, np.uint32)
    log_ceiling, filled = math.log(ceiling), 0
    for row in rows:
        size, groups = starts[row + 1] - starts[row], 0
        # Both loops write first and advance only on a hit: a branch there cannot be predicted.
        for item in members[starts[row] : starts[row + 1]]:
            group = labels[item]
            met[groups] = group
            groups += counts[group] == 0
            counts[group] += 1
        for group in met[:groups]:
            k = counts[group]
            counts[group] = 0
            point = _compiled_log_point(k, size, sizes[group], factorials)
            found[0, filled], found[1, filled], found[2, filled] = row, group - 1, k
            log_point[filled] = point
            filled += (group > 0) & (k * len(labels) > size * sizes[group]) & (point < log_ceiling)
    return found[0, :filled], found[1, :filled], found[2, :filled], log_point[:filled]
