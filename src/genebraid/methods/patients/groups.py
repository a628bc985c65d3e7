"""Groups of patients from a module's genes. Outcomes play no part, so they can be tested fairly."""

from typing import NamedTuple

import numpy as np

from genebraid.core.arrays import Floats, Integers
from genebraid.stats.nmf import Nmf
from genebraid.stats.ranks import standardised

RANKS = (2, 3, 4, 5)
# The log-rank test is too liberal for a group that expects hardly any events.
SMALLEST_SHARE = 0.1
SMALLEST_GROUP = 5
_LARGEST_Z = 3


class Groups(NamedTuple):
    """`labels` count from 1 by rising mean score; they are None if a group would be too small."""

    labels: Integers | None
    method: str
    stability: float = np.nan


def find_groups(values: Floats, score: Floats, restarts: int, rng: np.random.Generator) -> Groups:
    """Group the columns of `values` (genes x patients, no gaps) by NMF, or k-means for one gene."""
    z = standardised(values)[0].astype(np.float32)
    # Least squares would spend a whole factor on one outlying patient.
    z.clip(-_LARGEST_Z, _LARGEST_Z, out=z)
    smallest = max(SMALLEST_GROUP, SMALLEST_SHARE * z.shape[1])
    method = "k-means" if len(z) == 1 else "nmf"
    ranks = [rank for rank in RANKS if rank <= 2 * len(z) and rank * smallest <= z.shape[1]]
    if not ranks:
        return Groups(None, method)
    if method == "k-means":
        return Groups(_by_score(two_means(z[0]), 2, smallest, score), method)
    nmf = Nmf(np.maximum(np.vstack([z, -z]), 0), ranks, restarts, rng)
    for rank, stability in nmf.by_stability():
        labels = _by_score(nmf.fit(rank).mixture.argmax(axis=0), rank, smallest, score)
        if labels is not None:
            return Groups(labels, method, stability)
    return Groups(None, method)


def two_means(values: Floats) -> Integers:
    """The exact k-means split in two: the cut with the largest sum of squares between groups."""
    ordered = np.sort(values).astype(float)
    below = np.arange(1, len(values))
    between = np.cumsum(ordered - ordered.mean())[:-1] ** 2 / (below * (len(values) - below))
    return np.where(values > ordered[between.argmax()], 1, 0)


def _by_score(labels: Integers, groups: int, smallest: float, score: Floats) -> Integers | None:
    sizes = np.bincount(labels, minlength=groups)
    if sizes.min() < smallest:
        return None
    return (np.bincount(labels, score) / sizes).argsort().argsort()[labels] + 1
