"""XML a column at a time. Libraries that go cell by cell are five times slower."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genebraid.io.table_text import as_lines

# Few enough for Ctrl-C, and for the memory of the last piece to serve again.
_CELLS_AT_ONCE = 2**17


def pieces(table: pd.DataFrame) -> Iterator[tuple[pa.Array, pd.DataFrame]]:
    """Some rows at a time, after their numbers from 0."""
    step = 1 + _CELLS_AT_ONCE // max(table.shape[1], 1)
    for start in range(0, len(table), step):
        rows = table.iloc[start : start + step]
        yield pa.array(np.arange(start, start + len(rows))), rows


def numbers(column: pd.Series) -> pa.Array:
    """As text; null for NaN."""
    return pa.array(column, from_pandas=True).cast(pa.string())


def texts(column: pd.Series, written: Callable[[object], str]) -> pa.Array:
    """Each distinct value is `written` once. Null where that gives "", or there is no value."""
    codes, values = column.factorize()
    levels = pa.array([written(value) or None for value in values.tolist()], pa.string())
    return levels.take(pa.array(codes, mask=codes < 0))


def joined(*parts: pa.Array | str) -> pa.Array:
    """The parts of each row, one after the other; "" for a row in which any is null."""
    return pc.binary_join_element_wise(*parts, "").fill_null("")


def lines(*parts: pa.Array | str) -> bytes:
    return as_lines(joined(*parts))
