"""Samples of two cohorts that are the same tissue, told by their expression.

Unrelated tumours of one subtype are alike along a cohort's leading axes. With those axes damped,
what is left is a sample's own, and only another measurement of that sample shares it.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from genebraid.core.arrays import Array, Floats
from genebraid.core.cohort import Cohort
from genebraid.prepare.samples import match_samples, spelling_of
from genebraid.runtime.parallel import serial_blas

_GENES_DRAWN, _GENES_COMPARED, _FEWEST_GENES, _FEWEST_SAMPLES = 4000, 400, 100, 8
_MOST_AXES, _SAMPLES_PER_AXIS, _POWER_STEPS = 20, 3, 2
# Correlations: one pair suffices; several such pairs show an overlap; enough within an overlap.
_CERTAIN, _TELLING, _LIKELY = 0.85, 0.7, 0.6
_FEWEST_TELLING = 3
_NAMESAKES_AGREE = 0.25
_SAMPLES_AT_ONCE = 1000
_STEPS_PER_DEVIATION, _MOST_DEVIATIONS = 20, 3


@dataclass(frozen=True, eq=False)
class Fingerprint:
    """`values` is genes x samples, a byte each; `genes` are hashes of their names, rising."""

    genes: Array
    samples: pd.Index
    values: Array

    @classmethod
    def of(cls, cohort: Cohort) -> Self:
        # By a hash of the name, every cohort draws the same genes without seeing the others.
        hashes = np.fromiter(map(zlib.crc32, map(str.encode, cohort.genes.tolist())), np.int64)
        rows = np.unique(hashes, return_index=True)[1][:_GENES_DRAWN]
        values = _centred_logs(cohort.values[rows], cohort.scale in ("counts", "linear"))
        spread = values.std(axis=1)
        rank = np.argsort(np.argsort(-spread, kind="stable"))
        varies = (spread > 0) & (rank < max(len(rows) / 2, _GENES_COMPARED))
        if varies.sum() < _FEWEST_GENES or len(cohort.samples) < _FEWEST_SAMPLES:
            return cls(hashes[:0], cohort.samples, values[:0])
        with serial_blas():
            z = _unit_columns(_damped(values[varies] / spread[varies, None]))
        z *= np.sqrt(varies.sum())
        steps = z.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS) * _STEPS_PER_DEVIATION
        return cls(hashes[rows[varies]], cohort.samples, steps.round().astype(np.int8))

    def twins_in(self, other: "Fingerprint") -> dict[str, str]:
        """For each sample that `other`, which may be itself, has measured too, its name there."""
        ours, theirs = self._beside(other)
        if not len(ours):
            return {}
        with serial_blas():
            nearest, r = _mutually_nearest(ours, theirs, is_within=other is self)
        close = np.flatnonzero(r >= _NAMESAKES_AGREE)
        names = self.samples.take(close).tolist(), other.samples.take(nearest[close]).tolist()
        pairs = list(zip(*names, r[close], strict=True))
        cohorts_overlap = other is not self and np.count_nonzero(r >= _TELLING) >= _FEWEST_TELLING
        least = _LIKELY if cohorts_overlap else _CERTAIN
        twins = {sample: twin for sample, twin, own in pairs if own >= least}
        # Platforms agree less well, but S1 is nearest to S1 only if the names mean the same.
        alike = [a for a, b, _ in pairs if _is_namesake(a, b)]
        if len(alike) >= _FEWEST_SAMPLES:
            namesakes = match_samples(self.samples, other.samples)
            if 2 * len(alike) >= len(namesakes):
                twins |= zip(namesakes.index, namesakes, strict=True)
        return twins

    def correlations(self, other: "Fingerprint", pairs: Sequence[tuple[str, str]]) -> Floats:
        """Of each of our samples with one of theirs; NaN if the cohorts cannot be compared."""
        ours, theirs = self._beside(other)
        ours = ours[:, self.samples.get_indexer(pd.Index([pair[0] for pair in pairs]))]
        theirs = theirs[:, other.samples.get_indexer(pd.Index([pair[1] for pair in pairs]))]
        return np.asarray((ours * theirs).sum(axis=0) if len(ours) else np.full(len(pairs), np.nan))

    def _beside(self, other: "Fingerprint") -> tuple[Floats, Floats]:
        """Both, with unit columns, on shared genes; on none if those are too few."""
        shared, *rows = np.intersect1d(self.genes, other.genes, True, return_indices=True)
        if len(shared) < _FEWEST_GENES:
            return self.values[:0], other.values[:0]
        ours, theirs = (
            _unit_columns(own.values[places[:_GENES_COMPARED]].astype(np.float32))
            for own, places in zip((self, other), rows, strict=True)
        )
        return ours, theirs


def _is_namesake(one: str, other: str) -> bool:
    return spelling_of(one) == spelling_of(other)


def _centred_logs(values: Floats, is_unlogged: bool) -> Floats:
    """A missing value takes its gene's mean."""
    if is_unlogged:
        values = values.clip(0)
        values = np.log1p(values * (1e5 / (np.nansum(values, axis=0) + 1)))
    missing, centred = np.isnan(values), values.copy()
    centred[missing] = 0
    known = values.shape[1] - np.count_nonzero(missing, axis=1)
    centred -= (centred.sum(axis=1) / known.astype(np.float32).clip(1))[:, None]
    centred[missing] = 0
    return centred


def _damped(z: Floats) -> Floats:
    """With the leading singular values, found by subspace iteration, cut to the last of them."""
    axes = min(_MOST_AXES, z.shape[1] // _SAMPLES_PER_AXIS + 1)
    basis = np.random.default_rng(0).standard_normal((len(z), axes), np.float32)
    for _ in range(_POWER_STEPS):
        basis = np.linalg.qr(z @ (z.T @ basis))[0]
    u, s, vt = np.linalg.svd(basis.T @ z, full_matrices=False)
    return np.asarray(z - (basis @ u * (s - s[-1])) @ vt)


def _unit_columns(values: Floats) -> Floats:
    centred = values - values.mean(axis=0)
    return np.asarray(centred / np.linalg.norm(centred, axis=0).clip(1e-9))


def _mutually_nearest(ours: Floats, theirs: Floats, *, is_within: bool) -> tuple[Array, Floats]:
    """Each of our columns' nearest, and their correlation; 0 if another of ours is nearer to it."""
    nearest, highest = [], []
    their_highest = np.full(theirs.shape[1], -1, np.float32)
    for start in range(0, ours.shape[1], _SAMPLES_AT_ONCE):
        block = ours[:, start : start + _SAMPLES_AT_ONCE].T @ theirs
        if is_within:
            np.fill_diagonal(block[:, start:], -1)
        nearest.append(block.argmax(axis=1))
        highest.append(block.max(axis=1))
        their_highest = np.maximum(their_highest, block.max(axis=0))
    places, r = np.concatenate(nearest), np.concatenate(highest)
    return places, np.where(r >= their_highest[places], r, 0)
