"""Runs a job, checks it, and prints its time.
The arguments are `small`, `long` or `own`, the job, and the job's own."""

import importlib
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import pyopencl
from timing import best_seconds

from workloads.turns import take_turns

LONG_ROUNDS = 3
TURN_SECONDS = 0.2  # long enough for the other side's threads to fall asleep
PAIR_SECONDS = 2


def best_of_a_turn(action: Callable[[], Any]) -> float:
    end = time.perf_counter() + TURN_SECONDS
    best = best_seconds(action, 2)
    while time.perf_counter() < end:
        best = min(best, best_seconds(action, 1))
    return best


def time_pairs(name: str, *arguments: str) -> None:
    for pair in importlib.import_module(f"workloads.jobs.{name}").pairs(*arguments):
        times = take_turns(partial(best_of_a_turn, pair.own), partial(best_of_a_turn, pair.opencl), PAIR_SECONDS)
        pair.check(pair.opencl(), pair.own())
        print(f"times = {times.own} {times.opencl}")


def time_job(length: str, name: str, *arguments: str) -> None:
    # Some packages load the driver as they are imported, and that must count.
    loading = best_seconds(lambda: [platform.get_devices() for platform in pyopencl.get_platforms()], 1)
    job = importlib.import_module(f"workloads.jobs.{name}").prepare(length == "long", *arguments)
    start = time.perf_counter()
    results = job.run()
    seconds = time.perf_counter() - start
    job.check(results)
    if length == "long":
        seconds = best_seconds(job.run, LONG_ROUNDS)
    elif job.counts_loading:
        seconds += loading
    print(f"seconds = {seconds}")


if sys.argv[1] == "own":
    time_pairs(*sys.argv[2:])
else:
    time_job(*sys.argv[1:])
