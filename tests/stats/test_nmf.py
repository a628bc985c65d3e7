from itertools import combinations

import numpy as np
import pytest
from sklearn.decomposition import NMF
from sklearn.metrics import adjusted_rand_score

from genebraid.stats.nmf import Nmf, mean_adjusted_rand


@pytest.mark.parametrize("shape", [(13, 41), (200, 150)])
@pytest.mark.parametrize("rank", [2, 3, 4])
def test_reaches_the_objective_of_as_many_scikit_learn_restarts(shape, rank):
    rng = np.random.default_rng(0)
    matrix = rng.gamma(0.4, size=(shape[0], 5)) @ rng.gamma(0.4, size=(5, shape[1]))
    matrix += rng.exponential(size=shape)
    basis, mixture = Nmf(matrix, [rank], 10, rng).fit(rank)
    peers = (NMF(rank, init="random", tol=1e-6, max_iter=9999, random_state=n) for n in range(10))
    best = min(peer.fit(matrix).reconstruction_err_ for peer in peers)
    assert min(basis.min(), mixture.min()) >= 0
    np.testing.assert_allclose(np.linalg.norm(basis, axis=1), 1, rtol=1e-5)
    assert np.linalg.norm(matrix - basis.T @ mixture) == pytest.approx(best, rel=1e-4)


def test_mean_adjusted_rand():
    rng = np.random.default_rng(0)
    labels = np.where(rng.random((5, 60)) < 0.3, rng.integers(4, size=(5, 60)), np.arange(60) % 3)
    expected = np.mean([adjusted_rand_score(a, b) for a, b in combinations(labels, 2)])
    # Of equally strong factors the first counts.
    mixture = (np.arange(4)[:, None] >= labels[:, None]).astype(np.float32)
    assert mean_adjusted_rand(mixture) == pytest.approx(expected)


@pytest.mark.parametrize("restarts", [2, 20])
@pytest.mark.parametrize("groups", [2, 3, 5])
def test_ranks_come_in_the_order_that_all_their_restarts_give(groups, restarts):
    rng, ranks = np.random.default_rng(groups), [2, 3, 4, 5]
    z = rng.normal(size=(30, groups))[:, np.arange(120) % groups] + rng.normal(size=(30, 120))
    racing, whole = (
        Nmf(np.vstack([z, -z]).clip(0), ranks, restarts, np.random.default_rng(0)) for _ in range(2)
    )
    expected = [(rank, whole.stability(rank)) for rank in ranks]
    expected.sort(key=lambda own: (round(own[1], 2), own[0]), reverse=True)
    assert list(racing.by_stability()) == expected
