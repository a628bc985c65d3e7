"""Very many features, very many cohorts under a memory limit, a cluster, and Ctrl-C."""

import tempfile
import time
from pathlib import Path

import numpy as np
from distributed import Client, LocalCluster
from measure import GENEBRAID, ctrl_c, process, row, seconds
from products import bare_products, network_seconds

import genebraid
from genebraid.runtime.workers import Shared, open_workers
from genebraid.simulation.cohorts import write_cohort, write_gene_sets


def shown(cost):
    return f"{cost.seconds:.0f} s, {cost.gigabytes:.2f} GB"


def many_features(folder):
    study = genebraid.simulate(3, genes=180_000, samples=[200], modules=60)
    file, sets, out = folder / "probes.tsv", folder / "sets.gmt", folder / "probes"
    write_cohort(study.cohorts[0], file)
    write_gene_sets(study.gene_sets, sets)
    words = ["modules", file, "--keep-variant", 1, "--algorithm", "louvain", "--runs", 1000]
    ctrl_c("`modules`, 180,000 features", words, (1, 1.5, 2, 3, 8, 45, 60))
    row(
        "180,000 features x 200 samples, 1,000 Louvain runs",
        shown(process(*GENEBRAID, *words, "-o", out)),
        target="3 min",
    )
    tight = process(*GENEBRAID, *words[:-1], 200, "-o", folder / "small", "--memory", "1GB")
    row("The same with 200 runs and `--memory 1GB`", shown(tight), target="1 GB")
    ours, genes = network_seconds(study.cohorts, keep_variant=1)
    bare = bare_products(genes, [200])
    row(
        "Its network",
        f"{ours:.1f} s",
        f"bare products: {bare:.1f} s",
        f"{ours / bare:.2f}x the time",
        "1.4x",
    )
    for step in (["enrich", out, "--gene-sets", sets], ["score", out, file], ["report", out]):
        row(f"`{step[0]}` on that result", shown(process(*GENEBRAID, *step)))


def many_cohorts(folder):
    (folder / "cohorts").mkdir()
    for cohort in genebraid.simulate(
        4, genes=20_000, samples=[300] * 100, modules=40, coverage=1
    ).cohorts:
        write_cohort(cohort, folder / "cohorts" / f"{cohort.name}.tsv")
    command = [*GENEBRAID, "modules", folder / "cohorts", "-o"]
    free, tight = (
        process(*command, folder / "free"),
        process(*command, folder / "tight", "--memory", "1GB"),
    )
    assert (folder / "free/edges.tsv").read_bytes() == (folder / "tight/edges.tsv").read_bytes()
    work = "100 cohorts x 20,000 genes x 300 samples, `--memory 1GB`"
    row(
        work,
        shown(tight),
        f"no limit: {shown(free)}",
        f"{tight.seconds / free.seconds:.2f}x the time",
        "1 GB, 1.5x",
    )


def cluster(genes, samples, runs):
    """One worker against two, and the costs from which larger clusters can be estimated."""
    cohorts = genebraid.simulate(5, genes=genes, samples=[samples], modules=40).cohorts
    took = {}
    for count in (1, 2):
        with (
            LocalCluster(
                n_workers=count, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
            ) as local,
            Client(local) as client,
        ):
            genebraid.modules(genebraid.simulate().cohorts, scheduler=client)
            before = time.process_time()
            took[count] = seconds(
                lambda: genebraid.modules(
                    cohorts, scheduler=client, algorithm="louvain", runs=runs
                ),
                1,
            )
            own = time.process_time() - before
    work = f"Two one-thread Dask workers: {genes:,} x {samples} samples, {runs:,} Louvain runs"
    row(
        work,
        f"{took[2]:.1f} s",
        f"one worker: {took[1]:.1f} s",
        f"{took[1] / took[2]:.2f}x",
        "1.7x",
    )
    row("Of that, CPU time of the client and scheduler", f"{own:.1f} s")


def cluster_overheads(tasks=500, megabytes=100):
    local = LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with local, Client(local) as client, open_workers(None, client) as workers:
        empty = seconds(lambda: list(workers.map(abs, [(0,)] * tasks)), 2)
        row("An empty task on Dask", f"{1000 * empty / tasks:.1f} ms")
        panel = Shared(lambda: np.zeros(megabytes * 10**6, np.int8))
        sent = seconds(lambda: list(workers.map(len, [(panel,)])), 2)
        row("Sending data to a worker, on loopback", f"{megabytes / sent:.0f} MB/s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, genebraid.quiet():
        many_features(Path(scratch))
        many_cohorts(Path(scratch))
        cluster_overheads()
        cluster(180_000, 200, 1000)
