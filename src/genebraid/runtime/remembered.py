"""What the steps of one study would each work out again, kept while it runs."""

import os
import pickle
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import Any, Generic, TypeVar, cast

from genebraid.runtime.console import note, noting_silently
from genebraid.runtime.resources import usable_memory

Value = TypeVar("Value")

_SHARE_OF_MEMORY = 0.25


class Copies(Generic[Value]):
    """A value of which each thread takes its own copy. They share only the arrays' contents.

    pandas fills caches as its objects are read, so no two threads may hold the same one.
    """

    def __init__(self, value: Value) -> None:
        self._buffers: list[pickle.PickleBuffer] = []
        self._rest = pickle.dumps(value, protocol=5, buffer_callback=self._buffers.append)
        self.bytes = len(self._rest) + sum(own.raw().nbytes for own in self._buffers)

    def take(self) -> Value:
        return cast(Value, pickle.loads(self._rest, buffers=self._buffers))


@dataclass
class _Memory:
    room: float
    values: dict[Hashable, tuple[Copies[Any], list[str]]] = field(default_factory=dict)
    lock: Lock = field(default_factory=Lock)
    working: defaultdict[Hashable, Lock] = field(default_factory=lambda: defaultdict(Lock))


_memory: ContextVar[_Memory | None] = ContextVar("memory", default=None)


@contextmanager
def remembering(memory: str | int | None = None) -> Iterator[None]:
    """Inside this block `remembered` remembers, within a quarter of `memory`."""
    token = _memory.set(_Memory(_SHARE_OF_MEMORY * usable_memory(memory)))
    try:
        yield
    finally:
        _memory.reset(token)


def remembered(key: Hashable, compute: Callable[[], Value]) -> Value:
    """`compute()`, with its notes, worked out by one thread. Its arrays must not be changed."""
    if (memory := _memory.get()) is None:
        return compute()
    with memory.lock:
        working = memory.working[key]
    notes: list[str] = []
    try:
        with working:
            if key not in memory.values:
                with noting_silently(notes):
                    value = compute()
                copies = Copies(value)
                with memory.lock:
                    if copies.bytes <= memory.room:
                        memory.room -= copies.bytes
                        memory.values[key] = copies, notes
                return value
        copies, notes = memory.values[key]
        kept: Value = copies.take()
        return kept
    finally:
        for text in notes:
            note(text)


@dataclass(frozen=True, eq=False)
class _Itself:
    """Equal for the same object, which it keeps alive so that no other can get its `id`."""

    held: object

    def __hash__(self) -> int:
        return id(self.held)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Itself) and self.held is other.held


def state_of(source: Any) -> Hashable:
    """For files or objects, or lists or mappings of them. It differs once a file has changed."""
    if isinstance(source, str | os.PathLike):
        if not (path := Path(source)).exists():
            return path
        status = path.stat()
        return path.resolve(), status.st_ino, status.st_mtime_ns, status.st_size
    if isinstance(source, Mapping):
        return tuple((name, state_of(own)) for name, own in source.items())
    return tuple(map(state_of, source)) if isinstance(source, list) else _Itself(source)
