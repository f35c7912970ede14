"""Python's environments, in which PyOpenCL has a loader of its own."""

import pytest
from machine import LOADER, VENDORS

PACKAGES = "/env/lib/python3.12/site-packages"


def install_pyopencl(machine, loader, contents):
    machine.write(loader, contents)
    rpath = f"-Wl,-rpath,{loader.rpartition('/')[0]}"
    machine.compile(f"{PACKAGES}/pyopencl/_cl.abi3.so", "int unused;", machine / loader, rpath)
    machine.compile("/env/bin/python3", "int main(void) { return 0; }")


def libraries(report):
    return [driver["library"] for driver in report["drivers"]]


@pytest.mark.parametrize("way", ["activated", "named"])
def test_a_driver_that_pip_has_registered(ocl_icd, way):
    """The system's loader poses as PyPI's. It cannot read that one's folder, and so lacks the platform."""
    loader = (ocl_icd / LOADER).read_bytes().replace(b"OCL_ICD_DEFAULT_PLATFORM", b"PYOPENCL_HOME".ljust(24, b"\0"))
    install_pyopencl(ocl_icd, f"{PACKAGES}/pyopencl/.libs/libOpenCL.so.1", loader)
    driver = ocl_icd.library(f"{PACKAGES}/mock/libmock.so")
    ocl_icd.write(f"{PACKAGES}/pyopencl/.libs/mock.icd", "$ORIGIN/../../mock/libmock.so\n")
    assert libraries(ocl_icd.doctor()) == []
    ocl_icd.env |= {"VIRTUAL_ENV": "/env"} if way == "activated" else {}
    report = ocl_icd.doctor(*["/env/bin/python3"] * (way == "named"))
    assert libraries(report) == [driver]
    assert report["drivers"][0]["platforms"][0]["devices"][0]["works"]


@pytest.fixture
def conda(ocl_icd):
    loader = (ocl_icd / LOADER).read_bytes().replace(VENDORS.encode(), b"/env/OpenCL/vendors")
    install_pyopencl(ocl_icd, "/env/lib/libOpenCL.so.1", loader)
    ocl_icd.write("/env/conda-meta/history", "")
    ocl_icd.env["CONDA_PREFIX"] = "/env"
    ocl_icd.driver()
    return ocl_icd


def test_conda_is_told_to_register_the_systems_driver(conda):
    cause = conda.diagnose("shadowed-loader", "/env/OpenCL/vendors", "mock.icd")
    assert "LD_PRELOAD" not in cause["remedy"]
    conda.follow(cause)
    conda.assert_healthy()


def test_conda_with_a_driver_of_its_own_is_healthy(conda):
    conda.driver("/env/lib/libother.so", icd="/env/OpenCL/vendors/other.icd")
    report = conda.doctor()
    assert (report["causes"], libraries(report)) == ([], ["/env/lib/libother.so"])
    assert "LD_PRELOAD" not in str(report) and "mock.icd" in str(report["notes"])
