"""Named gene lists: what every discovery method returns and every later step takes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import field
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from genebraid.core.errors import InputError, counted
from genebraid.core.network import Network
from genebraid.core.stored import StepResult, stored

HUBS_SHOWN = 5


class Modules(StepResult, Mapping[str, list[str]]):
    """A mapping from each module's name to its genes, by falling ModCon. Modules may overlap.

    Attributes
    ----------
    table
        `gene`, `module`, `weight`, `modcon`, and `stability` after clustering. Modules come in
        order, each with its genes by falling ModCon. Every analysed gene has a row; `module` is
        "" for a gene in none. `weight` is the gene's connectivity inside its module, or its
        signed HO-GSVD loading. `kme` is its correlation with the other genes of `best_module`:
        its own module, or else the one that it follows best.
    summary
        `module`, `size`, `hubs`, and its evidence: `fdr` and `log10_fdr`; `coherence` and
        `background` in the median cohort; `support` and `supported_by` (cohorts); `found_again`
        (the share of resamples); `verdict`; and `group`, the largest of the modules whose scores
        go with its own. Clustering adds `stability`; HO-GSVD `vector`, `eigenvalue`, `sharing`,
        `coherent_in`, `pathway` and `pathway_fdr`; `import` `imported_as`; and `curate` `found_as`.
    coherence
        Each `module` in each `cohort`: its `genes` there, their mean Spearman correlation
        (`coherence`), that of all genes (`background`), `p`, and whether the cohort `supports` it.
    rejected
        The candidates that failed: `module`, `size`, `hubs`, `reason`, the evidence, and `genes`.
    left_out
        Each `gene` that was not analysed, and the `reason`.
    explained
        How much of a leading `component` (with its share of the `variance`) or of a `module` each
        sample `column` explains in each `cohort`: `technical` (a batch, site or depth, by its
        name), `explained`, `p`, `fdr`, `samples`. Modules have only their significant rows.
    gene_statistics
        Indexed by gene: `percentile`, `var_across` and `var_within` in the discovery cohorts.
    edges
        The edges of `network`: `source`, `target`, the median `correlation`, the `cohorts` behind
        it, and `weight`.
    cohorts
        The discovery cohorts: `cohort`, `genes`, `samples`, `scale`, `history`, and their QC.
    samples, left_out_samples
        `cohort` and `sample` of those that were used; and with the `reason`, of the others.
    runs
        The best clustering runs: `run`, `modularity`, `modules`, `chosen`, and `sces` if scored.
    hogsvd
        By key. "coherence": `module`, `cohort`, `coherence`, `background`, `p`, `coherent`.
        "vectors": `vector`, `eigenvalue`, `genes` (that pass the q-value), `module`, `fate`.
        "loadings" and "q_values": genes x vectors. "spectrum": `rank`, `eigenvalue`, `imaginary`,
        `used`, `noise`. "components": how many each `cohort` keeps. If that is as many as there
        are genes, also "v", "sigma" and each cohort's "u", whose product U Σ Vᵀ is its matrix.
    method
        "pgcna", "hogsvd", "import", "neighbourhoods" or "interactions".
    origin, given
        The `options` and `inputs` from which they were found, and those tables among the inputs
        that were no files. Later steps read cohorts by these.
    """

    table: pd.DataFrame = stored("modules.tsv")
    summary: pd.DataFrame = stored("module_summary.tsv")
    coherence: pd.DataFrame | None = stored("module_coherence.tsv", optional=True)
    rejected: pd.DataFrame | None = stored("rejected_modules.tsv", optional=True)
    left_out: pd.DataFrame | None = stored("left_out_genes.tsv", optional=True)
    explained: pd.DataFrame | None = stored("explained.tsv", optional=True)
    gene_statistics: pd.DataFrame | None = stored("genes.tsv", optional=True)
    edges: pd.DataFrame | None = stored("edges.tsv", optional=True)
    cohorts: pd.DataFrame | None = stored("cohorts.tsv", optional=True)
    samples: pd.DataFrame | None = stored("samples_used.tsv", optional=True)
    left_out_samples: pd.DataFrame | None = stored("left_out_samples.tsv", optional=True)
    runs: pd.DataFrame | None = stored("runs.tsv", optional=True)
    hogsvd: Mapping[str, pd.DataFrame] = stored("hogsvd/{key}.tsv")
    method: str
    origin: Mapping[str, Any] = field(default_factory=dict, metadata={"in_record": True})
    given: Mapping[str, pd.DataFrame] = stored("given/{key}.tsv")

    @classmethod
    def assemble(
        cls,
        members: pd.DataFrame,
        genes: pd.Index,
        *,
        method: str,
        about: pd.DataFrame | None = None,
        nearest: pd.DataFrame | None = None,
        gene_statistics: pd.DataFrame | None = None,
        **tables: Any,
    ) -> Self:
        """Make `Modules` from `members` (gene, module, weight, ...) among the analysed `genes`.

        Modules keep their names, in order of first appearance. `about`, indexed by module, adds
        columns to the summary or replaces them; `nearest`, by gene, fills those of the unassigned.
        """
        names = pd.Index(members["module"].unique(), name="module", dtype=str)
        members = members.assign(
            modcon=_modcon(members, gene_statistics),
            strength=members["weight"].abs(),
            position=names.get_indexer(pd.Index(members["module"])),
        )
        members = members.sort_values(
            ["position", "modcon", "strength", "gene"], ascending=[True, False, False, True]
        ).drop(columns=["position", "strength"])
        by_module = members.groupby("module")["gene"]
        summary = pd.DataFrame(
            {
                "size": by_module.size(),
                "hubs": by_module.agg(lambda genes: ", ".join(genes.iloc[:HUBS_SHOWN])),
            }
        ).reindex(names)
        if about is not None:
            summary[about.columns] = about.reindex(names)
        unassigned = genes.difference(pd.Index(members["gene"]))
        rest = pd.DataFrame({"gene": unassigned, "module": "", "weight": 0.0, "modcon": 0.0})
        rest = rest if nearest is None else rest.join(nearest, on="gene")
        filled = [part for part in (members, rest) if len(part)] or [members]
        table = pd.concat(filled, ignore_index=True).reindex(columns=members.columns)
        texts = table.columns.intersection(["gene", "module", "best_module"])
        table[texts] = table[texts].astype(str).where(table[texts].notna(), "")
        return cls(
            table=table.astype({"weight": float}),
            summary=summary.reset_index(),
            gene_statistics=gene_statistics,
            method=method,
            **tables,
        )

    @cached_property
    def genes(self) -> pd.Index:
        """Every analysed gene, sorted: the population of enrichment tests."""
        genes: pd.Index = pd.Index(self.table["gene"]).unique().sort_values()
        return genes

    @cached_property
    def members(self) -> pd.DataFrame:
        """The rows of `table` that put a gene in a module."""
        return self.table[self.table["module"] != ""]

    @cached_property
    def names(self) -> pd.Index:
        names: pd.Index = pd.Index(self.members["module"]).unique()
        return names

    @cached_property
    def network(self) -> Network | None:
        return None if self.edges is None else Network(self.genes, self.edges)

    def __getitem__(self, module: str) -> list[str]:
        if module not in self.names:
            raise KeyError(module)
        return list(self.members.loc[self.members["module"] == module, "gene"])

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def named(self, wanted: Sequence[str]) -> list[str]:
        """The modules that a user names in any letter case, in our order; all if none is named."""
        spelled = {name.lower(): name for name in self} | {name: name for name in self}
        chosen = {spelled.get(name) or spelled.get(name.lower(), name) for name in wanted}
        if unknown := sorted(chosen.difference(self)):
            known = ", ".join(self.names[:10]) + (", ..." if len(self) > 10 else "")
            raise InputError(f"There is no module {unknown[0]!r}. There are: {known}.")
        return [name for name in self if name in chosen or not wanted]

    def headline(self) -> str:
        counts = {} if self.rejected is None else self.rejected["reason"].value_counts().to_dict()
        reasons = ", ".join(f"{reason}: {count}" for reason, count in counts.items())
        failed = f"{counted(sum(counts.values()), 'candidate')} failed ({reasons})"
        if len(self) or self.rejected is None:
            held = f"{self.members['gene'].nunique():,} of {len(self.genes):,} genes"
            modules = "1 module holds" if len(self) == 1 else f"{len(self)} modules hold"
            return f"{modules} {held}{f'; {failed}' if counts else ''}."
        return (
            f"No module was found among {len(self.genes):,} genes: "
            f"{failed if counts else 'none of them go together beyond chance'}. More samples, or "
            "more cohorts of the same tissue, may show some; --no-prune reports the candidates "
            "anyway, with their evidence."
        )

    def preview(self) -> pd.DataFrame:
        return self.summary


def _modcon(members: pd.DataFrame, statistics: pd.DataFrame | None) -> pd.Series:
    """Care et al. 2019: high for connected, expressed genes that vary in patients, not cohorts."""
    connectivity_squared = members["weight"] ** 2
    if statistics is None:
        return connectivity_squared
    appeal = statistics["percentile"] * statistics["var_within"] * (100 - statistics["var_across"])
    # A gene that only log-ratio cohorts measure counts as typical.
    typical = appeal.median() if appeal.notna().any() else 100.0
    return connectivity_squared * members["gene"].map(appeal).astype(float).fillna(typical) / 100


def name_by_size(members: pd.DataFrame, prefix: str = "M") -> dict[Any, str]:
    """M1, M2, ... for the values of `members.module`, by falling size and then first gene."""
    codes, labels = members["module"].iloc[members["gene"].argsort()].factorize()
    ordered = labels[np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")]
    return {label: f"{prefix}{rank}" for rank, label in enumerate(ordered, start=1)}
