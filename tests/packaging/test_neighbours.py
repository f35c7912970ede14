"""Lanework shares a process with other drivers, and with another LLVM."""

import ctypes.util
import os
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = """
import ctypes, sys
for library in sys.argv[1:]:
    ctypes.CDLL(library, ctypes.RTLD_GLOBAL)
import numpy, pyopencl as cl, pyopencl.array
contexts = [cl.Context(platform.get_devices()[:1]) for platform in cl.get_platforms()]
queues = [cl.CommandQueue(context) for context in contexts]
for step in 1, 2:
    for queue in queues:
        source = "kernel void f(global int *a) { a[get_global_id(0)] = %d * get_global_id(0); }" % step
        numbers = cl.array.empty(queue, 100, numpy.int32)
        cl.Program(queue.context, source).build().f(queue, (100,), None, numbers.data)
        print(queue.device.platform.name, numbers.get().sum())
"""
POCL, INTEL = "Portable Computing Language", "Intel(R) OpenCL"


@pytest.fixture
def check_together(build_dir, tmp_path):
    """Builds and runs kernels on Lanework and on the other drivers in turn, after loading some libraries."""

    def check(registrations, names, libraries=()):
        for number, registration in enumerate([build_dir / "vendors/lanework.icd", *registrations]):
            (tmp_path / f"{number}.icd").symlink_to(registration)
        environment = os.environ | {"OCL_ICD_VENDORS": tmp_path, "LANEWORK_CACHE": "off", "PYOPENCL_NO_CACHE": "1"}
        output = subprocess.check_output([sys.executable, "-c", PROGRAM, *libraries], env=environment, timeout=200)
        expected = {f"{name} {total}" for name in ("Lanework", *names) for total in (4950, 9900)}
        assert set(output.decode().splitlines()) == expected

    return check


def test_beside_the_systems_pocl(check_together):
    registration = Path("/etc/OpenCL/vendors/pocl.icd")
    if not registration.exists():
        pytest.skip("PoCL is not installed")
    check_together([registration], [POCL])


def test_beside_intels_runtime_and_the_newest_pocl(check_together, peers_dir):
    registrations = [path for name in ("intel", "pocl") for path in peers_dir.glob(f"{name}/etc/OpenCL/vendors/*.icd")]
    if len(registrations) < 2:
        pytest.skip("bench/peers has not installed them")
    # They need a newer C++ library than the system's, which PyOpenCL would load first.
    check_together(registrations, [INTEL, POCL], [peers_dir / "pocl/lib/libstdc++.so.6"])


@pytest.mark.parametrize("version", [15, 22])
def test_beside_an_llvm_of_the_hosts(check_together, version):
    library = ctypes.util.find_library(f"LLVM-{version}")
    if not library:
        pytest.skip(f"there is no shared LLVM {version}")
    check_together([], [], [library])
