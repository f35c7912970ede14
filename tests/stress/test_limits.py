"""Input past each limit of docs/limits.md is refused under a cap on memory and on CPU time. The limits on the
compiler's own time and memory are in tests/compiler/recovery.c, and that on private memory in
tests/driver/api/launches.c."""

import resource

import pytest

MIB = 1 << 20


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (1536 * MIB, 1536 * MIB))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def kernel(body):
    return f"kernel void run(global int *out) {{ {body} }}\n"


SOURCES = {
    "large include": ('#include "large.h"\n', "256 MiB"),
    "endless include": ('#include "/dev/zero"\n', "/dev/zero"),
    "include of itself": ('#include "main.cl"\n', "nested too deeply"),
    "parentheses": (kernel(f"*out = {'(' * 2049}1{')' * 2049};"), "maximum of 2048"),
    "braces": (kernel("{" * 2049 + "}" * 2049), "maximum of 2048"),
    "table": ("constant int table[1L << 30] = {0};\n" + kernel("*out = table[*out];"), "limit of 1 GiB"),
    "started table": ("constant int table[1L << 30] = {1};\n" + kernel("*out = table[*out];"), "limit of 1 GiB"),
    "stack": (kernel(f"*out = {'!' * 3_000_000}1;"), "stack"),
}


@pytest.fixture
def refusal(lanework, tmp_path):
    with open(tmp_path / "large.h", "wb") as file:
        file.truncate(256 * MIB + 1)
    return lambda name: lanework("build", name, cwd=tmp_path, preexec_fn=cap, status=1).stderr


@pytest.mark.parametrize("name", SOURCES)
def test_a_source_past_a_limit(refusal, tmp_path, name):
    source, reason = SOURCES[name]
    (tmp_path / "main.cl").write_text(source)
    log = refusal("main.cl")
    assert reason in log[-2000:] and len(log) < MIB


def test_a_large_source(refusal):
    assert "limit of 256 MiB" in refusal("large.h")


def test_what_is_within_the_limits_builds(lanework, tmp_path):
    (tmp_path / "main.cl").write_text(kernel(f"*out = {'(' * 2000}1{')' * 2000};"))
    assert lanework("build", tmp_path / "main.cl", preexec_fn=cap).stdout.startswith("run: width")
