"""Tests of module scores against other variables, with covariates held constant."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import special

from genebraid.core.arrays import Array, Flags, Floats, Integers
from genebraid.core.names import positions
from genebraid.stats.shuffles import basis_of, df_factor, log_smallest_p, rank_sum_p, residuals

_Residuals = tuple[Floats, Floats]

# From so many samples on, ranks follow the t and F distributions, unless a few samples decide.
MANY_SAMPLES = 50
_NOTABLE_FACTOR = 0.95
_FEWEST_FOR_MOMENTS = 5
_ROUNDING = 1e-9
_SMALLEST_P = 1e-290


def spearman(
    mevs: pd.DataFrame, variables: pd.DataFrame, covariates: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Spearman's (partial) correlation of every module with every variable.

    All tables have the same rows, and each pair is taken over the samples that have both. Gives
    `module`, `variable`, `rho`, `z` (the normal quantile of p, signed), `p`, `samples` and `df`.
    What is constant, given the covariates, has NaN. p is two-sided, and never below that of a
    perfect order. It is from the t distribution, or for few samples exact or matched to shuffles.
    """
    tests = correlations(mevs, variables, covariates, ranked=True)
    pairs = {
        "module": np.repeat(mevs.columns, variables.shape[1]),
        "variable": np.tile(variables.columns, mevs.shape[1]),
    }
    return pd.DataFrame({name: np.ravel(column) for name, column in (pairs | tests).items()})


def correlations(
    mevs: pd.DataFrame, variables: pd.DataFrame, covariates: pd.DataFrame | None, *, ranked: bool
) -> dict[str, Array]:
    """The numbers of `spearman` as modules x variables; or Pearson's, with the plain t test."""
    rho, log_p, samples, df = np.full((4, mevs.shape[1], variables.shape[1]), np.nan)
    scores, values = mevs.to_numpy(float), variables.to_numpy(float)
    for has_score, modules in _missing_patterns(scores):
        for has_value, columns in _missing_patterns(values):
            rows, pairs = has_score & has_value, np.ix_(modules, columns)
            held = _held_constant(covariates, rows)
            free = int(rows.sum() - held.shape[1] - 1)
            samples[pairs], df[pairs] = rows.sum(), free
            if free > 0:
                x = _as_tested(scores, rows, modules, ranked)
                y = _as_tested(values, rows, columns, ranked)
                rests = residuals(x, held), residuals(y, held)
                rho[pairs] = r = (rests[0][0].T @ rests[1][0]).clip(-1, 1)
                log_p[pairs] = (
                    _log_p_of_ranks(r, x, y, *rests, free) if ranked else _log_p(r**2, 1, free)
                )
    return {
        "rho": rho,
        "z": np.sign(rho) * np.abs(special.ndtri_exp(log_p - np.log(2))),
        "p": np.exp(log_p),
        "samples": samples.astype(int),
        "df": df,
    }


class Pearson:
    """The (partial) correlations, without tests, with many variables in one pass over the data.

    Each of `groups` is some variables and their covariates, which have some of the `samples`.
    """

    def __init__(
        self, samples: pd.Index, groups: Sequence[tuple[pd.DataFrame, pd.DataFrame]]
    ) -> None:
        tested, held = [], []
        self._used = np.zeros((len(samples), len(groups)))
        for group, (variables, covariates) in enumerate(groups):
            rows = positions(variables.index, samples)
            basis = _held_constant(covariates, np.ones(len(rows), bool))
            tested.append(np.zeros((len(samples), variables.shape[1])))
            held.append(np.zeros((len(samples), basis.shape[1])))
            tested[-1][rows], held[-1][rows] = residuals(variables.to_numpy(float), basis)[0], basis
            self._used[rows, group] = 1
        self._columns = np.hstack([self._used[:, :0], *tested, *held])
        self._group_of, group_of_held = (
            np.repeat(np.arange(len(groups)), np.array([own.shape[1] for own in parts], int))
            for parts in (tested, held)
        )
        self._is_held = (group_of_held[:, None] == np.arange(len(groups))).astype(float)

    def of(self, rows: Floats) -> Floats:
        """Rows x all the variables, from rows x samples. A row with a gap has NaN."""
        products, count = rows @ self._columns, len(self._group_of)
        total = np.square(rows) @ self._used
        rest = total - np.square(products[:, count:]) @ self._is_held
        length = np.sqrt(np.where(rest > _ROUNDING * total, rest, np.nan))
        r: Floats = products[:, :count] / length[:, self._group_of]
        return r


def anova(
    mevs: pd.DataFrame, levels: pd.Series, covariates: pd.DataFrame, *, ranked: bool
) -> pd.DataFrame:
    """The F test of any difference between `levels`; on ranks, with the care of `spearman`.

    Gives `module`, `explained` (the share of variance), `log_p` and `samples`.
    """
    explained, log_p, samples = np.full((3, mevs.shape[1]), np.nan)
    indicators, every = indicators_of(levels).to_numpy(), mevs.to_numpy(float)
    for rows, modules in _missing_patterns(every):
        held = _held_constant(covariates, rows)
        tested = basis_of(indicators[rows] - held @ (held.T @ indicators[rows]))
        count = tested.shape[1]
        samples[modules], df = rows.sum(), rows.sum() - held.shape[1] - count
        if df > 0 and count:
            scores = residuals(_as_tested(every, rows, modules, ranked), held)[0]
            explained[modules] = ((tested.T @ scores) ** 2).sum(axis=0).clip(max=1)
            factor: Floats = np.ones(1)
            least = -np.inf
            if ranked:
                factor = _factor(scores, (tested**2).sum(axis=1, keepdims=True), count)[:, 0]
                codes = indicators[rows].argmax(axis=1, keepdims=True)
                # Levels may follow each other in any sequence, and not just in two.
                least = log_smallest_p(codes)[0] + special.gammaln(count + 2) - np.log(2)
            log_p[modules] = _log_p(explained[modules], factor * count, factor * df).clip(least, 0)
    columns = {"explained": explained, "log_p": log_p, "samples": samples.astype(int)}
    return pd.DataFrame({"module": mevs.columns} | columns)


def indicators_of(levels: pd.Series) -> pd.DataFrame:
    """A column of 0 and 1 for each level, in their order."""
    codes, names = levels.factorize(sort=True)
    return pd.DataFrame(
        (codes[:, None] == np.arange(len(names))).astype(float), levels.index, names
    )


def _held_constant(covariates: pd.DataFrame | None, rows: Flags) -> Floats:
    """An orthonormal basis of the intercept and the covariates."""
    columns = [] if covariates is None else [covariates.to_numpy(float)[rows]]
    return basis_of(np.column_stack([np.ones(rows.sum()), *columns]))


def _as_tested(table: Floats, rows: Flags, columns: Integers, ranked: bool) -> Floats:
    part = table.T[columns].compress(rows, axis=1)
    return (_ranks(part) if ranked else part).T


def _ranks(rows: Floats) -> Floats:
    """From 1 up along each row, with ties averaged."""
    starts = np.arange(len(rows))[:, None] * rows.shape[1]
    order = rows.argsort(axis=1) + starts
    ordered, is_first = rows.take(order), np.ones(rows.shape, bool)
    is_first[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    edges = np.append(np.flatnonzero(is_first), rows.size)
    sizes, ranks = np.diff(edges), np.empty(rows.shape)
    ranks.put(order, np.repeat(edges[:-1] + (sizes + 1) / 2, sizes))
    ranks -= starts
    return ranks


def _log_p_of_ranks(
    rho: Floats, x: Floats, y: Floats, x_rest: _Residuals, y_rest: _Residuals, df: int
) -> Floats:
    """Log p of the correlations `rho` between the columns of ranks `x` and `y`."""
    (scores, x_length), (values, y_length) = x_rest, y_rest
    factor, size = _factor(scores, values**2, 1), np.abs(rho)
    if (factor != 1).any():
        # Sums of ranks move in steps, and a p includes the step that it stands on.
        size -= np.outer(_step(x) / x_length, _step(y) / y_length) * (factor != 1) / 2
    log_p = _log_p(size.clip(min=0) ** 2, factor, factor * df)
    if len(x) < MANY_SAMPLES and df == len(x) - 2:
        untied = (np.sort(x.T) == np.arange(1, len(x) + 1)).all(axis=1)
        for column, own in enumerate(y.T):
            if len(np.unique(own)) == 2:
                group = own == own.max()
                exact = rank_sum_p(len(x), int(group.sum()))
                log_p[untied, column] = np.log(exact[(group @ x[:, untied]).astype(int)])
    least = np.maximum.outer(log_smallest_p(x), log_smallest_p(y))
    limited: Floats = np.maximum(log_p, least).clip(max=0)
    return limited


def _factor(scores: Floats, leverage: Floats, tested: int) -> Floats:
    """The `df_factor`, and 1 where the plain test is good enough."""
    if len(scores) < _FEWEST_FOR_MOMENTS:
        return np.ones((scores.shape[1], leverage.shape[1]))
    factor = df_factor(scores, leverage, tested)
    return np.where((len(scores) < MANY_SAMPLES) | (factor < _NOTABLE_FACTOR), factor, 1)


def _step(ranks: Floats) -> Floats:
    """The largest unit of which all differences in a column are multiples."""
    step: Floats = np.gcd.reduce((2 * (ranks - ranks[0])).astype(int), axis=0) / 2
    return step


def _missing_patterns(table: Floats) -> Iterator[tuple[Flags, Integers]]:
    """The rows that have values, and the columns for which that is so."""
    present = ~np.isnan(table.T, order="C")
    columns: dict[bytes, list[int]] = {}
    for column, rows in enumerate(present):
        columns.setdefault(rows.tobytes(), []).append(column)
    for same in columns.values():
        yield present[same[0]], np.array(same)


def _log_p(explained: Floats, tested: Floats | int, df: Floats | int) -> Floats:
    """Log of the F test's p, from the share of variance that `tested` columns explain.

    It is the incomplete beta function, taken from its series where that would underflow.
    """
    x, a, b = np.broadcast_arrays(
        np.maximum(1 - explained, np.finfo(float).eps), df / 2, tested / 2
    )
    p = special.betainc(a, b, x)
    log_p: Floats = np.log(np.maximum(p, _SMALLEST_P))
    tiny = p < _SMALLEST_P
    x, a, b = x[tiny], a[tiny], b[tiny]
    leading = a * np.log(x) + b * np.log1p(-x) - np.log(a) - special.betaln(a, b)
    log_p[tiny] = leading + np.log(special.hyp2f1(a + b, 1, a + 1, x))
    return log_p
