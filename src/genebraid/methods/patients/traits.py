"""Modules against clinical columns: rank tests in each cohort, pooled over cohorts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy import special

from genebraid.core.arrays import Floats
from genebraid.core.cohort import Cohort
from genebraid.core.errors import InputError, NothingToDoError, examples
from genebraid.core.modules import Modules
from genebraid.core.stored import Fields
from genebraid.methods.patients.scores import found_members
from genebraid.methods.patients.trait_tests import FEWEST_FOR_RANKS, Patients
from genebraid.prepare.adjust import adjusted_columns, held_constant
from genebraid.prepare.column_names import find_column
from genebraid.prepare.counted import SEEN_BEFORE, Counted
from genebraid.prepare.covariates import (
    MOST_LEVELS,
    as_labels,
    clinical_columns,
    design_matrix,
    known_values,
    stray_word,
)
from genebraid.prepare.one_per_patient import reasons_to_leave_out
from genebraid.prepare.outcome_names import parse_name
from genebraid.prepare.sample_columns import is_numbered_batch
from genebraid.runtime.console import note
from genebraid.runtime.parallel import serial_blas
from genebraid.stats.fdr import benjamini_hochberg
from genebraid.stats.meta_analysis import heterogeneity, pool, pool_z, wald_p

TESTED = "tested"
_TO_KEEP = "--paired compares them, and --all-samples takes them as independent."
_NOTHING_LEFT = "nothing is left of it once the pairs and covariates are held constant"
_KEY = ["module", "trait", "level"]
_BY_COHORT = ["cohort", *_KEY, "rho", "z", "p", "fdr", "explained", "samples", "in_level"]
_BY_COHORT += ["test", "eigengene_r", "gs_kme_r"]


@dataclass(frozen=True, kw_only=True)
class Question:
    """The columns to test (by default all that can be), and those that are held constant."""

    traits: Sequence[str] = ()
    covariates: Sequence[str] = ()
    categorical: Sequence[str] = ()
    paired: str | None = None
    all_samples: bool = False
    recentre: bool = True

    @property
    def held(self) -> list[str]:
        return [*self.covariates, *filter(None, [self.paired])]


@dataclass(frozen=True)
class _Trait:
    """One cohort's clinical column, without its missing values, and what `Patients.test` gave."""

    cohort: str
    name: str
    values: pd.Series
    missing: int
    status: str
    tests: pd.DataFrame = field(default_factory=pd.DataFrame)
    genes: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def numeric(self) -> bool:
        return pd.api.types.is_numeric_dtype(self.values)


def associate_traits(modules: Modules, cohorts: Iterable[Cohort], question: Question) -> Fields:
    """Test every module against each trait. Cohorts are taken one at a time."""
    columns: list[_Trait] = []
    members: dict[str, pd.DataFrame] = {}
    known: dict[str, None] = {}
    counted = Counted()
    for cohort in cohorts:
        known |= dict.fromkeys([] if cohort.clinical is None else cohort.clinical.columns)
        if (clinical := _usable(cohort, question, counted.repeats(cohort))).empty:
            continue
        counted.add(cohort, clinical)
        covariates = design_matrix(clinical, question.covariates, cohort.name)
        patients = Patients(
            cohort=cohort,
            names=modules.names,
            members=found_members(modules, cohort, list(members.values())),
            clinical=clinical,
            covariates=covariates.join(held_constant(cohort).add_prefix("adjusted ")),
            pairs=_values(clinical, question.paired) if question.paired else None,
            recentre=question.recentre,
        )
        with serial_blas():
            traits, kme = _tested_in(patients, _traits(patients, question))
        columns += traits
        members[cohort.name] = patients.members.assign(kme=kme)
    if not known:
        raise NothingToDoError("No sample has clinical data. Give its table with --clinical.")
    named = [*question.traits, *question.held, *question.categorical]
    clinical_columns(pd.DataFrame(columns=list(known)), named, "--clinical")
    columns = _in_one_spelling(columns)
    tested = _tested(columns, question)
    tested = [_without_first_of_two(trait, tested) for trait in tested]
    tests = pd.concat(
        [trait.tests.assign(cohort=trait.cohort, trait=trait.name) for trait in tested],
        ignore_index=True,
    )
    tests["fdr"] = tests.groupby("cohort")["p"].transform(
        lambda p: benjamini_hochberg(p.to_numpy())
    )
    return {
        "table": _pooled(tests.dropna(subset="p")),
        "by_cohort": tests[_BY_COHORT],
        "genes": {
            name: _significance(own, [trait for trait in tested if trait.cohort == name])
            for name, own in members.items()
        },
        "columns": pd.DataFrame([_described(trait) for trait in columns]),
        "covariates": list(question.covariates),
    }


def _usable(cohort: Cohort, question: Question, seen: pd.Index) -> pd.DataFrame:
    """The clinical rows of the testable samples. Earlier cohorts have given the patients `seen`."""
    if cohort.clinical is None or cohort.clinical.dropna(how="all").empty:
        note(
            f"{cohort.name} is left out: no clinical table names its samples, such as "
            f"{examples(list(cohort.samples))}"
        )
        return pd.DataFrame()
    clinical = cohort.clinical.dropna(how="all")
    if lacking := [name for name in question.held if _values(clinical, name).empty]:
        note(f"{cohort.name} is left out: it has no {lacking[0]} to hold constant.")
        return pd.DataFrame()
    labelled = [name for name in question.categorical if find_column(clinical, [name])]
    clinical = clinical.assign(**dict(clinical_columns(clinical, labelled, "", labelled)))
    if not (question.all_samples or question.paired):
        reasons = reasons_to_leave_out(clinical.index, clinical, keep_normal=True)
        for reason, count in sorted(reasons[reasons != ""].value_counts().items()):
            note(f"{cohort.name}: left out {count:,} samples: {reason}. {_TO_KEEP}")
        clinical = clinical[reasons == ""]
    if repeats := clinical.index.isin(seen).sum():
        note(f"{cohort.name}: left out {repeats:,} samples: {SEEN_BEFORE}.")
    if (clinical := clinical[~clinical.index.isin(seen)]).empty:
        return clinical
    complete = clinical_columns(clinical, question.held, cohort.name).notna().all(axis=1)
    if lost := (~complete).sum():
        note(f"{cohort.name}: left out {lost:,} samples that lack a value to hold constant.")
    return clinical[complete]


def _values(clinical: pd.DataFrame, name: str) -> pd.Series:
    if find_column(clinical, [name]) is None:
        return pd.Series(dtype=float)
    return known_values(clinical, name, "")


def _traits(patients: Patients, question: Question) -> list[_Trait]:
    clinical, asked = patients.clinical, question.traits
    held = {find_column(clinical, [name]) for name in question.held}
    wanted = {find_column(clinical, [name]) for name in asked} if asked else set(clinical.columns)
    # Without a time, an "outcome" or "status" is a trait like any other.
    has_times = any(
        own.is_known and own.role != "event" for own in map(parse_name, clinical.columns)
    )
    traits = []
    for name in sorted(filter(None, wanted)):
        values = _values(clinical, name)
        values = as_labels(values) if is_numbered_batch(values) else values
        if name in held:
            status = "a covariate"
        elif name in adjusted_columns(patients.cohort):
            status = "removed by --adjust; give it as the only --trait to test it"
        elif not asked and has_times and parse_name(name).is_known:
            status = "follow-up, which `survival` tests"
        else:
            status = _obstacle(values, patients) or TESTED
        missing = len(clinical) - len(values)
        traits.append(_Trait(patients.cohort.name, name, values, missing, status))
    return traits


def _tested_in(patients: Patients, traits: list[_Trait]) -> tuple[list[_Trait], Floats]:
    """The traits with their tests, and the kME of the patients' members."""
    testable = [trait for trait in traits if trait.status == TESTED]
    found, kme = patients.test([trait.values for trait in testable])
    tested = {}
    for trait, (tests, genes) in zip(testable, found, strict=True):
        status = _NOTHING_LEFT if len(tests) and tests["p"].isna().all() else TESTED
        tested[trait.name] = replace(trait, status=status, tests=tests, genes=genes)
    return [tested.get(trait.name, trait) for trait in traits], kme


def _obstacle(values: pd.Series, patients: Patients) -> str:
    """Why the values cannot be tested, or ""."""
    fewest = FEWEST_FOR_RANKS if patients.ranked else 2 * patients.fewest_in_level
    if len(values) < fewest:
        return f"under {fewest} values"
    counts = values.value_counts()
    if not pd.api.types.is_numeric_dtype(values):
        if word := stray_word(counts.index):
            return f"numbers, but also {word!r}"
        if len(counts) > min(MOST_LEVELS, len(values) / 2):
            return "too many different values"
    if patients.pairs is not None and values.groupby(patients.pairs).nunique().max() < 2:
        return "the same within each pair"
    return "(almost) constant" if len(values) - counts.max() < patients.fewest_in_level else ""


def _tested(columns: list[_Trait], question: Question) -> list[_Trait]:
    untested = [trait for trait in columns if trait.status != TESTED]
    if len(untested) == len(columns):
        reasons = [f"{trait.name} in {trait.cohort}: {trait.status}" for trait in columns]
        cause = "; ".join(reasons[:5]) or "no cohort has both a trait and every covariate"
        error = InputError if question.traits or question.paired else NothingToDoError
        raise error(f"No clinical column can be tested ({cause}).")
    for trait in untested if question.traits else []:
        note(f"{trait.cohort}: {trait.name} is not tested: {trait.status}.")
    return [trait for trait in columns if trait.status == TESTED]


def _in_one_spelling(traits: list[_Trait]) -> list[_Trait]:
    """Columns and levels that differ only in letter case between cohorts are the same."""
    names = pd.DataFrame(columns=sorted({trait.name for trait in traits}))
    spellings: dict[tuple[str, str], str] = {}
    respelled = []
    for trait in traits:
        name = find_column(names, [trait.name]) or trait.name
        trait = replace(trait, name=name)
        if trait.status == TESTED and not trait.numeric:
            levels = {own.casefold(): own for own in trait.values.unique()}
            if len(levels) == trait.values.nunique():  # else case is the meaning, as in AA and Aa
                new = {own: spellings.setdefault((name, key), own) for key, own in levels.items()}
                trait = _respelled(trait, new)
        respelled.append(trait)
    return respelled


def _respelled(trait: _Trait, levels: dict[str, str]) -> _Trait:
    if all(old == new for old, new in levels.items()):
        return trait
    tests, genes = trait.tests.replace({"level": levels}), trait.genes.rename(columns=levels)
    return replace(trait, values=trait.values.map(levels), tests=tests, genes=genes)


def _without_first_of_two(trait: _Trait, traits: list[_Trait]) -> _Trait:
    """Of just two levels, one says it all: the later by name."""
    alike = [other for other in traits if other.name == trait.name and not other.numeric]
    levels = {level for other in alike for level in other.values.unique()}
    if len(levels) != 2:
        return trait
    first = min(levels, key=lambda level: (level.casefold(), level))
    tests = trait.tests[trait.tests["level"] != first]
    return replace(trait, tests=tests, genes=trait.genes.drop(columns=first, errors="ignore"))


def _significance(members: pd.DataFrame, traits: list[_Trait]) -> pd.DataFrame:
    parts = [
        own.genes.set_axis([f"gs_{own.name}{level and '='}{level}" for level in own.genes], axis=1)
        for own in traits
    ]
    table = pd.concat([members[["gene", "module", "kme"]], *parts], axis=1)
    return table.round(6).reset_index(drop=True)


def _pooled(tests: pd.DataFrame) -> pd.DataFrame:
    """Cohorts are weighted by size; tests with no direction are joined by Fisher's method."""
    by_test = tests.groupby(_KEY)
    table = by_test[["rho", "z", "p"]].first()
    table = table.assign(i2=np.nan, cohorts=by_test.size(), samples=by_test["samples"].sum())
    parts = ["rho", "z", "df", "samples", "log_p"]
    wide = tests.set_index([*_KEY, "cohort"]).reindex(columns=parts)
    rho, z, df, samples, log_p = (
        wide[column].unstack().reindex(table.index).to_numpy(float).T for column in wide
    )
    # A rho of 1 in one small cohort must not be infinite.
    limit = 1 - 1 / samples
    fisher_z, se = np.arctanh(rho.clip(-limit, limit)), np.maximum(df - 1, 1) ** -0.5
    # Each cohort's own z has the weight of its rho, and brings its test's limits with it.
    pooled_z = pool_z(z, samples * se)
    combined = special.chdtrc(2 * table["cohorts"].to_numpy(), -2 * np.nansum(log_p, axis=0))
    pooled = {
        "rho": np.tanh(pool(fisher_z, se, samples)[0]),
        "z": pooled_z,
        "p": np.where(np.isnan(pooled_z), combined, wald_p(pooled_z, 1)),
        "i2": heterogeneity(fisher_z, se).i2,
    }
    for column, values in pooled.items():
        table[column] = np.where(table["cohorts"] > 1, values, table[column])
    table["fdr"] = benjamini_hochberg(table["p"].to_numpy())
    table = table.reset_index()[[*_KEY, "rho", "z", "p", "fdr", "i2", "cohorts", "samples"]]
    table = table.sort_values("z", key=lambda z: -z.abs(), kind="stable")
    return table.sort_values("p", kind="stable", ignore_index=True)


def _described(trait: _Trait) -> dict[str, object]:
    return {
        "cohort": trait.cohort,
        "trait": trait.name,
        "kind": "" if trait.status != TESTED else "numeric" if trait.numeric else "categorical",
        "samples": len(trait.values),
        "missing": trait.missing,
        "status": trait.status,
    }
