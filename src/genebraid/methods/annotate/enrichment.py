"""Each module against each gene set, by the hypergeometric test."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from genebraid.core.arrays import Integers
from genebraid.core.columns import Columns, rows_of
from genebraid.core.gene_sets import GeneSets
from genebraid.core.modules import Modules
from genebraid.core.stored import FDR, Fields
from genebraid.methods.annotate.labels import choose_labels, terms_of
from genebraid.methods.annotate.population import MAX_SIZE, MIN_SIZE, membership, sets_to_test
from genebraid.methods.annotate.sces import sces
from genebraid.runtime.console import note
from genebraid.runtime.parallel import thread_map
from genebraid.stats.hypergeometric import overlap_tests, z_score

# The PGCNA paper compares two results by their sets below this p, so the table always lists them.
COMPARED_P = 0.001
LISTED_TESTS = 50_000
SIMILAR = 0.5
SUMMARY_TERMS = 15
FEWEST_TERMS_PER_COLLECTION = 3
GENES_SHOWN = 50
HEATMAP_MODULES = 100
HEATMAP_SETS_PER_MODULE = 5
_STATISTICS = ["overlap", "z", "p", "fdr", "log10_p", "log10_fdr"]


@dataclass(frozen=True)
class _Tester:
    """`sets_of_gene` is genes x sets, and `collections` numbers each set's collection."""

    tested: GeneSets
    sets_of_gene: sparse.csr_array
    collections: Integers
    listed: int

    def __call__(self, genes: Integers) -> tuple[Columns, Columns]:
        """One module's rows of the table and of the summary; `set` is a position in `tested`."""
        hits = self.sets_of_gene[genes]
        overlap = np.bincount(hits.indices, minlength=len(self.tested))
        size, total = np.array(len(genes)), len(self.tested.genes)
        tests = {"overlap": overlap} | overlap_tests(overlap, self.tested.sizes, size, total)
        order = np.argsort(tests["log10_p"] == 0, kind="stable")  # most sets have a p of 1
        rest = order[: np.count_nonzero(tests["log10_p"])]
        rest[:] = rest[np.argsort(tests["log10_p"][rest], kind="stable")]
        significant = order[: np.count_nonzero(tests["fdr"] < FDR)]
        listed = order[: max(self.listed, len(significant), (tests["p"] < COMPARED_P).sum())]

        members = sparse.csr_array(hits[:, significant].T)
        quota = max(SUMMARY_TERMS // (self.collections[-1] + 1), FEWEST_TERMS_PER_COLLECTION)
        kept, folded = fold(members, self.collections[significant], quota)
        shown = [genes[members.indices[a:b][:GENES_SHOWN]] for a, b in _spans(members, kept)]

        def rows(sets: Integers) -> Columns:
            return {"set": sets} | rows_of(tests, sets)

        gene_lists = np.fromiter(shown, object, len(shown))
        return rows(listed), rows(significant[kept]) | {"folded": folded, "genes": gene_lists}


def enrich_modules(
    modules: Modules,
    gene_sets: GeneSets,
    *,
    min_size: int = MIN_SIZE,
    max_size: int = MAX_SIZE,
    all_tests: bool = False,
    threads: int | None = None,
) -> Fields:
    """Test every module against every set, among the analysed genes, and label the modules."""
    tested = sets_to_test(gene_sets, modules.genes, min_size, max_size)
    listed = len(tested) if all_tests else LISTED_TESTS // max(len(modules.names), 1)
    if listed < len(tested):
        note(
            f"Of {len(tested):,} tests for each module, the table lists the best {listed:,} and "
            f"all with FDR < {FDR} or p < {COMPARED_P}. --all-tests lists the rest."
        )
    collections = pd.factorize(tested.table["collection"])[0]
    test = _Tester(tested, sparse.csr_array(tested.matrix.T), collections, listed)
    gene = modules.genes.get_indexer(pd.Index(modules.members["gene"]))
    module = modules.names.get_indexer(pd.Index(modules.members["module"]))
    # Without modules this is one empty list, which gives empty tables their columns.
    gene_lists = np.split(gene, np.flatnonzero(np.diff(module)) + 1)
    found = thread_map(test, gene_lists, threads, "Testing gene sets")

    sets = tested.table.assign(set_size=tested.sizes)
    table, summary = (_stack([own[part] for own in found], modules.names, sets) for part in (0, 1))
    names = modules.genes.to_numpy()
    summary["genes"] = pd.Series([", ".join(names[shown]) for shown in summary["genes"]], dtype=str)
    summary["term"] = pd.Series(terms_of(summary), dtype=str)
    hubs = modules.members.drop_duplicates("module").set_index("module")["gene"]
    sizes = modules.members["module"].value_counts()

    columns = ["module", "collection", "gene_set", *_STATISTICS, "set_size"]
    return {
        "labels": choose_labels(table[table["fdr"] < FDR], hubs, sizes, len(modules.genes)),
        "table": table[columns],
        "summary": summary[["module", "term", *columns[1:], "folded", "genes"]],
        "z_scores": _z_scores(summary, modules, tested),
        "sets": sets,
        "population": len(modules.genes),
        "sces": _sces_unless_overlapping(gene, module, tested),
    }


def _spans(matrix: sparse.csr_array, rows: Integers) -> list[tuple[int, int]]:
    return list(zip(matrix.indptr[rows], matrix.indptr[rows + 1], strict=True))


def _stack(parts: list[Columns], names: pd.Index, sets: pd.DataFrame) -> pd.DataFrame:
    """The modules' rows as one table, with the modules and sets named."""
    counts = [len(part["set"]) for part in parts[: len(names)]]
    columns = {name: np.concatenate([p[name] for p in parts])[: sum(counts)] for name in parts[0]}
    named = sets.iloc[columns["set"]].reset_index(drop=True)
    return named.assign(module=names.repeat(counts).astype(str), **columns)


def _z_scores(summary: pd.DataFrame, modules: Modules, tested: GeneSets) -> pd.DataFrame:
    shown = pd.Index(summary["module"].unique()[:HEATMAP_MODULES])
    leading = summary[summary["module"].isin(shown)].groupby("module").head(HEATMAP_SETS_PER_MODULE)
    leading = leading.drop_duplicates("set")
    rows = leading["set"].to_numpy()
    members = membership(modules.members, tested.genes)[modules.names.get_indexer(shown)]
    overlap = (tested.matrix[rows] @ members.T).toarray()
    z = z_score(overlap, tested.sizes[rows, None], np.diff(members.indptr), len(tested.genes))
    index = pd.MultiIndex.from_frame(leading[["collection", "gene_set", "term"]])
    return pd.DataFrame(z, index=index, columns=shown)


def _sces_unless_overlapping(gene: Integers, module: Integers, tested: GeneSets) -> float | None:
    labels = np.full(len(tested.genes), -1)
    labels[gene] = module
    return sces(labels, tested) if (labels >= 0).sum() == len(gene) else None


def fold(members: sparse.csr_array, collections: Integers, quota: int) -> tuple[Integers, Integers]:
    """The rows of `members` that a summary shows, and how many others each stands for.

    `members` is a module's significant sets, best first, by its genes. A set is folded into the
    first shown set with which its genes have a Jaccard index of 0.5 or more. Of the rest, each
    collection's first `quota` are shown.
    """
    sizes, bits = np.diff(members.indptr), _packed(members)
    room = np.full(collections.max(initial=0) + 1, quota)
    waiting = np.arange(len(sizes))
    shown, folded = [], []
    while (has_room := room[collections[waiting]] > 0).any():
        waiting = waiting[has_room.argmax() :]
        best = waiting[0]
        shared = np.bitwise_count(bits[waiting] & bits[best]).sum(axis=1)
        similar = shared >= SIMILAR * (sizes[waiting] + sizes[best] - shared)
        shown.append(best)
        folded.append(similar.sum() - 1)
        room[collections[best]] -= 1
        waiting = waiting[~similar]
    return np.array(shown, dtype=int), np.array(folded, dtype=int)


def _packed(members: sparse.csr_array) -> Integers:
    """Each row as bits."""
    places = members.tocoo()
    word, bit = np.divmod(places.col.astype(np.uint64), 64)
    bits = np.zeros((members.shape[0], members.shape[1] // 64 + 1), np.uint64)
    np.add.at(bits, (places.row, word), np.uint64(1) << bit)
    return bits
