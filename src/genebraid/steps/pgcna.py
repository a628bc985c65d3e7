"""`modules` by PGCNA: cohorts to profiles, profiles to a network, the network to modules."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, replace
from functools import partial
from operator import call
from typing import TYPE_CHECKING, Any

from genebraid.core.errors import counted, listed
from genebraid.methods.pgcna.recipes import (
    Recipe,
)
from genebraid.runtime.console import note
from genebraid.runtime.resources import usable_cores, usable_memory
from genebraid.steps.common import (
    Collections,
    Memory,
    Scheduler,
    Threads,
)

if TYPE_CHECKING:
    import pandas as pd

    from genebraid.core.cohort import Cohort
    from genebraid.core.modules import Modules
    from genebraid.methods.pgcna.profiles import Profiles
    from genebraid.steps.cohort_source import CohortSource
    from genebraid.steps.job import Job


class Pgcna(Recipe):
    _: KW_ONLY
    gene_sets: Collections = ()
    threads: Threads = None
    memory: Memory = None
    scheduler: Scheduler = None

    def settle(self, job: Job) -> tuple[Job, tuple[str, ...]]:
        """The job with the options that depend on others, and the steps that it reads."""
        if self.recipe == "paper" and "normalize" not in job.given:
            job = job.having(normalize="quantile")
        return job.having(min_cohorts=self.required_cohorts(len(job.cohorts))), ()

    def by_pgcna(self, job: Job) -> Modules:
        import pandas as pd

        from genebraid.core.modules import Modules
        from genebraid.methods.annotate.sces import sces_of_clusterings
        from genebraid.methods.batches import Layout, explained_by_columns
        from genebraid.methods.evidence.weak_genes import left_out, without
        from genebraid.methods.pgcna.communities import best_clusterings
        from genebraid.methods.pgcna.discovery import Views, propose
        from genebraid.methods.pgcna.memory import MemoryPlan
        from genebraid.methods.pgcna.profiles import Scratch, unusable_genes
        from genebraid.methods.pgcna.stability import module_fields
        from genebraid.prepare.gene_statistics import expression_summary, gene_statistics
        from genebraid.prepare.qc import cohort_table_row
        from genebraid.runtime.parallel import in_threads, thread_map
        from genebraid.runtime.workers import open_workers

        cores, limit = usable_cores(self.threads), usable_memory(self.memory)
        shapes = list(in_threads(lambda source: source.estimated_shape(), job.cohorts, cores))
        plan = MemoryPlan.make(shapes, Views.bytes_per_value(self), cores, limit)
        sets = job.gene_sets(None) if self.gene_sets else None

        def take(task: tuple[CohortSource, bool]) -> tuple[Any, ...]:
            """All that is kept of a cohort once it has been read."""
            source, in_memory = task
            cohort, weak = screened(read := source.read(), source, self)
            descriptions: list[Callable[[], Any]] = [
                partial(Layout.of, read, cohort),
                partial(expression_summary, cohort),
            ]
            layout, expression = in_threads(call, descriptions, plan.readers)
            description = cohort_table_row(cohort)
            del read, descriptions
            cohort = without(cohort, weak)
            views = Views.of(cohort, self, plan.readers)
            description["history"] = " ".join(cohort.history)
            kept = views if in_memory else views.on_disk(scratch)
            return kept, expression, description, layout, weak, unusable_genes(cohort), cohort.genes

        with (
            open_workers(cores, self.scheduler) as workers,
            Scratch(None if job.folder is None else job.folder.scratch) as scratch,
        ):
            tasks = list(zip(job.cohorts, plan.in_memory, strict=True))
            views, expression, descriptions, layouts, weak, unusable, strong = zip(
                *thread_map(take, tasks, plan.readers, "Reading cohorts"), strict=True
            )
            network, proposal = propose(
                views, self, workers, plan.resamplers, plan.spare_bytes, job.checkpoint
            )
            genes, sces = network.genes, None
            clusterings = best_clusterings(
                proposal.graph, self.algorithm, self.runs, proposal.resolution, self.seed, workers
            )
            if sets is not None:
                note(
                    f"The modules are the best of {len(clusterings.runs)} runs by SCES, so their "
                    "enrichment in the same gene sets is optimistic."
                )
                sces = sces_of_clusterings(clusterings.labels, genes, sets, cores)
            chosen = 0 if sces is None else int(sces.argmax())
            reasons = {
                "too few cohorts": [own.shown.genes[own.shown.variant] for own in views],
                "weakly expressed": weak,
                "constant or missing": unusable,
                "low variance": strong,
            }
            findings = proposal.findings(clusterings.labels[chosen], self.prune)
            return Modules.assemble(
                **module_fields(network, clusterings, chosen, findings, sces),
                gene_statistics=gene_statistics(expression, genes),
                cohorts=pd.DataFrame(descriptions),
                left_out=left_out(genes, reasons),
                explained=explained_by_columns(layouts, findings),
            )

    def pgcna_sentences(self, modules: Modules) -> Iterator[str]:
        from genebraid.methods.pgcna.resampling import SPLITS, candidates

        yield (
            "A parsimonious gene correlation network (PGCNA; Care et al. 2019) was built from the "
            f"genes that were among the {100 * self.keep_variant:g}% most variable in at least "
            f"{counted(self.min_cohorts or 1, 'cohort')}."
        )
        score = {"highest": "r", "supported": "r·m/(m + 1)"}[self.edge_rule]
        took_part = {"measured": "measured", "variant": "kept"}[self.median_over]
        if damped := self.damp and modules.rejected is not None:  # older results had no damping
            yield (
                "In each cohort, each singular value s of the genes' profiles above the median s₀ "
                "was first replaced by √(s·s₀)."
            )
        yield (
            f"For each pair of genes, r was the median {self.correlation.title()} correlation "
            f"over the m cohorts that {took_part} both. Of its partners with r > 0"
            f"{'' if damped else ' and a median p ≤ 0.05'}, each gene kept the "
            f"{candidates(self) if damped else self.edges_per_gene} of highest score, {score}."
        )
        if damped:
            yield (
                f"These were correlated again in {2 * SPLITS} random halves of the patients, each "
                f"gene kept its {self.edges_per_gene} best in each, and the networks were summed."
            )
        weights = {
            "correlation": "r",
            "shared": "the squared score times the share that the two genes' circles (a gene and "
            "its ten best partners) had in common",
        }
        yield f"Edges were weighted by {weights[self.edge_weight]}."
        chosen = "the run of highest weighted modularity was kept"
        if modules.runs is not None and "sces" in modules.runs:
            chosen = (
                f"of the {len(modules.runs):,} runs of highest weighted modularity, that with the "
                f"highest scaled cluster enrichment score on {listed(self.gene_sets)} was kept, "
                "which makes enrichment in those same sets optimistic"
            )
        yield f"The network was clustered {self.clustering}; {chosen}."
        if self.prune and modules.rejected is not None:
            yield (
                "Communities that were one programme were merged, and genes were moved to the "
                "module that they followed best. A gene stayed if its correlation with the rest of "
                "its module (kME) was at least 0.32, with an FDR of 5%, and specific to it."
            )


def recipe_of(job: Job, **changes: Any) -> Recipe:
    """That of the job's modules. Those of the first release were found with every gene kept."""
    then = job.origin.options
    former = {"keep_weak": True, "prune": then["recipe"] != "paper"} if "recipe" in then else {}
    return Recipe.recorded({**former, **then, **changes})


def read_profiles(
    sources: Sequence[CohortSource], recipe: Recipe, threads: int | None, spared: str = ""
) -> list[Profiles]:
    """The gene `spared` is kept even where it is weak."""
    from genebraid.methods.evidence.weak_genes import without
    from genebraid.methods.pgcna.profiles import profiles_of
    from genebraid.runtime.parallel import thread_map

    def profiles(source: CohortSource) -> Profiles:
        cohort, weak = screened(source.read(), source, recipe)
        cohort = without(cohort, weak[weak.str.casefold() != spared.casefold()])
        return profiles_of(cohort, recipe.correlation, recipe.keep_variant, recipe.median_over)

    return thread_map(profiles, sources, threads, "Reading cohorts")


def screened(read: Cohort, source: CohortSource, recipe: Recipe) -> tuple[Cohort, pd.Index]:
    """The cohort fit to be correlated, and the genes that are to be left out of it as weak."""
    from genebraid.methods.evidence.weak_genes import weak_genes
    from genebraid.prepare.adjust import adjusted

    cohort = source.prepared(replace(read, adjustment=None))
    weak = cohort.genes[:0] if recipe.keep_weak else weak_genes(read, cohort)
    return adjusted(replace(cohort, adjustment=read.adjustment)), weak
