"""Tuning from end to end, and what the compiler proposes for it. tests/driver/runtime/contests.c has its rules."""

import os
import re
import subprocess
import sys

import pytest

# With `idle` fixed at 0, the loop is gone. So that code wins however noisy the machine is.
PROGRAM = """
import numpy as np, pyopencl as cl
context = cl.create_some_context(False)
queue = cl.CommandQueue(context)
source = '''
kernel void k(global uint *counts, int pitch, uint idle, int rounds) {
    int x = get_global_id(0), y = get_global_id(1);
    uint noise = counts[y * pitch + x];
    for (int i = 0; i < rounds; i++) noise = noise * noise + i;
    counts[y * pitch + x] += 1 + noise * idle;
}'''
kernel = cl.Program(context, source).build().k
WIDTH, HEIGHT = 203, 77

def launch(pitch=WIDTH, rounds=200, times=1):
    counts = np.zeros((HEIGHT, pitch), np.uint32)
    buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=counts)
    for _ in range(times):
        kernel(queue, (WIDTH, HEIGHT), None, buffer, np.int32(pitch), np.uint32(0), np.int32(rounds))
    cl.enqueue_copy(queue, counts, buffer)
    assert (counts[:, :WIDTH] == times).all() and not counts[:, WIDTH:].any()
"""
WON = r"with pitch = 203, idle = 0 won at"


@pytest.fixture
def run(tmp_path):
    log = tmp_path / "log"

    def run_script(script, *prefix, **settings):
        settings = {"CACHE_DIR": f"{tmp_path}/cache", "LOG": "info", "THREADS": "2", "QUICK_CODE": "off"} | settings
        environment = os.environ | {f"LANEWORK_{name}": value for name, value in settings.items()}
        command = [*prefix, sys.executable, "-c", f"{PROGRAM}\nlog = lambda: open('{log}').read()\n{script}"]
        with log.open("w") as errors:
            done = subprocess.run(
                command, env=environment | {"PYOPENCL_NO_CACHE": "1"}, stderr=errors, timeout=100, check=False
            )
        assert done.returncode == 0, log.read_text()
        return log.read_text()

    return run_script


def test_by_default_a_busy_program_gets_a_winner_and_the_next_starts_with_it(run):
    script = "while ' won ' not in log(): launch(times=50)\nlaunch(pitch=256)\nlaunch()"
    assert re.search(WON, run(script, QUICK_CODE="auto"))
    assert "idle = 0 (fastest in earlier runs)" in run("launch()\nlaunch(pitch=256)")
    assert "fastest" not in run("launch()", TUNING="off")


def test_a_single_long_launch_is_tuned_while_it_runs(run):
    assert re.search(WON, run("launch(rounds=100000)", TUNING="eager"))


def test_each_work_item_runs_once_whichever_tactics_share_the_launch(run):
    script = """
for i in range(20): launch(WIDTH + i, i)
while "bands" not in log(): launch(pitch=WIDTH + np.random.randint(99), rounds=np.random.randint(9999))"""
    assert "times the speed" in run(script, TUNING="eager")


def test_a_short_program_compiles_nothing_more(run):
    assert "speed" not in run("launch(times=20)")


def test_the_trace_has_each_trial(run, build_dir):
    report = run("launch(rounds=100000)", build_dir / "bin/lanework", "trace", "--", TUNING="eager", LOG="off")
    assert re.search(r"k +trial of .*idle = 0.* won at", report)


@pytest.mark.parametrize(
    ("body", "values"),
    [
        ("out[i] = in[i * n];", "n"),
        ("out[i] = in[i / (n + 1)];", "n"),
        ("for (int k = 0; k < n; k++) out[i] += in[k];", "n (if small)"),
        ("out[i] = n == 2 ? in[i] : in[2 * i];", "n (if small)"),
        ("for (int k = i; k < 9999; k += n) out[i] += in[k];", "n"),
        ("out[i] = in[i % get_global_size(0)];", "get_global_size(0)"),
        ("if (i < n) out[i] = in[i];", None),
        ("out[i] = in[i + n] * n;", None),
    ],
)
def test_only_values_that_gain_are_worth_fixing(build, body, values):
    assert re.findall("worth fixing: (.*)", build(body)) == ([values] if values else [])


def test_no_real_is_folded_for_a_fixed_value(build):
    ir = build("out[i * n] = (int)(1e30f * (n + 1));", "--fix", "n=5", "--width", "1", "--emit", "ir")
    assert "sitofp" in ir and "fptosi" in ir


@pytest.mark.parametrize(
    ("statement", "is_tuned"),
    [
        ("atomic_inc(counts + index[i]);", True),
        ("atomic_add(counts + index[i], 2); atomic_dec(counts);", True),
        ("out[atomic_inc(counts)] = i;", False),
        ("atomic_xchg(counts, i);", False),
        ("atomic_inc(counts); atomic_max(counts, i);", False),
        ("int old = *counts; atomic_cmpxchg(counts, old, as_int(as_float(old) + in[i]));", False),
        ('printf("%d", i);', True),
    ],
)
def test_a_kernel_that_sees_the_order_of_work_items_has_no_alternatives(build, statement, is_tuned):
    report = build(f"global int *counts = (global int *)out; out[i * n] = in[i]; {statement}")
    assert ("tactic:" in report, "worth fixing:" in report) == (is_tuned, is_tuned)


@pytest.mark.parametrize(("tactic", "width"), [("x:1x1", 16), ("x:2x4", 128), ("y:1x2", 32), ("scalar:1x1", 1)])
def test_a_tactic_overrules_the_model(build, monkeypatch, tactic, width):
    monkeypatch.setenv("LANEWORK_TACTIC", tactic)
    report = build("out[get_global_id(1) * n + i] = in[i];", "--group-size", "8x8")
    assert f"width {width}\n" in report and f"width: the tactic {tactic} was asked for" in report


def test_a_tactic_leaves_light_regions_to_the_model(build, monkeypatch):
    monkeypatch.setenv("LANEWORK_TACTIC", "scalar:1x1")
    body = "out[i] = in[i]; barrier(CLK_GLOBAL_MEM_FENCE); for (int k = 0; k < n; k++) out[i] += sin(in[t + k]);"
    light, heavy = re.findall(r"chosen: vector (\d+)", build(body, "--group-size", "64", "--costs"))
    assert (light, heavy) == ("16", "1")


def test_bad_words_get_clear_errors(lanework):
    source = "kernel void k(global int *x, int n, float f) { *x = n; }"
    for assignment in "f=1", "n=", "m=1":
        said = lanework("build", "-", "--fix", assignment, input=source, status=1).stderr
        assert "gives no integer argument of 'k' a whole number" in said
    settings = {"LANEWORK_TACTIC": "x:3x1", "LANEWORK_COMPILE_RETRY": "off"}
    said = lanework("build", "-", input=source, env=settings, status=1)
    assert "no tactic is named 'x:3x1'" in said.stderr
