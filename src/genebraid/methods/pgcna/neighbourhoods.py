"""Neighbourhoods: the communities inside the subnetwork of a module (Care et al. 2019)."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from genebraid.core.arrays import Flags, Floats, Integers
from genebraid.core.cohort import Cohort
from genebraid.core.columns import Columns, columns_of, rows_of, text_column
from genebraid.core.errors import InputError, examples
from genebraid.core.modules import Modules
from genebraid.core.names import positions
from genebraid.core.network import Network
from genebraid.core.stored import Fields
from genebraid.methods.evidence.findings import Findings, fields_of
from genebraid.methods.evidence.pool import Pool
from genebraid.methods.evidence.verdicts import Judge
from genebraid.methods.pgcna.build import LEAST_SHARED, links_of, plain_partners
from genebraid.methods.pgcna.communities import best_clusterings
from genebraid.methods.pgcna.discovery import Proposal
from genebraid.methods.pgcna.graph import Graph
from genebraid.methods.pgcna.profiles import Profiles
from genebraid.methods.pgcna.recipes import Recipe
from genebraid.methods.pgcna.resampling import candidates, resample
from genebraid.methods.pgcna.search import best_partners
from genebraid.methods.pgcna.stability import module_tables
from genebraid.methods.pgcna.tiles import partners_in
from genebraid.runtime.console import note, progress, quiet
from genebraid.runtime.parallel import in_threads, stop_if_abandoned
from genebraid.runtime.resources import usable_cores
from genebraid.runtime.workers import Threads

# What is left once the module's own score is taken out is slight, even between cell types.
LEAST_EXCESS = 0.01
# With fewer genes, and fewer values, a module's work is mostly Python's, for which threads queue.
_MANY_GENES, _MANY_VALUES = 300, 300_000
_NO_GENES = np.zeros(0, int)
_NO_LINKS: Columns = {
    "source": _NO_GENES,
    "target": _NO_GENES,
    "correlation": np.zeros(0),
    "cohorts": _NO_GENES,
    "weight": np.zeros(0),
}

# From some of the modules' genes (by position) and their directions: which of them a network has,
# and its links (see `Network`) among those.
Subnetwork = Callable[[Integers, Floats], tuple[Flags, Columns]]


def module_groups(
    modules: Modules, wanted: Sequence[str], separately: bool, name: str | None
) -> dict[str, list[str]]:
    """The modules that are clustered as one, by the name that their neighbourhoods start with."""
    ordered = modules.named(wanted)
    if wanted and not separately:
        return {name or "+".join(ordered): ordered}
    if name is not None:
        raise InputError("--name is for one module, or several taken together. Give --module.")
    return {module: [module] for module in ordered}


def network_builder(profiles: Sequence[Profiles], modules: Modules, recipe: Recipe) -> Subnetwork:
    """The parsimonious network of the genes alone.

    A gene that falls as its module rises is turned over, and so joins the genes that it mirrors.
    """
    pool = Pool(profiles, modules.genes, 1)
    for own, has in zip(profiles, pool.present, strict=True):
        if not has.any():
            raise InputError(
                f"{own.cohort} has none of the modules' genes. It has {examples(own.genes)}; they "
                f"have {examples(modules.genes)}. Give --identifiers or --platform."
            )

    def among(genes: Integers, signs: Floats) -> tuple[Flags, Columns]:
        present = pool.present[:, genes]
        counts = present.sum(axis=1)
        # A cohort that has few of these genes may share none with the others.
        shared = (present & present[counts.argmax()]).sum(axis=1)
        kept = (counts >= 2) & (shared > LEAST_SHARED * counts)
        if not (has := present[kept].any(axis=0)).any():
            return has, _NO_LINKS
        part = _turned(pool, kept, genes[has], signs[has], modules.genes[genes[has]])
        return has, links_of(plain_partners(part, recipe, Threads(1)), recipe)

    return among


def parts_of(network: Network) -> Subnetwork:
    """What `network_builder` gives, for modules that have their network."""
    every: Columns = {**network.links, "correlation": np.abs(network.links["correlation"])}
    size = len(network.genes)

    def among(genes: Integers, _signs: Floats) -> tuple[Flags, Columns]:
        place = np.full(size, -1)
        place[genes] = np.arange(len(genes))
        rows = np.flatnonzero((place >= 0)[every["source"]])
        links = rows_of(every, rows[place[every["target"][rows]] >= 0])
        ends = {end: place[links[end]] for end in ("source", "target")}
        return np.ones(len(genes), bool), links | ends

    return among


def as_cohort(profiles: Profiles) -> Cohort:
    values, samples = np.asarray(profiles.values), pd.RangeIndex(profiles.samples)
    return Cohort(
        name=profiles.cohort, values=values, genes=profiles.genes, samples=samples, scale="ratio"
    )


def find_neighbourhoods(
    modules: Modules,
    groups: Mapping[str, Sequence[str]],
    subnetwork: Subnetwork,
    profiles: Sequence[Profiles],
    recipe: Recipe,
    threads: int | None,
) -> Fields:
    """Cluster the network among each group's genes, and judge it on the ranks in `profiles`."""
    members, names = modules.members, pd.Index(modules.genes.to_numpy(object), dtype=object)
    gene_of, home_of = positions(members["gene"], modules.genes), members["module"].to_numpy(object)
    rows_in, sign_of = members.groupby("module").indices, np.where(members["weight"] < 0, -1.0, 1.0)
    ranks = Pool(profiles, modules.genes, threads) if profiles else None
    workers = Threads(max(1, usable_cores(threads) // max(len(groups), 1)))

    def inside(name: str) -> dict[str, Columns]:
        rows = np.sort(np.concatenate([rows_in[module] for module in groups[name]]))
        rows = rows[np.unique(gene_of[rows], return_index=True)[1]]
        with quiet():
            has, links = subnetwork(gene_of[rows], sign_of[rows])
            if not len(links["source"]):
                return {}
            genes, signs, homes = (own[rows[has]] for own in (gene_of, sign_of, home_of))
            graph = Graph.from_edges(len(genes), links["source"], links["target"], links["weight"])
            runs = best_clusterings(
                graph, recipe.algorithm, recipe.runs, recipe.resolution, recipe.seed, workers
            )
            findings = None
            if ranks and (pool := _beyond_their_mean(ranks, genes, signs, names[genes])):
                findings = _judged(graph, runs.labels[0], pool, recipe)
        found = module_tables(len(genes), links, runs, 0, findings, f"{name}.n")
        gene, weight = found["members"]["gene"], found["members"]["weight"]
        found["members"] |= {
            "gene": names.to_numpy()[genes[gene]],
            "weight": np.where(signs[gene] < 0, -np.maximum(weight, 1e-6), weight),
            "home": homes[gene],
        }
        turned = links["correlation"] * signs[links["source"]] * signs[links["target"]]
        ends = {end: genes[links[end]] for end in ("source", "target")}
        found["edges"] = links | ends | {"correlation": turned}
        for table in found.keys() & {"about", "rejected"}:
            found[table]["parent"] = text_column(
                ["+".join(groups[name])] * len(found[table]["module"])
            )
        return found

    sizes = {name: sum(len(rows_in[own]) for own in group) for name, group in groups.items()}
    by_name: dict[str, dict[str, Columns]] = {}
    with progress("Neighbourhoods", len(groups)) as advance:

        def work(names: list[str]) -> None:
            for name in names:
                stop_if_abandoned()
                by_name[name] = inside(name)
                advance(1)

        tasks = _tasks(sizes, sum(own.samples for own in profiles))
        list(in_threads(work, tasks, threads, ahead=len(tasks)))
    found = [by_name[name] for name in groups]
    for name in (name for name, own in zip(groups, found, strict=True) if not own):
        note(f"{name} has no edges inside it, and so no neighbourhoods.")
    nothing = text_column([])
    empty = {
        "members": {"gene": nothing, "module": nothing, "weight": np.zeros(0), "home": nothing},
        "about": {"module": nothing, "parent": nothing},
        "edges": _NO_LINKS,
    }
    fields = fields_of(*(found if any(found) else [empty]))
    links = columns_of(fields.pop("edges").drop_duplicates(["source", "target"]))
    own = fields.pop("members")
    neighbourhoods = Modules.assemble(
        own.drop(columns="home"),
        modules.genes,
        method="neighbourhoods",
        gene_statistics=modules.gene_statistics,
        edges=Network.from_links(modules.genes, links).edges,
        cohorts=modules.cohorts,
        **fields,
    )
    table = neighbourhoods.members[["gene", "module", "weight"]].merge(
        own[["gene", "module", "home"]]
    )
    table = table.rename(columns={"module": "neighbourhood", "home": "module"})
    return {
        "modules": neighbourhoods,
        "table": table[["gene", "module", "neighbourhood", "weight"]],
    }


def _tasks(sizes: Mapping[str, int], samples: int) -> list[list[str]]:
    """All small groups together, and each other alone."""
    least = min(_MANY_GENES, _MANY_VALUES / max(samples, 1))
    small = [name for name, size in sizes.items() if size < least]
    return [small, *([name] for name, size in sizes.items() if size >= least)]


def _turned(pool: Pool, cohorts: Flags, genes: Integers, signs: Floats, names: pd.Index) -> Pool:
    """Some cohorts' profiles of some genes, each times its sign."""
    rows, profiles = pool.rows[cohorts][:, genes], []
    for whole, row in zip(compress(pool.profiles, cohorts), rows, strict=True):
        has = row >= 0
        values, row = whole.matrix[row[has]], row[has]
        values *= signs[has, None].astype(values.dtype)
        profiles.append(
            Profiles(
                whole.cohort, names[has], values, whole.length[row], whole.variant[row], whole.noise
            )
        )
    own = np.where(rows >= 0, (rows >= 0).cumsum(axis=1) - 1, -1)
    return Pool(profiles, names, 1, own.astype(np.int32, order="C"))


def _beyond_their_mean(ranks: Pool, genes: Integers, signs: Floats, names: pd.Index) -> Pool | None:
    """Any part of a module is coherent. A neighbourhood's genes must share more than the module."""
    if not (kept := ranks.present[:, genes].sum(axis=1) >= 3).any():
        return None
    pool, residuals = _turned(ranks, kept, genes, signs, names), []
    for own in pool.profiles:
        unit = own.matrix / own.length[:, None]
        mean = unit.sum(axis=0)
        unit -= (unit @ mean / max(mean @ mean, 1e-9))[:, None] * mean
        # The lengths stay, as they tell how many values are tied.
        unit *= (own.length / np.maximum(np.sqrt(np.vecdot(unit, unit)), 1e-6))[:, None]
        residuals.append(replace(own, values=unit.astype(np.float32)))
    return pool.seen_as(residuals)


def _judged(graph: Graph, labels: Integers, residuals: Pool, recipe: Recipe) -> Findings:
    table = best_partners(residuals, candidates(recipe), recipe.prior, False, Threads(1))
    resampled = resample(residuals, partners_in(table), recipe)[1]
    judge = Judge(residuals, least_excess=LEAST_EXCESS)
    return Proposal(graph, recipe.resolution, resampled, residuals, judge).findings(
        labels, recipe.prune
    )
