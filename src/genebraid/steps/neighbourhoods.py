"""The structure inside modules."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, replace
from typing import TYPE_CHECKING, Annotated

import genebraid
from genebraid.core.errors import InputError, counted
from genebraid.core.options import Option
from genebraid.core.stored import StepResult, stored, subfolder
from genebraid.methods.evidence.options import Pruning
from genebraid.methods.pgcna.recipes import Clustering
from genebraid.runtime.console import note
from genebraid.steps.common import (
    Reading,
    Source,
    Threads,
)
from genebraid.steps.declaration import Step, declare
from genebraid.steps.pgcna import read_profiles, recipe_of

if TYPE_CHECKING:
    import pandas as pd

    from genebraid.core.modules import Modules
    from genebraid.steps.cohort_source import CohortSource
    from genebraid.steps.job import Job


class Neighbourhoods(StepResult):
    """The subnetworks of modules, clustered again.

    Attributes
    ----------
    modules
        The neighbourhoods, as modules that every step takes. Their `summary` has a `parent`
        column: "M3", or "M2+M9" for modules that were taken together.
    table
        `gene`, `module` (the gene's own module), `neighbourhood` and `weight`.
    """

    modules: Modules = subfolder("neighbourhoods")
    table: pd.DataFrame = stored("neighbourhoods.tsv")

    def headline(self) -> str:
        parents = self.table["module"].nunique()
        inside = "1 module" if parents == 1 else f"{parents} modules"
        failed = 0 if self.modules.rejected is None else len(self.modules.rejected)
        more = f"; {counted(failed, 'candidate')} failed" if failed else ""
        return f"{counted(len(self.modules.names), 'neighbourhood')} in {inside}{more}."

    def preview(self) -> pd.DataFrame:
        return self.modules.summary


class FindNeighbourhoods(Clustering, Pruning, Reading, Step[Neighbourhoods]):
    """Find the finer structure inside modules.

    The network inside each module is clustered again, by default as the whole network was. A
    neighbourhood is judged as a module is, on what its genes share beyond their module. They are
    kept in the subfolder `neighbourhoods`, which every command takes.

    References
    ----------
    Care, Westhead and Tooze (2019), npj Systems Biology and Applications 5:13.
    """

    source: Source
    cohorts: Annotated[
        "genebraid.typing.Cohorts",
        Option(
            "Build each module's network from these. Modules that have no network need them.",
            "COHORT",
            files="several",
            argument=True,
        ),
    ] = ()
    _: KW_ONLY
    module: Annotated[
        Sequence[str], Option("A module; several are taken together.", "NAME", unset="each alone")
    ] = ()
    separately: Annotated[bool, Option("Take each --module on its own.")] = False
    name: Annotated[str | None, Option("Immune gives Immune.n1, Immune.n2, ...", "NAME")] = None
    threads: Threads = None

    def run(self, job: Job) -> Neighbourhoods:
        if "prune" not in job.given:
            job = job.having(prune=recipe_of(job).prune)
        kept: Neighbourhoods = job.inheriting(Clustering.fields()).keep()
        return kept

    def compute(self, job: Job) -> Neighbourhoods:
        from genebraid.methods.pgcna import neighbourhoods as method

        modules = job.modules
        groups = method.module_groups(modules, self.module, self.separately, self.name)
        if not job.cohorts and modules.network is None:
            raise InputError(
                f"These modules are from {modules.method}, and have no network. Give the cohorts "
                "to build one from: genebraid neighbourhoods DIR COHORT..."
            )
        own = self.values(Clustering) | self.values(Pruning)
        recipe = recipe_of(job, **own, keep_variant=1, min_cohorts=1, keep_weak=True)
        sources = job.cohorts or _own_cohorts(job)
        ranks = read_profiles(sources, replace(recipe, correlation="spearman"), self.threads)
        if modules.network is not None and not job.cohorts:
            among = method.parts_of(modules.network)
        else:
            from genebraid.methods.patients.directions import directed

            is_ranks = recipe.correlation == "spearman"
            profiles = ranks if is_ranks else read_profiles(sources, recipe, self.threads)
            modules = directed(modules, map(method.as_cohort, profiles))
            among = method.network_builder(profiles, modules, recipe)
        return Neighbourhoods(
            **method.find_neighbourhoods(modules, groups, among, ranks, recipe, self.threads)
        )

    def sentences(self, result: Neighbourhoods) -> Iterator[str]:
        yield f"Neighbourhoods were found by clustering each subnetwork {self.clustering}."
        if self.prune and result.modules.rejected is not None:
            yield "They were refined and tested as modules are, beyond their module's score."


def _own_cohorts(job: Job) -> list[CohortSource]:
    """Those in which the modules were found, or none if they are no longer at hand."""
    with suppress(InputError):
        if own := job.origin.cohorts():
            return job.having(cohorts=own).cohorts
    note(
        "The modules' cohorts are not at hand, so these neighbourhoods are untested, and may be "
        "chance. Give the cohorts to test them."
    )
    return []


neighbourhoods = declare(
    "neighbourhoods",
    FindNeighbourhoods,
    example="out --module M5 --module M19 --name Immune",
    attribute="neighbourhoods",
    in_study="always",
    cohorts="discovery",
)
