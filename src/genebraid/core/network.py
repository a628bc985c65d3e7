"""A sparse gene network."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import pandas as pd

from genebraid.core.arrays import Integers
from genebraid.core.columns import Columns, columns_of
from genebraid.core.names import positions


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Genes, and the edges between them.

    Attributes
    ----------
    genes
        Sorted; a gene may have no edge.
    edges
        One row per pair: `source`, `target`, `correlation` (the median over cohorts), `cohorts`
        (how many that median rests on) and `weight` (what clustering uses).
    """

    genes: pd.Index
    edges: pd.DataFrame

    @cached_property
    def ends(self) -> tuple[Integers, Integers]:
        """Each edge's source and target, as positions in `genes`."""
        source, target = (positions(self.edges[end], self.genes) for end in ("source", "target"))
        return source, target

    @cached_property
    def links(self) -> Columns:
        """The columns of `edges`, with `ends` in place of the names."""
        others = columns_of(self.edges.drop(columns=["source", "target"]))
        return dict(zip(("source", "target"), self.ends, strict=True)) | others

    @classmethod
    def from_links(cls, genes: pd.Index, links: Columns) -> Self:
        named = {end: genes[links[end]] for end in ("source", "target")}
        return cls(genes, pd.DataFrame({**links, **named}))

    def __repr__(self) -> str:
        return f"<Network: {len(self.genes):,} genes, {len(self.edges):,} edges>"
