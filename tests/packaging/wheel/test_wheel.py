"""pip alone gives a Lanework that works. These download and are slow, so `make test-wheel` runs them, and not CI."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

DOUBLES, DOUBLED = Path(__file__).parents[1] / "doubles.py", "[0 2 4 6]\n"
CONDA = os.environ.get("CONDA", "micromamba")
TRANSFORMS = """if True:
    import lanework.fft, numpy, pyopencl, pyopencl.array
    [platform] = [platform for platform in pyopencl.get_platforms() if platform.name == "Lanework"]
    queue = pyopencl.CommandQueue(pyopencl.Context(platform.get_devices(pyopencl.device_type.CPU)))
    x = numpy.arange(1000.0)
    assert numpy.allclose(lanework.fft.rfft(x), numpy.fft.rfft(x))
    assert numpy.allclose(lanework.fft.fft(pyopencl.array.to_device(queue, x)).get(), numpy.fft.fft(x))"""


def install(*command):
    """With the user's environment, which says where the registries are."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    subprocess.run(command, env=environment, check=True)


@pytest.fixture(scope="module")
def wheel(build_dir):
    [path] = build_dir.glob("lanework-*.whl")
    return path


@pytest.fixture
def prefix(tmp_path):
    yield tmp_path / "environment"
    shutil.rmtree(tmp_path)


def make_conda_environment(prefix, *packages):
    install(
        CONDA,
        "create",
        "--quiet",
        "--yes",
        "--prefix",
        prefix,
        "--override-channels",
        "--channel=conda-forge",
        "python=3.12",
        "pip",
        *packages,
    )


def check_use(prefix, module, sandbox):
    """`sandbox` has bubblewrap's options. There is no setting, and no compiled kernel from before."""

    def run(*command):
        environment = {"PATH": f"{prefix}/bin:/usr/bin", "HOME": prefix.parent}
        words = [shutil.which("bwrap"), *sandbox, "--chdir", prefix.parent, *command]
        result = subprocess.run(words, env=environment, capture_output=True, text=True, timeout=200)
        assert result.returncode == 0, result.stdout + result.stderr
        return result

    script, module = (shutil.copy(path, prefix.parent) for path in (DOUBLES, module))
    assert run("python", script).stdout == DOUBLED
    assert run("python", script, module).stdout == DOUBLED
    assert run("lanework", "run", "--", "python", script).stdout == DOUBLED
    run("python", "-c", TRANSFORMS)
    assert "twice" in run("lanework", "trace", "--", "python", script).stderr
    assert "no findings" in run("lanework", "check", "--", "python", script).stderr
    assert "lanework/lib/liblanework.so" in run("lanework", "doctor").stdout
    report = json.loads(run("lanework", "bench", "--size=1001", "--device=lanework", "--json").stdout)
    assert {device["error"] for device in report["devices"]} == {None}


@pytest.fixture
def without_checkout(source_dir, build_dir):
    return ["--dev-bind", "/", "/", "--tmpfs", build_dir, "--tmpfs", source_dir]


def files_in(folder):
    return {path for path in folder.rglob("*") if "__pycache__" not in path.parts}


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_in_a_fresh_environment(origin, wheel, source_dir, prefix, doubling_module, without_checkout):
    install(sys.executable, "-m", "venv", prefix)
    install(prefix / "bin/pip", "install", "--quiet", "numpy", "pyopencl")
    before = files_in(prefix)
    install(prefix / "bin/pip", "install", "--quiet", wheel if origin == "wheel" else f"git+{source_dir.as_uri()}")
    check_use(prefix, doubling_module, without_checkout)
    install(prefix / "bin/pip", "uninstall", "--quiet", "--yes", "lanework")
    assert files_in(prefix) == before
    assert not list(prefix.rglob("*lanework*"))


def test_auditwheel_accepts_it(wheel, build_dir):
    report = subprocess.check_output([build_dir / "wheel/tools/bin/auditwheel", "show", wheel], text=True)
    [oldest] = re.findall(r'consistent with the following platform tag: "manylinux_2_(\d+)_', " ".join(report.split()))
    assert int(oldest) <= 28


def test_on_a_system_that_has_only_the_oldest_glibc(wheel, build_dir, prefix, doubling_module):
    make_conda_environment(prefix, "libstdcxx")  # for NumPy
    tags = ["--only-binary=:all:", "--platform=manylinux_2_28_x86_64", "--platform=manylinux2014_x86_64"]
    install(prefix / "bin/pip", "download", "--quiet", *tags, "--dest", prefix.parent / "wheels", wheel)
    install(prefix / "bin/pip", "install", "--quiet", *(prefix.parent / "wheels").iterdir())
    glibc = build_dir / "wheel/glibc/x86_64-conda-linux-gnu/sysroot/lib64"
    assert (glibc / "libc-2.28.so").exists()
    system = ["--ro-bind", glibc, "/lib64", "--ro-bind", "/sys", "/sys", "--proc", "/proc", "--dev", "/dev"]
    check_use(prefix, doubling_module, [*system, "--tmpfs", "/tmp", "--bind", prefix.parent, prefix.parent])


def test_with_condas_pyopencl(wheel, prefix, doubling_module, without_checkout):
    make_conda_environment(prefix, "pyopencl")
    install(prefix / "bin/pip", "install", "--quiet", wheel)
    (prefix / "etc/OpenCL/vendors").mkdir(parents=True, exist_ok=True)
    with open(prefix / "etc/OpenCL/vendors/lanework.icd", "w") as registration:
        subprocess.run([prefix / "bin/python", "-Ic", "import lanework; print(lanework.DRIVER)"], stdout=registration)
    check_use(prefix, doubling_module, without_checkout)
