"""How modules were made, and what later steps inherit from that.

A cohort in which the modules were found is read again as it was then. Any other cohort inherits
only the identifiers, which give it the modules' gene names.
"""

import os
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any

import pandas as pd

from genebraid.core.errors import InputError
from genebraid.core.modules import Modules
from genebraid.io.clinical import select_samples
from genebraid.io.expression.counts import SampleFiles
from genebraid.io.expression.pgcna2 import listed_files
from genebraid.io.fingerprint import describe, file_hash, hashes_in
from genebraid.io.folder import ResultFolder, Work
from genebraid.io.manifest import Record
from genebraid.io.tables import read_table
from genebraid.io.text import is_path
from genebraid.prepare.counted import Identities
from genebraid.runtime.console import note
from genebraid.runtime.remembered import Copies
from genebraid.steps.cohort_source import SIDE_INPUTS, Annotation, CohortSource
from genebraid.steps.common import SETTINGS

_KEY_LENGTH = 12


@dataclass(frozen=True)
class Origin:
    """The `options` and `inputs` of the step that made the modules, as in the manifest."""

    record: Mapping[str, Any]
    given: Callable[[], Mapping[str, pd.DataFrame]] = dict
    folder: Path | None = None
    _reading: Lock = field(init=False, default_factory=Lock)

    @staticmethod
    def attach(modules: Modules, work: Work, *, described: bool) -> Modules:
        """Tables that were given as objects go with the modules, since no path leads to them."""
        own = work.inputs.get("cohorts", {}).values()
        tables = [work.inputs.get("identifiers")]
        tables += [table for inputs in own for table in (*inputs["tables"], *inputs["platform"])]
        is_plain = all(table is None for table in tables) and not _changed(work.options)
        given = {
            describe(table)["sha256"][:_KEY_LENGTH]: read_table(table)
            for table in tables
            if isinstance(table, pd.DataFrame)
        }
        inputs = work.described_inputs if described or not is_plain else {}
        return replace(
            modules,
            origin={
                "command": work.command,
                "options": work.options,
                "inputs": inputs,
                "parents": work.parents,
            },
            given=given,
        )

    @property
    def options(self) -> Mapping[str, Any]:
        return dict(self.record.get("options", {}))

    @property
    def _cohorts(self) -> Mapping[str, Any]:
        return dict(self.record.get("inputs", {}).get("cohorts", {}))

    def identifiers(self) -> Any:
        described = self.record.get("inputs", {}).get("identifiers")
        return next(iter(self._found([described] if described else [])), None)

    def recorded(self, cohort: CohortSource) -> Any:
        """The inputs that the cohort had then, or None if the modules were not found in it."""
        data = data_of(describe(cohort.inputs)) if self._cohorts else None
        return next((own for own in self._cohorts.values() if data_of(own) == data), None)

    def handed_down(self, cohort: CohortSource, given: Collection[str]) -> CohortSource:
        """`cohort` with the tables and settings that it had then, unless others are `given`."""
        known = self._cohorts.values()
        if not _changed(self.options) and not any(
            own["tables"] or own["platform"] for own in known
        ):
            return cohort
        if (then := self.recorded(cohort)) is None:
            return cohort
        present = hashes_in(describe(cohort.inputs))
        tables, platform = (
            self._found([table for table in then[name] if table["sha256"] not in present])
            for name in ("tables", "platform")
        )
        settings = {name: v for name, v in _changed(self.options).items() if name not in given}
        wanted = [table for table in then["tables"] if table["sha256"] not in present]
        if "adjust" in settings and len(tables) < len(wanted) and not cohort.tables:
            raise InputError(
                f"{cohort.name} was adjusted by a table that is no longer there. Give it again "
                "with --samples, or give --adjust none."
            )
        return replace(
            cohort,
            companions=[*cohort.companions, *tables],
            platforms=[*cohort.platforms, *([] if "platform" in given else platform)],
            options={**cohort.options, **settings},
        )

    def tell_inherited(self, cohort: CohortSource, given: Collection[str]) -> None:
        settings = {name: v for name, v in _changed(cohort.options).items() if name not in given}
        if settings and self.record:
            said = " ".join(f"--{n} {v}" for n, own in settings.items() for v in pd.Series(own))
            note(f"{cohort.name} is read as it was for the modules: {said}.")

    def samples_in(self, cohort: CohortSource) -> pd.Index:
        """Those that gave modules that do not list their samples."""
        if self.recorded(cohort) is None:
            return pd.Index([], dtype=str)
        where = self.options.get("where", ())
        return select_samples(cohort.label, cohort.table, where, lambda _: True)

    @property
    def cohort_count(self) -> int:
        return len(self._cohorts)

    def cohorts(self) -> dict[str, Any]:
        """The files in which the modules were found, by name, if they are unchanged."""
        found = {}
        for name, recorded in sorted(self._cohorts.items()):
            if files := recorded.get("sample_files"):
                paths = {sample: self._unchanged(file, name) for sample, file in files.items()}
                item: Any = SampleFiles(Path(os.path.commonpath(list(paths.values()))), paths)
            else:
                item = self._unchanged(recorded["expression"], name)
            if info := recorded.get("file_info"):
                listed = listed_files(self._unchanged(info, name))
                item = next(file for file in listed if file.path.resolve() == item.resolve())
            found[name] = CohortSource(
                name=name,
                item=item,
                tables=[],
                companions=self._found(recorded["companions"]),
                platforms=[],
                annotation=Annotation(self.identifiers(), []),
                options=SETTINGS,
            )
        return found

    def identities(self) -> dict[str, Identities]:
        """Who is in each of `cohorts`; none if a file is no longer at hand."""
        with self._reading:  # from Python 3.12 on, cached_property has no lock of its own
            return self._identities.take()

    @cached_property
    def _identities(self) -> Copies[dict[str, Identities]]:
        sources: dict[str, CohortSource] = {}
        with suppress(InputError):
            sources = self.cohorts()
        where = self.options.get("where", ())
        as_then = {n: replace(self.handed_down(own, ()), met=where) for n, own in sources.items()}
        return Copies({name: source.identities() for name, source in as_then.items()})

    def places(self, described: Any) -> list[Path]:
        """Where the file may be now: the study may have moved whole, or the folder alone."""
        if "path" not in described:
            return []
        # Sub-modules lie a folder deeper than the modules whose record they share.
        bases = [self.folder, self.folder / ".."] if self.folder and "relative" in described else []
        paths = [*(base / described["relative"] for base in bases), Path(described["path"])]
        # The very file goes before one that only has its name.
        files = filter(Path.is_file, paths)
        return sorted(files, key=lambda path: file_hash(path) != described["sha256"])

    def _unchanged(self, described: Any, cohort: str) -> Path:
        for path in self.places(described):
            if file_hash(path) == described["sha256"]:
                return path
        raise InputError(
            f"{described['path']}: it has moved or changed since; give the cohorts again."
            if "path" in described
            else f"{cohort} was given as an object, not a file; give the cohorts again."
        )

    def _found(self, tables: list[Any]) -> list[Any]:
        found: list[Any] = []
        for table in tables:
            key = table["sha256"][:_KEY_LENGTH]
            places: list[Any] = self.places(table)
            places = places or [own for name, own in self.given().items() if name == key]
            if not places:
                name = Path(table.get("path", "A table")).name
                note(f"{name} was used to find the modules, and is no longer there. Give it again.")
            found += places[:1]
        return found


def origin_of_copy(file: Any, work: Work) -> Record:
    """A result's own modules.tsv, imported after editing, keeps how its cohorts were read."""
    if not is_path(file) or Path(file).name != "modules.tsv":
        return {}
    try:
        then = ResultFolder(Path(file).parent).origin()
    except InputError:  # it lies in no result folder
        return {}
    if "cohorts" not in then.get("inputs", ()):
        return {}
    inputs = then["inputs"] | {name: own for name, own in work.described_inputs.items() if own}
    options = _changed(then["options"]) | dict(work.options)
    return {"command": work.command, "options": options, "inputs": inputs, "parents": []}


def _changed(options: Mapping[str, Any]) -> dict[str, Any]:
    """The settings for reading that are not the default."""
    return {n: options[n] for n, usual in SETTINGS.items() if (options.get(n) or usual) != usual}


def data_of(inputs: Mapping[str, Any]) -> set[str]:
    """The hashes of a cohort's own files, among its described inputs."""
    return hashes_in({name: own for name, own in inputs.items() if name not in SIDE_INPUTS})
