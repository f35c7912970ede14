"""Runs the jobs that are written in Python, which time and check themselves."""

import functools
import os
import subprocess
import sys
from pathlib import Path

from first_runs.home import Home, Program, Run

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
INSTALLATION = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "lanework-first-runs")
SCALING_CASES = ["calls", "field", "field-noinline", "rounds", "switch", "table", "one-line"]
SIZES = 1, 10


@functools.cache
def python_with_packages() -> Path:
    requirements, installed = HERE / "requirements.txt", INSTALLATION / "requirements.txt"
    if not installed.exists() or installed.read_text() != requirements.read_text():
        print(f"Installing the programs from PyPI in {INSTALLATION}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", INSTALLATION], check=True)
        subprocess.run([INSTALLATION / "bin/pip", "install", "--quiet", "--requirement", requirements], check=True)
        installed.write_text(requirements.read_text())
    return INSTALLATION / "bin/python"


class Script(Program):
    def __init__(self, name: str, job: str, *arguments: str, is_from_pypi: bool = True, is_real: bool = True) -> None:
        self.name = name
        self.is_real = is_real
        self.is_from_pypi = is_from_pypi
        self.arguments = job, *arguments
        self.python = Path(sys.executable)

    def prepare(self, inputs: Path) -> None:
        if self.is_from_pypi:
            self.python = python_with_packages()

    def run(self, home: Home, length: str) -> Run:
        folders = [ROOT / "bench", ROOT / "tests/clients/programs", *filter(None, [os.environ.get("PYTHONPATH")])]
        run = home.run(
            self.python,
            *["-m", "first_runs.jobs", length, *self.arguments],
            PYTHONPATH=os.pathsep.join(map(str, folders)),
            MPLCONFIGDIR=str(INSTALLATION / "matplotlib"),  # Its list of fonts is slow to make.
            NUMBA_DISABLE_JIT="1",  # It would take bempp ten seconds in each process, to set up a small grid.
            OPENCV_OPENCL_DEVICE=":CPU:0",
            PYOPENCL_CTX="0:0",
        )
        seconds = float(run.find(r"^seconds = (\S+)$")[1])
        run.seconds, run.start_up_seconds = seconds, run.seconds - seconds
        return run

    def small_job(self, home: Home) -> Run:
        return self.run(home, "small")

    def long_job(self, home: Home) -> float:
        return self.run(home, "long").seconds


def scaling_cases(device_type: str) -> list[Script]:
    return [
        Script(f"scaling-{case}-{size}x", "scaling", case, str(size), device_type, is_from_pypi=False, is_real=False)
        for case in SCALING_CASES
        for size in SIZES
    ]
