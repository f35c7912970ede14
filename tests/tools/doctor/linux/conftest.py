"""The scratch machine, with either loader."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from machine import LOADER, Machine, make_template

# Debian has no build of Khronos's loader. CUDA's is one, and the one that users meet most.
KHRONOS_PACKAGE = "nvidia-cuda-opencl-cu12==12.9.19"


@pytest.fixture(scope="session")
def khronos_loader(build_dir):
    """The loader's bytes. LW_TEST_KHRONOS_LOADER names another build to test with."""
    if "LW_TEST_KHRONOS_LOADER" in os.environ:
        return Path(os.environ["LW_TEST_KHRONOS_LOADER"]).read_bytes()
    folder = build_dir / "tests/tools/doctor/khronos"
    if not any(folder.glob("*.whl")):
        pip = [sys.executable, "-m", "pip", "download", "-q", "--retries=1", "--no-deps", "--only-binary=:all:"]
        result = subprocess.run([*pip, "-d", folder, KHRONOS_PACKAGE], capture_output=True, text=True)
        if result.returncode:
            pytest.skip(f"cannot download Khronos's loader: {result.stderr[-200:]}")
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        return wheel.read(next(name for name in wheel.namelist() if "libOpenCL.so" in name))


@pytest.fixture(scope="session")
def parts(build_dir, tmp_path_factory):
    if not shutil.which("bwrap") or subprocess.run(["bwrap", "--unshare-user", "--bind", "/", "/", "true"]).returncode:
        pytest.skip("needs bubblewrap, and permission to make a user namespace")
    folder = tmp_path_factory.mktemp("parts")
    make_template(folder / "template", build_dir)
    archive = build_dir / "tests/tools/doctor/libmock_driver.a"
    link = ["cc", "-shared", "-o", folder / "mock.so", "-Wl,--whole-archive", archive, "-Wl,--no-whole-archive"]
    subprocess.run(link, check=True)
    return folder / "template", archive, (folder / "mock.so").read_bytes()


@pytest.fixture
def ocl_icd(parts, tmp_path):
    return Machine(tmp_path / "root", *parts)


@pytest.fixture
def khronos(khronos_loader, ocl_icd):
    ocl_icd.write(LOADER, khronos_loader)
    return ocl_icd


@pytest.fixture(params=["ocl_icd", "khronos"])
def machine(request):
    return request.getfixturevalue(request.param)
