"""enrich against gseapy, and SCES against the bare sparse products that it needs."""

import random
import sys
import tempfile
from pathlib import Path

import gseapy
import numpy as np
import pandas as pd
from measure import GENEBRAID, arguments, process, row, seconds, versus

import genebraid
from genebraid.core.gene_sets import GeneSets, incidence
from genebraid.io.gene_sets import read_gene_sets
from genebraid.methods.annotate.population import sets_to_test
from genebraid.methods.annotate.sces import sces_of_clusterings
from genebraid.methods.pgcna.communities import best_clusterings, graph_of
from genebraid.runtime.workers import open_workers

# gseapy tests one module at a time, at a cost that is linear in their number.
PEER_MODULES = 3


def against_gseapy(name, folder, files):
    modules, sets = genebraid.load(folder).modules, read_gene_sets(files)
    tested = dict(sets_to_test(sets, modules.genes).items())
    sample = random.Random(0).sample(list(modules.names), PEER_MODULES)
    background = list(modules.genes)

    def peer():
        for module in sample:
            gseapy.enrich(modules[module], tested, background=background, no_plot=True)

    theirs = seconds(peer, 1) * len(modules.names) / PEER_MODULES
    label = f"gseapy, scaled from {PEER_MODULES} modules"
    work = f"{name}: {len(modules.names)} modules, {len(tested):,} sets"
    ours = seconds(lambda: genebraid.enrich(modules, sets))
    versus(f"`enrich` in Python, {work}", ours, label, theirs, "20x")
    options = [word for file in files for word in ("--gene-sets", file)]
    whole = process(*GENEBRAID, "enrich", folder, *options).seconds
    versus(f"`enrich`, whole process (the peer: its calls alone), {work}", whole, label, theirs, "")


def grown(sets, count):
    """Exactly `count` sets: these, and copies with the genes shuffled."""
    shuffle = np.random.default_rng(0).permutation
    copies = [
        GeneSets.from_matrix(
            sets.table.assign(collection=f"{copy} " + sets.table["collection"]),
            pd.Index(shuffle(sets.genes)) if copy else sets.genes,
            sets.matrix,
        )
        for copy in range(count // len(sets) + 1)
    ]
    every = GeneSets.combine(copies)
    return GeneSets.from_matrix(every.table[:count], every.genes, every.matrix[:count])


def against_bare_products(modules, files, runs, count):
    genes, graph = modules.genes, graph_of(modules.network)
    with open_workers(None) as workers:
        labels = best_clusterings(graph, "leiden", runs, 1, 0, workers).labels
    sets = grown(sets_to_test(read_gene_sets(files), genes), count)
    members = [
        incidence(np.flatnonzero(run >= 0), run[run >= 0], (len(genes), run.max() + 1))
        for run in labels
    ]
    matrix = sets.matrix_over(genes)
    bare = seconds(lambda: [(matrix @ own).nnz for own in members])
    work = f"SCES, {len(labels)} clusterings, {len(sets):,} sets"
    one = seconds(lambda: sces_of_clusterings(labels, genes, sets, 1))
    row(
        f"{work}, one thread",
        f"{one:.3g} s",
        f"bare products: {bare:.3g} s",
        f"{one / bare:.2f}x the time",
        "at most 3x",
    )
    reading = seconds(lambda: read_gene_sets(files)) * count / len(read_gene_sets(files))
    whole = reading + seconds(lambda: sces_of_clusterings(labels, genes, sets))
    row(
        f"{work}, all cores, with reading (scaled to that many)",
        f"{whole:.3g} s",
        target="under 5 s",
    )


def main(scratch):
    study = genebraid.simulate()
    files = [study.write(scratch / "study") / "gene_sets.gmt"]
    small = genebraid.modules(study.cohorts, scratch / "small", runs=10)
    against_gseapy("simulated", scratch / "small", files)
    if "--tiny" in sys.argv:
        against_bare_products(small, files, 3, 500)
        return
    data = arguments(__doc__).data
    files = [file for file in (data / "knowledge").glob("*.gmt*") if "entrez" not in file.name]
    cohorts = sorted((data / "cohorts/breast").glob("*.tsv.gz"))
    breast = genebraid.modules(cohorts, scratch / "breast")
    against_gseapy("breast", scratch / "breast", files)
    against_bare_products(breast, files, 100, 40_000)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, genebraid.quiet():
        main(Path(folder))
