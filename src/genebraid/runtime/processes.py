"""Further processes, for work that holds the GIL.

Unlike multiprocessing's, they do not run the user's script again, and need no process that tracks
them. One ends when its pipe closes, so that none outlives a parent that is killed.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from importlib import import_module
from queue import PriorityQueue, SimpleQueue
from threading import Lock, Thread
from typing import IO, Any, NamedTuple, Self

from genebraid.runtime.resources import OBJECTS_PER_COLLECTION


class _Task(NamedTuple):
    is_short: bool
    number: int
    call: bytes
    answer: Future[bytes]


class Processes:
    """They share tasks with the thread that asks for the `results`.

    A task may be killed at any moment, and done again.
    """

    def __init__(self, module: str) -> None:
        """Each process imports `module` before it takes a task."""
        self._module = module
        self._tasks: list[_Task] = []
        self._waiting: PriorityQueue[_Task] = PriorityQueue()
        self._started: list[tuple[subprocess.Popen[bytes], Thread]] = []
        self._starting = Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._starting:
            for number, (process, _feeder) in enumerate(self._started):
                process.kill()
                # Its feeder may be waiting for a task, and ends when it has failed at this one.
                self._waiting.put(_Task(False, -1 - number, b"", Future()))
            while self._started:
                self._started.pop()[1].join()
            self._tasks, self._waiting = [], PriorityQueue()

    def start(self, count: int) -> None:
        """Have at least `count` running, without waiting for their imports."""
        serve = f"from {__name__} import _serve; _serve({self._module!r})"
        settings = {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
        # Where no process can be started, this one does all the work.
        with self._starting, suppress(OSError):
            while len(self._started) < count:
                process = subprocess.Popen(
                    [sys.executable, "-P", "-c", serve],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    env=os.environ | settings,
                )
                feeder = Thread(target=self._feed, args=(process,), daemon=True)
                feeder.start()
                self._started.append((process, feeder))

    def submit(self, call: Callable[[], object], *, long: bool = False) -> int:
        """Return the task's number. `call` is copied at once, and done sooner if it is `long`."""
        copy = pickle.dumps(call, pickle.HIGHEST_PROTOCOL)
        self._tasks.append(task := _Task(not long, len(self._tasks), copy, Future()))
        self._waiting.put(task)
        return task.number

    def results(self) -> Iterator[tuple[int, Any]]:
        """Each task's number and result. Those that no process has begun are done here.

        So is one that failed in a process, which raises its error here.
        """
        for _, number, call, answer in sorted(self._tasks):
            if answer.cancel():
                yield number, pickle.loads(call)()
        for _, number, call, answer in self._tasks:
            if not answer.cancelled():
                failed = answer.exception()
                yield number, pickle.loads(call)() if failed else pickle.loads(answer.result())

    def _feed(self, process: "subprocess.Popen[bytes]") -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError), process:
            assert process.stdin
            assert process.stdout
            _widen(process.stdout)
            pickle.load(process.stdout)
            while True:
                *_, call, answer = self._waiting.get()
                if answer.set_running_or_notify_cancel():
                    try:
                        pickle.dump(call, process.stdin)
                        process.stdin.flush()
                        answer.set_result(pickle.load(process.stdout))
                    except Exception as error:
                        answer.set_exception(error)
                        return


def _widen(pipe: IO[bytes]) -> None:
    """Its reader waits for the GIL after each pipeful, and the process meanwhile for work."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 2**20)


def _serve(module: str) -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    calls: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        """It hears the pipe close even during a task."""
        try:
            while True:
                calls.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(1)

    Thread(target=listen, daemon=True).start()
    try:
        gc.set_threshold(OBJECTS_PER_COLLECTION)
        import_module(module)
        gc.freeze()
        result = None  # the first answer says that it is ready
        while True:
            pickle.dump(pickle.dumps(result), answers)
            answers.flush()
            result = pickle.loads(calls.get())()
    finally:
        os._exit(1)
