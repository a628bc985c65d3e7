"""How genes and modules correlate over several cohorts, in time linear in the genes."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from genebraid.core.arrays import Array, Flags, Floats, Integers
from genebraid.core.names import positions
from genebraid.methods.pgcna.profiles import Profiles
from genebraid.runtime.compiled import kernel
from genebraid.runtime.parallel import in_threads

# Fixed, since single-precision sums depend on how they are cut up.
_GENES_AT_ONCE = 1024
_TINY = 1e-6


class Members(NamedTuple):
    """A row for each gene of each module, by rising gene. Modules are numbered below `modules`.

    A module's score is the sum of its genes' unit profiles, each times its `weight`.
    """

    gene: Integers
    module: Integers
    weight: Floats
    modules: int

    @classmethod
    def of(cls, labels: Integers, weights: Floats | None = None) -> Self:
        """From each gene's module, -1 for none."""
        gene = np.flatnonzero(labels >= 0)
        weight = np.ones(len(gene)) if weights is None else weights[gene]
        return cls(gene, labels[gene], weight, int(labels.max(initial=-1)) + 1)

    def labels(self, genes: int) -> Integers:
        """Each gene's module, -1 for none, where modules do not overlap."""
        labels = np.full(genes, -1)
        labels[self.gene] = self.module
        return labels

    def names(self, prefix: str = "M") -> dict[int, str]:
        """M1, M2, ... for the modules that have genes, by falling size and then first gene."""
        numbers, first, sizes = np.unique(self.module, return_index=True, return_counts=True)
        ordered = numbers[np.lexsort((first, -sizes))].tolist()
        return {number: f"{prefix}{rank}" for rank, number in enumerate(ordered, start=1)}

    def only(self, rows: Flags) -> Self:
        return type(self)(self.gene[rows], self.module[rows], self.weight[rows], self.modules)

    @property
    def sizes(self) -> Integers:
        return np.bincount(self.module, minlength=self.modules)


class Membership(NamedTuple):
    """kME: the correlation of a gene with the score of a module's other genes.

    Attributes
    ----------
    own
        For each row of the `Members`.
    rival, rival_kme
        For each gene, the best module that it is not in; -1 and 0 without one.
    """

    own: Floats
    rival: Integers
    rival_kme: Floats


class Pool:
    """The profiles of `genes` in each cohort.

    A cohort weighs the root of its size: a large one counts for more, but cannot outvote the rest.
    `rows` are cohorts x genes: the row of each gene's profile, or -1.
    """

    def __init__(
        self,
        profiles: Sequence[Profiles],
        genes: pd.Index,
        threads: int | None,
        rows: Integers | None = None,
    ) -> None:
        self.profiles, self.genes = profiles, genes
        self.threads = threads if len(genes) > _GENES_AT_ONCE else 1
        if rows is None:
            found = in_threads(lambda own: positions(genes, own.genes), profiles, self.threads)
            rows = np.array(list(found), np.int32)
        self.rows = rows
        self.present: Flags = self.rows >= 0
        self.samples = np.array([own.samples for own in profiles])
        # Fewer than the samples, where batches were removed.
        self.worth = np.array([own.noise.worth for own in profiles])
        self.weights = np.sqrt(self.worth, dtype=np.float32)

    def seen_as(self, profiles: Sequence[Profiles]) -> Self:
        """With other profiles of the same genes in the same cohorts."""
        return type(self)(profiles, self.genes, self.threads, self.rows)

    @cached_property
    def freedom(self) -> Floats:
        """The degrees of freedom of each gene's pooled correlations."""
        variance = (self.weights**2 / (self.worth - 1)) @ self.present
        return np.asarray((self.weights @ self.present) ** 2 / variance.clip(_TINY) - 1).clip(1)

    @cached_property
    def background(self) -> Floats:
        """In each cohort, the mean correlation of all pairs of genes."""
        return np.nan_to_num(self.coherence(Members.of(np.zeros(len(self.genes), int)))[:, 0])

    def worth_along(self, members: Members) -> Floats:
        """Cohorts x modules: how many samples bear on each module."""
        if not any(own.noise.axes.size for own in self.profiles):
            return self.worth[:, None].astype(float)
        pairs = zip(self.profiles, self.scores(members), strict=True)
        return np.array([own.noise.worth_along(scores) for own, scores in pairs])

    def counts(self, members: Members) -> Floats:
        """Cohorts x modules: the genes that are measured."""
        return self._totals(members, self.present)

    def _totals(self, members: Members, values: Array) -> Floats:
        """Cohorts x modules, from cohorts x genes."""
        shape = len(values), members.modules
        cell = members.module + members.modules * np.arange(len(values))[:, None]
        totals = np.bincount(cell.ravel(), values[:, members.gene].ravel(), shape[0] * shape[1])
        return np.asarray(totals, float).reshape(shape)

    def scores(self, members: Members, factors: Floats | None = None) -> list[Floats]:
        """In each cohort, modules x samples. `factors` are further weights, cohorts x genes."""
        rows, module = self.rows.take(members.gene, axis=1), members.module.astype(np.int64)
        weight = members.weight.astype(float)

        def total(cohort: int) -> Floats:
            own = self.profiles[cohort]
            each = weight if factors is None else weight * factors[cohort, members.gene]
            sums = np.zeros((members.modules, own.samples))
            _add_profiles(own.matrix, own.length, rows[cohort], module, each, sums)
            return sums.astype(np.float32)

        return list(in_threads(total, range(len(self.profiles)), self.threads))

    def coherence(self, members: Members, factors: Floats | None = None) -> Floats:
        """Cohorts x modules: the mean correlation of pairs of genes; NaN with under three genes.

        A gene of negative weight counts negatively. `factors` shrink each gene's correlations.
        """
        scores = self.scores(members._replace(weight=np.sign(members.weight)), factors)
        squares = self.present if factors is None else self.present * factors**2
        lengths = np.array([np.square(own).sum(axis=1, dtype=float) for own in scores])
        pair_sums = lengths - self._totals(members, squares)
        counts = self.counts(members)
        return np.asarray(pair_sums / np.where(counts >= 3, counts * (counts - 1), np.nan))

    def membership(self, members: Members, signed: bool = False) -> Membership:
        """With `signed`, a gene's best rival may be one that it moves against."""
        if not members.modules:
            return Membership(np.zeros(0), np.full(len(self.genes), -1), np.zeros(len(self.genes)))
        scores, usable = self.scores(members), self.counts(members) >= 2
        lengths = np.sqrt([np.square(own).sum(axis=1) for own in scores]).clip(_TINY)
        votes = self.weights[:, None] * usable
        scaled = [own.T * share for own, share in zip(scores, votes / lengths, strict=True)]

        def block(first: int) -> Membership:
            rows = self.rows[:, first : first + _GENES_AT_ONCE]
            part = slice(*np.searchsorted(members.gene, [first, first + _GENES_AT_ONCE]))
            gene, module = members.gene[part] - first, members.module[part]
            kme = np.zeros((rows.shape[1], members.modules), np.float32)
            inside, present = np.zeros((len(rows), len(gene)), np.float32), rows >= 0
            places = present.cumsum(axis=1)[:, gene] - 1
            for cohort, has in enumerate(present):
                if len(row := rows[cohort][has]):
                    r = self._unit(cohort, row) @ scaled[cohort]
                    kme[has] += r
                    inside[cohort] = r[places[cohort], module]
            r = inside / self.weights[:, None]
            r = _without_itself(r, lengths[:, module], members.weight[part])
            own = (r * votes[:, module] * present[:, gene]).sum(axis=0)
            totals = (present.T.astype(np.float32) @ votes).clip(_TINY)
            kme /= totals
            kme[gene, module] = 0
            rival = (np.abs(kme) if signed else kme).argmax(axis=1)
            return Membership(own / totals[gene, module], rival, kme[np.arange(len(kme)), rival])

        blocks = in_threads(block, range(0, len(self.genes), _GENES_AT_ONCE), self.threads)
        return Membership(*map(np.concatenate, zip(*blocks, strict=True)))

    def _unit(self, cohort: int, rows: Integers) -> Floats:
        own, first = self.profiles[cohort], rows[0]
        unit = own.values[first : rows[-1] + 1].take(rows - first, axis=0)
        return np.asarray(unit * (1 / own.length[rows, None]).astype(np.float32))


@kernel
def _add_profiles(
    values: Array, length: Floats, rows: Integers, module: Integers, weight: Floats, sums: Floats
) -> None:
    for member in range(len(rows)):
        if rows[member] >= 0:
            row, own = np.uint64(rows[member]), np.uint64(module[member])
            scale = weight[member] / length[row]
            for sample in range(values.shape[1]):
                sums[own, sample] += scale * values[row, sample]


def _without_itself(r: Floats, length: Floats, weight: Floats) -> Floats:
    """A gene's correlation `r` with a score of this `length`, once its own part is taken out."""
    product = r.astype(float) * length
    rest = length.astype(float) ** 2 - 2 * weight * product + weight**2
    return np.asarray((product - weight) / np.sqrt(rest.clip(_TINY))).clip(-1, 1)
