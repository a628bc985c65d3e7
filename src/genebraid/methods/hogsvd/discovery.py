"""HO-GSVD modules: the genes that stand out on each top vector."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from genebraid.core.cohort import Cohort
from genebraid.core.columns import Columns, columns_of, table_of
from genebraid.core.modules import Modules
from genebraid.methods.batches import Layout, explained_by_columns
from genebraid.methods.evidence.findings import Findings, fields_of, renamed
from genebraid.methods.evidence.options import FEWEST_MEMBERS
from genebraid.methods.evidence.pool import Members, Pool
from genebraid.methods.evidence.verdicts import Judge
from genebraid.methods.evidence.weak_genes import levels_of
from genebraid.methods.hogsvd.coherence import ranked, sharing, where_coherent
from genebraid.methods.hogsvd.mixture import heavy_mean
from genebraid.methods.hogsvd.pathways import best_pathways, pathway_failures
from genebraid.methods.hogsvd.pruning import following_genes
from genebraid.methods.hogsvd.recipes import Recipe
from genebraid.methods.hogsvd.vectors import TopVectors, found_again, top_vectors
from genebraid.runtime.console import note
from genebraid.runtime.parallel import in_threads, thread_map
from genebraid.stats.tail_area import tail_area_q_values

FEWEST_GENES_FOR_A_GOOD_NULL = 200


def find_modules(
    cohorts: Sequence[Cohort],
    layouts: Sequence[Layout],
    recipe: Recipe,
    pathways_of: Callable[[Modules], pd.DataFrame] | None,
    threads: int | None,
    /,
    **tables: Any,
) -> Modules:
    """The modules of complete cohorts that have the same genes, with `tables` as further fields.

    `pathways_of` gives an enrichment table, for the pathway filter.
    """
    genes, top = cohorts[0].genes, top_vectors(cohorts, recipe, threads)
    if len(genes) < FEWEST_GENES_FOR_A_GOOD_NULL:
        note(f"With under {FEWEST_GENES_FOR_A_GOOD_NULL} genes, q-values are unreliable.")
    loadings, q_values = _tested(top.loadings, threads)
    passing = (q_values < recipe.q_value).to_numpy(bool)
    # Until the filters are through, a module goes by the number of its vector.
    gene, vector = np.nonzero(passing & (passing.sum(axis=0) >= FEWEST_MEMBERS))
    members = Members(gene, vector, loadings.to_numpy(float)[gene, vector], loadings.shape[1])
    findings = _judged(members, cohorts, top, recipe, threads)
    fate = pd.Series(findings.evidence.modules["verdict"], dtype=str).where(
        members.sizes > 0, f"under {FEWEST_MEMBERS} genes"
    )
    fate[findings.reported.module] = "kept"
    vectors = pd.DataFrame({"vector": loadings.columns, "eigenvalue": top.eigenvalues.to_numpy()})
    coherence = where_coherent(table_of(findings.evidence.cohorts))
    about = vectors.join(sharing(coherence))
    if pathways_of is not None and len(findings.reported.gene):
        titles = dict(enumerate(loadings.columns))
        rows = table_of(renamed(_rows(findings.reported, genes), titles))
        enrichment = pathways_of(Modules.assemble(rows, genes, method="hogsvd"))
        failures = pathway_failures([titles[own] for own in findings.reported.names()], enrichment)
        failed, own = vectors["vector"].isin(failures).to_numpy(), findings.candidates
        fate[failed] = vectors["vector"].map(failures)[failed]
        findings = findings._replace(candidates=own.only(~failed[own.module]))
        about = about.join(best_pathways(enrichment), on="vector")

    found = findings.tables(_rows(findings.reported, genes), columns_of(about), signed=True)
    fields, names = fields_of(found), findings.reported.names()
    _note_fates(fate.set_axis(loadings.columns))
    if not names and recipe.components != "auto" and recipe.vectors is None:
        note("Many --components raise the noise level. Try fewer, or auto.")
    vectors = vectors.assign(
        genes=passing.sum(axis=0),
        module=pd.Series(names, dtype=str).reindex(vectors.index, fill_value=""),
        fate=fate,
    )
    own_tables = {"vectors": vectors, "loadings": loadings, "q_values": q_values}
    hogsvd = (
        top.tables | own_tables | {"coherence": table_of(renamed(columns_of(coherence), names))}
    )
    fields["explained"] = explained_by_columns(layouts, findings)
    return Modules.assemble(**fields, genes=genes, method="hogsvd", hogsvd=hogsvd, **tables)


def _judged(
    members: Members,
    cohorts: Sequence[Cohort],
    top: TopVectors,
    recipe: Recipe,
    threads: int | None,
) -> Findings:
    pool = Pool(thread_map(ranked, cohorts, threads, "Ranking genes"), cohorts[0].genes, threads)
    # Vectors favour genes that vary much, as those of an array's background do not.
    levels = in_threads(lambda cohort: levels_of(cohort, cohort.genes), cohorts, threads)
    judge = Judge(pool, list(levels), loose=0)
    follows = None
    if recipe.prune:
        coherence = where_coherent(table_of(judge.weigh(members, np.ones(members.modules)).cohorts))
        follows = following_genes(table_of(_rows(members, pool.genes)), cohorts, coherence)
    again = partial(found_again, top=top, recipe=recipe, threads=threads)
    return Findings.of(judge, members, follows, again)


def _rows(members: Members, genes: pd.Index) -> Columns:
    names = genes.to_numpy(object)[members.gene]
    return {"gene": names, "module": members.module, "weight": members.weight}


def _tested(vectors: pd.DataFrame, threads: int | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each vector centred on its mixture's heavy component, and its genes' q-values."""
    loadings, q_values = vectors.to_numpy(float, copy=True), np.empty(vectors.shape)

    def test(vector: int) -> None:
        own = loadings[:, vector].copy()
        loadings[:, vector] = own = own - heavy_mean(own)
        q_values[:, vector] = tail_area_q_values(own)

    list(in_threads(test, range(vectors.shape[1]), threads))
    labels = vectors.index, vectors.columns
    return pd.DataFrame(loadings, *labels), pd.DataFrame(q_values, *labels)


def _note_fates(fate: pd.Series) -> None:
    dropped = fate[fate != "kept"]
    if fate.empty:
        note("No module: nothing that these cohorts share stands above the noise.")
    elif len(dropped):
        reasons = dropped.groupby(dropped).groups
        why = "; ".join(f"{', '.join(vectors)}: {reason}" for reason, vectors in reasons.items())
        lead = "No module: all" if len(dropped) == len(fate) else f"{len(dropped)} of the"
        note(f"{lead} {len(fate)} top vectors were dropped ({why}).")
