"""Each module's patient groups in one cohort, with their curves and their log-rank test."""

from collections.abc import Mapping
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd

from genebraid.core.arrays import Array, Floats, Integers
from genebraid.methods.patients.follow_up import FollowUp
from genebraid.methods.patients.groups import Groups, find_groups
from genebraid.methods.patients.hazards import NOT_MEASURED
from genebraid.runtime.parallel import thread_map
from genebraid.stats.cox import NO_INFORMATION, OK
from genebraid.stats.survival_curves import (
    UNTESTED,
    Curve,
    LogRank,
    kaplan_meier,
    log_rank,
    numbers_at_risk,
)

TOO_SMALL = "groups too small"
_MOST_INTERVALS = 6
_STEPS = np.array([1, 2, 5, 10])
_STEPS_IN_MONTHS = np.array([1, 3, 6, 12, 24, 36, 60, 120])


class GroupOutcomes(NamedTuple):
    """One cohort's part of the tables of the same names in `Survival`."""

    groups: pd.DataFrame
    log_rank: pd.DataFrame
    curves: pd.DataFrame
    at_risk: pd.DataFrame


def group_patients(
    z: Floats,
    modules: Mapping[str, tuple[Integers, Floats]],
    *,
    restarts: int,
    seed: int,
    threads: int | None,
) -> dict[str, Groups]:
    """Groups for each of `modules`, from its rows in `z` (genes x patients) and its scores."""

    def group(module: str) -> Groups:
        (rows, score), rng = modules[module], np.random.default_rng([seed, crc32(module.encode())])
        return find_groups(z[rows], np.where(np.isnan(score), 0, score), restarts, rng)

    found = thread_map(group, list(modules), threads, "Patient groups")
    return dict(zip(modules, found, strict=True))


def compare_groups(found: dict[str, Groups], genes: pd.Series, data: FollowUp) -> GroupOutcomes:
    """`genes` counts the measured genes of every module, grouped or not."""
    time, event = data.time.to_numpy(), data.event.to_numpy()
    marks = _round_times(time.max(), data.outcomes.time_unit)
    labels = {module: own.labels for module, own in found.items() if own.labels is not None}
    tests, curves, at_risk = [], {}, {}
    for module, count in genes.items():
        own = found.get(str(module), Groups(None, ""))
        test, groups = UNTESTED, 0
        status = TOO_SMALL if module in found else NOT_MEASURED
        if own.labels is not None:
            test, groups = log_rank(data.risk_sets, own.labels), own.labels.max()
            status = OK if test.df else NO_INFORMATION
        tests.append((module, own.method, count, groups, own.stability, *test, status))
        for group in range(1, groups + 1):
            member = own.labels == group
            curves[str(module), group] = tuple(kaplan_meier(time[member], event[member]))
            at_risk[str(module), group] = marks, numbers_at_risk(time[member], marks)
    columns = ["module", "method", "genes", "groups", "stability", *LogRank._fields, "status"]
    return GroupOutcomes(
        pd.DataFrame(labels, index=data.patients),
        pd.DataFrame(tests, columns=columns),
        _stacked(curves, Curve._fields),
        _stacked(at_risk, ("time", "at_risk")),
    )


def _stacked(
    parts: Mapping[tuple[str, int], tuple[Array, ...]], fields: tuple[str, ...]
) -> pd.DataFrame:
    if not parts:
        return pd.DataFrame(columns=["module", "group", *fields])
    lengths = [len(part[0]) for part in parts.values()]
    keys = (pd.Index(key).repeat(lengths) for key in zip(*parts, strict=True))
    values = (np.concatenate(column) for column in zip(*parts.values(), strict=True))
    return pd.DataFrame(dict(zip(["module", "group", *fields], [*keys, *values], strict=True)))


def _round_times(longest: float, unit: str) -> Floats:
    shortest_step = longest / _MOST_INTERVALS or 1
    steps = _STEPS * 10 ** np.floor(np.log10(shortest_step))
    if unit == "months" and shortest_step <= _STEPS_IN_MONTHS[-1]:
        steps = _STEPS_IN_MONTHS
    step = float(steps[steps >= shortest_step][0])
    return (step * np.arange(longest // step + 1)).round(10)
