"""Which genes rise with their module, and which fall.

A negative weight says so. But an unsigned network, WGCNA's default, puts both kinds in one module
and exports no sign, so that their sum cancels out. Those signs are learnt from each cohort's
expression, in which no outcome or trait plays a part.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from genebraid.core.arrays import Floats
from genebraid.core.cohort import Cohort
from genebraid.core.errors import examples
from genebraid.core.modules import Modules
from genebraid.prepare.adjust import noise_of
from genebraid.runtime.console import note
from genebraid.runtime.parallel import serial_blas
from genebraid.stats.correlation import correlation_p
from genebraid.stats.ranks import unit_rows

# A gene follows its module closely at this correlation with the rest of it, and this p.
CLOSE_R, CLOSE_P = 0.5, 0.01
# A network is unsigned if a tenth of such genes fall, and a module if they are a tenth of it.
FALLING_SHARE = 0.1
_FEWEST_CLOSE = 3
# Clusters overlap only where probes share a gene. Sets that overlap more are signatures.
_MOST_MODULES_PER_GENE = 1.1
_SMALL = 160
_MOST_SQUARINGS, _NEGLIGIBLE = 40, 1e-6


def direction(members: pd.DataFrame) -> Floats:
    """-1 for each gene that loads against its module, else 1."""
    return np.where(members["weight"].to_numpy() < 0, -1.0, 1.0)


def may_be_unsigned(modules: Modules) -> bool:
    members = modules.members
    return (
        modules.method in ("import", "interactions")
        and not modules.origin.get("options", {}).get("keep_signs")
        and not (members["weight"] < 0).any()
        and len(members) <= _MOST_MODULES_PER_GENE * members["gene"].nunique()
    )


def with_directions(
    modules: Modules, found: pd.DataFrame, cohort: Cohort, earlier: Sequence[pd.DataFrame]
) -> pd.DataFrame:
    """The members `found` with signed weights, and `learnt` where the sign is from `cohort`.

    A learnt module rises with most of its genes, or as it did in the `earlier` results of this.
    """
    if not may_be_unsigned(modules) or found.empty:
        return found.assign(learnt=False)
    rows = cohort.genes.get_indexer(pd.Index(found["gene"]))
    sign, r = np.empty((2, len(found)))
    with serial_blas():
        for own in found.groupby("module").indices.values():
            sign[own], r[own] = _follow(unit_rows(cohort.values[rows[own]]))
    close = (r >= CLOSE_R) & (correlation_p(r, noise_of(cohort).worth) < CLOSE_P)
    genes = pd.DataFrame({"close": close, "falling": close & (sign < 0), "all": True}, found.index)
    each, total = genes.groupby(found["module"]).transform("sum"), genes.sum()
    learnt = (each["close"] >= _FEWEST_CLOSE) & (each["falling"] >= FALLING_SHARE * each["all"])
    learnt |= total["falling"] >= FALLING_SHARE * max(total["close"], FALLING_SHARE * total["all"])
    found = found.assign(weight=found["weight"] * np.where(learnt, sign, 1), learnt=learnt)
    if len(mixed := found.loc[found["weight"] < 0, "module"].unique()):
        note(
            f"{cohort.name}: in {len(mixed):,} of the modules ({examples(mixed)}) some genes fall "
            "as the others rise, as in an unsigned network. Those count negatively."
        )
    turned = learnt & found["module"].isin(opposed(found, earlier))
    if turned.any():
        note(
            f"{cohort.name}: turned {examples(found.loc[turned, 'module'])} round, so that the "
            "same genes rise as in the cohorts before it."
        )
    return found.assign(weight=found["weight"].mask(turned, -found["weight"]))


def directed(modules: Modules, cohorts: Iterable[Cohort]) -> Modules:
    """The modules with one sign for each gene: that which most of `cohorts` give it."""
    if not may_be_unsigned(modules):
        return modules
    found: list[pd.DataFrame] = []
    for cohort in cohorts:
        measured = modules.members[cohort.genes.get_indexer(pd.Index(modules.members["gene"])) >= 0]
        found.append(with_directions(modules, measured, cohort, found))
    votes = pd.concat(found)["weight"].groupby(level=0).sum().reindex(modules.table.index)
    weight = modules.table["weight"]
    return replace(modules, table=modules.table.assign(weight=weight.mask(votes < 0, -weight)))


def opposed(members: pd.DataFrame, earlier: Sequence[pd.DataFrame]) -> pd.Index:
    """The modules in which most genes have the other direction than in the `earlier` tables."""
    if not any((own["weight"].to_numpy() < 0).any() for own in (members, *earlier)):
        return pd.Index([], dtype=str)
    pairs = members.merge(pd.concat(earlier or [members]), on=["module", "gene"])
    alike = np.sign(pairs["weight_x"] * pairs["weight_y"]).groupby(pairs["module"]).sum()
    names: pd.Index = alike.index[alike < 0]
    return names


def first_component(genes: Floats) -> tuple[float, Floats]:
    """The largest singular value, and its unit vector over the samples."""
    if (size := min(genes.shape)) > _SMALL:
        from scipy.sparse.linalg import svds

        _, values, vectors = svds(genes, k=1, v0=np.random.default_rng(0).normal(size=size))
        return float(values[0]), vectors[0]
    is_wide = len(genes) == size
    products = genes @ genes.T if is_wide else genes.T @ genes
    # Each squaring squares the share that the other components have of the trace.
    power = products / products.trace()
    for _ in range(_MOST_SQUARINGS):
        power = power @ power.T
        power /= (first_share := power.trace())
        if first_share > 1 - _NEGLIGIBLE:
            break
    vector = products @ power[power.diagonal().argmax()]
    vector = vector @ genes if is_wide else vector
    vector /= np.linalg.norm(vector)
    return float(np.linalg.norm(genes @ vector)), vector


def _follow(genes: Floats) -> tuple[Floats, Floats]:
    """Each unit row's sign on the first component, and its correlation with the other rows' sum."""
    loading = genes @ first_component(genes)[1]
    sign = np.where(loading * np.copysign(1, loading.sum()) < 0, -1.0, 1.0)
    total = sign @ genes
    product = sign * (genes @ total)
    rest = np.sqrt(np.maximum(total @ total - 2 * product + 1, 1e-12))
    return sign, (product - 1) / rest
