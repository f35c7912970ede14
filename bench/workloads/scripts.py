"""Runs the jobs that are written in Python, which time and check themselves."""

import functools
import os
import re
import subprocess
import sys
from pathlib import Path

from workloads.home import CACHES, Home, Program, Rival, Run
from workloads.turns import Times

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
CLIENT_PROGRAMS = ROOT / "tests/clients/programs"
INSTALLATION = CACHES / "lanework-first-runs"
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


class Script(Program, Rival):
    def __init__(self, name: str, job: str, *arguments: str, is_from_pypi: bool = True, is_real: bool = True) -> None:
        self.name = name
        self.is_real = is_real
        self.is_from_pypi = is_from_pypi
        self.arguments = job, *arguments
        self.python = Path(sys.executable)

    def prepare(self, inputs: Path) -> None:
        if self.is_from_pypi:
            self.python = python_with_packages()

    def start(self, home: Home, *arguments: str) -> Run:
        folders = [ROOT / "bench", CLIENT_PROGRAMS, *filter(None, [os.environ.get("PYTHONPATH")])]
        return home.run(
            self.python,
            *["-m", "workloads.jobs", *arguments],
            PYTHONPATH=os.pathsep.join(map(str, folders)),
            MPLCONFIGDIR=str(INSTALLATION / "matplotlib"),  # Its list of fonts is slow to make.
            NUMBA_DISABLE_JIT="1",  # It would take bempp ten seconds in each process, to set up a small grid.
            OPENCV_OPENCL_DEVICE=":GPU|CPU:0",
            PYOPENCL_CTX="0:0",
        )

    def run(self, home: Home, length: str) -> Run:
        run = self.start(home, length, *self.arguments)
        seconds = float(run.find(r"^seconds = (\S+)$")[1])
        run.seconds, run.start_up_seconds = seconds, run.seconds - seconds
        return run

    def small_job(self, home: Home) -> Run:
        return self.run(home, "small")

    def long_job(self, home: Home) -> float:
        return self.run(home, "long").seconds

    def time_pairs(self, home: Home, *arguments: str) -> list[Times]:
        output = self.start(home, "own", *self.arguments, *arguments).output
        return [Times(float(own), float(opencl)) for own, opencl in re.findall(r"(?m)^times = (\S+) (\S+)$", output)]

    def compare(self, home: Home, rows: list[str]) -> list[Times]:
        return self.time_pairs(home)


class OpenCV(Script):
    """It has a row for each operation."""

    def __init__(self) -> None:
        super().__init__("opencv", "opencv", is_from_pypi=False)

    @property
    def rows(self) -> list[str]:
        command = [sys.executable, "-B", "-c", "from opencv_umat import OPERATIONS; print(*OPERATIONS)"]
        return [f"opencv-{name}" for name in subprocess.check_output(command, cwd=CLIENT_PROGRAMS, text=True).split()]

    def compare(self, home: Home, rows: list[str]) -> list[Times]:
        return self.time_pairs(home, *(row.removeprefix("opencv-") for row in rows))


def scaling_cases(device_type: str) -> list[Script]:
    return [
        Script(f"scaling-{case}-{size}x", "scaling", case, str(size), device_type, is_from_pypi=False, is_real=False)
        for case in SCALING_CASES
        for size in SIZES
    ]
