"""Profiles in which the dominant axes of a cohort no longer drown its specific programmes."""

from dataclasses import replace
from functools import partial

import numpy as np

from genebraid.core.arrays import Array, Floats, Integers
from genebraid.methods.evidence.pool import Pool
from genebraid.methods.pgcna.profiles import Profiles, row_lengths
from genebraid.methods.pgcna.tiles import (
    COHORTS,
    CORRELATION,
    PARTNER,
    SCORE,
    critical_correlation,
)
from genebraid.runtime.compiled import summing_kernel
from genebraid.runtime.parallel import in_threads
from genebraid.stats.ranks import row_quantiles

# A large cohort is damped in parts, so that the time grows only linearly with its samples.
_SAMPLES_AT_ONCE = 500
_GENES_AT_ONCE = 2048
# Whole numbers keep the search exact, in half the memory.
_UNIT = 2**15 - 1


def damped(profiles: Profiles, threads: int | None = 1) -> Profiles:
    """Each singular value s above the median s₀ becomes √(s s₀): halfway to whitening."""
    values, scale = profiles.matrix, (1 / profiles.length[:, None]).astype(np.float32)
    count = -(-profiles.samples // _SAMPLES_AT_ONCE)
    parts, blocks = [slice(part, None, count) for part in range(count)], _blocks(len(values))

    def products(block: slice, part: slice) -> Floats:
        rows = (values[block, part] * scale[block])[profiles.variant[block]]
        return np.asarray(rows.T @ rows)

    def leading(part: slice) -> tuple[Floats, Floats]:
        total = np.zeros((len(values[0, part]),) * 2)
        for own in in_threads(partial(products, part=part), blocks, threads if count == 1 else 1):
            total += own
        return _losses(total)

    losses = list(in_threads(leading, parts, threads))
    out = np.empty(values.shape, np.int16)

    def damp(block: slice) -> Floats:
        unit = np.empty(out[block].shape, np.float32)
        for part, (axes, loss) in zip(parts, losses, strict=True):
            own = values[block, part] * scale[block]
            np.subtract(own, (own @ axes * loss) @ axes.T, out=unit[:, part])
        unit -= unit.mean(axis=1, keepdims=True)
        unit *= (_UNIT / row_lengths(unit)[:, None]).astype(np.float32)
        out[block] = np.rint(unit, out=unit)
        return row_lengths(out[block])

    length = np.concatenate(list(in_threads(damp, blocks, threads)))
    return replace(profiles, values=out, length=length)


def undamped_table(pool: Pool, partners: Integers, prior: float) -> Floats:
    """A table (see `tiles`) of the true correlations with the `partners` that damping named."""
    partners, blocks = np.ascontiguousarray(partners), _blocks(len(partners))
    r = np.full((len(pool.profiles), *partners.shape), np.nan, np.float32)

    def correlate(cohort: int) -> None:
        own = pool.profiles[cohort]
        _correlate(own.matrix, own.length, pool.rows[cohort], partners, r[cohort])

    list(in_threads(correlate, range(len(r)), pool.threads))
    critical = [critical_correlation(count) for count in pool.worth]
    table = np.zeros((*partners.shape, 4))
    table[:, :, PARTNER] = partners

    def summarise(genes: slice) -> None:
        block, out = np.moveaxis(r[:, genes], 0, 2).copy(), table[genes]
        m = out[:, :, COHORTS] = np.isfinite(block).sum(axis=2)
        median = out[:, :, CORRELATION] = np.nan_to_num(row_quantiles(block, 0.5)[0]).clip(max=1)
        significant = 2 * (block >= critical).sum(axis=2) >= m
        out[:, :, SCORE] = significant * median * m / np.maximum(m + prior, 1)

    list(in_threads(summarise, blocks, pool.threads))
    return table


def _blocks(genes: int) -> list[slice]:
    return [slice(at, at + _GENES_AT_ONCE) for at in range(0, genes, _GENES_AT_ONCE)]


def _losses(products: Floats) -> tuple[Floats, Floats]:
    """The axes above the median, and the share of each that is taken away."""
    squares, axes = np.linalg.eigh(products)
    # Replicated samples, or few genes, leave axes that hold nothing but rounding.
    median = np.median(squares[squares > 1e-6 * squares[-1]])
    above = squares > median
    loss = 1 - (median / squares[above]) ** 0.25
    return axes[:, above].astype(np.float32), loss.astype(np.float32)


@summing_kernel
def _correlate(
    values: Array, length: Floats, rows: Integers, partners: Integers, r: Floats
) -> None:
    for gene in range(len(partners)):
        for place in range(partners.shape[1]):
            a, b = rows[gene], rows[partners[gene, place]]
            if (partners[gene, place] | a | b) >= 0:
                total = 0.0
                for sample in range(values.shape[1]):
                    total += np.float64(values[a, sample]) * values[b, sample]
                r[gene, place] = total / (length[a] * length[b])
