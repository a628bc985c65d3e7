"""Do modules hold in another cohort? Density and connectivity against random gene sets.

The plan, and the thresholds on Z, are those of Langfelder et al. 2011 (PLoS Comput Biol
7:e1001057). No genes x genes matrix is needed: with each gene a unit vector of ranks, a gene's
summed correlation with a set is its product with the set's sum.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from genebraid.core.arrays import Flags, Floats, Integers
from genebraid.core.cohort import Cohort
from genebraid.core.errors import InputError
from genebraid.core.modules import Modules
from genebraid.core.names import positions
from genebraid.core.stored import Fields
from genebraid.methods.patients.directions import direction
from genebraid.methods.patients.scores import (
    blocks_of,
    by_module,
    found_members,
    is_among,
    measured_genes,
)
from genebraid.prepare.adjust import adjusted_ranks
from genebraid.runtime.compiled import summing_kernel
from genebraid.runtime.console import note
from genebraid.runtime.parallel import thread_map
from genebraid.stats.fdr import benjamini_hochberg
from genebraid.stats.ranks import unit_rows

STRONG_Z, MODERATE_Z = 10, 2
FEWEST_GENES = 3
FEWEST_GENES_FOR_CONNECTIVITY = 5
FEWEST_SAMPLES = 8
_PERMUTATIONS_AT_ONCE = 10
_GENES_AT_ONCE = 1024
_POWER_STEPS = 4
_ROUNDING = 1e-5


@dataclass(frozen=True)
class Templates:
    """Modules, to be laid over any list of genes. Their places lie end to end, from `starts`.

    `signs` is each gene's direction, and `weights` its absolute weight, centred and of unit length.
    A module whose signs were `learnt` from this cohort learns them again from whatever genes it is
    laid over. Otherwise signs that were chosen to fit would make noise look preserved.
    """

    starts: Integers
    sizes: Integers
    signs: Floats
    weights: Floats
    learnt: Flags

    @classmethod
    def of(cls, found: pd.DataFrame, modules: list[Integers]) -> Self:
        """Each of `modules` lists its rows in `found`."""
        strength, weights = np.abs(found["weight"].to_numpy()), []
        for own in modules:
            ranked = len(own) >= FEWEST_GENES_FOR_CONNECTIVITY and np.ptp(strength[own]) > 0
            weights.append(unit_rows(strength[None, own])[0] if ranked else own * np.nan)
        rows, sizes = np.concatenate(modules), np.array([len(own) for own in modules])
        starts = sizes.cumsum() - sizes
        learnt = np.logical_or.reduceat(found["learnt"].to_numpy()[rows], starts).repeat(sizes)
        signs = direction(found)[rows].astype(np.float32)
        return cls(starts, sizes, signs, np.concatenate(weights), learnt)

    def statistics(self, unit: Floats, lists: Integers) -> Floats:
        """Lists x (density, connectivity) x modules, if each module were the start of each list.

        The `lists` are of rows of `unit`.
        """
        signs = np.tile(self.signs, (len(lists), 1))
        if self.learnt.any():  # each gene's sign on its set's first component, by the power method
            loading: Floats = np.ones_like(signs)
            for _ in range(_POWER_STEPS):
                loading = self._products(unit, lists, loading)
            signs = np.where(self.learnt, np.where(loading < 0, np.float32(-1), 1), signs)
        # The product includes each gene's correlation of 1 with itself.
        degree = (self._products(unit, lists, signs) * signs).astype(float) - 1
        mean_degree = self._sums(degree) / self.sizes
        spread = np.sqrt(self._sums(np.square(degree - mean_degree.repeat(self.sizes, axis=1))))
        connectivity = self._sums(degree * self.weights) / np.where(spread > 0, spread, np.nan)
        return np.stack([mean_degree / (self.sizes - 1), connectivity], axis=1)

    def _sums(self, values: Floats) -> Floats:
        sums: Floats = np.add.reduceat(values, self.starts, axis=1)
        return sums

    def _products(self, unit: Floats, lists: Integers, loadings: Floats) -> Floats:
        products, totals = np.empty_like(loadings), np.zeros((4, unit.shape[1]), np.float32)
        _products_with_sums(unit, lists, self.starts, self.sizes, loadings, totals, products)
        return products


@summing_kernel
def _products_with_sums(
    unit: Floats,
    lists: Integers,
    starts: Integers,
    sizes: Integers,
    loadings: Floats,
    totals: Floats,
    out: Floats,
) -> None:
    """Each gene's product with the sum of its module's genes, weighed by their `loadings`.

    Modules come by rising size, and four share each pass over a gene.
    """
    samples = unit.shape[1]
    for draw in range(len(lists)):
        for module in range(len(sizes)):
            slot, start = module % 4, starts[module]
            # A module that begins as the one before it goes on from that one's sum.
            shared = sizes[module - 1] if module else 0
            for place in range(shared):
                if loadings[draw, start + place] != loadings[draw, starts[module - 1] + place]:
                    shared = 0
            for i in range(samples):
                totals[slot, i] = totals[(slot + 3) % 4, i] if shared else 0
            for place in range(shared, sizes[module]):
                gene, loading = lists[draw, place], loadings[draw, start + place]
                for i in range(samples):
                    totals[slot, i] += loading * unit[gene, i]
            if slot < 3 and module + 1 < len(sizes):
                continue
            for place in range(sizes[module]):
                gene = lists[draw, place]
                a = b = c = d = np.float32(0)
                for i in range(samples):
                    a += unit[gene, i] * totals[0, i]
                    b += unit[gene, i] * totals[1, i]
                    c += unit[gene, i] * totals[2, i]
                    d += unit[gene, i] * totals[3, i]
                for k in range(slot + 1):
                    if place < sizes[module - slot + k]:
                        out[draw, starts[module - slot + k] + place] = (a, b, c, d)[k]


def module_preservation(
    modules: Modules,
    cohort: Cohort,
    *,
    permutations: int = 1000,
    seed: int = 0,
    threads: int | None = None,
) -> Fields:
    if len(cohort.samples) < FEWEST_SAMPLES:
        raise InputError(
            f"{cohort.name}: {len(cohort.samples)} samples are too few to measure correlation. "
            f"At least {FEWEST_SAMPLES} are needed."
        )
    found = found_members(modules, cohort)
    pool = _background(modules, cohort)
    members = {
        module: own
        for module, own in sorted(by_module(found, modules.names).items(), key=lambda m: len(m[1]))
        if FEWEST_GENES <= len(own) <= len(pool) / 2
    }
    statistics: Floats = np.empty((1 + permutations, 2, 0))
    if members:
        unit, rows = _unit_ranks(cohort, pool), positions(found["gene"], pool)
        observed = [
            Templates.of(found, [own]).statistics(unit, rows[None, own]) for own in members.values()
        ]
        templates = Templates.of(found, list(members.values()))
        random = _of_random_sets(templates, unit, permutations, seed, threads)
        statistics = np.concatenate([np.concatenate(observed, axis=2), *random])
    table = _against_random(statistics).set_axis(modules.names[list(members)])
    table = table.reindex(modules.names)
    table.insert(0, "size", modules.members["module"].value_counts())
    measured = is_among(modules.members["gene"], pool)
    table.insert(1, "found", measured.groupby(modules.members["module"]).sum())
    table.insert(2, "preservation", _verdicts(table))
    if (table["found"] > len(pool) / 2).any():
        note(f"{cohort.name}: a module that holds over half of its genes cannot be tested.")
    return {
        "table": table.reset_index(),
        "cohort": cohort.name,
        "samples": len(cohort.samples),
        "permutations": permutations,
    }


def _background(modules: Modules, cohort: Cohort) -> pd.Index:
    """The genes of random sets: those that modules were sought among, if they are no small part.

    A few imported signatures, or one module's neighbourhoods, are no background for themselves.
    """
    measured = measured_genes(cohort)
    analysed = measured[positions(measured, modules.genes) >= 0]
    return analysed if 2 * len(analysed) >= len(measured) else measured


def _unit_ranks(cohort: Cohort, genes: pd.Index) -> Floats:
    rows = positions(genes, cohort.genes)
    unit = np.empty((len(rows), len(cohort.samples)), np.float32)
    for start in range(0, len(rows), _GENES_AT_ONCE):
        ranks = adjusted_ranks(cohort, rows[start : start + _GENES_AT_ONCE])
        for block in blocks_of(*ranks.shape):
            unit[start : start + len(ranks)][block] = unit_rows(ranks[block])
    return unit


def _of_random_sets(
    templates: Templates, unit: Floats, permutations: int, seed: int, threads: int | None
) -> list[Floats]:
    def random(numbers: Integers) -> Floats:
        streams = (np.random.default_rng([seed, number]) for number in numbers)
        lists = [rng.choice(len(unit), templates.sizes[-1], replace=False) for rng in streams]
        return templates.statistics(unit, np.array(lists))

    jobs = np.array_split(np.arange(permutations), -(-permutations // _PERMUTATIONS_AT_ONCE))
    return thread_map(random, jobs, threads, "Random gene sets")


def _against_random(statistics: Floats) -> pd.DataFrame:
    mean, deviation = statistics[1:].mean(axis=0), statistics[1:].std(axis=0, ddof=1)
    z = (statistics - mean) / np.where(deviation > _ROUNDING, deviation, np.nan)
    density, connectivity = z[:, 0], z[:, 1]
    summary = np.where(np.isnan(connectivity[0]), density, (density + connectivity) / 2)
    p = _permutation_p(summary)
    return pd.DataFrame(
        {
            "z": summary[0],
            "p": p,
            "fdr": benjamini_hochberg(p),
            "density": statistics[0, 0],
            "density_random": mean[0],
            "z_density": density[0],
            "p_density": _permutation_p(density),
            "connectivity": statistics[0, 1],
            "z_connectivity": connectivity[0],
            "p_connectivity": _permutation_p(connectivity),
        }
    )


def _permutation_p(z: Floats) -> Floats:
    """The share of rows, the observed first one included, that reach the first."""
    return np.where(np.isnan(z[0]), np.nan, (z >= z[0] - _ROUNDING).mean(axis=0))


def _verdicts(table: pd.DataFrame) -> list[str]:
    z, real = table["z"], table["p"] < 0.05
    grades = {
        "untested": z.isna(),
        "strong": real & (z > STRONG_Z),
        "moderate": real & (z > MODERATE_Z),
    }
    return list(np.select(list(grades.values()), list(grades), "none").tolist())
