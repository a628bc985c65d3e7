"""Many seeded clusterings of one network, of which the best are kept."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from genebraid.core.arrays import Floats, Integers
from genebraid.core.network import Network
from genebraid.methods.pgcna.graph import Graph, cluster
from genebraid.methods.pgcna.recipes import Algorithm
from genebraid.runtime.console import progress
from genebraid.runtime.workers import Shared, Workers

KEPT_RUNS = 100
# Runs are batched to about a quarter of a second.
_EDGE_VISITS_PER_TASK = {"louvain": 6e6, "leiden": 4e5}

Run = tuple[float, int, Integers]


@dataclass(frozen=True)
class Clusterings:
    """The best runs, best first.

    Attributes
    ----------
    labels
        Runs x genes; -1 for a gene with no edge.
    modularity
        Weighted, at the resolution that was used.
    runs
        Each one's number, which with the seed decides it.
    """

    labels: Integers
    modularity: Floats
    runs: Integers


def graph_of(network: Network) -> Graph:
    return Graph.from_edges(len(network.genes), *network.ends, network.edges["weight"].to_numpy())


def best_clusterings(
    graph: Graph, algorithm: Algorithm, runs: int, resolution: float, seed: int, workers: Workers
) -> Clusterings:
    by_time = _EDGE_VISITS_PER_TASK[algorithm] / max(1, len(graph.neighbours))
    batch = max(1, int(min(by_time, runs / (8 * workers.count))))
    shared = Shared(lambda: graph)
    best: list[Run] = []

    def tasks() -> Iterator[tuple[Any, ...]]:
        for first in range(0, runs, batch):
            to_beat = best[-1][0] if len(best) == KEPT_RUNS else -math.inf
            numbers = range(first, min(first + batch, runs))
            yield shared, algorithm, float(resolution), seed, numbers, to_beat

    with progress(f"{algorithm.title()} runs", math.ceil(runs / batch)) as advance:
        for found in workers.map(_cluster_batch, tasks()):
            best[:] = _best_first(best + found)[:KEPT_RUNS]
            advance(1)
    modularity, numbers, labels = map(np.array, zip(*best, strict=True))
    return Clusterings(labels, modularity, numbers)


def _best_first(runs: list[Run]) -> list[Run]:
    return sorted(runs, key=lambda run: (-run[0], run[1]))


def _cluster_batch(
    graph: Graph, algorithm: Algorithm, resolution: float, seed: int, runs: range, to_beat: float
) -> list[Run]:
    found = ((run, *cluster(graph, algorithm, resolution, seed, run)) for run in runs)
    return [(modularity, run, labels) for run, labels, modularity in found if modularity > to_beat]
