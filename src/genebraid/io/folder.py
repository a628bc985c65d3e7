"""Writing a result folder: steps are reused, replaced, and set aside where they are precious."""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from pathlib import Path
from threading import RLock
from types import MappingProxyType
from typing import Any, Self

from filelock import FileLock, Timeout

from genebraid.core.errors import InputError
from genebraid.core.stored import StepResult
from genebraid.io.fingerprint import describe, file_hash, fingerprint, hashes_in, placed
from genebraid.io.manifest import (
    MANIFEST,
    WORK,
    Asker,
    Record,
    Records,
    read_manifest,
    with_ancestors,
    with_descendants,
    with_leftovers,
    write_manifest,
)
from genebraid.io.saved import ANALYSES, SavedResults
from genebraid.io.stored import Stored, as_stored, inside, write_tables
from genebraid.runtime.console import note, recording_notes, say
from genebraid.version import __version__

# It holds result folders: work of the user's that was replaced.
EARLIER = "earlier"
_STAGING, _stagings = "staging", count()
# The folders that this thread has locked, or the one that started it.
_held: ContextVar[Mapping[Path, "RLock"]] = ContextVar("held", default=MappingProxyType({}))


@dataclass(frozen=True)
class Work:
    """One piece of work, known by everything that decides its result.

    Attributes
    ----------
    inputs
        Paths, tables and objects, which are hashed by content.
    options
        JSON values. Those that cannot change the result, such as `threads`, do not belong here.
    part
        For a step that is kept once per cohort, the cohort.
    parents
        The keys of the steps in the same folder that this one reads. Redoing one retires this.
    origin
        For modules that were made of others, the record of the work that found those.
    """

    name: str
    inputs: Mapping[str, Any] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)
    part: str = ""
    parents: tuple[str, ...] = ()
    by: Asker = "derived"
    command: str = ""
    origin: Mapping[str, Any] = field(default_factory=dict)

    @property
    def key(self) -> str:
        return f"{self.name}/{self.part}" if self.part else self.name

    @cached_property
    def described_inputs(self) -> Any:
        return describe(self.inputs)


class ResultFolder(SavedResults):
    def reuses(self, work: Work) -> bool:
        """Whether the folder holds this very work. If the user asks for it, it becomes theirs."""
        record = self.records().get(work.key)
        if (
            record is None
            or record["fingerprint"] != self.identity(work)
            or not self._is_intact(record)
        ):
            return False
        for text in record["notes"]:
            note(text)
        say(f"{work.key}: inputs and options are unchanged, so {self.path} is up to date.")
        if work.by == "hand" != record["by"]:
            with self._changing() as staging:
                records = read_manifest(self.path) | {work.key: record | {"by": "hand"}}
                write_manifest(staging / MANIFEST, records).replace(self.path / MANIFEST)
        return True

    def run(self, work: Work, kind: type[Stored], compute: Callable[[], Stored]) -> Stored:
        """The result: the one in the folder if nothing has changed, else a new one."""
        if self.reuses(work) and (kept := self.read(work.key, kind)) is not None:
            return kept
        identity = self.identity(work)
        with recording_notes() as notes:
            result = as_stored(compute())
        self._save(work, identity, result, {"notes": sorted(set(notes))})
        return result

    def run_for_files(self, work: Work, write: Callable[[Path], object]) -> None:
        """`run` for work that writes files of its own into the empty folder it is given."""
        if not self.reuses(work):
            identity = self.identity(work)
            with self.staging() as staging, recording_notes() as notes:
                write(staging)
                self._commit(work, identity, staging, {"notes": notes})

    def identity(self, work: Work) -> str:
        records = self.records()
        parents = {key: records[key] for key in work.parents if key in records}
        states = {key: [own["fingerprint"], own["files"]] for key, own in parents.items()}
        return fingerprint(
            work.key, placed(work.described_inputs, None), dict(work.options), states
        )

    def workspace(self, work: Work) -> Path:
        """Where checkpoints may be kept. It is cleared when the work is saved."""
        return self.scratch / work.name / self.identity(work)

    @contextmanager
    def locked(self) -> Iterator[AbstractContextManager[object]]:
        """Keep others from writing here, but for the threads that this one starts.

        Those change the manifest only under the lock that is yielded. All ends with the process.
        """
        held, path = _held.get(), self.path.resolve()
        if path in held:
            yield held[path]
            return
        read_manifest(self.path)
        self.scratch.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.scratch.resolve() / "lock")
        try:
            lock.acquire(timeout=1)
        except Timeout:
            say(f"Waiting for another run that is writing to {self.path}.")
            lock.acquire()
        token = _held.set({**held, path: (changing := RLock())})
        try:
            shutil.rmtree(self.scratch / _STAGING, ignore_errors=True)  # that of a killed run
            yield changing
        finally:
            _held.reset(token)
            with suppress(OSError):
                (self.scratch / _STAGING).rmdir()
            lock.release()

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """An empty folder on the same disk, whose files can be moved in at once."""
        try:
            with self.locked():
                (staging := self.scratch / _STAGING / str(next(_stagings))).mkdir(parents=True)
                try:
                    yield staging
                finally:
                    shutil.rmtree(staging, ignore_errors=True)
        except OSError as error:
            raise InputError(
                f"{self.path}: cannot write here ({error.strerror}). Earlier results are kept. "
                "Free some space, or use another folder."
            ) from error

    @contextmanager
    def _changing(self) -> Iterator[Path]:
        """`staging` for the one thread that may change the manifest."""
        with self.staging() as staging, self.locked() as lock, lock:
            yield staging

    def retire(self, *keys: str) -> None:
        """Remove these steps, and all that was derived from them."""
        with self._changing() as staging:
            old = with_descendants(set(keys), self.records())
            self._guard(old, asked_for=set(keys))
            self._swap(staging, old, {})

    def clear_if_unused(self) -> None:
        """Remove an analysis of which only the copy of the modules is left."""
        records = self.records()
        if all(r["by"] == "derived" and not self._is_precious(r) for r in records.values()):
            self._clear()

    def copy_to(self, other: Self, keys: set[str], read: Iterable[str] = ()) -> None:
        """Give another result folder these steps, and those that they or later ones `read`."""
        with other._changing() as staging:
            records, held = self.records(), other.records()
            # The copy of a step that is only read is nobody's own.
            new = {
                key: records[key] | ({} if key in keys else {"by": "derived"})
                for key in with_ancestors(keys | records.keys() & set(read), records)
                if held.get(key, {}).get("files") != records[key]["files"]
            }
            for record in new.values():
                for name in _paths_of(record):
                    (staging / name).parent.mkdir(parents=True, exist_ok=True)
                    if (path := inside(self.path, name)).is_dir():
                        shutil.copytree(path, staging / name, ignore=shutil.ignore_patterns(WORK))
                    elif path.exists():
                        shutil.copy2(path, staging / name)
            old = with_descendants(new.keys() & held.keys(), held)
            other._guard(old, asked_for=set())
            other._swap(staging, old, new)

    def _guard(self, old: set[str], asked_for: set[str], inputs: Iterable[str] = ()) -> None:
        """Keep `old` whole if it holds work of the user's whose loss was not `asked_for`."""
        records = {key: record for key, record in self.records().items() if key in old}
        precious = {key for key, record in records.items() if self._is_precious(record, inputs)}
        precious |= {key for key in records.keys() - asked_for if records[key]["by"] == "hand"}
        stale = [own for own in self.analyses() if "modules" in old & own.records().keys()]
        if not precious and not stale:
            return
        path = next(p for n in count(1) if not (p := self.path / EARLIER / str(n)).exists())
        self.copy_to(type(self)(path), precious | records.keys() - {"report"})
        for analysis in stale:
            (path / ANALYSES).mkdir(exist_ok=True)
            analysis.path.rename(path / ANALYSES / analysis.path.name)
        kept = sorted([*precious, *(own.path.name for own in stale)])
        say(f"Your earlier {', '.join(kept)} cannot stay in {self.path}, and is kept in {path}.")

    def _save(self, work: Work, identity: str, result: StepResult, details: Record) -> None:
        subfolders = result.declared("subfolder")
        with self.staging() as staging:
            layout = write_tables(result, staging, work.part)
            made_by = {"from": work.key, "fingerprint": identity}
            own = Work("modules", options=made_by, command="modules", origin=self.origin())
            for name, subfolder in subfolders.items():
                read_manifest(self.path / subfolder)
                child = type(self)(staging / subfolder)
                child._save(own, child.identity(own), getattr(result, name), {"notes": []})
                shutil.rmtree(child.scratch)
            details |= {"layout": layout, "subfolders": subfolders}
            self._commit(work, identity, staging, details)
            shutil.rmtree(self.scratch / work.name, ignore_errors=True)

    def _commit(self, work: Work, identity: str, staging: Path, details: Record) -> None:
        """Move staged files in. All bytes are on disk first, so a full disk costs nothing."""
        nested = tuple(f"{name}/" for name in details.get("subfolders", {}).values())
        record = {
            "status": "done",
            "version": __version__,
            "command": work.command,
            "by": work.by,
            "fingerprint": identity,
            "options": dict(work.options),
            "inputs": placed(work.described_inputs, self.path),
            "parents": list(work.parents),
            "files": {
                f: file_hash(staging / f) for f in _files_in(staging) if not f.startswith(nested)
            },
            "subfolders": {},
        } | details
        if work.origin:
            record["origin"] = {
                n: work.origin[n] for n in ("command", "options", "inputs", "parents")
            }
        with self._changing():
            if self.identity(work) != identity:
                raise InputError(f"{self.path}: another run changed it meanwhile. Run this again.")
            self._replace(work, record, staging)

    def _replace(self, work: Work, record: Record, staging: Path) -> None:
        records = read_manifest(self.path)
        old = {work.key} & records.keys()
        is_same = bool(old) and _same_result(records[work.key], record)
        if not is_same:
            old = with_descendants(old, records)
        else:
            record["by"] = "hand" if records[work.key]["by"] == "hand" else work.by
            if records[work.key]["files"] != record["files"]:
                old |= {"report"} & records.keys()
        self._refuse_to_overwrite(record, [records[key] for key in with_leftovers(old, records)])
        if not (is_same and all(self._is_intact(records[key]) for key in old)):
            asked_for = {work.key} if work.by != "study" else set()
            self._guard(old, asked_for, hashes_in(work.described_inputs))
        self._swap(staging, old, {work.key: record})
        if derived := sorted(key for key in old - {work.key} if records[key]["status"] == "done"):
            say(f"Removed what came from the earlier {work.key}: {', '.join(derived)}.")

    def _swap(self, staging: Path, old: set[str], new: Records) -> None:
        """Steps count as incomplete while their files move, so a kill leaves no mixture."""
        records, files = read_manifest(self.path), _files_in(staging)
        old = with_leftovers(old, records)
        rest = {key: record for key, record in records.items() if key not in old}
        moving = {f"{key} (old)": records[key] for key in old} | dict(new)
        marked = {key: record | {"status": "incomplete"} for key, record in moving.items()}
        before = write_manifest(staging / ".before", rest | marked)
        after = write_manifest(staging / ".after", rest | dict(new))
        before.replace(self.path / MANIFEST)
        for key in old:
            self._delete(records[key])
        for file in files:
            (self.path / file).parent.mkdir(parents=True, exist_ok=True)
            (staging / file).replace(self.path / file)
        after.replace(self.path / MANIFEST)

    def _refuse_to_overwrite(self, record: Record, retired: list[Record]) -> None:
        ours = {name for old in retired for name in _paths_of(old)}
        for name in _paths_of(record):
            path = self.path / name
            if name not in ours and (path.is_file() or any(path.glob("*"))):
                raise InputError(
                    f"{path}: this step did not write it, so it is left alone. Move it away."
                )

    def _clear(self) -> None:
        """Remove all that we wrote here. Files of the user's own stay."""
        for analysis in self.analyses():
            analysis._clear()
        for record in read_manifest(self.path).values():
            self._delete(record)
        shutil.rmtree(self.scratch, ignore_errors=True)
        (self.path / MANIFEST).unlink()
        for folder in (self.path / ANALYSES, self.path):
            with suppress(OSError):  # it still holds something
                folder.rmdir()

    def _delete(self, record: Record) -> None:
        for child in self.children([record]):
            if (child.path / MANIFEST).exists():
                child._clear()
        for file in record["files"]:
            inside(self.path, file).unlink(missing_ok=True)
            for parent in Path(file).parents[:-1]:
                with suppress(OSError):
                    (self.path / parent).rmdir()


def _paths_of(record: Record) -> list[str]:
    return [*record["files"], *record["subfolders"].values()]


def _files_in(staging: Path) -> list[str]:
    """Each subfolder's manifest comes first, so that a half-moved one is still known as ours."""
    files = (path.relative_to(staging).as_posix() for path in staging.rglob("*") if path.is_file())
    return sorted(files, key=lambda file: (not file.endswith(MANIFEST), file))


def _same_result(old: Record, new: Record) -> bool:
    """As after an upgrade that changed nothing: what was derived from it still holds.

    Modules are the same if their own table is, whatever a further sample table says of them.
    """
    new = json.loads(json.dumps(new))
    if old["options"] != new["options"] or new["subfolders"]:
        return False
    if "modules.tsv" in new["files"]:
        return bool(old["files"]["modules.tsv"] == new["files"]["modules.tsv"])
    return all(old.get(name) == new.get(name) for name in ("files", "layout"))
