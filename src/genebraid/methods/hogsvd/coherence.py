"""In which cohorts a module's genes really move together.

A strong module of one cohort can reach the top vectors, so being there does not make it shared.
"""

import numpy as np
import pandas as pd

from genebraid.core.cohort import Cohort
from genebraid.methods.evidence.verdicts import Judge
from genebraid.methods.hogsvd.matrices import varies
from genebraid.methods.pgcna.profiles import Profiles, row_lengths
from genebraid.prepare.adjust import adjusted_ranks, noise_of

LEAST_SHARE_OF_BEST_COHORT = 0.25


def ranked(cohort: Cohort) -> Profiles:
    """The ranks of the genes that vary in a complete cohort."""
    rows = np.flatnonzero(varies(cohort))
    ranks = adjusted_ranks(cohort, rows)
    return Profiles(
        cohort.name, cohort.genes[rows], ranks, row_lengths(ranks), rows >= 0, noise_of(cohort)
    )


def where_coherent(by_cohort: pd.DataFrame) -> pd.DataFrame:
    """A module is `coherent` where it has support, and more than a trace of its best cohort's."""
    excess = by_cohort["coherence"] - by_cohort["background"]
    best = excess.groupby(by_cohort["module"]).transform("max")
    sizeable = excess >= np.maximum(Judge.least_excess, LEAST_SHARE_OF_BEST_COHORT * best)
    table = by_cohort[["module", "cohort", "coherence", "background", "p"]]
    return table.assign(coherent=sizeable & by_cohort["supports"])


def sharing(table: pd.DataFrame) -> pd.DataFrame:
    """By module: "shared" if coherent in most cohorts, "specific" if in some, else "incoherent"."""
    share = table.groupby("module")["coherent"].sum() / table["cohort"].nunique()
    where = table[table["coherent"]].groupby("module")["cohort"].agg(", ".join)
    return pd.DataFrame(
        {
            "sharing": np.select([share > 0.5, share > 0], ["shared", "specific"], "incoherent"),
            "coherent_in": where.reindex(share.index, fill_value=""),
        }
    )
