"""How the mean correlation of a set of genes differs between two groups of samples.

No genes x genes matrix is needed: with each gene a unit vector, a gene's summed correlation with
the set is its product with the set's sum.
"""

import numpy as np

from genebraid.core.arrays import Flags, Floats, Integers
from genebraid.runtime.compiled import inner_kernel, kernel
from genebraid.runtime.parallel import stop_if_abandoned
from genebraid.stats.ranks import centred_ranks, unit_rows

_LABELLINGS_AT_ONCE = 256
_SPLITS = 8
_ROUNDS = 2


def group_scores(values: Floats, in_level: Flags) -> Floats:
    """Ranks within each group, at unit variance: no shift of mean or variance is left in them."""
    scores = np.empty(values.shape, np.float32)
    for group in (in_level, ~in_level):
        scores[:, group] = unit_rows(centred_ranks(values[:, group])) * np.sqrt(group.sum())
    return scores


def relabellings(
    in_level: Flags, pairs: Integers | None, count: int, rng: np.random.Generator
) -> Flags:
    """The true labels, and `count` rows of permuted ones; with `pairs`, swapped within each."""
    if pairs is None:
        return np.vstack([in_level, rng.permuted(np.tile(in_level, (count, 1)), axis=1)])
    swapped = rng.random((count, pairs.max() + 1)) < 0.5
    return np.vstack([in_level, in_level ^ swapped[:, pairs]])


def connectivity(scores: Floats, labels: Flags) -> Floats:
    """Each gene's mean Spearman correlation with the others: 2 groups x genes x rows of `labels`.

    Samples are ranked anew in each row's groups, since ranks of few samples correlate less.
    """
    order = scores.argsort(axis=1)
    ordered = np.take_along_axis(scores, order, axis=1)
    found = np.empty((2, len(scores), len(labels)), np.float32)
    for start in range(0, len(labels), _LABELLINGS_AT_ONCE):
        stop_if_abandoned()
        block = slice(start, start + _LABELLINGS_AT_ONCE)
        found[..., block] = _summed_correlations(
            order, ordered, np.ascontiguousarray(labels[block].T, np.float32)
        )
    return found / (len(scores) - 1)


@kernel
def _summed_correlations(order: Integers, ordered: Floats, labels: Floats) -> Floats:
    """`labels` is samples x labellings, so that each inner loop runs over labellings, in SIMD."""
    samples, count = labels.shape
    ranks, total = np.empty_like(labels), np.zeros_like(labels)
    sums, work = np.zeros((2, len(order), count), np.float32), np.empty((5, count), np.float32)
    to_outside, to_inside, labelled = work[0], work[1], labels[:, 0].sum()
    for gene in range(len(order)):
        _ranks(order[gene], ordered[gene], labels, labelled, ranks, work)
        for sample in range(samples):
            own, label, others = ranks[sample], labels[sample], total[sample]
            for i in range(count):
                others[i] += own[i] * (to_outside[i] + label[i] * (to_inside[i] - to_outside[i]))
    for gene in range(len(order)):
        _ranks(order[gene], ordered[gene], labels, labelled, ranks, work)
        outside, inside = sums[0, gene], sums[1, gene]
        for sample in range(samples):
            own, label, others = ranks[sample], labels[sample], total[sample]
            for i in range(count):
                unit = own[i] * (to_outside[i] + label[i] * (to_inside[i] - to_outside[i]))
                product = unit * (others[i] - unit)
                inside[i] += product * label[i]
                outside[i] += product - product * label[i]
    return sums


@inner_kernel
def _ranks(
    order: Integers, ordered: Floats, labels: Floats, labelled: float, ranks: Floats, work: Floats
) -> None:
    """Each sample's average rank in its group, centred.

    The first two rows of `work` get what scales them to unit length: unlabelled, then labelled.
    """
    samples, count = labels.shape
    half = np.float32(0.5)
    outside_squares, inside_squares = work[0], work[1]
    below, summed, inside = work[2], work[3], work[4]
    for i in range(count):
        # `below` is how many of the labelled group lie below, less half of that group.
        outside_squares[i], inside_squares[i], below[i] = 0, 0, -half * labelled
    start = 0
    while start < samples:
        end, tied = start + 1, labels[order[start]]
        while end < samples and ordered[end] == ordered[start]:
            label = labels[order[end]]
            if end == start + 1:
                for i in range(count):
                    summed[i] = tied[i] + label[i]
            else:  # apart, as a loop whose two arrays may be one is not vectorised
                for i in range(count):
                    summed[i] += label[i]
            end, tied = end + 1, summed
        size, middle = np.float32(end - start), np.float32(start + end - samples) * half
        for i in range(count):
            inside[i] = rank = below[i] + half * tied[i]
            inside_squares[i] += tied[i] * rank * rank
            outside_squares[i] += (size - tied[i]) * (middle - rank) * (middle - rank)
            below[i] += tied[i]
        for place in range(start, end):
            own, label = ranks[order[place]], labels[order[place]]
            for i in range(count):
                outside = middle - inside[i]
                own[i] = outside + label[i] * (inside[i] - outside)
        start = end
    for i in range(count):  # a constant gene's ranks are all 0, and stay so
        inside_squares[i] = 1 / np.sqrt(max(inside_squares[i], half * half))
        outside_squares[i] = 1 / np.sqrt(max(outside_squares[i], half * half))


def optimism(
    values: Floats, sets: list[Integers], signs: list[Floats], rng: np.random.Generator
) -> Floats:
    """By how much choosing each set in these very samples has raised its mean correlation.

    Half of the samples choose as many genes again, those that follow the set best, and the other
    half shows how much of their correlation was luck. Luck falls as one over the number
    of samples, so all of them have half as much.
    """
    gains = np.zeros(len(sets))
    for _ in range(_SPLITS // 2):
        in_first = rng.permutation(values.shape[1]) % 2 == 0
        halves = [
            np.nan_to_num(unit_rows(centred_ranks(values[:, half]))).astype(np.float32)
            for half in (in_first, ~in_first)
        ]
        for choosing, judging in (halves, halves[::-1]):
            chosen = sets
            sums = np.array(
                [sign @ choosing[rows] for rows, sign in zip(sets, signs, strict=True)], np.float32
            )
            for _ in range(_ROUNDS):
                merits = sums @ choosing.T
                chosen = [
                    merit.argpartition(-len(rows))[-len(rows) :]
                    for merit, rows in zip(merits, sets, strict=True)
                ]
                sums = np.array([choosing[rows].sum(axis=0) for rows in chosen])
            gains += [
                _mean_correlation(choosing[rows]) - _mean_correlation(judging[rows])
                for rows in chosen
            ]
    return np.maximum(gains / _SPLITS / 2, 0)


def _mean_correlation(unit: Floats) -> float:
    return float(np.square(unit.sum(axis=0)).sum() - np.square(unit).sum()) / (
        len(unit) * (len(unit) - 1)
    )
