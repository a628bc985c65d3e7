"""Each module's evidence, and the reason for which it fails, if it does."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from genebraid.core.arrays import Flags, Floats
from genebraid.core.columns import Columns, text_column
from genebraid.core.names import positions
from genebraid.methods.evidence.chance import log_choices, log_fdr, pooled_log_p, surprise
from genebraid.methods.evidence.options import LEAST_FOUND_AGAIN, MODULE_FDR
from genebraid.methods.evidence.pool import Members, Pool
from genebraid.methods.evidence.weak_genes import Levels
from genebraid.runtime.parallel import in_threads
from genebraid.stats.ranks import row_quantiles

REAL = "real"
COHORT_P = 0.01
# The Jaccard index from which a module is found again. Between disjoint patients 0.25 would do, but
# a half shares its patients with the whole.
SAME_MODULE = 0.3
# What follows depth is large, weak, and followed fairly well by other genes of its level. In
# tumours that ratio is 0.3 or less for weak programmes (stroma, T cells), and 0.4 to 0.7 for genes
# that are not expressed.
DEPTH_SHARE, DEPTH_PERCENTILE, DEPTH_RATIO, _LIKE_LEVEL = 0.02, 1 / 3, 0.4, 0.05


class Evidence(NamedTuple):
    """A row for each module, by its number, and for each module in each cohort."""

    modules: Columns
    cohorts: Columns


@dataclass(frozen=True)
class Judge:
    """Weighs modules on the ranks in `pool`.

    Attributes
    ----------
    levels
        Of each cohort, where known.
    least_excess
        Large cohorts make any trace significant, so a module's coherence must also exceed that of
        all genes by this in the median cohort, and by half of it in a cohort that supports it.
        Genes that correlate so have a kME of its root, which is the least that a gene needs.
    loose
        Arrays differ in background. A less coherent module follows it if a quarter of them say so.
    """

    pool: Pool
    levels: Sequence[Levels | None] = ()
    least_excess: float = 0.1
    loose: float = 0.25

    def weigh(self, members: Members, found_again: Floats) -> Evidence:
        pool = self.pool
        coherence, surprises = pool.coherence(members), self._surprises(members)
        background = self._background(members)
        measured, excess = ~np.isnan(coherence), coherence - background
        supports = (excess >= self.least_excess / 2) & (surprises >= -np.log(COHORT_P))
        support, cohorts = supports.sum(axis=0), measured.sum(axis=0)
        fdr = log_fdr(self._log_expected(members, surprises))
        # Without its best cohort, it must beat picking the luckier half of twice as many genes.
        others = pooled_log_p(np.sort(surprises, axis=0)[:-1], cohorts - 1)
        replicates = (support >= 2) & (others + members.sizes * np.log(4) < np.log(COHORT_P))
        several = len(pool.profiles) > 1
        typical, usual, general = _median(np.array([excess, coherence, coherence - excess]))
        failures = {
            "chance": ~(fdr <= np.log(MODULE_FDR)),
            "follows depth": self._follows_depth(members, coherence),
            "one cohort only": several & ~replicates & (excess >= self.least_excess).any(axis=0),
            "too few cohorts": several & replicates & (2 * support < cohorts),
            "too faint": ~(typical >= self.least_excess) | (several & ~replicates),
            "not found again": (not several) & (found_again < LEAST_FOUND_AGAIN),
        }
        first_failure = np.argmax([*failures.values(), np.ones(members.modules, bool)], axis=0)
        names = text_column([own.cohort for own in pool.profiles])
        modules = {
            "fdr": np.exp(fdr),
            "log10_fdr": (fdr / np.log(10)).round(2),
            "coherence": usual.round(4),
            "background": general.round(4),
            "support": support,
            "supported_by": text_column([", ".join(names[own]) for own in supports.T]),
            "found_again": found_again.round(4),
            "verdict": text_column([*failures, REAL])[first_failure],
        }
        module, cohort = np.nonzero(measured.T)
        by_cohort = {
            "module": module,
            "cohort": names[cohort],
            "genes": pool.counts(members)[cohort, module].astype(int),
            "coherence": coherence[cohort, module].round(4),
            "background": background[cohort, module].round(4),
            "p": np.exp(-surprises[cohort, module]),
            "supports": supports[cohort, module],
        }
        return Evidence(modules, by_cohort)

    def _background(self, members: Members) -> Floats:
        """Cohorts x modules: the coherence of random genes, given the module's signs."""
        signs = np.bincount(members.module, np.sign(members.weight), members.modules)
        return np.outer(self.pool.background, (signs / members.sizes.clip(1)) ** 2)

    def _surprises(self, members: Members) -> Floats:
        """Cohorts x modules, of what a module has beyond the coherence of all genes."""
        pool, background = self.pool, self._background(members).clip(0, 0.99)
        # Tied genes agree by chance more often. Dividing by the length of untied ranks gives the
        # mean correlation over all ways of breaking the ties, for which the bound holds again.
        untied = np.sqrt(pool.samples * (pool.samples**2 - 1.0) / 3)
        lengths = [own.length[rows] for own, rows in zip(pool.profiles, pool.rows, strict=True)]
        coherence = pool.coherence(members, np.array(lengths) / untied[:, None])
        beyond = (coherence - background) / (1 - background)
        return surprise(beyond, pool.counts(members), pool.worth_along(members))

    def _log_expected(self, members: Members, surprises: Floats) -> Floats:
        sizes, cohorts = members.sizes, (self.pool.counts(members) >= 3).sum(axis=0)
        signs = np.log(2) * sizes * (members.weight < 0).any()
        choices = log_choices(sizes, len(self.pool.genes)) + signs
        return np.asarray(pooled_log_p(surprises, cohorts) + choices)

    def _follows_depth(self, members: Members, coherence: Floats) -> Flags:
        """A programme picks its genes. Depth, or an array's background, moves all weak genes."""
        pool, large = self.pool, members.sizes >= DEPTH_SHARE * len(self.pool.genes)
        if not any(self.levels) or not large.any():
            return np.zeros(members.modules, bool)
        members = members.only(large[members.module])
        scores = pool.scores(members._replace(weight=np.sign(members.weight)))
        # A row of genes for each large module, filled up with -1.
        genes = np.full((np.count_nonzero(large), members.sizes.max()), -1)
        for row, module in zip(genes, np.flatnonzero(large), strict=True):
            row[: members.sizes[module]] = members.gene[members.module == module]

        def measure(cohort: int) -> Floats:
            """Each module's kME and level, and the kME of the witnesses of that level."""
            found = np.zeros((3, members.modules))
            if (levels := self.levels[cohort]) is None:
                return found
            rows = np.append(positions(pool.genes, levels.genes), -1)
            percentiles = np.append(levels.percentile, np.float32(np.nan))[rows[genes]]
            low, level, high = row_quantiles(percentiles, 0.25, 0.5, 0.75)[:, :, None]
            like = (levels.witnessed >= low - _LIKE_LEVEL) & (
                levels.witnessed <= high + _LIKE_LEVEL
            )
            score = scores[cohort][large]
            r = score @ levels.witnesses.T / np.linalg.norm(score, axis=1)[:, None].clip(1e-9)
            theirs = (
                row_quantiles(np.where(like, r, np.nan), 0.5)[0] if like.size else 0 * low[:, 0]
            )
            own = np.fmax(coherence[cohort, large], 0)
            found[:, large] = np.where(own > 0, [own**0.5, level[:, 0], np.nan_to_num(theirs)], 0)
            return found

        measured = in_threads(measure, range(len(self.levels)), pool.threads)
        kme, level, theirs = np.stack(list(measured), axis=1)

        def follows(kme: Floats, level: Floats, theirs: Floats) -> Flags:
            return (level < DEPTH_PERCENTILE * kme) & (theirs >= DEPTH_RATIO * kme)

        each = np.array([kme, level * kme, theirs])
        shown = (follows(*each) & (coherence >= self.least_excess)).sum(axis=0)
        in_some = 4 * shown >= (kme > 0).sum(axis=0).clip(1)
        return np.asarray(follows(*each.sum(axis=1)) | in_some & (_median(coherence) < self.loose))


def _median(by_cohort: Floats) -> Floats:
    return np.asarray(row_quantiles(by_cohort.swapaxes(-1, -2), 0.5)[0])
