"""A table as JSON values, small enough for the page."""

import base64
import zlib
from typing import Any

import numpy as np
import pandas as pd
from pydantic_core import to_json

from genebraid.core.arrays import Floats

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
        whole, _ = _leading(values[ties], digits)
        whole = np.where(np.isfinite(whole), whole, 0).astype(np.int32)
        is_tie = np.any([whole % 10 ** (n + 1) == 5 * 10**n for n in range(digits)], axis=0)
        short[ties[~is_tie]] = significant(values[ties[~is_tie]], digits)
        ties = ties[is_tie]
    return short


def significant(values: Floats, digits: int) -> Floats:
    """Rounded to so many `digits`, unless they have more before the point."""
    whole, scale = _leading(values, digits)
    is_kept = (scale < 1) | ~np.isfinite(whole)
    short = np.divide(whole, scale, out=values.copy(), where=~is_kept)
    # Larger powers of ten are not exact, and would leave a tail of digits.
    tiny = ~is_kept & (scale > 1e22)
    short[tiny] = [float(f"{value:.{digits}g}") for value in short[tiny].tolist()]
    return short


def _leading(values: Floats, digits: int) -> tuple[Floats, Floats]:
    """The first `digits` of each value as a whole number, and the power of ten that made it one."""
    with np.errstate(all="ignore"):
        scale = 10 ** (digits - 1 - np.floor(np.log10(np.abs(values))))
        return np.round(values * scale), scale
