"""Runs random kernels at width 1 and in lanes, and names the seeds whose results differ."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from checksums import checksums, pieces
from generate import generate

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
KERNELS_IN_ROUND = 500
PEER = "the peer"
PORTABLY = {"LW_TEST_NATIVE": "0"}  # with no misaligned access, and with barriers for talk in step


def disagreements(cases, runs):
    """Gives the case and the name of the run, with what went wrong."""
    with tempfile.TemporaryDirectory() as cache:  # The runs share what Clang made.
        vendors = Path(__file__).resolve().parents[3] / "build/vendors"
        common = {"OCL_ICD_VENDORS": f"{vendors}/", "LANEWORK_VERIFY_IR": "on", "LANEWORK_LOG": "errors"} | os.environ
        common |= {"PYOPENCL_NO_CACHE": "1", "LANEWORK_CACHE_DIR": cache, "LANEWORK_COMPILE_RETRY": "off"}
        expected = dict(zip(cases, checksums(cases, common | {"LANEWORK_WIDTH": "1"} | PORTABLY), strict=True))
        for name, settings in runs.items():
            # Who takes part in a vote is not for a peer to say.
            tried = [case for case in cases if not (name == PEER and case.sub_group_size)]
            for case, result in zip(tried, checksums(tried, common | settings), strict=True):
                if result is None or result != expected[case]:
                    yield case, name, f"{result}, but {expected[case]} at width 1"


def reduced(case, statements, run):
    """Leaves out one statement after another, for as long as the run still disagrees."""
    omitted = frozenset()
    while True:
        smaller = {generate(case.seed, statements, omitted | {index}): index for index in range(case.statement_count)}
        smaller.pop(case, None)
        wrong = [candidate for candidate, _, _ in disagreements(list(smaller), run)]
        if not wrong:
            return case
        case = min(wrong, key=lambda candidate: len(candidate.source))
        omitted |= {smaller[case]}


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
    parser.add_argument("--statements", type=int, default=30, help="about the most that a kernel has")
    parser.add_argument("--settings", nargs="*", default=SETTINGS, metavar="ISA[:WIDTH]")
    parser.add_argument("--peer", type=Path, metavar="VENDORS_DIR", help="compare with another driver too")
    parser.add_argument("--gpu", action="store_true", help="compare with the GPU too")
    parser.add_argument("--reduce", action="store_true", help="print each kernel that disagrees, cut down")
    return parser.parse_args()


def runs_of(options):
    runs = {
        name: dict(zip(["LANEWORK_CPU_ISA", "LANEWORK_WIDTH"], name.split(":"), strict=False))
        for name in options.settings
    }
    if options.peer:
        runs[PEER] = peer_settings(options.peer.resolve()) | PORTABLY
    if options.gpu:
        runs["the GPU"] = {"LW_TEST_DEVICE": "gpu"} | PORTABLY
    return runs


def main():
    options = parse_arguments()
    runs = runs_of(options)
    failed = set()
    for seeds in pieces(range(options.first, options.first + options.count), KERNELS_IN_ROUND):
        for case, name, fault in disagreements([generate(seed, options.statements) for seed in seeds], runs):
            print(f"seed {case.seed} on {name}: {fault}", flush=True)
            if options.reduce and case.seed not in failed:
                print(reduced(case, options.statements, {name: runs[name]}), flush=True)
            failed.add(case.seed)
        tried = seeds.stop - options.first
        print(f"{tried - len(failed)} of {tried} kernels agree, from seed {options.first} on", flush=True)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
