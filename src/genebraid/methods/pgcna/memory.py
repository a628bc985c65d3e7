"""How PGCNA shares a memory limit between reading, profiles and the search."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from genebraid.methods.pgcna.resampling import SPLITS
from genebraid.methods.pgcna.search import panels_in_memory
from genebraid.methods.pgcna.tiles import TILE
from genebraid.runtime.resources import require_memory

# Python, the libraries and the compiled kernels.
PROCESS_BYTES = 330e6
# A cohort, a normalised copy and its profiles, for each value read.
READING_BYTES = 12
# For each gene of each cohort: its name, and a few numbers.
GENE_BYTES = 150
# For each gene, as measured: its partners, their correlations in the halves, and the clusterings;
# and on each thread, the network of one half.
NETWORK_BYTES, HALF_BYTES = 2200, 500
# Profiles leave this share of the limit empty, as the peak varies by a few percent between runs.
SLACK = 0.05


@dataclass(frozen=True)
class MemoryPlan:
    """What fits.

    Attributes
    ----------
    readers
        The threads that read cohorts: all of them, unless fewer cohorts fit at once.
    in_memory
        For each cohort, whether its profiles stay in memory. The others go to a scratch file.
    spare_bytes
        What the search may use for its panels.
    resamplers
        The threads that work on the network once it is found.
    """

    readers: int
    in_memory: list[bool]
    spare_bytes: float
    resamplers: int = 1

    @classmethod
    def make(
        cls, shapes: Sequence[tuple[int, int]], value_bytes: int, threads: int, limit: int
    ) -> Self:
        """From each cohort's genes and samples, and the bytes of a value in a profile."""
        sizes = [genes * samples for genes, samples in shapes]
        most_genes = max(genes for genes, _ in shapes)
        all_samples = sum(samples for _, samples in shapes)
        fixed = PROCESS_BYTES + GENE_BYTES * sum(genes for genes, _ in shapes)
        one_reader = READING_BYTES * max(sizes)
        smallest_panels = panels_in_memory(threads) * TILE * all_samples * value_bytes
        searching = smallest_panels + (NETWORK_BYTES + HALF_BYTES) * most_genes
        require_memory(int(fixed + max(one_reader, searching)), limit, "Finding these modules")
        free = limit - fixed
        fitting = max(1, int(free // (2 * max(one_reader, 1))))
        readers = threads if fitting >= len(sizes) else min(threads, fitting)
        halves = min(
            threads, 2 * SPLITS, 1 + int((free - searching) // (HALF_BYTES * max(most_genes, 1)))
        )
        resamplers = threads if halves == 2 * SPLITS else halves
        resampling = searching + (halves - 1) * HALF_BYTES * most_genes
        working = max(min(readers, len(sizes)) * one_reader, resampling, free / 2.5)
        room, in_memory = max(free - working - SLACK * limit, 0), []
        for size in sizes:
            in_memory.append(size * value_bytes <= room)
            room -= size * value_bytes * in_memory[-1]
        spare_bytes = (working + room - searching) / 2 + smallest_panels
        return cls(readers, in_memory, spare_bytes, resamplers)
