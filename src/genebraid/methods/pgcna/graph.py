"""Louvain (Blondel et al. 2008) and Leiden (Traag et al. 2019), as one kernel.

Both move nodes between communities while modularity rises, then merge groups of nodes and start
again on the smaller graph. Louvain's groups are the communities. Leiden's are connected parts of
them, and it repeats the whole until nothing moves.

Indices are unsigned, which spares numba a test for negative ones, and inner loops choose by
arithmetic where they can: on such sparse graphs the time goes to mispredicted branches.
"""

from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from genebraid.core.arrays import Array, Floats, Integers
from genebraid.methods.pgcna.recipes import Algorithm
from genebraid.runtime.compiled import inner_kernel, kernel
from genebraid.runtime.parallel import stop_if_abandoned

# A move must gain this share of the node's strength, so that rounding cannot make it go to and fro.
_LEAST_GAIN = 1e-5
_FETCHED, _EDGES_IN_CACHE_LINE = 32, 16


class Graph(NamedTuple):
    """An undirected graph in compressed rows, of the nodes that have an edge, by rising degree."""

    starts: Integers
    neighbours: Integers
    weights: Floats
    strength: Floats
    nodes: Integers
    size: int

    @classmethod
    def from_edges(cls, size: int, source: Integers, target: Integers, weight: Floats) -> Self:
        """From each edge once, with a positive weight, between nodes numbered below `size`."""
        degree = np.bincount(source, minlength=size) + np.bincount(target, minlength=size)
        nodes = np.argsort(degree, kind="stable")[size - np.count_nonzero(degree) :]
        starts, position = np.zeros(len(nodes) + 1, np.uint32), np.zeros(size, np.uint32)
        starts[1:], position[nodes] = degree[nodes].cumsum(), np.arange(len(nodes))
        neighbours, weights = np.empty(starts[-1], np.uint32), np.empty(starts[-1], np.float32)
        graph = cls(starts, neighbours, weights, np.zeros(len(nodes)), nodes, size)
        ends, filled = (position[source], position[target]), starts.copy()
        for one, other in (ends, ends[::-1]):
            _link(one, other, weight.astype(np.float32), filled, *graph[1:4])
        return graph

    def strength_inside(self, labels: Integers) -> Floats:
        """The weight of each node's edges inside its community."""
        inside = np.zeros(self.size, np.float32)
        _weight_inside(*self[:3], labels[self.nodes].astype(np.uint32), self.nodes, inside)
        return inside


def partition(
    graph: Graph, algorithm: Algorithm, resolution: float, seed: int, run: int
) -> Integers:
    """One run's community of each node; -1 without an edge."""
    labels = np.full(graph.size, -1, np.int32)
    if len(graph.nodes):
        random, penalty = np.array([_state(seed, run)]), resolution / graph.strength.sum()
        community, refine = np.arange(len(graph.nodes), dtype=np.uint32), algorithm == "leiden"
        while _climb(*graph[:4], community, penalty, refine, random) and refine:
            stop_if_abandoned()
        labels[graph.nodes] = community
    return labels


def cluster(
    graph: Graph, algorithm: Algorithm, resolution: float, seed: int, run: int
) -> tuple[Integers, float]:
    """A `partition`, and its weighted modularity."""
    labels = partition(graph, algorithm, resolution, seed, run)
    if not len(graph.nodes):
        return labels, 0.0
    community, total = labels[graph.nodes].astype(np.uint32), graph.strength.sum()
    inside = _weight_inside(*graph[:3], community, graph.nodes, np.empty(graph.size, np.float32))
    expected = ((np.bincount(community, graph.strength) / total) ** 2).sum()
    return labels, inside / total - resolution * float(expected)


@lru_cache
def _state(seed: int, run: int) -> np.uint64:
    return np.uint64(np.random.SeedSequence([seed, run]).generate_state(1, np.uint64)[0])


@kernel
def _link(
    source: Integers,
    target: Integers,
    weight: Floats,
    filled: Integers,
    neighbours: Integers,
    weights: Floats,
    strength: Floats,
) -> None:
    for edge in range(len(source)):
        node = source[edge]
        neighbours[filled[node]], weights[filled[node]] = target[edge], weight[edge]
        filled[node] += 1
        strength[node] += weight[edge]


@kernel
def _climb(
    starts: Integers,
    neighbours: Integers,
    weights: Floats,
    strength: Floats,
    community: Integers,
    penalty: float,
    refine: bool,
    random: Integers,
) -> bool:
    """Improve `community` in place, level by level. Returns whether any node moved."""
    home = _counting(len(community))
    current = community.copy()
    moved = False
    while True:
        order = _shuffled(starts, random)
        moved |= _move_nodes(starts, neighbours, weights, strength, current, penalty, order)
        _renumber(current)
        group = current
        if refine:
            group = _connected_parts(starts, neighbours, weights, strength, current, penalty, order)
        groups = _renumber(group)
        if groups == len(group):
            break
        inherited = np.empty(groups, np.uint32)
        for node in range(len(group)):
            inherited[group[node]] = current[node]
        for node in range(len(home)):
            home[node] = group[home[node]]
        starts, neighbours, weights, strength = _merged(
            starts, neighbours, weights, strength, group, groups
        )
        current = inherited
    for node in range(len(home)):
        community[node] = group[home[node]]
    return moved


@kernel
def _move_nodes(
    starts: Integers,
    neighbours: Integers,
    weights: Floats,
    strength: Floats,
    community: Integers,
    penalty: float,
    order: Integers,
) -> bool:
    """Put each node in its best community, and look again at the neighbours that it leaves."""
    size = len(community)
    total, members = np.zeros(size), np.zeros(size, np.uint32)
    for node in range(size):
        total[community[node]] += strength[node]
        members[community[node]] += 1
    empty, empties = np.empty(size + 1, np.uint32), 0
    for label in range(size):
        empty[empties] = label
        empties += members[label] == 0
    link = np.zeros(size, np.float32)
    queue, following = np.empty(size + 1, np.uint32), np.empty(size + 1, np.uint32)
    for place in range(size):
        queue[place] = order[place]
    idle, waiting, moved = np.zeros(size, np.uint8), size, False
    while waiting:
        added = 0
        for place in range(waiting):
            if place % _FETCHED == 0:
                ahead = queue[place:waiting][:_FETCHED]
                empty[size] = _fetch(starts, neighbours, weights, strength, community, ahead)
            node = queue[place]
            idle[node] = 1
            own, first, last = community[node], starts[node], starts[node + 1]
            for edge in range(first, last):
                link[community[neighbours[edge]]] += weights[edge]
            cost = penalty * strength[node]
            total[own] -= strength[node]
            best, gain = own, link[own] - cost * total[own] + _LEAST_GAIN * strength[node]
            for edge in range(first, last):
                other = community[neighbours[edge]]
                offer = link[other] - cost * total[other]
                link[other] = 0
                best = other if offer > gain else best
                gain = max(offer, gain)
            if gain < 0 and members[own] > 1:
                empties -= 1
                best = empty[empties]
            total[best] += strength[node]
            if best == own:
                continue
            community[node], moved = best, True
            members[best] += 1
            members[own] -= 1
            empty[empties] = own
            empties += members[own] == 0
            for edge in range(first, last):
                neighbour = neighbours[edge]
                wanted = (idle[neighbour] == 1) & (community[neighbour] != best)
                following[added] = neighbour
                idle[neighbour] -= wanted
                added += wanted
        queue, following, waiting = following, queue, added
    return moved


@inner_kernel
def _fetch(
    starts: Integers,
    neighbours: Integers,
    weights: Floats,
    strength: Floats,
    community: Integers,
    nodes: Integers,
) -> int:
    """Read ahead, so that cache misses overlap. The result must be stored, or this is not done."""
    anything = 0
    for node in nodes:
        anything += community[node] + (strength[node] > 0)
        for edge in range(starts[node], starts[node + 1], _EDGES_IN_CACHE_LINE):
            anything += neighbours[edge] + (weights[edge] > 0)
    return anything


@kernel
def _connected_parts(
    starts: Integers,
    neighbours: Integers,
    weights: Floats,
    strength: Floats,
    community: Integers,
    penalty: float,
    order: Integers,
) -> Integers:
    """Leiden's refinement: each node that is still alone joins the best part of its community."""
    part, total = _counting(len(community)), strength.copy()
    link, joined = np.zeros(len(part), np.float32), np.zeros(len(part), np.uint8)
    for node in order:
        if joined[node]:
            continue
        own, first, last = community[node], starts[node], starts[node + 1]
        for edge in range(first, last):
            neighbour = neighbours[edge]
            link[part[neighbour]] += weights[edge] * np.float32(community[neighbour] == own)
        cost = penalty * strength[node]
        best, gain = node, 0.0
        for edge in range(first, last):
            other = part[neighbours[edge]]
            offer = link[other] - cost * total[other]
            link[other] = 0
            best = other if offer > gain else best
            gain = max(offer, gain)
        total[node] -= strength[node]
        total[best] += strength[node]
        part[node], joined[best] = best, 1
    return part


@kernel
def _merged(
    starts: Integers,
    neighbours: Integers,
    weights: Floats,
    strength: Floats,
    group: Integers,
    groups: int,
) -> tuple[Integers, Integers, Floats, Floats]:
    """The graph of the groups. Edges inside a group count in its strength alone."""
    room, sums = np.zeros(groups + 1, np.uint32), np.zeros(groups)
    for node in range(len(group)):
        room[group[node] + 1] += starts[node + 1] - starts[node]
        sums[group[node]] += strength[node]
    for own in range(groups):
        room[own + 1] += room[own]
    filled, edges = room.copy(), np.int64(room[groups])
    targets, merged = np.empty(edges, np.uint32), np.empty(edges, np.float32)
    for node in range(len(group)):
        own = group[node]
        slot = np.uint64(filled[own])
        for edge in range(starts[node], starts[node + 1]):
            other = group[neighbours[edge]]
            targets[slot], merged[slot] = other, weights[edge]
            slot += np.uint64(other != own)
        filled[own] = slot
    new_starts, link = np.zeros(groups + 1, np.uint32), np.zeros(groups, np.float32)
    slot = np.uint64(0)
    for own in range(groups):
        for edge in range(room[own], filled[own]):
            link[targets[edge]] += merged[edge]
        for edge in range(room[own], filled[own]):
            other = targets[edge]
            weight, link[other] = link[other], 0
            targets[slot], merged[slot] = other, weight
            slot += np.uint64(weight > 0)
        new_starts[own + 1] = slot
    return new_starts, targets, merged, sums


@kernel
def _shuffled(starts: Integers, random: Integers) -> Integers:
    size = len(starts) - 1
    order, state = _counting(size), random[0]
    for place in range(size):
        state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        other = ((state >> np.uint64(32)) * np.uint64(place + 1)) >> np.uint64(32)
        order[place], order[other] = order[other], order[place]
    random[0] = state
    return order


@kernel
def _renumber(labels: Integers) -> int:
    """Close the gaps between labels, and count them."""
    number = np.zeros(len(labels), np.uint32)
    for label in labels:
        number[label] = 1
    count = 0
    for label in range(len(number)):
        number[label], count = count, count + number[label]
    for node in range(len(labels)):
        labels[node] = number[labels[node]]
    return count


@kernel
def _counting(size: int) -> Array:
    numbers = np.empty(size, np.uint32)
    for number in range(size):
        numbers[number] = number
    return numbers


@kernel
def _weight_inside(
    starts: Integers,
    neighbours: Integers,
    weights: Floats,
    community: Integers,
    nodes: Integers,
    each: Floats,
) -> float:
    inside = 0.0
    for node in range(len(community)):
        own = 0.0
        for edge in range(starts[node], starts[node + 1]):
            weight = weights[edge] * (community[neighbours[edge]] == community[node])
            inside, own = inside + weight, own + weight
        each[nodes[node]] = own
    return inside
