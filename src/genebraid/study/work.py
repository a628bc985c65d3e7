"""A study's calls, made in its result folder."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from genebraid.core.errors import InputError, NothingToDoError
from genebraid.core.options import as_list
from genebraid.io.fingerprint import describe, file_hash, fingerprint, placed
from genebraid.io.folder import ResultFolder
from genebraid.io.manifest import MANIFEST
from genebraid.runtime.console import each_note_once, say
from genebraid.runtime.parallel import side_by_side
from genebraid.runtime.remembered import remembering
from genebraid.runtime.room import sharing_room
from genebraid.steps.hogsvd import CONSENSUS
from genebraid.steps.job import modules_of
from genebraid.steps.report import early_drawing
from genebraid.study.file import STEPS, Study
from genebraid.study.plan import AS_FOUND, Call, plan_calls, stages

# A file that none of its steps could use was most likely meant for other cohorts.
_USERS_OF = {"clinical": ("survival", "traits"), "maf": ("mutations",)}
# Two threads that import one package by different ways can each get half of it.
_SHARED_LIBRARIES = ("scipy.special", "scipy.sparse.csgraph", "scipy.cluster.hierarchy")


def carry_out(study: Study, out: Path) -> None:
    calls, folder = plan_calls(study), ResultFolder(out)
    memory = study.shared.get("memory")
    with folder.locked(), each_note_once(), remembering(memory), sharing_room(memory):
        stamp = folder.scratch / "study"
        if stamp.exists() and stamp.read_text() == _state(calls, folder):
            say(f"Inputs and options are unchanged, so {out} is up to date.")
            return
        before = _state(calls, None)
        if not folder.records():
            folder.retire()  # which leaves a manifest, to mark the folder as ours
        _retire_what_is_not_asked(folder, calls)
        threads = study.shared.get("threads")
        with early_drawing(len(calls) if calls[-1].step == "report" else 0, threads):
            skipped = _make_all(calls, folder, threads)
        for option, users in _USERS_OF.items():
            reasons = [reason for step, reason in skipped if step in users]
            if as_list(study.shared.get(option)) and reasons and all(reasons):
                raise InputError(f"No step could use --{option}; all else is done. {reasons[0]}")
        if before == _state(calls, None):
            stamp.write_text(_state(calls, folder))


def _make_all(
    calls: list[Call], folder: ResultFolder, threads: int | None
) -> list[tuple[str, str | None]]:
    """Each step that was tried, and why it was skipped, if it was."""
    has_modules = cache(lambda: len(modules_of(folder.path)) > 0)

    def is_possible(call: Call) -> bool:
        command = STEPS[call.step]
        return not (command.needs_modules and "source" in command.fields) or has_modules()

    def make(lane: list[Call]) -> list[tuple[str, str | None]]:
        return [(call.step, _make(call, folder)) for call in lane if is_possible(call)]

    made = []
    for lanes in stages(calls):
        if len(lanes) > 1:
            for library in _SHARED_LIBRARIES:
                import_module(library)
        for own in side_by_side(make, lanes, threads, ahead=len(lanes)):
            made += own
    return made


def _state(calls: list[Call], folder: ResultFolder | None) -> str:
    """One hash of the study, its inputs and its results, which spares asking each step."""
    asked: list[Any] = [describe(cohort.inputs) for cohort in calls[0].study]
    for call in calls:
        options = {}
        for name, value in call.options.items():
            option = STEPS[call.step].fields[name].option
            if name in ("cohorts", "cohort"):  # whose files are there already
                options[name] = sorted(value or ())
            elif option.role != "limit":
                is_file = option.files and not (isinstance(value, str) and value == CONSENSUS)
                options[name] = describe(value) if is_file else value
        asked.append([call.step, str(call.place(ResultFolder("")).path), call.keys, options])
    if folder is not None:
        files = [folder.path / name for own in folder.records().values() for name in own["files"]]
        files += [*folder.files(), *(own.path / MANIFEST for own in _folders_in(folder))]
        asked.append(
            [folder.path.resolve().name, *(file.is_file() and file_hash(file) for file in files)]
        )
    return fingerprint(placed(asked, None))


def _retire_what_is_not_asked(folder: ResultFolder, calls: list[Call]) -> None:
    asked = {(call.place(folder).path, key) for call in calls for key in call.keys}
    asked |= {(path, "enrich_de") for path, key in asked if key == "enrich"}
    homes = {own.path for own in (folder, *folder.children())}
    for own in _folders_in(folder):
        _retire(own, [key for key in own.records() if (own.path, key) not in asked])
        if own.path not in homes:
            own.clear_if_unused()


def _folders_in(folder: ResultFolder) -> Iterator[ResultFolder]:
    """It, and the result folders in it that a study writes."""
    made = folder.records().get("modules", {})
    if (made.get("command"), made.get("by")) == ("curate", "study"):
        yield from filter(ResultFolder.records, [ResultFolder(folder.path / AS_FOUND)])
    for home in (folder, *folder.children()):
        yield home
        yield from home.analyses()


def _retire(folder: ResultFolder, keys: Collection[str]) -> None:
    """Only what a study made is retired: steps that were run by hand are the user's own."""
    records = folder.records()
    if ours := sorted(key for key in records if key in keys and records[key]["by"] == "study"):
        say(f"Removing from {folder.path} what the study no longer gives: {', '.join(ours)}.")
        folder.retire(*ours)


def _make(call: Call, folder: ResultFolder) -> str | None:
    """Make the call. Returns why it was skipped, if it was."""
    command = STEPS[call.step]
    place = {"source" if "source" in command.fields else "out": folder.path / call.subfolder}
    if call.step == "curate":
        place = {"source": folder.path / AS_FOUND, "into": folder.path}
    elif call.subfolder and call.options.get("genes") == CONSENSUS:
        place["genes"] = folder.path
    title = call.keys[0] if "cohort" in command.fields else call.step
    say(f"\n[{title}]" + (f" on {call.subfolder}" if call.subfolder else ""))
    try:
        job = replace(command.job(**call.options | place), by="study", study=call.study)
        job.options.run(job)
    except NothingToDoError as error:
        if call.required:
            raise
        say(f"Skipped. {error}")
        _retire(call.place(folder), call.keys)
        return str(error)
    return None
