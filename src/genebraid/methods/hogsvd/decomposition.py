"""The higher-order generalised SVD (Ponnapalli et al. 2011), without a genes x genes matrix.

    S = [(Σ E_t)(Σ E_t⁺) - Σ E_t E_t⁺] / (T (T - 1))

With the cohorts' directions stacked in W and their variances in the diagonal matrix Λ, the three
sums are WᵀΛW, WᵀΛ⁻¹W and WᵀW.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from genebraid.core.arrays import Array, Floats
from genebraid.methods.hogsvd.components import Components
from genebraid.runtime.parallel import in_threads, interruptible

# Up to this order, finding every eigenvector takes about as long as iterating for a few.
_LARGEST_DENSE = 500
_SCRAMBLES = 10
_ROUNDING = 1e-9
# Directions are read twice in a row, and so many values stay in the cache meanwhile.
_VALUES_AT_ONCE = 2**18


class Spectrum(NamedTuple):
    """Complex eigenvalues by falling real part, and genes x vectors real unit vectors."""

    eigenvalues: Array
    vectors: Floats


def eigenvectors(cohorts: Sequence[Components], count: int, threads: int | None = 1) -> Spectrum:
    """The top `count` eigenvectors of S, or fewer where its rank is lower."""
    genes = cohorts[0].directions.shape[1]
    stacked = sum(len(cohort.variances) for cohort in cohorts)
    if not stacked:
        return Spectrum(np.empty(0, complex), np.empty((genes, 0)))
    if min(genes, stacked) > max(_LARGEST_DENSE, 3 * count):
        values, vectors = _arnoldi(cohorts, count, threads)
    elif genes <= stacked:
        values, vectors = interruptible(lambda: np.linalg.eig(apply_s(cohorts, np.eye(genes))))
    else:
        return _within_span(cohorts, count)
    top = np.lexsort((-values.imag, -values.real))[:count]
    return Spectrum(values[top].astype(complex), _real_vectors(values[top], vectors[:, top]))


def noise_level(cohorts: Sequence[Components], seed: int, threads: int | None = 1) -> float:
    """The top eigenvalue that chance gives, when each cohort's genes are scrambled on their own.

    Signs are flipped too: a direction in which all genes rise would survive a mere shuffle.
    """
    random = np.random.default_rng(seed)

    def scrambled(cohort: Components) -> Components:
        genes = cohort.directions.shape[1]
        shuffled = cohort.directions.take(random.permutation(genes), axis=1)
        return Components(shuffled * random.choice([-1.0, 1.0], genes), cohort.variances)

    scrambles = ([scrambled(cohort) for cohort in cohorts] for _ in range(_SCRAMBLES))
    tops = [eigenvectors(own, 1, threads).eigenvalues for own in scrambles]
    return float(np.concatenate(tops).real.max(initial=_ROUNDING))


def apply_s(cohorts: Sequence[Components], x: Floats, threads: int | None = 1) -> Floats:
    """S @ x, for genes x columns `x`."""
    step = max(x.shape[1], _VALUES_AT_ONCE // len(x))
    scores = [np.empty((len(cohort.variances), x.shape[1])) for cohort in cohorts]

    def total(weights: Callable[[Floats, Floats, Floats], Floats]) -> Floats:
        def of_cohort(place: int) -> Floats:
            (directions, variances), own = cohorts[place], np.zeros_like(x)
            for rows in (slice(at, at + step) for at in range(0, len(variances), step)):
                part = directions[rows]
                own += part.T @ weights(part, variances[rows, None], scores[place][rows])
            return own

        return sum(in_threads(of_cohort, range(len(cohorts)), threads), np.zeros_like(x))

    inverse_sum = total(lambda part, variances, score: np.matmul(part, x, out=score) / variances)
    product = total(lambda part, variances, score: variances * (part @ inverse_sum) - score)
    return product / (len(cohorts) * (len(cohorts) - 1))


def left_factors(data: Floats, basis: Floats) -> tuple[Floats, Floats]:
    """U and the diagonal of Σ in D = U Σ Vᵀ, for genes x samples `data` and the square V."""
    scaled_u = np.linalg.solve(basis, data).T
    sigma = np.linalg.norm(scaled_u, axis=0)
    return scaled_u / sigma, sigma


def with_fixed_signs(vectors: Floats) -> Floats:
    """Each column with its heavier tail up, so that most of a module's genes load positively."""
    return vectors * np.where((vectors**3).sum(axis=0) < 0, -1.0, 1.0)


def _within_span(cohorts: Sequence[Components], count: int) -> Spectrum:
    """S maps everything into the span of the directions, so it is solved in a basis of that."""
    stacked = np.vstack([cohort.directions for cohort in cohorts])
    squares, axes = interruptible(lambda: np.linalg.eigh(stacked @ stacked.T))
    spanned = squares > _ROUNDING
    lengths, axes = np.sqrt(squares[spanned]), axes[:, spanned]
    own_rows = np.split(axes * lengths, np.cumsum([len(c.variances) for c in cohorts])[:-1])
    within = [Components(rows, c.variances) for rows, c in zip(own_rows, cohorts, strict=True)]
    values, vectors = eigenvectors(within, count)
    return Spectrum(values, with_fixed_signs(stacked.T @ (axes / lengths @ vectors)))


def _arnoldi(cohorts: Sequence[Components], count: int, threads: int | None) -> tuple[Array, Array]:
    from scipy.sparse.linalg import LinearOperator, eigs

    genes = cohorts[0].directions.shape[1]
    s = LinearOperator(
        (genes, genes), lambda x: apply_s(cohorts, x.reshape(-1, 1), threads), dtype=float
    )
    start = np.random.default_rng(0).standard_normal(genes)
    # One more than wanted, so that the last one is not half of a complex pair.
    values, vectors = eigs(s, count + 1, which="LR", v0=start, tol=1e-10)  # type: ignore[call-overload]
    return values, vectors


def _real_vectors(values: Array, vectors: Array) -> Floats:
    """A complex pair spans a real plane; its two vectors become that plane's principal axes."""
    aligned = vectors * np.exp(-0.5j * np.angle((vectors**2).sum(axis=0)))
    real = np.where(values.imag < 0, aligned.imag, aligned.real)
    return with_fixed_signs(real / np.linalg.norm(real, axis=0))
