"""Runs unmodified programs on one or more drivers, and prints their figures side by side. No figure is asserted."""

import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[2] / "bench"))
from drivers import client_environment  # noqa: E402

FIGURES = defaultdict(dict)


def pytest_addoption(parser):
    parser.addoption("--driver", action="append", default=[], metavar="NAME=DIR", help="a peer's folder of .icd files")


def pytest_generate_tests(metafunc):
    drivers = dict(text.split("=", 1) for text in metafunc.config.getoption("driver"))
    drivers.setdefault("lanework", os.environ["OCL_ICD_VENDORS"])
    metafunc.parametrize("driver", drivers.items(), ids=drivers.keys())


def pytest_terminal_summary(terminalreporter):
    names = list(dict.fromkeys(name for row in FIGURES.values() for name in row))
    terminalreporter.write_line(" " * 48 + "".join(f"{name:>12}" for name in names))
    for label, row in FIGURES.items():
        cells = (f"{row[name]:12.4g}" if name in row else " " * 12 for name in names)
        terminalreporter.write_line(f"{label:48}{''.join(cells)}")


class Client:
    def __init__(self, name, vendors, home, folder):
        self.name = name
        self.vendors = vendors
        self.folder = folder
        self.environment = client_environment(vendors, home)

    def run(self, *command, check=True, **variables):
        """Returns all that the program printed."""
        result = subprocess.run(
            list(map(str, command)),
            env=self.environment | variables,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=1800,
            check=False,
        )
        assert result.returncode == 0 or not check, result.stdout[-4000:]
        return result.stdout

    def record(self, label, value):
        FIGURES[label][self.name] = float(value)

    def run_script(self, name, *arguments, **variables):
        """Runs one of programs/, which checks its own results and prints its figures as `label = value`."""
        output = self.run("/usr/bin/python3", Path(__file__).parent / "programs" / name, *arguments, **variables)
        figures = [line.split(" = ") for line in output.splitlines() if line.count(" = ") == 1]
        assert figures, output
        for label, value in figures:
            self.record(label, value)


@pytest.fixture
def client(driver, tmp_path, tmp_path_factory):
    """Each driver has a home of its own, so its caches start empty and last for the run."""
    name, vendors = driver
    home = tmp_path_factory.getbasetemp() / f"home-{name}"
    return Client(name, Path(vendors).resolve(), home, tmp_path)
