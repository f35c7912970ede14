"""A home with empty caches, in which one program runs on one driver and is measured."""

import contextlib
import ctypes
import os
import re
import signal
import subprocess
import tempfile
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from types import FrameType

from drivers import client_environment

from workloads.turns import Times

PR_SET_CHILD_SUBREAPER = 36
CACHES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")


class Failure(Exception):
    pass


@dataclass
class Run:
    output: str = ""
    seconds: float = 0
    start_up_seconds: float = 0  # of the process, outside `seconds`
    cpu_seconds: float = 0  # of all its processes
    peak_megabytes: float = 0  # of the largest one

    def find(self, pattern: str) -> re.Match[str]:
        match = re.search(pattern, self.output, re.MULTILINE)
        if not match:
            raise Failure(f"it did not print '{pattern}', but:\n{self.output[-1000:]}")
        return match


def reap_all(process: subprocess.Popen[bytes], run: Run) -> None:
    """A compiler may outlive its program. It is waited for too, so that it is counted and disturbs no later run."""
    start = time.perf_counter()
    with contextlib.suppress(ChildProcessError):
        while True:
            child, status, usage = os.wait4(-1, 0)
            run.cpu_seconds += usage.ru_utime + usage.ru_stime
            run.peak_megabytes = max(run.peak_megabytes, usage.ru_maxrss / 1024)
            if child == process.pid:
                run.seconds = time.perf_counter() - start
                process.returncode = os.waitstatus_to_exitcode(status)


def end_children(_signal: int, _frame: FrameType | None) -> None:
    for child in Path(f"/proc/self/task/{os.getpid()}/children").read_text().split():
        os.kill(int(child), signal.SIGKILL)


def run_command(command: list[str | Path], environment: dict[str, str], folder: Path, timeout: float) -> Run:
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # Orphans become our children.
    signal.signal(signal.SIGALRM, end_children)
    run = Run()
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            command, env=environment, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        signal.setitimer(signal.ITIMER_REAL, timeout, 0.1)  # It repeats, for the children of those that it ends.
        reap_all(process, run)
        signal.setitimer(signal.ITIMER_REAL, 0)
        log.seek(0)
        run.output = log.read().decode(errors="replace")
    if process.returncode == -signal.SIGKILL and run.seconds >= timeout:
        raise Failure(f"no answer in {timeout:g} s")
    if process.returncode:
        raise Failure(f"exit {process.returncode}:\n{run.output[-1000:]}")
    return run


def count_threads() -> int:
    return len(os.sched_getaffinity(0))


def run_without_driver(folder: Path, *command: str | Path) -> Run:
    """For making inputs and references."""
    return run_command(list(command), dict(os.environ), folder, timeout=600)


class Home:
    def __init__(self, vendors: Path, folder: Path, inputs: Path, timeout: float) -> None:
        self.folder = folder
        self.inputs = inputs  # what the program's `prepare` made
        self.timeout = timeout
        self.environment = client_environment(vendors, folder)

    def run(self, *command: str | Path, **variables: str) -> Run:
        return run_command(list(command), self.environment | variables, self.folder, self.timeout)


class Workload:
    """What the scripts measure. Each job checks its results, and raises Failure if they are wrong."""

    name: str

    def prepare(self, inputs: Path) -> None:
        """Makes what is the same for all drivers."""

    def furnish(self, home: Home) -> None:
        """Puts there what the program needs, but no compiled kernel."""


class Rival(Workload, ABC):
    """A program that has code of its own for the CPU."""

    @property
    def rows(self) -> list[str]:
        return [self.name]

    @abstractmethod
    def compare(self, home: Home, rows: list[str]) -> list[Times]:
        """The times of each of those rows."""


class Program(Workload, ABC):
    """A row of the tables of first runs."""

    is_real = True  # Otherwise it is a scaling case, which has only a first run.

    @abstractmethod
    def small_job(self, home: Home) -> Run: ...

    @abstractmethod
    def long_job(self, home: Home) -> float:
        """The seconds of a fixed amount of work, without any compiling."""
