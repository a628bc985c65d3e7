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
from genebraid.methods.patients.scores import blocks_of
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
    labels = {module: own.labels for module, own in found.items() if own.labels is not None}
    tests = []
    for module, count in genes.items():
        own = found.get(str(module), Groups(None, ""))
        test, groups = UNTESTED, 0
        status = TOO_SMALL if module in found else NOT_MEASURED
        if own.labels is not None:
            test, groups = log_rank(data.risk_sets, own.labels), own.labels.max()
            status = OK if test.df else NO_INFORMATION
        tests.append((module, own.method, count, groups, own.stability, *test, status))
    columns = ["module", "method", "genes", "groups", "stability", *LogRank._fields, "status"]
    return GroupOutcomes(
        pd.DataFrame(labels, index=data.patients),
        pd.DataFrame(tests, columns=columns),
        *_curves(labels, data),
    )


def _curves(labels: Mapping[str, Integers], data: FollowUp) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The `curves` and `at_risk` of every module's groups."""
    keys = [(module, group) for module, own in labels.items() for group in range(1, own.max() + 1)]
    if not keys:
        curves = pd.DataFrame(columns=["module", *Curve._fields])
        return curves, curves[["module", "group", "time", "at_risk"]]
    time, event = data.time.to_numpy(), data.event.to_numpy()
    members = np.column_stack([labels[module] == group for module, group in keys])
    names = pd.DataFrame(keys, columns=["module", "group"])

    def table(rows: Integers, **columns: Array) -> pd.DataFrame:
        return names.take(rows).reset_index(drop=True).assign(**columns)

    parts = []
    for block in blocks_of(len(keys), len(time)):
        curve = kaplan_meier(time, event, members[:, block])
        parts.append(curve._replace(group=curve.group + block.start))
    drawn = dict(zip(Curve._fields, map(np.concatenate, zip(*parts, strict=True)), strict=True))
    marks = _round_times(time.max(), data.outcomes.time_unit)
    return table(drawn.pop("group"), **drawn), table(
        np.arange(len(keys)).repeat(len(marks)),
        time=np.tile(marks, len(keys)),
        at_risk=numbers_at_risk(time, members, marks).ravel(),
    )


def _round_times(longest: float, unit: str) -> Floats:
    shortest_step = longest / _MOST_INTERVALS or 1
    steps = _STEPS * 10 ** np.floor(np.log10(shortest_step))
    if unit == "months" and shortest_step <= _STEPS_IN_MONTHS[-1]:
        steps = _STEPS_IN_MONTHS
    step = float(steps[steps >= shortest_step][0])
    return (step * np.arange(longest // step + 1)).round(10)
