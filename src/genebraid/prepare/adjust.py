"""Batches and covariates, taken out of each gene by least squares as in limma's removeBatchEffect.

`with_adjustment` settles the design while a cohort is read, and `adjusted` applies it to the logs.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from genebraid.core.adjustment import Adjustment, Noise
from genebraid.core.arrays import Array, Flags, Floats, Integers
from genebraid.core.cohort import Cohort
from genebraid.core.errors import InputError, counted, listed
from genebraid.prepare.column_names import find_column, key_of
from genebraid.prepare.covariates import (
    as_labels,
    clinical_columns,
    independent_columns,
    refuse_stray_word,
)
from genebraid.prepare.sample_columns import are_labels, sample_columns
from genebraid.runtime.console import note
from genebraid.runtime.parallel import serial_blas, stop_if_abandoned
from genebraid.stats.ranks import centred_ranks
from genebraid.stats.shuffles import basis_of

LABELS, SLOPE = ":labels", ":slope"
_FEWEST_DIMENSIONS = 2
_VALUES_AT_ONCE = 2**20
_ROUNDING, _RIDGE = 1e-6, 1e-9
_LEVELS_SHOWN = 12


def column_of(term: str) -> str:
    """The column that "dose:slope" names."""
    return term.removesuffix(LABELS).removesuffix(SLOPE)


def sparing(adjust: Sequence[str], tested: Sequence[str]) -> list[str]:
    """`adjust` without the `tested` columns, if nothing else is tested."""
    keys = {key_of(name) for name in tested}
    kept = [term for term in adjust if key_of(column_of(term)) not in keys]
    if not keys or not keys <= {key_of(column_of(term)) for term in adjust}:
        return list(adjust)
    note(f"This step tests {listed(tested)}, so it does not adjust for that.")
    return kept


def has_values(table: pd.DataFrame, term: str) -> bool:
    name = column_of(term)
    return bool(find_column(table, [name]) and clinical_columns(table, [name], "").count().any())


def with_adjustment(read: Cohort, adjust: Sequence[str], protect: Sequence[str]) -> Cohort:
    """The samples that have a value in each of these columns, with their `Adjustment` to be."""
    if read.adjustment is not None:
        raise InputError(f"{read.name} is adjusted already. Name all columns when it is read.")
    known = sample_columns(read)
    unwanted, wanted = (_typed(known, terms, read.name) for terms in (adjust, protect))
    if both := unwanted.columns.intersection(wanted.columns).tolist():
        raise InputError(f"{both[0]} is given to both --adjust and --protect. Choose one.")
    gaps = unwanted.join(wanted).isna()
    if (lacking := gaps.any(axis=1)).any():
        reasons = "no value for " + gaps[lacking].idxmax(axis=1).astype(str)
        sentence = (
            f"Left out {counted(lacking.sum(), 'sample')} with no value for "
            f"{' or '.join(gaps.columns[gaps.any()])}."
        )
        read = read.with_samples(read.samples[~lacking])
        read = read.changed(sentence, left_out={**read.left_out, **reasons.to_dict()})
    unwanted, wanted = unwanted[~lacking], wanted[~lacking]
    removed, protected = _design(unwanted), _design(wanted)
    if len(removed) - 1 - removed.shape[1] < _FEWEST_DIMENSIONS:
        raise InputError(
            f"{read.name}: adjusting {counted(len(removed), 'sample')} for {_described(unwanted)} "
            "would leave next to nothing. Group the levels, or adjust for fewer columns."
        )
    refuse_confounded(unwanted, wanted, read.name)
    keeping = f", keeping the effect of {listed(wanted.columns)}" if wanted.shape[1] else ""
    sentence = (
        f"Removed the effect of {_described(unwanted)} from each gene by least squares{keeping}."
    )
    design = Adjustment(columns=unwanted, removed=removed, protected=protected, sentence=sentence)
    return replace(read, adjustment=design)


def terms_with_values(
    read: Cohort, terms: Sequence[str], is_known_elsewhere: Callable[[str], bool]
) -> list[str]:
    """A cohort may lack a column that another has, as when it is a single batch."""
    if not terms:
        return []
    known, kept = sample_columns(read), []
    for term in terms:
        if has_values(known, term):
            kept.append(term)
        elif is_known_elsewhere(term):
            note(f"{read.name} has no value for {column_of(term)}, so that does not apply to it.")
        else:
            if read.clinical is not None:
                clinical_columns(known, [column_of(term)], read.name)
            raise InputError(
                f"{read.name}: no sample has a value for {column_of(term)}. Give a table that has "
                f"this column and samples such as {read.samples[0]}, with --samples or --clinical."
            )
    return kept


def adjusted(cohort: Cohort) -> Cohort:
    """The normalised `cohort` without the effects that its `adjustment` names."""
    if (design := cohort.adjustment) is None or design.before is not None:
        return cohort
    removed, protected = _matrices(design, cohort.samples)
    values = np.empty_like(cohort.values)
    with serial_blas():
        fit = _Fit(removed, protected)
        for rows in _blocks(len(values), len(removed)):
            own = fit.without_removed(cohort.values[rows])
            # What rounding leaves of a gene that was all batch must not pass for variation.
            low, high = np.fmin.reduce(own, axis=1), np.fmax.reduce(own, axis=1)
            flat = high - low <= _ROUNDING * np.fmax.reduce(np.abs(cohort.values[rows]), axis=1)
            values[rows] = np.where(flat[:, None] & ~np.isnan(own), low[:, None], own)
    note(f"{cohort.name}: {design.sentence}")
    made = replace(design, before=cohort.to_frame())
    return cohort.changed(design.sentence, values=values, adjustment=made)


def unadjusted(cohort: Cohort) -> Cohort:
    """With the values as they were, for what needs to know a zero."""
    if (design := cohort.adjustment) is None or design.before is None:
        return cohort
    values = design.before.reindex(cohort.genes, columns=cohort.samples).to_numpy()
    return replace(cohort, values=values, adjustment=replace(design, before=None))


def adjusted_columns(cohort: Cohort) -> pd.DataFrame:
    design = cohort.adjustment
    return (
        pd.DataFrame(index=cohort.samples) if design is None else design.columns.loc[cohort.samples]
    )


def held_constant(cohort: Cohort) -> pd.DataFrame:
    """Samples x columns that every test must take as covariates, to count what they cost."""
    design = cohort.adjustment
    return (
        pd.DataFrame(index=cohort.samples) if design is None else design.removed.loc[cohort.samples]
    )


def noise_of(cohort: Cohort) -> Noise:
    if cohort.adjustment is None:
        return Noise(len(cohort.samples) - 1, np.zeros((len(cohort.samples), 0)))
    with serial_blas():
        removed, protected = (
            basis_of(own - own.mean(axis=0)) for own in _matrices(cohort.adjustment, cohort.samples)
        )
        free = protected - removed @ (removed.T @ protected)
        shares, axes = np.linalg.eigh(free.T @ free)
        excess = 1 / shares.clip(_ROUNDING, 1) - 1
        return Noise(len(removed) - 1 - removed.shape[1], protected @ axes * np.sqrt(excess))


def excess_spread(cohort: Cohort, in_group: Flags) -> float:
    """How much more two groups' correlations differ by chance than those of permuted samples.

    Adjusting ties a batch's samples together, which matters where batches lie within the groups.
    """
    if cohort.adjustment is None:
        return 1.0
    removed, _ = _matrices(cohort.adjustment, cohort.samples)
    weights = np.where(in_group, 1 / in_group.sum(), -1 / (~in_group).sum())
    with serial_blas():
        basis = basis_of(removed - removed.mean(axis=0))
        leverage = np.square(basis).sum(axis=1)
        shared = np.square(basis.T * weights @ basis).sum() - np.square(weights * leverage).sum()
    return float(np.sqrt(1 + max(shared, 0) / np.square(weights * (1 - leverage)).sum()))


def adjusted_ranks(cohort: Cohort, rows: Integers) -> Array:
    """`centred_ranks` of these genes, and for an adjusted cohort those of a partial correlation.

    Adjusting moves a gene's zeros apart by batch, so that the ranks of all sparse or skewed genes
    would follow the batches. So a gene takes its ranks from before or after, whichever follow the
    design less, and the design is taken out of those.
    """
    ranks = centred_ranks(cohort.values, rows)
    if (design := cohort.adjustment) is None or design.before is None:
        return ranks
    removed, protected = (
        pd.DataFrame(own).rank().to_numpy() for own in _matrices(design, cohort.samples)
    )
    # Ties show in a row's length. So it gets back what noise would lose, up to what it had.
    stretch = np.sqrt((len(removed) - 1) / noise_of(cohort).total)
    with serial_blas():
        fit = _Fit(removed - removed.mean(axis=0), protected)
        for block in _blocks(len(rows), len(removed)):
            before = design.before.reindex(cohort.genes[rows[block]], columns=cohort.samples)
            both = np.array([ranks[block], centred_ranks(before.to_numpy())], float)
            left = np.array([fit.without_removed(own) for own in both])
            lengths = np.linalg.norm(both, axis=2).clip(1)
            moved = np.linalg.norm(left - both, axis=2) / lengths
            left *= np.minimum(stretch, lengths / np.linalg.norm(left, axis=2).clip(1))[:, :, None]
            earlier = (moved[1] < moved[0]) & both[1].any(axis=1)
            own = np.rint(np.where(earlier[:, None], left[1], left[0]))
            own = own.clip(1 - 2**15, 2**15 - 1) if ranks.dtype == np.int16 else own
            ranks[block] = np.where(own.any(axis=1, keepdims=True), own, ranks[block])
    return ranks


class _Fit:
    """Least squares on an intercept and both designs, for each gene over its known values."""

    def __init__(self, removed: Floats, protected: Floats) -> None:
        design = np.column_stack([removed, protected, np.ones(len(removed))])
        self.design, self.count = (
            design / np.linalg.norm(design, axis=0).clip(_RIDGE),
            removed.shape[1],
        )
        self.inverse = np.linalg.pinv(self.design)

    def without_removed(self, values: Array) -> Floats:
        gaps = np.isnan(values)
        known = np.where(gaps, 0, values).astype(float)
        effects = known @ self.inverse.T
        if len(gapped := np.flatnonzero(gaps.any(axis=1))):
            # An effect that a gene's values cannot tell from the rest is left in, as in limma.
            ridge = np.where(np.arange(len(self.inverse)) < self.count, _RIDGE, _RIDGE * 1e-4)
            products, totals = self.design.T @ self.design + np.diag(ridge), known @ self.design
            for gene in gapped:
                absent = self.design[gaps[gene]]
                effects[gene] = np.linalg.solve(products - absent.T @ absent, totals[gene])
        return np.asarray(values - effects[:, : self.count] @ self.design[:, : self.count].T)


def _blocks(rows: int, samples: int) -> Iterator[slice]:
    step = 1 + _VALUES_AT_ONCE // samples
    for start in range(0, rows, step):
        stop_if_abandoned()
        yield slice(start, start + step)


def _matrices(design: Adjustment, samples: pd.Index) -> tuple[Floats, Floats]:
    return design.removed.loc[samples].to_numpy(), design.protected.loc[samples].to_numpy()


def _typed(known: pd.DataFrame, terms: Sequence[str], cohort: str) -> pd.DataFrame:
    """The columns in the order of their names, with labels as text."""
    columns = {}
    for term in terms:
        column = clinical_columns(known, [column_of(term)], cohort).iloc[:, 0]
        is_numeric = pd.api.types.is_numeric_dtype(column)
        if not is_numeric and not term.endswith(LABELS):
            refuse_stray_word(column, cohort)
        if term.endswith(SLOPE) and not is_numeric:
            raise InputError(f"{cohort}: {column.name} holds words, so it can have no slope.")
        is_label = term.endswith(LABELS) or (not term.endswith(SLOPE) and are_labels(column))
        columns[str(column.name)] = as_labels(column) if is_label else column.astype(float)
    return pd.DataFrame(columns, known.index, sorted(columns))


def _design(table: pd.DataFrame) -> pd.DataFrame:
    """Effects of labels sum to zero and slopes are centred, so that a gene keeps its level."""
    parts = [pd.DataFrame(index=table.index)]
    for name, column in table.items():
        if pd.api.types.is_numeric_dtype(column):
            parts.append((column - column.mean()).to_frame())
        else:
            levels = pd.get_dummies(column, prefix=str(name), prefix_sep="=", dtype=float)
            parts.append(levels.iloc[:, 1:] - 1 / max(levels.shape[1], 1))
    design = pd.concat(parts, axis=1)
    return design.loc[:, independent_columns((design - design.mean()).to_numpy(float))]


def _described(table: pd.DataFrame) -> str:
    return listed(
        f"{name} (as a slope)"
        if pd.api.types.is_numeric_dtype(column)
        else f"{name} (with {counted(column.nunique(), 'level')})"
        for name, column in table.items()
    )


def refuse_confounded(unwanted: pd.DataFrame, wanted: pd.DataFrame, cohort: str) -> None:
    """No difference in the `wanted` columns may be one in the `unwanted`. The fewest are named."""

    def overlap(one: pd.DataFrame, other: pd.DataFrame) -> bool:
        apart = _design(one).shape[1] + _design(other).shape[1]
        return _design(one.join(other)).shape[1] < apart

    if not overlap(unwanted, wanted):
        return
    for name in wanted:
        wanted = rest if overlap(unwanted, rest := wanted.drop(columns=name)) else wanted
    for name in unwanted:
        unwanted = rest if overlap(rest := unwanted.drop(columns=name), wanted) else unwanted
    counts = pd.crosstab([own for _, own in unwanted.items()], [own for _, own in wanted.items()])
    raise InputError(
        f"{cohort}: {listed(wanted.columns)} is confounded with {listed(unwanted.columns)}, so no "
        "method can remove one and keep the other. The samples are:\n"
        f"{counts.to_string(max_rows=2 * _LEVELS_SHOWN, max_cols=_LEVELS_SHOWN)}\n"
        "Choose with --where the groups that share batches, or do not adjust for this column."
    )
