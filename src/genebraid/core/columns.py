"""Tables as plain arrays, for work that is done too often to afford a DataFrame each time."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from genebraid.core.arrays import Array

Columns = dict[str, Array]


def columns_of(table: pd.DataFrame) -> Columns:
    return {name: table[name].to_numpy() for name in table.columns}


def rows_of(columns: Columns, rows: Array) -> Columns:
    return {name: values[rows] for name, values in columns.items()}


def text_column(names: Sequence[str] | Array) -> Array:
    return np.array(names, object)


def table_of(*parts: Columns) -> pd.DataFrame:
    """The rows of all `parts`, with gaps where one lacks a column."""
    sized = [(part, len(next(iter(part.values())))) for part in parts]
    sized = [(part, size) for part, size in sized if size] or sized
    table = {}
    for name in dict.fromkeys(name for part, _ in sized for name in part):
        pieces = [part[name] if name in part else np.full(size, np.nan) for part, size in sized]
        values = np.concatenate(pieces)
        table[name] = pd.Series(values, dtype=str) if values.dtype == object else values
    return pd.DataFrame(table)
