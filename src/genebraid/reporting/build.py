"""Writes report.html, figures/ and export/."""

import gc
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from genebraid.plot.atlas import Atlas
from genebraid.plot.source import Findings
from genebraid.reporting.document import document
from genebraid.reporting.exports import write_gmt, write_network
from genebraid.reporting.figures import map_figures, other_figures, render
from genebraid.reporting.packing import zipped
from genebraid.reporting.payload import known_aliases, payload
from genebraid.reporting.tables import gather_tables
from genebraid.reporting.workbook import sheets_of, workbook
from genebraid.runtime.console import progress
from genebraid.runtime.processes import Processes
from genebraid.runtime.resources import OBJECTS_PER_COLLECTION
from genebraid.steps.result import Result


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    usual = gc.get_threshold()
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@_collecting_seldom()
def write_report(
    result: Result,
    parts: Mapping[str, Result],
    folder: Path,
    *,
    title: str,
    aliases: Mapping[str, str],
    seed: int,
    processes: Processes,
) -> None:
    """`parts` are the folders of the result's sub-modules, by the step that made them."""
    export = folder / "export"
    export.mkdir()
    # Each task is handed out as soon as it can be, and this process joins in after its own work.
    others = [processes.submit(partial(render, plan)) for plan in other_figures(result, seed)]
    findings = Findings(result)
    atlas = Atlas.of_modules(findings, seed) if result.modules is not None else None
    plans = map_figures(atlas) if atlas else []
    maps = [processes.submit(partial(render, plan), long=True) for plan in plans]
    tables = gather_tables(result, parts)
    book = processes.submit(partial(workbook, sheets_of(result, tables, atlas)), long=True)
    with progress("Making the report", len(others) + len(maps) + 1) as advance:
        if atlas and result.modules is not None:
            labels = findings.key(result.modules.names)["label"]
            write_gmt(result.modules, labels, export / "modules.gmt")
            write_network(atlas, export)
        content = payload(result, parts, tables, atlas, seed)
        data = zipped(content | {"title": title, "aliases": known_aliases(aliases, tables, atlas)})
        done = {}
        for task, outcome in processes.results():
            done[task] = outcome
            advance(1)
    (export / "results.xlsx").write_bytes(done[book])
    pictures = [done[task] for task in (*maps, *others)]
    for picture in pictures:
        for name, file in picture.files.items():
            (folder / "figures").mkdir(exist_ok=True)
            (folder / "figures" / name).write_bytes(file)
    page = document(title, data, [picture.entry for picture in pictures])
    (folder / "report.html").write_text(page, encoding="utf-8", newline="\n")
