"""What shuffling the samples would give, from exact moments and without doing it.

The moments of a correlation are Pitman's (1937), and those of a share of variance are Box and
Watson's (1962). Both are exact without covariates. With them, residuals stand for the values.
"""

from functools import cache

import numpy as np
from scipy import special

from genebraid.core.arrays import Array, Floats

_ROUNDING = 1e-9
_LEAST_SKEW = 1e-4


def basis_of(columns: Floats) -> Floats:
    """Orthonormal columns that span the same space."""
    vectors, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    basis: Floats = vectors[:, lengths > _ROUNDING * lengths.max(initial=1)]
    return basis


def residuals(columns: Floats, held: Floats) -> tuple[Floats, Floats]:
    """What the basis `held` leaves of each column, at unit length, and the length that it had.

    Both are NaN where nothing is left.
    """
    along = held.T @ columns
    # Subtracting is several times faster where both lie alike in memory.
    rest = np.dot(along.T, held.T).T if np.isfortran(columns) else np.dot(held, along)
    np.subtract(columns, rest, out=rest)
    length = np.sqrt(np.einsum("sc,sc->c", rest, rest))
    length[length <= _ROUNDING * np.linalg.norm(along, axis=0)] = np.nan
    rest /= length
    return rest, length


def correlation_skew(columns: Floats, other: Floats) -> Floats:
    """The skewness of each column's correlation with `other`. All are centred, of unit length."""
    n = len(other)
    cubes: Floats = np.einsum("sc,sc,sc->c", columns, columns, columns) * (other**3).sum()
    return cubes * float(n * (n - 1) ** 0.5 / max(n - 2, 1))


def skewed_p(z: Floats, skew: Floats) -> Floats:
    """Two-sided p of a standardised statistic, from the gamma distribution of its skewness."""
    shape = 4 / np.maximum(np.abs(skew), _LEAST_SKEW) ** 2
    place = (shape + np.where(skew < 0, -z, z) * np.sqrt(shape)).clip(min=0)
    tail: Floats = np.minimum(special.gammainc(shape, place), special.gammaincc(shape, place))
    return 2 * tail


def df_factor(columns: Floats, leverage: Floats, tested: int) -> Floats:
    """Columns x tests: what the F test's degrees of freedom must be multiplied by.

    The share of a column that is explained then has the variance that shuffles give it. `columns`
    are centred, of unit length; `leverage` (samples x tests) is that of `tested` centred columns.
    """
    n, k = len(columns), tested
    squares = np.square(columns)
    fourth = np.einsum("sc,sc->c", squares, squares)
    kurtosis = (n - 1) * (n * (n + 1) * fourth - 3 * (n - 1)) / (n - 2) / (n - 3)
    usual = k**2 / n + 2 * k * (n - k - 1) / (n * (n + 1))
    uneven = ((leverage**2).sum(axis=0) - usual) * (n + 1) / (2 * k * (n - 1 - k))
    variance_ratio = 1 + np.outer(kurtosis, uneven)
    factor: Floats = ((n + 1) / variance_ratio - 2) / (n - 1)
    return factor


@cache
def rank_sum_p(samples: int, group: int) -> Floats:
    """Wilcoxon's exact two-sided p, indexed by the sum of a group's untied ranks."""
    ways = np.zeros((group + 1, samples * (samples + 1) // 2 + 1))
    ways[0, 0] = 1
    for rank in range(1, samples + 1):
        ways[1:, rank:] += ways[:-1, :-rank].copy()
    share = ways[group] / ways[group].sum()
    p: Floats = (2 * np.minimum(share.cumsum(), share[::-1].cumsum()[::-1])).clip(max=1)
    return p


def log_smallest_p(columns: Array) -> Floats:
    """Log of the share of shuffles in which each column's values only rise, or only fall."""
    ordered, place = np.sort(columns, axis=0), np.arange(len(columns))[:, None]
    starts = np.diff(ordered, axis=0, prepend=np.nan) != 0
    among_equals = place - np.maximum.accumulate(place * starts) + 1
    share: Floats = np.log(2) + np.log(among_equals / (place + 1)).sum(axis=0)
    return share
