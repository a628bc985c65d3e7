"""Run every benchmark, and print the tables of docs/benchmarks.md. Options go to each one."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy  # noqa: F401  (loads BLAS, so that it can be named)
from measure import arguments
from threadpoolctl import threadpool_info

SPEED = (
    "network",
    "scale",
    "inputs",
    "enrichment",
    "survival",
    "patients",
    "rewiring",
    "differential",
    "hogsvd",
    "report",
    "studies",
    "cores",
)

given = arguments(
    __doc__,
    pgcna2="pgcna2.py",
    earlier="the src folder of an earlier version",
    scorer="module_quality.py",
    work="for peers' results",
)
kernels = {library.get("architecture") for library in threadpool_info()} - {None}
print(f"{os.cpu_count()} cores; OpenBLAS kernel: {', '.join(kernels)}")
failed = []
for name in (
    *SPEED,
    "null",
    "null_de",
    "evidence",
    *["quality"] * bool(given.pgcna2 and given.scorer and given.work),
):
    print(f"\n## {name}\n", flush=True)
    if name in SPEED:
        print(
            "| Work | genebraid | Peer | Result | Target |\n| --- | --- | --- | --- | --- |",
            flush=True,
        )
    started = time.monotonic()
    script = Path(__file__).with_name(f"{name}.py")
    if subprocess.run([sys.executable, script, *sys.argv[1:]]).returncode:
        failed.append(name)
    print(f"\n{name} took {(time.monotonic() - started) / 60:.1f} minutes.", flush=True)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
