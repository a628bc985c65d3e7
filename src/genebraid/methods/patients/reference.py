"""Scoring samples one by one, against the means and deviations of a cohort scored before.

Such a score means something only if the sample was measured and processed as the reference was.
So each sample is normalised as the reference's were, and is then compared with them over all
genes. One that does not fit gets no score.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from genebraid.core.arrays import Floats, Integers
from genebraid.core.cohort import Cohort
from genebraid.core.errors import InputError, examples
from genebraid.core.modules import Modules
from genebraid.core.stored import Fields
from genebraid.methods.patients.scores import (
    blocks_of,
    genes_found,
    is_measured,
    sum_z_scores,
)
from genebraid.prepare.normalise import normalise
from genebraid.runtime.console import note
from genebraid.stats.ranks import centred_rows, standardised, unit_rows

if TYPE_CHECKING:
    from genebraid.steps.score import CohortScores

FEWEST_REFERENCE_SAMPLES = 10
# One pipeline gives one list of genes, so that the list is the surest sign of another.
LEAST_COVERAGE = 0.98
_FENCE_IN_DEVIATIONS = 3.5
_LEAST_DEVIATION = 0.1
_TAIL = 0.005
_MAD_TO_DEVIATION = 1.4826
_SAMPLES_AT_ONCE = 16
_UNLOGGED = ("counts", "linear")
_REMEDY = (
    "A reference serves only samples from its own platform and pipeline. Score other samples "
    "together with their own cohort, without --reference."
)


def make_reference(cohort: Cohort) -> pd.DataFrame:
    """Each gene's `mean` and `sd` in a prepared cohort; NaN for a gene that is not measured."""
    rows = np.flatnonzero(is_measured(cohort.values))
    moments = np.full((2, len(cohort.genes)), np.nan)
    for block in blocks_of(len(rows), len(cohort.samples)):
        moments[:, rows[block]] = standardised(cohort.values[rows[block]])[1:]
    return pd.DataFrame(moments.T, cohort.genes, ["mean", "sd"])


def fit_to(reference: pd.DataFrame, cohort: Cohort) -> pd.DataFrame:
    """Each sample's `offset`, `distance` and `likeness`; NaN if it lacks most genes."""
    reference = reference.reindex(cohort.genes)
    known = reference["sd"].notna().to_numpy()
    mean, deviation = reference.loc[known, ["mean", "sd"]].to_numpy(np.float32).T
    profile = unit_rows(mean[None])[0]
    fit = np.empty((3, len(cohort.samples)))
    for start in range(0, len(cohort.samples), _SAMPLES_AT_ONCE):
        block = slice(start, start + _SAMPLES_AT_ONCE)
        values = np.ascontiguousarray(cohort.values[known, block].T)
        centred = centred_rows(values)[0]
        with np.errstate(invalid="ignore"):  # a constant sample is like nothing
            length = np.sqrt(np.einsum("ij,ij->i", centred, centred))
            likeness = np.einsum("ij,j->i", centred, profile) / length
        values -= mean
        values /= deviation
        count = values.shape[1] - np.array([np.count_nonzero(row) for row in np.isnan(values)])
        fit[:, block] = _medians(values, count), _medians(np.abs(values), count), likeness
    return pd.DataFrame(fit.T, cohort.samples, ["offset", "distance", "likeness"])


def _medians(rows: Floats, count: Integers) -> Floats:
    """Of rows that have `count` values; NaN for one that is half missing."""
    medians = np.full(len(rows), np.nan, np.float32)
    for known in set(count[2 * count > rows.shape[1]].tolist()):
        own = rows[count == known]
        own.partition(known // 2)  # numpy is quick only at one place
        below, above = own[:, : (known + 1) // 2].max(axis=1), own[:, known // 2]
        medians[count == known] = (below.astype(float) + above) / 2
    return medians


def score_against(modules: Modules, cohort: Cohort, scores: CohortScores) -> Fields:
    """Score each sample of `cohort`, which is still on its own scale, by itself."""
    reference = _usable_reference(modules, scores)
    measured = reference.index[reference["sd"].notna()]
    _check_platform(cohort, measured, scores)
    prepared = _normalised_like(cohort, reference, scores)
    fit = fit_to(reference, prepared)
    fit["scored"] = _fitting(fit, scores, cohort.name)
    note(
        f"{cohort.name} is taken to come from the platform and pipeline of {scores.cohort}. The "
        "checks on this find a gross mismatch, not a batch effect."
    )
    genes = pd.Index(scores.genes["gene"].unique())
    mean, deviation = reference.loc[genes, "mean"], reference.loc[genes, "sd"]
    z = prepared.to_frame().reindex(genes).sub(mean, axis=0).div(deviation, axis=0)
    mevs = sum_z_scores(scores.genes, z, modules.names)
    mevs.loc[~fit["scored"]] = np.nan
    used = scores.genes[scores.genes["gene"].isin(cohort.genes)].reset_index(drop=True)
    return {
        "mevs": mevs,
        "found": genes_found(modules, measured.intersection(cohort.genes), used).assign(
            variance_explained=np.nan
        ),
        "genes": used,
        "fit": fit,
        "cohort": cohort.name,
        "scale": scores.scale,
        "normalize": scores.normalize,
        "against": scores.cohort,
    }


def _usable_reference(modules: Modules, scores: CohortScores) -> pd.DataFrame:
    if scores.reference is None:
        raise InputError(
            f"{scores.cohort} was itself scored against {scores.against}. Use that one instead."
        )
    if scores.adjusted is not None:
        raise InputError(
            f"{scores.cohort} was scored with --adjust, and a single sample's batch cannot be "
            "removed in the same way. Score it again with --adjust none --name NAME and use that "
            "as the reference, or score the new samples together with it."
        )
    if len(scores.mevs) < FEWEST_REFERENCE_SAMPLES:
        raise InputError(
            f"{scores.cohort} has {len(scores.mevs)} samples, and a reference needs at least "
            f"{FEWEST_REFERENCE_SAMPLES}."
        )
    pairs = scores.genes.merge(modules.members, on=["module", "gene"])
    if len(pairs) < len(scores.genes) or not modules.names.equals(scores.mevs.columns):
        raise InputError(f"{scores.cohort} was scored on other modules. Score it on these first.")
    return scores.reference


def _check_platform(cohort: Cohort, measured: pd.Index, scores: CohortScores) -> None:
    lacking = measured.difference(cohort.genes)
    if (coverage := 1 - len(lacking) / len(measured)) < LEAST_COVERAGE:
        raise InputError(
            f"{cohort.name} has {coverage:.1%} of the genes of the reference {scores.cohort}, and "
            f"needs {LEAST_COVERAGE:.0%}. It lacks some ({examples(list(lacking))}) "
            f"and has others ({examples(list(cohort.genes))}). {_REMEDY}"
        )
    if (cohort.scale in _UNLOGGED) != (scores.scale in _UNLOGGED):
        raise InputError(
            f"{cohort.name} is on a {cohort.scale} scale, and the reference {scores.cohort} was on "
            f"a {scores.scale} scale. {_REMEDY}"
        )


def _normalised_like(cohort: Cohort, reference: pd.DataFrame, scores: CohortScores) -> Cohort:
    # Totals and ranks must be taken over the same genes as in the reference.
    shared = cohort.with_genes(cohort.genes.intersection(reference.index))
    return normalise(replace(shared, scale=scores.scale), scores.normalize, like=reference)


def _fitting(fit: pd.DataFrame, scores: CohortScores, name: str) -> pd.Series:
    """Which samples lie among the reference's own. If most do not, none is trusted."""
    own = scores.fit.dropna(subset="offset")
    lowest, highest = _fences(own["offset"].to_numpy())
    furthest = np.exp(_fences(np.log(own["distance"].to_numpy().clip(min=0.01)))[1])
    least_like = np.tanh(_fences(np.arctanh(own["likeness"].fillna(0).to_numpy() * 0.9999))[0])
    # A gene-centred reference has no profile for a sample to be like.
    has_profile = own["likeness"].median() > 0.3
    failures = {
        "most genes have no value": fit["offset"].isna(),
        f"all genes together are shifted (median z {fit['offset'].median():.2f}; "
        f"{lowest:.2f} to {highest:.2f} fits)": ~fit["offset"].between(lowest, highest),
        f"genes lie far from their means (median |z| {fit['distance'].median():.2f}; "
        f"up to {furthest:.2f} fits)": fit["distance"] > furthest,
        f"other genes are high and low (correlation {fit['likeness'].median():.2f}; "
        f"from {least_like:.2f} fits)": has_profile & ~(fit["likeness"] >= least_like),
    }
    misfit = pd.DataFrame(failures).any(axis=1)
    if 2 * misfit.sum() > len(fit):
        cause = max(failures, key=lambda text: failures[text].sum())
        raise InputError(
            f"{name}: {misfit.sum():,} of {len(fit):,} samples do not fit the reference "
            f"{scores.cohort}: {cause}. {_REMEDY}"
        )
    if misfit.any():
        note(
            f"{name}: {misfit.sum():,} of {len(fit):,} samples do not fit the reference "
            f"{scores.cohort}, and have no scores: {examples(list(fit.index[misfit]))}."
        )
    return ~misfit


def _fences(values: Floats) -> tuple[float, float]:
    """The range of ordinary values: 3.5 robust deviations, or the middle 99% if that is wider."""
    middle = np.median(values)
    deviation = max(_MAD_TO_DEVIATION * np.median(np.abs(values - middle)), _LEAST_DEVIATION)
    low, high = np.quantile(values, [_TAIL, 1 - _TAIL])
    reach = _FENCE_IN_DEVIATIONS * deviation
    return float(min(low, middle - reach)), float(max(high, middle + reach))
