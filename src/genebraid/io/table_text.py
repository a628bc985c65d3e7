"""What the writers of large tables share."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genebraid.core.arrays import Array
from genebraid.stats.digits import DIGITS, significant


def rounded(table: pd.DataFrame, chosen: Array | None = None) -> pd.DataFrame:
    """With fewer digits in the `chosen` columns, a mask; by default in all that hold floats."""
    if chosen is None:
        chosen = np.array([kind.kind == "f" for kind in table.dtypes], bool)
    values = significant(table.loc[:, chosen].to_numpy(float), DIGITS)
    short = pd.DataFrame(values, table.index, table.columns[chosen])
    places = chosen.argsort(kind="stable").argsort()
    return pd.concat([table.loc[:, ~chosen], short], axis=1).iloc[:, places]


def in_runs(cells: pa.Array, each: int, separator: str) -> pa.Array:
    """One text of `each` cells after another."""
    cells = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    starts = np.arange(0, len(cells) + 1, each, dtype=np.int32)
    return pc.binary_join(pa.ListArray.from_arrays(starts, cells), separator)


def as_lines(rows: pa.Array) -> bytes:
    text: bytes = in_runs(rows, len(rows), "\n")[0].as_buffer().to_pybytes()
    return text + b"\n"
