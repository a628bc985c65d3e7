"""One expression data set."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pandas as pd

from genebraid.core.adjustment import Adjustment
from genebraid.core.arrays import Floats
from genebraid.core.errors import InputError

if TYPE_CHECKING:
    import anndata

# "ratio" covers log ratios and z-scores: values that say nothing of how highly a gene is expressed.
Scale = Literal["counts", "linear", "log", "ratio"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Cohort:
    """A named genes x samples matrix.

    Attributes
    ----------
    values
        float32, with NaN for a missing value.
    genes, samples
        Unique names. Cohorts that genebraid reads have both sorted, so that no result depends
        on the order of rows or columns in a file.
    scale
        What the values are now.
    clinical
        What is known of the samples, with `samples` as its index.
    history
        What was done to the values, a sentence each.
    left_out
        Why each other sample of its file is not among `samples`.
    adjustment
        The batches and covariates that `adjust` names.
    """

    name: str
    values: Floats
    genes: pd.Index
    samples: pd.Index
    scale: Scale
    clinical: pd.DataFrame | None = None
    history: tuple[str, ...] = ()
    left_out: Mapping[str, str] = field(default_factory=dict)
    adjustment: Adjustment | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", np.ascontiguousarray(self.values, dtype=np.float32))
        object.__setattr__(self, "genes", pd.Index(self.genes, name="gene"))
        object.__setattr__(self, "samples", pd.Index(self.samples, name="sample"))
        if self.values.shape != (len(self.genes), len(self.samples)):
            raise InputError(
                f"{self.name}: {len(self.genes)} genes and {len(self.samples)} samples do not "
                f"fit values of shape {self.values.shape}."
            )
        for names in (self.genes, self.samples):
            if len(names.array.unique()) < len(names):  # has_duplicates makes an object of each
                repeated = names[names.duplicated()][0]
                raise InputError(f"{self.name}: the {names.name} {repeated!r} occurs twice.")

    def changed(self, what: str, **changes: Any) -> Self:
        """A copy with `changes`, and `what` added to its history."""
        return replace(self, history=(*self.history, what), **changes)

    def with_samples(self, samples: pd.Index) -> Self:
        clinical = None if self.clinical is None else self.clinical.loc[samples]
        columns = pd.Series(range(len(self.samples)), self.samples).loc[samples].to_numpy()
        return replace(self, values=self.values[:, columns], samples=samples, clinical=clinical)

    def with_genes(self, genes: pd.Index) -> Self:
        rows = pd.Series(range(len(self.genes)), self.genes).loc[genes].to_numpy()
        return replace(self, values=self.values[rows], genes=genes)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.values, index=self.genes, columns=self.samples, copy=False)

    def to_anndata(self) -> "anndata.AnnData":
        """Samples x genes, with `clinical` as ``obs``. It needs the anndata package."""
        return as_anndata(self.to_frame().T, self.clinical)

    def __repr__(self) -> str:
        shape = f"{len(self.genes):,} genes x {len(self.samples):,} samples"
        return f"<Cohort {self.name}: {shape}, {self.scale} scale>"


def as_anndata(table: pd.DataFrame, obs: pd.DataFrame | None = None) -> "anndata.AnnData":
    import anndata

    obs = table[[]] if obs is None else obs.copy()
    return anndata.AnnData(
        table.to_numpy(copy=True), obs=obs, var=pd.DataFrame(index=table.columns)
    )
