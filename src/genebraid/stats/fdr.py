"""False discovery rates."""

import numpy as np

from genebraid.core.arrays import Floats


def log_benjamini_hochberg(log_p: Floats) -> Floats:
    """Log of the adjusted p-values along the last axis. A NaN is no test, and stays NaN."""
    order = np.argsort(log_p, axis=-1)
    tests = np.maximum((~np.isnan(log_p)).sum(axis=-1, keepdims=True), 1)
    ranks = np.arange(1, log_p.shape[-1] + 1)
    scaled = np.take_along_axis(log_p, order, axis=-1) + np.log(tests) - np.log(ranks)
    rising = np.fmin.accumulate(scaled[..., ::-1], axis=-1)[..., ::-1]
    adjusted = np.empty(log_p.shape)
    np.put_along_axis(adjusted, order, np.minimum(rising, 0), axis=-1)
    return adjusted


def benjamini_hochberg(p: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        adjusted: Floats = np.exp(log_benjamini_hochberg(np.log(np.asarray(p, dtype=float))))
    return np.maximum(adjusted, p)
