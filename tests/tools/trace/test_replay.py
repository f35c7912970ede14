"""Capture, `lanework replay` and `lanework diff`."""

import json
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
PROGRAM = [sys.executable, HERE / "launches.py"]


@pytest.fixture(scope="module")
def captured(lanework, tmp_path_factory):
    folder = tmp_path_factory.mktemp("captures")
    for kernel in ("everything", "reverse"):
        lanework("trace", "--capture", kernel, *PROGRAM, cwd=folder)
    return folder


def test_every_kind_of_argument_replays(lanework, captured):
    report = lanework("replay", captured / "everything.launch", "-n", 3).stdout
    assert "everything, global size 64, group size 8" in report
    assert "bit for bit" in report


def test_the_report_as_json(lanework, captured):
    report = json.loads(lanework("replay", captured / "everything.launch", "-n", 3, "--json").stdout)
    assert (report["global_size"], report["group_size"], report["results"]) == ([64], [8], "identical")
    assert 0 < report["best_seconds"] <= report["median_seconds"] and report["error"] is None
    refused = lanework("replay", captured / "everything.launch", "--device", "absent", "--json", status=1)
    assert "no device matches" in json.loads(refused.stdout)["error"]


def test_a_linked_program_replays(lanework, tmp_path):
    lanework("trace", "--capture", "everything", "--capture-to", tmp_path / "it", *PROGRAM, "linked")
    assert "bit for bit" in lanework("replay", tmp_path / "it", "-n", 1).stdout


def test_a_released_capture_still_opens(lanework):
    assert "the same as captured" in lanework("replay", HERE / "version-2.launch", "-n", 1).stdout


@pytest.mark.parametrize(
    ("old", "new", "status", "expected"),
    [
        ("x * FACTOR", "x * FACTOR * 1.000001f", 0, "within the tolerance"),
        ("(none != 0)", "(i == 9)", 1, "argument 0 (real* out), element 9:\n    3238 in the capture\n    3239 here"),
        ("i / 8), texel", "i / 8), i == 10 ? -texel : texel", 1, "texel (2, 1, 0) channel 0"),
        ("float2 pair", "global float2 *other, float2 pair", 1, "takes 11 arguments, and 10 were captured"),
        ("pair.y", "oops", 1, "undeclared identifier 'oops'"),
    ],
)
def test_an_edited_kernel(lanework, captured, tmp_path, old, new, status, expected):
    file = tmp_path / "edited.cl"
    lanework("replay", captured / "everything.launch", "--dump-source", file)
    file.write_text(file.read_text().replace(old, new), encoding="utf-8-sig")
    result = lanework("replay", captured / "everything.launch", "--source", file, "-n", 1, status=status)
    assert expected in result.stdout + result.stderr


def test_tuning_keeps_the_results_and_survives_a_crash(lanework, captured):
    assert "sizes tried: 8" in lanework("replay", captured / "everything.launch", "--tune", "-n", 1).stdout
    report = lanework("replay", captured / "reverse.launch", "--tune", "-n", 1).stdout
    assert "best      2:" in report
    assert "it crashes or hangs with 4\n" in report
    assert "64" in report.split("results change with")[1]


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda data: b"", "is not a capture"),
        (lambda data: b"kernel void text(void) {}", "is not a capture"),
        (lambda data: data[:-100], "is damaged: it has"),
        (lambda data: data.replace(b"\n", b"\r\n"), "is damaged: it has"),
        (lambda data: data.replace(b"barrier", b"barrion"), "checksum does not match"),
        (lambda data: data[:8] + b"\x07" + data[9:], "has format version 7"),
        (lambda data: data[:8] + b"\x01" + data[9:], "has format version 1"),
    ],
)
def test_a_damaged_capture_is_refused(lanework, captured, tmp_path, damage, reason):
    (tmp_path / "damaged").write_bytes(damage((captured / "reverse.launch").read_bytes()))
    assert reason in lanework("replay", tmp_path / "damaged", status=1).stderr


def test_diff_names_the_first_difference(lanework):
    report = lanework("diff", "--against", "0", *PROGRAM, status=1).stderr
    assert "first difference: kernel placed, launch 3\n  argument 0 (float4* x), element 5.s2:\n    2 on" in report
    assert "kernels that differ: 1; launches compared: 6" in report
    assert "worst difference: kernel placed, launch 4\n" in report


def test_diff_obeys_its_tolerance(lanework):
    assert "launch 2\n" in lanework("diff", "--against", "0", "--tolerance", "0", *PROGRAM, status=1).stderr
    assert "agree; launches compared: 6" in lanework("diff", "--against", "0", "--tolerance", "1", *PROGRAM).stderr


def test_diff_does_not_pass_what_it_could_not_compare(lanework, build_dir):
    subject = build_dir / "tests/tools/trace/trace_subject"
    assert "no device matches 'abacus'" in lanework("diff", "--against", "abacus", subject, "tidy", status=1).stderr
    assert "waiting for a user event" in lanework("diff", "--against", "0", subject, "gated", status=1).stderr
    assert "nothing was compared" in lanework("diff", "true", status=1).stderr
