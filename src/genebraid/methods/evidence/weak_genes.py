"""Genes that are too weakly expressed to measure, and the trace that depth leaves in them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from genebraid.core.arrays import Floats
from genebraid.core.cohort import Cohort
from genebraid.core.errors import InputError
from genebraid.core.names import positions
from genebraid.runtime.console import note
from genebraid.stats.ranks import centred_ranks, row_quantiles, unit_rows

# At ten reads, counting alone still moves a value by a third.
FEWEST_READS = 10
# A programme may be on in a few patients only, so a gene is judged where it is highest.
LEAST_SHARE_OF_SAMPLES, FEWEST_SAMPLES = 0.1, 3
_WEAKER_HALF, _MOST_WITNESSES = 0.5, 300
_GENES_AT_ONCE = 2048


class Levels(NamedTuple):
    """How highly a cohort's genes are expressed.

    Attributes
    ----------
    percentile
        For each of `genes`, of its level where it is highest.
    witnesses
        Genes x samples: the unit ranks of some of the weaker half. What all of them share is the
        depth of a library, or the background of an array.
    witnessed
        Their percentiles.
    """

    genes: pd.Index
    percentile: Floats
    witnesses: Floats
    witnessed: Floats


def without(cohort: Cohort, weak: pd.Index) -> Cohort:
    if weak.empty:
        return cohort
    if len(cohort.genes) - len(weak) < 2:
        raise InputError(
            f"{cohort.name}: its genes are all too weakly expressed to measure (under "
            f"{FEWEST_READS} reads, or 1 CPM, in nine samples of ten). --keep-weak keeps them."
        )
    sentence = f"Left out {len(weak):,} genes that are too weakly expressed to measure."
    note(f"{cohort.name}: {sentence}")
    kept = positions(cohort.genes, weak) < 0
    return cohort.changed(sentence, values=cohort.values[kept], genes=cohort.genes[kept])


def left_out(genes: pd.Index, reasons: Mapping[str, Sequence[pd.Index]]) -> pd.DataFrame:
    """The genes that are not among the analysed `genes`, each with the first reason that has it."""
    parts, known = [], genes
    for reason, lists in reasons.items():
        new = lists[0].append(list(lists[1:]))
        new = new[positions(new, known) < 0].unique()
        parts.append(pd.DataFrame({"gene": new, "reason": reason}, dtype=str))
        known = known.append(new)
    return pd.concat(parts).sort_values("gene", ignore_index=True)


def weak_genes(read: Cohort, prepared: Cohort) -> pd.Index:
    """The genes that seldom reach ten reads or, where reads are not known, 1 CPM, TPM or FPKM."""
    if read.scale == "counts":
        return read.genes[_high_levels(read.values) < FEWEST_READS]
    if read.scale == "ratio":
        return read.genes[:0]
    values, floor = prepared.values, float(np.nanmin(prepared.values))
    sparse = values[(values == floor).any(axis=1)]
    if len(sparse) < 0.01 * len(values):  # no zeros: an array, or a table already filtered
        return read.genes[:0]

    def above_zero(level: Floats) -> Floats:
        return level - floor if prepared.scale == "linear" else np.exp2(level) - np.exp2(floor)

    # A sparse gene's least value is about one read, which guards against other units.
    least = np.where(sparse > floor, sparse, np.inf).min(axis=1)
    one_read = float(above_zero(np.quantile(least, 0.25, method="lower")))
    return prepared.genes[above_zero(_high_levels(values)) < min(1, FEWEST_READS * one_read)]


def levels_of(cohort: Cohort, measured: pd.Index) -> Levels | None:
    """Percentiles are among the `measured` genes. Log ratios have no levels."""
    if cohort.scale == "ratio":
        return None
    rows = positions(measured, cohort.genes)
    level = pd.Series(_high_levels(cohort.values)[rows])
    percentile = level.rank(pct=True).to_numpy(np.float32)
    weak = np.argsort(percentile, kind="stable")[: np.count_nonzero(percentile <= _WEAKER_HALF)]
    weak = weak[:: 1 + len(weak) // _MOST_WITNESSES]
    ranks = unit_rows(centred_ranks(cohort.values, rows[weak]))
    return Levels(measured, percentile, ranks.astype(np.float32), percentile[weak])


def _high_levels(values: Floats) -> Floats:
    samples = values.shape[1]
    share = 1 - max(LEAST_SHARE_OF_SAMPLES, (FEWEST_SAMPLES - 1) / max(samples - 1, FEWEST_SAMPLES))
    blocks = np.array_split(values, 1 + len(values) // _GENES_AT_ONCE)
    return np.concatenate([row_quantiles(block, share)[0] for block in blocks])
