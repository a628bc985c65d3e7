"""Memory for tasks that run side by side: one starts only if it fits beside the others."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from threading import Condition

from genebraid.runtime.resources import usable_memory

# The rest is for the process itself, and for what a study remembers.
_SHARE_OF_MEMORY = 0.5


@dataclass
class _Room:
    limit: float
    taken: int = 0
    changed: Condition = field(default_factory=Condition)


_room: ContextVar[_Room | None] = ContextVar("room", default=None)


@contextmanager
def sharing_room(memory: str | int | None = None) -> Iterator[None]:
    """Inside this block `taking_room` counts. An outer block's limit stands."""
    token = _room.set(_room.get() or _Room(_SHARE_OF_MEMORY * usable_memory(memory)))
    try:
        yield
    finally:
        _room.reset(token)


@contextmanager
def taking_room(needed: Callable[[], int]) -> Iterator[None]:
    """Wait until so many bytes are free. A task that never fits runs alone."""
    if (room := _room.get()) is None:
        yield
        return
    size = needed()
    with room.changed:
        room.changed.wait_for(lambda: not room.taken or not size or room.taken + size <= room.limit)
        room.taken += size
    try:
        yield
    finally:
        with room.changed:
            room.taken -= size
            room.changed.notify_all()
