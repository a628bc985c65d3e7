"""Module expression values (MEVs; Care et al. 2019): one number per module and sample."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from genebraid.core.arrays import Array, Flags, Floats, Integers
from genebraid.core.cohort import Cohort
from genebraid.core.errors import InputError, examples
from genebraid.core.modules import Modules
from genebraid.core.names import positions
from genebraid.methods.patients.directions import direction, with_directions
from genebraid.runtime.console import note
from genebraid.stats.ranks import standardised

MEV_GENES = 25
FEWEST_GENES = 3
FEWEST_SAMPLES = 3
MOST_MISSING = 0.2
_VALUES_AT_ONCE = 2**17


def module_expression(modules: Modules, cohort: Cohort) -> pd.DataFrame:
    """Samples x modules MEVs of a prepared cohort; NaN where too few genes are measured."""
    return expression_of(found_members(modules, cohort), cohort, modules.names)


def expression_of(found: pd.DataFrame, cohort: Cohort, names: pd.Index) -> pd.DataFrame:
    genes = representatives(found)
    return sum_z_scores(genes, z_scores(cohort, pd.Index(genes["gene"].unique())), names)


def representatives(found: pd.DataFrame) -> pd.DataFrame:
    """`module`, `gene` and `weight` of the z-scores that each MEV sums, from members by ModCon.

    They are each module's 25 highest-ModCon genes among those `found`, at weight 1, or -1 for a
    gene that loads against its module. Genes that tie for the last places share those places, so
    a module of equal weights is scored on all its genes, and never on the first 25 by name.
    """
    module = pd.factorize(found["module"])[0]
    order = np.argsort(module, kind="stable")
    merit = np.nan_to_num([module, found["modcon"], found["weight"].abs()], nan=-1)[:, order]
    starts = np.flatnonzero(np.diff(merit, prepend=np.nan).any(axis=0))
    tied = np.diff(starts, append=len(found))
    place = starts - np.searchsorted(merit[0], merit[0, starts])
    share = np.empty(len(found))
    share[order] = np.repeat(np.minimum((MEV_GENES - place) / tied, 1), tied)
    rows = np.flatnonzero(share > 0)
    names = {column: found[column].array.take(rows) for column in ("module", "gene")}
    return pd.DataFrame({**names, "weight": (share * direction(found))[rows]})


def found_members(
    modules: Modules, cohort: Cohort, earlier: Sequence[pd.DataFrame] = ()
) -> pd.DataFrame:
    """The measured members of each module that has 3 of them, or half of its genes.

    Their weights are signed `with_directions`; `earlier` are those of cohorts to be pooled with it.
    """
    if len(cohort.samples) < FEWEST_SAMPLES:
        raise InputError(
            f"{cohort.name}: scores compare samples with each other, which takes at least "
            f"{FEWEST_SAMPLES}, and there are {len(cohort.samples)}. To place single samples "
            "against a cohort that was scored before, use `genebraid score --reference COHORT`."
        )
    members = modules.members
    measured = np.append(is_measured(cohort.values), False)[
        positions(members["gene"], cohort.genes)
    ]
    module = positions(members["module"], modules.names)
    is_scored = np.bincount(module, measured) >= np.minimum(np.bincount(module) / 2, FEWEST_GENES)
    enough = is_scored[module]
    if len(members) and not enough.any():
        raise InputError(
            f"{cohort.name}: too few of the modules' genes are measured here to score any module. "
            f"The modules have names such as {examples(list(members['gene']))}, and the cohort "
            f"such as {examples(list(cohort.genes))}. If these differ in kind, use --identifiers "
            "or --platform."
        )
    if len(lost := modules.names[~is_scored]):
        note(
            f"{cohort.name}: too few genes are measured to score {len(lost):,} of the modules "
            f"({examples(list(lost))})."
        )
    return with_directions(modules, members[measured & enough], cohort, earlier)


def genes_found(modules: Modules, measured: pd.Index, used: pd.DataFrame) -> pd.DataFrame:
    """How much of each module is `measured`, and how many genes its MEV has `used`."""
    members, top = modules.members, representatives(modules.members)

    def total(genes: pd.DataFrame, weights: Floats | Flags | None = None) -> Array:
        return np.bincount(positions(genes["module"], modules.names), weights, len(modules.names))

    share = np.abs(top["weight"].to_numpy())
    columns = {
        "size": total(members),
        "found": total(members, positions(members["gene"], measured) >= 0).astype(int),
        "used": total(used),
        "top_found": total(top, share * (positions(top["gene"], measured) >= 0))
        / total(top, share),
    }
    return pd.DataFrame(columns, modules.names).reset_index()


def measured_genes(cohort: Cohort) -> pd.Index:
    """The genes that vary, and are missing in at most a fifth of the samples."""
    return cohort.genes.take(np.flatnonzero(is_measured(cohort.values)))


def is_measured(values: Floats) -> Flags:
    """Which rows are those of `measured_genes`."""
    # One sum and one comparison settle nearly all.
    measured: Flags = (values[:, 0] != values[:, -1]) & ~np.isnan(np.einsum("ij->i", values))
    rest = values[~measured]
    varies = np.fmax.reduce(rest, axis=1) > np.fmin.reduce(rest, axis=1)
    measured[~measured] = varies & (np.isnan(rest).mean(axis=1) <= MOST_MISSING)
    return measured


def is_among(names: pd.Series, known: pd.Index) -> pd.Series:
    return pd.Series(positions(names, known) >= 0, names.index)


def by_module(genes: pd.DataFrame, names: pd.Index) -> dict[int, Integers]:
    """The row numbers in `genes` of each module that has any, under its place in `names`."""
    module = positions(genes["module"], names)
    parts = np.split(np.argsort(module, kind="stable"), np.bincount(module).cumsum())
    return {place: own for place, own in enumerate(parts) if len(own)}


def blocks_of(rows: int, columns: int) -> Iterator[slice]:
    """So few rows at a time that their copies stay in the processor's cache."""
    step = 1 + _VALUES_AT_ONCE // columns
    return (slice(start, start + step) for start in range(0, rows, step))


def z_scores(cohort: Cohort, genes: pd.Index) -> pd.DataFrame:
    """Genes x samples, for measured `genes`."""
    z = standardised(cohort.values[positions(genes, cohort.genes)])[0]
    return pd.DataFrame(z, index=genes, columns=cohort.samples, copy=False)


def sum_z_scores(genes: pd.DataFrame, z: pd.DataFrame, names: pd.Index) -> pd.DataFrame:
    """Samples x modules sums of the rows of `z` that `genes` (see `representatives`) lists.

    A missing value counts as the mean of the sample's others in that module. A sample that lacks
    over half of them has no score.
    """
    sums = np.full((len(names), z.shape[1]), np.nan)
    values, rows = z.to_numpy(), positions(genes["gene"], z.index)
    weights = genes["weight"].to_numpy()
    for module, own in by_module(genes, names).items():
        terms, weight = values[rows[own]], weights[own]
        sums[module] = np.einsum("g,gs->s", weight, terms)
        if len(gaps := np.flatnonzero(np.isnan(sums[module]))):
            terms = terms[:, gaps] * weight[:, None]
            present = np.average(~np.isnan(terms), axis=0, weights=np.abs(weight))
            present[present.round(9) < 0.5] = np.nan
            sums[module, gaps] = np.nansum(terms, axis=0) / present
    return pd.DataFrame(sums.T, index=z.columns, columns=names.rename(None), copy=False)
