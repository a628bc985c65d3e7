"""mutations, traits and stratify against plain R; score and preserve against WGCNA.

A row for the command is a whole process on both sides, from files to files. One for the Python API
starts from a cohort in memory on both. Give --tiny to check that this file runs.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import GENEBRAID, arguments, flags, process, seconds, versus

import genebraid
from genebraid.simulation.cohorts import write_cohort

PEERS = Path(__file__).parent / "peers"
# WGCNA's time is linear in permutations: it is measured at these two counts, and extended.
FEW, MORE, PERMUTATIONS = 1, 3, 200


def ours(name, out, cohort, loaded, options, repeats):
    """Seconds as a function, and as a process on a folder that lacks the result."""
    function, modules = getattr(genebraid, name), genebraid.load(out).modules
    commands = []
    for _ in range(repeats):
        fresh = shutil.copytree(out, f"{out}.fresh")
        commands.append(process(*GENEBRAID, name, fresh, cohort, *flags(options)).seconds)
        shutil.rmtree(fresh)
    return seconds(lambda: function(modules, loaded, **options), 2), min(commands)


def beside_plain_r(title, out, cohort, maf, clinical, subtype, target, repeats=3):
    loaded, traits = genebraid.read_cohort(cohort), ["age", subtype]
    jobs = {
        "mutations": {"maf": [maf]},
        "traits": {"clinical": [clinical], "trait": traits},
        "stratify": {},
    }
    for name, options in jobs.items():
        function, command = ours(name, out, cohort, loaded, options, repeats)
        files = out / "modules.tsv", cohort, maf, clinical, out.parent
        runs = [
            process("Rscript", PEERS / "plain.R", name, *files, *traits) for _ in range(repeats)
        ]
        peer = min(runs, key=lambda run: run.seconds)
        versus(f"`{name}`, {title}, Python", function, "plain R", float(peer.output), "")
        versus(f"`{name}`, {title}, command", command, "plain R", peer.seconds, target)


def beside_wgcna(title, out, discovery, cohort):
    printed = process(
        "Rscript", PEERS / "patients.R", out / "modules.tsv", discovery, cohort, FEW, MORE
    )
    lines = (line.split() for line in printed.output.splitlines() if line.startswith("TIME"))
    peer = {name: float(time) for _, name, time in lines}
    each = (peer[f"preserve{MORE}"] - peer[f"preserve{FEW}"]) / (MORE - FEW)
    peer["preserve"] = peer[f"preserve{FEW}"] + each * (PERMUTATIONS - FEW)
    peer["score"] += peer["mevs"]
    loaded, start = genebraid.read_cohort(cohort), peer["start"] + peer["read"] + peer["library"]
    jobs = {
        "score": ("WGCNA eigengenes and kME", {}, "2x"),
        "preserve": (
            f"WGCNA modulePreservation, {PERMUTATIONS} permutations (scaled from {FEW} and {MORE})",
            {"permutations": PERMUTATIONS},
            "20x",
        ),
    }
    for name, (peer_name, options, target) in jobs.items():
        function, command = ours(name, out, cohort, loaded, options, 2)
        versus(f"`{name}`, {title}, Python", function, peer_name, peer[name], target)
        versus(f"`{name}`, {title}, command", command, peer_name, start + peer[name], target)


def tenfold(folder, cohort, maf, clinical):
    """Each patient ten times under new names, with noise in the expression."""

    def renamed(names, copy):
        return [f"S{copy}.{name.replace('TCGA-', '')}" for name in names]

    read, random = genebraid.read_cohort(cohort, normalize="none"), np.random.default_rng(0)
    noisy = (read.values * random.normal(1, 0.05, read.values.shape) for _ in range(10))
    large = genebraid.Cohort(
        name="tenfold",
        values=np.hstack([own.round(2).astype(np.float32) for own in noisy]),
        genes=read.genes,
        samples=[name for copy in range(10) for name in renamed(read.samples, copy)],
        scale=read.scale,
    )
    paths = [folder / f"tenfold.{kind}" for kind in ("tsv.gz", "maf.gz", "clinical.tsv")]
    write_cohort(large, paths[0])
    for source, path, column in (
        (maf, paths[1], "Tumor_Sample_Barcode"),
        (clinical, paths[2], "sample"),
    ):
        table = pd.read_csv(source, sep="\t", dtype=str, keep_default_na=False, comment="#")
        copies = (table.assign(**{column: renamed(table[column], copy)}) for copy in range(10))
        packing = {"method": "gzip", "compresslevel": 1} if path.suffix == ".gz" else None
        pd.concat(copies).to_csv(path, sep="\t", index=False, compression=packing)
    return paths


def main():
    data, tiny = arguments(__doc__).data, "--tiny" in sys.argv
    with tempfile.TemporaryDirectory() as scratch, genebraid.quiet():
        out = Path(scratch, "out")
        if tiny:
            study = genebraid.simulate(genes=400).write(Path(scratch, "study"))
            cohorts = sorted(study.glob("cohorts/*.tsv.gz"))
            files = cohorts[0], study / "mutations.maf", min(study.glob("cohorts/*.clinical.tsv"))
            title, discovery, subtype = "simulated", cohorts[1], "subtype"
        else:
            breast = data / "cohorts/breast"
            cohorts = sorted(breast.glob("*.tsv.gz"))
            kinds = "expr.tsv.gz", "maf.gz", "clinical.tsv"
            files = [data / f"tcga/BRCA.{kind}" for kind in kinds]
            title, discovery, subtype = "TCGA BRCA", breast / "GSE96058_SCANB.tsv.gz", "pam50"
        genebraid.modules(cohorts, out, runs=10)
        beside_plain_r(title, out, *files, subtype, "2x", 1 if tiny else 3)
        large = tenfold(Path(scratch), *files)
        beside_plain_r(f"{title} ten times over", out, *large, subtype, "10x", 1)
        beside_wgcna(title, out, discovery, files[0])


if __name__ == "__main__":
    main()
