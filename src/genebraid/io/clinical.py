"""Clinical and sample tables, and how they are joined to a cohort's samples."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from genebraid.core.errors import InputError, examples
from genebraid.io import gdc_tables
from genebraid.io.cells import MISSING, SAMPLE_COLUMNS, NumberStyle, is_gap, looks_numeric
from genebraid.io.names import stem_of
from genebraid.io.soft import is_geo_file, take_geo_header
from genebraid.io.tables import (
    TableSource,
    as_text,
    counts_rows,
    label_of,
    read_table,
    typed,
    unique_names,
)
from genebraid.io.text import is_path, open_lines
from genebraid.prepare.column_names import find_column, key_of
from genebraid.prepare.outcome_names import parse_name, words_of
from genebraid.prepare.samples import PATIENT_COLUMNS, match_samples
from genebraid.prepare.tissues import is_normal_tissue
from genebraid.runtime.console import note

_COHORT_COLUMNS = ("cohort", "study", "study id", "dataset", "series")
# Last, as a column `case` may as well tell cases from controls.
_PATIENT_KEYS = (*PATIENT_COLUMNS, "case")
# What R, pandas and readr call the row numbers of a table that was saved with them.
_UNNAMED = re.compile(r"column1|X|V1|Unnamed: 0|\.\.\.1|index")
_NAMING_WORD = re.compile(r"\b(?:id|no|nr|num|number|code|name)$")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_BELOW_THOUSAND = re.compile(r"-?\d{1,3}")
_LEVELS_SHOWN = 30
_FEWEST_WHOLE, _LONGEST_LIFE_IN_1000_DAYS = 3, 40


def read_clinical(source: TableSource) -> pd.DataFrame:
    """A table indexed by sample, or else by patient. Columns are floats or text, NaN for gaps."""
    return with_types(_by_sample(_read_text(source), label_of(source)))


def with_types(table: pd.DataFrame) -> pd.DataFrame:
    columns = {name: typed(_without_thousands(table[name])) for name in table.columns}
    return pd.DataFrame(columns, table.index)


def _without_thousands(column: pd.Series) -> pd.Series:
    """Beside 21, 128 and 502, the mark in 1.234 is no decimal point."""
    whole, marked = [], {}
    for cell in filter(looks_numeric, dict.fromkeys(as_text(column))):
        if _THOUSANDS.fullmatch(cell.lstrip("-")):
            marked[cell] = re.sub(r"[.,]", "", cell)
        elif _BELOW_THOUSAND.fullmatch(cell):
            whole.append(cell)
        else:
            return column
    if not marked:
        return column
    # Months to three decimals may end at a round 120.
    are_days = max(abs(int(cell)) for cell in marked.values()) < 1000 * _LONGEST_LIFE_IN_1000_DAYS
    has_hundreds = any(abs(int(cell)) >= 100 for cell in whole)
    is_grouped = has_hundreds and (are_days or len(whole) >= _FEWEST_WHOLE)
    return column.replace(marked) if is_grouped else column


def join_tables(
    samples: pd.Index, own: pd.DataFrame | None, sources: Sequence[TableSource], cohort: str = ""
) -> tuple[pd.DataFrame | None, int]:
    """What `sources` say of `samples`, over what their `own` file says, and how many they list.

    A table of patients reaches samples through a patient column, or through TCGA barcodes.
    """
    tables = [(label_of(source), _upright(_read_text(source), samples)) for source in sources]
    tables.sort(key=lambda entry: find_column(entry[1], SAMPLE_COLUMNS) is None)
    joined = None
    labels: list[str] = []
    for label, text in tables:
        table = _by_sample(_keyed_for(samples, text, label), label, cohort)
        rows = _rows_for(samples, table, _over(joined, own))
        if rows is not None:
            rows = with_types(rows)
            if joined is not None:
                _check_agreement(joined, rows, f"{', '.join(labels)} and {label}")
            joined, labels = _over(joined, rows), [*labels, label]
    result = _over(joined, own)
    return None if result is None else result.reindex(samples), 0 if joined is None else len(joined)


def select_samples(
    name: str, table: pd.DataFrame, where: Sequence[str], is_met_elsewhere: Callable[[str], bool]
) -> pd.Index:
    """Those that meet all conditions. Several values for one column are alternatives.

    A condition's value must occur: here, or in another cohort to which it applies.
    """
    wanted: dict[str, pd.Series] = {}
    kept = pd.Series(True, table.index)
    for condition in where:
        asked, is_negated, value = parse_condition(condition)
        if (column := find_column(table, [asked])) is None:
            known = f" Its columns are {', '.join(table.columns[:30])}." if table.size else ""
            raise InputError(
                f"{name}: --where needs the column {asked!r} of a sample table (--samples) that "
                f"lists this cohort's samples.{known}"
            )
        matches = _equals(table[column], value)
        if not (matches.any() or is_gap(value) or is_met_elsewhere(condition)):
            raise InputError(f"{name}: no sample has {column}={value}. {_levels(table[column])}")
        if is_negated:
            kept &= ~matches & table[column].notna()
        else:
            wanted[column] = wanted.get(column, False) | matches
    for matches in wanted.values():
        kept &= matches
    if not kept.any():
        assert column is not None
        raise InputError(f"{name}: no sample has {' and '.join(where)}. {_levels(table[column])}")
    return table.index[kept.to_numpy()]


def has_level(table: pd.DataFrame, condition: str) -> bool:
    asked, _, value = parse_condition(condition)
    column = find_column(table, [asked])
    return column is not None and bool(_equals(table[column], value).any())


def _levels(column: pd.Series) -> str:
    levels = as_text(column.dropna().drop_duplicates().sort_values())
    more = ", ..." if len(levels) > _LEVELS_SHOWN else ""
    return f"{column.name!r} holds {', '.join(levels[:_LEVELS_SHOWN]) or 'no value'}{more}."


def comparing(where: Sequence[str], columns: Sequence[str]) -> list[str]:
    """`where` without a condition that would leave one level alone of a column that is compared."""
    asked = {own: parse_condition(own) for own in where}
    keys = {own: key_of(column) for own, (column, negated, _) in asked.items() if not negated}
    alone = {key for key in map(key_of, columns) if list(keys.values()).count(key) == 1}
    return [own for own in where if keys.get(own) not in alone]


def parse_condition(condition: str) -> tuple[str, bool, str]:
    column, equals, value = str(condition).partition("=")
    if not equals or not column.strip("! "):
        raise InputError(f"--where needs COLUMN=VALUE or COLUMN!=VALUE, not {condition!r}.")
    return column.rstrip("! "), column.endswith("!"), value.removeprefix("=").strip()


def _equals(column: pd.Series, value: str) -> pd.Series:
    if pd.api.types.is_float_dtype(column):
        return column == NumberStyle().parse(value)
    return pd.Series([_plain(cell) == _plain(value) for cell in as_text(column)], column.index)


def _plain(level: str) -> str:
    return unicodedata.normalize("NFC", level).casefold().replace("tumour", "tumor")


def _read_text(source: TableSource) -> pd.DataFrame:
    if is_path(source) and is_geo_file(source):
        with open_lines(source) as lines:
            return take_geo_header(lines).sample_table().reset_index()
    return gdc_tables.by_case(read_table(source))


def _upright(table: pd.DataFrame, samples: pd.Index) -> pd.DataFrame:
    """With samples in rows, as GEO's own tables are not."""
    across = len(match_samples(samples, table.columns[1:]))
    if across < 2 or across <= len(match_samples(samples, pd.Index(table.iloc[:, 0]))):
        return table
    names = unique_names(["sample", *table.iloc[:, 0]])
    return table.iloc[:, 1:].T.reset_index().set_axis(names, axis=1)


def _keyed_for(samples: pd.Index, table: pd.DataFrame, label: str) -> pd.DataFrame:
    """Without what would be taken for the names of `samples`, and is not."""
    if gdc_tables.is_sample_sheet(table):
        for names in (table["File Name"].map(lambda name: stem_of(Path(name))), table["File ID"]):
            if len(match_samples(samples, pd.Index(names))):
                return gdc_tables.by_sample(table).assign(sample=names)
        return gdc_tables.by_sample(table)
    numbers, rest = table.iloc[:, 0], table.iloc[:, 1:]
    if not _has_row_numbers(table) or find_column(rest, SAMPLE_COLUMNS):
        return table
    matched = len(match_samples(samples, pd.Index(numbers)))
    for name in rest.columns:
        is_name = rest[name].is_unique and not parse_name(name).is_known
        if is_name and len(match_samples(samples, pd.Index(rest[name]))) >= max(matched, 1):
            is_patient = find_column(rest[[name]], PATIENT_COLUMNS)
            return table if is_patient else rest.rename(columns={name: "sample"})
    if _naming_column(rest):
        return table
    if matched and counts_rows(numbers) and not matched == len(samples) == len(table):
        raise InputError(
            f"{label}: its first column numbers the rows, and no other names samples such as "
            f"{samples[0]}. Add a column `sample`; if those numbers are the names, call it so."
        )
    return table


def _by_sample(table: pd.DataFrame, label: str, cohort: str = "") -> pd.DataFrame:
    """Text cells, a row for each name in the column that identifies them."""
    if table.empty:
        raise InputError(f"{label}: there are no rows under the header.")
    key = _key_column(table)
    if _has_row_numbers(table) and (named := _naming_column(table.iloc[:, 1:])):
        table, key = table.iloc[:, 1:], named
    if cohort:
        table = _rows_of_cohort(table, key, cohort, label)
    if any(is_nameless := [name.lower() in MISSING for name in table[key].tolist()]):
        table = table[np.logical_not(is_nameless)]
    if not table[key].is_unique:
        table = table.drop_duplicates()
    table = table.set_index(table[key].rename("sample"))
    if find_column(table[[key]], _PATIENT_KEYS) is None:
        table = table.drop(columns=key)
    return _without_repeats(table, label) if table.index.has_duplicates else table


def _rows_of_cohort(table: pd.DataFrame, key: str, cohort: str, label: str) -> pd.DataFrame:
    """In a table of several cohorts, the same name can stand for a different sample in each."""
    column = find_column(table, _COHORT_COLUMNS)
    if column is None or table[key].is_unique:
        return table
    named = table[~table[key].str.lower().isin(MISSING)]
    if not (named.groupby(key)[column].nunique() > 1).any():
        return table
    is_own = table[column].map(key_of) == key_of(cohort)
    if not is_own.any():
        raise InputError(
            f"{label}: its cohorts share sample names, and no {column!r} is {cohort!r} "
            f"({examples(table[column])}). Write their names there, or give each its own table."
        )
    return table[is_own]


def _has_row_numbers(table: pd.DataFrame) -> bool:
    """As R and pandas write them; after a sort or a filter they are in no order."""
    is_unnamed = table.shape[1] > 1 and _UNNAMED.fullmatch(table.columns[0])
    return bool(is_unnamed and table.iloc[:, 0].str.isdecimal().all())


def _naming_column(table: pd.DataFrame) -> str | None:
    """A column that is headed as names are, or else holds a different word in each row."""
    if find_column(table, (*SAMPLE_COLUMNS, *PATIENT_COLUMNS, "id")):
        return _key_column(table)
    distinct = [name for name in table.columns if table[name].is_unique]
    headed = (name for name in distinct if _NAMING_WORD.search(words_of(name)))
    worded = (name for name in distinct if table[name].str.match(r"[^\W\d]").all())
    return next(headed, None) or next(worded, None)


def _key_column(table: pd.DataFrame) -> str:
    """A column of samples by its name; else row names; else one of patients; else the first."""
    first = table.columns[0]
    named = find_column(table, SAMPLE_COLUMNS)
    if named is None and first != "column1" and key_of(first) != "id":
        named = find_column(table, (*_PATIENT_KEYS, "id"))
    # A column called "sample" or "patient" may hold a kind of sample, not a name.
    if named is None or (
        table[first].is_unique and table[named].nunique() < table[first].nunique() / 2
    ):
        return first
    return named


def _without_repeats(table: pd.DataFrame, label: str) -> pd.DataFrame:
    """A table with a row per treatment, or per visit, loses the columns that vary."""
    varies = table.groupby(level=0).nunique() > 1
    columns = list(table.columns[varies.any()])
    if table.index.duplicated(keep=False).mean() < 0.9 or len(columns) * 2 >= table.shape[1]:
        sample = varies.index[varies[columns[0]]][0]
        raise InputError(
            f"{label}: {sample!r} has several rows, which differ in {columns[0]!r}. Keep one."
        )
    note(f"{label}: each sample has several rows; left out what differs ({', '.join(columns)}).")
    return table.drop(columns=columns)[~table.index.duplicated()]


def _rows_for(
    samples: pd.Index, table: pd.DataFrame, known: pd.DataFrame | None
) -> pd.DataFrame | None:
    """The table's row for each sample that has one."""
    matched = match_samples(samples, table.index)
    if len(matched) < len(samples) and known is not None:
        matched = max(matched, match_through(known, table.index, _is_of_patients(table)), key=len)
    if matched.empty:
        matched = _through_other_names(samples, table)
    return None if matched.empty else table.loc[matched].set_axis(matched.index)


def match_through(known: pd.DataFrame, names: pd.Index, may_be_patients: bool) -> pd.Series:
    """Each sample's entry in `names`, by another name that `known` has for it, or by its patient.

    What is said of a patient is about their tumour, and never reaches normal tissue.
    """

    def through(columns: Sequence[str], table: pd.DataFrame) -> pd.Series:
        if (column := find_column(table, columns)) is None:
            return pd.Series(dtype=str)
        stated = table[column].dropna()
        aliases = pd.Series(as_text(stated), stated.index, dtype=str)
        return aliases.map(match_samples(pd.Index(aliases.unique()), names)).dropna()

    by_alias = through(["sample id", "sample barcode", "barcode"], known)
    if not (may_be_patients and find_column(known, _PATIENT_KEYS)):
        return by_alias
    return max(by_alias, through(_PATIENT_KEYS, known[~is_normal_tissue(known)]), key=len)


def _is_of_patients(table: pd.DataFrame) -> bool:
    column = find_column(table, _PATIENT_KEYS)
    return column is not None and table[column].tolist() == table.index.tolist()


def _through_other_names(samples: pd.Index, table: pd.DataFrame) -> pd.Series:
    """Count files are often headed by GEO's titles, or named as in a sample sheet's column."""
    for name in table.columns:
        names = pd.Index(table[name])
        if "file" in key_of(name):
            names = pd.Index([stem_of(Path(cell)) for cell in names])
        if names.is_unique and not names.str.isdecimal().any():
            matched = match_samples(samples, names)
            if 2 * len(matched) > len(samples):
                return matched.map(pd.Series(table.index, names))
    return pd.Series(dtype=str)


def _check_agreement(one: pd.DataFrame, other: pd.DataFrame, labels: str) -> None:
    samples = one.index.intersection(other.index)
    for column in one.columns.intersection(other.columns):
        ours, theirs = as_text(one.loc[samples, column]), as_text(other.loc[samples, column])
        for sample, a, b in zip(samples, ours, theirs, strict=True):
            if a and b and a.casefold() != b.casefold():
                raise InputError(
                    f"{labels} disagree: {column!r} of {sample!r} is {a!r} and {b!r}. If each is "
                    "for one cohort, name it after that cohort, as NAME.clinical.tsv."
                )


def _over(top: pd.DataFrame | None, bottom: pd.DataFrame | None) -> pd.DataFrame | None:
    """Both tables' rows and columns; where both have a value, that of `top`."""
    if top is None or bottom is None:
        return bottom if top is None else top
    samples = top.index.union(bottom.index)
    joined = top.reindex(samples)
    for name, column in bottom.reindex(samples).items():
        if name in joined:
            cells = (a or b for a, b in zip(as_text(joined[name]), as_text(column), strict=True))
            column = typed(pd.Series(cells, samples))
        joined = joined.assign(**{str(name): column})
    return joined
