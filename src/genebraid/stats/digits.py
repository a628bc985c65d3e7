"""Numbers with fewer digits, which are shorter as text."""

import numpy as np

from genebraid.core.arrays import Floats

# Expression is held as float32, which has no more.
DIGITS = 7


def significant(values: Floats, digits: int) -> Floats:
    """Rounded to so many `digits`, unless they have more before the point."""
    whole, scale = leading(values, digits)
    is_kept = (scale < 1) | ~np.isfinite(whole)
    short = np.divide(whole, scale, out=values.copy(), where=~is_kept)
    # Larger powers of ten are not exact, and would leave a tail of digits.
    tiny = ~is_kept & (scale > 1e22)
    short[tiny] = [float(f"{value:.{digits}g}") for value in short[tiny].tolist()]
    return short


def leading(values: Floats, digits: int) -> tuple[Floats, Floats]:
    """The first `digits` of each value as a whole number, and the power of ten that made it one."""
    with np.errstate(all="ignore"):
        scale = 10 ** (digits - 1 - np.floor(np.log10(np.abs(values))))
        return np.round(values * scale), scale
