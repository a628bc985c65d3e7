import logging
import threading
import time
from concurrent.futures import CancelledError

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from genebraid.runtime import parallel
from genebraid.runtime.console import each_note_once, note, recording_notes, say
from genebraid.runtime.parallel import (
    in_threads,
    interruptible,
    serial_blas,
    side_by_side,
    stop_if_abandoned,
)
from genebraid.runtime.remembered import remembered, remembering
from genebraid.runtime.room import sharing_room, taking_room


class Crowd:
    """Counts how many threads are inside at once."""

    def __init__(self):
        self.inside, self.most, self.lock = 0, 0, threading.Lock()

    def visit(self, _=None):
        with self.lock:
            self.inside += 1
            self.most = max(self.most, self.inside)
        time.sleep(0.002)
        with self.lock:
            self.inside -= 1


def test_nested_pools_share_the_threads_that_were_asked_for(monkeypatch):
    monkeypatch.setattr(parallel, "usable_cores", lambda threads=None: threads or 64)
    crowd = Crowd()
    list(in_threads(lambda _: list(in_threads(crowd.visit, range(8), None)), range(6), 3))
    assert 1 < crowd.most <= 3


def test_an_error_stops_the_tasks_of_pools_within_other_tasks():
    started, stopped = threading.Event(), []

    def endless(_):
        started.set()
        try:
            for _ in range(10_000):
                stop_if_abandoned()
                time.sleep(0.001)
        except CancelledError:
            stopped.append(True)

    def task(number):
        if number == 0:
            started.wait()
            raise ValueError("wrong")
        list(in_threads(endless, [0], 2))

    with pytest.raises(ValueError, match="wrong"):
        list(in_threads(task, [0, 1], 2))
    assert stopped


def test_tasks_are_heard_in_order_though_the_last_ends_first(caplog):
    last_is_done = threading.Event()

    def task(name):
        if name == "a":
            last_is_done.wait()
        say(name)
        note("shared")
        last_is_done.set()
        return name

    with caplog.at_level(logging.INFO, "genebraid"), each_note_once():
        assert list(side_by_side(task, ["a", "b"], 2)) == ["a", "b"]
    assert caplog.messages == ["a", "shared", "b"]


def test_what_a_later_task_said_is_heard_after_an_error(caplog):
    has_spoken = threading.Event()

    def task(name):
        if name == "a":
            has_spoken.wait()
            raise ValueError("wrong")
        say("Your earlier work is kept elsewhere.")
        has_spoken.set()

    with caplog.at_level(logging.INFO, "genebraid"), pytest.raises(ValueError, match="wrong"):
        list(side_by_side(task, ["a", "b"], 2))
    assert caplog.messages == ["Your earlier work is kept elsewhere."]


def test_blas_stays_serial_until_its_last_holder_leaves():
    def counts():
        return {own["num_threads"] for own in threadpool_info() if own["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        before, first, second = counts(), serial_blas(), serial_blas()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert counts() <= {1}
        second.__exit__(None, None, None)
        assert counts() >= before


def test_a_value_is_worked_out_once_and_each_thread_gets_its_own_table_and_the_notes():
    computed = []

    def compute():
        computed.append(1)
        note("read")
        time.sleep(0.01)
        return pd.DataFrame(np.ones((3, 2)), ["a", "b", "c"])

    def take(_):
        with recording_notes() as notes:
            return remembered("key", compute), notes

    with remembering():
        tables, notes = zip(*in_threads(take, range(4), 4), strict=True)
    assert computed == [1]
    assert notes == (["read"],) * 4
    assert len({id(table.index) for table in tables}) == 4
    assert all(np.shares_memory(table.to_numpy(), tables[0].to_numpy()) for table in tables)


def test_what_does_not_fit_is_not_remembered():
    with remembering(4000):
        assert remembered("key", lambda: np.zeros(1000)).sum() == 0
        assert remembered("key", lambda: np.ones(1000)).sum() == 1000


@pytest.mark.parametrize(("size", "most"), [(240, 2), (5000, 1)])
def test_only_as_many_tasks_run_as_fit_in_memory(size, most):
    crowd = Crowd()

    def task(_):
        with taking_room(lambda: size):
            crowd.visit()

    with sharing_room(1000):
        list(in_threads(task, range(12), 4))
    assert 1 <= crowd.most <= most


def test_an_error_does_not_wait_for_an_interruptible_call():
    started, let_go, ended = (threading.Event() for _ in range(3))

    def long_call():
        started.set()
        let_go.wait(60)
        ended.set()

    def task(place):
        if place == 0:
            started.wait(60)
            raise ValueError("first")
        interruptible(long_call)

    with pytest.raises(ValueError, match="first"):
        list(in_threads(task, range(2), 2))
    assert not ended.is_set()
    let_go.set()
    assert interruptible(divmod, 7, 2) == (3, 1)
