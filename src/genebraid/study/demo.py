"""The `demo` command: both papers' workflows, on simulated data."""

from __future__ import annotations

import io
from contextlib import redirect_stderr
from dataclasses import KW_ONLY, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import genebraid
from genebraid.core.errors import InputError
from genebraid.core.options import Option, Seed
from genebraid.runtime.console import note, say
from genebraid.runtime.resources import usable_cores
from genebraid.steps.common import Threads
from genebraid.steps.declaration import Step, declare

if TYPE_CHECKING:
    from genebraid.steps.job import Job

_PGCNA = """\
# SIMULATED data: five cohorts of one cancer. truth.tsv has the planted modules.
title = "genebraid demo: five cohorts of one cancer (simulated data)"
cohorts = ["cohorts/sim[1-4]*.tsv.gz"]
validation = ["cohorts/sim5*.tsv.gz"]
clinical = ["cohorts/*.clinical.tsv"]
gene_sets = ["gene_sets.gmt"]
network = ["interactions.tsv"]

[mutations]
cohort = "cohorts/sim1_rnaseq.tsv.gz"
maf = ["mutations.maf"]
"""
_PANCANCER = """\
# SIMULATED data: tumour and normal counts of several cancers. truth.tsv has the planted modules.
title = "genebraid demo: pan-cancer HO-GSVD (simulated data)"
cohorts = ["counts/*.tsv"]
validation = ["validation/*.tsv"]
samples = ["samples.tsv"]
where = ["group=tumour"]
clinical = ["clinical.tsv"]
gene_sets = ["gene_sets/*.gmt"]
network = ["interactions.tsv"]
skip = ["traits", "stratify"]

[de]
reference = "normal"

[modules]
method = "hogsvd"
genes = "consensus"
gene_sets = ["gene_sets/pathways.gmt"]
"""


class Demo(Step["genebraid.Result"]):
    """Run both workflows on simulated data, offline.

    The PGCNA study, whose result is returned, is at the top of `out`, and the HO-GSVD study in
    `pancancer`. Their inputs and study files are in `inputs`.
    """

    out: Annotated[
        "genebraid.typing.FilePath", Option("The result folder.", "DIR", files="one")
    ] = "genebraid-demo"
    _: KW_ONLY
    seed: Seed = 0
    threads: Threads = None

    def run(self, job: Job) -> genebraid.Result:
        from genebraid.io.folder import ResultFolder, Work
        from genebraid.runtime.processes import Processes

        out, folder = Path(self.out), ResultFolder(self.out)
        if (steps := folder.records()) and "simulate" not in steps:
            raise InputError(
                f"{out} holds results of your own, which the demo would replace. Use -o."
            )
        cores = usable_cores(self.threads)
        with folder.locked(), Processes("genebraid.study.work") as other:
            other.start(min(cores - 1, 1))
            folder.run_for_files(Work("simulate", options={"seed": self.seed}), self._write_inputs)
            study = out / "inputs/pancancer/study.toml"
            other.submit(partial(_run_unheard, study, out / "pancancer", max(cores // 2, 1)))
            say("\n== One cancer in several cohorts, by PGCNA ==")
            result = genebraid.run(out / "inputs/pgcna/study.toml", out, threads=cores - cores // 2)
            say("\n== Several cancers, by differential expression and HO-GSVD ==")
            for _, said in other.results():
                say(said.rstrip())
        say(
            f"\nOpen these in a browser. All their data are simulated.\n"
            f"  {out / 'report.html'}\n  {out / 'pancancer' / 'report.html'}\n"
            f"For your own data: genebraid run COHORT... -o out"
        )
        return result

    def _write_inputs(self, staging: Path) -> None:
        note("These data are SIMULATED: no gene, patient or finding here is real.")
        cancers = genebraid.simulate_cancers(self.seed, cancers=4)
        unpaired = replace(cancers, samples=cancers.samples.drop(columns="patient"))
        for name, simulation, study in (
            ("pgcna", genebraid.simulate(self.seed), _PGCNA),
            ("pancancer", unpaired, _PANCANCER),
        ):
            (simulation.write(staging / "inputs" / name) / "study.toml").write_text(study, "utf-8")


def _run_unheard(study: Path, out: Path, threads: int) -> str:
    """Returns what it would have said."""
    with redirect_stderr(io.StringIO()) as said:
        genebraid.run(study, out, threads=threads)
    return said.getvalue()


demo = declare("demo", Demo, example="-o genebraid-demo")
