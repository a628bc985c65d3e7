"""Eigengenes and kME, as in WGCNA (Langfelder and Horvath 2008)."""

import numpy as np
import pandas as pd

from genebraid.core.cohort import Cohort
from genebraid.core.modules import Modules
from genebraid.core.names import positions
from genebraid.methods.patients.directions import direction, first_component
from genebraid.methods.patients.scores import blocks_of, by_module
from genebraid.runtime.parallel import serial_blas
from genebraid.stats.ranks import unit_rows


def eigengenes(
    found: pd.DataFrame, cohort: Cohort, names: pd.Index
) -> tuple[pd.DataFrame, pd.Series]:
    """Samples x modules first principal components, and the share of variance that each explains.

    Each has unit length, and rises with the mean of its module's genes.
    """
    vectors = np.full((len(cohort.samples), len(names)), np.nan)
    explained = np.full(len(names), np.nan)
    rows, signs = positions(found["gene"], cohort.genes), direction(found)
    with serial_blas():
        for module, own in by_module(found, names).items():
            genes = unit_rows(cohort.values[rows[own]])
            value, vector = first_component(genes)
            rising = signs[own] @ genes @ vector >= 0
            vectors[:, module] = vector if rising else -vector
            explained[module] = value**2 / len(own)
    return pd.DataFrame(vectors, cohort.samples, names.rename(None)), pd.Series(explained, names)


def module_membership(
    modules: Modules, cohort: Cohort, measured: pd.Index, eigengenes: pd.DataFrame
) -> pd.DataFrame:
    """kME: each `measured` gene's Pearson correlation with every eigengene."""
    is_listed = positions(modules.table["gene"], measured) >= 0
    table = modules.table.loc[is_listed, ["gene", "module"]].reset_index(drop=True)
    rows, vectors = positions(table["gene"], cohort.genes), eigengenes.to_numpy(float)
    kme = np.empty((len(rows), vectors.shape[1]))
    with serial_blas():
        for block in blocks_of(len(rows), len(vectors)):
            np.matmul(unit_rows(cohort.values[rows[block]]), vectors, out=kme[block])
    module = positions(table["module"], eigengenes.columns)
    members, own = np.flatnonzero(module >= 0), np.full(len(rows), np.nan)
    own[members] = kme[members, module[members]].round(6)
    kme.round(4, out=kme)
    every = pd.DataFrame(kme, columns=eigengenes.columns, copy=False).add_prefix("kme_")
    return pd.concat([table.assign(kme=own), every], axis=1)
