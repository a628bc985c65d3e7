"""Modules mapped onto a functional interaction network."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY
from typing import TYPE_CHECKING, Annotated

from genebraid.core.errors import counted, listed
from genebraid.core.options import Option, Seed, as_list
from genebraid.core.stored import StepResult, stored, subfolder
from genebraid.steps.common import (
    Identifiers,
    Networks,
    Source,
    Threads,
)
from genebraid.steps.declaration import Step, declare

if TYPE_CHECKING:
    import pandas as pd

    from genebraid.core.modules import Modules
    from genebraid.steps.job import Job


class Interactions(StepResult):
    """Each module's interaction network, and the sub-modules that it falls into.

    Attributes
    ----------
    summary
        A row per module: `module`, `size`, `in_network` (its genes that the network knows),
        `connected` (those with a neighbour here), `share_connected`, `linkers`, `interactions`,
        `submodules`, `modularity` and `hubs` (names, by falling number of neighbours).
    nodes
        A row per module and gene, linkers and unconnected genes included: `module`, `gene`,
        `submodule`, `linker` (True for a gene from outside the module), `neighbours`, `hub`.
    edges
        A row per module and interaction: `module`, `source`, `target`.
    modules
        The sub-modules, `M3.s1`, `M3.s2`, ... and `M3.unconnected`, without the linkers.
    """

    summary: pd.DataFrame = stored("interactions.tsv")
    nodes: pd.DataFrame = stored("interaction_genes.tsv")
    edges: pd.DataFrame = stored("interaction_edges.tsv")
    modules: Modules = subfolder("interactions")

    def headline(self) -> str:
        total = self.summary[["connected", "size", "linkers", "submodules"]].sum()
        return (
            f"{total['connected']:,} of {total['size']:,} module members interact, helped by "
            f"{counted(total['linkers'], 'linker')}: {counted(total['submodules'], 'sub-module')} "
            f"and {counted(self.nodes['hub'].sum(), 'gene')} with many partners."
        )


class MapInteractions(Step[Interactions]):
    """Map modules onto an interaction network: linkers, sub-modules and hubs.

    References
    ----------
    Wu, Feng and Stein (2010), Genome Biology 11:R53.
    """

    source: Source
    _: KW_ONLY
    network: Networks
    module: Annotated[Sequence[str], Option("A module to map.", "NAME", unset="all")] = ()
    linkers: Annotated[bool, Option("Add outside genes that connect a module.")] = True
    min_score: Annotated[
        float | None, Option("The lowest score of an interaction.", unset="0.7 for STRING")
    ] = None
    hub_neighbours: Annotated[int, Option("Neighbours that make a gene a hub.", ge=1)] = 10
    runs: Annotated[int, Option("Clustering restarts.", ge=1, role="effort")] = 20
    identifiers: Identifiers = None
    seed: Seed = 0
    threads: Threads = None

    def compute(self, job: Job) -> Interactions:
        from genebraid.io.identifiers import read_identifiers
        from genebraid.io.interactions import read_interactions
        from genebraid.methods.annotate.interactions import map_interactions

        names = job.modules.named(self.module)
        tables = map_interactions(
            job.modules,
            read_interactions(as_list(self.network), job.modules.genes, self.min_score),
            names,
            linkers=self.linkers,
            hub_neighbours=self.hub_neighbours,
            identifiers=read_identifiers(job.identifiers),
            runs=self.runs,
            seed=self.seed,
            threads=self.threads,
        )
        return Interactions(**tables)

    def sentences(self, result: Interactions) -> Iterator[str]:
        linkers = ", with linker genes to connect them" if self.linkers else ""
        least = "" if self.min_score is None else f" of score {self.min_score:g} or more"
        yield (
            f"Module genes were mapped onto the interactions{least} in {listed(self.network)}"
            f"{linkers}, and clustered by modularity into sub-modules (Wu et al. 2010); "
            f"interaction hubs had at least {self.hub_neighbours} neighbours."
        )


interactions = declare(
    "interactions",
    MapInteractions,
    example="out --network FIsInGene_with_annotations.txt.gz --module M2",
    attribute="interactions",
    in_study="always",
)
