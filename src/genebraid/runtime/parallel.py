"""Serial kernels on all cores."""

import os
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from threading import Condition, Lock
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from genebraid.runtime.console import Transcript, progress
from genebraid.runtime.resources import usable_cores

Item = TypeVar("Item")
Out = TypeVar("Out")


@dataclass
class _Cores:
    """Those that are free, of all that the outermost pool was given."""

    free: int
    changed: Condition = field(default_factory=Condition)


@dataclass
class _Pool:
    """Its tasks have the core of the thread that waits for them, so none can wait for ever."""

    cores: _Cores
    outer: "_Pool | None"
    has_own_core: bool = True
    abandoned: bool = False

    @contextmanager
    def core(self) -> Iterator[None]:
        cores = self.cores
        with cores.changed:
            cores.changed.wait_for(lambda: self.has_own_core or cores.free)
            is_own, self.has_own_core = self.has_own_core, False
            cores.free -= not is_own
        try:
            yield
        finally:
            with cores.changed:
                self.has_own_core |= is_own
                cores.free += not is_own
                cores.changed.notify_all()


_pool: ContextVar[_Pool | None] = ContextVar("pool", default=None)


def stop_if_abandoned() -> None:
    """Call this now and then in a long task, so that an error or Ctrl-C need not wait for it."""
    pool = _pool.get()
    while pool is not None:
        if pool.abandoned:
            raise CancelledError
        pool = pool.outer


@dataclass
class _BlasLimit:
    """The limit is the process's, so it is lifted only when its last holder leaves."""

    lock: Lock = field(default_factory=Lock)
    holders: int = 0
    limits: ExitStack = field(default_factory=ExitStack)
    libraries: ThreadpoolController | None = None
    imported: int = 0


_blas = _BlasLimit()


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS to one thread, so that its sums do not depend on the number of cores."""
    if os.environ.get("OPENBLAS_NUM_THREADS") != "1":
        import scipy.linalg.cython_blas  # noqa: F401  (numba's BLAS: only a loaded one is limited)

    with _blas.lock:
        # Looking for the libraries takes milliseconds, and only an import can bring another.
        if has_grown := _blas.imported != len(sys.modules):
            _blas.libraries, _blas.imported = ThreadpoolController(), len(sys.modules)
        if _blas.libraries and (has_grown or not _blas.holders):
            _blas.limits.enter_context(_blas.libraries.limit(limits=1))
        _blas.holders += 1
    try:
        yield
    finally:
        with _blas.lock:
            _blas.holders -= 1
            if not _blas.holders:
                _blas.limits.close()


def in_threads(
    function: Callable[[Item], Out], items: Iterable[Item], threads: int | None, ahead: int = 0
) -> Generator[Out, None, None]:
    """Yield `function(item)` in order, taking items only a little, or `ahead`, before the results.

    Calls of it within `function` share the `threads`. An error or Ctrl-C waits only for the calls
    under way, so keep each under a second or have it call `stop_if_abandoned`.
    """
    outer, workers = _pool.get(), usable_cores(threads)
    if workers == 1 and outer is not None:  # on a worker already, whose BLAS is held
        for item in items:
            stop_if_abandoned()
            yield function(item)
        return
    pool = _Pool(outer.cores if outer else _Cores(_most_running(workers) - 1), outer)
    pending: deque[Future[Out]] = deque()
    executor = ThreadPoolExecutor(workers)

    def call(item: Item) -> Out:
        _pool.set(pool)
        with pool.core():
            stop_if_abandoned()
            return function(item)

    with serial_blas():
        try:
            for item in items:
                pending.append(executor.submit(copy_context().run, call, item))
                if len(pending) >= (ahead or 2 * workers):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.abandoned = True
            executor.shutdown(cancel_futures=True)


def _most_running(workers: int) -> int:
    """If all cores are ours, further threads use those on which a thread waits for the GIL."""
    return workers * (2 if workers == usable_cores() else 1)


def interruptible(function: Callable[..., Out], *arguments: object) -> Out:
    """One long call that releases the GIL. After an error or Ctrl-C it ends in the background."""
    executor = ThreadPoolExecutor(1, "interruptible")
    try:
        with serial_blas():
            result = executor.submit(copy_context().run, function, *arguments)
            while not wait([result], timeout=0.1).done:
                stop_if_abandoned()
            return result.result()
    finally:
        executor.shutdown(wait=False)


def thread_map(
    function: Callable[[Item], Out], items: Sequence[Item], threads: int | None, description: str
) -> list[Out]:
    """`in_threads` as a list, with a progress bar."""
    results = []
    with progress(description, len(items)) as advance:
        for result in in_threads(function, items, threads):
            results.append(result)
            advance(1)
    return results


def side_by_side(
    function: Callable[[Item], Out], items: Sequence[Item], threads: int | None, ahead: int = 0
) -> Iterator[Out]:
    """`in_threads` for tasks that speak to the user, who hears one after another."""
    if len(items) == 1:
        yield function(items[0])
        return
    transcripts = [Transcript() for _ in items]

    def call(place: int) -> Out:
        with transcripts[place].taking():
            return function(items[place])

    try:
        with closing(in_threads(call, range(len(items)), threads, ahead)) as results:
            for transcript in transcripts:
                transcript.release()
                yield next(results)
    finally:  # a later task may have saved or moved something already
        for transcript in transcripts:
            transcript.release()
