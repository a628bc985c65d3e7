"""Every sample at one sequencing depth.

Scaling a library does not undo its depth: a weak gene is zero more often in a shallow one, and the
mean of its logs is lower. So all weak genes would correlate, and their sum would follow depth.
Binomial thinning gives the reads that a shallower run would have had, which removes the cause.

The coarseness of a matrix is told by what one read is worth: `grain` for each gene at the common
depth, and `share` of that in each sample, so that a sample of share 0.5 is twice as deep.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from genebraid.core.arrays import Flags, Floats, Integers
from genebraid.runtime.parallel import stop_if_abandoned
from genebraid.stats.ranks import row_quantiles

# From this many reads up, the mean effect of thinning is known, and nothing need be drawn.
_MANY_READS = 10
FEWEST_SPARSE_GENES, _MOST_SPARSE_GENES, _FEWEST_SAMPLES = 20, 1000, 6
# More than these shares of the sparse genes' values above zero are single reads.
_SINGLE_IN_A_GENE, _SINGLE_IN_A_SAMPLE = 0.05, 0.02
_ROUNDS = 5
# A gene that is either off or high has no single reads. Few genes are so much shorter than most.
_COARSEST = 10
# A correlation at which depth explains about two thirds of the variance.
_DEPTH_IN_ZEROS = 0.8
_STEPS, _GENES_FOR_STEPS = 20, 4000
_SEED_VALUES = 20
_VALUES_AT_ONCE = 2**17


@dataclass(frozen=True)
class Unlogged:
    """Values that are unlogged only where they are looked at: most cohorts need no thinning."""

    stored: Floats
    unlog: Callable[[Floats], Floats] = np.asarray

    def __getitem__(self, place: Any) -> Floats:
        return self.unlog(self.stored[place])

    def zeros(self) -> Integers:
        """How many each gene has."""
        counts = np.zeros(len(self.stored), int)
        rows = np.flatnonzero(self.unlog(np.fmin.reduce(self.stored, axis=1)) <= 0)
        for block in np.array_split(rows, 1 + len(rows) * self.stored.shape[1] // _VALUES_AT_ONCE):
            counts[block] = np.count_nonzero(self[block] == 0, axis=1)
        return counts


def common_grain(grains: Floats) -> float:
    """Nearly that of the shallowest sample; but a failed one must not cost the rest their reads."""
    tenth = np.nanquantile(1 / grains, 0.1)
    return float(1 / max(np.nanquantile(1 / grains, 0.02, method="lower"), tenth / 2))


def exact_grains(values: Unlogged) -> Floats | None:
    """What a read is worth in each sample, if its values are all multiples of that, as CPM are."""
    grains = []
    for logs in values.stored[:: 1 + len(values.stored) // _GENES_FOR_STEPS].T:
        sample = values.unlog(logs)
        lowest = np.unique(sample[sample > 0])[:_STEPS].astype(float)
        if len(lowest) < _STEPS:
            return None
        reads = np.rint(lowest / np.quantile(np.diff(lowest), 0.25, method="lower"))
        grains.append(lowest.sum() / reads.sum())
        if np.abs(lowest / grains[-1] - reads).max() > 0.02:
            return None
    return np.array(grains)


def infer_grain(values: Unlogged) -> tuple[Floats, Flags] | None:
    """Each gene's `grain`, and whether it is `sparse`, in values such as TPM.

    The lowest values of sparse genes are single reads, worth a factor of the gene (its length)
    times one of the sample (its depth). None unless that depth explains the samples' zeros.
    """
    zeros, samples = values.zeros(), values.stored.shape[1]
    rows = np.flatnonzero((zeros > 0) & (zeros <= min(0.8 * samples, samples - 3)))
    if len(rows) < FEWEST_SPARSE_GENES or samples < _FEWEST_SAMPLES:
        return None
    rows = rows[zeros[rows] >= min(0.3 * samples, np.sort(zeros[rows])[-FEWEST_SPARSE_GENES])]
    rows = rows[:: 1 + len(rows) // _MOST_SPARSE_GENES]
    sparse = values[rows]
    own: Floats = np.ones(len(rows))
    for _ in range(_ROUNDS):
        own = _low_value(sparse / shares_of(sparse, own), _SINGLE_IN_A_GENE)
    shares = shares_of(sparse, own)
    both = pd.DataFrame({"share": np.log(shares), "zeros": (sparse == 0).sum(axis=0)})
    if not both.corr().to_numpy()[0, 1] > _DEPTH_IN_ZEROS:
        return None
    scaled = values[:] / shares.astype(np.float32)
    least = scaled.min(axis=1, where=scaled > 0, initial=np.inf)
    least[rows] = own
    grain = np.minimum(least, np.where(zeros > 0, _COARSEST, 1) * np.median(own))
    return grain * common_grain(shares), np.isin(np.arange(len(zeros)), rows)


def shares_of(sparse: Floats, grain: Floats) -> Floats:
    """Each sample's share, from the rows of sparse genes; NaN if it has none of them."""
    return _low_value((sparse / grain[:, None]).T, _SINGLE_IN_A_SAMPLE)


def _low_value(rows: Floats, quantile: float) -> Floats:
    return np.asarray(row_quantiles(np.where(rows > 0, rows, np.nan), quantile)[0])


def thin(values: Floats, grain: Floats, shares: Floats, pseudocount: float) -> None:
    """Bring unlogged `values` to the depth of `grain`, in place, for log(value + `pseudocount`)."""
    known = np.flatnonzero(np.isfinite(shares))
    for columns in np.array_split(known, 1 + len(known) * len(values) // _VALUES_AT_ONCE):
        stop_if_abandoned()
        samples, share = values.take(columns, axis=1).T.copy(), shares[columns, None]
        reads = np.rint(samples / (grain * share))
        is_many = reads * np.minimum(share, 1) >= _MANY_READS
        drawn = np.flatnonzero(~is_many & (reads >= 0) & (share < 1 + 1e-6))
        sample, gene = np.divmod(drawn, len(values))
        chances = np.array([_chances(own) for own in reads]).take(drawn)
        kept = _binomial_quantiles(
            reads.take(drawn), share.clip(max=1 - 1e-6).take(sample), chances
        )
        # Thinning adds the variance value · grain · (1 - share), which lowers the mean log.
        lowered = samples * grain * (1 - share) / (2 * (samples + np.float64(pseudocount)))
        np.subtract(samples, lowered, out=samples, where=is_many)
        samples.put(drawn, kept * grain.take(gene))
        values[:, columns] = samples.T


def _chances(reads: Floats) -> Floats:
    """Seeded by which genes are lowest: the same in every form, under any name, in any company."""
    is_low: Flags = reads == 0
    if is_low.sum() < _SEED_VALUES < len(reads):
        is_low = reads <= np.partition(reads, _SEED_VALUES)[_SEED_VALUES]
    return np.random.default_rng(zlib.crc32(np.packbits(is_low).tobytes())).random(len(reads))


def _binomial_quantiles(trials: Floats, chance: Floats, levels: Floats) -> Floats:
    """The fewest successes at which each distribution function reaches its level."""
    quantiles, places = np.zeros(len(trials)), np.arange(len(trials))
    term = below = (1 - chance) ** trials
    for kept in count():
        if not len(going := np.flatnonzero((below < levels) & (kept < trials))):
            break
        places, trials, chance, levels = places[going], trials[going], chance[going], levels[going]
        term = term[going] * ((trials - kept) / (kept + 1) * chance / (1 - chance))
        below = below[going] + term
        quantiles[places] = kept + 1
    return quantiles
