"""Executors for the tests, and tasks that their workers can import."""

import multiprocessing
import os
import signal
import time
import uuid
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest


@contextmanager
def local_cluster(count=2):
    """A client with worker processes, all on loopback."""
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with (
        distributed.LocalCluster(
            n_workers=count,
            threads_per_worker=1,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            **options,
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def executor(kind):
    """Two workers, for a `with` block."""
    if kind == "processes":
        return ProcessPoolExecutor(2, multiprocessing.get_context("spawn"))
    return ThreadPoolExecutor(2) if kind == "threads" else local_cluster()


class Cargo:
    """Data that gets a new mark each time that it is unpacked."""

    def __init__(self, values):
        self.values, self.mark = values, uuid.uuid4().hex

    def __reduce__(self):
        return Cargo, (self.values,)


def look_up(cargo, at, work):
    time.sleep(0.01)
    return cargo.values[at], os.getpid(), cargo.mark


def double(cargo, work):
    return Cargo(2 * cargo.values)


def fail_early(folder, at, work):
    """Item 2 fails first, but item 1 comes first."""
    Path(folder, str(at)).touch()
    time.sleep(0.3 if at == 1 else 0.05)
    if at in (1, 2):
        raise ValueError(f"item {at} failed")


class KillOnce:
    """Kills the first worker process that calls it. As `exclude`, it excludes nothing."""

    def __init__(self, folder):
        self.flag, self.test_process = Path(folder, "killed"), os.getpid()

    def __call__(self, value):
        if os.getpid() != self.test_process:
            try:
                self.flag.touch(exist_ok=False)
            except FileExistsError:
                return []
            os.kill(os.getpid(), signal.SIGKILL)
        return []


def square_or_die(kill, at, work):
    if at == 3:
        kill(at)
    return at * at
