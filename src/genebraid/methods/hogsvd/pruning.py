"""Check the genes that a vector picks against the data.

A loading can be significant for the wrong reason: a noisy gene loads on everything, and a strong
module of one cohort leaks into the vectors of shared ones. Such genes do not follow the module.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from genebraid.core.arrays import Flags, Floats
from genebraid.core.cohort import Cohort
from genebraid.core.names import positions
from genebraid.runtime.parallel import serial_blas, stop_if_abandoned
from genebraid.stats.ranks import unit_rows

LEAST_CORRELATION = 0.3
_TYPICAL_GENES = 300


def following_genes(
    members: pd.DataFrame, cohorts: Sequence[Cohort], coherence: pd.DataFrame
) -> Flags:
    """Whether each member correlates with the rest of its module, where the module is coherent."""
    follows = pd.Series(False, members.index)
    with serial_blas():
        for module, rows in coherence[coherence["coherent"]].groupby("module"):
            own, names = members[members["module"] == module], set(rows["cohort"])
            each = [_correlation_with_rest(own, c) for c in cohorts if c.name in names]
            typical = np.median(each, axis=0)
            # A faint module is held to half of what its better genes reach.
            follows[own.index] = typical >= min(LEAST_CORRELATION, np.quantile(typical, 0.75) / 2)
    return follows.to_numpy()


def _correlation_with_rest(own: pd.DataFrame, cohort: Cohort) -> Floats:
    """Each gene's correlation with the weighted sum of the others, signed by its loading.

    A typical gene's is taken off: where a module takes many reads, all other genes fall with it.
    """
    stop_if_abandoned()
    weights = own["weight"].to_numpy()
    unit = _unit(cohort.values[positions(own["gene"], cohort.genes)])
    score = weights @ unit
    correlation = (unit * _unit(score - weights[:, None] * unit)).sum(axis=1)
    typical = _unit(cohort.values[:: 1 + len(cohort.genes) // _TYPICAL_GENES])
    signed: Floats = np.sign(weights) * (correlation - np.median(typical @ _unit(score[None])[0]))
    return signed


def _unit(values: Floats) -> Floats:
    """A constant gene correlates with nothing."""
    return np.nan_to_num(unit_rows(values))
