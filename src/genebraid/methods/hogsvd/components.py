"""One cohort's co-expression matrix E = DᵀD, kept as its thin eigendecomposition."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from genebraid.core.arrays import Floats, Integers
from genebraid.methods.hogsvd.recipes import Count
from genebraid.runtime.parallel import interruptible, stop_if_abandoned

# Genes differ in variance, which widens the spectrum of noise beyond the textbook's edge.
_NOISE_MARGIN = 1.2
# S divides by each variance, so a long tail of weak components would rule it.
MOST_COMPONENTS = 50
_GENES_AT_ONCE = 512


class Components(NamedTuple):
    """E = directions.T @ diag(variances) @ directions, with orthonormal rows, largest first."""

    directions: Floats
    variances: Floats


def scaled(values: Floats, centre: bool) -> Floats:
    """Dᵀ in float64. Centring also divides by the root of the size, so E is a covariance."""
    data = values.astype(np.float64)
    if centre:
        data -= data.mean(axis=1, keepdims=True)
        data /= np.sqrt(data.shape[1])
    return data


class Matrix:
    """A cohort's genes x samples `values`, of which all samples or some are decomposed."""

    def __init__(self, values: Floats, centre: bool) -> None:
        self.values, self.centre = values, centre
        # DDᵀ has the non-zero eigenvalues of E, and holds that of any choice of samples.
        self._products: Floats | None = None
        if len(values) > values.shape[1]:
            self._products = np.zeros((values.shape[1],) * 2)
            for block in self._blocks(8 * _GENES_AT_ONCE):
                data = scaled(values[block], centre)
                self._products += interruptible(np.matmul, data.T, data)

    def components(self, count: Count, samples: Integers | None = None) -> Components:
        """`count` of them, all, or those above the noise."""
        genes, total = self.values.shape
        samples = np.arange(total) if samples is None else samples
        if self._products is None:
            values = self.values.take(samples, axis=1)
            if genes > len(samples):
                return Matrix(values, self.centre).components(count)
            return interruptible(_of_few_genes, scaled(values, self.centre), count)
        products = self._products[np.ix_(samples, samples)]
        if self.centre:
            products = products - products.mean(axis=0)
            products = (products - products.mean(axis=1, keepdims=True)) * (total / len(samples))
        variances, vectors = interruptible(_leading, products, count, genes)
        weights = (vectors / np.sqrt(variances)).T
        if self.centre:
            weights = (weights - weights.mean(axis=1, keepdims=True)) / np.sqrt(len(samples))
        directions = np.empty((len(variances), genes))
        for block in self._blocks(_GENES_AT_ONCE):
            directions[:, block] = (
                weights @ self.values[block].take(samples, axis=1).astype(float).T
            )
        return Components(directions, variances)

    def _blocks(self, size: int) -> Iterator[slice]:
        for first in range(0, len(self.values), size):
            stop_if_abandoned()
            yield slice(first, first + size)


def _of_few_genes(data: Floats, count: Count) -> Components:
    variances, vectors = _leading(data @ data.T, count, data.shape[1])
    return Components(np.ascontiguousarray(vectors.T), variances)


def _leading(products: Floats, count: Count, longer_side: int) -> tuple[Floats, Floats]:
    variances, vectors = np.linalg.eigh(products)
    variances, vectors = variances[::-1], vectors[:, ::-1]
    rank = int((variances > variances[0] * longer_side * np.finfo(float).eps).sum())
    if count == "auto":
        count = _above_noise(variances[:rank], longer_side)
    kept = rank if count == "all" else min(count, rank)
    return variances[:kept], vectors[:, :kept]


def _above_noise(variances: Floats, longer_side: int) -> int:
    """How many pass the Marchenko-Pastur edge of noise that has the same median."""
    if not len(variances):
        return 0
    aspect = len(variances) / longer_side
    edge = np.median(variances) / (1 - aspect / 3) * (1 + np.sqrt(aspect)) ** 2
    return min(int((variances > _NOISE_MARGIN * edge).sum()), MOST_COMPONENTS)
