"""The comparison of edge reductions and clustering methods in Care et al. 2019, Figure 1."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse, special

from genebraid.core.arrays import Floats, Integers
from genebraid.core.errors import InputError
from genebraid.core.gene_sets import GeneSets
from genebraid.core.network import Network
from genebraid.core.stored import Fields
from genebraid.methods.annotate import dense
from genebraid.methods.annotate.linkage import LINKAGES, linkage_cuts
from genebraid.methods.annotate.sces import sces
from genebraid.methods.pgcna.build import build_networks
from genebraid.methods.pgcna.communities import best_clusterings, graph_of
from genebraid.methods.pgcna.discovery import Views, propose
from genebraid.methods.pgcna.graph import Graph, cluster
from genebraid.methods.pgcna.profiles import Profiles
from genebraid.methods.pgcna.recipes import Recipe
from genebraid.runtime.console import say
from genebraid.runtime.parallel import interruptible, thread_map
from genebraid.runtime.resources import require_memory
from genebraid.runtime.workers import Workers, open_workers

IPCC_ROUNDS = 3
# A graph's edges are counted in 32 bits.
MOST_DENSE_GENES = 65_000
_SCALE_FREE_BINS = 10


def _sigmoid(r: Floats, shift: float) -> Floats:
    return special.expit(20 * (r - shift))


# The adjacency functions of WGCNA (Zhang and Horvath 2005), by baseline and name.
WEIGHTINGS: dict[str, dict[str, Callable[[Floats], Floats]]] = {
    "unpruned": {"all": lambda r: r},
    "power": {
        "power 2": lambda r: r**2,
        "power 6": lambda r: r**6,
        "signed power 12": lambda r: ((1 + r) / 2) ** 12,
    },
    "sigmoid": {f"sigmoid {shift}": partial(_sigmoid, shift=shift) for shift in (0.1, 0.5, 0.9)},
}


class Shape(NamedTuple):
    edges: int
    connected: float
    scale_free: float


class Approach(NamedTuple):
    """The clusterings that one method makes of one matrix."""

    method: str
    matrix: str
    shape: Shape
    clusterings: list[Integers]


@dataclass(frozen=True)
class Plan:
    """What to compare.

    Attributes
    ----------
    recipes
        The sparse networks, by name. k-means and the linkages look for about as many modules as
        the first one has.
    baseline_runs
        The runs of Louvain on each dense network, and of k-means for each k.
    """

    recipes: Mapping[str, Recipe]
    default: Recipe
    baselines: Collection[str]
    baseline_runs: int
    seed: int
    threads: int


def threads_that_fit(profiles: Sequence[Profiles], genes: int, threads: int, memory: int) -> int:
    """How many dense baselines can run at once. Refuses if not even one can."""
    job = f"Without `--baseline none`, evaluating {genes:,} genes"
    if genes > MOST_DENSE_GENES:
        raise InputError(f"{job} passes the limit of {MOST_DENSE_GENES:,}. Lower --keep-variant.")
    # Per pair of genes: the matrix (4 bytes) and a graph or list of distances (8), and for each
    # thread a merged graph or a copy of the distances (8).
    held = 6 * 10**8 + sum(12 * genes * own.samples for own in profiles) + 12 * genes**2
    each = 8 * genes**2 + 10**7 * len(profiles)
    require_memory(held + each, memory, job)
    return min(threads, (memory - held) // each)


def evaluate_approaches(cohorts: Sequence[Views], tested: GeneSets, plan: Plan) -> Fields:
    """Cluster the sparse networks and the baselines, and score each clustering by SCES."""
    variant = [own.shown.only(own.shown.variant) for own in cohorts]
    with open_workers(plan.threads) as workers:
        built = build_networks(variant, workers, list(plan.recipes.values()))
        networks = dict(zip(plan.recipes, built, strict=True))
        sparse_ones = [
            _communities(name, graph_of(networks[name]), recipe, plan)
            for name, recipe in plan.recipes.items()
        ]
        sparse_ones.append(_default(cohorts, plan, workers))
    scored = [_score(approach, tested, plan.threads) for approach in sparse_ones]
    if plan.baselines:
        first = scored[0].clusterings
        count = int(first["modules"].iloc[first["sces"].argmax()])
        approaches = _baselines(variant, *next(iter(networks.items())), count, plan)
        scored += [_score(approach, tested, plan.threads) for approach in approaches]
    summary, clusterings, sizes = (
        pd.concat(tables, ignore_index=True) for tables in zip(*scored, strict=True)
    )
    return {"summary": summary, "clusterings": clusterings, "sizes": sizes}


def scale_free_fit(connectivity: Floats) -> float:
    """R² of log frequency on log connectivity in 10 equal bins; negative if frequency rises."""
    if not len(connectivity) or np.ptp(connectivity) < 1e-6:
        return np.nan
    counts = np.histogram(connectivity, _SCALE_FREE_BINS)[0]
    sums = np.histogram(connectivity, _SCALE_FREE_BINS, weights=connectivity)[0]
    sums, counts = sums[counts > 0], counts[counts > 0]
    if len(counts) < 3 or np.ptp(counts) == 0:
        return np.nan
    r = np.corrcoef(np.log(sums / counts), np.log(counts))[0, 1]
    return float(-r * abs(r))


def _baselines(
    profiles: Sequence[Profiles], name: str, network: Network, count: int, plan: Plan
) -> Iterator[Approach]:
    louvain = Recipe(algorithm="louvain", runs=plan.baseline_runs, resolution=1, seed=plan.seed)
    matrix = dense.median_correlations(profiles, network.genes, plan.threads)
    for baseline in plan.baselines:
        for weighting, weigh in WEIGHTINGS.get(baseline, {}).items():
            yield _communities(weighting, dense.weighted_graph(matrix, weigh), louvain, plan)
    if {"k-means", "linkage"} & set(plan.baselines):
        yield from _partitions(matrix, name, network, count, plan)
    if "ipcc" in plan.baselines:
        for round_ in range(1, IPCC_ROUNDS + 1):
            matrix = dense.row_correlations(matrix, plan.threads)
            yield _communities(f"iPCC {round_}", dense.weighted_graph(matrix), louvain, plan)


def _partitions(
    matrix: Floats, name: str, network: Network, count: int, plan: Plan
) -> Iterator[Approach]:
    """k-means and linkage near `count` clusters: of two matrices' rows, and by 1 - r."""
    whole = _shape(dense.weighted_graph(matrix))
    shapes = {name: _shape(graph_of(network)), "all": whole, "1 - r": whole}
    source, target = network.ends
    places = (source.astype(np.int32), target.astype(np.int32))
    weights = network.edges["correlation"].to_numpy(np.float32)
    upper = sparse.csr_array((weights, places), shape=(len(matrix), len(matrix)))
    pruned = sparse.csr_array(upper + upper.T + sparse.eye_array(len(matrix), dtype=np.float32))

    def near(reach: int) -> range:
        return range(max(2, count - reach), min(len(matrix), max(2, count + reach)) + 1)

    if "k-means" in plan.baselines:
        # scikit-learn takes over half a second to import.
        from genebraid.methods.annotate.baselines import k_means, leading_coordinates

        every = zip(shapes, (pruned, *leading_coordinates(matrix, plan.seed)), strict=True)
        for own, points in every:
            found = k_means(points, near(1), plan.baseline_runs, plan.seed, plan.threads)
            yield Approach("k-means", own, shapes[own], found)

    distances_of: dict[str, Callable[[], Floats]] = {
        name: lambda: np.sqrt(dense.condensed((pruned @ pruned).toarray())),
        "all": lambda: np.sqrt(dense.condensed(dense.row_products(matrix, plan.threads))),
        "1 - r": lambda: dense.condensed(matrix) / 2,
    }
    for own, distances in distances_of.items() if "linkage" in plan.baselines else ():
        trees = thread_map(
            partial(linkage_cuts, distances(), counts=near(10)),
            list(LINKAGES),
            plan.threads,
            f"Linkage on {own}",
        )
        for linkage, found in zip(LINKAGES, trees, strict=True):
            yield Approach(linkage, own, shapes[own], found)


def _default(cohorts: Sequence[Views], plan: Plan, workers: Workers) -> Approach:
    """The one result that `modules --keep-weak` would report, so that the genes are the same."""
    how = plan.default
    network, proposal = propose(cohorts, how, workers, plan.threads)
    runs = best_clusterings(
        proposal.graph, how.algorithm, how.runs, proposal.resolution, how.seed, workers
    )
    labels = proposal.findings(runs.labels[0], how.prune).reported.labels(proposal.graph.size)
    return Approach(how.algorithm, "default", _shape(graph_of(network)), [labels])


def _shape(graph: Graph) -> Shape:
    connected = len(graph.nodes) / graph.size
    return Shape(len(graph.neighbours) // 2, connected, scale_free_fit(graph.strength))


def _communities(matrix: str, graph: Graph, recipe: Recipe, plan: Plan) -> Approach:
    one = partial(
        interruptible, cluster, graph, recipe.algorithm, float(recipe.resolution), recipe.seed
    )
    found = thread_map(one, range(recipe.runs), plan.threads, f"Clustering {matrix}")
    return Approach(recipe.algorithm, matrix, _shape(graph), [labels for labels, _ in found])


class _Scored(NamedTuple):
    summary: pd.DataFrame
    clusterings: pd.DataFrame
    sizes: pd.DataFrame


def _score(approach: Approach, tested: GeneSets, threads: int) -> _Scored:
    counts = (np.bincount(labels[labels >= 0]) for labels in approach.clusterings)
    sizes = [own[own > 0] for own in counts]
    measures = pd.DataFrame(
        {
            "modules": [len(own) for own in sizes],
            "modules_over_5": [np.count_nonzero(own > 5) for own in sizes],
            "median_size": [np.median(own) if len(own) else 0.0 for own in sizes],
            "largest": [own.max(initial=0) for own in sizes],
            "sces": thread_map(partial(sces, tested=tested), approach.clusterings, threads, "SCES"),
        }
    )
    name = {"method": approach.method, "matrix": approach.matrix}
    medians = {"clusterings": len(measures), **measures.median().to_dict()}
    summary = name | approach.shape._asdict() | medians | {"best_sces": measures["sces"].max()}
    say("{method} on {matrix}: {modules:g} modules, SCES {sces:,.0f}".format_map(summary))
    size, modules = np.unique(sizes[int(measures["sces"].argmax())], return_counts=True)
    return _Scored(
        pd.DataFrame([summary]),
        pd.DataFrame(name | measures.to_dict("list")),
        pd.DataFrame(name | {"size": size, "modules": modules}),
    )
