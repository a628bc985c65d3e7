"""Whether modules hold together differently in two conditions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY
from typing import TYPE_CHECKING, Annotated

from genebraid.core.errors import listed
from genebraid.core.options import Option, Seed
from genebraid.core.stored import FDR, StepResult, stored
from genebraid.steps.common import Cohorts, Name, Reading, Source, Threads
from genebraid.steps.declaration import Step, declare

if TYPE_CHECKING:
    import pandas as pd

    from genebraid.core.cohort import Cohort
    from genebraid.steps.cohort_source import CohortSource
    from genebraid.steps.job import Job


class Rewiring(StepResult):
    """The change in each module's coherence, the mean Spearman correlation of its genes.

    Attributes
    ----------
    modules
        Pooled over cohorts: `module`, `coherence_reference`, `coherence_level`, `change` (level
        less reference), `optimism` (the change that finding the modules in one group's samples may
        explain), `cohorts`, and `z`, `p` and `fdr` of the change beyond that.
    by_cohort
        The same for each cohort.
    genes
        The same for each `gene`'s mean correlation with the rest of its `module`, strongest first.
    level, reference
        The two groups.
    """

    modules: pd.DataFrame = stored("rewiring/modules.tsv")
    by_cohort: Mapping[str, pd.DataFrame] = stored("rewiring/{key}/modules.tsv")
    genes: pd.DataFrame = stored("rewiring/genes.tsv")
    level: str
    reference: str

    def headline(self) -> str:
        change = self.modules.loc[self.modules["fdr"] < FDR, "change"]
        return (
            f"Of {self.modules['p'].count()} modules, {(change > 0).sum()} are tighter and "
            f"{(change < 0).sum()} looser in {self.level} than in {self.reference} (FDR < {FDR})."
        )


class Rewire(Reading, Step[Rewiring]):
    """Test whether the modules hold together differently in two groups.

    Genes are ranked within each group, so a shift of mean or variance alone changes nothing. p
    comes from permuting the groups' labels.
    """

    source: Source
    cohorts: Cohorts
    _: KW_ONLY
    reference: Annotated[str, Option("The group to compare with, such as normal.", "LEVEL")]
    group: Annotated[str, Option("Where the groups are.", "COLUMN")] = "group"
    level: Annotated[str | None, Option("The group to test, if there are over two.", "LEVEL")] = (
        None
    )
    paired: Annotated[str | None, Option("Permute within this, such as patient.", "COLUMN")] = None
    found_in: Annotated[
        str | None,
        Option("The group in whose samples imported modules were found, if any.", "LEVEL"),
    ] = None
    permutations: Annotated[
        int, Option("Of the groups' labels.", ge=100, le=20_000, role="effort")
    ] = 1000
    name: Name = None
    seed: Seed = 0
    threads: Threads = None

    @property
    def compared(self) -> list[str]:
        return [self.group]

    def compute(self, job: Job) -> Rewiring:
        import pandas as pd

        from genebraid.methods.differential.contrast import complete_pairs, two_groups
        from genebraid.methods.patients.rewiring import Groups, cohort_changes, rewiring_tables
        from genebraid.prepare.covariates import clinical_columns
        from genebraid.prepare.one_per_patient import patients_of

        changes, levels = {}, {}
        for source in job.cohorts:
            cohort = source.prepared()
            known = (
                pd.DataFrame(index=cohort.samples) if cohort.clinical is None else cohort.clinical
            )
            group, *paired = (
                clinical_columns(known, [name], cohort.name).iloc[:, 0]
                for name in filter(None, [self.group, self.paired])
            )
            in_level, level, reference = two_groups(cohort.name, group, self.reference, self.level)
            patients = (
                complete_pairs(cohort.name, in_level, *paired)
                if paired
                else patients_of(known.loc[in_level.index])
            )
            # Further samples of a patient in one group are no further evidence.
            patients = patients[~patients.to_frame("patient").assign(group=in_level).duplicated()]
            groups = Groups(
                in_level=in_level[patients.index],
                pairs=patients if paired else None,
                influence=self._influence(job, source, cohort, group),
            )
            changes[cohort.name] = cohort_changes(
                job.modules, cohort, groups, self.permutations, self.seed, self.threads
            )
            levels[level.casefold()] = level
        tables = rewiring_tables(job.modules, changes)
        return Rewiring(**tables, level=listed(levels.values()), reference=reference)

    def _influence(
        self, job: Job, source: CohortSource, cohort: Cohort, group: pd.Series
    ) -> pd.Series:
        from genebraid.methods.differential.contrast import two_groups
        from genebraid.steps.discovery_samples import influence

        if self.found_in is not None:
            other = (
                self.level
                if self.found_in.casefold() == self.reference.casefold()
                else self.reference
            )
            elsewhere, _, _ = two_groups(cohort.name, group, self.found_in, other)
            return 1.0 - elsewhere
        return influence(job, source, cohort)

    def sentences(self, result: Rewiring) -> Iterator[str]:
        within = f" within each {self.paired}" if self.paired else ""
        yield (
            "The mean Spearman correlation of each module's genes was compared between "
            f"{result.level} and {result.reference} samples of {listed(result.by_cohort)} by "
            f"{self.permutations:,} permutations of the labels{within}."
        )
        if result.modules["optimism"].any():
            yield (
                "As the modules were found in one group, a higher correlation there counted only "
                "beyond the optimism that choosing their genes again in half of its samples showed."
            )


rewire = declare(
    "rewire",
    Rewire,
    example="out BRCA.tsv.gz --samples samples.tsv --reference normal --paired patient",
    attribute="rewiring",
    kept="per question",
    in_study="on request",
    cohorts="discovery",
)
