"""Runs random kernels at width 1 and under other settings, and names the seeds whose results differ."""

import argparse
import itertools
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from checksums import checksums, pieces
from generate import generate, has_call_tree

ROOT = Path(__file__).resolve().parents[3]
sys.path.append(str(ROOT / "bench"))
from drivers import driver_variables  # noqa: E402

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
    "avx512,TUNING=fixed",
]
# What the driver may try in place of the cost model's choice.
ALTERNATIVES = [
    "avx512,TACTIC=x:4x2:bands",
    "avx512,TACTIC=x:8x1,TUNING=fixed",
    "avx512,TACTIC=y:2x1",
    "avx512,TACTIC=square:1x2",
    "avx512,TACTIC=long:2x1",
    "avx512,TACTIC=refill:2x1",
    "avx512,TACTIC=scalar:1x1:bands",
    "avx512,TACTIC=scalar:2x2",
    "avx512,TACTIC=own:1x1",
    "avx512,TACTIC=own:2x1",
]
KERNELS_IN_ROUND = 200
PEER = "the peer"
PORTABLY = {"LW_TEST_NATIVE": "0"}  # with no misaligned access, and with barriers for talk in step
WIDTH_1 = "width 1", {"LANEWORK_WIDTH": "1"} | PORTABLY
DEFAULTS = {  # The environment overrides these.
    "OCL_ICD_VENDORS": f"{ROOT}/build/vendors/",
    "LANEWORK_VERIFY_IR": "on",
    "LANEWORK_LOG": "errors",
    "LANEWORK_QUICK_CODE": "off",
}


def disagreements(cases, reference, runs):
    """Gives the case and the name of the run, with what went wrong."""
    cases = sorted(cases, key=lambda case: case.options)  # Only those that agree in them can share a program.
    reference_name, reference_settings = reference
    with tempfile.TemporaryDirectory() as cache:  # The runs share what Clang made.
        common = DEFAULTS | os.environ
        common |= {"PYOPENCL_NO_CACHE": "1", "LANEWORK_CACHE_DIR": cache, "LANEWORK_COMPILE_RETRY": "off"}
        expected = dict(zip(cases, checksums(cases, common | reference_settings), strict=True))
        for name, settings in runs.items():
            # Who takes part in a vote is not for a peer to say.
            tried = [case for case in cases if not (name == PEER and case.sub_group_size)]
            for case, result in zip(tried, checksums(tried, common | settings), strict=True):
                if result is None or result != expected[case]:
                    yield case, name, f"{result}, but {expected[case]} on {reference_name}"


def reduced(case, statements, reference, run):
    """Leaves out one statement after another, for as long as the run still disagrees."""
    omitted = frozenset()
    while True:
        smaller = {generate(case.seed, statements, omitted | {index}): index for index in range(case.statement_count)}
        smaller.pop(case, None)
        wrong = [candidate for candidate, _, _ in disagreements(list(smaller), reference, run)]
        if not wrong:
            return case
        case = min(wrong, key=lambda candidate: len(candidate.source))
        omitted |= {smaller[case]}


def peer_settings(vendors):
    """A peer is only a witness, so it builds the quickest way."""
    return driver_variables(vendors) | {
        "PYOPENCL_BUILD_OPTIONS": "-cl-opt-disable",
        "CL_CONFIG_USE_VECTORIZER": "False",
    }


def named_run(text):
    """`avx2:16,COMPILE_BUDGET=0` or `gpu,COMPILE_BUDGET=0` gives that name, and the run's environment."""
    device, *assignments = text.split(",")
    if device == "gpu":
        settings = {"LW_TEST_DEVICE": "gpu"} | PORTABLY
    else:
        settings = dict(zip(["LANEWORK_CPU_ISA", "LANEWORK_WIDTH"], device.split(":"), strict=False))
    known = (ROOT / "tests/releases/surface.txt").read_text().split()
    for assignment in assignments:
        name, _, value = f"LANEWORK_{assignment}".partition("=")
        if name not in known or not value:  # The driver would ignore it, and the runs would agree for nothing.
            raise argparse.ArgumentTypeError(f"'{assignment}' is not NAME=VALUE for any setting LANEWORK_NAME")
        settings[name] = value
    return text, settings


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--statements", type=int, default=30, help="about the most that a kernel has")
    parser.add_argument("--call-trees", action="store_true", help="take only the seeds that give trees of calls")
    parser.add_argument(
        "--settings",
        nargs="*",
        type=named_run,
        default=list(map(named_run, SETTINGS)),
        metavar="RUN",
        help="ISA[:WIDTH] or gpu, then any ,NAME=VALUE to set LANEWORK_NAME",
    )
    parser.add_argument("--alternatives", action="store_true", help="compare with each form of tactic too")
    parser.add_argument("--reference", type=named_run, default=WIDTH_1, metavar="RUN", help="in place of width 1")
    parser.add_argument("--peer", type=Path, metavar="VENDORS_DIR", help="compare with another driver too")
    parser.add_argument("--gpu", action="store_true", help="compare with the GPU too")
    parser.add_argument("--jobs", type=int, default=1, help=f"rounds of {KERNELS_IN_ROUND} kernels to run at once")
    parser.add_argument("--reduce", action="store_true", help="print each kernel that disagrees, cut down")
    return parser.parse_args()


def runs_of(options):
    runs = dict(options.settings + [named_run("gpu")] * options.gpu)
    if options.alternatives:
        runs |= map(named_run, ALTERNATIVES)
    if options.peer:
        runs[PEER] = peer_settings(options.peer.resolve()) | PORTABLY
    return runs


def failures_in_round(seeds, options):
    runs, failed = runs_of(options), set()
    cases = [generate(seed, options.statements) for seed in seeds]
    for case, name, fault in disagreements(cases, options.reference, runs):
        print(f"seed {case.seed} on {name}: {fault}", flush=True)
        if options.reduce and case.seed not in failed:
            print(reduced(case, options.statements, options.reference, {name: runs[name]}), flush=True)
        failed.add(case.seed)
    return len(failed)


def main():
    options = parse_arguments()
    seeds = (seed for seed in itertools.count(options.first) if has_call_tree(seed) or not options.call_trees)
    rounds = pieces(list(itertools.islice(seeds, options.count)), KERNELS_IN_ROUND)
    tried = failed = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        for seeds, failures in zip(rounds, pool.map(failures_in_round, rounds, itertools.repeat(options)), strict=True):
            tried += len(seeds)
            failed += failures
            print(f"{tried - failed} of {tried} kernels agree, from seed {options.first} on", flush=True)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
