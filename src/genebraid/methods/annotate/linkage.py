"""Hierarchical clustering by Lance and Williams' updates (Müllner 2011, the generic algorithm).

scipy's holds the GIL until its tree is done, so it can neither run in threads nor be interrupted.
"""

from collections.abc import Sequence

import numpy as np

from genebraid.core.arrays import Floats, Integers
from genebraid.runtime.compiled import inner_kernel, kernel
from genebraid.runtime.parallel import stop_if_abandoned

_WARD, _AVERAGE, _COMPLETE, _MCQUITTY, _CENTROID, _MEDIAN, _SINGLE = range(7)
# By their names in R's hclust: the update, and the power of the distances that it is given.
LINKAGES = {
    "ward.D": (_WARD, 1),
    "ward.D2": (_WARD, 2),
    "average": (_AVERAGE, 1),
    "complete": (_COMPLETE, 1),
    "mcquitty": (_MCQUITTY, 1),
    "centroid": (_CENTROID, 1),
    "median": (_MEDIAN, 1),
    "single": (_SINGLE, 1),
}
_MERGES_AT_ONCE = 64


def linkage_cuts(distances: Floats, linkage: str, counts: Sequence[int]) -> list[Integers]:
    """The tree's clusterings into each of `counts` clusters, from the `distances` of all pairs.

    It is cut by the order of merging, as in R: heights can tie, and for centroids even fall.
    """
    update, power = LINKAGES[linkage]
    points = np.arange(int(np.sqrt(2 * len(distances))) + 1)
    # The distance of points a < b is at starts[a] + b.
    starts = points * (2 * len(points) - points - 3) // 2 - 1
    left = np.power(distances, power, dtype=float)
    size, nearest, least = (
        np.ones(len(points)),
        points + 1,
        np.where(points < points[-1], -np.inf, np.inf),
    )
    merges = np.empty((len(points) - 1, 2), np.int64)
    for first in range(0, len(merges), _MERGES_AT_ONCE):
        stop_if_abandoned()
        _merge(left, starts, update, size, nearest, least, merges[first : first + _MERGES_AT_ONCE])
    return [_cut(points, merges[: len(points) - count]) for count in counts]


def _cut(points: Integers, merges: Integers) -> Integers:
    home = points.copy()
    home[merges[:, 1]] = merges[:, 0]
    while (home[home] != home).any():
        home = home[home]
    return np.unique(home, return_inverse=True)[1]


@kernel
def _merge(
    distances: Floats,
    starts: Integers,
    update: int,
    size: Floats,
    nearest: Integers,
    least: Floats,
    merges: Integers,
) -> None:
    """Fill `merges` with pairs a < b, of which a then stands for both.

    No later cluster is nearer to one than its `least`, which is put right only when it matters.
    """
    for step in range(len(merges)):
        a = _smallest(least)
        while least[a] != distances[starts[a] + nearest[a]]:
            nearest[a] = a + 1 + _smallest(distances[starts[a] + a + 1 : starts[a] + len(size)])
            least[a] = distances[starts[a] + nearest[a]]
            a = _smallest(least)
        b = nearest[a]
        for c in range(len(size)):
            if size[c] == 0 or c in (a, b):
                continue
            to_a = starts[c] + a if c < a else starts[a] + c
            to_b = starts[c] + b if c < b else starts[b] + c
            new = _joined(
                update, distances[to_a], distances[to_b], least[a], size[a], size[b], size[c]
            )
            distances[to_a], distances[to_b] = new, np.inf
            if c < a and new < least[c]:
                nearest[c], least[c] = a, new
        merges[step, 0], merges[step, 1] = a, b
        size[a], size[b], distances[starts[a] + b] = size[a] + size[b], 0, np.inf
        least[a], least[b] = -np.inf, np.inf


@inner_kernel
def _smallest(values: Floats) -> int:
    best, least = 0, np.inf
    for place in range(len(values)):
        if values[place] < least:
            best, least = place, values[place]
    return best


@inner_kernel
def _joined(
    update: int, to_a: float, to_b: float, between: float, a: float, b: float, c: float
) -> float:
    """A cluster's distance from two that merge. `a`, `b` and `c` are their sizes and its own."""
    if update == _WARD:
        return ((a + c) * to_a + (b + c) * to_b - c * between) / (a + b + c)
    if update == _AVERAGE:
        return (a * to_a + b * to_b) / (a + b)
    if update == _CENTROID:
        return (a * to_a + b * to_b - a * b * between / (a + b)) / (a + b)
    if update == _MCQUITTY:
        return (to_a + to_b) / 2
    if update == _MEDIAN:
        return (to_a + to_b) / 2 - between / 4
    return to_a if (to_a > to_b) == (update == _COMPLETE) else to_b
