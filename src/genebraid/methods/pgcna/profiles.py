"""Each cohort's genes as centred profiles, whose dot products give correlations."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock
from typing import IO, Self

import numpy as np
import pandas as pd

from genebraid.core.adjustment import Noise
from genebraid.core.arrays import Array, Flags, Floats
from genebraid.core.cohort import Cohort
from genebraid.core.errors import InputError
from genebraid.methods.pgcna.recipes import Correlation, MedianOver
from genebraid.prepare.adjust import adjusted_ranks, noise_of
from genebraid.runtime.compiled import summing_kernel

FEWEST_SAMPLES = 5
MOST_MISSING = 0.2


class Scratch:
    """A nameless file for profiles that do not fit in memory. It vanishes with the process.

    It is read and not mapped, since mapped pages count against a memory limit.
    """

    def __init__(self, folder: Path | None) -> None:
        self._folder, self._lock = folder, Lock()
        self._file: IO[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._file is not None:
            self._file.close()

    def keep(self, values: Array) -> "RowsOnDisk":
        with self._lock:
            try:
                if self._file is None:
                    if self._folder is not None:
                        self._folder.mkdir(parents=True, exist_ok=True)
                    self._file = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
                start = self._file.seek(0, 2)
                self._file.write(values.data)
                self._file.flush()
            except OSError as error:
                raise InputError(
                    f"{self._folder or tempfile.gettempdir()}: cannot write scratch data here "
                    f"({error.strerror}). Free some space, or raise --memory."
                ) from error
        return RowsOnDisk(self, start, values.shape, values.dtype)

    def read_into(self, start: int, out: Array) -> None:
        with self._lock:
            assert self._file is not None
            self._file.seek(start)
            self._file.readinto(out.data)  # type: ignore[attr-defined]


@dataclass(frozen=True)
class RowsOnDisk:
    scratch: Scratch
    start: int
    shape: tuple[int, ...]
    dtype: np.dtype[np.generic]

    def __getitem__(self, rows: slice) -> Array:
        out = np.empty((rows.stop - rows.start, self.shape[1]), self.dtype)
        first = int(rows.start)  # as an int32, the offset would overflow past 2 GB
        self.scratch.read_into(self.start + first * self.shape[1] * out.itemsize, out)
        return out


@dataclass(frozen=True)
class Profiles:
    """The genes of one cohort that take part in medians.

    Attributes
    ----------
    values
        Genes x samples: centred ranks for Spearman, z-scores for Pearson; 0 where missing.
    length
        The Euclidean length of each row.
    variant
        Whether the gene passes the variance filter.
    """

    cohort: str
    genes: pd.Index
    values: Array | RowsOnDisk
    length: Floats
    variant: Flags
    noise: Noise

    @property
    def samples(self) -> int:
        return self.values.shape[1]

    @property
    def matrix(self) -> Array:
        """The `values`, read from the disk if they are there."""
        return self.values[0 : len(self.length)]

    def only(self, kept: Flags) -> Self:
        values = np.asarray(self.values)[kept]
        return type(self)(
            self.cohort, self.genes[kept], values, self.length[kept], self.variant[kept], self.noise
        )

    def on_disk(self, scratch: Scratch) -> Self:
        return replace(self, values=scratch.keep(np.asarray(self.values)))


def profiles_of(
    cohort: Cohort,
    correlation: Correlation,
    keep_variant: float,
    median_over: MedianOver = "variant",
) -> Profiles:
    samples, noise = len(cohort.samples), noise_of(cohort)
    if (left := noise.freedom + 1) < FEWEST_SAMPLES:
        cost = f", worth {left} after --adjust," * (left < samples)
        raise InputError(
            f"{cohort.name}: {samples} samples{cost} are too few for correlations. A cohort needs "
            f"at least {FEWEST_SAMPLES}; leave this one out."
        )
    usable, mean, deviation = _usable(cohort)
    rows = np.flatnonzero(usable)
    if len(rows) < 2:
        raise InputError(
            f"{cohort.name}: {len(rows)} of its {len(cohort.genes):,} genes vary and are measured "
            f"in at least {1 - MOST_MISSING:.0%} of the samples, so nothing can be correlated."
        )
    # In float32, so that genes with the same values in another order tie, and go by name.
    by_variance = np.argsort(-deviation[rows].astype(np.float32), kind="stable")
    variant = np.zeros(len(rows), bool)
    variant[by_variance[: max(1, round(keep_variant * len(rows)))]] = True
    if median_over == "variant":
        rows, variant = rows[variant], variant[variant]
    if correlation == "spearman":
        values = adjusted_ranks(cohort, rows)
    else:
        values = cohort.values[rows]
        values -= mean[rows, None]
        values /= deviation[rows, None]
        np.nan_to_num(values, copy=False)
    return Profiles(cohort.name, cohort.genes[rows], values, row_lengths(values), variant, noise)


def unusable_genes(cohort: Cohort) -> pd.Index:
    """Those that are constant, or missing in too many samples."""
    return cohort.genes[~_usable(cohort)[0]]


def _usable(cohort: Cohort) -> tuple[Flags, Floats, Floats]:
    present, mean, deviation = _moments(cohort.values)
    samples = len(cohort.samples)
    return (samples - present <= MOST_MISSING * samples) & (deviation > 0), mean, deviation


@summing_kernel
def _moments(values: Floats) -> Floats:
    """Each row's count of values, mean and standard deviation."""
    moments = np.empty((3, len(values)))
    for gene in range(len(values)):
        count = total = squares = 0.0
        for sample in range(values.shape[1]):
            value = np.float64(values[gene, sample])
            count += 1.0 if value == value else 0.0
            total += value if value == value else 0.0
        mean = total / count
        for sample in range(values.shape[1]):
            gap = values[gene, sample] - mean
            squares += gap * gap if gap == gap else 0.0
        moments[0, gene], moments[1, gene] = count, mean
        moments[2, gene] = np.sqrt(squares / (count - 1))
    return moments


@summing_kernel
def row_lengths(values: Array) -> Floats:
    lengths = np.empty(len(values))
    for gene in range(len(values)):
        squares = 0.0
        for sample in range(values.shape[1]):
            squares += np.float64(values[gene, sample]) ** 2
        lengths[gene] = np.sqrt(squares)
    return lengths
