"""Cohorts as HO-GSVD needs them: complete matrices of log expression, on the same genes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np
import pandas as pd

from genebraid.core.arrays import Flags
from genebraid.core.cohort import Cohort
from genebraid.core.errors import InputError
from genebraid.runtime.console import note

MOST_MISSING = 0.2
FEWEST_SAMPLES = 4
FEWEST_GENES = 10
_FIRST_LOOK = 8


def as_fpkm(counts: Cohort, lengths: pd.Series) -> Cohort:
    """Fragments per kilobase and million, of the genes that have a length (in bases)."""
    known = counts.genes.intersection(lengths.index)
    if known.empty:
        raise InputError(
            f"{counts.name}: none of its genes (such as {counts.genes[0]}) is in --gene-lengths "
            f"(which has {lengths.index[0]}). Give lengths under the cohort's gene names."
        )
    depth = np.nansum(counts.values, axis=0, dtype=float)
    counts = counts.with_genes(known)
    return counts.changed(
        f"Turned counts into FPKM, for the {len(known):,} genes with a length.",
        values=1e9 * counts.values / np.outer(lengths[known], depth),
        scale="linear",
    )


def without_gaps(cohort: Cohort) -> Cohort:
    """Genes with many missing values are left out; a few take the gene's mean."""
    if len(cohort.samples) < FEWEST_SAMPLES:
        raise InputError(
            f"{cohort.name}: HO-GSVD needs at least {FEWEST_SAMPLES} samples in each cohort, and "
            f"this has {len(cohort.samples)}. Leave it out."
        )
    missing = np.isnan(cohort.values).mean(axis=1)
    if not missing.any():
        return cohort
    kept = cohort.with_genes(cohort.genes[missing <= MOST_MISSING])
    gaps = np.isnan(kept.values)
    note(
        f"{cohort.name}: left out {len(cohort.genes) - len(kept.genes):,} genes that are missing "
        f"in over {MOST_MISSING:.0%} of samples; {gaps.sum():,} other gaps take the gene's mean."
    )
    means = np.nanmean(kept.values, axis=1, keepdims=True)
    return replace(kept, values=np.where(gaps, means, kept.values))


def varies(cohort: Cohort) -> Flags:
    """For each gene of a complete cohort. Few need more than a look at their first samples."""
    values = cohort.values
    differs = (values[:, :_FIRST_LOOK] != values[:, :1]).any(axis=1)
    differs[~differs] = np.ptp(values[~differs], axis=1) > 0
    return np.asarray(differs)


def shared_genes(cohorts: Sequence[Cohort], weak: pd.Index) -> pd.Index:
    """The genes that every cohort has and that vary in at least one, but the `weak`, sorted."""
    in_all = reduce(pd.Index.intersection, (cohort.genes for cohort in cohorts))
    varying = reduce(pd.Index.union, (c.genes[varies(c)] for c in cohorts))
    genes: pd.Index = in_all.intersection(varying).difference(weak).sort_values()
    if len(genes) < FEWEST_GENES:
        each = "; ".join(
            f"{c.name} has {len(c.genes):,} ({', '.join(c.genes[:2])})" for c in cohorts
        )
        raise InputError(
            f"HO-GSVD needs genes that all cohorts have, and only {len(genes)} of those vary "
            "and are well expressed: "
            f"{each}. Leave out the odd cohort, or give --identifiers if the names differ in kind."
        )
    if len(weak):
        note(f"Left out {len(weak):,} genes that are too weakly expressed to measure.")
    note(f"All {len(cohorts)} cohorts have {len(genes):,} genes that vary.")
    return genes
