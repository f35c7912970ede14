"""`lanework clangd`, with the real clangd reading what it wrote."""

import re
import shutil
import subprocess

import pytest

CLANGD = shutil.which("clangd-22") or shutil.which("clangd")
KERNEL = """#include "mine.h"
#if !defined(cl_khr_fp64) || !defined(cl_khr_subgroup_ballot) || !__IMAGE_SUPPORT__ || __OPENCL_VERSION__ < 300
#error the device has these
#endif
#if defined(cl_khr_mipmap_image) || defined(__opencl_c_device_enqueue)
#error the device lacks these
#endif
kernel void k(global real *x, read_only image2d_t picture) {
    x[get_global_id(0)] = SCALE * read_imagef(picture, (int2)(0)).x + work_group_reduce_add(1);
    x[0] = sub_group_reduce_add(1);
}
"""


def errors_in(path):
    log = subprocess.run([CLANGD, f"--check={path}", "--check-lines=1"], capture_output=True, text=True).stderr
    assert "All checks completed" in log and "config error" not in log and "config warning" not in log, log
    return re.findall(r"^E\[.*?\] (.*)", log, re.MULTILINE)


@pytest.mark.skipif(not CLANGD, reason="there is no clangd")
def test_clangd_sees_what_the_device_has(lanework, tmp_path):
    for name, text in {
        "my headers/mine.h": "typedef double real;",
        "deep/k.cl": KERNEL,
        "host.c": "int kernel;",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    options = ["--device=lanework", '-DSCALE=(sizeof "a: #b")', "-I", "my headers"]
    lanework("clangd", *options, "--std=CL3.0", cwd=tmp_path)
    assert errors_in(tmp_path / "deep/k.cl") == errors_in(tmp_path / "host.c") == []
    lanework("clangd", *options, cwd=tmp_path)
    assert any("work_group_reduce_add" in error for error in errors_in(tmp_path / "deep/k.cl"))


@pytest.mark.parametrize("ending", ["", "\n", "\n---\n"])
def test_the_rest_of_the_file_stays(lanework, tmp_path, ending):
    settings, theirs = tmp_path / ".clangd", "Diagnostics:\n  UnusedIncludes: None"
    settings.write_text(theirs + ending)
    lanework("clangd", tmp_path)
    once = settings.read_text()
    assert once.startswith(f"{theirs}\n---\n# Written by")
    settings.write_text(f"{once}---\nIndex:\n  Background: Skip\n")
    lanework("clangd", tmp_path)
    assert settings.read_text() == once.replace("---\n", "---\nIndex:\n  Background: Skip\n---\n")


def test_mistakes_write_nothing(lanework, tmp_path):
    assert "'2.0'" in lanework("clangd", tmp_path, "--std=2.0", status=2).stderr
    assert "no device matches" in lanework("clangd", tmp_path, "--device=abacus", status=1).stderr
    assert "cannot find the folder" in lanework("clangd", tmp_path, "-I", tmp_path / "absent", status=1).stderr
    assert "cannot write" in lanework("clangd", tmp_path / "absent", status=1).stderr
    assert not list(tmp_path.iterdir())
