"""A step's result as plain TSV files, and back."""

from collections.abc import Mapping
from dataclasses import fields, replace
from itertools import accumulate, groupby, pairwise
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from genebraid.core.arrays import Array
from genebraid.core.errors import DamagedError, InputError
from genebraid.core.stored import StepResult
from genebraid.io.table_text import as_lines, in_runs, rounded

Stored = TypeVar("Stored", bound=StepResult)
Layout = dict[str, Any]

_CELLS_AT_ONCE = 2**18


def file_safe(name: str) -> str:
    """`name` as a piece of a file name that cannot lead out of its folder."""
    return quote(name, safe=" +,()=") if name.strip(".") else name.replace(".", "%2E")


def as_stored(result: Stored) -> Stored:
    """With its large tables rounded, so that a new result equals one that is read back."""

    def short(table: Any, but: tuple[str, ...]) -> Any:
        if isinstance(table, Mapping):
            return {key: short(own, but) for key, own in table.items()}
        if table is None or table.empty:
            return table
        return rounded(table, (table.dtypes == "float64").to_numpy() & ~table.columns.isin(but))

    tables = result.declared("rounded but").items()
    changes = {name: short(getattr(result, name), but) for name, but in tables}
    return replace(result, **changes) if changes else result


def write_tables(result: StepResult, folder: Path, part: str) -> Layout:
    """Write the tables of `result`, and return what `read_tables` needs to rebuild it."""
    layout: Layout = {}
    for field in fields(result):
        value, pattern = getattr(result, field.name), field.metadata.get("file")
        if field.metadata.keys() & {"subfolder", "in_record"}:
            continue
        if pattern is None or value is None:
            layout[field.name] = {"value": value}
            continue
        file = pattern.replace("{part}", file_safe(part))
        if isinstance(value, Mapping):
            tables = {
                key: _write(table, folder, file.replace("{key}", file_safe(key)))
                for key, table in value.items()
            }
            layout[field.name] = {"tables": tables}
        else:
            layout[field.name] = {"table": _write(value, folder, file)}
    return layout


def read_tables(folder: Path, layout: Layout) -> dict[str, Any]:
    """The fields of a result that `write_tables` wrote."""
    values: dict[str, Any] = {}
    for name, entry in layout.items():
        if "table" in entry:
            values[name] = _read(folder, entry["table"])
        elif "tables" in entry:
            values[name] = {key: _read(folder, table) for key, table in entry["tables"].items()}
        else:
            values[name] = entry["value"]
    return values


def inside(folder: Path, file: str) -> Path:
    """The path of a file that a manifest names. Manifests travel, so they are not trusted."""
    if not (folder / file).resolve().is_relative_to(folder.resolve()):
        raise InputError(f"{folder}: its manifest names {file!r}, which is outside the folder.")
    return folder / file


def _write(table: pd.DataFrame, folder: Path, file: str) -> Layout:
    index = [name for name in table.index.names if name is not None]
    flat = table.reset_index(drop=not index)
    kinds = [str(kind) if pd.api.types.is_numeric_dtype(kind) else "str" for kind in flat.dtypes]
    names = [str(name) for name in flat.columns.tolist()]
    # Neighbouring columns of one type are formatted together, as a table may have thousands.
    ends = list(accumulate(len(list(run)) for _, run in groupby(kinds)))
    (folder / file).parent.mkdir(parents=True, exist_ok=True)
    with (folder / file).open("wb") as written:
        written.write(_lines([in_runs(_quoted(pa.array(names or [""])), len(names) or 1, "\t")]))
        for start in range(0, len(flat), step := 1 + _CELLS_AT_ONCE // max(len(names), 1)):
            runs = (flat.iloc[start : start + step, a:b] for a, b in pairwise([0, *ends]))
            written.write(_lines([cells for run in runs for cells in _cells(run)]))
    return {"file": file, "index": index, "types": dict(zip(names, kinds, strict=True))}


def _cells(columns: pd.DataFrame) -> list[pa.Array]:
    """For columns of one type, pieces of each row."""
    kind = columns.dtypes.iloc[0]
    if isinstance(kind, np.dtype) and kind.kind in "fiu":
        return [in_runs(_numbers(columns.to_numpy().ravel()), columns.shape[1], "\t")]
    gap = "NA" if pd.api.types.is_numeric_dtype(kind) else ""
    texts = (own.astype(str).where(own.notna(), gap) for _, own in columns.items())
    return [_quoted(pa.array(text, pa.string())) for text in texts]


def _numbers(values: Array) -> pa.Array:
    """Arrow writes each float in the fewest digits that read back exactly, and frees the GIL."""
    numbers = pa.array(values, from_pandas=True).cast(pa.string())
    # So that other programs read a column of 0.0 as floats too.
    if values.dtype.kind == "f" and (values == np.trunc(values)).any():
        is_whole = pc.ascii_is_decimal(pc.ascii_ltrim(numbers, "-"))
        numbers = pc.binary_join_element_wise(numbers, pc.if_else(is_whole, ".0", ""), "")
    return numbers.fill_null("NA")


def _quoted(text: pa.Array) -> pa.Array:
    if not pc.any(is_special := pc.match_substring_regex(text, r'["\t\r\n]')).as_py():
        return text
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(is_special, quoted, text)


def _lines(pieces: list[pa.Array]) -> bytes:
    rows = pc.binary_join_element_wise(*pieces or [pa.array([""])], "\t")
    if len(pieces) < 2:
        rows = pc.if_else(pc.equal(rows, ""), '""', rows)  # an empty line would be no row
    return as_lines(rows)


def _read(folder: Path, layout: Layout) -> pd.DataFrame:
    path, types = inside(folder, layout["file"]), layout["types"]
    if not types:
        return pd.DataFrame()
    try:
        table = _parse(path, types)
    except (OSError, ValueError, KeyError) as error:
        raise DamagedError(
            f"{path}: not as genebraid wrote it ({error}). Run the step that made it again."
        ) from error
    return table.set_index(layout["index"]) if layout["index"] else table


def _parse(path: Path, types: dict[str, str]) -> pd.DataFrame:
    """With pyarrow, which reads every float back exactly."""
    exact = {name: "string" for name in types if types[name] == "str"}
    exact |= {name: "double" for name in types if types[name].lower().startswith("float")}
    columns = pyarrow.csv.read_csv(
        path,
        pyarrow.csv.ReadOptions(use_threads=False, block_size=2**24),
        pyarrow.csv.ParseOptions(delimiter="\t", newlines_in_values=True),
        pyarrow.csv.ConvertOptions(
            column_types=exact, null_values=["NA"], include_columns=list(types)
        ),
    )
    table: pd.DataFrame = columns.to_pandas(use_threads=False)
    found = zip(types.items(), table.dtypes, strict=True)
    others = {name: kind for (name, kind), own in found if kind not in ("str", str(own))}
    # astype leaves a block per column, and copy joins them.
    return (table.astype(others) if others else table).copy()
