"""Reading and normalising expression, against pandas and limma.

Give --tiny to check that this file runs.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import GENEBRAID, arguments, process, row, seconds, versus

import genebraid
from genebraid.io.tables import read_table
from genebraid.prepare.normalise import normalise
from genebraid.simulation.cohorts import write_cohort

PEER = Path(__file__).parent / "peers/quantile.R"
READ = "import sys, genebraid; [genebraid.read_cohort(path) for path in sys.argv[1:]]"
PANDAS = (
    "import sys, pandas; [pandas.read_csv(path, sep='\\t', index_col=0) for path in sys.argv[1:]]"
)


def simulated(folder, genes, samples):
    random = np.random.default_rng(0)
    values = random.normal(8, 2, (genes, 1)) + random.standard_normal((genes, samples), np.float32)
    cohort = genebraid.Cohort(
        name="simulated",
        values=values.round(3),
        genes=[f"G{number}" for number in random.permutation(genes)],
        samples=[f"S{number}" for number in random.permutation(samples)],
        scale="log",
    )
    path = folder / f"{genes}x{samples}.tsv"
    write_cohort(cohort, path)
    return path


def compare_reading(title, paths, target=""):
    ours = seconds(lambda: [genebraid.read_cohort(path) for path in paths])
    peer = seconds(lambda: [pd.read_csv(path, sep="\t", index_col=0) for path in paths], 2)
    versus(f"Read {title}", ours, "pandas.read_csv", peer, target)
    return ours


def compare_simulated(folder, shrink):
    small = simulated(folder, 100, 5)
    genebraid.read_cohort(small)
    start = process(sys.executable, "-c", READ, small).gigabytes
    times = []
    for genes, samples in ((20_000, 1000), (20_000, 100), (180_000, 200), (1000, 20_000)):
        genes, samples = genes // shrink, samples // shrink
        path, title = simulated(folder, genes, samples), f"{genes:,} x {samples:,} TSV"
        times.append(compare_reading(title, [path], "2x"))
        added = process(sys.executable, "-c", READ, small, path).gigabytes - start
        share = f"{added * 1e9 / (4 * genes * samples):.1f}x its float32 size"
        target = "at most 3x" if genes * samples >= 10**7 else ""
        row(f"Memory added by {title}", f"{added:.2f} GB", "", share, target)
    row("Ten times the samples", "", "", f"{times[0] / times[1]:.1f}x the time", "about 10x")


def compare_real(data, tiny):
    breast = sorted((data / "cohorts/breast").glob("*.tsv.gz"))[-1 if tiny else 0 :]
    large = breast[-1] if tiny else data / "tcga/BRCA.expr.tsv.gz"
    compare_reading(f"{len(breast)} breast cohorts", breast)
    compare_reading(large.name, [large])
    ours, peer = (process(sys.executable, "-c", code, large).seconds for code in (READ, PANDAS))
    versus(f"Read {large.name}, whole process", ours, "pandas.read_csv", peer, "")

    maf = data / "tcga/BRCA.maf.gz"
    peer = seconds(lambda: pd.read_csv(maf, sep="\t", dtype=str))
    versus(
        f"Read {maf.name} as text", seconds(lambda: read_table(maf)), "pandas.read_csv", peer, ""
    )

    cohort = genebraid.read_cohort(large)
    ours = seconds(lambda: normalise(cohort, "quantile"))
    peer = float(process("Rscript", PEER, large).output)
    versus(f"Quantile normalise {large.name}", ours, "limma", peer, "")
    row("`inspect` the breast cohorts", f"{process(*GENEBRAID, 'inspect', *breast).seconds:.3g} s")


if __name__ == "__main__":
    data, tiny = arguments(__doc__).data, "--tiny" in sys.argv
    with tempfile.TemporaryDirectory() as scratch, genebraid.quiet():
        compare_simulated(Path(scratch), 20 if tiny else 1)
        compare_real(data, tiny)
