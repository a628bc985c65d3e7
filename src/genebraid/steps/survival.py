"""Genes and modules against outcome."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY
from typing import TYPE_CHECKING, Annotated, Literal

from genebraid.core.errors import listed
from genebraid.core.options import Option, Seed, as_list
from genebraid.core.stored import FDR, StepResult, stored
from genebraid.steps.common import (
    Categorical,
    Clinical,
    Cohorts,
    Covariates,
    Endpoint,
    EventValues,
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


class Survival(StepResult):
    """Genes and modules against outcome. Every hazard ratio is per standard deviation.

    A number that cannot be estimated is NaN, and `status` says why; otherwise `status` is "ok".

    Attributes
    ----------
    modules
        Pooled over the cohorts of one endpoint, a row per module: `module`, `hr`, `log_hr`, `se`,
        `p`, `fdr`, `cohorts`, `hr_low` and `hr_high` (95%), `patients`, `events`, `i2` (0 to 100),
        `heterogeneity_p`, `random_hr`, `random_log_hr`, `random_se`, `random_p`, `tau2`,
        `endpoints`, `status`, `wald_p`, `ph_p` (of proportional hazards holding in every cohort)
        and `empirical_p` (against random gene sets).
    genes
        The same for each `gene`, without `ph_p` and `empirical_p`.
    modules_by_endpoint, genes_by_endpoint
        If the cohorts have different endpoints: `endpoint`, and the same for each.
    module_fits
        A row per cohort and module, for forest plots: `cohort`, `module`, `hr`, `log_hr`, `se`,
        `p` (the likelihood ratio test's, corrected for a small cohort), `fdr`, `hr_low`,
        `hr_high`, `lr_p` (uncorrected), `wald_p`, `patients`, `events`, `status`, `ph_z` (above 0
        if the hazard ratio rises with time), `ph_p`, `score_genes`, `empirical_p`.
    gene_fits
        By cohort, a row per `gene`, with those columns from `hr` to `status`.
    prognostic
        `cohort`, `module`, `tested` (its genes with a fit), `prognostic` (those with p < 0.05),
        `adverse`, `favourable`, `share`, and `background` (that share among all genes).
    log_rank
        The test of each module's patient groups: `cohort`, `module`, `method` ("nmf" or
        "k-means"), `genes`, `groups`, `stability`, `chi2`, `df`, `p` (which holds for small
        groups), `plain_p` (that of `chi2`), `fdr`, `status`.
    groups
        By cohort, indexed by sample: a column per grouped module, holding 1, 2, ... by rising
        mean expression value of the module.
    curves
        Kaplan-Meier steps: `cohort`, `module`, `group`, `time`, `at_risk`, `events`, `censored`,
        `survival`, `low` and `high` (95%). A group has a row for each time at which one of its
        patients leaves; `at_risk` is from just before it and `survival` from just after it.
    at_risk
        Numbers at risk at round times: `cohort`, `module`, `group`, `time`, `at_risk`.
    outcomes
        `cohort`, `sample`, `time`, `event`, and `left_out`: the reason, or "" if it was used.
    cohorts
        `cohort`, `status`, `endpoint`, `time_unit`, `time_column`, `event_column`, `covariates`,
        `strata`, `samples`, `patients`, `events`, how many samples each rule concerned, and
        whether it is `pooled` in `modules` and `genes`.
    """

    modules: pd.DataFrame = stored("survival/modules.tsv")
    genes: pd.DataFrame = stored("survival/genes.tsv", rounded=True)
    modules_by_endpoint: pd.DataFrame | None = stored(
        "survival/modules_by_endpoint.tsv", optional=True
    )
    genes_by_endpoint: pd.DataFrame | None = stored(
        "survival/genes_by_endpoint.tsv", optional=True, rounded=True
    )
    module_fits: pd.DataFrame = stored("survival/modules_by_cohort.tsv")
    gene_fits: Mapping[str, pd.DataFrame] = stored("survival/genes/{key}.tsv", rounded=True)
    prognostic: pd.DataFrame = stored("survival/prognostic.tsv")
    log_rank: pd.DataFrame = stored("survival/log_rank.tsv")
    groups: Mapping[str, pd.DataFrame] = stored("survival/groups/{key}.tsv")
    curves: pd.DataFrame = stored("survival/curves.tsv", rounded=True, but=("time",))
    at_risk: pd.DataFrame = stored("survival/at_risk.tsv")
    outcomes: pd.DataFrame = stored("survival/outcomes.tsv")
    cohorts: pd.DataFrame = stored("survival/cohorts.tsv")

    @property
    def pooled(self) -> pd.DataFrame:
        """The rows of `cohorts` that `modules` and `genes` rest on."""
        return self.cohorts[self.cohorts.get("pooled", self.cohorts["status"] == "ok")]

    def headline(self) -> str:
        used = self.pooled
        outcome = max(used["endpoint"], key=len) if "pooled" in used else ""
        found = self.modules[self.modules["fdr"] < FDR].sort_values("p", kind="stable")
        text = (
            f"{used['patients'].sum():,} patients with {used['events'].sum():,} events in "
            f"{len(used)} cohort{'' if len(used) == 1 else 's'}: {len(found)} of "
            f"{len(self.modules)} modules and {(self.genes['fdr'] < FDR).sum():,} of "
            f"{len(self.genes):,} genes go with {outcome or 'outcome'} at FDR < {FDR}."
        )
        if found.empty:
            return text
        best = found.iloc[0]
        changing = ", which changes with time" if best.get("ph_p", 1) < FDR else ""
        return f"{text} Strongest: {best['module']}, HR {best['hr']:.2f} per SD{changing}."

    def preview(self) -> pd.DataFrame:
        return self.modules.sort_values("p", kind="stable")


class SurvivalTests(Reading, Step[Survival]):
    """Test genes and modules against survival, pooled over cohorts.

    Each z-scored gene and module expression value gets a Cox model per cohort, and cohorts
    of one endpoint are pooled by size. Each module also splits the patients into groups by NMF,
    which are compared by the log-rank test, and gets an empirical p against random gene sets. A
    cohort without outcomes is skipped.

    References
    ----------
    Care, Westhead and Tooze (2019), npj Systems Biology and Applications 5:13.
    Grambsch and Therneau (1994), Biometrika 81:515.
    Venet, Dumont and Detours (2011), PLoS Computational Biology 7:e1002240.
    """

    source: Source
    cohorts: Cohorts
    _: KW_ONLY
    clinical: Clinical = ()
    endpoint: Endpoint = None
    time: Annotated[
        Sequence[str], Option("The follow-up time; a table's first counts.", "COLUMN")
    ] = ()
    start: Annotated[
        Sequence[str], Option("The date at which follow-up begins, if times are dates.", "COLUMN")
    ] = ()
    event: Annotated[Sequence[str], Option("The event; a table's first counts.", "COLUMN")] = ()
    event_value: EventValues = ()
    covariate: Covariates = ()
    categorical: Categorical = ()
    strata: Annotated[
        Sequence[str], Option("Give each level its own baseline hazard.", "COLUMN")
    ] = ()
    repeats: Annotated[
        Literal["primary", "drop"],
        Option("Of a patient's several samples keep the primary tumour, or drop them all."),
    ] = "primary"
    restarts: Annotated[
        int, Option("NMF restarts for each number of groups.", ge=2, le=1000, role="effort")
    ] = 20
    random_sets: Annotated[
        int, Option("Random gene sets for the empirical p.", ge=0, le=100_000, role="effort")
    ] = 1000
    name: Name = None
    seed: Seed = 0
    threads: Threads = None

    counts_patients = True

    @property
    def covariates(self) -> list[str]:
        return list(dict.fromkeys([*self.covariate, *self.categorical]))

    def compute(self, job: Job) -> Survival:
        from genebraid.methods.patients.endpoints import shared_endpoint
        from genebraid.methods.patients.follow_up import Design
        from genebraid.methods.patients.survival import Effort, analyse_survival
        from genebraid.prepare.outcomes import OutcomeChoice

        design = Design(
            outcome=OutcomeChoice(
                endpoint=self.endpoint,
                time=self.time,
                start=self.start,
                event=self.event,
                event_values=[str(value) for value in as_list(self.event_value)],
            ),
            covariates=self.covariates,
            categorical=self.categorical,
            strata=self.strata,
            repeats=self.repeats,
        )
        effort = Effort(restarts=self.restarts, random_sets=self.random_sets, seed=self.seed)
        cohorts = job.prepared_cohorts()
        asked = {}
        if self.endpoint is None and len(job.cohorts) > 1:
            asked = shared_endpoint({own.name: own.table for own in job.cohorts}, design.outcome)
        tested = analyse_survival(job.modules, cohorts, design, effort, self.threads, asked)
        return Survival(**tested)

    def sentences(self, result: Survival) -> Iterator[str]:
        used = result.cohorts[result.cohorts["status"] == "ok"]
        ends = used[["cohort", "endpoint"]].to_numpy()
        cohorts = listed(f"{name} ({end})" if end else name for name, end in ends)
        strata = f", stratified by {listed(self.strata)}" if self.strata else ""
        yield (
            "Cox models with Efron's treatment of ties were fitted to each standardised gene and "
            f"MEV in {cohorts}{self.among}{adjusted(self.covariates)}{strata}: "
            f"{used['patients'].sum():,} patients with {used['events'].sum():,} events."
        )
        if "ph_p" in result.modules:  # results of format 1 have Wald's p, and no such test
            yield (
                "P-values are those of the likelihood ratio test with a Bartlett correction. "
                "Proportional hazards were tested for each module on Schoenfeld's residuals "
                "(Grambsch and Therneau 1994)."
            )
        if len(result.pooled) > 1:
            yield (
                f"The log hazard ratios of {listed(result.pooled['cohort'])} were pooled with "
                "weights proportional to cohort size."
            )
        if self.random_sets:
            yield (
                f"Each module was also compared with {self.random_sets:,} random gene sets of "
                "matched size (Venet et al. 2011)."
            )
        if len(result.curves):
            tempered = ", corrected for small groups" if "plain_p" in result.log_rank else ""
            yield (
                "Patients were grouped by non-negative matrix factorisation of each module's genes "
                f"({self.restarts} restarts; 2 to 5 groups, chosen by stability and never by "
                "outcome), and the groups were compared by the log-rank test"
                f"{tempered}."
            )


survival = declare(
    "survival",
    SurvivalTests,
    example="out BRCA.tsv.gz --clinical BRCA.clinical.tsv --covariate age",
    attribute="survival",
    kept="per question",
    in_study="always",
)
