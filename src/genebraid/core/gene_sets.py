"""Named gene sets, in collections."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from genebraid.core.arrays import Integers
from genebraid.core.errors import InputError


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GeneSets:
    """Gene sets, sorted by collection and name. Build them with `from_mapping`, or read files.

    Attributes
    ----------
    table
        A row per set: `collection`, `gene_set`, and `description` ("" if it has none).
    genes
        Unique names.
    starts, members
        Set `i` holds the genes at the positions `members[starts[i]:starts[i + 1]]`.
    """

    table: pd.DataFrame
    genes: pd.Index
    starts: Integers
    members: Integers

    @classmethod
    def from_mapping(cls, sets: Mapping[str, Iterable[str]], collection: str = "gene_sets") -> Self:
        """One collection, from each set's name and genes."""
        if texts := [name for name, genes in sets.items() if isinstance(genes, str)]:
            raise InputError(f"The gene set {texts[0]!r} is one string. Give a list of its genes.")
        lists = [[_name(gene) for gene in genes if not pd.isna(gene)] for genes in sets.values()]
        columns, genes = pd.factorize(pd.Index([g for genes in lists for g in genes], dtype=str))
        rows = np.repeat(np.arange(len(lists)), [len(genes) for genes in lists])
        table = pd.DataFrame({"collection": collection, "gene_set": list(sets), "description": ""})
        return cls.from_matrix(table, genes, incidence(rows, columns, (len(table), len(genes))))

    @classmethod
    def from_matrix(cls, table: pd.DataFrame, genes: pd.Index, matrix: sparse.csr_array) -> Self:
        """From a sets x genes matrix in which each member of a set is stored once."""
        table = table.astype(str).reset_index(drop=True).sort_values(["collection", "gene_set"])
        matrix = matrix[table.index.to_numpy()]
        return cls(
            table=table.reset_index(drop=True),
            genes=genes,
            starts=matrix.indptr.astype(np.int64),
            members=matrix.indices.astype(np.uint32),
        )

    @classmethod
    def combine(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        genes = parts[0].genes.append([part.genes for part in parts[1:]]).unique()
        matrix = sparse.csr_array(sparse.vstack([part.matrix_over(genes) for part in parts]))
        return cls.from_matrix(pd.concat([part.table for part in parts]), genes, matrix)

    @cached_property
    def sizes(self) -> Integers:
        return np.diff(self.starts)

    @cached_property
    def matrix(self) -> sparse.csr_array:
        """Sets x genes: 1 for a member."""
        ones = np.ones(len(self.members), np.int32)
        return sparse.csr_array(
            (ones, self.members.astype(np.int32), self.starts.astype(np.int32)),
            shape=(len(self), len(self.genes)),
        )

    def matrix_over(self, genes: pd.Index, names: pd.Index | None = None) -> sparse.csr_array:
        """Sets x `genes`, after calling our genes by `names`. Other genes are left out."""
        target = genes.get_indexer(self.genes if names is None else names)
        columns = target.astype(np.int32).take(self.members)
        known = np.flatnonzero(columns >= 0)
        starts = known.searchsorted(self.starts).astype(np.int32)
        ones, shape = np.ones(len(known), np.int32), (len(self), len(genes))
        moved = sparse.csr_array((ones, columns.take(known), starts), shape=shape)
        if np.bincount(target + 1)[1:].max(initial=0) > 1:  # two of ours have one name
            moved.sum_duplicates()
            moved.data[:] = 1
        return moved

    def renamed(self, names: pd.Index) -> Self:
        """With `names` in place of `genes`. Genes that get the same name become one."""
        genes = names.unique()
        return self.from_matrix(self.table, genes, self.matrix_over(genes, names))

    def items(self) -> Iterator[tuple[str, list[str]]]:
        """Each set's name and sorted genes."""
        genes = self.genes.to_numpy()
        for name, end, size in zip(
            self.table["gene_set"], self.starts[1:], self.sizes, strict=True
        ):
            yield name, sorted(genes[self.members[end - size : end]])

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        return f"<GeneSets: {len(self):,} sets in {', '.join(self.table['collection'].unique())}>"


def _name(gene: object) -> str:
    """A column of Entrez identifiers turns to floats when it has a gap."""
    return str(gene).removesuffix(".0" if isinstance(gene, float) else "").strip()


def incidence(rows: Integers, columns: Integers, shape: tuple[int, int]) -> sparse.csr_array:
    """A matrix with 1 at each given place, however often it is given."""
    places = (rows.astype(np.int32), columns.astype(np.int32))
    matrix = sparse.csr_array((np.ones(len(rows), np.int32), places), shape=shape)
    matrix.data[:] = 1
    return matrix
