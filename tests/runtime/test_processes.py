import os
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial

import psutil
import pytest

from genebraid.runtime.processes import Processes


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def noting_pid(file, then):
    """A task that a process can load without this file."""
    lines = f"import os, pathlib, time; pathlib.Path({str(file)!r}).write_text(str(os.getpid()))"
    return partial(exec, f"{lines}; {then}", {})


def pid_in(file):
    wait_until(lambda: file.exists() and file.read_text())
    return int(file.read_text())


def test_without_processes_the_caller_does_long_tasks_first():
    with Processes("math") as processes:
        numbers = [processes.submit(partial(pow, 2, n), long=n == 2) for n in range(3)]
        assert list(processes.results()) == [(numbers[n], 2**n) for n in (2, 0, 1)]


def test_a_process_takes_tasks_while_the_caller_is_busy(tmp_path):
    with Processes("math") as processes:
        processes.start(1)
        processes.start(1)
        processes.submit(os.getpid)
        processes.submit(noting_pid(tmp_path / "pid", "print('stray words')"))
        pid = pid_in(tmp_path / "pid")
        assert dict(processes.results()) == {0: pid, 1: None}
    assert pid != os.getpid()
    assert has_ended(pid)


def test_what_fails_in_a_process_is_done_again_by_the_caller(tmp_path):
    with Processes("math") as processes:
        processes.start(1)
        processes.submit(noting_pid(tmp_path / "pid", "1 / 0"))
        assert pid_in(tmp_path / "pid") != os.getpid()
        with pytest.raises(ZeroDivisionError):
            list(processes.results())


def test_a_process_that_cannot_start_costs_no_result():
    with Processes("no_such_module") as processes:
        processes.start(2)
        processes.submit(os.getpid)
        assert list(processes.results()) == [(0, os.getpid())]


def test_ctrl_c_does_not_wait_for_a_task(tmp_path):
    with suppress(KeyboardInterrupt), Processes("math") as processes:
        processes.start(2)
        processes.submit(noting_pid(tmp_path / "pid", "time.sleep(3600)"))
        pid = pid_in(tmp_path / "pid")
        raise KeyboardInterrupt
    assert has_ended(pid)


def test_no_process_outlives_a_killed_parent(tmp_path):
    script = (
        "import functools, sys, time; from genebraid.runtime.processes import Processes\n"
        "own = Processes('math'); own.start(1)\n"
        "own.submit(functools.partial(exec, sys.argv[1], {})); time.sleep(3600)"
    )
    task = noting_pid(tmp_path / "pid", "time.sleep(3600)").args[0]
    with subprocess.Popen([sys.executable, "-c", script, task]) as parent:
        try:
            pid = pid_in(tmp_path / "pid")
        finally:
            parent.kill()
    wait_until(lambda: has_ended(pid))
