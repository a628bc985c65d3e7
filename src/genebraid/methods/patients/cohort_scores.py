"""Everything that `score` says of a cohort, and how modules correlate over cohorts."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from genebraid.core.cohort import Cohort
from genebraid.core.modules import Modules
from genebraid.core.stored import Fields
from genebraid.methods.patients.association import correlations
from genebraid.methods.patients.directions import opposed
from genebraid.methods.patients.eigengenes import eigengenes, module_membership
from genebraid.methods.patients.reference import fit_to, make_reference
from genebraid.methods.patients.scores import (
    expression_of,
    found_members,
    genes_found,
    representatives,
)
from genebraid.prepare.adjust import held_constant
from genebraid.runtime.parallel import serial_blas
from genebraid.stats.ranks import row_quantiles

# A cohort's MEVs, the `representatives` that they sum, and what they were adjusted for.
_Scored = tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame | None]


def score_cohort(modules: Modules, prepared: Cohort, target: pd.DataFrame) -> Fields:
    """Score a cohort that was normalised to `target`."""
    held = held_constant(prepared)
    found = found_members(modules, prepared)
    genes = representatives(found)
    vectors, explained = eigengenes(found, prepared, modules.names)
    reference = make_reference(prepared)
    measured = reference.index[reference["sd"].notna()]
    counts = genes_found(modules, measured, genes)
    return {
        "mevs": expression_of(found, prepared, modules.names),
        "found": counts.assign(variance_explained=explained.to_numpy()),
        "genes": genes,
        "eigengenes": vectors,
        "kme": module_membership(modules, prepared, measured, vectors),
        "reference": reference.join(target),
        "fit": fit_to(reference, prepared).assign(scored=True),
        "adjusted": held if held.shape[1] else None,
        "cohort": prepared.name,
    }


def correlate_modules(names: pd.Index, cohorts: Sequence[_Scored]) -> pd.DataFrame:
    """The median Spearman correlation of the cohorts' MEVs; 0 where the median p is above 0.05."""
    table = pd.DataFrame(np.nan, names, names.rename(None))
    if not cohorts or names.empty:
        return table
    scores = (mevs.reindex(columns=names) for mevs in _in_one_direction(cohorts))
    pairs = zip(scores, cohorts, strict=True)
    with serial_blas():
        tests = [correlations(mevs, mevs, held, ranked=True) for mevs, (*_, held) in pairs]
    rho, p = (row_quantiles(np.dstack([own[key] for own in tests]), 0.5)[0] for key in ("rho", "p"))
    return pd.DataFrame(np.where(p > 0.05, 0, rho), table.index, table.columns)


def _in_one_direction(cohorts: Sequence[_Scored]) -> Iterator[pd.DataFrame]:
    """The MEVs, with an unsigned module turned where it came out the other way round."""
    earlier: list[pd.DataFrame] = []
    for mevs, genes, _ in cohorts:
        turned = opposed(genes, earlier)
        sign = np.where(genes["module"].isin(turned), -1, 1)
        earlier.append(genes.assign(weight=genes["weight"] * sign))
        yield mevs * np.where(mevs.columns.isin(turned), -1, 1)
