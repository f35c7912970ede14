"""Runs random kernels at width 1 and in lanes, and names the seeds whose results differ."""

import argparse
import itertools
import math
import os
import signal
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

import generate
import numpy

# An instruction set that the CPU lacks stands for its best one.
SETTINGS = [
    "avx512",
    "avx2",
    "sse4.2",
    "avx512:2",
    "sse2:4",
    "avx512:8",
    "avx2:16",
    "avx512:16",
    "avx512:32",
    "avx512:64",
]
KERNELS_IN_PROGRAM = 20  # A build has a fixed cost, which they share.
KERNELS_IN_ROUND = 500
SECONDS_FOR_PROGRAM = 600  # A wrong loop may never end.


def pieces(items, size):
    return [items[start : start + size] for start in range(0, len(items), size)]


def checksum(cl, queue, program, case):
    total = math.prod(case.global_size)
    arrays = [numpy.random.default_rng(case.seed).integers(0, 1 << 32, generate.INPUT_SIZE, numpy.uint32)]
    sizes = total * generate.SLOTS, total * generate.PLANES, generate.COUNTERS
    arrays += [numpy.zeros(size, numpy.uint32) for size in sizes]
    buffers = [cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=array) for array in arrays]
    kernel = cl.Kernel(program, f"seed{case.seed}")
    for index, argument in enumerate([*buffers, numpy.uint32(3 + case.seed * 7 % 131)]):
        kernel.set_arg(index, argument)
    cl.enqueue_nd_range_kernel(queue, kernel, case.global_size, case.local_size, case.offset)
    for array, buffer in zip(arrays, buffers, strict=True):
        cl.enqueue_copy(queue, array, buffer)
    return zlib.crc32(numpy.concatenate(arrays))


def print_checksums(seeds, statements, together):
    sys.path.append(str(Path(__file__).resolve().parents[1] / "kernels"))
    from session import cl, open_queue  # PyOpenCL reads the environment when it is imported.

    context, queue = open_queue()
    cases = (generate.generate(seed, statements) for seed in seeds)
    for options, alike in itertools.groupby(cases, lambda case: case.options):
        for piece in pieces(list(alike), together):
            signal.alarm(SECONDS_FOR_PROGRAM)
            program = cl.Program(context, generate.PRELUDE + "".join(case.source for case in piece)).build(options)
            for case in piece:
                print(checksum(cl, queue, program, case), flush=True)


def checksums(seeds, statements, environment, together=KERNELS_IN_PROGRAM):
    """Each setting needs a process of its own. Where one dies, kernels are built alone to find the seed to blame."""
    if not seeds:
        return []
    command = [sys.executable, __file__, f"--statements={statements}", f"--together={together}", "--seeds"]
    done = subprocess.run([*command, *map(str, seeds)], env=environment, stdout=subprocess.PIPE, text=True, check=False)
    results = done.stdout.split()
    rest = seeds[len(results) :]
    if together > 1:
        results += checksums(rest[:together], statements, environment, 1)
    elif rest:
        results.append(None)
    return results + checksums(rest[together:], statements, environment, together)


def disagreements(seeds, statements, runs):
    with tempfile.TemporaryDirectory() as cache:  # The runs share what Clang made.
        common = {
            "OCL_ICD_VENDORS": f"{Path(__file__).resolve().parents[2]}/build/vendors/",
            "LANEWORK_VERIFY_IR": "on",
        } | os.environ
        common |= {"PYOPENCL_NO_CACHE": "1", "LANEWORK_CACHE_DIR": cache, "LANEWORK_LOG": "errors"}
        expected = checksums(seeds, statements, common | {"LANEWORK_WIDTH": "1"})
        for name, settings in runs.items():
            results = checksums(seeds, statements, common | settings)
            for seed, result, right in zip(seeds, results, expected, strict=True):
                if result is None or result != right:
                    print(f"seed {seed} on {name}: {result}, but {right} at width 1", flush=True)
                    yield seed


def peer_settings(vendors):
    """A peer is only a witness, so it builds the quickest way. One from conda-forge needs its own libstdc++."""
    libraries = (str(path) for folder in vendors.parents[2:3] for path in folder.glob("lib/libstdc++.so.6"))
    return {
        "OCL_ICD_VENDORS": f"{vendors}/",
        "LD_PRELOAD": " ".join(libraries),
        "PYOPENCL_BUILD_OPTIONS": "-cl-opt-disable",
        "CL_CONFIG_USE_VECTORIZER": "False",
    }


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--statements", type=int, default=1000, help="about the most that a kernel has")
    parser.add_argument("--settings", nargs="*", default=SETTINGS, metavar="ISA[:WIDTH]")
    parser.add_argument("--peer", type=Path, metavar="VENDORS_DIR", help="compare with another driver too")
    parser.add_argument("--gpu", action="store_true", help="compare with the GPU too")
    parser.add_argument("--seeds", type=int, nargs="+", help="only print these seeds' checksums")
    parser.add_argument("--together", type=int, default=1, help="how many of those seeds share a program")
    return parser.parse_args()


def main():
    options = parse_arguments()
    if options.seeds:
        print_checksums(options.seeds, options.statements, options.together)
        return 0

    runs = {
        name: dict(zip(["LANEWORK_CPU_ISA", "LANEWORK_WIDTH"], name.split(":"), strict=False))
        for name in options.settings
    }
    if options.peer:
        runs["the peer"] = peer_settings(options.peer.resolve())
    if options.gpu:
        runs["the GPU"] = {"LW_TEST_DEVICE": "gpu"}
    failed = set()
    for seeds in pieces(range(options.first, options.first + options.count), KERNELS_IN_ROUND):
        failed.update(disagreements(seeds, options.statements, runs))
        tried = seeds.stop - options.first
        print(f"{tried - len(failed)} of {tried} kernels agree, from seed {options.first} on", flush=True)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
