"""The network again in halves of the patients, and whether a module is found again in them.

Only each gene's best partners in the whole data are correlated again, so twenty halves cost less
than one search.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from genebraid.core.arrays import Array, Floats, Integers
from genebraid.methods.evidence.pool import Members, Pool
from genebraid.methods.evidence.verdicts import SAME_MODULE
from genebraid.methods.pgcna.build import Edges, best_edges
from genebraid.methods.pgcna.graph import Graph, partition
from genebraid.methods.pgcna.recipes import Recipe
from genebraid.runtime.compiled import kernel, summing_kernel
from genebraid.runtime.parallel import in_threads

SPLITS = 10
CANDIDATES = 20
# Multiples of the resolution. Modularity joins a small programme to a neighbour, from which only
# refinement parts it, so the halves are clustered finely too.
LEVELS = (1.0, 10.0)
_BLOCKS = 12
_GENES_AT_ONCE = 1024
_UNIT = 30_000


def candidates(recipe: Recipe) -> int:
    """How many partners each gene chooses its edges from in a half."""
    return max(CANDIDATES, 2 * recipe.edges_per_gene)


class Resampled(NamedTuple):
    """The communities of the halves, coarse and fine. Both arrays are levels x halves x genes.

    Attributes
    ----------
    labels
        Each gene's community; -1 for none.
    hubs
        The genes by the falling weight of their edges inside their community.
    """

    labels: Integers
    hubs: Integers

    @property
    def finest(self) -> "Resampled":
        return Resampled(self.labels[-1:], self.hubs[-1:])


def resample(pool: Pool, partners: Integers, recipe: Recipe) -> tuple[Floats, Resampled]:
    """The weights of the edges to `partners`, summed over the halves; and their communities."""
    size, scores = len(partners), scores_in_halves(pool, partners, recipe.prior, recipe.seed)
    labels, hubs = np.empty((2, len(LEVELS), 2 * SPLITS, size), np.int32)

    def cluster(half: int) -> Edges:
        edges = best_edges(partners, scores(half), recipe)
        graph = Graph.from_edges(size, *edges[:3])
        for level, times in enumerate(LEVELS):
            own = partition(graph, "louvain", recipe.resolution * times, recipe.seed, 0)
            labels[level, half] = own
            hubs[level, half] = _falling(graph.strength_inside(own))
        return edges

    total = np.zeros(partners.shape)
    for edges in in_threads(cluster, range(2 * SPLITS), pool.threads):
        total[edges.gene, edges.place] += edges.weight
    return total, Resampled(labels, hubs)


def _falling(strength: Floats) -> Integers:
    """A stable argsort. Positive floats sort as their bits do, and numpy sorts integers faster."""
    keys = np.arange(len(strength)) - (strength.view(np.int32).astype(np.int64) << 32)
    keys.sort()
    return keys & 0xFFFFFFFF


def summed_graph(partners: Integers, weights: Floats) -> Graph:
    """Where two genes have each other as partners, their weights add up."""
    size, chosen = len(partners), weights > 0
    gene, partner = np.repeat(np.arange(size, dtype=np.int32), chosen.sum(axis=1)), partners[chosen]
    ends = np.minimum(gene, partner), np.maximum(gene, partner)
    summed = csr_array((weights[chosen], ends), (size, size)).tocoo()
    return Graph.from_edges(size, summed.row, summed.col, summed.data)


@lru_cache
def _halves(samples: int, seed: int) -> tuple[Integers, Integers, Floats]:
    """The samples in a random order, where its blocks start, and blocks x halves flags."""
    random, blocks = np.random.default_rng(seed), min(_BLOCKS, samples)
    first = np.array([random.permutation(blocks) < blocks // 2 for _ in range(SPLITS)])
    starts = np.arange(blocks + 1) * samples // blocks
    return random.permutation(samples), starts, np.vstack([first, ~first]).T.astype(np.float32, "C")


def scores_in_halves(
    pool: Pool, partners: Integers, prior: float, seed: int
) -> Callable[[int], Floats]:
    """A function from a half to every gene's mean correlation with its `partners` (-1 for none).

    The mean is over the cohorts that have both, and `prior` more in which they do not correlate.
    """
    partners = np.ascontiguousarray(partners, np.int32)
    sums = np.zeros((*partners.shape, 2 * SPLITS), np.int16)
    shares, totals = pool.weights / pool.weights.sum(), np.zeros(partners.shape, np.float32)

    def in_blocks(work: Callable[[slice], None], size: int) -> None:
        blocks = (slice(at, at + _GENES_AT_ONCE) for at in range(0, size, _GENES_AT_ONCE))
        list(in_threads(work, blocks, pool.threads))

    def add_cohort(matrix: Array, rows: Integers, share: np.float32) -> None:
        order, starts, flags = _halves(matrix.shape[1], seed)
        values, counts = (
            np.empty_like(matrix, order="C"),
            np.diff(starts).astype(np.float32) @ flags,
        )
        moments = np.zeros((len(values), 2, 2 * SPLITS), np.float32)

        def shuffle(block: slice) -> None:
            matrix[block].take(order, axis=1, out=values[block], mode="clip")
            _moments(values[block], starts, flags, counts, moments[block])

        def add(block: slice) -> None:
            own = rows[block], partners[block], sums[block], totals[block]
            _add_correlations(values, starts, flags, moments, share, rows, *own, counts.copy())

        in_blocks(shuffle, len(values))
        in_blocks(add, len(rows))

    for own, rows, share in zip(pool.profiles, pool.rows, shares, strict=True):
        add_cohort(own.matrix, rows, share)
    scale = (totals > 0) / (_UNIT * (totals + prior / len(shares)).clip(1e-6))
    return lambda half: sums[:, :, half] * scale


def found_again(members: Members, resampled: Resampled) -> Floats:
    """The share of halves in which each module has a match."""
    return np.asarray((matches(members, resampled) >= SAME_MODULE).mean(axis=0))


def matches(members: Members, resampled: Resampled) -> Floats:
    """Halves x modules: the Jaccard index of the best match."""
    _, halves, size = resampled.labels.shape
    genes = members.gene[np.argsort(members.module, kind="stable")]
    starts, jaccard = np.append(0, members.sizes.cumsum()), np.zeros((halves, members.modules))
    for labels, hubs in zip(*resampled, strict=True):
        _raise_to_matches(genes, starts, labels, hubs, np.zeros((4, size + 1), np.int64), jaccard)
    return jaccard


@kernel
def _raise_to_matches(
    genes: Integers,
    starts: Integers,
    labels: Integers,
    hubs: Integers,
    space: Integers,
    jaccard: Floats,
) -> None:
    """Communities are neither pruned nor merged, as modules are, so the match allows for both.

    It is a community's most connected genes, up to twice the module's size, or else all the
    communities that lie mostly inside the module.
    """
    counts, rank, whole, core = space[0], space[1], space[2], space[3]
    for half in range(len(labels)):
        for label in range(len(counts)):
            counts[label] = 0
        for place in range(labels.shape[1]):
            gene = hubs[half, place]
            rank[gene] = counts[labels[half, gene]]
            counts[labels[half, gene]] += 1
        for module in range(len(starts) - 1):
            size, best = starts[module + 1] - starts[module], jaccard[half, module]
            for member in range(starts[module], starts[module + 1]):
                label = labels[half, genes[member]]
                whole[label] += label >= 0
                core[label] += (label >= 0) & (rank[genes[member]] < 2 * size)
            shared = joined = 0
            for member in range(starts[module], starts[module + 1]):
                label = labels[half, genes[member]]
                count = counts[label]
                own = core[label] / (size + (count if count < 2 * size else 2 * size) - core[label])
                best, inside = own if own > best else best, 2 * whole[label] > count
                shared, joined = shared + inside * whole[label], joined + inside * count
                whole[label] = core[label] = 0
            own = shared / (size + joined - shared)
            jaccard[half, module] = own if own > best else best


@summing_kernel
def _moments(values: Array, starts: Integers, flags: Floats, counts: Floats, out: Floats) -> None:
    """Genes x 2 x halves: the sum over the root of the count, and one over the centred length."""
    for gene in range(len(values)):
        for block in range(len(flags)):
            total = squares = np.float32(0)
            for sample in range(np.uint64(starts[block]), np.uint64(starts[block + 1])):
                total += np.float32(values[gene, sample])
                squares += np.float32(values[gene, sample]) ** 2
            for half in range(len(counts)):
                out[gene, 0, half] += flags[block, half] * total
                out[gene, 1, half] += flags[block, half] * squares
        for half in range(len(counts)):
            out[gene, 0, half] /= np.sqrt(counts[half])
            spread = out[gene, 1, half] - out[gene, 0, half] ** 2
            varies = spread > 1e-3 * out[gene, 1, half]
            out[gene, 1, half] = 1 / np.sqrt(spread) if varies else 0


@summing_kernel
def _add_correlations(
    values: Array,
    starts: Integers,
    flags: Floats,
    moments: Floats,
    share: np.float32,
    all_rows: Integers,
    rows: Integers,
    partners: Integers,
    sums: Integers,
    totals: Floats,
    products: Floats,
) -> None:
    weight = share * np.float32(_UNIT)
    for gene in range(len(rows)):
        for place in range(partners.shape[1]):
            partner = partners[gene, place]
            if (partner | rows[gene] | all_rows[partner]) < 0:
                continue
            a, b = np.uint64(rows[gene]), np.uint64(all_rows[partner])
            totals[gene, place] += share
            for half in range(len(products)):
                products[half] = -moments[a, 0, half] * moments[b, 0, half]
            for block in range(len(flags)):
                total = np.float32(0)
                for sample in range(np.uint64(starts[block]), np.uint64(starts[block + 1])):
                    total += np.float32(values[a, sample]) * np.float32(values[b, sample])
                for half in range(len(products)):
                    products[half] += flags[block, half] * total
            for half in range(len(products)):
                r = products[half] * moments[a, 1, half] * moments[b, 1, half]
                sums[gene, place, half] += np.int16(np.rint(r * weight))
