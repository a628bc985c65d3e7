"""Finding modules, against PGCNA2, WGCNA, the bare products, scipy, igraph and leidenalg."""

import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import igraph
import leidenalg
import numpy as np
from measure import GENEBRAID, arguments, ctrl_c, process, row, seconds, versus
from module_peers import pgcna2, wgcna
from products import bare_products, network_seconds, paper_sized_study
from scipy.stats import rankdata

import genebraid
from genebraid.methods.pgcna.communities import graph_of
from genebraid.methods.pgcna.graph import cluster
from genebraid.simulation.cohorts import write_cohort
from genebraid.stats.ranks import centred_ranks


def modules(files, *options, **environment):
    with tempfile.TemporaryDirectory() as out:
        return process(*GENEBRAID, "modules", *files, "-o", out, *options, **environment)


def whole_processes(data, script, scratch):
    breast = sorted((data / "cohorts/breast").glob("*.tsv.gz"))
    cold = modules(breast, "--min-cohorts", 2, NUMBA_CACHE_DIR=str(scratch / "cache"))
    ours = min(modules(breast, "--min-cohorts", 2) for _ in range(3))
    row("First run's compilation", f"{cold.seconds - ours.seconds:.0f} s", target="30 s")
    row(
        "`--help`",
        f"{min(process(*GENEBRAID, '--help') for _ in range(3)).seconds:.2f} s",
        target="0.3 s",
    )
    if script is not None:
        peer = pgcna2(script, breast, scratch / "pgcna2")
        versus(
            "7 breast cohorts, default recipe; PGCNA2 with 100 Leiden runs",
            ours.seconds,
            "PGCNA2",
            peer.seconds,
            "150x",
        )
    else:
        row("7 breast cohorts, default recipe", f"{ours.seconds:.2f} s")
    tcga = [data / "tcga/BRCA.expr.tsv.gz"]
    ours, peer = (
        min(modules(tcga) for _ in range(3)),
        wgcna(tcga, scratch / "wgcna.tsv", os.cpu_count()),
    )
    versus("TCGA BRCA", ours.seconds, "WGCNA", peer.seconds, "20x")
    share = f"{ours.gigabytes / peer.gigabytes:.2f} of it"
    row(
        "The same, memory",
        f"{ours.gigabytes:.2f} GB",
        f"WGCNA: {peer.gigabytes:.2f} GB",
        share,
        "0.2",
    )


def paper_size(scratch):
    for label, equal, target in (("equal", True, "1.25x"), ("unequal", False, "0.8x")):
        cohorts = paper_sized_study(equal).cohorts
        ours, genes = network_seconds(cohorts, keep_variant=1 if equal else 0.8)
        bare = bare_products(genes, [len(cohort.samples) for cohort in cohorts])
        work = f"Default search: 26 {label} cohorts, {genes:,} genes, 7,464 samples"
        row(
            work,
            f"{ours:.1f} s",
            f"bare products: {bare:.1f} s",
            f"{ours / bare:.2f}x the time",
            target,
        )
    ranking = seconds(lambda: [centred_ranks(cohort.values) for cohort in cohorts], 2)
    peer = seconds(lambda: [rankdata(np.nan_to_num(c.values), axis=1) for c in cohorts], 1)
    versus("Ranking those, one core", ranking, "`rankdata`", peer, "4x")
    files = [scratch / f"{cohort.name}.tsv" for cohort in cohorts]
    for cohort, file in zip(cohorts, files, strict=True):
        write_cohort(cohort, file)
    whole = modules(files)
    row(
        "The whole command on those",
        f"{whole.seconds:.1f} s, {whole.gigabytes:.2f} GB",
        target="1 GB",
    )


def leidenalg_modularity(graph, weights, seed):
    kind = leidenalg.ModularityVertexPartition
    found = leidenalg.find_partition(graph, kind, weights=weights, n_iterations=-1, seed=seed)
    return graph.modularity(found.membership, weights)


def communities(data, runs=100):
    breast = sorted((data / "cohorts/breast").glob("*.tsv.gz"))
    network = genebraid.modules(breast, min_cohorts=2, runs=1).network
    graph, weights = graph_of(network), network.edges["weight"].tolist()
    peer = igraph.Graph(len(network.genes), np.column_stack(network.ends).tolist())
    peers = {
        "louvain": (lambda: peer.community_multilevel(weights), "10x"),
        "leiden": (lambda: peer.community_leiden("modularity", weights, n_iterations=-1), "4x"),
    }
    for algorithm, (run, target) in peers.items():
        ours = seconds(lambda a=algorithm: [cluster(graph, a, 1.0, 0, n) for n in range(20)], 2)
        theirs = seconds(lambda run=run: [run() for _ in range(20)], 1)
        versus(
            f"One {algorithm.title()} run, breast network", ours / 20, "igraph", theirs / 20, target
        )
    ours = max(cluster(graph, "leiden", 1.0, 0, n)[1] for n in range(runs))
    with ProcessPoolExecutor() as pool:
        theirs = max(pool.map(partial(leidenalg_modularity, peer, weights), range(runs)))
    row(
        f"Best modularity of {runs}",
        f"{ours:.5f}",
        f"leidenalg: {theirs:.5f}",
        f"{ours - theirs:+.5f}",
        "-0.001",
    )


def interrupted_evaluation(data):
    breast = sorted((data / "cohorts/breast").glob("*.tsv.gz"))
    words = ["evaluate", *breast, "--gene-sets", data / "knowledge/cancer_drivers.gmt"]
    words += ["--edges-per-gene", 3, "--runs", 1, "--baseline-runs", 1000]
    for baseline in ("unpruned", "power", "sigmoid", "k-means", "linkage", "ipcc"):
        ctrl_c(f"`evaluate --baseline {baseline}`", [*words, "--baseline", baseline], (12, 24))


if __name__ == "__main__":
    given = arguments(__doc__, pgcna2="pgcna2.py; without it that peer is left out")
    with tempfile.TemporaryDirectory() as folder, genebraid.quiet():
        whole_processes(given.data, given.pgcna2, Path(folder))
        paper_size(Path(folder))
        communities(given.data)
        interrupted_evaluation(given.data)
