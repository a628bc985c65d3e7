"""Non-negative matrix factorisation by least squares, from many random starts.

The solver is hierarchical alternating least squares (Cichocki and Phan 2009). Restarts run on the
matrix's leading singular directions, which hold all that so few factors can fit, so a step costs
rows + columns and not rows x columns. The best restart is then finished on the matrix itself.
"""

from collections.abc import Iterator, Sequence
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from genebraid.core.arrays import Floats, Integers
from genebraid.runtime.compiled import inner_summing_kernel, summing_kernel
from genebraid.runtime.parallel import stop_if_abandoned

_DIRECTIONS = 16
_POWER_STEPS = 2
_SUBSAMPLE = 0.8
_FIRST_RESTARTS, _GROWTH = 3, 2.5
_MOST_STEPS, _STEPS_AT_ONCE = 300, 30
# A restart stops when a step's squared change, relative to the mixture, is below these.
_ROUGH, _FINE = 1e-4, 1e-8


class Factorisation(NamedTuple):
    """`basis.T @ mixture` fits the matrix; the rows of `basis` have unit length."""

    basis: Floats
    mixture: Floats


class Nmf:
    """Factorisations of one matrix at some `ranks`. A column's label is its strongest factor.

    Each restart learns its basis from 80% of the columns: on all of them nearly every rank has one
    clear optimum, whether or not it is real. All ranks have the same starts and subsamples.
    """

    def __init__(
        self, matrix: Floats, ranks: Sequence[int], restarts: int, rng: np.random.Generator
    ) -> None:
        self._matrix = np.ascontiguousarray(matrix, dtype=np.float32)
        self._compressed = _compressed(self._matrix, rng)
        rows, columns = matrix.shape
        starts = rng.random((restarts, max(ranks), columns), np.float32)
        keys = rng.random((restarts, columns), np.float32)
        last = ceil(_SUBSAMPLE * columns) - 1
        self._used = (keys <= np.partition(keys, last)[:, last, None]).astype(np.float32)
        self._runs = {
            rank: (np.zeros((restarts, rank, rows), np.float32), starts[:, :rank].copy())
            for rank in ranks
        }
        self._made = dict.fromkeys(ranks, 0)

    def stability(self, rank: int, restarts: int | None = None) -> float:
        """How alike the restarts, or the first of them, label the columns."""
        return mean_adjusted_rand(self._restarted(rank, restarts).mixture)

    def by_stability(self) -> Iterator[tuple[int, float]]:
        """Each rank and its `stability`, the most stable first.

        Only the rank with the most hope gets more restarts. Its hope is its stability so far, with
        the benefit of a doubt that ends at its last restart.
        """
        restarts = len(self._used)
        hope = dict.fromkeys(self._runs, 1.0)
        while hope:
            # Clear groups stay stable when merged, so of equally stable ranks the highest is right.
            rank = max(hope, key=lambda rank: (round(hope[rank], 2), rank))
            if self._made[rank] == restarts:
                yield rank, hope.pop(rank)
                continue
            made = min(max(ceil(_GROWTH * self._made[rank]), _FIRST_RESTARTS), restarts)
            so_far, doubt = self.stability(rank, made), 1 - sqrt((made - 1) / (restarts - 1))
            hope[rank] = so_far + doubt * (1 - so_far)

    def fit(self, rank: int) -> Factorisation:
        """The restarts go on with all columns, and the best is finished."""
        basis, mixture = (part.copy() for part in self._restarted(rank))
        everyone = np.ones_like(self._used)
        _descend(*self._compressed, basis, mixture, everyone, _ROUGH)
        best = _explained(*self._compressed, basis, mixture).argmax()
        basis, mixture = basis[[best]], mixture[[best]]
        _descend(self._matrix[:0], self._matrix, basis, mixture, everyone[:1], _FINE)
        return Factorisation(basis[0], mixture[0])

    def _restarted(self, rank: int, restarts: int | None = None) -> Factorisation:
        restarts = restarts or len(self._used)
        (basis, mixture), new = self._runs[rank], slice(self._made[rank], restarts)
        _descend(*self._compressed, basis[new], mixture[new], self._used[new], _ROUGH)
        self._made[rank] = max(self._made[rank], restarts)
        return Factorisation(basis[:restarts], mixture[:restarts])


def _compressed(matrix: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Thin matrices whose product is nearly `matrix` (Halko et al. 2011).

    If that is no cheaper, the first is empty and the second is `matrix`.
    """
    if matrix.size <= _DIRECTIONS * sum(matrix.shape):
        return matrix[:0], matrix
    right = rng.standard_normal((_DIRECTIONS, matrix.shape[1]), np.float32)
    for _ in range(1 + _POWER_STEPS):
        left = np.ascontiguousarray(np.linalg.qr(matrix @ right.T).Q.T)
        right = left @ matrix
    return left, right


def _descend(
    left: Floats, right: Floats, basis: Floats, mixture: Floats, used: Floats, tolerance: float
) -> None:
    """Improve each restart in place until it settles."""
    active = np.arange(len(basis))
    for _ in range(_MOST_STEPS // _STEPS_AT_ONCE):
        if not len(active):
            break
        stop_if_abandoned()
        active = active[: _advance(left, right, basis, mixture, used, tolerance, active)]
    mixture[~basis.any(axis=2)] = 0  # an empty factor still holds its random start


def _explained(left: Floats, right: Floats, basis: Floats, mixture: Floats) -> Floats:
    """The sum of squares that each restart explains."""
    shared = (basis @ left.T if len(left) else basis) * (mixture @ right.T)
    own = (basis @ basis.mT) * (mixture @ mixture.mT)
    explained: Floats = 2 * shared.sum(axis=(1, 2), dtype=float) - own.sum(axis=(1, 2), dtype=float)
    return explained


@summing_kernel
def _advance(
    left: Floats,
    right: Floats,
    basis: Floats,
    mixture: Floats,
    used: Floats,
    tolerance: float,
    active: Integers,
) -> int:
    """Some steps of the `active` restarts. Those that have not settled move up and are counted.

    The matrix is `left.T @ right`, or `right` if `left` is empty.
    """
    rank, rows, columns = basis.shape[1], basis.shape[2], mixture.shape[2]
    seen, by_column = np.empty((rank, columns), np.float32), np.empty((rank, columns), np.float32)
    by_row, gram = np.empty((rank, rows), np.float32), np.empty((rank, rank), np.float32)
    thin = np.empty((rank, len(right)), np.float32)
    going = 0
    for run in active:
        w, h, change = basis[run], mixture[run], np.inf
        for _ in range(_STEPS_AT_ONCE):
            for j in range(rank):
                for i in range(columns):
                    seen[j, i] = h[j, i] * used[run, i]
            _dots(seen, right, thin if len(left) else by_row)
            if len(left):
                _combine(thin, left, by_row)
            _dots(seen, seen, gram)
            _update(w, gram, by_row)
            _dots(w, w, gram)
            _move_scale(w, h, gram)
            if len(left):
                _dots(w, left, thin)
            _combine(thin if len(left) else w, right, by_column)
            change = _update(h, gram, by_column)
            if change < tolerance:
                break
        active[going] = run
        going += change >= tolerance
    return going


@inner_summing_kernel
def _dots(few: Floats, many: Floats, out: Floats) -> None:
    """`few @ many.T`, two rows by four at a time. BLAS is slow on so few rows."""
    last = len(many) - 1
    for a in range(0, len(many), 4):
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        for j in range(0, len(few), 2):
            k = min(j + 1, len(few) - 1)
            ja = jb = jc = jd = ka = kb = kc = kd = np.float32(0)
            for i in range(few.shape[1]):
                ja += few[j, i] * many[a, i]
                jb += few[j, i] * many[b, i]
                jc += few[j, i] * many[c, i]
                jd += few[j, i] * many[d, i]
                ka += few[k, i] * many[a, i]
                kb += few[k, i] * many[b, i]
                kc += few[k, i] * many[c, i]
                kd += few[k, i] * many[d, i]
            out[j, a], out[j, b], out[j, c], out[j, d] = ja, jb, jc, jd
            out[k, a], out[k, b], out[k, c], out[k, d] = ka, kb, kc, kd


@inner_summing_kernel
def _combine(weights: Floats, many: Floats, out: Floats) -> None:
    """`weights @ many`, four rows of `many` at a time."""
    for j in range(len(out)):
        for i in range(out.shape[1]):
            out[j, i] = 0
    whole = len(many) - len(many) % 4
    for a in range(0, whole, 4):
        for j in range(len(out)):
            p, q, r, s = weights[j, a], weights[j, a + 1], weights[j, a + 2], weights[j, a + 3]
            for i in range(out.shape[1]):
                out[j, i] += (
                    p * many[a, i] + q * many[a + 1, i] + r * many[a + 2, i] + s * many[a + 3, i]
                )
    for a in range(whole, len(many)):
        for j in range(len(out)):
            p = weights[j, a]
            for i in range(out.shape[1]):
                out[j, i] += p * many[a, i]


@inner_summing_kernel
def _update(own: Floats, gram: Floats, target: Floats) -> float:
    """Give each row of `own` in turn its best non-negative value, all else being fixed.

    `gram` is the other factor's product with itself, and `target`, which is used up, that with the
    matrix. Returns the relative squared change.
    """
    rank, length = own.shape
    zero = np.float32(0)
    moved, size = zero, np.float32(1e-30)
    for j in range(rank):
        if gram[j, j] == 0:
            continue
        for k in range(rank):
            if k != j:
                overlap = gram[j, k]
                for i in range(length):
                    target[j, i] -= overlap * own[k, i]
        scale = np.float32(1) / gram[j, j]
        for i in range(length):
            value = target[j, i] * scale
            value = value if value > zero else zero
            moved += (value - own[j, i]) * (value - own[j, i])
            size += value * value
            own[j, i] = value
    return float(moved / size)


@inner_summing_kernel
def _move_scale(basis: Floats, mixture: Floats, gram: Floats) -> None:
    """Give basis rows unit length, so that the factors' strengths can be compared."""
    for j in range(len(basis)):
        if gram[j, j] > 0:
            length = np.sqrt(gram[j, j])
            scale = np.float32(1) / length
            for i in range(basis.shape[1]):
                basis[j, i] *= scale
            for i in range(mixture.shape[1]):
                mixture[j, i] *= length
            for k in range(len(basis)):
                gram[j, k] *= scale
                gram[k, j] *= scale


@summing_kernel
def mean_adjusted_rand(mixture: Floats) -> float:
    """Of all pairs of restarts' labels. Two that put everything in one group count as 0."""
    runs, rank, n = mixture.shape
    member = np.empty((runs * rank, n), np.float32)  # counts are exact to 16 million
    left = np.empty((1, n), np.float32)
    for run in range(runs):
        for i in range(n):
            left[0, i] = 1
        for j in range(rank):
            row = run * rank + j
            for i in range(n):
                member[row, i] = left[0, i]
            for k in range(j + 1, rank):
                for i in range(n):
                    member[row, i] *= mixture[run, j, i] >= mixture[run, k, i]
            for i in range(n):
                left[0, i] -= member[row, i]
    counts = np.empty((runs * rank, runs * rank), np.float32)
    _dots(member, member, counts)
    total = 0.0
    for one in range(runs):
        for other in range(one):
            first, second = _together(counts, one, one, rank), _together(counts, other, other, rank)
            chance = first * second / (n * (n - 1))
            excess = _together(counts, one, other, rank) - chance
            total += excess / max((first + second) / 2 - chance, 1e-9)
    return float(2 * total / (runs * (runs - 1)))


@inner_summing_kernel
def _together(counts: Floats, one: int, other: int, rank: int) -> float:
    """Ordered pairs of columns that share a group in both restarts."""
    pairs = 0.0
    for j in range(one * rank, (one + 1) * rank):
        for k in range(other * rank, (other + 1) * rank):
            pairs += counts[j, k] * (counts[j, k] - 1.0)
    return pairs
