"""Clinical columns as the design matrix of a regression."""

import re
from collections.abc import Callable, Sequence
from difflib import get_close_matches

import numpy as np
import pandas as pd

from genebraid.core.arrays import Flags, Floats
from genebraid.core.errors import InputError
from genebraid.prepare.column_names import find_column, key_of
from genebraid.prepare.events import is_unknown
from genebraid.prepare.sample_columns import is_numbered_batch

MOST_LEVELS = 50
_COLLINEAR = 1e-7
_MOST_NUMBERED_LEVELS = 10
_HETEROZYGOTE = re.compile(r"([A-HJ-Z])(?=[a-z])(?i:\1)")  # Ii is a stage


def clinical_columns(
    clinical: pd.DataFrame, names: Sequence[str], cohort: str, categorical: Sequence[str] = ()
) -> pd.DataFrame:
    """The columns that the user named, in any letter case, with NaN for every missing value.

    Text comes `as_labels`, and so do the numbers of a `categorical` column.
    """
    labelled = set(map(key_of, categorical))
    columns = (known_values(clinical, name, cohort, key_of(name) in labelled) for name in names)
    return pd.DataFrame({column.name: column for column in columns}, index=clinical.index)


def known_values(
    clinical: pd.DataFrame, name: str, cohort: str, is_categorical: bool = False
) -> pd.Series:
    """One of `clinical_columns`, without its missing values."""
    if (found := name if name in clinical else find_column(clinical, [name])) is None:
        known = [str(column) for column in clinical.columns]
        close = get_close_matches(name, known, n=5, cutoff=0.5) or known[:15]
        raise InputError(
            f"{cohort}: its clinical table has no column {name!r}. "
            f"Some that it has: {', '.join(close)}."
        )
    column = clinical[found]
    if is_categorical or not pd.api.types.is_numeric_dtype(column):
        return _labelled(column, _is_answer)
    is_known = np.isfinite(column.to_numpy(float, na_value=np.nan))
    return column if is_known.all() else column[is_known]


def as_labels(column: pd.Series) -> pd.Series:
    """Known values as text, with one spelling for those that differ only in case or spacing.

    Beside a heterozygote such as Aa, case is the meaning, and is kept.
    """
    return _labelled(column, lambda value, label: True)


def _labelled(column: pd.Series, is_kept: Callable[[object, str], bool]) -> pd.Series:
    codes, distinct = column.factorize()
    values = distinct.tolist()
    labels = [" ".join(str(value).split()).removesuffix(".0") for value in values]
    if not any(map(_HETEROZYGOTE.fullmatch, labels)):
        first = {label.casefold(): label for label in sorted(labels, reverse=True)}
        labels = [first[label.casefold()] for label in labels]
    kept = np.array([*map(is_kept, values, labels), False])[codes]  # a gap's code is -1
    text = pd.Index(labels, dtype=str).take(codes[kept])
    return pd.Series(text, column.index if kept.all() else column.index[kept], name=column.name)


def _is_answer(value: object, label: str) -> bool:
    """Signs such as + and - are answers, though they have no words."""
    return value not in ("", np.inf, -np.inf) and not (is_unknown(label) and key_of(label))


def stray_word(labels: pd.Index) -> str | None:
    """A word, such as ">89", that keeps a column of many numbers from being one."""
    words = labels[pd.to_numeric(labels.to_series(), errors="coerce").isna()]
    is_numbers = len(labels) - len(words) > _MOST_NUMBERED_LEVELS
    return min(words) if len(words) and is_numbers else None


def refuse_stray_word(text: pd.Series, cohort: str) -> None:
    if word := stray_word(pd.Index(text.dropna().unique())):
        raise InputError(
            f"{cohort}: the column {text.name!r} holds numbers, but also {word!r}. "
            "Make that a number, or leave the cell empty."
        )


def design_matrix(clinical: pd.DataFrame, names: Sequence[str], cohort: str) -> pd.DataFrame:
    """Covariates as centred float columns, for the samples that have them all.

    A numeric column enters as it is, unless it numbers batches. Any other gives a 0/1 column
    `name=level` for each level but the commonest. There is no intercept, and the columns are
    linearly independent: those that are constant, or follow from earlier ones, are left out.
    Without `names`, every sample stays.
    """
    table = clinical_columns(clinical, names, cohort).dropna()
    columns: dict[str, pd.Series] = {}
    for name in table:
        columns |= _coded(table[name], cohort)
    design = pd.DataFrame(columns, index=table.index, dtype=float)
    design -= design.mean()
    return design.loc[:, independent_columns(design.to_numpy())]


def independent_columns(centred: Floats) -> Flags:
    """Which columns add something to those before them."""
    kept = np.zeros(centred.shape[1], dtype=bool)
    basis = np.empty((len(centred), 0))
    for index, column in enumerate(centred.T):
        rest = column - basis @ (basis.T @ column)
        # Centring a constant leaves the same rounding error in every row, not always 0.
        if len(np.unique(column)) > 1 and (
            np.linalg.norm(rest) > _COLLINEAR * np.linalg.norm(column)
        ):
            kept[index] = True
            basis = np.column_stack([basis, rest / np.linalg.norm(rest)])
    return kept


def _coded(column: pd.Series, cohort: str) -> dict[str, pd.Series]:
    if pd.api.types.is_numeric_dtype(column) and not is_numbered_batch(column):
        return {str(column.name): column}
    text = as_labels(column)
    counts = text.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    refuse_stray_word(text, cohort)
    if len(counts) > MOST_LEVELS:
        raise InputError(
            f"{cohort}: the column {column.name!r} has {len(counts)} different values, and a "
            f"covariate may have {MOST_LEVELS}. Group them, or leave it out."
        )
    return {f"{column.name}={level}": text == level for level in sorted(counts.index[1:])}
