"""Genes and modules against outcome: Cox fits, their meta-analysis, and patient groups."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from genebraid.core.arrays import Floats, Integers
from genebraid.core.cohort import Cohort
from genebraid.core.modules import Modules
from genebraid.core.names import positions
from genebraid.core.stored import Fields
from genebraid.methods.patients.endpoints import endpoint_code, pools
from genebraid.methods.patients.follow_up import (
    COUNTED_AS,
    Design,
    FollowUp,
    follow_up,
    skipping_on_error,
)
from genebraid.methods.patients.group_outcomes import GroupOutcomes, compare_groups, group_patients
from genebraid.methods.patients.hazards import (
    FOR_POOLING,
    NOT_MEASURED,
    fit_table,
    pooled_table,
    prognostic_shares,
    with_drift,
)
from genebraid.methods.patients.random_sets import empirical_p, fit_random_sets
from genebraid.methods.patients.scores import (
    FEWEST_SAMPLES,
    blocks_of,
    by_module,
    expression_of,
    found_members,
    is_measured,
    representatives,
)
from genebraid.prepare.counted import Counted
from genebraid.prepare.outcomes import NoOutcomesError, OutcomeChoice
from genebraid.runtime.console import note
from genebraid.runtime.parallel import in_threads
from genebraid.stats.cox import NO_EVENTS, OK, CoxModel
from genebraid.stats.fdr import benjamini_hochberg
from genebraid.stats.meta_analysis import pool
from genebraid.stats.ranks import standardised

EVENTS_PER_TERM = 10
_LABELS = ["cohort", "status", "endpoint", "time_unit", "time_column", "event_column"]
_LABELS += ["covariates", "strata"]
_COUNTS = ["samples", "patients", "events", "zero_time", *COUNTED_AS.values(), "genes_without_fit"]


@dataclass(frozen=True, kw_only=True)
class Effort:
    """How much is drawn at random, and from which seed."""

    restarts: int
    random_sets: int
    seed: int


@dataclass(frozen=True, eq=False, kw_only=True)
class _CohortFits:
    """`random` holds log ratios and their `test_se`, as 2 x modules x draws."""

    members: pd.DataFrame
    genes: pd.DataFrame
    modules: pd.DataFrame
    random: Floats
    grouped: GroupOutcomes


def analyse_survival(
    modules: Modules,
    cohorts: Iterable[Cohort],
    design: Design,
    effort: Effort,
    threads: int | None,
    asked: Mapping[str, OutcomeChoice],
) -> Fields:
    """Cohorts are taken one at a time; one that cannot be used is skipped with a note.

    Those in `asked` give that outcome, and not the design's.
    """
    fits: dict[str, _CohortFits] = {}
    rows, outcomes = [], {}
    counted = Counted()
    for cohort in cohorts:
        row: dict[str, Any] = {"cohort": cohort.name, "samples": len(cohort.samples)}
        rows.append(row)
        try:
            own_design = replace(design, outcome=asked.get(cohort.name, design.outcome))
            data = follow_up(cohort, own_design, counted.repeats(cohort))
            row |= _describe(data)
            outcomes[cohort.name] = _outcome_table(data)
            _require_events(data)
            with skipping_on_error(cohort.name):
                members = found_members(modules, cohort, [own.members for own in fits.values()])
        except NoOutcomesError as error:
            row["status"] = str(error)
            continue
        counted.add(cohort, pd.DataFrame({"time": data.time, "event": data.event}))
        fits[cohort.name] = own = _fit_cohort(cohort, data, members, modules.names, effort, threads)
        row |= {"status": OK, "genes_without_fit": own.genes["p"].isna().sum()}
        _note_cohort(cohort.name, data, own.genes)
    table = pd.DataFrame(rows).reindex(columns=_LABELS + _COUNTS)
    labels = table[_LABELS].astype(str).where(table[_LABELS].notna(), "")
    table = labels.join(table[_COUNTS].fillna(0).astype(int))
    _note_study(table)
    return _combine(modules, fits, table, _stacked(outcomes))


def _fit_cohort(
    cohort: Cohort,
    data: FollowUp,
    members: pd.DataFrame,
    names: pd.Index,
    effort: Effort,
    threads: int | None,
) -> _CohortFits:
    model = CoxModel(data.risk_sets, data.covariates.to_numpy())
    columns = cohort.samples.get_indexer(data.patients)
    genes = fit_table(model.fit(cohort.values, threads, columns=columns), cohort.genes)

    # Scores are those of `score`, from all samples, so that its files reproduce these fits.
    scores = expression_of(members, cohort, names).to_numpy().T[:, columns]
    sizes = _count(representatives(members), names)
    table = fit_table(model.fit(scores, threads), names)
    table["status"] = table["status"].where(sizes > 0, NOT_MEASURED)
    table = with_drift(table, model, scores)

    measured, z = _measured_z_scores(cohort, columns, threads)
    fitted = np.where(table["status"] == OK, sizes, 0)
    random = fit_random_sets(
        model, measured, z, fitted, draws=effort.random_sets, seed=effort.seed, threads=threads
    )
    own_z = (table["log_hr"] / table["test_se"]).to_numpy()
    table = table.assign(score_genes=sizes, empirical_p=empirical_p(own_z, np.divide(*random)))

    rows = positions(members["gene"], measured)
    own = {
        str(names[module]): (np.sort(rows[listed]), scores[module])
        for module, listed in by_module(members, names).items()
    }
    found = group_patients(z, own, restarts=effort.restarts, seed=effort.seed, threads=threads)
    grouped = compare_groups(found, _count(members, names), data)
    return _CohortFits(members=members, genes=genes, modules=table, random=random, grouped=grouped)


def _measured_z_scores(
    cohort: Cohort, columns: Integers, threads: int | None
) -> tuple[pd.Index, Floats]:
    """The measured genes, and their z-scores in these `columns`, with 0 for a missing value."""
    rows = np.flatnonzero(is_measured(cohort.values))
    z = np.empty((len(rows), len(columns)), np.float32)

    def fill(block: slice) -> None:
        own = standardised(cohort.values[rows[block]])[0].astype(np.float32)
        own[np.isnan(own)] = 0
        own.take(columns, axis=1, out=z[block], mode="clip")

    list(in_threads(fill, blocks_of(len(rows), len(cohort.samples)), threads))
    return cohort.genes.take(rows), z


def _combine(
    modules: Modules, fits: Mapping[str, _CohortFits], cohorts: pd.DataFrame, outcomes: pd.DataFrame
) -> Fields:
    endpoints = dict(zip(cohorts["cohort"], cohorts["endpoint"].map(endpoint_code), strict=True))
    by_endpoint = pools(cohorts[cohorts["status"] == OK])
    pooled_modules, pooled_genes = {}, {}
    for code, names in by_endpoint.items():
        own = {name: fits[name] for name in names}
        pooled_modules[code] = _pooled_modules(own, endpoints, modules.names).reset_index()
        pooled_genes[code] = _pooled_genes(own, endpoints).reset_index()
    main, *others = by_endpoint
    for code in others:
        note(
            f"Not pooled with {main}: {code}, in {', '.join(by_endpoint[code])}. "
            "The tables by endpoint have it."
        )
    shares = {
        name: prognostic_shares(modules.members, own.genes, modules.names).reset_index()
        for name, own in fits.items()
    }
    tests = _stacked({name: own.grouped.log_rank for name, own in fits.items()})
    tests.insert(len(tests.columns) - 1, "fdr", benjamini_hochberg(tests["p"].to_numpy(float)))
    return {
        "modules": pooled_modules[main],
        "genes": pooled_genes[main],
        "modules_by_endpoint": _stacked(pooled_modules, "endpoint") if others else None,
        "genes_by_endpoint": _stacked(pooled_genes, "endpoint") if others else None,
        "module_fits": _stacked({name: _shown(own.modules) for name, own in fits.items()}),
        "gene_fits": {name: _shown(own.genes) for name, own in fits.items()},
        "prognostic": _stacked(shares),
        "log_rank": tests,
        "groups": {name: own.grouped.groups for name, own in fits.items()},
        "curves": _stacked({name: own.grouped.curves for name, own in fits.items()}),
        "at_risk": _stacked({name: own.grouped.at_risk for name, own in fits.items()}),
        "outcomes": outcomes,
        "cohorts": cohorts.assign(pooled=cohorts["cohort"].isin(by_endpoint[main])),
    }


def _pooled_genes(fits: Mapping[str, _CohortFits], endpoints: Mapping[str, str]) -> pd.DataFrame:
    tables = {name: own.genes for name, own in fits.items()}
    first, *others = (own.index for own in tables.values())
    genes = first.append(others).unique().sort_values()
    return pooled_table(tables, endpoints, genes)


def _pooled_modules(
    fits: Mapping[str, _CohortFits], endpoints: Mapping[str, str], names: pd.Index
) -> pd.DataFrame:
    tables = {name: own.modules for name, own in fits.items()}
    columns = ["log_hr", "test_se", "patients"]
    log_hr, se, patients = np.stack([own[columns].to_numpy(float).T for own in tables.values()], 1)
    drawn, drawn_se = np.stack([own.random for own in fits.values()], axis=1)
    z = np.divide(*pool(log_hr, se, patients))
    random = np.divide(*pool(drawn, drawn_se, patients[..., None]))
    return pooled_table(tables, endpoints, names).assign(empirical_p=empirical_p(z, random))


def _shown(fits: pd.DataFrame) -> pd.DataFrame:
    return fits.drop(columns=FOR_POOLING, errors="ignore").reset_index()


def _count(members: pd.DataFrame, names: pd.Index) -> pd.Series:
    return pd.Series(np.bincount(positions(members["module"], names), minlength=len(names)), names)


def _stacked(tables: Mapping[str, pd.DataFrame], column: str = "cohort") -> pd.DataFrame:
    labelled = [own.assign(**{column: name})[[column, *own]] for name, own in tables.items()]
    return pd.concat([own for own in labelled if len(own)] or labelled, ignore_index=True)


def _outcome_table(data: FollowUp) -> pd.DataFrame:
    columns = {"time": data.outcomes.time, "event": data.outcomes.event, "left_out": data.left_out}
    return pd.DataFrame(columns).rename_axis("sample").reset_index()


def _describe(data: FollowUp) -> dict[str, Any]:
    return {
        "endpoint": data.outcomes.endpoint,
        "time_unit": data.outcomes.time_unit,
        "time_column": data.outcomes.time_column,
        "event_column": data.outcomes.event_column,
        "covariates": ", ".join(data.covariates.columns),
        "strata": ", ".join(data.strata.columns),
        "samples": len(data.left_out),
        "patients": len(data.patients),
        "events": data.event.sum(),
        "zero_time": (data.time == 0).sum(),
    } | {column: (data.left_out == reason).sum() for reason, column in COUNTED_AS.items()}


def _require_events(data: FollowUp) -> None:
    if len(data.patients) < FEWEST_SAMPLES:
        raise NoOutcomesError(f"only {len(data.patients)} usable patients{_left_out(data)}")
    if not data.event.any():
        raise NoOutcomesError(NO_EVENTS)


def _left_out(data: FollowUp) -> str:
    return _tally("; left out: ", data.left_out[data.left_out != ""])


def _tally(title: str, reasons: pd.Series) -> str:
    counts = reasons.value_counts().sort_index()
    return title + ", ".join(f"{n:,} ({why})" for why, n in counts.items()) if len(counts) else ""


def _note_cohort(name: str, data: FollowUp, genes: pd.DataFrame) -> None:
    outcomes, events = data.outcomes, data.event.sum()
    note(
        f"{name}: {len(data.patients):,} patients, {events:,} events "
        f"({outcomes.endpoint or 'read'} from {outcomes.time_column!r} and "
        f"{outcomes.event_column!r})"
        f"{_left_out(data)}{_tally('; genes without a fit: ', genes['status'][genes['p'].isna()])}."
    )
    if events < EVENTS_PER_TERM * (terms := 1 + data.covariates.shape[1]):
        note(
            f"{name}: {events} events are few for {terms} term{'s' if terms > 1 else ''} "
            f"({EVENTS_PER_TERM} each are advised), so its hazard ratios are rough."
        )


def _note_study(cohorts: pd.DataFrame) -> None:
    is_used = cohorts["status"] == OK
    skipped = cohorts.loc[~is_used, ["cohort", "status"]].to_numpy()
    if not is_used.any():
        reasons = " ".join(f"{name}: {why}." for name, why in skipped)
        raise NoOutcomesError(f"No cohort can be tested against outcome. {reasons}")
    for name, why in skipped:
        note(f"{name} is skipped: {why}.")
    used = cohorts[is_used]
    unnamed = used[used["endpoint"] == ""]
    if 0 < len(unnamed) < len(used) and len(pools(used)) == 1:
        note(
            f"The tables of {', '.join(unnamed['cohort'])} name no endpoint, and are taken to have "
            "that of the others. If they do not, name theirs in a column `endpoint`."
        )
