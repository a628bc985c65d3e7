"""The parsimonious network: each gene keeps only its few best edges (Care et al. 2019)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from genebraid.core.arrays import Floats, Integers
from genebraid.core.columns import Columns
from genebraid.core.errors import InputError
from genebraid.core.names import positions
from genebraid.core.network import Network
from genebraid.methods.evidence.pool import Pool
from genebraid.methods.pgcna.profiles import Profiles
from genebraid.methods.pgcna.recipes import Recipe
from genebraid.methods.pgcna.search import best_partners
from genebraid.methods.pgcna.tiles import COHORTS, CORRELATION, SCORE, partners_in
from genebraid.runtime.compiled import kernel
from genebraid.runtime.workers import Workers

CIRCLE = 10
# Lists of different identifiers can still meet by chance in a few names.
LEAST_SHARED = 0.01


def build_networks(
    profiles: Sequence[Profiles], workers: Workers, recipes: Sequence[Recipe]
) -> list[Network]:
    """Of the profiles as they are, undamped. The `recipes` differ only in their edges per gene."""
    densest = max(recipes, key=lambda recipe: recipe.edges_per_gene)
    pool = Pool(profiles, network_genes(profiles, densest.min_cohorts or 1), workers.count)
    table = plain_partners(pool, densest, workers)
    return [Network.from_links(pool.genes, links_of(table, recipe)) for recipe in recipes]


def plain_partners(pool: Pool, recipe: Recipe, workers: Workers) -> Floats:
    count = max(recipe.edges_per_gene, CIRCLE if recipe.edge_weight == "shared" else 0)
    return best_partners(pool, count, recipe.prior, True, workers)


def network_genes(profiles: Sequence[Profiles], min_cohorts: int) -> pd.Index:
    _require_common_genes(profiles)
    first, *others = (own.genes[own.variant] for own in profiles)
    counts = first.append(others).value_counts()
    genes = counts.index[counts >= min_cohorts].sort_values().rename("gene")
    if len(genes) < 2:
        raise InputError(
            f"{len(genes)} genes pass the variance filter in at least {min_cohorts} of the cohorts "
            f"{', '.join(own.cohort for own in profiles)}. Lower --min-cohorts, or raise "
            "--keep-variant."
        )
    return genes


def _require_common_genes(profiles: Sequence[Profiles]) -> None:
    known, apart = profiles[0].genes, list(profiles[1:])
    while apart:
        meets = [
            np.count_nonzero(positions(own.genes, known) >= 0)
            > LEAST_SHARED * min(len(known), len(own.genes))
            for own in apart
        ]
        if not any(meets):
            one, other = (
                f"{own.cohort} ({', '.join(own.genes[:: len(own.genes) // 3 + 1])}, ...)"
                for own in (profiles[0], apart[0])
            )
            raise InputError(
                f"The cohorts {one} and {other} have no genes in common, or hardly any. Name "
                "genes the same way in all, or give --identifiers or --platform."
            )
        met = [own.genes for own, meet in zip(apart, meets, strict=True) if meet]
        apart = [own for own, meet in zip(apart, meets, strict=True) if not meet]
        known = known.append(met).unique() if apart else known


class Edges(NamedTuple):
    """Each edge once. It is partner number `place` of `gene`, one of its ends."""

    source: Integers
    target: Integers
    weight: Floats
    gene: Integers
    place: Integers


def best_edges(partners: Integers, scores: Floats, recipe: Recipe) -> Edges:
    """The union of each gene's best edges, from genes x candidates tables. Ties go to the first."""
    count, shares_circles = recipe.edges_per_gene, recipe.edge_weight == "shared"
    best, places = np.empty((2, *partners.shape), np.int32)
    _best_first(np.ascontiguousarray(partners, np.int32), scores.astype(float), best, places)
    count = min(count, best.shape[1])
    found = np.empty((len(best) * count, 4), np.int64)
    found = found[: _list_edges(best, places, count, np.full(len(best) + 1, -1), found)]
    pairs, gene, place, shared = found.take(found[:, 0].argsort(), axis=0).T
    weight = scores[gene, place]
    if shares_circles:
        weight = weight**2 * (shared / (CIRCLE + 1))
    source, target = np.divmod(pairs, len(best))
    return Edges(source, target, np.maximum(weight, 1e-6), gene, place)


def links_of(table: Floats, recipe: Recipe) -> Columns:
    """Those of a `Network`, from a table of partners (see `tiles`)."""
    edges = best_edges(partners_in(table), table[:, :, SCORE], recipe)
    kept = table[edges.gene, edges.place]
    weight = edges.weight if recipe.edge_weight == "shared" else kept[:, CORRELATION]
    return {
        "source": edges.source,
        "target": edges.target,
        "correlation": kept[:, CORRELATION].round(6),
        "cohorts": kept[:, COHORTS].astype(np.int64),
        "weight": weight.round(6).clip(min=1e-6),
    }


@kernel
def _best_first(partners: Integers, scores: Floats, best: Integers, places: Integers) -> None:
    """Each gene's partners, `best` first (-1 for none), and their `places` among its candidates."""
    for gene in range(len(scores)):
        for place in range(scores.shape[1]):
            own, rank = scores[gene, place], 0
            for other in range(scores.shape[1]):
                rank += (scores[gene, other] > own) | (scores[gene, other] == own) & (other < place)
            best[gene, rank], places[gene, rank] = partners[gene, place] if own > 0 else -1, place


@kernel
def _list_edges(
    best: Integers, places: Integers, count: int, in_circle_of: Integers, found: Integers
) -> int:
    """Rows of a pair's number, the gene that chose it, its place, and the size of a shared circle.

    A gene's circle is itself and its best partners. Inside a module circles overlap. An edge that
    chance made, or that ties a gene to a hub of everything, joins two circles that do not.
    """
    size, edges = len(best), 0
    circle = best.shape[1] if best.shape[1] < CIRCLE else CIRCLE
    for gene in range(size):
        for rank in range(circle):
            in_circle_of[best[gene, rank]] = gene
        in_circle_of[gene], in_circle_of[-1] = gene, -1
        for rank in range(count):
            partner = best[gene, rank]
            if partner < 0:
                continue
            shared, is_listed = np.int64(in_circle_of[partner] == gene), False
            for other in range(circle):
                shared += in_circle_of[best[partner, other]] == gene
            for other in range(count):
                is_listed |= (partner < gene) & (best[partner, other] == gene)
            found[edges, 0] = gene * size + partner if gene < partner else partner * size + gene
            found[edges, 1], found[edges, 2], found[edges, 3] = gene, places[gene, rank], shared
            edges += not is_listed
    return edges
