"""From rows as a file has them to a `Cohort` with one sorted row per gene."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from genebraid.core.arrays import Floats, Integers
from genebraid.core.cohort import Cohort, Scale
from genebraid.core.errors import InputError, examples
from genebraid.prepare.identifiers import GeneNames
from genebraid.prepare.normalise import normalise_silently
from genebraid.prepare.scale import detect_logged_counts, detect_scale, rows_to_judge
from genebraid.stats.ranks import row_quantiles, unit_rows

AGREEING_CORRELATION = 0.2
_VALUES_AT_ONCE = 2**16


@dataclass(frozen=True, eq=False)
class Arranged:
    """`dropped` holds (kind, name, reason), where kind is "row" or "sample"."""

    cohort: Cohort
    scale: Scale
    dropped: list[tuple[str, str, str]]


def arrange(
    name: str,
    values: Floats,
    rows: list[str],
    named: GeneNames,
    samples: pd.Index,
    chosen: pd.Index,
    *,
    scale: Scale | None,
    normalize: str,
    expected: Scale | None = None,
) -> Arranged:
    """Keep the `chosen` samples, drop what is empty, and merge the rows of each gene.

    `values` is left unchanged. The scale is judged on all samples, whichever are chosen. Where
    so few samples cannot show it, it is the `expected` one.
    """
    genes = pd.Index(named.genes, dtype=str)
    is_named = np.asarray(genes != "")
    if not is_named.any():
        raise InputError(f"{name}: no row is a gene ({named.dropped[0][1]}).")
    row_order = genes.argsort()[np.count_nonzero(~is_named) :]
    logarithm = None
    if scale is None:
        judged = row_order[rows_to_judge(len(row_order), len(samples))]
        scale = detect_scale(values[judged], from_array=named.from_array)
        if scale == "log" and expected == "linear" and np.nanmin(values[judged]) >= 0:
            scale = expected
        if scale == "log" and expected != "log" and normalize != "none" and not named.from_array:
            logarithm = detect_logged_counts(values[judged], expected=expected == "counts")
    samples_kept = chosen.sort_values()
    values = _gather(values, row_order, samples.get_indexer(samples_kept))
    genes, history = genes[row_order], list(named.history)
    if logarithm:
        values, scale = logarithm.undo(values), "counts"
        history.append(f"The values are {logarithm}: turned them back into counts.")
    lowest, highest = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=0)
    _refuse_impossible(name, values, genes, samples_kept, scale, lowest, highest)
    if -np.inf in lowest:
        history.append(_replace_logs_of_zero(values))
        lowest, highest = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=0)

    has_values = ~np.isnan(lowest)
    is_measured = highest > 0 if scale == "counts" else ~np.isnan(highest)
    if not is_measured.any():
        raise InputError(f"{name}: it holds no values.")
    dropped = [("row", row, reason) for row, reason in named.dropped]
    dropped += [("row", rows[row], "no values") for row in row_order[~has_values]]
    dropped += [("sample", sample, "no values") for sample in samples_kept[~is_measured]]
    if not is_measured.all():
        values, samples_kept = values[:, is_measured], samples_kept[is_measured]

    history += _describe(dropped)
    cohort = Cohort(
        name=name,
        values=values,
        genes=pd.RangeIndex(len(values)),
        samples=samples_kept,
        scale=scale,
        history=tuple(history),
    )
    if normalize == "quantile" and scale != "counts" and genes.has_duplicates:
        cohort = normalise_silently(cohort, normalize)  # the paper normalises probes, then merges
    return Arranged(_one_row_per_gene(cohort, genes.where(has_values)), scale, dropped)


def _gather(values: Floats, rows: Integers, columns: Integers) -> Floats:
    if np.array_equal(columns, np.arange(values.shape[1])):
        return np.ascontiguousarray(values[rows], np.float32)
    result = np.empty((len(rows), len(columns)), np.float32)
    step = max(1, _VALUES_AT_ONCE // values.shape[1])
    for start in range(0, len(rows), step):
        block = values[rows[start : start + step]]
        block.take(columns, axis=1, out=result[start : start + step], mode="clip")
    return result


def _refuse_impossible(
    name: str,
    values: Floats,
    genes: pd.Index,
    samples: pd.Index,
    scale: Scale,
    lowest: Floats,
    highest: Floats,
) -> None:
    if (is_infinite := np.inf in highest) or (scale == "counts" and (lowest < 0).any()):
        row, column = np.argwhere((values == np.inf) if is_infinite else (values < 0))[0]
        cause = "infinite, or too large" if is_infinite else "negative, among counts"
        raise InputError(
            f"{name}: the value of {genes[row]!r} in {samples[column]!r} is {cause}. Correct it, "
            "or write NA."
        )


def _replace_logs_of_zero(values: Floats) -> str:
    """In place. Minus infinity becomes the lowest other value."""
    is_zero = values == -np.inf
    values[is_zero] = np.nan
    values[is_zero] = np.fmin.reduce(values, axis=None)
    return f"Set {np.count_nonzero(is_zero):,} values of -Inf to the lowest other value."


def _one_row_per_gene(cohort: Cohort, genes: pd.Index) -> Cohort:
    """`genes` is sorted, and NaN for a row to leave out."""
    codes, unique = genes.factorize()
    if len(unique) == len(genes):
        return replace(cohort, genes=genes)
    values, sentence = merge_rows(cohort.values, codes, cohort.scale)
    history = (*cohort.history, sentence) if sentence else cohort.history
    return replace(cohort, values=values, genes=pd.Index(unique), history=history)


def merge_rows(values: Floats, genes: Integers, scale: Scale) -> tuple[Floats, str]:
    """A row for each gene number from 0 up, and a sentence on it. Rows of gene -1 are left out.

    Counts add up. Other rows take their median if their mean Pearson correlation is at least
    0.2, and else their maximum (Care et al. 2019).
    """
    order = np.argsort(genes, kind="stable")[np.count_nonzero(genes < 0) :]
    sizes = np.bincount(genes[order])
    starts = np.cumsum(sizes) - sizes
    merged = values[order[starts]]
    by_maximum = 0
    for size in np.unique(sizes[sizes > 1]):
        alike = np.flatnonzero(sizes == size)
        for batch in np.array_split(
            alike, 1 + len(alike) * size * values.shape[1] // _VALUES_AT_ONCE
        ):
            probes = values[order[starts[batch, None] + np.arange(size)]]
            if scale == "counts":
                merged[batch] = _sum(probes)
                continue
            logged = np.log2(probes.clip(0) + 1) if scale == "linear" else probes
            agree = _mean_correlation(logged) >= AGREEING_CORRELATION
            (median,) = row_quantiles(probes.swapaxes(1, 2), 0.5)
            merged[batch] = np.where(agree[:, None], median, np.fmax.reduce(probes, axis=1))
            by_maximum += int(np.count_nonzero(~agree))
    if not (count := int(np.count_nonzero(sizes > 1))):
        return merged, ""
    what = f"{sizes[sizes > 1].sum():,} rows into {count:,} genes"
    if scale == "counts":
        return merged, f"Added up {what}."
    return merged, f"Merged {what}: {count - by_maximum:,} by median, {by_maximum:,} by maximum."


def _sum(probes: Floats) -> Floats:
    return np.where(np.isnan(probes).all(axis=1), np.nan, np.nansum(probes, axis=1, dtype=float))


def _mean_correlation(probes: Floats) -> Floats:
    """Over all pairs, from the length of the unit rows' sum. A constant probe counts as 0."""
    genes, size, samples = probes.shape
    unit = np.nan_to_num(unit_rows(probes.reshape(-1, samples))).reshape(genes, size, samples)
    pairs: Floats = (unit.sum(axis=1) ** 2).sum(axis=1) - (unit**2).sum(axis=(1, 2))
    pairs /= size * (size - 1)
    return pairs


def _describe(dropped: list[tuple[str, str, str]]) -> list[str]:
    groups = defaultdict(list)
    for kind, name, reason in dropped:
        groups[kind, reason].append(name)
    return [
        f"Left out {len(names):,} {kind}{'s' * (len(names) > 1)}"
        f"{f' ({examples(names)})' if any(names) else ''}: {reason}."
        for (kind, reason), names in sorted(groups.items())
    ]
