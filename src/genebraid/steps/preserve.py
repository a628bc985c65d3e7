"""Whether modules hold together in other cohorts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import KW_ONLY
from typing import TYPE_CHECKING, Annotated

from genebraid.core.errors import counted
from genebraid.core.options import Option, Seed
from genebraid.core.stored import StepResult, stored
from genebraid.runtime.console import note
from genebraid.steps.common import (
    Cohorts,
    Name,
    Reading,
    Source,
    Threads,
)
from genebraid.steps.declaration import Step, declare

if TYPE_CHECKING:
    import pandas as pd

    from genebraid.steps.job import Job

# With a smaller share of new samples, it is the modules' own cohort that was asked for.
LEAST_NEW = 0.2


class Preservation(StepResult):
    """Whether each module still holds together in one cohort.

    Attributes
    ----------
    table
        `module`, `size`, `found` (its genes that are measured here); `preservation` ("strong",
        "moderate", "none" or "untested"); `z`, `p` and `fdr` of the two statistics together;
        `density` (mean correlation of its genes), `density_random`, `z_density`, `p_density`;
        `connectivity` (correlation of its genes' weights with their connectivity here),
        `z_connectivity`, `p_connectivity`. Modules of equal weights have no connectivity.
    circular
        Whether the modules were found in these samples, so that they cannot fail.
    left_out
        Otherwise, how many samples were left out since the modules were found in them.
    """

    table: pd.DataFrame = stored("preservation/{part}.tsv")
    cohort: str
    samples: int
    permutations: int
    circular: bool = False
    left_out: int = 0

    def headline(self) -> str:
        counts = self.table["preservation"].value_counts()
        untested = f"; {counts['untested']} could not be tested" if "untested" in counts else ""
        proof = " The modules were found in it, so this is no validation." * self.circular
        return (
            f"{self.cohort}: {counts.get('strong', 0)} modules are strongly preserved, "
            f"{counts.get('moderate', 0)} moderately and {counts.get('none', 0)} not{untested}."
            f"{proof}"
        )


class Preserve(Reading, Step[dict[str, Preservation]]):
    """Test whether the modules hold together in other cohorts.

    References
    ----------
    Langfelder, Luo, Oldham and Horvath (2011), PLoS Computational Biology 7:e1001057.
    """

    source: Source
    cohorts: Cohorts
    _: KW_ONLY
    permutations: Annotated[
        int, Option("Random gene sets for each module.", ge=20, le=100_000, role="effort")
    ] = 1000
    name: Name = None
    seed: Seed = 0
    threads: Threads = None

    def compute(self, job: Job) -> Preservation:
        from genebraid.methods.patients.preservation import FEWEST_SAMPLES, module_preservation
        from genebraid.steps.discovery_samples import discovery_samples

        read = job.cohort.read()
        seen = discovery_samples(job, job.cohort, read).index
        new = read.samples.difference(seen)
        circular = len(seen) > 0 and len(new) < max(FEWEST_SAMPLES, LEAST_NEW * len(read.samples))
        left_out = 0 if circular else len(seen)
        if left_out:
            note(f"{read.name}: Left out {counted(left_out, 'sample')} that gave the modules.")
            read = read.with_samples(new)
        effort = {"permutations": self.permutations, "seed": self.seed}
        cohort = job.cohort.prepared(read)
        tested = module_preservation(job.modules, cohort, **effort, threads=self.threads)
        return Preservation(**tested, circular=circular, left_out=left_out)

    def sentences(self, result: Preservation) -> Iterator[str]:
        yield (
            f"Preservation in {result.cohort}{self.among} was assessed by density and connectivity "
            f"against {self.permutations:,} random gene sets of equal size (after Langfelder et "
            "al. 2011)."
        )
        if result.circular:
            yield "The modules were found in these samples, so this is no validation."
        if result.left_out:
            yield f"We left out {counted(result.left_out, 'sample')} in which they were found."


preserve = declare(
    "preserve",
    Preserve,
    example="out new_cohort.tsv.gz",
    attribute="preservation",
    kept="per cohort",
    in_study="always",
    cohorts="validation",
    lists_samples=False,
)
