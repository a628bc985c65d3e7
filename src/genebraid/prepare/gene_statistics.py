"""How highly each gene is expressed, and how much it varies (Care et al. 2019)."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from genebraid.core.cohort import Cohort
from genebraid.core.names import positions
from genebraid.stats.ranks import row_quantiles

_VALUES_AT_ONCE = 2**20


def expression_summary(cohort: Cohort) -> pd.DataFrame | None:
    """Each gene's `percentile` and quartile coefficient of `dispersion`; None for log ratios."""
    if cohort.scale == "ratio":
        return None
    blocks = np.array_split(cohort.values, 1 + cohort.values.size // _VALUES_AT_ONCE)
    lower, median, upper = np.hstack([row_quantiles(block, 0.25, 0.5, 0.75) for block in blocks])
    with np.errstate(invalid="ignore", divide="ignore"):
        dispersion = np.where(upper == lower, 0, (upper - lower) / (upper + lower)).clip(0, 1)
    percentile = 100 * pd.Series(median).rank(pct=True).to_numpy()
    columns = {"percentile": percentile, "dispersion": dispersion}
    # A new Index, since the cohort's has grown a hash table, and hundreds of these are kept.
    return pd.DataFrame(columns, index=pd.Index(cohort.genes.array), dtype=np.float32)


def gene_statistics(summaries: Iterable[pd.DataFrame | None], genes: pd.Index) -> pd.DataFrame:
    """Over cohorts: the median percentile, its median absolute deviation, the median dispersion."""
    usable = [summary for summary in summaries if summary is not None]
    percentile, dispersion = np.full((2, len(genes), max(1, len(usable))), np.nan, np.float32)
    for column, summary in enumerate(usable):
        place = positions(summary.index, genes)
        known = place >= 0
        percentile[place[known], column] = summary["percentile"].to_numpy()[known]
        dispersion[place[known], column] = summary["dispersion"].to_numpy()[known]
    typical = row_quantiles(percentile, 0.5)[0]
    columns = {
        "percentile": typical,
        "var_across": row_quantiles(np.abs(percentile - typical[:, None]), 0.5)[0],
        "var_within": row_quantiles(dispersion, 0.5)[0],
    }
    return pd.DataFrame(columns, index=genes.rename("gene")).round(5)
