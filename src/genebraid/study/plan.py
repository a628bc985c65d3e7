"""From a study to the calls that carry it out. No data are read here, and nothing is written."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from genebraid.core.errors import InputError
from genebraid.core.options import as_list
from genebraid.io.expression.folders import Found
from genebraid.io.folder import ResultFolder
from genebraid.io.names import short_names
from genebraid.steps.cohort_source import CohortSource
from genebraid.steps.cohorts import named_cohorts, open_cohorts
from genebraid.steps.hogsvd import CONSENSUS
from genebraid.study.file import ON_SUBMODULES, STEPS, WITH_SUBMODULES, Options, Study, keys_of

Cohorts = dict[str, Any]
AS_FOUND = "found"


@dataclass(frozen=True)
class Call:
    """One call of a step's function.

    Attributes
    ----------
    subfolder
        The result folder it works on: "" for the study's own.
    keys
        What it adds to that folder's manifest.
    required
        The study asks for it by name, so it is an error if it finds nothing to do.
    study
        All cohorts of the study, with their tables.
    """

    step: str
    options: Options
    subfolder: str
    keys: tuple[str, ...]
    required: bool
    study: Sequence[CohortSource] = ()

    def place(self, study: ResultFolder) -> ResultFolder:
        """Where its result is kept."""
        folder, name = ResultFolder(study.path / self.subfolder), self.options.get("name")
        return folder.analysis(name) if name and STEPS[self.step].kept == "per question" else folder


def plan_calls(study: Study) -> list[Call]:
    """Every call that the study asks for or its inputs allow, in order."""
    planner = _Planner(study)
    calls = [call for step in STEPS for call in planner.calls(step)]
    for step in WITH_SUBMODULES:
        if any(call.step == step for call in calls):
            calls += [call for then in planner.then(step) for call in planner.calls(then, step)]
    if "curate" in study.sections:  # which replaces the modules, so they are found elsewhere
        calls = [
            replace(c, subfolder=AS_FOUND) if c.step in ("import", "modules") else c for c in calls
        ]
    calls.sort(key=lambda call: call.step == "report")
    _check(calls)
    tables = {key: study.shared.get(key) for key in ("samples", "clinical")}
    everyone = open_cohorts(planner.names.known, layer=study.shared.get("layer"), **tables)
    # A section that names its one cohort has said whose its files are.
    paired = [call.required and "cohort" in STEPS[call.step].fields for call in calls]
    return [c if own else replace(c, study=everyone) for c, own in zip(calls, paired, strict=True)]


def stages(calls: list[Call]) -> list[list[list[Call]]]:
    """The calls as stages that follow each other, each of lanes that can run side by side.

    A lane has the calls of one step, and those that read its result.
    """
    first = max((n for n, c in enumerate(calls, 1) if STEPS[c.step].key == "modules"), default=0)
    lanes: dict[str, list[Call]] = {}
    alone = []
    for call in calls[first:]:
        command = STEPS[call.step]
        if "memory" in command.fields or call.step == "report":  # it may use all of the memory
            alone.append(call)
        else:
            lanes.setdefault(call.subfolder or command.follows or call.step, []).append(call)
    return [[calls[:first]], list(lanes.values()), [alone]]


class CohortNames:
    """The first file to claim a name keeps it, and a later one gets a longer name."""

    def __init__(self) -> None:
        self.known: Cohorts = {}
        self._by_path: dict[Path, str] = {}

    def of(self, cohorts: Any) -> Cohorts:
        """The cohorts by name, as every command takes them."""
        named = named_cohorts(cohorts) if as_list(cohorts) else {}
        return {self._name(name, cohort): cohort for name, cohort in named.items()}

    def _name(self, name: str, cohort: Any) -> str:
        path = cohort.path.resolve() if isinstance(cohort, Found) else None
        if path in self._by_path:
            return self._by_path[path]
        if path and isinstance(rival := self.known.get(name), Found):
            name = short_names([rival.path, cohort.path])[1]
        while name in self.known:
            name += "_2"
        self.known[name] = cohort
        if path:
            self._by_path[path] = name
        return name


class _Planner:
    def __init__(self, study: Study) -> None:
        self.shared, self.sections = study.shared, study.sections
        self.skipped = set(as_list(self.shared.get("skip")))
        modules = self.sections.get("modules", [{}])[0]
        self.method = modules.get("method", "pgcna")
        if "import" in self.sections:
            if modules:
                raise InputError("The study has options in both [import] and [modules]. Keep one.")
            self.method = "import"
            self.skipped.add("modules")
        if self.method != "pgcna" and not self.sections.get("neighbourhoods", [{}])[0]:
            self.skipped.add("neighbourhoods")
        self.names = CohortNames()
        self.discovery = self.names.of(self.shared.get("cohorts"))
        if not self.discovery:
            raise InputError('The study has no cohorts. Add cohorts = ["*.tsv.gz"] at its top.')
        self.validation = self.names.of(self.shared.get("validation"))
        if both := sorted(self.discovery.keys() & self.validation.keys()):
            raise InputError(
                f"{both[0]} is both a discovery and a validation cohort, and cannot validate its "
                "own modules. Take it out of one list."
            )
        self.everyone = self.discovery | self.validation

    def calls(self, step: str, subfolder: str = "") -> Iterator[Call]:
        on_request = STEPS[step].in_study == "on request"
        if step in self.skipped or (on_request and step not in self.sections):
            return
        for section in self.sections.get(step, [{}]):
            # An empty section of an automatic step is only a heading.
            asked = bool(section) or on_request
            # A step that takes one cohort at a time tries each: any may have been sequenced.
            tries_each = "cohort" in keys_of(step) and "cohort" not in section
            for cohorts in self._cohorts_of(step, section):
                options = self._options(step, section, cohorts)
                if not (lacking := _lacking(step, options)):
                    required = asked and not subfolder and not tries_each
                    yield Call(step, options, subfolder, _keys(step, options, cohorts), required)
                elif asked:
                    raise InputError(f"The study's [{step}] needs {' and '.join(lacking)}.")

    def then(self, step: str) -> list[str]:
        """The steps to run on sub-modules. Only HO-GSVD's paper tests them for survival."""
        as_published = step == "interactions" and self.method == "hogsvd"
        usual = ["enrich", "survival"] if as_published else ["enrich"]
        asked = as_list(self.sections.get(step, [{}])[0].get("then", usual))
        return [other for other in ON_SUBMODULES if other in asked]

    def _cohorts_of(self, step: str, section: Options) -> list[Cohorts]:
        """The cohorts of each call that the section stands for."""
        if own := self.names.of(section.get("cohorts") or section.get("cohort")):
            return [own]
        if "cohort" in keys_of(step):
            return [{name: cohort} for name, cohort in self.everyone.items()]
        if step == "neighbourhoods" and self.method == "pgcna":  # its network is there already
            return [{}]
        lists = {"all": self.everyone, "discovery": self.discovery, "validation": self.validation}
        return [lists[STEPS[step].cohorts]]

    def _options(self, step: str, section: Options, cohorts: Cohorts) -> Options:
        offered = dict(self.shared)
        if step == "de":  # `where` picks the tumours, and this compares them with the rest
            offered = {key: own for key, own in offered.items() if key not in ("where", "tissue")}
        offered |= section | dict.fromkeys(("cohorts", "cohort"), cohorts or None)
        options = {key: offered[key] for key in STEPS[step].fields if key in offered}
        # A table that is named after one cohort is that cohort's alone. Seeing only some of the
        # study's cohorts, a step would take the others' tables to be about its own.
        for key in options.keys() & {"samples", "clinical"} if cohorts else ():
            sources = open_cohorts(self.names.known, samples=options[key])
            options[key] = {own.name: own.tables for own in sources if own.name in cohorts}
        return options


def _lacking(step: str, options: Options) -> list[str]:
    lacking = [
        n for n, own in keys_of(step).items() if own.required and not as_list(options.get(n))
    ]
    return ["validation or cohorts" if name == "cohorts" else name for name in lacking]


def _keys(step: str, options: Options, cohorts: Cohorts) -> tuple[str, ...]:
    if STEPS[step].has_parts:
        return tuple(f"{step}/{options.get('name', name)}" for name in cohorts)
    return (STEPS[step].key,)


def _check(calls: list[Call]) -> None:
    on_consensus = any(call.options.get("genes") == CONSENSUS for call in calls)
    if on_consensus and not any(call.step == "de" for call in calls):
        raise InputError(f'genes = "{CONSENSUS}" needs the step de. Add a [de] section.')
    keys = [(call.place(ResultFolder("")).path, key) for call in calls for key in call.keys]
    if twice := [key for place, key in keys if keys.count((place, key)) > 1]:
        raise InputError(
            f"The study would write {twice[0]} twice. Give each such section a `name` of its "
            "own, and one cohort if its results are by cohort."
        )
