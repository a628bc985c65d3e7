"""Tests take samples as independent, so each patient may give one, and it should be a tumour."""

from typing import Literal

import numpy as np
import pandas as pd

from genebraid.core.errors import InputError
from genebraid.prepare.column_names import find_column
from genebraid.prepare.covariates import clinical_columns
from genebraid.prepare.samples import PATIENT_COLUMNS, patient_of
from genebraid.prepare.tissues import Tissue, tissues_of

Repeats = Literal["primary", "drop"]

NORMAL_TISSUE = "normal tissue"
REPEATED = "several samples of one patient"


def reasons_to_leave_out(
    samples: pd.Index,
    clinical: pd.DataFrame | None,
    repeats: Repeats = "primary",
    *,
    keep_normal: bool = False,
) -> pd.Series:
    """For each sample, `NORMAL_TISSUE`, `REPEATED`, or "" if it stands for its patient.

    Normal tissue goes, unless there is nothing else, or with `keep_normal` nothing else of its
    patient. Of a patient's other samples "primary" keeps the primary tumour (of equals, the first
    by name), and "drop" keeps none, as in the pan-cancer paper.
    """
    if repeats not in ("primary", "drop"):
        raise InputError(f"--repeats must be primary or drop, not {repeats!r}.")
    table = pd.DataFrame(index=samples) if clinical is None else clinical.reindex(samples)
    rank = tissues_of(table).to_numpy()
    normal = (rank == Tissue.NORMAL) & (not keep_normal and bool((rank != Tissue.NORMAL).any()))
    by_name = samples.argsort()
    best_first = by_name[np.argsort(rank[by_name], kind="stable")]
    best_first = best_first[~normal[best_first]]
    patients = patients_of(table).iloc[best_first]
    repeated = patients.duplicated(keep="first" if repeats == "primary" else False).to_numpy()
    reasons = np.where(normal, NORMAL_TISSUE, "").astype(object)
    reasons[best_first[repeated]] = REPEATED
    return pd.Series(reasons, index=samples, dtype=str)


def patient_column(table: pd.DataFrame) -> str | None:
    return find_column(table, PATIENT_COLUMNS)


def patients_of(table: pd.DataFrame) -> pd.Series:
    """Each sample's patient, from the table or else from the sample's name."""
    names = table.index.tolist()
    if (column := patient_column(table)) is not None:
        stated = clinical_columns(table, [column], "", [column])[column].tolist()
        pairs = zip(stated, names, strict=True)
        names = [own if isinstance(own, str) else name for own, name in pairs]
    return pd.Series(list(map(patient_of, names)), table.index)
