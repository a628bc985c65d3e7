"""From cohorts to the vectors that may each hold a module."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from genebraid.core.arrays import Floats
from genebraid.core.cohort import Cohort
from genebraid.methods.evidence.pool import Members
from genebraid.methods.evidence.verdicts import SAME_MODULE
from genebraid.methods.hogsvd.components import Components, Matrix, scaled
from genebraid.methods.hogsvd.decomposition import (
    apply_s,
    eigenvectors,
    left_factors,
    noise_level,
    with_fixed_signs,
)
from genebraid.methods.hogsvd.recipes import Recipe
from genebraid.runtime.parallel import interruptible, serial_blas, stop_if_abandoned, thread_map

MOST_VECTORS = 50
_MOST_ROUNDS = 1000
_TOLERANCE, _ROUGH = 1e-8, 1e-3
# Each is a decomposition of its own.
HALVES = 6


class TopVectors(NamedTuple):
    """Genes x vectors `loadings`, each one's eigenvalue, and the tables that show the rest."""

    loadings: pd.DataFrame
    eigenvalues: pd.Series
    tables: dict[str, pd.DataFrame]
    matrices: Sequence[Matrix]


def top_vectors(cohorts: Sequence[Cohort], recipe: Recipe, threads: int | None) -> TopVectors:
    """Decompose complete cohorts that have the same genes."""

    def components_of(cohort: Cohort) -> tuple[Matrix, Components]:
        matrix = Matrix(cohort.values, recipe.centre)
        return matrix, matrix.components(recipe.components)

    genes = cohorts[0].genes
    matrices, parts = zip(
        *thread_map(components_of, cohorts, threads, "Decomposing cohorts"), strict=True
    )
    kept = [len(part.variances) for part in parts]
    full_rank = min(kept) == len(genes)
    with serial_blas():
        wanted = recipe.vectors or MOST_VECTORS
        values, basis = eigenvectors(parts, len(genes) if full_rank else wanted, threads)
        noise = np.nan if recipe.vectors else noise_level(parts, recipe.seed, threads)
        used = min(wanted, len(values) if recipe.vectors else int((values.real > noise).sum()))
        vectors, strengths = basis[:, :used], values.real[:used]
        if recipe.rotate and used:
            vectors, strengths = _rotated(parts, vectors)
        tables = _factors(cohorts, basis, recipe.centre) if full_rank else {}
    ranks = np.arange(1, len(values) + 1)
    tables["spectrum"] = pd.DataFrame(
        {
            "rank": ranks,
            "eigenvalue": values.real,
            "imaginary": values.imag,
            "used": ranks <= used,
            "noise": noise,
        }
    )
    tables["components"] = pd.DataFrame({"cohort": [c.name for c in cohorts], "components": kept})
    names = _vector_names(used)
    return TopVectors(
        pd.DataFrame(vectors, genes, names), pd.Series(strengths, names), tables, matrices
    )


def found_again(
    members: Members,
    top: TopVectors,
    recipe: Recipe,
    threads: int | None,
) -> Floats:
    """The share of halves of the patients in which some vector's top genes match each module."""
    if not len(members.gene):
        return np.zeros(members.modules)

    def matches(half: int) -> Floats:
        parts = []
        for matrix, count in zip(top.matrices, top.tables["components"]["components"], strict=True):
            random = np.random.default_rng([recipe.seed, half // 2])
            samples = random.permutation(matrix.values.shape[1])[half % 2 :: 2]
            parts.append(matrix.components(count, samples))
        vectors = eigenvectors(parts, members.modules).vectors
        if not vectors.size:
            return np.zeros(members.modules)
        vectors = varimax(vectors, _ROUGH) if recipe.rotate else vectors
        rank = (-np.abs(vectors - np.median(vectors, axis=0))).argsort(axis=0).argsort(axis=0)
        shared = np.zeros((members.modules, vectors.shape[1]))
        np.add.at(shared, members.module, rank[members.gene] < members.sizes[members.module, None])
        return np.asarray(shared.max(axis=1) / (2 * members.sizes - shared.max(axis=1)).clip(1))

    jaccard = np.array(thread_map(matches, range(HALVES), threads, "Resampling patients"))
    return np.asarray((jaccard >= SAME_MODULE).mean(axis=0))


def _vector_names(count: int) -> pd.Index:
    return pd.Index([f"V{rank + 1}" for rank in range(count)], dtype=str)


def _rotated(parts: Sequence[Components], vectors: Floats) -> tuple[Floats, Floats]:
    """Rotated vectors are no eigenvectors, so they are ranked by vᵀSv."""
    rotated = with_fixed_signs(varimax(vectors))
    strengths = (rotated * apply_s(parts, rotated)).sum(axis=0)
    order = np.argsort(-strengths, kind="stable")
    return rotated[:, order], strengths[order]


def _factors(cohorts: Sequence[Cohort], basis: Floats, centre: bool) -> dict[str, pd.DataFrame]:
    """V, and each cohort's U and Σ, which exist when every cohort has full column rank."""
    names = _vector_names(len(basis))
    tables, sigmas = {"v": pd.DataFrame(basis, cohorts[0].genes, names)}, {}
    for cohort in cohorts:
        u, sigmas[cohort.name] = interruptible(left_factors, scaled(cohort.values, centre), basis)
        tables[f"u.{cohort.name}"] = pd.DataFrame(u, cohort.samples, names)
    return tables | {"sigma": pd.DataFrame(sigmas, names.rename("vector"))}


def varimax(vectors: Floats, tolerance: float = _TOLERANCE) -> Floats:
    """The orthonormal basis of the columns' span whose squared loadings vary most."""
    basis = rotated = np.linalg.qr(vectors).Q
    for _ in range(_MOST_ROUNDS):
        stop_if_abandoned()
        squares = rotated * rotated
        left, _, right = np.linalg.svd(basis.T @ (rotated * (squares - squares.mean(axis=0))))
        rotated, before = basis @ (left @ right), rotated
        if np.abs(rotated - before).max(initial=0) < tolerance:
            break
    return rotated
