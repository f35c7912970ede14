"""The examples check their own results."""

import shutil
import subprocess
import sys


def test_fft1024_builds_from_a_copy_as_its_comment_says(lanework, source_dir, tmp_path):
    folder = shutil.copytree(source_dir / "examples/fft1024", tmp_path / "my copy")
    recipe = (folder / "fft1024.c").read_text().splitlines()[2].lstrip(" *")
    assert "which is right" in lanework("run", "--", "sh", "-c", recipe, cwd=folder).stdout

    kernel = folder / "fft1024.cl"
    kernel.write_text(kernel.read_text().replace("k * high, 64", "k * high, 65"))
    assert "which is WRONG" in lanework("run", "--", "./fft1024", cwd=folder, status=1).stdout


def test_shared_math(lanework, build_dir):
    assert "\n0 of 1000003 results differ" in lanework("run", "--", build_dir / "examples/shared_math").stdout


def test_pyopencl(lanework, source_dir):
    assert "which is right" in lanework("run", "--", sys.executable, source_dir / "examples/pyopencl/smooth.py").stdout


def test_tensor_cores(lanework, source_dir):
    example = source_dir / "examples/tensor_cores/gemm.py"
    assert "which is right" in lanework("run", "--", sys.executable, example).stdout


def test_examples_fail_clearly_without_a_driver(build_dir, tmp_path):
    for name in "fft1024", "shared_math":
        result = subprocess.run([build_dir / "examples" / name], env={"OCL_ICD_VENDORS": tmp_path}, capture_output=True)
        assert result.returncode == 1
        assert b"OpenCL error -1001" in result.stderr
