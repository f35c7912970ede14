"""What `trace`, `replay` and `diff` say of a program that generates its kernels, in words and as JSON."""

import json
import signal
import sys
from pathlib import Path

import pytest

PROGRAM = ["--", sys.executable, Path(__file__).parent / "generator.py"]


def test_programs_and_kernels_of_one_name_get_a_row_each(lanework):
    result = lanework("trace", "--json", *PROGRAM, "namesakes")
    report = json.loads(result.stdout)
    assert (report["exit_status"], report["signal"], result.stderr) == (0, 0, "said by the program\n")
    options = {build["name"]: build["options"] for build in report["builds"]}
    assert len(options) == 4 and {"(binary) #1", "(binary) #2"} < set(options)
    assert all(kernel["name"] == f"fill of {kernel['program']}" for kernel in report["kernels"])
    counts = {options[kernel["program"]]: kernel["count"] for kernel in report["kernels"]}
    assert (counts["-DN=1"], counts["-DN=2"], len(report["kernels"])) == (1, 2, 4)
    assert ".cl #2: -DN=2\n" in lanework("trace", *PROGRAM, "namesakes").stderr


def test_harmless_queries_are_no_failures(lanework):
    report = json.loads(lanework("trace", "--json", *PROGRAM, "curious").stdout)
    assert {query["name"] for query in report["unanswered_queries"]} == {"clGetDeviceIDs", "clGetDeviceInfo"}
    assert report["failures"] == []


def test_a_reloaded_binary_is_followed_to_its_source(lanework, tmp_path):
    assert "clear its cache" not in lanework("trace", "--capture=fill", *PROGRAM, "reloaded", cwd=tmp_path).stderr
    lanework("replay", "fill.launch", "--dump-source=fill.cl", cwd=tmp_path)
    assert "x[get_global_id(0)] = N" in (tmp_path / "fill.cl").read_text()
    assert "bit for bit" in lanework("replay", "fill.launch", "-n1", cwd=tmp_path).stdout


@pytest.mark.skipif(not Path("/etc/OpenCL/vendors/pocl.icd").exists(), reason="there is no PoCL")
def test_a_reloaded_binary_is_compared_on_another_driver(lanework):
    devices = ["--device=lanework", "--against=portable"]
    assert "the devices agree" in lanework("diff", *devices, *PROGRAM, "reloaded", env={"OCL_ICD_VENDORS": None}).stderr


def test_diff_shows_the_worst_and_the_nans(lanework):
    result = lanework("diff", "--against=0", "--json", *PROGRAM, "drifting", status=1)
    report = json.loads(result.stdout)
    assert (report["agree"], report["compared"]) == (False, 4)
    [kernel] = report["kernels"]
    first, worst, with_nan = kernel["first"], kernel["worst"], kernel["first_with_nan"]
    assert [each["launch"] for each in (first, worst, with_nan)] == [1, 2, 3]
    assert (worst["largest_difference"], worst["differing_values"], with_nan["nans"]) == (45, 8, 1)
    assert "x), element 1:" in first["report"] and "the worst, by 9, is element 4:" in first["report"]
    assert "\n  argument 1 (int* y), element 2:" in first["report"]
    assert "the first NaN is element 6:" in with_nan["report"]
    assert (
        "NaN: kernel drift, launch 3" in result.stderr and "worst difference: kernel drift, launch 2" in result.stderr
    )


def test_a_crash_names_the_kernel_and_the_signal(lanework, tmp_path):
    crashed = {"status": -signal.SIGSEGV, "cwd": tmp_path}
    summary = lanework("trace", *PROGRAM, "crashing", **crashed).stderr
    assert "Signal 11 (Segmentation fault) came before the end of kernel wild\n" in summary
    report = json.loads(lanework("trace", "--json", "--capture=wild:3", *PROGRAM, "crashing", **crashed).stdout)
    assert (report["signal"], report["unfinished_kernels"]) == (11, ["wild"])
    words = "the replay of kernel wild crashed with signal 11 (Segmentation fault)"
    assert words in lanework("replay", "wild.launch", **crashed).stderr
    assert json.loads(lanework("replay", "wild.launch", "--json", **crashed).stdout)["error"] == words
    assert "signal 11" in lanework("replay", "wild.launch", "--tune", status=1, cwd=tmp_path).stderr
