"""Runs a job, checks it, and prints its time. The arguments are `small` or `long`, the job, and the job's own."""

import importlib
import sys
import time

import pyopencl
from timing import best_seconds

LONG_ROUNDS = 3


def main(length: str, name: str, *arguments: str) -> None:
    # Some packages load the driver as they are imported, and that must count.
    loading = best_seconds(lambda: [platform.get_devices() for platform in pyopencl.get_platforms()], 1)
    job = importlib.import_module(f"first_runs.jobs.{name}").prepare(length == "long", *arguments)
    start = time.perf_counter()
    results = job.run()
    seconds = time.perf_counter() - start
    job.check(results)
    if length == "long":
        seconds = best_seconds(job.run, LONG_ROUNDS)
    elif job.counts_loading:
        seconds += loading
    print(f"seconds = {seconds}")


main(*sys.argv[1:])
