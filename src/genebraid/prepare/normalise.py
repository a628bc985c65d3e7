"""Bring a cohort to a log scale on which its samples can be compared."""

import math

import numpy as np
import pandas as pd

from genebraid.core.arrays import Flags, Floats
from genebraid.core.cohort import Cohort
from genebraid.core.errors import InputError
from genebraid.prepare import depth
from genebraid.prepare.quantile import mean_distribution, quantile_normalise
from genebraid.prepare.scale import holds_depth, log_base
from genebraid.runtime.console import note

CHOICES = ("auto", "quantile", "none")
QUANTILE_NORMALISED = "Quantile normalised."
THINNED = "Thinned the reads of weak genes to one depth (binomially), so that none follows it."
_TARGET = ["total", "floor", "lowest", "quantile", "pseudocount", "base", "grain", "sparse"]
# Totals of normalised values differ by less. Those of a small panel differ with the biology.
_UNEQUAL_TOTALS, _GENES_FOR_TOTALS = 2.0, 1000
_FLOOR_SHARE, _FLOOR_GENES = 0.01, 10
_GENES_GLIMPSED = 2000
_MOST_BITS = 50
_LOOKS = {"counts": "like raw counts", "linear": "unlogged"}


def check_choice(how: str) -> None:
    if how not in CHOICES:
        raise InputError(f"--normalize must be one of {', '.join(CHOICES)}, not {how!r}.")


def normalise(cohort: Cohort, how: str = "auto", like: pd.DataFrame | None = None) -> Cohort:
    """The cohort on a log or ratio scale and at one depth, with a note of each step.

    `cohort.scale` is trusted. "quantile" adds quantile normalisation, and "none" leaves the values
    alone. With `like`, the target of another cohort, no sample affects another.
    """
    return normalise_with_target(cohort, how, like)[0]


def normalise_with_target(
    cohort: Cohort, how: str, like: pd.DataFrame | None = None
) -> tuple[Cohort, pd.DataFrame]:
    """Also all that was taken from the samples together, with a row per gene.

    `quantile` holds a distribution, `grain` and `sparse` are those of `depth`, and the other
    columns hold one number each. Each is NaN where unused.
    """
    result, target = _normalise(cohort, how, like)
    for sentence in result.history[len(cohort.history) :]:
        note(f"{cohort.name}: {sentence}")
    if result.scale in _LOOKS:
        note(f"{cohort.name}: Its values look {_LOOKS[result.scale]}, and are used as they are.")
    return result, target


def normalise_silently(cohort: Cohort, how: str) -> Cohort:
    return _normalise(cohort, how, None)[0]


def _normalise(cohort: Cohort, how: str, like: pd.DataFrame | None) -> tuple[Cohort, pd.DataFrame]:
    check_choice(how)
    learn = like is None
    target = (pd.DataFrame(index=cohort.genes) if like is None else like).reindex(columns=_TARGET)
    if how == "none" or (learn and QUANTILE_NORMALISED in cohort.history):
        return cohort, target
    if learn:
        target["floor"], target["total"] = _common_floor(cohort), _common_total(cohort)
    cohort = _with_floor(cohort, target["floor"].max())
    if cohort.scale in _LOOKS:
        cohort = _logged(cohort, target, learn)
    elif cohort.scale == "log" and THINNED not in cohort.history:
        cohort = _logs_at_one_depth(cohort, target, learn)
    if how != "quantile":
        return cohort, target
    if learn:
        target["quantile"], target["lowest"] = mean_distribution(cohort.values), _lowest(cohort)
    distribution = np.sort(target["quantile"].dropna().to_numpy())
    values = quantile_normalise(cohort.values, distribution, target["lowest"].max())
    return cohort.changed(QUANTILE_NORMALISED, values=values), target


def _logged(cohort: Cohort, target: pd.DataFrame, learn: bool) -> Cohort:
    """The 1 is added after scaling, so that a zero is 0 in every library."""
    values, total, factors = cohort.values.clip(0), target["total"].max(), None
    if not np.isnan(total):
        totals = _totals(values)
        factors = total / np.where(totals > 0, totals, total)
        values *= factors.astype(np.float32)
    if cohort.scale == "counts":
        sentence = "Raw counts: normalised to log2(counts per million + 1)."
    else:
        negative = np.count_nonzero(cohort.values < 0)
        steps = [f"set {negative:,} negative values to 0"] if negative else []
        steps += [] if np.isnan(total) else ["scaled samples to one total"]
        sentence = f"Unlogged values: {', '.join([*steps, 'normalised to log2(x + 1)'])}."
    grains = factors if cohort.scale == "counts" else None
    if thinned := _thinning(depth.Unlogged(values), grains, cohort, target, learn):
        depth.thin(values, *thinned, 1.0)
    values += 1
    cohort = cohort.changed(sentence, values=np.log2(values, out=values), scale="log")
    return cohort.changed(THINNED) if thinned else cohort


def _logs_at_one_depth(cohort: Cohort, target: pd.DataFrame, learn: bool) -> Cohort:
    """The lowest of the logs stands for zero, and so tells what was added."""
    if learn:
        target["base"] = base = log_base(cohort.values)
        minima = np.fmin.reduce(cohort.values, axis=1)
        lowest = min(float(np.fmin.reduce(minima)), _MOST_BITS)
        rows = np.flatnonzero(minima == lowest)[: depth.FEWEST_SPARSE_GENES]
        has_zeros = np.count_nonzero(cohort.values[rows] == lowest) >= depth.FEWEST_SPARSE_GENES
        target["pseudocount"] = base**lowest if has_zeros or lowest < 0 else 1
    elif target["grain"].isna().all():
        return cohort
    bits, pseudocount = math.log2(target["base"].max()), float(target["pseudocount"].max())
    if np.fmax.reduce(cohort.values, axis=None) * bits > _MOST_BITS:
        return cohort

    def unlog(logs: Floats) -> Floats:
        values = logs * bits
        np.subtract(np.exp2(values, out=values), pseudocount, out=values)
        values[values < 1e-5 * pseudocount] = 0
        return values

    if (
        plan := _thinning(depth.Unlogged(cohort.values, unlog), None, cohort, target, learn)
    ) is None:
        return cohort
    depth.thin(values := unlog(cohort.values), *plan, pseudocount)
    values += pseudocount
    return cohort.changed(THINNED, values=np.divide(np.log2(values, out=values), bits, out=values))


def _thinning(
    values: depth.Unlogged, grains: Floats | None, cohort: Cohort, target: pd.DataFrame, learn: bool
) -> tuple[Floats, Floats] | None:
    """The `grain` and `shares`, if depth is known. `grains` are a read's worth in each sample."""
    is_inferred = target["sparse"].notna().any()
    if grains is None and not is_inferred:
        grains = depth.exact_grains(values)
        # Rounded values are multiples too, but of one number in every sample.
        grains = None if grains is None or (learn and np.log(grains).std() < 0.01) else grains
    if learn and grains is not None:
        target["grain"] = depth.common_grain(grains)
    elif learn and (inferred := depth.infer_grain(values)) is not None:
        target["grain"], target["sparse"] = np.array(inferred, float)
    grain, sparse = target[["grain", "sparse"]].reindex(cohort.genes).to_numpy(float).T.copy()
    if np.isnan(grain).all() or (grains is None and np.isnan(sparse).all()):
        return None
    if grains is None:
        return grain, depth.shares_of(values[sparse == 1], grain[sparse == 1])
    return grain, grains / grain[0]


def _common_total(cohort: Cohort) -> float:
    """What each sample's values must be made to add up to; NaN if they need no scaling."""
    if cohort.scale == "counts":
        return 1e6
    if cohort.scale != "linear":
        return np.nan
    low, middle, high = np.percentile(_totals(cohort.values), [10, 50, 90])
    far_apart = len(cohort.genes) >= _GENES_FOR_TOTALS and high > _UNEQUAL_TOTALS * low
    unequal = far_apart or (_lowest(cohort) >= 0 and holds_depth(cohort.values))
    return float(middle) if unequal and middle > 0 else np.nan


def _common_floor(cohort: Cohort) -> float:
    """Tools that add a count before scaling, as voom does, give zeros a value per sample."""
    if cohort.scale != "log":
        return np.nan
    floors = np.fmin.reduce(cohort.values, axis=0)
    glimpse = cohort.values[:: 1 + len(cohort.genes) // _GENES_GLIMPSED]
    if np.ptp(floors) == 0 or (glimpse == floors).mean() < _FLOOR_SHARE / 10:
        return np.nan
    has_zeros = _zeros(cohort.values).any(axis=0)
    return _lowest(cohort) if has_zeros.mean() >= 0.5 and np.ptp(floors[has_zeros]) > 0 else np.nan


def _with_floor(cohort: Cohort, floor: float) -> Cohort:
    """In place of what was added to each sample before its logs were taken, add one amount."""
    if np.isnan(floor):
        return cohort
    values, zeros = np.exp2(cohort.values), _zeros(cohort.values)
    added = np.where(zeros.any(axis=0), np.fmin.reduce(values, axis=0), np.float32(2**floor))
    values = np.log2(values - added + np.float32(2**floor))
    return cohort.changed(
        "Zeros had a different value in each sample: set them all to the lowest.",
        values=np.where(zeros, np.float32(floor), values),
    )


def _zeros(values: Floats) -> Flags:
    """A sample's lowest value stands for zero if many genes share it."""
    is_lowest: Flags = values == np.fmin.reduce(values, axis=0)
    is_lowest &= is_lowest.sum(axis=0) >= max(_FLOOR_SHARE * len(values), _FLOOR_GENES)
    return is_lowest


def _lowest(cohort: Cohort) -> float:
    return np.nan if cohort.scale == "ratio" else float(np.fmin.reduce(cohort.values, axis=None))


def _totals(values: Floats) -> Floats:
    totals: Floats = values.sum(axis=0, dtype=float)
    gapped = np.isnan(totals)
    totals[gapped] = np.nansum(values[:, gapped], axis=0, dtype=float)
    return totals
