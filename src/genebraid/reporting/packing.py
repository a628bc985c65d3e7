"""A table as JSON values, small enough for the page."""

import base64
import zlib
from typing import Any

import numpy as np
import pandas as pd
from pydantic_core import to_json

from genebraid.core.arrays import Floats
from genebraid.stats.digits import leading, significant

DIGITS = 5


def zipped(content: object) -> str:
    """JSON, deflated and in base 64."""
    return base64.b64encode(zlib.compress(to_json(content, inf_nan_mode="null"), 5)).decode()


def packed(table: pd.DataFrame) -> dict[str, Any]:
    """A list of values per column; or, for text that repeats, its `levels` and `codes`."""
    return {str(name): _column(column) for name, column in table.items()}


def _column(column: pd.Series) -> Any:
    if column.dtype.kind == "f":
        return _shortened(column.to_numpy(float)).tolist()
    if pd.api.types.infer_dtype(column) == "string":
        codes, levels = column.factorize()
        if 2 * len(levels) < len(column):
            return {"levels": levels.tolist(), "codes": codes.tolist()}
    return column.astype(object).where(column.notna(), None).tolist()


def _shortened(values: Floats) -> Floats:
    """To five significant digits, or more where the page would then round differently.

    That happens if the last digit that is not 0 is a 5: 0.744996 is 0.74, but 0.745 may be 0.75.
    """
    short, ties = values.copy(), np.flatnonzero(np.isfinite(values))
    for digits in (DIGITS, DIGITS + 1, DIGITS + 3):
        whole, _ = leading(values[ties], digits)
        whole = np.where(np.isfinite(whole), whole, 0).astype(np.int32)
        is_tie = np.any([whole % 10 ** (n + 1) == 5 * 10**n for n in range(digits)], axis=0)
        short[ties[~is_tie]] = significant(values[ties[~is_tie]], digits)
        ties = ties[is_tie]
    return short
