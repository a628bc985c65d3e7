"""The one way in which hot loops are compiled. numba is imported when the first one is called."""

from collections.abc import Callable
from functools import cache, partial, wraps
from threading import Lock
from typing import Any, TypeVar, cast

from genebraid.runtime.console import say

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "fastmath": False,
    "_nrt": True,
}
# The versions of numba with whose private parts `_load` has been tested.
_KNOWN_CACHES = [(0, 68)]
_SUMMING = {"reassoc", "contract"}
_waking = Lock()


def kernel(function: Function) -> Function:
    """Compile a serial function that releases the GIL.

    numba's cache watches one file, so a kernel calls only kernels of its own file.
    """
    return _deferred(function)


def summing_kernel(function: Function) -> Function:
    """A `kernel` whose float sums may be reordered into SIMD lanes. NaN keeps its meaning."""
    return _deferred(function, fastmath=_SUMMING)


def inner_kernel(function: Function) -> Function:
    """A `kernel` that only kernels call, and that makes no array.

    It counts no references to its arrays, which would cost more than a short call itself.
    """
    return _deferred(function, _nrt=False, no_cpython_wrapper=True)


def inner_summing_kernel(function: Function) -> Function:
    """An `inner_kernel` that is a `summing_kernel`."""
    return _deferred(function, _nrt=False, no_cpython_wrapper=True, fastmath=_SUMMING)


def _deferred(function: Function, **how: Any) -> Function:
    names, wake = function.__globals__, cache(partial(_compiled, function, how))

    @cache
    def compiled() -> Any:
        # Compiled code can call only compiled code, so a file's kernels all wake together.
        with _waking:
            own = {n: f for n, f in list(names.items()) if getattr(f, "home", None) is names}
            names.update({name: sleeping.wake() for name, sleeping in own.items()})
            return wake()

    @wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        return compiled()(*arguments, **options)

    call.__dict__.update(wake=wake, home=names)
    return cast(Function, call)


def _compiled(function: Callable[..., Any], how: dict[str, Any]) -> Any:
    numba = _numba()
    compile = partial(numba.njit, function, **(_OPTIONS | how))
    try:
        compiled = compile(cache=True)
    except RuntimeError:  # neither the installation nor the home folder can be written
        _say_once("No folder can hold compiled code. Set NUMBA_CACHE_DIR to one, to start faster.")
        return compile()
    if numba.version_info.short in _KNOWN_CACHES and not numba.config.DISABLE_JIT:
        compiled._cache.load_overload = partial(_load, compiled._cache)
    return compiled


def _load(saved: Any, signature: Any, context: Any) -> Any:
    """As numba does, but without setting up the compiler, which doubles the time to start."""
    from numba.core.runtime import rtsys

    rtsys.initialize(context)
    with saved._guard_against_spurious_io_errors():
        return saved._load_overload(signature, context)


@cache
def _numba() -> Any:
    import numba
    from numba.core import event

    class Announcer(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            _say_once("Compiling for this machine, which takes up to half a minute the first time.")

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Announcer())
    return numba


@cache
def _say_once(message: str) -> None:
    say(message)
