"""Hashes of inputs, by which a step knows whether it has been done before."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import pandas as pd

from genebraid.core.errors import InputError
from genebraid.runtime.remembered import remembered, state_of


def file_hash(path: Path) -> str:
    def digest() -> str:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    return remembered(("hash", state_of(path)), digest)


def is_edited(path: Path, digest: str) -> bool:
    """Mail and git may change a file's line ends, which is no edit. Nor is its removal."""
    if not path.is_file() or file_hash(path) == digest:
        return False
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest() != digest


def describe(source: Any) -> Any:
    """Inputs as JSON, with a hash for each file or object. Every string is taken as a path."""
    if source is None:
        return None
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        if not path.exists():
            raise InputError(f"{path}: no such file or folder.")
        return {"path": str(path.resolve()), "sha256": _path_hash(path)}
    if isinstance(source, Mapping):
        return {str(key): describe(value) for key, value in source.items()}
    if isinstance(source, list | tuple):
        return [describe(item) for item in source]
    return {"object": type(source).__name__, "sha256": _object_hash(source)}


def files_in(described: Any) -> Iterator[dict[str, str]]:
    """Each file or object among described inputs."""
    if isinstance(described, Mapping) and isinstance(described.get("sha256"), str):
        yield described  # type: ignore[misc]
    elif isinstance(described, Mapping | list):
        for item in described.values() if isinstance(described, Mapping) else described:
            yield from files_in(item)


def hashes_in(described: Any) -> set[str]:
    return {file["sha256"] for file in files_in(described)}


def name_of(file: Mapping[str, str]) -> str:
    """Without its folder, which may move, and which a report that is mailed must not show."""
    return PureWindowsPath(file["path"]).name if "path" in file else f"a {file['object']} object"


def placed(described: Any, folder: Path | None) -> Any:
    """With each file's way from `folder` too; without a folder, with its name for its path."""
    copy = deepcopy(described)
    for file in filter(lambda file: "path" in file, files_in(copy)):
        if folder is None:
            file["path"] = name_of(file)
        elif Path(file["path"]).drive == folder.resolve().drive:
            file["relative"] = Path(os.path.relpath(file["path"], folder.resolve())).as_posix()
    return copy


def fingerprint(*descriptions: Any) -> str:
    """One hash for JSON `descriptions` and the code that will act on them."""
    return _json_hash([_code_hash(), *descriptions])


def _json_hash(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


def _path_hash(path: Path) -> str:
    if not path.is_dir():
        return file_hash(path)
    files = (file for file in path.rglob("*") if file.is_file())
    return _json_hash({file.relative_to(path).as_posix(): file_hash(file) for file in files})


def _object_hash(value: Any) -> str:
    if isinstance(value, pd.DataFrame):
        return _json_hash([list(value.columns), _object_hash(pd.util.hash_pandas_object(value))])
    if isinstance(value, pd.Series | pd.Index):
        return _object_hash(pd.util.hash_pandas_object(value).to_numpy())
    if isinstance(value, np.ndarray):
        if value.dtype.hasobject:
            return _json_hash(value.tolist())
        content = hashlib.sha256(np.ascontiguousarray(value).data).hexdigest()
        return _json_hash([value.shape, str(value.dtype), content])
    if is_dataclass(value):
        kept = (field.name for field in fields(value) if "in_record" not in field.metadata)
        return _json_hash([_object_hash(getattr(value, name)) for name in kept])
    if isinstance(value, Mapping):
        return _json_hash({str(key): _object_hash(item) for key, item in value.items()})
    if isinstance(value, list | tuple):
        return _json_hash([_object_hash(item) for item in value])
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


@cache
def _code_hash() -> str:
    """Installs from git can differ under one version number, and must not share results."""
    hashes = []
    for folder, inner, names in os.walk(Path(__file__).parent.parent):
        inner[:] = set(inner) - {"__pycache__"}
        hashes += [hashlib.sha256(Path(folder, name).read_bytes()).hexdigest() for name in names]
    return _json_hash(sorted(hashes))
