"""Tell from a matrix's values what they are."""

import math
from typing import NamedTuple

import numpy as np

from genebraid.core.arrays import Floats, Integers
from genebraid.core.cohort import Scale

_VALUES_JUDGED = 100_000
# No instrument spans 2 ** 50. Nearly all log2 data stay under 25, and proteomics under 40.
_BEYOND_LOGS, _HIGH_FOR_LOGS = 50, 25
# Estimated counts (RSEM, Salmon) are whole wherever no read is shared between genes.
_WHOLE_SHARE_OF_COUNTS = 0.3
# Genes' own levels spread over two or more log2 units; ratios to a reference over far fewer.
_RATIO_SPREAD, _RATIO_CENTRE = 1.5, 0.75
_BASES = {2: "log2", math.e: "ln", 10: "log10"}
_PSEUDOCOUNTS = (1, 0.5, 0.25, 0.1)
# By chance, twice this share of values lie so close to a whole number.
_NEARLY_WHOLE = 0.15
_LOW_COUNT, _LOW_VALUES, _VOTES_OF_A_NUMBER = 10, 200, 30
# Deviation of the samples' log levels. Real libraries have 0.2 or more, normalised ones about 0.06.
_UNEVEN, _CLEARLY_UNEVEN = 0.06, 0.12
_FEWEST_GENES = 200


class Logarithm(NamedTuple):
    """The log of count + `pseudocount`."""

    base: float
    pseudocount: float

    def undo(self, values: Floats) -> Floats:
        """The counts; whole where only the rounding of the logs can have moved them."""
        counts = (np.power(np.float32(self.base), values) - np.float32(self.pseudocount)).clip(0)
        whole = np.rint(counts)
        return np.where(np.abs(counts - whole) < _NEARLY_WHOLE, whole, counts)

    def __str__(self) -> str:
        return f"{_BASES[self.base]}(count + {self.pseudocount:.2g})"


def rows_to_judge(rows: int, samples: int) -> slice:
    return slice(None, None, max(1, min(rows * samples // _VALUES_JUDGED, rows // _FEWEST_GENES)))


def detect_scale(values: Floats, *, from_array: bool = False) -> Scale:
    """Judged on evenly spaced rows. An array's whole numbers are intensities, not counts."""
    rows = values[rows_to_judge(*values.shape)]
    rows = np.where(np.isfinite(rows), rows, np.nan)[np.isfinite(rows).any(axis=1)]
    present = np.sort(rows[~np.isnan(rows)])
    if not len(present):
        return "log"
    if present[0] < 0 and _is_centred(rows, present):
        return "ratio"
    top, middle = present[int(0.999 * len(present))], present[len(present) // 2]
    is_unlogged = top > _BEYOND_LOGS or (top > _HIGH_FOR_LOGS and top > 10 * abs(middle))
    is_unlogged = is_unlogged or (present[0] >= 0 and top > 2 * middle and _varies_by_factors(rows))
    if present[0] >= 0 and not from_array:
        above_floor = present[present > present[0]]
        whole = np.count_nonzero(above_floor == np.rint(above_floor)) * (present[0] % 1 == 0)
        if whole >= (_WHOLE_SHARE_OF_COUNTS if is_unlogged else 1) * len(above_floor) > 0:
            return "counts"
        is_uneven = is_unlogged and _levels(rows).std() > _UNEVEN
        if is_uneven and (_are_estimates(rows) or _are_nearly_whole(*_in_order(rows), 4)):
            return "counts"
    return "linear" if is_unlogged else "log"


def detect_logged_counts(values: Floats, *, expected: bool = False) -> Logarithm | None:
    """How log-scale `values` were made from read counts, if they were and still hold the depth.

    Samples of one depth may be normalised values that were rounded, unless counts are `expected`.
    """
    rows = values[rows_to_judge(*values.shape)].astype(float)
    ordered, samples = _in_order(rows)
    if len(ordered) < _LOW_VALUES:
        return None
    step = next((step for step in (1, 0.1, 0.01) if _are_multiples(ordered[::50], step)), 1e-5)
    has_zeros = ((rows == ordered[0]).mean(axis=1) > 0.5).mean() > 0.005
    lowest, above = ordered[0], ordered > ordered[0]
    ordered, samples = ordered[above], samples[above]
    for base in _BASES:
        floor = base**lowest
        is_zero = floor < 1 - _NEARLY_WHOLE or (has_zeros and floor < _LOW_COUNT + 1)
        # Beyond this, rounded logs are too far apart to show whether counts are whole.
        fine = np.searchsorted(ordered, math.log(0.5 / (step * math.log(base)), base))
        low = np.searchsorted(ordered, math.log(2 * (_LOW_COUNT + 1), base)) + _LOW_VALUES
        powers = base ** ordered[: min(fine, low)]
        for pseudocount in [floor] if is_zero else _PSEUDOCOUNTS:
            if _are_nearly_whole(powers - pseudocount, samples, 2 if expected else 4):
                found = Logarithm(base, pseudocount)
                return found if expected or _levels(found.undo(rows)).std() > _UNEVEN else None
    usual = Logarithm(2, 1)
    return usual if lowest == 0 and _are_estimates(usual.undo(rows)) else None


def log_base(values: Floats) -> float:
    """The base in which a few samples have one total, as CPM and TPM do; else 2."""
    logs = values[:, :: 1 + values.shape[1] // 8].astype(float).clip(max=_BEYOND_LOGS)
    totals = {base: np.nansum(base**logs, axis=0) for base in _BASES}
    return next((base for base, own in totals.items() if own.std() < 1e-3 * own.mean()), 2)


def holds_depth(values: Floats) -> bool:
    """Whether unlogged samples differ in their totals, and their typical genes with them."""
    if len(values) < _FEWEST_GENES:
        return False
    levels = _levels(values[rows_to_judge(*values.shape)])
    totals = np.log(np.nansum(values, axis=0, dtype=float).clip(1e-9))
    uneven = min(levels.std(), totals.std()) > _CLEARLY_UNEVEN
    return bool(uneven and np.corrcoef(levels, totals)[0, 1] > 0.3)


def _levels(rows: Floats) -> Floats:
    """Each sample's median log ratio to the others, over the better expressed half of genes."""
    means = np.nan_to_num(rows).mean(axis=1)
    logs = np.log(np.fmax(rows[means >= np.median(means)], 1e-9), dtype=float)
    return np.asarray(np.median(logs - np.median(logs, axis=1, keepdims=True), axis=0))


def _are_estimates(rows: Floats) -> bool:
    """Fractional counts are not normalised, and end at about one read, where FPKM go far lower."""
    if not holds_depth(rows):
        return False
    positive = np.sort(rows[rows > 0])
    is_rescaled = _are_multiples(positive[: len(positive) // 4], positive[0]) and positive[0] > 0.1
    beyond_fpkm = np.nanmin(rows) == 0 and np.nanmean(rows) > 100
    return bool(0.5 <= positive[len(positive) // 100] < 100 or beyond_fpkm) and not is_rescaled


def _in_order(rows: Floats) -> tuple[Floats, Integers]:
    """The values that are present, from the lowest, and the sample of each."""
    order = np.argsort(rows, axis=None)[: np.count_nonzero(~np.isnan(rows))]
    return rows.ravel()[order], order % rows.shape[1]


def _are_nearly_whole(ordered: Floats, samples: Integers, deviations: float) -> bool:
    """Whether the lowest values cluster at whole numbers, by so many `deviations` beyond chance.

    Ties in a sample are one piece of evidence, and no one number may decide.
    """
    first, last = np.searchsorted(ordered, [0.5, _LOW_COUNT + 0.5], side="right")
    stop = min(max(last, first + _LOW_VALUES), len(ordered))
    taken = slice(first, stop, 1 + (stop - first) // (10 * _LOW_VALUES))
    low = ordered[taken]
    numbers, number, values = np.unique(np.rint(low), return_inverse=True, return_counts=True)
    if len(numbers) < 4 or np.median(np.diff(numbers)) > 1:
        return False
    voters = np.unique(samples[taken] * len(numbers) + number) % len(numbers)
    votes = np.minimum(np.bincount(voters), _VOTES_OF_A_NUMBER)
    share = np.average(np.abs(low - np.rint(low)) < _NEARLY_WHOLE, weights=(votes / values)[number])
    chance = 2 * _NEARLY_WHOLE
    error = math.sqrt(chance * (1 - chance) / votes.sum())
    return bool(share - chance > max(0.25, deviations * error))


def _are_multiples(values: Floats, step: float) -> bool:
    return bool((np.abs(values / step - np.rint(values / step)) < 1e-3).all())


def _varies_by_factors(rows: Floats) -> bool:
    """Unlogged genes lean right, with a spread in step with their level. High logs do neither."""
    rows = rows[(rows > 0).mean(axis=1) > 0.5]
    if len(rows) < 10 or rows.shape[1] < 4:
        return False
    means = np.nanmean(rows, axis=1, dtype=float)
    high = (means >= np.quantile(means, 2 / 3)) & (np.nanstd(rows, axis=1) > 1e-6 * means)
    centred, means = rows[high] - means[high, None], means[high]
    if len(np.unique(means)) < 3:
        return False
    deviations = np.sqrt(np.nanmean(centred**2, axis=1))
    skews = np.nanmean(centred**3, axis=1) / deviations**3
    leans_right = np.median(skews) > max(0.2, 4 * skews.std() / math.sqrt(len(skews)))
    return bool(leans_right and np.polyfit(np.log(means), np.log(deviations), 1)[0] > 0.7)


def _is_centred(rows: Floats, present: Floats) -> bool:
    negative = np.count_nonzero(present < 0) / len(present)
    if len(present) >= _LOW_VALUES and present[len(present) // 20] == present[0]:
        return False  # the log of zero plus a little
    ordered = np.sort(rows, axis=1)
    medians = ordered[np.arange(len(rows)), np.count_nonzero(~np.isnan(rows), axis=1) // 2]
    low, centre, high = np.percentile(medians, [25, 50, 75])
    if negative > 0.2 and abs(centre) < _RATIO_CENTRE and high - low < _RATIO_SPREAD:
        return True
    changes_sign = (ordered[:, 0] < 0) & (np.nanmax(rows, axis=1) > 0)
    return bool(negative > 0.4 and changes_sign.mean() > 0.9)
