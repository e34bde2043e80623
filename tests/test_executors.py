import os
import pickle
import tempfile
import time
from concurrent.futures import Executor, ThreadPoolExecutor

import numpy as np
import pytest
import workers

from enpath_py._support import executors
from enpath_py._support.executors import map_on
from enpath_py._support.threads import Work


@pytest.fixture(scope="module", params=["threads", "processes", "dask"])
def executor(request):
    with workers.executor(request.param) as made:
        yield made


def run(executor, task, data, items, progress=None, **options):
    with Work(progress=progress) as work:
        work.progress.expect(len(items), "item")
        return map_on(executor, task, data, items, work, **options)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(("prepare", "factor"), [(None, 1), (workers.double, 2)])
def test_results_are_in_order_and_each_worker_unpacks_once(executor, prepare, factor):
    cargo = workers.Cargo(np.arange(2e6))
    replies = run(executor, workers.look_up, cargo, range(40), prepare=prepare)
    values, processes, marks = zip(*replies, strict=True)
    assert values == tuple(range(0, 40 * factor, factor))
    assert len(set(zip(processes, marks, strict=True))) == len(set(processes))


def test_without_an_executor_the_tasks_run_here():
    cargo = workers.Cargo(np.arange(3))
    replies = run(None, workers.look_up, cargo, range(3), prepare=workers.double)
    assert [reply[:2] for reply in replies] == [(value, os.getpid()) for value in (0, 2, 4)]


def test_the_first_error_is_raised_and_the_rest_cancelled(executor, tmp_path):
    with pytest.raises(ValueError, match="item 1 failed"):
        run(executor, workers.fail_early, tmp_path, range(200))
    run(executor, workers.look_up, workers.Cargo([0]), [0] * 8)  # behind whatever is still queued
    assert len(list(tmp_path.iterdir())) < 150


def test_progress_is_shown(executor, capsys):
    run(executor, workers.look_up, workers.Cargo([0]), [0] * 30, progress=True)
    assert any(
        f" {done}/30" in error for error in [capsys.readouterr().err] for done in range(1, 31)
    )


@pytest.mark.parametrize("count", [1, 2])
def test_a_killed_dask_worker_costs_nothing(count, tmp_path):
    kill = workers.KillOnce(tmp_path)
    with workers.local_cluster(count) as client:
        assert run(client, workers.square_or_die, kill, range(12)) == [at**2 for at in range(12)]
    assert kill.flag.exists()


class Elsewhere(Executor):
    """A pool whose workers cannot see our files. It counts the bytes that it sends."""

    def __init__(self, pool):
        self.pool, self.sent = pool, 0

    def submit(self, function, file, *arguments):
        self.sent += len(pickle.dumps(arguments))
        return self.pool.submit(function, file + "-elsewhere", *arguments)


def test_workers_on_other_machines_ask_for_the_data(tmp_path):
    cargo = workers.Cargo(np.arange(1e5))
    with workers.executor("processes") as pool:
        elsewhere = Elsewhere(pool)
        replies = run(elsewhere, workers.look_up, cargo, range(60))
        assert [reply[0] for reply in replies] == list(range(60))
        assert 1 < elsewhere.sent / cargo.values.nbytes < 6
        with pytest.raises(ValueError, match="item 1 failed"):
            run(elsewhere, workers.fail_early, tmp_path, range(20))


class Wrapped(Executor):
    def __init__(self, pool):
        self.submit = pool.submit


def test_no_copy_of_the_data_is_left(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(executors, "_IDLE_SECONDS", 0.05)
    with ThreadPoolExecutor(2) as pool:
        run(Wrapped(pool), workers.look_up, workers.Cargo([0]), [0] * 4)
    assert not list(tmp_path.iterdir())
    for _ in range(200):
        time.sleep(0.05 * bool(executors._kept))
    assert not executors._kept


def test_what_cannot_be_used_is_named():
    with pytest.raises(TypeError, match="executor must be a Dask Client or"):
        run(4, workers.look_up, None, [0])
    with (
        workers.executor("processes") as pool,
        pytest.raises(TypeError, match=r"cannot be sent.*lambda"),
    ):
        run(pool, workers.look_up, lambda: 0, [0])
