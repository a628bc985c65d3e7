"""Whole studies, and each command and its function on small, real and tenfold inputs.

The real input is the colorectal cohorts, on which no speed was tuned. The large one has ten times
their values, simulated.
"""

import compileall
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import GENEBRAID, arguments, flags, process, row, seconds

import genebraid


def whole(work, words, out, earlier, repeats=3):
    """The median of alternating runs of this version and the earlier one, after one to compile."""
    versions = [{}, *([{"PYTHONPATH": str(earlier)}] if earlier else [])]
    if earlier:
        compileall.compile_dir(earlier, quiet=2)
    costs, sizes = [[] for _ in versions], [0 for _ in versions]
    for _ in range(1 + repeats):
        for place, environment in reversed(list(enumerate(versions))):
            shutil.rmtree(out, ignore_errors=True)
            costs[place].append(process(*GENEBRAID, *words, "-o", out, **environment))
            sizes[place] = sum(file.stat().st_size for file in out.rglob("*") if file.is_file())
    medians = [sorted(own[1:])[repeats // 2] for own in costs]
    cells = [
        f"{cost.seconds:.1f} s, {cost.cpu_seconds / cost.seconds:.2f} cores busy, "
        f"{cost.gigabytes:.1f} GB, writes {size / 1e6:.0f} MB"
        for cost, size in zip(medians, sizes, strict=True)
    ]
    ratio = f"{medians[-1].seconds / medians[0].seconds:.1f}x" if earlier else ""
    row(work, cells[0], "".join(cells[1:]), ratio, "2x, 1.8 cores, 40 MB")


def whole_studies(data, scratch, earlier):
    whole("`demo`", ["demo"], scratch / "demo", earlier)
    tcga, breast = data / "tcga", data / "cohorts/breast"
    options = {
        "gene_sets": [f for f in data.glob("knowledge/*.gmt*") if "entrez" not in f.name],
        "clinical": [*breast.glob("*.clinical.tsv"), tcga / "BRCA.clinical.tsv"],
        "validation": [tcga / "BRCA.expr.tsv.gz"],
        "maf": [tcga / "BRCA.maf.gz"],
    }
    out, words = scratch / "breast", ["run", *breast.glob("*.tsv.gz"), *flags(options)]
    work = "`run`: 7 breast cohorts, all gene sets, survival, TCGA mutations, report"
    whole(work, words, out, earlier)
    again = min(process(*GENEBRAID, *words, "-o", out) for _ in range(3))
    row("The same with nothing to redo", f"{again.seconds:.2f} s", target="1 s")
    gene = process(*GENEBRAID, "gene", out, "ESR1")
    row("`gene` on that result", f"{gene.seconds:.2f} s", target="2 s")


def simulated(folder, **size):
    study = genebraid.simulate(7, **size)
    study.write(folder)
    cohorts = sorted(folder.glob("cohorts/*.tsv.gz"))
    return (
        cohorts,
        cohorts[0],
        [folder / "gene_sets.gmt"],
        folder / "mutations.maf",
        folder / "interactions.tsv",
    )


def every_command(out, cohorts, sequenced, gene_sets, maf, network):
    """Yield each command's name and its seconds, as a process and as a function."""
    clinical = [Path(str(file).replace(".tsv.gz", ".clinical.tsv")) for file in cohorts]
    yield (
        "inspect",
        process(*GENEBRAID, "inspect", *cohorts).seconds,
        seconds(lambda: genebraid.inspect(cohorts), 1),
    )
    yield (
        "modules",
        process(*GENEBRAID, "modules", *cohorts, "-o", out).seconds,
        seconds(lambda: genebraid.modules(cohorts), 1),
    )
    sparse = {"gene_sets": gene_sets, "baseline": "none"}
    yield (
        "evaluate",
        process(*GENEBRAID, "evaluate", *cohorts, "-o", f"{out}.ways", *flags(sparse)).seconds,
        seconds(lambda: genebraid.evaluate(cohorts, **sparse), 1),
    )
    modules = genebraid.load(out).modules
    other = shutil.copytree(out, f"{out}.copy")
    yield (
        "import",
        process(*GENEBRAID, "import", out / "modules.tsv", "-o", f"{out}.imported").seconds,
        seconds(lambda: genebraid.import_modules(out / "modules.tsv"), 1),
    )
    halves = pd.read_csv(sequenced, sep="\t", index_col=0, nrows=0).T.rename_axis("sample")
    halves["group"] = np.resize(["a", "b"], len(halves))
    halves.to_csv(groups := f"{out}.groups.tsv", sep="\t")
    steps = {
        "enrich": ([], {"gene_sets": gene_sets}),
        "neighbourhoods": ([], {}),
        "interactions": ([], {"network": [network]}),
        "compare": ([other], {}),
        "gene": ([modules["M1"][0], cohorts], {}),
        "score": ([cohorts], {}),
        "survival": ([cohorts], {"clinical": clinical}),
        "traits": ([cohorts], {"clinical": clinical}),
        "mutations": ([sequenced], {"maf": [maf]}),
        "stratify": ([sequenced], {}),
        "preserve": ([sequenced], {}),
        "rewire": ([sequenced], {"samples": [groups], "reference": "a"}),
        "curate": ([cohorts], {"merge": "M1+M2"}),
    }
    for name, (given, options) in steps.items():
        place = other if name == "curate" else out  # which would retire the other results
        words = [word for item in given for word in (item if isinstance(item, list) else [item])]
        command = process(*GENEBRAID, name, place, *words, *flags(options)).seconds
        function = getattr(genebraid, name)
        yield name, command, seconds(lambda: function(modules, *given, **options), 1)  # noqa: B023
    yield (
        "report",
        process(*GENEBRAID, "report", out).seconds,
        seconds(lambda: genebraid.report(out, title="again"), 1),
    )


def by_size(data, scratch):
    colorectal = data / "cohorts/colorectal"
    inputs = {
        "small": simulated(scratch / "small"),
        "real": (
            sorted(colorectal.glob("*.tsv.gz")),
            colorectal / "TCGA_COADREAD.tsv.gz",
            sorted(data.glob("knowledge/*.symbols.gmt*")),
            data / "tcga/COADREAD.maf.gz",
            data / "knowledge/FIsInGene_2021_with_annotations.txt.gz",
        ),
        "large": simulated(
            scratch / "large", genes=16_500, samples=[5920, 1060, 830, 770], modules=40
        ),
    }
    cohorts, _, gene_sets, *_ = inputs["real"]
    words = ["evaluate", *cohorts, "-o", scratch / "ways", *flags({"gene_sets": gene_sets})]
    cost = process(*GENEBRAID, *words)
    row("`evaluate` with all baselines, real", f"{cost.seconds:.0f} s, {cost.gigabytes:.1f} GB")
    columns = [
        list(every_command(scratch / f"{size}.out", *files)) for size, files in inputs.items()
    ]
    print("\n| Command (function) | Small | Real | Ten times that |\n| --- | --- | --- | --- |")
    for cells in zip(*columns, strict=True):
        times = " | ".join(f"{command:.2f} ({function:.2f})" for _, command, function in cells)
        print(f"| `{cells[0][0]}` | {times} |")


if __name__ == "__main__":
    given = arguments(__doc__, earlier="the src folder of an earlier version, to time beside")
    with tempfile.TemporaryDirectory() as folder, genebraid.quiet():
        whole_studies(given.data, Path(folder), given.earlier)
        by_size(given.data, Path(folder))
