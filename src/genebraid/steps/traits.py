"""Modules against clinical columns."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY
from typing import TYPE_CHECKING, Annotated

from genebraid.core.errors import counted, listed
from genebraid.core.options import Option
from genebraid.core.stored import StepResult, stored
from genebraid.steps.common import (
    Categorical,
    Clinical,
    Cohorts,
    Covariates,
    Name,
    Reading,
    Source,
    Threads,
    adjusted,
)
from genebraid.steps.declaration import Step, declare

if TYPE_CHECKING:
    import pandas as pd

    from genebraid.steps.job import Job


class Traits(StepResult):
    """How each module goes with each clinical column.

    Attributes
    ----------
    table
        Pooled over cohorts, strongest first: `module`, `trait`, `level`, `rho`, `z`, `p`, `fdr`
        (over the table), `i2`, `cohorts`, `samples`. `level` is "" for a numeric trait, a level
        for its test against the other samples, or "(all)" for the test of any difference between
        three or more levels, which has no `rho` or `z`.
    by_cohort
        `cohort`, `module`, `trait`, `level`, `rho`, `z`, `p`, `fdr` (within the cohort),
        `explained` (the share of the ranked MEV's variance), `samples`, `in_level`, `test`
        ("ranks", or "moderated" for pairs and under 10 samples), `eigengene_r` (Pearson's
        correlation of the eigengene with the trait) and `gs_kme_r` (that of its genes' absolute
        significance with their absolute kME).
    genes
        By cohort: `gene`, `module`, `kme`, and the gene's significance for each trait, which is
        Pearson's correlation with it: `gs_<trait>`, or `gs_<trait>=<level>`.
    columns
        `cohort`, `trait`, `kind` ("numeric", "categorical" or ""), `samples`, `missing`, and
        `status`: "tested", or why not.
    covariates
        The columns that were held constant.
    """

    table: pd.DataFrame = stored("traits.tsv")
    by_cohort: pd.DataFrame = stored("traits/by_cohort.tsv", rounded=True)
    columns: pd.DataFrame = stored("traits/columns.tsv")
    genes: Mapping[str, pd.DataFrame] = stored("traits/genes/{key}.tsv")
    covariates: list[str]

    def headline(self) -> str:
        found = self.table[self.table["fdr"] < 0.05]
        modules = "1 module goes" if (n := found["module"].nunique()) == 1 else f"{n} modules go"
        return (
            f"{modules} with {found['trait'].nunique()} of "
            f"{self.table['trait'].nunique()} traits at FDR < 0.05."
        )


class TraitTests(Reading, Step[Traits]):
    """Test modules against clinical columns, pooled over cohorts.

    Paired samples, and experiments of under 10 samples, get a moderated gene set test.

    References
    ----------
    Wu, Lim, Vaillant, Asselin-Labat, Visvader and Smyth (2010), Bioinformatics 26:2176.
    Langfelder and Horvath (2008), BMC Bioinformatics 9:559.
    """

    source: Source
    cohorts: Cohorts
    _: KW_ONLY
    clinical: Clinical = ()
    trait: Annotated[
        Sequence[str],
        Option("A column to test.", "COLUMN", unset="all but identifiers and follow-up"),
    ] = ()
    covariate: Covariates = ()
    categorical: Categorical = ()
    paired: Annotated[
        str | None, Option("Compare the samples of each patient, animal or cell line.", "COLUMN")
    ] = None
    all_samples: Annotated[bool, Option("Keep normal tissue, and every sample of a patient.")] = (
        False
    )
    name: Name = None
    threads: Threads = None

    counts_patients = True

    @property
    def every_tissue(self) -> bool:
        return self.all_samples or bool(self.paired)

    @property
    def compared(self) -> Sequence[str]:
        # Other traits are still asked of the selected samples.
        return self.trait if len(self.trait) == 1 else ()

    @property
    def tested(self) -> Sequence[str]:
        return self.trait

    def compute(self, job: Job) -> Traits:
        from genebraid.methods.patients.traits import Question, associate_traits

        question = Question(
            traits=self.trait,
            covariates=self.covariate,
            categorical=self.categorical,
            paired=self.paired,
            all_samples=self.all_samples,
            recentre=job.cohort.options["normalize"] != "none",
        )
        cohorts = job.prepared_cohorts()
        return Traits(**associate_traits(job.modules, cohorts, question))

    def sentences(self, result: Traits) -> Iterator[str]:
        traits = counted(result.table["trait"].nunique(), "clinical trait")
        tests = result.by_cohort.reindex(columns=["cohort", "test"])
        moderated = tests.loc[tests["test"] == "moderated", "cohort"].unique()
        held, cohorts = adjusted(result.covariates), tests["cohort"].unique()
        if ranked := [name for name in cohorts if name not in moderated]:
            yield (
                f"MEVs were tested against {traits} by rank tests in {listed(ranked)}"
                f"{self.among}{held}."
            )
        if len(moderated):
            pairs = f", within each {self.paired}" if self.paired else ""
            yield (
                f"In {listed(moderated)}{self.among}, each module was tested against {traits}"
                f"{pairs}{held}, by a t test on the sum of its genes scaled by moderated standard "
                "deviations, which allows for correlation between genes (the limit of the "
                "rotation test of Wu, Lim et al. 2010, as in limma's fry)."
            )
        if len(cohorts) > 1:
            yield "These tests were pooled over cohorts, weighted by size."
        if result.genes:
            yield (
                "Gene significance and eigengene-trait relations are Pearson's correlations with "
                "the trait (Langfelder and Horvath 2008)."
            )


traits = declare(
    "traits",
    TraitTests,
    example="out BRCA.tsv.gz --clinical BRCA.clinical.tsv --covariate age",
    attribute="traits",
    kept="per question",
    in_study="always",
)
