"""HO-GSVD against the dense formula in numpy, and `interactions`. `--tiny` is a dry run."""

import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from measure import GENEBRAID, arguments, ctrl_c, process, row, seconds, versus

import genebraid
from genebraid.simulation.cohorts import write_cohort

TINY = "--tiny" in sys.argv
CANCERS = 8


def simulated(genes, samples):
    """Log expression of the tumours of eight simulated cancers."""
    each = samples // CANCERS
    study = genebraid.simulate_cancers(cancers=CANCERS, genes=genes, tumours=3 * each // 2)
    cohorts = []
    for name, counts in study.counts.items():
        cohort = genebraid.read_cohort(counts.iloc[:, :each])
        cohorts.append(replace(cohort, name=name, values=cohort.values.round(3)))
    return cohorts


def dense_seconds(cohorts):
    """S = [(ΣE)(ΣE⁺) - ΣEE⁺] / (T(T - 1)), the formula's cheapest dense form, and its eigenvectors.

    The work on each E is the same, so it is timed on one and counted T times.
    """
    data = [cohort.values.astype(float) for cohort in cohorts]

    def one_cohort():
        e = data[0] @ data[0].T
        return e @ np.linalg.pinv(e, rcond=1e-12, hermitian=True)

    # The same S, without the other seven inversions on the clock.
    stacked = np.hstack(data)
    inverses = np.vstack([np.linalg.pinv(own) for own in data])
    e_sum, inverse_sum, projections = stacked @ stacked.T, inverses.T @ inverses, stacked @ inverses
    pairs = len(data) * (len(data) - 1)
    last = seconds(lambda: np.linalg.eig((e_sum @ inverse_sum - projections) / pairs), 1)
    return len(data) * seconds(one_cohort, 1) + last


def command(cohorts, scratch, recipe):
    folder = scratch / f"{len(cohorts[0].genes)}"
    if not folder.exists():
        folder.mkdir()
        for cohort in cohorts:
            write_cohort(cohort, folder / f"{cohort.name}.tsv")
    options = ["--method", "hogsvd", "--recipe", recipe, "-o", f"{folder}.{recipe}"]
    return process(*GENEBRAID, "modules", *sorted(folder.iterdir()), *options)


def size_of(cohorts):
    return f"{len(cohorts[0].genes):,} genes x {sum(len(c.samples) for c in cohorts):,} samples"


def against_dense(scratch, genes, samples, target):
    cohorts = simulated(genes, samples)
    dense, peer = dense_seconds(cohorts), f"dense numpy, one inversion timed for {CANCERS}"
    for recipe in ("paper", "default"):
        call = partial(genebraid.modules, cohorts, method="hogsvd", recipe=recipe)
        work = f"HO-GSVD {recipe} recipe, {size_of(cohorts)}"
        versus(f"{work}, function", seconds(call, 2), peer, dense, target)
        versus(f"{work}, whole process", command(cohorts, scratch, recipe).seconds, peer, dense, "")


def whole_genome(scratch, genes, samples):
    cohorts = simulated(genes, samples)
    for recipe in ("paper", "default"):
        cost = command(cohorts, scratch, recipe)
        work = f"HO-GSVD {recipe} recipe, {size_of(cohorts)}, whole process"
        row(work, f"{cost.seconds:.3g} s", "", f"{cost.gigabytes:.2f} GB", "under 2 GB")


def interrupted(scratch, genes, samples):
    """In two large cohorts, whose decompositions are the longest single calls."""
    cohorts, files = simulated(genes, samples), [scratch / f"large{n}.tsv" for n in range(2)]
    for place, file in enumerate(files):
        values = np.hstack([own.values for own in cohorts[place::2]])
        names = [f"{file.stem}_{n}" for n in range(values.shape[1])]
        write_cohort(replace(cohorts[0], values=values, samples=names, clinical=None), file)
    for recipe in ("paper", "default"):
        words = ["modules", *files, "--method", "hogsvd", "--recipe", recipe]
        ctrl_c(f"HO-GSVD {recipe} recipe, {size_of(cohorts)}", words, (1, 3, 5, 7, 10, 14))


def real(data, out):
    tables = [word for f in data.glob("tcga/*.pairs.samples.tsv") for word in ("--samples", f)]
    tumours = [*data.glob("tcga/*.pairs.log2.tsv.gz"), *tables, "--where", "group=tumour"]
    cost = process(*GENEBRAID, "modules", *tumours, "--method", "hogsvd", "-o", out)
    row("HO-GSVD, tumours of seven TCGA cancers, whole process", f"{cost.seconds:.3g} s")
    network = data / "knowledge/FIsInGene_2021_with_annotations.txt.gz"
    call = partial(genebraid.interactions, genebraid.load(out).modules, network=network)
    row("`interactions` of those modules in Reactome FI, function", f"{seconds(call, 2):.3g} s")
    cost = process(*GENEBRAID, "interactions", out, "--network", network)
    row("`interactions` of those modules in Reactome FI, whole process", f"{cost.seconds:.3g} s")


if __name__ == "__main__":
    data = arguments(__doc__).data
    with tempfile.TemporaryDirectory() as folder, genebraid.quiet():
        against_dense(Path(folder), 1000, 400, "")
        if not TINY:
            against_dense(Path(folder), 4973, 4000, "50x")
        for measure in (whole_genome, interrupted):
            measure(Path(folder), *((1200, 400) if TINY else (20000, 4000)))
        real(data, Path(folder, "tcga"))
