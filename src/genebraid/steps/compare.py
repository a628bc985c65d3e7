"""How the modules of two results correspond."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import genebraid
from genebraid.core.options import Option
from genebraid.core.stored import StepResult, stored
from genebraid.runtime.console import note, quiet, recording_notes
from genebraid.steps.common import (
    Collections,
    Identifiers,
    Name,
    Source,
    Threads,
)
from genebraid.steps.declaration import Step, declare
from genebraid.steps.enrich import Enrichment

if TYPE_CHECKING:
    import pandas as pd

    from genebraid.steps.job import Job


class Comparison(StepResult):
    """Hypergeometric overlap of this result's modules with another's.

    Attributes
    ----------
    matches
        A row per module: `module`, its best partner by genes (`other`; "" if none has FDR < 0.05),
        `overlap`, `jaccard`, `log10_p`, `reciprocal` (it is that partner's best too),
        `other_by_sets`, and the two modules' `label` and `other_label` ("" without gene sets).
    genes
        A row per pair with any overlap (any other pair has p = 1): `module`, `other`, `overlap`,
        `size`, `other_size`, `jaccard`, `z`, `p`, `fdr`, `log10_p`, `log10_fdr`. Only the genes
        that both results analysed count.
    sets
        The same columns, counting each module's enriched sets (p < 0.001) in place of its genes.
    other
        The other result's name.
    shared_genes
        How many genes both results analysed.
    """

    matches: pd.DataFrame = stored("comparison_matches.tsv")
    genes: pd.DataFrame = stored("comparison.tsv")
    sets: pd.DataFrame | None = stored("comparison_sets.tsv", optional=True)
    other: str
    shared_genes: int

    def headline(self) -> str:
        matched = int((self.matches["other"] != "").sum())
        return (
            f"{matched} of {len(self.matches)} modules have a partner in {self.other}, "
            f"{int(self.matches['reciprocal'].sum())} of them reciprocal, "
            f"on {self.shared_genes:,} shared genes."
        )


class Compare(Step[Comparison]):
    """Pair the modules of two results, by genes and by enriched sets.

    Each overlap gets a hypergeometric test. Without `gene_sets`, the two folders' own enrichment
    is used if both have one. The tables are kept in the folder of `source`.

    References
    ----------
    Care, Westhead and Tooze (2019), npj Systems Biology and Applications 5:13.
    """

    source: Source
    other: Annotated[
        "genebraid.typing.Source",
        Option("The result folder to compare with.", "OTHER", files="one", argument=True),
    ]
    _: KW_ONLY
    gene_sets: Collections = ()
    identifiers: Identifiers = None
    name: Name = None
    threads: Threads = None

    def run(self, job: Job) -> Comparison:
        from genebraid.steps.job import modules_of

        theirs = [modules_of(self.other).table, None if self.gene_sets else _enrichment(self.other)]
        parents = () if self.gene_sets else ("enrich",)
        work = job.work(without=["other"], inputs={"other": theirs}, parents=parents)
        kept: Comparison = job.keep(replace(work, options={"other": self._other_name}))
        return kept

    @property
    def _other_name(self) -> str:
        return (
            "the other result"
            if isinstance(self.other, Mapping)
            else Path(self.other).resolve().name
        )

    def compute(self, job: Job) -> Comparison:
        from genebraid.methods.annotate.enrichment import enrich_modules
        from genebraid.methods.annotate.overlap import compare_modules
        from genebraid.steps.job import modules_of

        both = job.modules, modules_of(self.other)
        if self.gene_sets:
            with quiet(), recording_notes():  # about enrichment.tsv, which is not written here
                tables = [
                    enrich_modules(m, job.gene_sets(m.genes), threads=self.threads) for m in both
                ]
            ours, theirs = (Enrichment(**own) for own in tables)
            return Comparison(**compare_modules(*both, self._other_name, (ours, theirs)))
        own, other = _enrichment(self.source), _enrichment(self.other)
        if not (pair := (own, other) if own and other else None):
            note("Compared by genes alone. For sets too, `enrich` both or give --gene-sets.")
        return Comparison(**compare_modules(*both, self._other_name, pair))

    def sentences(self, result: Comparison) -> Iterator[str]:
        yield (
            f"Modules were matched to those of {result.other} by hypergeometric tests on the "
            f"{result.shared_genes:,} genes that both analysed."
        )


def _enrichment(source: genebraid.typing.Source) -> Enrichment | None:
    from genebraid.io.folder import ResultFolder

    return None if isinstance(source, Mapping) else ResultFolder(source).read("enrich", Enrichment)


compare = declare(
    "compare",
    Compare,
    example="breast colorectal",
    attribute="comparison",
    kept="per question",
    in_study="on request",
    follows="enrich",
)
