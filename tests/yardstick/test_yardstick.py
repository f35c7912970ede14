"""The tools in bench/."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

KERNEL = """// global: 64
// args: f32[64]=random f32[64]=out float=2
kernel void run(global const float *in, global float *out, float k) {
    out[get_global_id(0)] = k * in[get_global_id(0)];
}
"""


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_compare_and_chart(build_dir, source_dir, tmp_path):
    kernel, figures, chart = tmp_path / "a<b&c.cl", tmp_path / "figures.json", tmp_path / "chart.svg"
    kernel.write_text(KERNEL)
    drivers = [f"{name}={build_dir}/vendors" for name in ("first", "second")]
    options = ["--build", build_dir, "--kernels", tmp_path, "--json", figures]
    assert run(sys.executable, source_dir / "bench/compare", *drivers, *options).returncode == 0
    summary = json.loads(figures.read_text())
    times = summary["kernels"]["a<b&c"]
    assert summary["lead over best, geomean"] == pytest.approx(times["first"] / times["second"])
    assert run(sys.executable, source_dir / "bench/chart", figures, chart).returncode == 0
    assert "a<b&c" in ElementTree.parse(chart).getroot().itertext()


def first_runs(build_dir, source_dir, *options):
    return run(sys.executable, source_dir / "bench/first-runs", f"lanework={build_dir}/vendors", *options)


def test_first_runs_checks_each_scaling_case(build_dir, source_dir, tmp_path):
    result = first_runs(build_dir, source_dir, "-k", "scaling.*-1x|calls-10x", "--json", tmp_path / "figures.json")
    assert result.returncode == 0, result.stderr
    rows = json.loads((tmp_path / "figures.json").read_text())
    small, large = (rows[f"scaling-calls-{size}"]["lanework"]["first run, s"] for size in ("1x", "10x"))
    assert ["scaling-calls", f"{large / small:.4g}"] in map(str.split, result.stdout.splitlines())


@pytest.mark.parametrize(
    ("build_options", "timeout", "complaint"),
    [("-Drotate=max", "100", "result 0 differs"), ("", "0.01", "no answer in 0.01 s")],
)
def test_first_runs_refuses(build_dir, source_dir, monkeypatch, build_options, timeout, complaint):
    monkeypatch.setenv("PYOPENCL_BUILD_OPTIONS", build_options)
    result = first_runs(build_dir, source_dir, "-k", "calls-1x", "--timeout", timeout)
    assert result.returncode == 1
    assert complaint in result.stderr
    assert "FAILED" in result.stdout


@pytest.mark.parametrize(
    ("before", "after", "complaint"),
    [
        ("float=2", "float=2.1", "results differ from the reference"),
        ("f32[64]=random", "f16[64]=random", "bad argument 'f16[64]=random'"),
        ("=random", "=chaos", "unknown fill 'chaos'"),
        ("=out", "=random", "names no output"),
        ("global: 64", "", "no line '// global"),
    ],
)
def test_the_runner_refuses(build_dir, tmp_path, before, after, complaint):
    kernel = tmp_path / "kernel.cl"
    kernel.write_text(KERNEL)
    assert run(build_dir / "bench/yardstick", kernel, tmp_path / "reference").returncode == 0
    kernel.write_text(KERNEL.replace(before, after))
    result = run(build_dir / "bench/yardstick", kernel, tmp_path / "reference")
    assert result.returncode == 1
    assert complaint in result.stderr
