"""`lanework check` on seeded faults, and on kernels without any."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
INCLUDE = f'-I "{HERE}"'


@pytest.fixture(scope="module")
def subject(build_dir):
    return build_dir / "tests/tools/check/check_subject"


@pytest.fixture(scope="module")
def faults(lanework, subject):
    return lanework("check", subject, HERE / "faults.cl", f"{INCLUDE} -DFOLLOWS_POINTERS", status=1)


def seeded(name="faults.cl"):
    lines = (HERE / name).read_text().splitlines()
    return [(number, line.split("// ")[1]) for number, line in enumerate(lines, 1) if "// " in line]


def found(result):
    titles = re.findall(r"^lanework check: <source>:(\d+): in kernel \w+: (.*)$", result.stderr, re.MULTILINE)
    return sorted((int(line), fault) for line, fault in titles)


def results_of(result, kernel):
    return [int(word) for word in re.search(rf"^{kernel}:(.*)$", result.stdout, re.MULTILINE)[1].split()]


def test_each_fault_is_found_once_at_its_line(faults):
    assert len(seeded()) >= 30
    assert found(faults) == seeded()


def test_races_are_found_after_any_number_of_barriers(lanework, subject):
    result = lanework("check", subject, HERE / "late_faults.cl", INCLUDE, status=1)
    assert found(result) == seeded("late_faults.cl")


def test_races_are_found_in_every_lane(lanework, subject):
    result = lanework("check", subject, HERE / "sub_group_faults.cl", f"{INCLUDE} -cl-std=CL3.0", status=1)
    assert found(result) == seeded("sub_group_faults.cl")


@pytest.mark.parametrize(
    "words",
    [
        "| a[I] = b[I + 1];",
        "work-item (63) of group (3) reads 4 bytes at offset 256 of argument 1 (int* b), which has 256 bytes",
        "reads 4 bytes at offset -4 of argument 1",
        "work-item (16) of group (1) writes 4 bytes at offset 64 of argument 10 (local int* shared), which has 64",
        "of the local variable first, which has 64 bytes",
        "argument 7 (int* none), which is NULL",
        "by work-item (0) of group (0), and nothing orders the two",
        "only 13 of its group's 16 work-items come",
        "in kernel through_helper: out-of-bounds read, 64 times",
    ],
)
def test_findings_say_who_and_where(faults, words):
    assert words in faults.stderr


def test_bad_accesses_are_not_carried_out(faults):
    assert results_of(faults, "past_sub_buffer") == [*range(32), *[-1] * 16, *range(48, 64)]
    assert results_of(faults, "misaligned_vector") == list(range(64))
    assert results_of(faults, "read_past_end") == [*range(1, 64), 0]


@pytest.mark.parametrize("options", ["-cl-std=CL1.2", "-cl-std=CL3.0", "-g"])
def test_clean_kernels_pass_and_keep_their_results(lanework, subject, options):
    command = [subject, HERE / "clean.cl", f"{INCLUDE} {options}"]
    result = lanework("check", *command)
    assert result.stderr == "lanework check: no findings\n"
    assert result.stdout == subprocess.check_output(command, text=True)


def test_the_programs_own_failure_comes_first(lanework):
    assert "nothing was checked" in lanework("check", "sh", "-c", "exit 7", status=7).stderr


def test_the_benchmark_kernels_pass(lanework, source_dir):
    files = sorted((source_dir / "bench/kernels/yardstick").glob("*.cl"))
    result = lanework("check", sys.executable, HERE / "kernel_files.py", 512, *files)
    assert len(result.stdout.splitlines()) == len(files) > 0
    assert result.stderr.endswith("no findings\n")


def test_a_kernel_without_groups(lanework, tmp_path):
    (tmp_path / "shifted.cl").write_text(
        "// global: 8 4\n// args: u32[31]=out\nkernel void run(global uint *x) {\n"
        "    x[get_global_id(1) * 8 + get_global_id(0)] = 1;\n"
        "    x[0] = get_global_id(1);\n}\n"
    )
    result = lanework("check", sys.executable, HERE / "kernel_files.py", 0, tmp_path / "shifted.cl", status=1)
    assert found(result) == [(4, "out-of-bounds write"), (5, "data race in global memory")]
    assert "work-item (7, 3) writes 4 bytes at offset 124" in result.stderr
    assert "work-item (0, 1) writes 4 bytes at offset 0" in result.stderr


def test_a_map_counts_as_a_write_after_the_commands_before_it(lanework):
    script = """
import pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices())
queue, gate = cl.CommandQueue(context), cl.UserEvent(context)
small, grown = cl.Buffer(context, 0, 4), cl.Buffer(context, 0, 8)
cl.enqueue_copy(queue, grown, small, wait_for=[gate])
mapped, _ = cl.enqueue_map_buffer(queue, grown, cl.map_flags.WRITE, 0, (2,), "i4", is_blocking=False)
gate.set_status(cl.command_execution_status.COMPLETE)
queue.finish()
mapped[:] = 1
mapped.base.release(queue)
cl.Program(context, "kernel void k(global int *x) { x[1] += x[0]; }").build().k(queue, (1,), None, grown).wait()
"""
    assert lanework("check", sys.executable, "-c", script).stderr.endswith("no findings\n")


def test_the_findings_as_json(lanework, subject, faults):
    result = lanework("check", "--json", subject, HERE / "faults.cl", f"{INCLUDE} -DFOLLOWS_POINTERS", status=1)
    report = json.loads(result.stdout)
    assert (report["checked"], report["exit_status"]) == (True, 0) and report["findings"]
    for each in report["findings"]:
        assert "  {file}:{line}: in kernel {kernel}: {kind}, {count} time".format(**each) in faults.stderr
    assert json.loads(lanework("check", "--json", "echo", "words").stdout)["checked"] is False
