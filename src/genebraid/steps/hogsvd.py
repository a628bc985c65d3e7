"""`modules` by HO-GSVD: cohorts to matrices on the same genes, and those to modules."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import genebraid
from genebraid.core.errors import InputError, examples, listed
from genebraid.core.options import Option, as_list
from genebraid.methods.hogsvd.recipes import Recipe
from genebraid.runtime.console import note, quiet, recording_notes
from genebraid.runtime.resources import require_memory, usable_cores, usable_memory
from genebraid.steps.common import (
    Collections,
    Memory,
    Threads,
)
from genebraid.steps.de import DifferentialExpression

if TYPE_CHECKING:
    import pandas as pd

    from genebraid.core.cohort import Cohort
    from genebraid.core.modules import Modules
    from genebraid.steps.cohort_source import CohortSource
    from genebraid.steps.job import Job

CONSENSUS = "consensus"
_BYTES_AT_START = 300_000_000


class Hogsvd(Recipe):
    _: KW_ONLY
    genes: Annotated[
        "genebraid.typing.GenesOrConsensus | None",
        Option(
            "HO-GSVD: use only the genes of a list, of a folder written by de, or of the consensus "
            "in the result folder.",
            f"FILE|{CONSENSUS}",
            files="one",
        ),
    ] = None
    gene_lengths: Annotated[
        "genebraid.typing.Table | None",
        Option("HO-GSVD: gene lengths, to turn counts to FPKM.", "FILE", files="one"),
    ] = None
    gene_sets: Collections = ()
    threads: Threads = None
    memory: Memory = None

    def settle(self, job: Job) -> tuple[Job, tuple[str, ...]]:
        """The job with its `genes` read, and the steps that it reads."""
        from genebraid.io.folder import ResultFolder
        from genebraid.io.identifiers import read_gene_list

        if len(job.cohorts) < 2:
            raise InputError(
                "HO-GSVD compares cohorts, so it needs at least two. For one, use --method pgcna."
            )
        genes: Any = self.genes
        if is_own := isinstance(genes, str) and genes == CONSENSUS:
            if job.folder is None:
                raise InputError("genes='consensus' needs `out`. Else pass what `de` returns.")
            genes = job.folder.path
        if isinstance(genes, str | os.PathLike) and (is_own or Path(genes).is_dir()):
            folder, genes = genes, ResultFolder(genes).read("de", DifferentialExpression)
            if genes is None:
                raise InputError(f"{folder}: no consensus genes here. Run `genebraid de` first.")
        if genes is not None:
            genes = (
                genes.genes if isinstance(genes, DifferentialExpression) else read_gene_list(genes)
            )
        return job.having(genes=genes), ("de",) if is_own else ()

    def by_hogsvd(self, job: Job) -> Modules:
        import pandas as pd

        from genebraid.io.identifiers import read_gene_lengths
        from genebraid.methods.annotate.enrichment import enrich_modules
        from genebraid.methods.annotate.population import sets_to_test
        from genebraid.methods.batches import Layout
        from genebraid.methods.evidence.weak_genes import left_out, weak_genes
        from genebraid.methods.hogsvd.discovery import find_modules
        from genebraid.methods.hogsvd.matrices import as_fpkm, shared_genes, without_gaps
        from genebraid.prepare.adjust import adjusted
        from genebraid.prepare.gene_statistics import expression_summary, gene_statistics
        from genebraid.prepare.normalise import normalise
        from genebraid.prepare.qc import cohort_table_row
        from genebraid.runtime.parallel import thread_map

        cores, limit = usable_cores(self.threads), usable_memory(self.memory)
        lengths = None if self.gene_lengths is None else read_gene_lengths(self.gene_lengths)

        takes_all = self.keep_weak or self.genes is not None  # a list is the user's own choice

        def take(source: CohortSource) -> tuple[Any, ...]:
            cohort = read = source.read()
            if lengths is not None and cohort.scale == "counts":
                cohort = as_fpkm(cohort, lengths)
            elif lengths is not None:
                note(
                    f"{cohort.name}: these values are not counts, so --gene-lengths does not apply."
                )
            cohort = normalise(cohort, source.options["normalize"])
            weak = cohort.genes[:0] if takes_all else weak_genes(read, cohort)
            cohort = adjusted(cohort)
            described = (
                expression_summary(cohort),
                cohort_table_row(cohort),
                Layout.of(read, cohort),
            )
            return without_gaps(cohort), *described, weak, cohort.genes

        def pathways(candidates: Modules) -> pd.DataFrame:
            with quiet(), recording_notes():  # its notes are about a table that is not kept
                return pd.DataFrame(enrich_modules(candidates, tested, threads=cores)["table"])

        complete, expression, descriptions, layouts, weak, measured = map(
            list, zip(*thread_map(take, job.cohorts, cores, "Reading cohorts"), strict=True)
        )
        # A programme may be silent in some of the cohorts, so a gene must be weak in all of them.
        silent = reduce(pd.Index.intersection, weak)
        used = shared = shared_genes(complete, silent)
        used = (
            used
            if self.genes is None
            else _among(pd.Index(as_list(self.genes)), used, job.identifiers)
        )
        for place, cohort in enumerate(complete):  # one at a time, to hold no second copy of all
            complete[place] = cohort if cohort.genes.equals(used) else cohort.with_genes(used)
        require_memory(self._bytes_needed(complete, cores), limit, "This HO-GSVD")
        if self.gene_sets:
            tested = sets_to_test(job.gene_sets(used), used)
        return find_modules(
            complete,
            layouts,
            self,
            pathways if self.gene_sets else None,
            cores,
            gene_statistics=gene_statistics(expression, used),
            cohorts=pd.DataFrame(descriptions),
            left_out=left_out(
                used,
                {
                    "not among --genes": [shared],
                    "weakly expressed": [silent],
                    "constant or missing": measured,
                },
            ),
        )

    def _bytes_needed(self, cohorts: Sequence[Cohort], threads: int) -> int:
        """The cohorts, their ranks and components, and each thread's working copies."""
        from genebraid.methods.hogsvd.components import MOST_COMPONENTS

        genes, sizes = len(cohorts[0].genes), sorted(len(cohort.samples) for cohort in cohorts)
        most = {"all": genes, "auto": MOST_COMPONENTS}.get(str(self.components))
        components = sum(min(size, most or int(self.components)) for size in sizes)
        scrambled = 0 if self.vectors else components
        columns = 0.75 * sum(sizes) + components + max(scrambled, 3 * sum(sizes[-threads:]))
        products = sum(size**2 for size in sizes if size < genes)
        return _BYTES_AT_START + int(8 * (genes * columns + products))

    def hogsvd_sentences(self, modules: Modules) -> Iterator[str]:
        given = "the differentially expressed" if "de" in modules.origin["parents"] else "the given"
        yield (
            f"The expression of {given if self.genes else 'the'} genes that all cohorts shared was "
            "decomposed by a higher-order generalised singular value decomposition (HO-GSVD; "
            "Ponnapalli et al. 2011; Yu et al. 2017)."
        )
        if self.centre:
            yield "Genes were first centred in each cohort."
        if self.components != "all":
            number = (
                "a number chosen from the data" if self.components == "auto" else self.components
            )
            yield f"Each cohort was reduced to its leading components ({number})."
        if modules.hogsvd["vectors"].empty:
            yield "No vector stood above the level of noise."
            return
        which = "" if self.vectors else ", those above the level of noise,"
        yield (
            f"The {len(modules.hogsvd['vectors'])} leading vectors{which} were "
            f"{'rotated by varimax' if self.rotate else 'used unrotated'}, and a vector's module "
            f"was its genes with a tail-area q-value below {self.q_value:g} (Strimmer 2008)."
        )
        if self.prune:
            yield "Genes that did not correlate with the rest of their module were removed."
        if self.gene_sets:
            yield f"Only modules enriched for a set of {listed(self.gene_sets)} were kept."


def _among(wanted: pd.Index, shared: pd.Index, identifiers: Any) -> pd.Index:
    from genebraid.io.identifiers import read_identifiers
    from genebraid.methods.annotate.population import as_analysed
    from genebraid.methods.hogsvd.matrices import FEWEST_GENES

    used = shared[shared.isin(as_analysed(wanted, shared, read_identifiers(identifiers)))]
    if len(used) < FEWEST_GENES:
        raise InputError(
            f"--genes has {len(wanted):,} genes ({examples(wanted)}), and only {len(used)} are "
            f"among those that all cohorts have ({examples(shared)}). HO-GSVD needs hundreds: "
            "give a longer list, in the cohorts' kind of identifier."
        )
    note(f"Of the {len(wanted):,} genes asked for, HO-GSVD uses the {len(used):,} that all have.")
    return used
