"""Which MAFs are a cohort's own. Two studies may both call their samples S1, S2, ..."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from genebraid.core.cohort import Cohort
from genebraid.core.errors import NothingToDoError
from genebraid.io.expression.folders import share_tables
from genebraid.io.fingerprint import describe, hashes_in
from genebraid.io.mutations import MutationCalls, read_mutations
from genebraid.io.tables import TableSource, label_of
from genebraid.methods.patients.mutations import entries_of
from genebraid.prepare.counted import Identities, is_universal
from genebraid.steps.cohort_source import CohortSource
from genebraid.steps.cohorts import open_cohorts
from genebraid.steps.job import Job


def own_calls(job: Job, cohort: Cohort, mafs: list[TableSource]) -> MutationCalls:
    """The calls of those `mafs` that no cohort of other people has as good a claim to."""

    def read(sources: list[TableSource]) -> MutationCalls:
        return read_mutations(sources, cohort.samples, [*job.cohort.tables, *job.cohort.companions])

    calls = read(mafs)
    if _local_entries(cohort, calls).empty:
        return calls
    for rival in _rivals(job, mafs):
        if (contested := _contested(cohort, rival, calls)).empty:
            continue
        ours, theirs = _claims(job.cohort, rival, mafs)
        shared = [maf for maf in mafs if _path(maf) in ours & theirs]
        mafs = [maf for maf in mafs if _path(maf) in ours]
        if not mafs:
            raise NothingToDoError(
                f"{cohort.name}: the calls are named after {rival.name}, which has other samples "
                f"of the same names. If they are this cohort's, call the file {cohort.name}.maf."
            )
        if shared and len(contested := _contested(cohort, rival, read(shared))):
            raise NothingToDoError(
                f"{cohort.name} and {rival.name} have other samples of the same names, such as "
                f"{contested[0]}, and the calls can only be about one of them. Name the file "
                "after its cohort, as NAME.maf."
            )
        calls = read(mafs)
    return calls


def _rivals(job: Job, mafs: list[TableSource]) -> Iterator[CohortSource]:
    """A study's other cohorts; by hand, those that the calls have served or are named after."""
    own = Path(job.cohort.label).resolve()
    if job.study:
        yield from (
            other for other in job.study if other.name != job.cohort.name and not _is(other, own)
        )
        return
    hashes = hashes_in(describe(mafs)) if (records := job.records()) else set()
    served = [r["inputs"] for r in records.values() if hashes & hashes_in(r["inputs"]["maf"])]
    for inputs in [*served, *job.origin.record.get("inputs", {}).get("cohorts", {}).values()]:
        for path in job.origin.places(inputs.get("expression", {}))[:1]:
            (other,) = open_cohorts(path, identifiers=job.identifiers)
            ours, theirs = _claims(job.cohort, other, mafs)
            if not _is(other, own) and (inputs in served or theirs - ours):
                yield other


def _is(cohort: CohortSource, path: Path) -> bool:
    return Path(cohort.label).resolve() == path


def _claims(one: CohortSource, other: CohortSource, mafs: list[TableSource]) -> list[set[Path]]:
    shares = share_tables([Path(one.label), Path(other.label)], list(map(_path, mafs)))
    return list(map(set, shares))


def _path(maf: TableSource) -> Path:
    return Path(label_of(maf))


def _local_entries(cohort: Cohort, calls: MutationCalls) -> pd.Series:
    """The samples' names in the calls, where another study could have chosen them too."""
    entries = entries_of(cohort.samples, cohort.clinical, calls)
    return entries[~entries.map(is_universal).astype(bool)]


def _contested(cohort: Cohort, rival: CohortSource, calls: MutationCalls) -> pd.Index:
    """The samples whose calls would also go to someone else in `rival`."""
    if len(ours := _local_entries(cohort, calls)):
        ours = ours[ours.isin(entries_of(rival.table.index, rival.table, calls))]
    if len(ours):
        same = Identities.of(cohort).repeats([rival.identities()], of_any_tissue=True)
        if 2 * ours.index.isin(same.index).sum() >= len(ours):
            return ours.index[:0]
    return ours.index
