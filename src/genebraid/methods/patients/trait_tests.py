"""One cohort's modules and genes against its clinical columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from genebraid.core.arrays import Floats, Integers
from genebraid.core.cohort import Cohort
from genebraid.core.names import positions
from genebraid.methods.patients.association import Pearson, anova, correlations, indicators_of
from genebraid.methods.patients.eigengenes import eigengenes
from genebraid.methods.patients.moderated import comparable_logs, moderated_scores
from genebraid.methods.patients.scores import blocks_of, expression_of
from genebraid.prepare.adjust import unadjusted
from genebraid.stats.ranks import centred_rows

ALL_LEVELS = "(all)"
FEWEST_FOR_RANKS = 10


class Tested(NamedTuple):
    """A row per module and level of a trait, and the members x levels gene significance."""

    tests: pd.DataFrame
    genes: pd.DataFrame


@dataclass(frozen=True, eq=False, kw_only=True)
class Patients:
    """A cohort's testable samples: the same in `clinical`, `covariates` and `pairs`."""

    cohort: Cohort
    names: pd.Index
    members: pd.DataFrame
    clinical: pd.DataFrame
    covariates: pd.DataFrame
    pairs: pd.Series | None
    recentre: bool

    @property
    def ranked(self) -> bool:
        """Whether ranks of MEVs are tested, and not `moderated_scores`."""
        return self.pairs is None and len(self.clinical) >= FEWEST_FOR_RANKS

    @property
    def fewest_in_level(self) -> int:
        return 3 if self.ranked else 2

    def test(self, traits: Sequence[pd.Series]) -> tuple[list[Tested], Floats]:
        """What is found of each trait; and the kME of the `members`, in the same pass over them."""
        every = [
            values.to_frame("") if pd.api.types.is_numeric_dtype(values) else indicators_of(values)
            for values in traits
        ]
        questions = [
            (self._large_levels(values, own), self._held(values.index))
            for values, own in zip(traits, every, strict=True)
        ]
        pearson = Pearson(self.cohort.samples, questions)
        vectors = eigengenes(self.members, self.cohort, self.names)[0].to_numpy().T.copy()
        module = positions(self.members["module"], self.names)
        significance, kme = self._of_genes(pearson, vectors, module)
        shown = {
            "eigengene_r": pearson.of(vectors),
            "gs_kme_r": _within_modules(np.abs(significance), np.abs(kme), module, len(self.names)),
        }
        found, end = [], 0
        for values, levels, (variables, held) in zip(traits, every, questions, strict=True):
            own = slice(end, end := end + variables.shape[1])
            beside = {name: table[:, own] for name, table in shown.items()}
            genes = pd.DataFrame(significance[:, own], self.members.index, variables.columns)
            found.append(Tested(self._tests(values, levels, variables, held, beside), genes))
        return found, kme

    def _large_levels(self, values: pd.Series, every: pd.DataFrame) -> pd.DataFrame:
        if pd.api.types.is_numeric_dtype(values):
            return every
        return every.take(
            np.flatnonzero(every.to_numpy().sum(axis=0) >= self.fewest_in_level), axis=1
        )

    def _held(self, samples: pd.Index) -> pd.DataFrame:
        held = _rows_of(self.covariates, samples)
        if self.pairs is None:
            return held
        return pd.concat([held, indicators_of(self.pairs.loc[samples])], axis=1)

    def _of_genes(
        self, pearson: Pearson, vectors: Floats, module: Integers
    ) -> tuple[Floats, Floats]:
        """Each member's correlations with the traits, and that with its module's eigengene.

        As in the eigengenes, a missing value takes its gene's mean.
        """
        rows = positions(self.members["gene"], self.cohort.genes)
        significance, kme = [pearson.of(vectors[:0])], np.empty(len(rows))
        for block in blocks_of(len(rows), len(self.cohort.samples)):
            genes = centred_rows(self.cohort.values[rows[block]])[0]
            significance.append(pearson.of(genes))
            lengths = np.sqrt(np.vecdot(genes, genes))
            kme[block] = np.vecdot(genes, vectors[module[block]]) / lengths
        return np.vstack(significance), kme

    def _tests(
        self,
        values: pd.Series,
        every: pd.DataFrame,
        variables: pd.DataFrame,
        held: pd.DataFrame,
        beside: dict[str, Floats],
    ) -> pd.DataFrame:
        numeric, units = pd.api.types.is_numeric_dtype(values), self._units(values)
        given = held.rank() if self.ranked else _averaged(held, units)
        batches = [variables] if self.ranked else [variables[[own]] for own in variables]
        parts = [
            correlations(self._scores(own, units), _averaged(own, units), given, ranked=self.ranked)
            for own in batches or [variables]
        ]
        tests = {name: np.hstack([part[name] for part in parts]) for name in parts[0]}
        in_level = np.nan if numeric else _averaged(variables, units).to_numpy().sum(axis=0)
        columns: dict[str, Any] = {
            "module": self.names.to_numpy(object)[:, None],
            "level": variables.columns.to_numpy(object),
            **tests,
            "explained": tests["rho"] ** 2,
            "in_level": in_level,
            **beside,
        }
        order: Literal["C", "F"] = "C" if self.ranked else "F"
        columns = {
            name: np.broadcast_to(own, tests["rho"].shape).ravel(order)
            for name, own in columns.items()
        }
        columns["log_p"] = np.full(tests["rho"].size, np.nan)
        if not numeric and every.shape[1] > 2:
            levels = values if self.pairs is None else values.loc[units.unique()]
            overall = anova(self._scores(every, units), levels, given, ranked=self.ranked)
            first = {str(name): own.to_numpy() for name, own in overall.items()}
            first |= {"level": np.full(len(overall), ALL_LEVELS), "p": np.exp(first["log_p"])}
            gaps = np.full(len(overall), np.nan)
            columns = {name: np.append(first.get(name, gaps), own) for name, own in columns.items()}
        return pd.DataFrame(columns | {"test": "ranks" if self.ranked else "moderated"})

    def _units(self, values: pd.Series) -> pd.Series:
        """The first sample of each one's pair and value: replicates are no further evidence."""
        samples = values.index.to_series()
        if self.pairs is None:
            return samples
        return samples.groupby([self.pairs.loc[values.index], values]).transform("first")

    def _scores(self, tested: pd.DataFrame, units: pd.Series) -> pd.DataFrame:
        if self.ranked:
            return _rows_of(self._mevs, units.index)
        tables = (self._logs.T, self.covariates, tested)
        logs, held, tested = (_averaged(own, units) for own in tables)
        pairs = pd.Series("", held.index) if self.pairs is None else self.pairs.loc[held.index]
        scores = moderated_scores(self.members, logs.T, pairs, held, tested)
        return scores.reindex(columns=self.names.rename(None))

    @cached_property
    def _logs(self) -> pd.DataFrame:
        return comparable_logs(unadjusted(self.cohort), self.recentre)

    @cached_property
    def _mevs(self) -> pd.DataFrame:
        return expression_of(self.members, self.cohort, self.names)


def _within_modules(columns: Floats, other: Floats, module: Integers, modules: int) -> Floats:
    """Modules x columns: correlations with `other` over each module's rows, if it has three.

    A missing value takes its module's mean.
    """

    def sums(table: Floats) -> Floats:
        width = table.shape[1]
        cells = module[:, None] * width + np.arange(width)
        totals = np.bincount(cells.ravel(), table.ravel(), modules * width)
        return np.asarray(totals, float).reshape(modules, width)

    both = np.column_stack([other, columns])
    known = ~np.isnan(both)
    with np.errstate(invalid="ignore"):
        means = sums(np.where(known, both, 0)) / sums(known.astype(float))
        centred = np.where(known, both - means[module], 0)
        lengths = np.sqrt(sums(centred**2))
        r: Floats = sums(centred[:, 1:] * centred[:, :1]) / lengths[:, 1:] / lengths[:, :1]
    r[np.bincount(module, minlength=modules) < 3] = np.nan
    return r


def _rows_of(table: pd.DataFrame, samples: pd.Index) -> pd.DataFrame:
    return table if table.index.equals(samples) else table.take(positions(samples, table.index))


def _averaged(table: pd.DataFrame, units: pd.Series) -> pd.DataFrame:
    rows = _rows_of(table, units.index)
    return rows if units.is_unique else rows.groupby(units, sort=False).mean()
