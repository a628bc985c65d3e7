"""Which samples of a cohort the modules were found in, under whatever name."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from genebraid.core.cohort import Cohort
from genebraid.prepare.counted import Identities
from genebraid.steps.cohort_source import CohortSource
from genebraid.steps.job import Job


def discovery_samples(job: Job, source: CohortSource, cohort: Cohort) -> pd.Series:
    """Those of `cohort`, by their names or their expression, each with its cohort then."""
    used, is_own_file = job.modules.samples, job.origin.recorded(source) is not None
    if used is None:  # format 1 lists none
        named = pd.Series(cohort.name, job.origin.samples_in(source), dtype=str)
    else:
        named = _cohort_of(used[is_own_file | (used["cohort"] == cohort.name)])
    if not cohort.samples.isin(named.index).all():
        named = named.combine_first(Identities.of(cohort).repeats(_discovery(job)))
    return named[named.index.isin(cohort.samples)]


def influence(job: Job, source: CohortSource, cohort: Cohort) -> pd.Series:
    """How much each sample counted for the modules. One that only has the name of such counts too.

    A cohort counts by its size, or in a median as much as any other.
    """
    found = discovery_samples(job, source, cohort)
    if (used := job.modules.samples) is None:
        shares = pd.Series(1 / max(job.origin.cohort_count, 1), found.index)
    else:
        share = used["cohort"].value_counts(normalize=True)
        shares = found.combine_first(_cohort_of(used)).map(share.clip(lower=1 / len(share)))
    return shares.astype(float).reindex(cohort.samples, fill_value=0.0)


def _cohort_of(used: pd.DataFrame) -> pd.Series:
    """The largest that has a sample of each name."""
    size = used.groupby("cohort")["sample"].transform("size")
    by_size = used.loc[size.sort_values(ascending=False, kind="stable").index]
    return by_size.drop_duplicates("sample").set_index("sample")["cohort"]


def _discovery(job: Job) -> Iterator[Identities]:
    """A cohort whose file is not at hand is known by its samples' names alone."""
    known = job.origin.identities()
    if (used := job.modules.samples) is None:
        yield from known.values()
        return
    for title, own in used.groupby("cohort"):
        samples = pd.Index(own["sample"])
        whole = known.get(str(title)) or _by_name(str(title), samples)
        yield whole.among(whole.people.index.intersection(samples))


def _by_name(name: str, samples: pd.Index) -> Identities:
    values, genes = np.empty((0, len(samples))), pd.Index([], dtype=str)
    return Identities.of(
        Cohort(name=name, values=values, genes=genes, samples=samples, scale="log")
    )
