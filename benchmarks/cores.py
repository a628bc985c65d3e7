"""The serial fraction of `modules` and `run` on 26 cohorts, and what it predicts.

It is Karp and Flatt's (1990), from the times on one core and on all, so whatever else keeps
cores from adding up, such as shared memory bandwidth, counts as serial.
"""

import os
import shutil
import tempfile
from pathlib import Path

from measure import GENEBRAID, process, row
from products import paper_sized_study


def seconds_on(cores, words, out):
    shutil.rmtree(out, ignore_errors=True)
    pinned = ["taskset", "--cpu-list", ",".join(map(str, cores))]
    return process(*pinned, *GENEBRAID, *words, "-o", out).seconds


def serial_fraction(work, words, out):
    cores = sorted(os.sched_getaffinity(0))
    runs = [[seconds_on(own, words, out) for own in (cores[:1], cores)] for _ in range(2)]
    one, every = map(min, zip(*runs, strict=True))
    serial = (every / one - 1 / len(cores)) / (1 - 1 / len(cores))
    predicted = (f"{one * (serial + (1 - serial) / n):.1f} s on {n}" for n in (8, 16, 64))
    row(
        work,
        f"{every:.1f} s on {len(cores)} cores",
        f"one core: {one:.1f} s",
        f"{serial:.0%} serial; predicted: {', '.join(predicted)}",
        "10%",
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        study = paper_sized_study(equal=False).write(Path(folder, "study"))
        cohorts, out = study / "cohorts", Path(folder, "out")
        serial_fraction("`modules`, 26 unequal cohorts", ["modules", cohorts], out)
        more = ["--gene-sets", study / "gene_sets.gmt", "--maf", study / "mutations.maf"]
        serial_fraction("`run` on them, with outcomes and mutations", ["run", cohorts, *more], out)
