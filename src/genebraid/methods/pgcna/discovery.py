"""PGCNA from profiles to modules: communities are proposed, refined, and then judged."""

import math
from collections.abc import Callable, Sequence
from operator import call
from typing import Any, NamedTuple, Self

from genebraid.core.arrays import Integers
from genebraid.core.cohort import Cohort
from genebraid.core.network import Network
from genebraid.io.checkpoint import Checkpoint
from genebraid.methods.evidence.findings import Findings
from genebraid.methods.evidence.pool import Members, Pool
from genebraid.methods.evidence.verdicts import Judge
from genebraid.methods.evidence.weak_genes import Levels, levels_of
from genebraid.methods.pgcna.build import CIRCLE, links_of, network_genes
from genebraid.methods.pgcna.communities import graph_of
from genebraid.methods.pgcna.damping import damped, undamped_table
from genebraid.methods.pgcna.graph import Graph, partition
from genebraid.methods.pgcna.profiles import Profiles, Scratch, profiles_of
from genebraid.methods.pgcna.recipes import Recipe
from genebraid.methods.pgcna.refinement import following, refined, with_islands
from genebraid.methods.pgcna.resampling import (
    LEVELS,
    Resampled,
    candidates,
    found_again,
    resample,
    summed_graph,
)
from genebraid.methods.pgcna.search import best_partners
from genebraid.methods.pgcna.tiles import partners_in
from genebraid.runtime.parallel import in_threads
from genebraid.runtime.workers import Workers

# Modularity merges communities that are small beside the whole network, so a genome needs a higher
# resolution than a panel does to show the same programmes.
PANEL_GENES, MOST_SCALING = 2000, 3.0


class Views(NamedTuple):
    """One cohort: the profiles that users see, those for evidence, and those that are searched."""

    shown: Profiles
    ranks: Profiles
    searched: Profiles
    levels: Levels | None

    @classmethod
    def of(cls, cohort: Cohort, recipe: Recipe, threads: int | None = 1) -> Self:
        how = recipe.keep_variant, recipe.median_over
        shown = profiles_of(cohort, recipe.correlation, *how)
        ranks = shown if recipe.correlation == "spearman" else profiles_of(cohort, "spearman", *how)
        tasks: list[Callable[[], Any]] = [
            lambda: damped(shown, threads) if recipe.damp else shown,
            lambda: levels_of(cohort, shown.genes),
        ]
        searched, levels = in_threads(call, tasks, threads)
        return cls(shown, ranks, searched, levels)

    @staticmethod
    def bytes_per_value(recipe: Recipe) -> int:
        return 2 + 4 * (recipe.correlation == "pearson") + 2 * recipe.damp

    def on_disk(self, scratch: Scratch) -> Self:
        distinct = {id(own): own for own in self[:3]}
        kept = {key: own.on_disk(scratch) for key, own in distinct.items()}
        shown, ranks, searched = (kept[id(own)] for own in self[:3])
        return type(self)(shown, ranks, searched, self.levels)


class Proposal(NamedTuple):
    """The `graph` to cluster, and the communities of each half."""

    graph: Graph
    resolution: float
    resampled: Resampled
    searched: Pool
    judge: Judge
    islands: bool = False

    def findings(self, labels: Integers, prune: bool) -> Findings:
        """One clustering's communities with their evidence; refined first, if they are pruned."""
        members, follows = Members.of(labels), None
        if prune and self.islands:
            fine = partition(self.graph, "louvain", self.resolution * LEVELS[-1], 0, 0)
            labels = with_islands(labels, fine, self.resampled, self.judge.pool)
        if prune:
            members = refined(
                labels, self.graph.strength_inside(labels), self.judge.pool, self.searched
            )
            follows = following(members, self.judge, self.searched)
        return Findings.of(
            self.judge, members, follows, lambda own: found_again(own, self.resampled)
        )


def propose(
    cohorts: Sequence[Views],
    recipe: Recipe,
    workers: Workers,
    threads: int | None,
    spare_bytes: float = math.inf,
    checkpoint: Checkpoint | None = None,
) -> tuple[Network, Proposal]:
    """The network that users see, and what modules are made from."""
    shown, ranks, searched, levels = zip(*cohorts, strict=True)
    pool = Pool(searched, genes := network_genes(shown, recipe.min_cohorts or 1), threads)
    # A damped correlation has no p to test.
    table = best_partners(
        pool, candidates(recipe), recipe.prior, not recipe.damp, workers, spare_bytes, checkpoint
    )
    partners = partners_in(table)
    if recipe.damp:
        del table
        circles = partners[:, : max(CIRCLE, recipe.edges_per_gene)]
        table = undamped_table(pool.seen_as(shown), circles, recipe.prior)
    network = Network.from_links(genes, links_of(table, recipe))
    del table
    weights, resampled = resample(pool, partners, recipe)
    scaling = min(max(1, math.sqrt(len(genes) / PANEL_GENES)), MOST_SCALING) if recipe.damp else 1
    graph = summed_graph(partners, weights) if recipe.damp else graph_of(network)
    # In one cohort, islands come and go with the patients.
    judge, islands = Judge(pool.seen_as(ranks), levels), len(cohorts) > 1
    return network, Proposal(graph, recipe.resolution * scaling, resampled, pool, judge, islands)
