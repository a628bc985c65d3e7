"""Ranks and quantiles along rows, with ties averaged."""

import numpy as np

from genebraid.core.arrays import Array, Floats, Integers
from genebraid.runtime.compiled import kernel
from genebraid.runtime.parallel import stop_if_abandoned

_ROWS_AT_ONCE_IN_VALUES = 2**16
_MISSING_KEY = 2**31 - 1
_LARGEST_INT16_ROW = 2**15
_ROUNDING = 1e-14


def centred_ranks(values: Floats, rows: Integers | None = None) -> Array:
    """Twice (rank - middle rank) along each row of float32 `values`: always a whole number.

    A missing value takes the middle rank, which is 0. The type is int16 where that is wide enough.
    With `rows`, only those are ranked.
    """
    rows = np.arange(len(values)) if rows is None else rows
    columns = values.shape[1]
    ranks = np.empty(
        (len(rows), columns), np.int16 if columns <= _LARGEST_INT16_ROW else np.float32
    )
    step = max(1, _ROWS_AT_ONCE_IN_VALUES // max(columns, 1))
    for start in range(0, len(rows), step):
        stop_if_abandoned()
        block = np.ascontiguousarray(values[rows[start : start + step]], dtype=np.float32)
        keys = _sort_keys(block.view(np.int32))
        keys.sort(axis=1)  # numpy sorts integers with SIMD; an argsort is several times slower
        _rank_sorted(keys, ranks[start : start + step])
    return ranks


def row_quantiles(values: Floats, *shares: float) -> Floats:
    """`np.nanquantile` along the last axis, by one sort where it would loop over rows in Python."""
    ordered = np.sort(values, axis=-1)
    last = np.maximum(np.count_nonzero(~np.isnan(ordered), axis=-1, keepdims=True) - 1, 0)
    place = last * np.array(shares)
    below, above = (
        np.take_along_axis(ordered, side(place).astype(int), axis=-1).astype(float)
        for side in (np.floor, np.ceil)
    )
    return np.asarray(np.moveaxis(below + (above - below) * (place % 1), -1, 0))


def unit_rows(values: Array) -> Floats:
    """Rows centred and scaled so that their dot products are correlations; constant ones are NaN.

    A missing value takes its row's mean. Give `centred_ranks` for Spearman's correlation.
    """
    unit, _ = centred_rows(values)
    with np.errstate(invalid="ignore"):
        unit /= np.sqrt(np.einsum("ij,ij->i", unit, unit))[:, None]
    return unit


def standardised(values: Floats) -> tuple[Floats, Floats, Floats]:
    """Rows as z-scores, their means, and their deviations, which divide by n - 1 as R's do.

    A missing value stays so. A constant row is 0.
    """
    z, mean = centred_rows(values)
    gaps = np.flatnonzero(np.isnan(np.einsum("ij->i", values)))
    missing, count = np.isnan(values[gaps]), np.full(len(values), values.shape[1])
    count[gaps] -= missing.sum(axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        deviation = np.sqrt(np.einsum("ij,ij->i", z, z) / (count - 1))
        z *= np.where(deviation > _ROUNDING * np.abs(mean), 1 / deviation, 0)[:, None]
    z[gaps] = np.where(missing, np.nan, z[gaps])
    return z, mean, deviation


def centred_rows(values: Array) -> tuple[Floats, Floats]:
    """A float64 copy less each row's mean, with 0 for a missing value; and the means."""
    centred = np.array(values, dtype=float, order="C")
    with np.errstate(invalid="ignore"):
        mean = centred.sum(axis=1) / centred.shape[1]
        has_gaps = np.isnan(mean)
        gapped = centred[has_gaps]
        missing = np.isnan(gapped)
        mean[has_gaps] = np.where(missing, 0, gapped).sum(axis=1) / (~missing).sum(axis=1)
        centred -= mean[:, None]
    centred[has_gaps] = np.where(missing, 0, centred[has_gaps])
    return centred, mean


@kernel
def _sort_keys(bits: Integers) -> Integers:
    """Each float as an integer that sorts the same way, with its column in the low half."""
    keys = np.empty(bits.shape, np.int64)
    for row in range(bits.shape[0]):
        for column in range(bits.shape[1]):
            size = np.int64(bits[row, column] & 0x7FFFFFFF)
            signed = -size if bits[row, column] < 0 else size
            keys[row, column] = ((_MISSING_KEY if size > 0x7F800000 else signed) << 32) + column
    return keys


@kernel
def _rank_sorted(keys: Integers, ranks: Array) -> None:
    for row in range(keys.shape[0]):
        own, out = keys[row], ranks[row]
        present = len(own)
        while present > 0 and own[present - 1] >> 32 == _MISSING_KEY:
            present -= 1
            out[own[present] & 0xFFFFFFFF] = 0
        # A value's rank is the mean of its tie's first and last place: one pass finds each.
        first, last = 0, present - 1
        for place in range(present):
            first = place if own[place] >> 32 != own[first] >> 32 else first
            out[own[place] & 0xFFFFFFFF] = first
        for place in range(present - 1, -1, -1):
            last = place if own[place] >> 32 != own[last] >> 32 else last
            out[own[place] & 0xFFFFFFFF] += last + 1 - present
