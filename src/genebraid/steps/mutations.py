"""Modules against mutated genes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, replace
from typing import TYPE_CHECKING, Annotated

from genebraid.core.errors import InputError, listed
from genebraid.core.options import Option, as_list
from genebraid.core.stored import StepResult, stored
from genebraid.steps.common import (
    Clinical,
    Maf,
    Name,
    OneCohort,
    Reading,
    Source,
)
from genebraid.steps.declaration import Step, declare

if TYPE_CHECKING:
    import pandas as pd

    from genebraid.steps.job import Job


class Mutations(StepResult):
    """How each module goes with each often mutated gene, in one cohort.

    Attributes
    ----------
    table
        `module`, `gene`, `rho` (Spearman's, of MEV with mutation status), `z`, `p`, `fdr` (over
        the table), `mutated`, `samples`, and with mutation burden held constant `rho_adjusted`,
        `z_adjusted`, `p_adjusted`, `fdr_adjusted`. Strongest first.
    genes
        `gene`, `mutated`, `profiled` and `fraction` of each tested gene or part, commonest first,
        and a part's `region`.
    burden
        `module`, `rho`, `z`, `p`, `fdr`, `samples`: each MEV against mutation burden.
    status
        Samples x tested genes: 1 mutated, 0 not, NaN unknown.
    mevs
        The same samples x modules.
    samples
        Indexed by every sample of the cohort: `status` ("tested", or why not) and `burden`.
    clinical
        The tested samples' clinical columns, if any were given.
    rankings
        `ranked` for each module that was asked for.
    """

    table: pd.DataFrame = stored("mutations/{part}.tsv")
    genes: pd.DataFrame = stored("mutations/genes/{part}.tsv")
    burden: pd.DataFrame = stored("mutations/burden/{part}.tsv")
    status: pd.DataFrame = stored("mutations/status/{part}.tsv")
    mevs: pd.DataFrame = stored("mutations/mevs/{part}.tsv", rounded=True)
    samples: pd.DataFrame = stored("mutations/samples/{part}.tsv")
    clinical: pd.DataFrame | None = stored("mutations/clinical/{part}.tsv", optional=True)
    rankings: Mapping[str, pd.DataFrame] = stored("mutations/ranked/{part}/{key}.tsv")
    cohort: str

    def ranked(self, module: str) -> pd.DataFrame:
        """Samples by falling `mev` of `module`, with their `burden` and each gene's status."""
        if module not in self.mevs:
            known = ", ".join(self.mevs.columns)
            raise InputError(f"No module is named {module!r}. Choose from {known}.")
        mev = self.mevs[module].dropna().sort_values(ascending=False, kind="stable")
        return mev.to_frame("mev").join(self.samples["burden"]).join(self.status)

    def headline(self) -> str:
        found, kept = ((self.table[column] < 0.05).sum() for column in ("fdr", "fdr_adjusted"))
        adjusted = (
            f", and {kept:,} with mutation burden held constant"
            if self.is_adjusted
            else "; with mutation burden held constant: not computed"
        )
        return (
            f"{self.cohort}: {len(self.genes):,} genes tested in {len(self.status):,} of "
            f"{len(self.samples):,} samples; {found:,} module-gene pairs at FDR < 0.05{adjusted}."
        )

    @property
    def is_adjusted(self) -> bool:
        """Whether mutation burden was known, and could be held constant."""
        return bool(self.table["fdr_adjusted"].notna().any())


class MutationTests(Reading, Step[Mutations]):
    """Test modules against often mutated genes.

    A sample that is absent from the calls is unknown, not wild type.

    References
    ----------
    Care, Westhead and Tooze (2019), npj Systems Biology and Applications 5:13.
    """

    source: Source
    cohort: OneCohort
    _: KW_ONLY
    maf: Maf
    min_frequency: Annotated[
        float, Option("Test the genes that are mutated in this share of samples.", ge=0, le=1)
    ] = 0.05
    gene: Annotated[Sequence[str], Option("Test this gene too.", "SYMBOL")] = ()
    split: Annotated[
        Sequence[str],
        Option(
            "Also test a gene in parts, cut in the genome (GATA3:8111000,8115000) or in the "
            "protein (GATA3:p.350).",
            "GENE:CUTS",
        ),
    ] = ()
    burden: Annotated[
        str | None, Option("A clinical column of mutation burden.", "COLUMN", unset="counted")
    ] = None
    rank_by: Annotated[
        Sequence[str],
        Option("List the samples by this module's score, with their mutations.", "MODULE"),
    ] = ()
    name: Name = None
    clinical: Clinical = ()

    def run(self, job: Job) -> Mutations:
        only: Mutations = job.keep().popitem()[1]
        return only

    def compute(self, job: Job) -> Mutations:
        from genebraid.methods.patients.mutations import Split, associate_mutations
        from genebraid.steps.own_calls import own_calls

        splits, cohort = [Split.parse(text) for text in self.split], job.cohort.prepared()
        tables = associate_mutations(
            job.modules,
            cohort,
            own_calls(job, cohort, as_list(self.maf)),
            min_frequency=self.min_frequency,
            genes=self.gene,
            splits=splits,
            burden_column=self.burden,
        )
        found = Mutations(**tables)
        return replace(found, rankings={module: found.ranked(module) for module in self.rank_by})

    def sentences(self, result: Mutations) -> Iterator[str]:
        both = ", with and without adjustment for mutation burden" * result.is_adjusted
        named = f", and for {listed(self.gene)}" if self.gene else ""
        yield (
            f"In {result.cohort} ({len(result.status):,} profiled samples{self.among}), MEVs were "
            "tested against mutation status by Spearman's correlation"
            f"{both}, for genes mutated in at least "
            f"{100 * self.min_frequency:g}% of samples{named}."
        )


mutations = declare(
    "mutations",
    MutationTests,
    example="out BRCA.tsv.gz --maf BRCA.maf.gz",
    attribute="mutations",
    kept="per cohort",
    keeps_answers=True,
    in_study="always",
)
