"""Samples clustered on their MEVs, by Pearson's correlation and average linkage (Care et al.)."""

from contextlib import suppress

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.special import chdtrc

from genebraid.core.arrays import Floats, Integers
from genebraid.core.cohort import Cohort
from genebraid.core.errors import InputError, NothingToDoError
from genebraid.core.modules import Modules, name_by_size
from genebraid.core.stored import Fields
from genebraid.methods.patients.scores import module_expression
from genebraid.prepare.adjust import noise_of
from genebraid.runtime.console import note
from genebraid.runtime.parallel import serial_blas
from genebraid.runtime.resources import usable_memory
from genebraid.stats.ranks import unit_rows

FEWEST_MODULES = 3
MOST_SAMPLES = 20_000
MOST_GROUPS_TRIED = 10
_ROWS_AT_ONCE = 128


def stratify_samples(modules: Modules, cohort: Cohort, groups: int | None, level: float) -> Fields:
    """Cut the tree of samples into `groups` strata, or where the mean silhouette is highest.

    Any data can be cut. So by default, scores that share no pattern at p < `level` are left whole.
    """
    mevs = _complete_scores(modules, cohort)
    if groups is not None and groups >= len(mevs):
        raise InputError(f"{cohort.name}: {len(mevs)} samples cannot form {groups} groups.")
    sample_order, sample_tree = _sample_tree(mevs, cohort.name)
    module_order, module_tree = _tree(mevs.to_numpy().T)
    mevs = mevs.iloc[sample_order, module_order]

    tried = {*range(2, min(MOST_GROUPS_TRIED, len(mevs) - 1) + 1), groups or 2}
    labels = {count: _cut(sample_tree, count) for count in sorted(tried)}
    profiles = unit_rows(mevs.to_numpy())
    with serial_blas():
        widths = {count: silhouettes(profiles, labels[count]) for count in labels}
        pattern_p = _pattern_p(mevs, len(cohort.samples) - noise_of(cohort).worth)
    best = max(widths, key=lambda count: widths[count].mean())
    chosen = groups or (best if pattern_p < level else 1)
    if chosen == 1:
        labels = {1: np.zeros(len(mevs), int)} | labels
        widths[1] = np.zeros(len(mevs))
    names = name_by_size(pd.DataFrame({"gene": mevs.index, "module": labels[chosen]}), "S")
    stratum = pd.Series(labels[chosen], mevs.index, name="stratum").map(names)
    means = pd.concat(
        [stratum.value_counts().rename("samples"), mevs.groupby(stratum).mean()], axis=1
    )
    cuts = [(n, widths[n].mean(), np.bincount(labels[n]).min(), n == chosen) for n in labels]
    columns = ["left", "right", "height", "size"]
    return {
        "table": stratum.to_frame().assign(silhouette=widths[chosen]),
        "mevs": mevs,
        "profiles": means.loc[list(names.values())].rename_axis("stratum"),
        "cuts": pd.DataFrame(cuts, columns=["groups", "silhouette", "smallest", "chosen"]),
        "sample_tree": pd.DataFrame(sample_tree, columns=columns),
        "module_tree": pd.DataFrame(module_tree, columns=columns),
        "clinical": None if cohort.clinical is None else cohort.clinical.loc[mevs.index],
        "cohort": cohort.name,
        "pattern_p": pattern_p,
    }


def silhouettes(profiles: Floats, labels: Integers) -> Floats:
    """Rousseeuw's silhouette of each unit-length row, with 1 - r as the distance.

    The summed distance to a group takes one product with the group's sum, and no distance matrix.
    """
    member = labels[:, None] == np.arange(labels.max() + 1)
    sizes = member.sum(axis=0)
    summed = sizes - profiles @ (profiles.T @ member)
    inside = summed[member] / np.maximum(sizes[labels] - 1, 1)
    nearest = np.where(member, np.inf, summed / sizes).min(axis=1)
    larger = np.maximum(np.maximum(inside, nearest), 1e-12)
    return np.where(sizes[labels] > 1, (nearest - inside) / larger, 0)


def _pattern_p(mevs: pd.DataFrame, lost: int) -> float:
    """The p of the summed squares of the modules' rank correlations (after Schott 2005).

    Shuffling each module's scores gives the sum a known mean and nearly a known variance. An
    adjustment has `lost` it some samples.
    """
    samples, modules = max(len(mevs) - lost, 3), mevs.shape[1]
    unit, pairs = unit_rows(mevs.rank().to_numpy().T), modules * (modules - 1) / 2
    total = (np.square(unit @ unit.T).sum() - modules) / 2 * (samples - 1)
    scale = (samples - 2) / (samples + 1)
    return float(chdtrc(pairs / scale, total / scale))


def _complete_scores(modules: Modules, cohort: Cohort) -> pd.DataFrame:
    if len(cohort.samples) > MOST_SAMPLES:
        raise NothingToDoError(
            f"{cohort.name}: {len(cohort.samples):,} samples are more than the {MOST_SAMPLES:,} "
            "that can be clustered. Select some with --where."
        )
    mevs = module_expression(modules, cohort).dropna(axis=1, how="all")
    if (scored := mevs.shape[1]) < FEWEST_MODULES:
        raise NothingToDoError(
            f"{cohort.name}: samples are compared by the correlation of their module scores, "
            f"which takes {FEWEST_MODULES} modules, and {scored} can be scored. With so few, use "
            "`genebraid score`."
        )
    usable = (mevs.count(axis=1) * 2 >= mevs.shape[1]) & (mevs.max(axis=1) > mevs.min(axis=1))
    mevs = mevs[usable].fillna(0)
    mevs = mevs.loc[:, mevs.max() > mevs.min()]
    if min(mevs.shape) < FEWEST_MODULES:
        raise NothingToDoError(
            f"{cohort.name}: clustering takes {FEWEST_MODULES} modules and samples whose scores "
            f"vary, and there are {mevs.shape[1]} and {len(mevs)}."
        )
    if not usable.all():
        note(f"{cohort.name}: left out {(~usable).sum()} samples that lack most module scores.")
    return mevs


def _sample_tree(mevs: pd.DataFrame, cohort: str) -> tuple[Integers, Floats]:
    needed = 8 * len(mevs) ** 2  # half of the distances, and the copy that the linkage works on
    with suppress(MemoryError):
        if needed <= usable_memory():
            return _tree(mevs.to_numpy())
    raise NothingToDoError(
        f"{cohort}: clustering {len(mevs):,} samples needs about {needed / 1e9:.2f} GB of memory, "
        "and there is less. Select some samples with --where, or use a larger machine."
    )


def _tree(rows: Floats) -> tuple[Integers, Floats]:
    """The rows in dendrogram order, and the linkage with its leaves numbered in that order."""
    tree = hierarchy.linkage(_distances(rows), "average")
    order = hierarchy.leaves_list(tree)
    number = np.concatenate([np.argsort(order), np.arange(len(rows), 2 * len(rows) - 1)])
    tree[:, :2] = number[tree[:, :2].astype(int)]
    return order, tree


def _distances(rows: Floats) -> Floats:
    """1 - r of each row with each later one, as `pdist` gives it, but by matrix products."""
    unit, count = unit_rows(rows), len(rows)
    distances, filled = np.empty(count * (count - 1) // 2), 0
    with serial_blas():
        for start in range(0, count, _ROWS_AT_ONCE):
            block = unit[start : start + _ROWS_AT_ONCE] @ unit[start:].T
            np.subtract(1, block, out=block).clip(min=0, out=block)
            for place, row in enumerate(block, start=1):
                distances[filled : filled + len(row) - place] = row[place:]
                filled += len(row) - place
    return distances


def _cut(tree: Floats, groups: int) -> Integers:
    """Labels from 0. Cutting by order of merging gives exactly `groups`, tied heights or not."""
    by_order = tree.copy()
    by_order[:, 2] = np.arange(len(tree))
    labels: Integers = hierarchy.fcluster(by_order, len(tree) - groups + 0.5, "distance") - 1
    return labels
