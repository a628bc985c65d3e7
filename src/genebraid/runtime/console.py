"""Notes, which go to the logger "genebraid" and so to stderr, and progress bars."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from threading import Lock
from typing import Any

_quiet: ContextVar[bool] = ContextVar("quiet", default=False)
_only_bar = Lock()
_said: ContextVar[set[str] | None] = ContextVar("said", default=None)
_recorded: ContextVar[list[str] | None] = ContextVar("recorded", default=None)
_transcript: ContextVar["Transcript | None"] = ContextVar("transcript", default=None)
_silent: ContextVar[bool] = ContextVar("silent", default=False)


@contextmanager
def _setting(variable: ContextVar[Any], value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


@contextmanager
def quiet() -> Iterator[None]:
    """Print no notes or progress bars inside this block. Notes still reach the manifest."""
    with _setting(_quiet, True):
        yield


class _ToStderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        """Unless the program's own logging prints it already."""
        others = [*_logger.handlers, *(logging.root.handlers if _logger.propagate else ())]
        if not any(getattr(own, "stream", None) in (sys.stderr, sys.stdout) for own in others):
            sys.stderr.write(record.getMessage() + "\n")


_logger = logging.getLogger("genebraid")
_logger.addHandler(_ToStderr())
_logger.setLevel(_logger.level or logging.INFO)


class Transcript:
    """What one of several tasks says, which is held back until it is that task's turn."""

    def __init__(self) -> None:
        self._outer, self._lock = _transcript.get(), Lock()
        self._held: list[Callable[[], None]] | None = []

    @property
    def is_heard(self) -> bool:
        return self._held is None and (self._outer is None or self._outer.is_heard)

    def taking(self) -> AbstractContextManager[None]:
        return _setting(_transcript, self)

    def add(self, speak: Callable[[], None]) -> None:
        with self._lock:
            if self._held is None:
                _pass_on(speak, self._outer)
            else:
                self._held.append(speak)

    def release(self) -> None:
        with self._lock:
            held, self._held = self._held, None
            for speak in held or ():
                _pass_on(speak, self._outer)


def _pass_on(speak: Callable[[], None], transcript: Transcript | None) -> None:
    if transcript is None:
        speak()
    else:
        transcript.add(speak)


def say(text: str, level: int = logging.INFO) -> None:
    """Tell the user what is going on."""
    if not _quiet.get():
        _pass_on(lambda: _logger.log(level, text), _transcript.get())


def note(text: str) -> None:
    """Tell the user something that bears on the result; it is kept with the result."""
    if (notes := _recorded.get()) is not None:
        notes.append(text)
    said = _said.get()

    def speak() -> None:
        if said is None or text not in said:
            _logger.warning(text)
        if said is not None:
            said.add(text)

    if not _quiet.get() and not _silent.get():
        _pass_on(speak, _transcript.get())


@contextmanager
def each_note_once() -> Iterator[None]:
    """For several steps in a row, which would each say the same of the same inputs."""
    with _setting(_said, set[str]()):
        yield


@contextmanager
def recording_notes() -> Iterator[list[str]]:
    notes: list[str] = []
    with _setting(_recorded, notes):
        yield notes


@contextmanager
def noting_silently(notes: list[str]) -> Iterator[None]:
    """Notes go to `notes` alone."""
    with _setting(_recorded, notes), _setting(_silent, True):
        yield


@contextmanager
def progress(description: str, total: float) -> Iterator[Callable[[float], None]]:
    """Show a bar on a terminal or in a notebook, and yield the function that advances it."""
    watched = sys.stderr.isatty() or "ipykernel" in sys.modules
    is_heard = (transcript := _transcript.get()) is None or transcript.is_heard
    if _quiet.get() or not watched or not is_heard or not _only_bar.acquire(blocking=False):
        yield lambda _: None
        return
    try:
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        console = Console(stderr=True, force_jupyter=False, force_terminal=True)
        with Progress(console=console, transient=True) as bar:
            task = bar.add_task(escape(description), total=total)
            yield lambda done: bar.advance(task, done)
    finally:
        _only_bar.release()
