"""The search for every gene's best partners, cut into tasks that can run anywhere and resume."""

import math
import time
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from genebraid.core.arrays import Floats, Integers
from genebraid.io.checkpoint import Checkpoint
from genebraid.methods.evidence.pool import Pool
from genebraid.methods.pgcna.profiles import Profiles
from genebraid.methods.pgcna.tiles import (
    TILE,
    Panel,
    Search,
    critical_correlation,
    merge_partners,
    search_panels,
)
from genebraid.runtime.console import progress, say
from genebraid.runtime.workers import Shared, Workers

CHECKPOINT_SECONDS = 10.0
# About half a second of products, which keeps Ctrl-C prompt.
_MULTIPLICATIONS_PER_TASK = 3e10


def bytes_per_gene(profiles: Sequence[Profiles]) -> int:
    return sum(own.samples * own.values.dtype.itemsize + 16 for own in profiles)


def panel_size(profiles: Sequence[Profiles], genes: int, workers: int, spare_bytes: float) -> int:
    """Genes per panel, in whole tiles: as many as time, memory and a fair share of tasks allow."""
    by_time = math.sqrt(_MULTIPLICATIONS_PER_TASK / sum(own.samples + 20 for own in profiles))
    by_memory = spare_bytes / (panels_in_memory(workers) * bytes_per_gene(profiles))
    # Fifty tasks a worker, but no more than a cluster's one client can hand out in seconds.
    by_share = genes / math.sqrt(2 * min(50 * workers, 800))
    return TILE * max(1, int(min(by_time, by_memory, by_share) / TILE))


def panels_in_memory(threads: int) -> int:
    return 2 * threads + 2


def best_partners(
    pool: Pool,
    partners: int,
    prior: float,
    significant: bool,
    workers: Workers,
    spare_bytes: float = math.inf,
    checkpoint: Checkpoint | None = None,
) -> Floats:
    """The table of partners (see `tiles`) of the pool's genes, searched in panels."""
    order, genes = np.argsort(pool.samples, kind="stable"), pool.genes
    profiles, rows = [pool.profiles[cohort] for cohort in order], pool.rows[order]
    samples, worth = pool.samples[order], pool.worth[order]
    size = panel_size(profiles, len(genes), workers.count, spare_bytes)
    critical = np.array([critical_correlation(count) if significant else 0.0 for count in worth])
    search = Search(samples, worth, critical, float(prior), partners)
    table, floor, done = np.zeros((len(genes), partners, 4)), np.zeros(len(genes)), 0
    if checkpoint is not None and (state := checkpoint.load()) is not None:
        table, floor = state["table"], state["floor"]
        size, done = map(int, state["place"])
        say("Resuming the network from its last checkpoint.")

    # Tasks go along a row of panels, so the row's own panel stays in this cache.
    load = lru_cache(maxsize=2)(partial(_panel, profiles, rows, size))
    firsts = range(0, len(genes), size)
    panels = {first: Shared(partial(load, first)) for first in firsts}
    # Each panel meets itself first, so that every gene has a floor before the bulk of the work.
    pairs = [(a, a) for a in firsts] + [(a, b) for a in firsts for b in firsts if a < b]

    def tasks(remaining: list[tuple[int, int]]) -> Iterator[tuple[Any, ...]]:
        for a, b in remaining:
            floors = np.concatenate([floor[first : first + size] for first in sorted({a, b})])
            yield panels[a], panels[b], search, floors

    saved_at = time.monotonic()
    with progress("Correlating genes", len(pairs)) as advance:
        advance(done)
        for found in workers.map(search_panels, tasks(pairs[done:])):
            merge_partners(table, floor, *found)
            done += 1
            advance(1)
            if checkpoint is not None and time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
                checkpoint.save({"table": table, "floor": floor, "place": np.array([size, done])})
                saved_at = time.monotonic()
    return table


def _panel(profiles: Sequence[Profiles], all_rows: Integers, size: int, first: int) -> Panel:
    rows = all_rows[:, first : first + size]
    offset, length = np.zeros(rows.shape, np.int64), np.zeros(rows.shape)
    counts = np.count_nonzero(rows >= 0, axis=1)
    samples = np.array([own.samples for own in profiles])
    ends = np.cumsum(counts * samples)
    dtype = np.result_type(*(own.values.dtype for own in profiles))
    values = np.empty(ends[-1], dtype)
    for cohort in np.flatnonzero(counts).tolist():
        own, present = profiles[cohort], rows[cohort] >= 0
        wanted = rows[cohort, present]
        start = ends[cohort] - len(wanted) * own.samples
        span = own.values[int(wanted[0]) : int(wanted[-1]) + 1].astype(dtype, copy=False)
        out = values[start : ends[cohort]].reshape(len(wanted), own.samples)
        np.take(span, wanted - wanted[0], axis=0, out=out, mode="clip")
        offset[cohort, present] = start + own.samples * np.arange(len(wanted))
        length[cohort, present] = own.length[wanted]
    if dtype == np.int16:
        return Panel(first, values, np.empty(0, np.float32), offset, length)
    return Panel(first, np.empty(0, np.int16), values, offset, length)
