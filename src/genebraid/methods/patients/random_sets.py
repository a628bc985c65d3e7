"""Random gene sets, against which a module's link to outcome is judged.

Most large random sets predict breast cancer outcome (Venet et al. 2011). A draw puts all gene
names in a random order, and a cohort's set is the first that it measures. So cohorts share a draw's
genes as far as their platforms allow, just as they share a module's, without being read together.
"""

import numpy as np
import pandas as pd

from genebraid.core.arrays import Array, Floats, Integers
from genebraid.runtime.compiled import kernel
from genebraid.runtime.parallel import thread_map
from genebraid.stats.cox import CoxModel

_DRAWS_AT_ONCE = 1000


def fit_random_sets(
    model: CoxModel,
    genes: pd.Index,
    z: Floats,
    sizes: Integers,
    *,
    draws: int,
    seed: int,
    threads: int | None,
) -> Floats:
    """`log_hr` and `test_se` (2 x `sizes` x `draws`) of signed sums of rows of `z`.

    That is `genes` x patients. With equal signs, all sums would share each patient's mean level,
    and the p-values of one cohort would stand or fall together. A size of 0 has NaN.
    """
    fits = np.full((2, len(sizes), draws), np.nan)
    wanted, places = np.unique(sizes[sizes > 0], return_inverse=True)
    if not len(wanted) or not draws:
        return fits
    rows, signs = draw_genes(genes, draws, wanted[-1], seed)

    def fit(block: slice) -> Floats:
        sums = np.empty((len(wanted), len(rows[block]), z.shape[1]), np.float32)
        _running_sums(z, rows[block], signs[block], wanted, sums)
        return np.reshape(model.ratios(sums.reshape(-1, z.shape[1])), (2, len(wanted), -1))

    parts = thread_map(fit, model.blocks(draws, len(wanted)), threads, "Random gene sets")
    fits[:, sizes > 0] = np.concatenate(parts, axis=2)[:, places]
    return fits


def draw_genes(genes: pd.Index, draws: int, size: int, seed: int) -> tuple[Integers, Floats]:
    """Each draw's first `size` genes in order, as positions in `genes`, and their random signs."""
    hashes = pd.util.hash_array(genes.to_numpy(dtype=object), categorize=False)
    odd = np.random.default_rng(seed).integers(2**64, size=draws, dtype=np.uint64) | 1
    rows = np.empty((draws, size), dtype=int)
    for start in range(0, draws, _DRAWS_AT_ONCE):
        block = slice(start, start + _DRAWS_AT_ONCE)
        _first_by_key(hashes, odd[block], rows[block])
    return rows, np.where((hashes[rows] * odd[:, None] >> 32) & 1, np.float32(1), np.float32(-1))


@kernel
def _first_by_key(hashes: Array, factors: Array, rows: Integers) -> None:
    """For each factor, the places of the smallest products with it, in order.

    Products wrap around: this is multiplicative hashing.
    """
    size = rows.shape[1]
    for draw in range(len(factors)):
        factor, limit = factors[draw], hashes[0]
        for gene in range(len(hashes)):
            key = hashes[gene] * factor
            if gene < size or key < limit:
                place = min(gene, size - 1)
                while place and hashes[rows[draw, place - 1]] * factor > key:
                    rows[draw, place] = rows[draw, place - 1]
                    place -= 1
                rows[draw, place] = gene
                limit = hashes[rows[draw, min(gene, size - 1)]] * factor


@kernel
def _running_sums(z: Floats, rows: Integers, signs: Floats, sizes: Integers, sums: Floats) -> None:
    """`sums[k, draw]` becomes that of the draw's first `sizes[k]` signed rows. The sizes rise."""
    for draw in range(len(rows)):
        for k in range(len(sizes)):
            for i in range(z.shape[1]):
                sums[k, draw, i] = sums[k - 1, draw, i] if k else 0
            for place in range(sizes[k - 1] if k else 0, sizes[k]):
                row, sign = rows[draw, place], signs[draw, place]
                for i in range(z.shape[1]):
                    sums[k, draw, i] += sign * z[row, i]


def empirical_p(observed: Floats, random: Floats) -> Floats:
    """The share of sets, the module among them, whose |z| is at least the module's.

    The draws lie along the last axis of `random`; those without a fit do not count.
    """
    as_strong = (np.abs(random) >= np.abs(observed)[..., None] * (1 - 1e-6)).sum(axis=-1)
    draws = (~np.isnan(random)).sum(axis=-1)
    return np.where(np.isnan(observed) | (draws == 0), np.nan, (1 + as_strong) / (1 + draws))
