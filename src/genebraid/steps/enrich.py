"""What the modules are rich in."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import KW_ONLY, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import genebraid
from genebraid.core.errors import InputError, listed
from genebraid.core.options import Option, as_list
from genebraid.core.stored import FDR, Fields, StepResult, stored
from genebraid.steps.common import (
    Collections,
    Identifiers,
    Threads,
)
from genebraid.steps.de import DifferentialExpression
from genebraid.steps.declaration import Step, command_of, declare

if TYPE_CHECKING:
    import pandas as pd

    from genebraid.core.gene_sets import GeneSets
    from genebraid.core.modules import Modules
    from genebraid.steps.job import Job


class Enrichment(StepResult):
    """Hypergeometric tests of each module against each gene set.

    Attributes
    ----------
    labels
        A row per module: `module`, `label` ("" where no set is significant), the `collection`,
        `gene_set` and `log10_fdr` that it comes from, and the count of `significant` sets.
    table
        `module`, `collection`, `gene_set`, `overlap`, `z`, `p`, `fdr`, `log10_p`, `log10_fdr`
        and `set_size`, each module's best first. `p` and `fdr` are 0 where a float cannot hold
        them. Of very many tests, the weakest are not listed; the FDR counts them all.
    summary
        Each module's best significant sets, near-duplicates folded: the columns of `table`, and
        `term` (the name in words), `folded` (how many sets it stands for besides itself) and
        `genes` (the overlap, by falling ModCon, at most 50).
    z_scores
        For the heatmap: z of the leading sets of `summary` (indexed by `collection`, `gene_set`
        and `term`) in each of the first 100 modules that have any (a column each).
    sets
        Every tested set: `collection`, `gene_set`, `description`, `set_size`.
    population
        The number of analysed genes.
    sces
        The scaled cluster enrichment score; None for overlapping modules.
    go_release
        That of the Gene Ontology, if an OBO file gave it.
    """

    labels: pd.DataFrame = stored("labels.tsv")
    table: pd.DataFrame = stored("enrichment.tsv", rounded=True)
    summary: pd.DataFrame = stored("enrichment_summary.tsv")
    z_scores: pd.DataFrame = stored("enrichment_z.tsv", rounded=True)
    sets: pd.DataFrame = stored("enrichment_sets.tsv")
    population: int
    sces: float | None
    go_release: str = ""

    def headline(self) -> str:
        enriched = int((self.labels["significant"] > 0).sum())
        return (
            f"{enriched} of {len(self.labels)} modules are enriched (FDR < {FDR}) "
            f"for some of {len(self.sets):,} gene sets."
        )


class Enrich(Step[Enrichment]):
    """Test the modules for gene sets, and label them.

    The test is hypergeometric, among the analysed genes, with the Benjamini-Hochberg FDR over
    each module's sets. A result of `de` gets the same for the genes that go up and down, and a
    test of the ranking of all genes; see `enrich_de`. In Python, gene sets may also be
    ``{set: genes}``, ``{collection: {set: genes}}`` or `GeneSets`.

    References
    ----------
    Care, Westhead and Tooze (2019), npj Systems Biology and Applications 5:13.
    """

    source: Annotated[
        "genebraid.typing.Source | genebraid.DifferentialExpression",
        Option("A result folder.", "DIR", files="one", argument=True, role="folder"),
    ]
    gene_sets: Collections
    _: KW_ONLY
    identifiers: Identifiers = None
    min_size: Annotated[int, Option("Fewest analysed genes in a tested set.", ge=1)] = 5
    max_size: Annotated[int, Option("Most analysed genes in a tested set.", ge=1)] = 1000
    all_tests: Annotated[bool, Option("List every test, however many there are.")] = False
    threads: Threads = None

    def run(self, job: Job) -> Enrichment:
        held = {} if job.folder is None else job.folder.records()
        if "de" in held or isinstance(self.source, DifferentialExpression):
            de = command_of("enrich_de").job(
                **{n: v for n, v in self.values().items() if n in job.given}
            )
            found: Enrichment = de.options.run(replace(de, by=job.by))
            if "modules" not in held:
                return found
        kept: Enrichment = job.keep()
        return kept

    def compute(self, job: Job) -> Enrichment:
        if len(job.modules) == 1 and len(job.modules.members) == len(job.modules.genes):
            raise InputError(
                f"{job.modules.names[0]} holds every gene that is known to have been analysed, so "
                "there are none to compare it with. Import it with --population, or in Python "
                "with genebraid.import_modules(modules, population=genes)."
            )
        return Enrichment(**self.tests(job.modules, job.gene_sets(job.modules.genes)))

    def tests(self, modules: Modules, sets: GeneSets) -> Fields:
        from genebraid.io.gene_sets import format_of
        from genebraid.io.ontology import release_of
        from genebraid.methods.annotate.enrichment import enrich_modules

        if self.min_size > self.max_size:
            raise InputError(f"--min-size must be at most --max-size, which is {self.max_size}.")
        tables = enrich_modules(
            modules,
            sets,
            min_size=self.min_size,
            max_size=self.max_size,
            all_tests=self.all_tests,
            threads=self.threads,
        )
        obo = [s for s in as_list(self.gene_sets) if isinstance(s, Path) and format_of(s) == "obo"]
        return tables | {"go_release": release_of(obo)}

    def sentences(self, result: Enrichment) -> Iterator[str]:
        yield (
            f"Each module was tested for enrichment in {len(result.sets):,} gene sets of "
            f"{self.min_size:,} to {self.max_size:,} genes (from {listed(self.gene_sets)}) by the "
            f"hypergeometric test among the {result.population:,} analysed genes, with the false "
            "discovery rate (FDR) controlled per module (Benjamini and Hochberg 1995)."
        )


enrich = declare(
    "enrich",
    Enrich,
    example="out --gene-sets h.all.symbols.gmt --gene-sets c1.all.symbols.gmt",
    attribute="enrichment",
    in_study="always",
    needs_modules=False,
)
