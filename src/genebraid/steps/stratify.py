"""Samples clustered on their module scores."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import KW_ONLY
from typing import TYPE_CHECKING, Annotated

from genebraid.core.options import Option
from genebraid.core.stored import StepResult, stored
from genebraid.steps.common import (
    Clinical,
    Cohorts,
    Name,
    Reading,
    Source,
    Threads,
)
from genebraid.steps.declaration import Step, declare

if TYPE_CHECKING:
    import pandas as pd

    from genebraid.steps.job import Job

# Up to this mean silhouette, groups show no real structure (Kaufman and Rousseeuw 1990).
WEAK_SILHOUETTE = 0.25
PATTERN_P = 0.01


class Strata(StepResult):
    """One cohort's samples, clustered on their MEVs.

    Attributes
    ----------
    table
        Indexed by sample, in the dendrogram's order: `stratum` (S1, S2, ... by falling size) and
        `silhouette`.
    mevs
        Samples x modules, each in its dendrogram's order: the heatmap.
    profiles
        Indexed by stratum: `samples`, then each module's mean MEV.
    cuts
        `groups`, mean `silhouette`, `smallest` (group) and `chosen`, for each cut that was tried.
    sample_tree, module_tree
        scipy linkage matrices (`left`, `right`, `height`, `size`). Leaf i is row, or column, i
        of `mevs`.
    clinical
        The samples' clinical columns in the same order, if any were given.
    pattern_p
        The p of the modules' scores being independent of each other. From 0.01 up there is one
        stratum, unless `groups` was given.
    """

    table: pd.DataFrame = stored("strata/{part}.tsv")
    mevs: pd.DataFrame = stored("strata/mevs/{part}.tsv", rounded=True)
    profiles: pd.DataFrame = stored("strata/profiles/{part}.tsv")
    cuts: pd.DataFrame = stored("strata/cuts/{part}.tsv")
    sample_tree: pd.DataFrame = stored("strata/sample_tree/{part}.tsv")
    module_tree: pd.DataFrame = stored("strata/module_tree/{part}.tsv")
    clinical: pd.DataFrame | None = stored("strata/clinical/{part}.tsv", optional=True)
    cohort: str
    pattern_p: float | None = None

    def headline(self) -> str:
        if len(self.profiles) == 1:
            return f"{self.cohort}: no strata, as the scores share no pattern beyond chance."
        sizes = ", ".join(f"{size:,}" for size in self.profiles["samples"])
        width = self.table["silhouette"].mean()
        text = f"{self.cohort}: {len(self.profiles)} strata of {sizes} samples"
        if self.pattern_p is not None and self.pattern_p >= PATTERN_P:
            text += ", though the scores share no pattern beyond chance"
        elif width <= WEAK_SILHOUETTE:
            text += ", which are cuts of a continuum and no distinct groups"
        return f"{text}; mean silhouette {width:.2f}."


class Stratify(Reading, Step[dict[str, Strata]]):
    """Cluster each cohort's samples on their module scores.

    Clinical tables annotate the heatmap, and play no part in clustering.

    References
    ----------
    Care, Westhead and Tooze (2019), npj Systems Biology and Applications 5:13.
    """

    source: Source
    cohorts: Cohorts
    _: KW_ONLY
    groups: Annotated[
        int | None, Option("How many strata.", ge=2, unset="2 to 10, by silhouette")
    ] = None
    name: Name = None
    clinical: Clinical = ()
    threads: Threads = None

    def compute(self, job: Job) -> Strata:
        from genebraid.methods.patients.strata import stratify_samples

        cohort = job.cohort.prepared()
        return Strata(**stratify_samples(job.modules, cohort, self.groups, PATTERN_P))

    def sentences(self, result: Strata) -> Iterator[str]:
        yield "Samples were clustered on their MEVs by Pearson's correlation and average linkage."
        if len(result.profiles) == 1:
            yield f"In {result.cohort} the MEVs were independent, so no strata were formed."


stratify = declare(
    "stratify",
    Stratify,
    example="out BRCA.tsv.gz --clinical BRCA.clinical.tsv",
    attribute="strata",
    kept="per cohort",
    keeps_answers=True,
    in_study="always",
)
