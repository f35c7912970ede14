"""Runs random kernels, and gives a checksum of all that each wrote. A driver reads its settings once, and may crash,
so they run in a child process: this file, with the cases on its standard input."""

import itertools
import math
import os
import pickle
import re
import signal
import subprocess
import sys
import zlib
from pathlib import Path

import numpy
from expressions import INPUT_SIZE, PRELUDE, ROW
from neighbours import LOCKS, LOG, check_members
from statements import COUNTERS, PLANES, SLOTS

KERNELS_IN_PROGRAM = 20  # A build has a fixed cost, which they share.
SECONDS_FOR_STEP = int(os.environ.get("LW_TEST_PATIENCE", "90"))  # A wrong loop may never end.


def pieces(items, size):
    return [items[start : start + size] for start in range(0, len(items), size)]


def checksum(cl, queue, kernel, stir, case):
    total = math.prod(case.global_size)
    arrays = [numpy.random.default_rng(case.seed).integers(0, 1 << 32, INPUT_SIZE, numpy.uint32)]
    out, plain, rows, log = (numpy.zeros(total * words, numpy.uint32) for words in (SLOTS, PLANES, ROW, LOG))
    arrays += [out, plain, arrays[0][:COUNTERS].copy(), rows, numpy.zeros(3 * LOCKS, numpy.uint32), log]
    buffers = [cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=array) for array in arrays]
    for index, argument in enumerate([*buffers, numpy.uint32(3 + case.seed * 7 % 131)]):
        kernel.set_arg(index, argument)
    stir.set_args(buffers[0], buffers[2], numpy.uint32(plain.size))
    for launch in range(case.launches):
        if launch:
            cl.enqueue_nd_range_kernel(queue, stir, (INPUT_SIZE,), None)
        cl.enqueue_nd_range_kernel(queue, kernel, case.global_size, case.local_size, case.offset)
    for array, buffer in zip(arrays, buffers, strict=True):
        cl.enqueue_copy(queue, array, buffer)
    if case.sub_group_size:
        check_members(log, case.sub_group_size)
    return zlib.crc32(numpy.concatenate(arrays))


def print_checksums(cases, together):
    sys.path.append(str(Path(__file__).resolve().parents[2] / "kernels"))
    from session import cl, open_queue  # PyOpenCL reads the environment when it is imported.

    context, queue = open_queue()
    native = os.environ.get("LW_TEST_NATIVE", "1")
    for options, alike in itertools.groupby(cases, lambda case: case.options):
        for piece in pieces(list(alike), together):
            signal.alarm(SECONDS_FOR_STEP)
            sources = (re.sub(r"\brun", f"run{index}", case.source) for index, case in enumerate(piece))
            program = cl.Program(context, PRELUDE + "".join(sources)).build(f"{options} -DNATIVE={native}")
            stir = cl.Kernel(program, "stir")
            for index, case in enumerate(piece):
                signal.alarm(SECONDS_FOR_STEP)
                print(checksum(cl, queue, cl.Kernel(program, f"run{index}"), stir, case), flush=True)


def checksums(cases, environment, together=KERNELS_IN_PROGRAM):
    """None stands for a failure. After one, kernels are built alone to find which is to blame."""
    if not cases:
        return []
    task = pickle.dumps((cases, together))
    done = subprocess.run([sys.executable, __file__], input=task, env=environment, stdout=subprocess.PIPE, check=False)
    results = list(map(int, done.stdout.split()))
    rest = cases[len(results) :]
    if together > 1:
        results += checksums(rest[:together], environment, 1)
    elif rest:
        results.append(None)
    return results + checksums(rest[together:], environment, together)


if __name__ == "__main__":
    print_checksums(*pickle.load(sys.stdin.buffer))
