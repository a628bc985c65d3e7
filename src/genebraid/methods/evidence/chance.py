"""How coherent a module can be by chance, when its genes were picked for their coherence.

Shuffle each gene over the samples. The p of one given set of genes, times the number of sets that
could have been picked, is how many sets as good the shuffled data hold on average. A search can do
no better than the best set, so this covers every method and option, and needs no shuffled run.
"""

import numpy as np
from scipy.special import gammaln

from genebraid.core.arrays import Array, Floats


def surprise(coherence: Floats, genes: Array, samples: Array) -> Floats:
    """-log p that so many shuffled genes have this mean rank correlation: its likelihood ratio."""
    # Few samples have few orders, so even a perfect correlation has a chance of 1 / samples!.
    ceiling = -np.expm1(-2 * gammaln(samples + 1) / (samples - 2))
    r, others = np.minimum(np.fmax(coherence, 0), 1) * ceiling, np.maximum(genes - 1, 0)
    return np.asarray(-(samples - 2) / 2 * (others * np.log1p(-r) + np.log1p(others * r)))


def pooled_log_p(surprises: Floats, cohorts: Array) -> Floats:
    """A close bound on Fisher's combination of the `surprises` along the first axis."""
    others = np.maximum(cohorts - 1, 1e-9)
    total = np.maximum(surprises.sum(axis=0), others)
    return np.asarray(others * (1 + np.log(total / others)) - total)


def log_choices(size: Array, among: Array | int) -> Floats:
    """The sets of this size, with a share for trying every size: Σ 1 / (k (k + 1)) is 1."""
    sets = gammaln(among + 1) - gammaln(size + 1) - gammaln(among - size + 1)
    return np.asarray(sets + np.log(np.maximum(size * (size + 1.0), 1)))


def log_fdr(log_expected: Floats) -> Floats:
    """The sets as good that chance gives, as a share of the modules that are as good."""
    order = np.argsort(log_expected, kind="stable")
    shares = log_expected[order] - np.log(np.arange(1, len(order) + 1))
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum.accumulate(shares[::-1])[::-1].clip(max=0)
    return adjusted
