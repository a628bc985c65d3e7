"""How each module shows in each sample."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import KW_ONLY
from typing import TYPE_CHECKING, Annotated, Any, Union

import genebraid
from genebraid.core.errors import DamagedError, InputError
from genebraid.core.options import Option
from genebraid.core.stored import StepResult, stored
from genebraid.steps.common import (
    Cohorts,
    Name,
    Reading,
    Source,
    Threads,
)
from genebraid.steps.declaration import Step, declare

if TYPE_CHECKING:
    import anndata
    import pandas as pd

    from genebraid.core.cohort import Scale
    from genebraid.io.folder import ResultFolder
    from genebraid.steps.job import Job

_PREFIX = "score/"


class CohortScores(StepResult):
    """How the modules show in each sample of one cohort.

    Attributes
    ----------
    mevs
        Samples x modules. A module with too few measured genes is NaN.
    found
        `module`, `size`, `found` (its genes that are measured here), `used` (those in the MEV),
        `top_found` (the share of its own top 25 that is measured) and `variance_explained` (by
        the eigengene).
    genes
        `module`, `gene` and `weight` of each z-score in an MEV.
    eigengenes
        Samples x modules: the first principal component of all the module's genes.
    kme
        `gene`, `module`, and `kme`, the gene's correlation with its own module's eigengene; then
        `kme_<module>` for every module.
    reference
        Indexed by gene: `mean` and `sd`, against which new samples can be scored, and the
        cohort's totals, depth and quantiles, to which they are brought first.
    fit
        Indexed by sample, over all genes: `offset` (the median z-score), `distance` (the median
        absolute z-score), `likeness` (the correlation with the reference's means), and `scored`.
    clinical
        The samples' table, if there is one.
    adjusted
        Samples x the columns of the design whose effect was removed, if any.
    scale, normalize
        The scale on which the cohort was read, and how it was normalised.
    against
        The cohort that served as the reference, or "". Samples scored against a reference have
        no eigengenes, kME or reference of their own.
    """

    mevs: pd.DataFrame = stored("scores/{part}.tsv")
    found: pd.DataFrame = stored("scores/found/{part}.tsv")
    genes: pd.DataFrame = stored("scores/genes/{part}.tsv")
    eigengenes: pd.DataFrame | None = stored(
        "scores/eigengenes/{part}.tsv", optional=True, rounded=True
    )
    kme: pd.DataFrame | None = stored("scores/kme/{part}.tsv", optional=True)
    reference: pd.DataFrame | None = stored("scores/reference/{part}.tsv", optional=True)
    fit: pd.DataFrame = stored("scores/fit/{part}.tsv")
    adjusted: pd.DataFrame | None = stored("scores/adjusted/{part}.tsv", optional=True)
    clinical: pd.DataFrame | None = stored("scores/clinical/{part}.tsv", optional=True)
    cohort: str
    scale: Scale
    normalize: str
    against: str = ""

    def headline(self) -> str:
        scored = self.mevs.notna()
        against = f" against {self.against}" if self.against else ""
        return (
            f"{self.cohort}: scored {scored.any().sum()} of {scored.shape[1]} modules in "
            f"{scored.any(axis=1).sum():,} of {len(scored):,} samples{against}; "
            f"{self.found['found'].sum():,} of {self.found['size'].sum():,} module members found."
        )


class ModuleCorrelation(StepResult):
    """Modules x modules: the median over `cohorts` of the MEVs' Spearman correlation.

    Attributes
    ----------
    table
        It is 0 where the median p is above 0.05, and NaN where no cohort scores both modules.
    """

    table: pd.DataFrame = stored("module_correlation.tsv")
    cohorts: list[str]

    def headline(self) -> str:
        return f"Modules were correlated in {', '.join(self.cohorts) or 'no cohort'}."


class Scores(StepResult):
    """Every scored cohort. Indexing by a cohort's name gives its MEVs.

    Attributes
    ----------
    cohorts
        By name, the `CohortScores` of each.
    correlation
        The table of `ModuleCorrelation`.
    """

    cohorts: Mapping[str, CohortScores]
    correlation: pd.DataFrame | None

    @property
    def mevs(self) -> dict[str, pd.DataFrame]:
        """Each cohort's samples x modules MEVs."""
        return {name: scores.mevs for name, scores in self.cohorts.items()}

    def to_anndata(self) -> anndata.AnnData:
        """Samples x modules MEVs, with each sample's `cohort`. It needs the anndata package."""
        import pandas as pd

        from genebraid.core.cohort import as_anndata

        table = pd.concat(self.mevs, names=["cohort", "sample"])
        obs = table.index.to_frame()
        names = obs["sample"] if obs["sample"].is_unique else obs["cohort"] + "/" + obs["sample"]
        return as_anndata(table, obs.set_axis(names.to_list()))

    def __getitem__(self, cohort: str) -> pd.DataFrame:
        return self.cohorts[cohort].mevs

    def __iter__(self) -> Iterator[str]:
        return iter(self.cohorts)

    def headline(self) -> str:
        return f"Modules are scored in {', '.join(self.cohorts)}."

    def preview(self) -> pd.DataFrame | None:
        return next(iter(self.mevs.values()), None)


class Score(Reading, Step[Scores]):
    """Score each module in each sample: MEVs, eigengenes and kME.

    A result folder keeps the cohorts that were scored before. The result holds the cohorts of
    this call, and the modules' correlation over all cohorts in the folder.

    References
    ----------
    Care, Westhead and Tooze (2019), npj Systems Biology and Applications 5:13.
    """

    source: Source
    cohorts: Cohorts
    _: KW_ONLY
    reference: Annotated[
        Union[str, "genebraid.typing.Reference", None],
        Option(
            "Score each sample by itself, against this cohort, which was scored before.", "NAME"
        ),
    ] = None
    name: Name = None
    threads: Threads = None

    @property
    def every_tissue(self) -> bool:
        return self.reference is not None

    def run(self, job: Job) -> Scores:
        if (against := self._against(job)) is not None:
            if self.normalize not in ("auto", against.normalize):
                raise InputError(
                    f"The reference was scored with --normalize {against.normalize}, and new "
                    "samples must follow it. Leave --normalize out."
                )
            if self.adjust:
                raise InputError(
                    "--reference scores each sample by itself, and --adjust needs the others of "
                    "its batch. Leave out one of them."
                )
            # It is an input and no parent, so that rescoring it costs no patient's scores.
            job = job.having(reference=against, normalize=against.normalize, adjust=[])
        scored = job.keep()
        return Scores(cohorts=scored, correlation=_correlation(job, scored).table)

    def compute(self, job: Job) -> CohortScores:
        from genebraid.methods.patients.cohort_scores import score_cohort
        from genebraid.methods.patients.reference import score_against

        against = self._against(job)
        cohort = job.cohort.read(None if against is None else against.scale)
        # Scoring a cohort again replaces its scores, but other samples under its name must not.
        with suppress(DamagedError):
            if (earlier := _kept(job, cohort.name)) is not None and (
                not earlier.mevs.index.isin(cohort.samples).any()
                or (against and not earlier.against)
            ):
                raise InputError(
                    f"{self.source} already holds other scores under the name {cohort.name}, which "
                    "these would replace. Give these a name of their own with --name."
                )
        if against is None:
            found = score_cohort(job.modules, *job.cohort.prepared_with_target(cohort))
            found |= {"scale": cohort.scale, "normalize": job.cohort.options["normalize"]}
        else:
            found = score_against(job.modules, cohort, against)
        return CohortScores(**found, clinical=cohort.clinical)

    @staticmethod
    def loaded(found: Any, folder: ResultFolder) -> Scores | None:
        correlation = folder.read("module_correlation", ModuleCorrelation)
        table = None if correlation is None else correlation.table
        return Scores(cohorts=found, correlation=table) if found else None

    def _against(self, job: Job) -> CohortScores | None:
        if isinstance(self.reference, Scores):
            if len(self.reference.cohorts) != 1:
                raise InputError("The reference is one cohort: give `scores.cohorts[name]`.")
            return next(iter(self.reference.cohorts.values()))
        if not isinstance(self.reference, str):
            return self.reference
        if (kept := _kept(job, self.reference)) is None:
            raise InputError(
                f"--reference {self.reference}: no cohort of that name has been scored (scored: "
                f"{', '.join(job.records()) or 'none'}). Run `genebraid score` on the reference "
                "cohort first, then give its name."
            )
        return kept


def _kept(job: Job, cohort: str) -> CohortScores | None:
    return None if job.folder is None else job.folder.read(_PREFIX + cohort, CohortScores)


def _correlation(job: Job, scored: Mapping[str, CohortScores]) -> ModuleCorrelation:
    from genebraid.io.folder import Work
    from genebraid.steps.origin import data_of

    records = job.records()

    def compute() -> ModuleCorrelation:
        from genebraid.methods.patients.cohort_scores import correlate_modules

        every = filter(None, (scored.get(name) or _kept(job, name) for name in records or scored))
        data = {name: data_of(record["inputs"]) for name, record in records.items()}
        # Scores of samples that other scores of the same data include must not count twice.
        kept: list[CohortScores] = []
        for own in sorted(every, key=lambda own: (-len(own.mevs), own.cohort)):
            alike = (one for one in kept if data and data[one.cohort] == data[own.cohort])
            if not own.against and not any(own.mevs.index.isin(o.mevs.index).all() for o in alike):
                kept.append(own)
        table = correlate_modules(
            job.modules.names, [(own.mevs, own.genes, own.adjusted) for own in kept]
        )
        return ModuleCorrelation(table=table, cohorts=sorted(own.cohort for own in kept))

    work = Work("module_correlation", parents=("modules", *(_PREFIX + name for name in records)))
    return compute() if job.folder is None else job.folder.run(work, ModuleCorrelation, compute)


score = declare(
    "score",
    Score,
    example="out cohorts/*.tsv.gz",
    attribute="scores",
    kept="per cohort",
    in_study="always",
)
