"""The genes x genes matrices that `evaluate` sets against the parsimonious network.

They are made a block of rows at a time, so that memory holds little but the matrix itself.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from genebraid.core.arrays import Flags, Floats, Integers
from genebraid.methods.pgcna.graph import Graph
from genebraid.methods.pgcna.profiles import Profiles
from genebraid.methods.pgcna.tiles import SIGNIFICANCE, critical_correlation
from genebraid.runtime.parallel import stop_if_abandoned, thread_map
from genebraid.stats.correlation import correlation_p

LEAST_WEIGHT = 0.01
_BLOCK = 512


def median_correlations(
    profiles: Sequence[Profiles], genes: pd.Index, threads: int | None
) -> Floats:
    """Each pair's median r over the cohorts that kept both; 0 where the median p is over 0.05."""
    units = [_unit_profiles(own, genes) for own in profiles]
    samples = np.array([own.samples for own in profiles])
    critical = np.array([critical_correlation(count) for count in samples], np.float32)

    def tile(rows: slice, columns: slice) -> Floats:
        r = np.stack([unit[rows] @ unit[columns].T for unit in units], axis=-1)
        cohorts = np.count_nonzero(~np.isnan(r), axis=-1)
        significant = _median_p_passes(r, cohorts, critical, samples)
        r.sort(axis=-1)
        middle = np.take_along_axis(r, np.stack([(cohorts - 1) // 2, cohorts // 2], axis=-1), -1)
        return np.where(significant, (middle[..., 0] + middle[..., 1]) / 2, 0)

    matrix = _symmetric(len(genes), tile, threads, "Correlating all pairs")
    np.fill_diagonal(matrix, 1)
    return matrix


def row_products(rows: Floats, threads: int | None) -> Floats:
    return _symmetric(len(rows), lambda a, b: rows[a] @ rows[b].T, threads, "Comparing rows")


def row_correlations(matrix: Floats, threads: int | None) -> Floats:
    """One round of iPCC (Ren et al. 2013). `matrix` is overwritten."""
    for row in matrix:
        stop_if_abandoned()
        row -= row.mean()
        row /= np.linalg.norm(row) or 1
    return row_products(matrix, threads)


def condensed(products: Floats) -> Floats:
    """Squared Euclidean distances between rows, from their products, as scipy lists pairs."""
    size, squares = len(products), np.diagonal(products).astype(float)
    distances, start = np.empty(size * (size - 1) // 2), 0
    for row in range(size - 1):
        stop_if_abandoned()
        own = squares[row] + squares[row + 1 :] - 2 * products[row, row + 1 :]
        distances[start : start + len(own)] = own.clip(min=0)
        start += len(own)
    return distances


def weighted_graph(matrix: Floats, weigh: Callable[[Floats], Floats] = lambda r: r) -> Graph:
    """The positive entries, reweighted, without edges under 0.01."""
    size = len(matrix)

    def edges(gene: int) -> tuple[Integers, Floats]:
        stop_if_abandoned()
        partners = np.flatnonzero(matrix[gene] > 0)
        weights = weigh(matrix[gene, partners])
        kept = (weights >= LEAST_WEIGHT) & (partners != gene)
        return partners[kept], weights[kept]

    degree = np.array([len(edges(gene)[0]) for gene in range(size)])
    nodes = np.argsort(degree, kind="stable")[np.count_nonzero(degree == 0) :]
    position = np.zeros(size, np.uint32)
    position[nodes] = np.arange(len(nodes))
    starts = np.concatenate([[0], np.cumsum(degree[nodes])]).astype(np.uint32)
    neighbours, weights = np.empty(starts[-1], np.uint32), np.empty(starts[-1], np.float32)
    strength = np.empty(len(nodes))
    for node, gene in enumerate(nodes):
        partners, own = edges(gene)
        span = slice(starts[node], starts[node + 1])
        neighbours[span], weights[span] = position[partners], own
        strength[node] = own.sum(dtype=float)
    return Graph(starts, neighbours, weights, strength, nodes, size)


def _unit_profiles(profiles: Profiles, genes: pd.Index) -> Floats:
    """NaN for a gene that the cohort lacks or did not keep."""
    rows = profiles.genes.get_indexer(genes)
    scale = np.where(rows >= 0, 1 / profiles.length[rows], np.nan)
    unit: Floats = np.asarray(profiles.values)[rows] * scale[:, None].astype(np.float32)
    return unit


def _median_p_passes(r: Floats, cohorts: Integers, critical: Floats, samples: Integers) -> Flags:
    significant = np.count_nonzero(np.abs(r) >= critical, axis=-1)
    passes: Flags = 2 * significant > cohorts
    # Only where exactly half are significant does the median need the p-values themselves.
    undecided = (2 * significant == cohorts) & (cohorts > 0)
    p = np.sort(correlation_p(r[undecided], samples), axis=-1)
    half = significant[undecided, None]
    middle = np.take_along_axis(p, np.hstack([half - 1, half]), axis=-1)
    passes[undecided] = middle.mean(axis=-1) <= SIGNIFICANCE
    return passes


def _symmetric(
    size: int, tile: Callable[[slice, slice], Floats], threads: int | None, description: str
) -> Floats:
    matrix = np.empty((size, size), np.float32)

    def fill(place: tuple[slice, slice]) -> None:
        rows, columns = place
        values = tile(rows, columns)
        if rows == columns:
            values = np.triu(values) + np.triu(values, 1).T
        matrix[rows, columns], matrix[columns, rows] = values, values.T

    blocks = [slice(start, start + _BLOCK) for start in range(0, size, _BLOCK)]
    places = [(rows, columns) for n, rows in enumerate(blocks) for columns in blocks[n:]]
    thread_map(fill, places, threads, description)
    return matrix
