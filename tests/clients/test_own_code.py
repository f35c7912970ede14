"""The programs of bench/own-code that come from packages. It checks their results against their own code's."""

import json
import shutil
import subprocess
import sys

import pytest

PROGRAMS = ["darktable", "gromacs", "x264", "viennacl", "pyfai", "silx", "xtrack-thin", "xtrack-ring"]
GPUS_ONLY = {"gromacs", "x264"}


@pytest.mark.parametrize("program", PROGRAMS)
def test_against_own_code(client, source_dir, program):
    if program in GPUS_ONLY and client.name != "lanework":
        pytest.skip("it takes only GPUs")
    if program == "gromacs" and not shutil.which("micromamba"):
        pytest.skip("it is installed with micromamba")
    figures = client.folder / "figures.json"
    driver = f"{client.name}={client.vendors}"
    # Not in the client's home: the script makes its own, and keeps what it installs in the user's.
    command = [sys.executable, "-B", source_dir / "bench/own-code", driver, "-k", program, "--json", figures]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    for row, drivers in json.loads(figures.read_text()).items():
        times = drivers[client.name]
        client.record(f"{row}, lead over its own code", times["own"] / times["opencl"])
