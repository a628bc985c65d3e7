"""k-means, as `evaluate` runs it."""

import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from genebraid.core.arrays import Floats, Integers
from genebraid.runtime.parallel import interruptible, thread_map

COMPONENTS = 200


def k_means(
    points: Any, counts: Sequence[int], runs: int, seed: int, threads: int | None
) -> list[Integers]:
    """`runs` seeded clusterings of the rows of `points` for each of `counts`."""

    def one(task: tuple[int, int]) -> Integers:
        state = int(np.random.SeedSequence([seed, *task]).generate_state(1)[0])
        with threadpool_limits(1, "openmp"):
            return np.asarray(KMeans(task[0], n_init=1, random_state=state).fit_predict(points))

    tasks = [(count, run) for count in counts for run in range(runs)]
    # With identical genes there can be fewer clusters than asked for; the table shows how many.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return thread_map(partial(interruptible, one), tasks, threads, "k-means")


def leading_coordinates(matrix: Floats, seed: int) -> tuple[Floats, Floats]:
    """In the leading components: a correlation matrix's rows, and the profiles that it came from.

    Centroids lie almost wholly in those components, and k-means runs far faster there.
    """
    svd = partial(randomized_svd, random_state=seed % 2**32)
    vectors, values, _ = interruptible(svd, matrix, min(COMPONENTS, len(matrix)))
    return vectors * values, vectors * np.sqrt(values)
