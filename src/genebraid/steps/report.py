"""The offline report, figures and exports."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import KW_ONLY, replace
from pathlib import Path
from typing import TYPE_CHECKING

import genebraid
from genebraid.core.errors import InputError
from genebraid.core.options import Seed
from genebraid.runtime.console import say
from genebraid.runtime.resources import usable_cores
from genebraid.steps.common import (
    Identifiers,
    Source,
    Threads,
    Title,
)
from genebraid.steps.declaration import Step, declare

if TYPE_CHECKING:
    from genebraid.runtime.processes import Processes
    from genebraid.steps.job import Job

# With more, the report would only wait for the work that its own process cannot share.
MOST_PROCESSES = 4
# Starting a process costs as much as drawing the figures of this many steps.
STEPS_PER_PROCESS = 3

_early: ContextVar[Processes | None] = ContextVar("early", default=None)


class Report(Step[Path]):
    """Write the offline HTML report, figures and exports.

    They show whatever steps the result folder holds. The search box knows the aliases in
    `identifiers`, which is by default the table that the modules were found with. The function
    returns the path of report.html.
    """

    source: Source
    _: KW_ONLY
    title: Title = None
    identifiers: Identifiers = None
    seed: Seed = 0
    threads: Threads = None

    def run(self, job: Job) -> Path:
        from genebraid.io.stored import inside

        if job.folder is None:
            raise InputError(
                "A report is made from a result folder. Pass `out=` to `modules`, and give that."
            )
        path, steps = job.folder.path, job.folder.records()
        steps.pop("report", None)
        parts = {
            name: inside(path, name) for s in steps.values() for name in s["subfolders"].values()
        }
        title = self.title or path.resolve().name

        def write(folder: Path) -> None:
            with _early.get() or _processes() as processes:
                processes.start(_further_processes(len(steps), self.threads))
                from genebraid.io.identifiers import read_identifiers
                from genebraid.reporting.build import write_report

                write_report(
                    _findings(path),
                    {name: _findings(part) for name, part in parts.items()},
                    folder,
                    title=title,
                    aliases=read_identifiers(job.identifiers).by_alias,
                    seed=self.seed,
                    processes=processes,
                )

        if not steps:
            _findings(path)  # which says what is wrong
        work = job.having(title=title).work(inputs={"results": job.folder.files()})
        # Every later step outdates the report, which is no loss that calls for a copy.
        work = replace(work, parents=tuple(steps), by="study" if job.by == "study" else "derived")
        job.folder.run_for_files(work, write)
        say(f"Open {path / 'report.html'} in a browser.")
        return path / "report.html"


@contextmanager
def early_drawing(steps: int, threads: int | None) -> Iterator[None]:
    """Start the processes of a report of about so many `steps`, to import while others are done."""
    with _processes() as processes:
        processes.start(_further_processes(steps, threads))
        token = _early.set(processes)
        try:
            yield
        finally:
            _early.reset(token)


def _processes() -> Processes:
    from genebraid.runtime.processes import Processes

    return Processes("genebraid.reporting.figures")


def _further_processes(steps: int, threads: int | None) -> int:
    return min(usable_cores(threads) - 1, MOST_PROCESSES, steps // STEPS_PER_PROCESS)


def _findings(path: Path) -> genebraid.Result:
    """The folder's results, without an earlier report and the large tables that none shows."""
    result = genebraid.load(
        path, without=("kme", "eigengenes", "gene_fits", "genes_by_endpoint", "null_contrasts")
    )
    return replace(
        result, steps={key: step for key, step in result.steps.items() if key != "report"}
    )


report = declare(
    "report",
    Report,
    example='out --title "Breast cancer modules"',
    in_study="always",
    needs_modules=False,
)
