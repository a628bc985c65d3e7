"""One call of a step: its modules and cohorts, and its place in the result folder."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, is_dataclass, replace
from functools import cached_property
from typing import Any, Self

import pandas as pd

import genebraid
from genebraid.core.cohort import Cohort
from genebraid.core.errors import InputError
from genebraid.core.gene_sets import GeneSets
from genebraid.core.modules import Modules
from genebraid.core.options import as_list
from genebraid.core.stored import StepResult
from genebraid.io.checkpoint import Checkpoint
from genebraid.io.clinical import comparing, parse_condition
from genebraid.io.folder import ResultFolder, Work
from genebraid.io.gene_sets import read_gene_sets
from genebraid.io.manifest import Asker, Record
from genebraid.io.text import is_path
from genebraid.prepare.adjust import column_of, sparing
from genebraid.prepare.tissues import columns_tell_tissue
from genebraid.runtime.console import say
from genebraid.runtime.parallel import side_by_side, stop_if_abandoned
from genebraid.runtime.remembered import Copies, remembered
from genebraid.runtime.room import sharing_room, taking_room
from genebraid.steps.analyses import beside_other_file, beside_other_selection, make_room
from genebraid.steps.cohort_source import CohortSource
from genebraid.steps.cohorts import open_cohorts
from genebraid.steps.common import Reading, selection
from genebraid.steps.declaration import Command, Step
from genebraid.steps.origin import Origin

# The key holds these with each cohort.
_OF_COHORTS = {"cohorts", "cohort", "clinical", *Reading.fields()} - {"identifiers"}
_MET = ("where", "adjust", "protect")
# A cohort as it is read, arranged and normalised, and a step's own copies of it.
_BYTES_PER_VALUE = 24


@dataclass(frozen=True, eq=False)
class Job:
    """`given` names the options that were set, and not left to their default."""

    command: Command
    options: Step[Any]
    given: frozenset[str]
    # For a step that is kept per cohort, the one at hand.
    part: CohortSource | None = None
    checkpoint: Checkpoint | None = None
    by: Asker = "hand"
    # All cohorts of the study that makes this call, of which it may get only some.
    study: Sequence[CohortSource] = ()

    def having(self, **options: Any) -> Self:
        """As if these options had been given."""
        changed = replace(self.options, **options)
        return replace(self, options=changed, given=self.given | set(options))

    def inheriting(self, names: Iterable[str]) -> Self:
        """Those of these options that were not given are as they were for the modules."""
        then = self.origin.options
        return self.having(**{n: then[n] for n in names if n in then and n not in self.given})

    def on_own_cohorts(self) -> Self:
        """Unless others were given, with the cohorts in which the modules were found."""
        if as_list(self.options.values()["cohorts"]):
            return self
        if not (own := self.origin.cohorts()):
            raise InputError("Give the cohorts too: it is not known where these modules came from.")
        return self.having(cohorts=own)

    @cached_property
    def folder(self) -> ResultFolder | None:
        place = getattr(self.options, "source", getattr(self.options, "out", None))
        return ResultFolder(place) if is_path(place) else None

    @cached_property
    def modules(self) -> Modules:
        return modules_of(self.options.values()["source"])

    @cached_property
    def origin(self) -> Origin:
        """How the modules were made."""
        if not isinstance(self.options.values().get("source"), str | os.PathLike | Mapping):
            return Origin({})
        if self.folder is None:
            return Origin(self.modules.origin, lambda: self.modules.given)
        return Origin(self.folder.origin(), lambda: self.modules.given, self.folder.path)

    @cached_property
    def identifiers(self) -> Any:
        given = self.options.values().get("identifiers")
        return given if "identifiers" in self.given else self.origin.identifiers()

    @cached_property
    def cohorts(self) -> list[CohortSource]:
        """Not read yet. What was not given is as the modules' own cohorts had it."""
        values = self.options.values()
        if self.part or not (items := as_list(values.get("cohorts", values.get("cohort")))):
            return as_list(self.part)
        reading = self.options.values(Reading) | {"identifiers": self.identifiers}
        cohorts = items[0] if len(items) == 1 and isinstance(items[0], Mapping) else items
        opened = open_cohorts(cohorts, clinical=values.get("clinical"), **reading)
        if "cohort" in values and len(opened) > 1:
            names = ", ".join(cohort.name for cohort in opened)
            raise InputError(f"One cohort is needed, and there are {len(opened)}: {names}.")
        if "source" in self.command.fields:
            opened = [replace(cohort, module_genes=self.modules.genes) for cohort in opened]
        return self._together([self.origin.handed_down(cohort, self.given) for cohort in opened])

    def _together(self, opened: list[CohortSource]) -> list[CohortSource]:
        """Each with what decides which of its samples this step takes."""
        step = self.options
        assert isinstance(step, Reading)
        columns = [name for name, own in step.fields().items() if own.option.metavar == "COLUMN"]
        columns.remove("adjust")
        pools = len(opened) > 1 and self.command.kept != "per cohort" and not step.counts_patients
        cohorts: list[CohortSource] = []
        for cohort in opened:
            values = step.values() | dict(cohort.options)
            changes: dict[str, Any] = {
                "columns": [column_of(own) for name in columns for own in as_list(values[name])],
                "peers": [*opened, *self.study],
                "met": [own for name in _MET for own in self.origin.options.get(name, ())],
                "earlier": tuple(cohorts) if pools else None,
                "every_tissue": step.every_tissue,
                "options": {
                    **cohort.options,
                    **self._selection(cohort, step.compared),
                    "adjust": sparing(values["adjust"], step.tested),
                },
            }
            cohorts.append(replace(cohort, **changes))
            self.origin.tell_inherited(cohorts[-1], self.given)
        return cohorts

    def _selection(self, cohort: CohortSource, compared: Sequence[str]) -> dict[str, Any]:
        """A choice of tissue yields to a comparison of tissues; if inherited, to a new one too."""
        where, tissue = comparing(cohort.options["where"], compared), cohort.options["tissue"]
        columns = {condition: parse_condition(condition)[0] for condition in where}
        chosen = self.given & {"where", "tissue"}
        meant = [*compared, *(columns.values() if chosen == {"where"} else ())]
        if tissue in ("tumour", "normal") and meant and columns_tell_tissue(cohort.table, meant):
            tissue = "auto"
        elif tissue != "auto" and chosen == {"tissue"}:
            where = [own for own in where if not columns_tell_tissue(cohort.table, [columns[own]])]
        return {"where": where, "tissue": tissue}

    @property
    def cohort(self) -> CohortSource:
        return self.cohorts[0]

    def gene_sets(self, genes: pd.Index | None) -> GeneSets:
        """Those of the option `gene_sets`, in the spelling of the analysed `genes`."""
        values = self.options.values()
        return read_gene_sets(
            values["gene_sets"], self.identifiers, genes=genes, threads=values["threads"]
        )

    def records(self) -> dict[str, Record]:
        """The manifest's record of each part of this step that the folder holds."""
        return {} if self.folder is None else self.folder.parts(self.command.key)

    def work(self, *, without: Any = (), inputs: Any = (), **place: Any) -> Work:
        """All that decides the result: every option but limits, and any further `inputs`."""
        files: dict[str, Any] = {}
        options: dict[str, Any] = {}
        for name, field in self.command.fields.items():
            if field.option.role in ("question", "effort") and name not in {*without, *_OF_COHORTS}:
                value = self.identifiers if name == "identifiers" else getattr(self.options, name)
                value = as_list(value) if field.several else value
                (files if field.option.files or is_dataclass(value) else options)[name] = value
        if self.part:
            files |= self.part.inputs
        elif self.cohorts:
            files["cohorts"] = {cohort.name: cohort.inputs for cohort in self.cohorts}
        if readings := {cohort.name: cohort.options for cohort in self.cohorts}:
            alike = all(own == self.cohort.options for own in readings.values())
            options |= self.cohort.options if alike else {"reading": readings}
        if "source" in self.command.fields:
            place["parents"] = ("modules", *place.get("parents", ()))
        place.setdefault("part", self.part.name if self.part else "")
        return Work(
            self.command.key,
            files | dict(inputs),
            options,
            by=self.by,
            command=self.command.name,
            **place,
        )

    def keep(self, work: Work | None = None, into: ResultFolder | None = None) -> Any:
        """The step's result, from the folder if it is there; by name if it is kept per cohort."""
        if self.command.kept == "per cohort" and self.part is None:
            return self._keep_each(self._named_cohorts())
        own, folder = work or self.work(), into or self.folder
        name = self.options.values().get("name")
        if folder is not None and self.command.kept == "per question" and name:
            folder = folder.analysis(name)
            if self.folder is not None and own.parents:
                self.folder.copy_to(folder, set(), read=own.parents)

        def compute() -> StepResult:
            job = replace(self, checkpoint=None if folder is None else Checkpoint(folder, own))
            job.__dict__.update(vars(self) | vars(job))  # with what has been found out already
            with taking_room(self._working_bytes):
                result = self._with_origin(self.options.compute(job), own)
            stop_if_abandoned()
            if folder is not None and self.command.keeps_answers:
                make_room(folder, own, self.command)
            return result

        result = compute() if folder is None else folder.run(own, self.command.result, compute)
        say(result.headline())
        return result

    def _keep_each(self, parts: list[CohortSource]) -> dict[str, Any]:
        modules, origin = Copies(self.modules), self.origin

        def keep(part: CohortSource) -> Any:
            own = modules.take()
            job = replace(self, part=replace(part, module_genes=own.genes))
            job.__dict__.update(modules=own, origin=origin)
            return job.keep()

        with sharing_room():
            results = side_by_side(keep, parts, self._threads)
            return {part.name: own for part, own in zip(parts, results, strict=True)}

    def prepared_cohorts(self) -> Iterator[Cohort]:
        """One by one. The next is read meanwhile."""
        return side_by_side(CohortSource.prepared, self.cohorts, self._threads, ahead=2)

    @property
    def _threads(self) -> int | None:
        return getattr(self.options, "threads", None)

    def _working_bytes(self) -> int:
        sizes = (math.prod(cohort.estimated_shape()) for cohort in self.cohorts)
        return _BYTES_PER_VALUE * max(sizes, default=0)

    def _with_origin(self, result: StepResult, work: Work) -> StepResult:
        """Modules remember how they were made, and sub-modules how their modules were."""
        if isinstance(result, Modules) and not work.origin:
            result = replace(result, samples=self._used_samples())
            rows = [
                (c.name, *row) for c in self.cohorts for row in sorted(c.found.left_out.items())
            ]
            if rows:
                left_out = pd.DataFrame(rows, columns=["cohort", "sample", "reason"])
                result = replace(result, left_out_samples=left_out)
            return Origin.attach(result, work, described=self.folder is not None)
        if not (parts := result.declared("subfolder")):
            return result
        samples = self._used_samples(self.modules.samples)
        known = {"origin": self.origin.record, "given": self.modules.given, "samples": samples}
        return replace(result, **{part: replace(getattr(result, part), **known) for part in parts})

    def _used_samples(self, otherwise: pd.DataFrame | None = None) -> pd.DataFrame | None:
        used = [(own.name, sample) for own in self.cohorts for sample in own.found.samples]
        return pd.DataFrame(used, columns=["cohort", "sample"]) if used else otherwise

    def _named_cohorts(self) -> list[CohortSource]:
        """The cohorts under names that cost no other file or selection its result.

        A name that the user chose stays: `name`, or a key of the mapping of cohorts.
        """
        values = self.options.values()
        if (name := values["name"]) is not None:
            if not name.strip():
                raise InputError("--name is empty.")
            if (count := len(self.cohorts)) != 1:
                raise InputError(f"--name names one cohort's result, and {count} were given.")
            return [replace(self.cohort, name=name)]
        records = self.records()
        cohorts = [beside_other_file(cohort, records) for cohort in self.cohorts]
        if isinstance(values.get("cohorts", values.get("cohort")), Mapping):
            return cohorts
        return [beside_other_selection(own, records, self._usual_selection(own)) for own in cohorts]

    def _usual_selection(self, cohort: CohortSource) -> list[str] | None:
        """That of the modules' own cohort. A result that lists no samples must not pass for all."""
        if self.origin.recorded(cohort) is not None:
            return selection(self.origin.options)
        return None if self.command.lists_samples else []


def modules_of(source: Any) -> Modules:
    """From a result folder, `Modules`, or a mapping of names to genes."""
    if is_path(source):
        folder = ResultFolder(source)
        made = folder.records().get("modules", {})
        return remembered(("modules", folder.path, made.get("fingerprint")), folder.modules)
    return source if isinstance(source, Modules) else genebraid.import_modules(source)
