"""Each way of installing gives a tree that works by itself. Nothing here touches the system."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

OUTSIDE = Path(__file__).parent / "outside"


def run(*command, **variables):
    environment = {"PATH": os.environ["PATH"], "LANEWORK_CACHE": "off"} | variables
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=200)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def packages(build_dir, source_dir, scratch):
    return run(source_dir / "packaging/make-packages", build_dir, scratch).splitlines()


@pytest.fixture(scope="module")
def moved_tree(packages, scratch):
    run("tar", "-xf", packages[0], "-C", scratch)
    return (scratch / Path(packages[0]).name.removesuffix(".tar.gz")).rename(scratch / "moved à côté")


def check_spectrum(tree, program):
    output = run(tree / "bin/lanework", "run", "--", program)
    assert [complex(line) for line in output.split()] == pytest.approx([10, -2 + 2j, -2, -2 - 2j])


def test_the_tarball_runs_clinfo_and_bench(moved_tree):
    command = moved_tree / "bin/lanework"
    assert "Platform #0: Lanework" in run(command, "run", "--", "clinfo", "--list")
    report = json.loads(run(command, "bench", "--size", "1001", "--device", "lanework", "--json"))
    assert {device["error"] for device in report["devices"]} == {None}


def test_the_tarball_takes_spirv_with_no_llvm_installed(moved_tree, doubling_module):
    llvm = [*Path("/usr/bin").glob("llvm-spirv*"), *Path("/usr/lib/x86_64-linux-gnu").glob("libLLVM*.so*")]
    hidden = [word for path in {path.resolve() for path in llvm} for word in ("--ro-bind", "/dev/null", path)]
    program = [moved_tree / "bin/lanework", "run", "--", sys.executable, OUTSIDE.parent / "doubles.py", doubling_module]
    if subprocess.run(["bwrap", "--dev-bind", "/", "/", "true"], capture_output=True).returncode:
        pytest.skip("bubblewrap does not work here")
    assert run("bwrap", "--dev-bind", "/", "/", *hidden, *program, PYOPENCL_NO_CACHE="1") == "[0 2 4 6]\n"


def test_nothing_points_into_the_build_tree(moved_tree, build_dir):
    for path in moved_tree.rglob("*"):
        assert path.exists() and path.resolve().is_relative_to(moved_tree)
        if path.is_file():
            assert os.fsencode(build_dir) not in path.read_bytes(), path


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_in_the_installed_docs_leads_somewhere(moved_tree):
    links = [
        (page, page.parent / (name or page.name), anchor)
        for page in moved_tree.rglob("*.md")
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub("`[^`]*`", "", prose_of(page)))
    ]
    dead = [
        f"{page.name}: {target.name}#{anchor}"
        for page, target, anchor in links
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]
    assert links and not dead


def test_libraries_have_versioned_sonames(moved_tree):
    for name in "liblanework.so", "liblanework-fft.so":
        assert f"soname: [{name}.0]" in run("readelf", "--dynamic", moved_tree / "lib" / name)


def test_an_outside_cmake_project_uses_the_fft(moved_tree, tmp_path):
    run("cmake", "-G", "Ninja", "-S", OUTSIDE, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={moved_tree}")
    run("cmake", "--build", tmp_path)
    check_spectrum(moved_tree, tmp_path / "outside")


def test_a_prefix_is_registered_and_known_to_pkg_config(build_dir, scratch):
    prefix = scratch / "prefix"
    run("cmake", "--install", build_dir, "--prefix", prefix, "--component", "Unspecified")
    manifest = (build_dir / "install_manifest_Unspecified.txt").read_text().splitlines()
    assert set(manifest) == {str(path) for path in prefix.rglob("*") if not path.is_dir()}
    assert "Platform #0: Lanework" in run("clinfo", "--list", OCL_ICD_VENDORS=prefix / "etc/OpenCL/vendors")
    flags = shlex.split(
        run("pkg-config", "--cflags", "--libs", "lanework-fft", PKG_CONFIG_PATH=prefix / "lib/pkgconfig")
    )
    run("cc", OUTSIDE / "outside.c", "-o", scratch / "outside", *flags, f"-Wl,-rpath,{prefix}/lib")
    check_spectrum(prefix, scratch / "outside")


@pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="there is no dpkg-deb")
def test_the_deb_registers_the_driver_and_needs_only_what_it_declares(packages, scratch):
    root = scratch / "root"
    run("dpkg-deb", "--raw-extract", packages[1], root)
    assert "\nProvides: opencl-icd\n" in (root / "DEBIAN/control").read_text()
    assert (root / "etc/OpenCL/vendors/lanework.icd").read_text() == "/usr/lib/liblanework.so\n"
    assert (root / "usr/share/man/man1/lanework.1.gz").exists()
    assert not (root / "DEBIAN/conffiles").exists()
    binaries = [root / "usr/bin/lanework", *root.glob("usr/lib/**/*.so*"), *root.glob("usr/lib/lanework/lanework-*")]
    for binary in binaries:
        needed = set(re.findall(r"Shared library: \[(.+?)\.so", run("readelf", "--dynamic", binary)))
        if binary.name.startswith("liblanework-fft-mpi"):
            assert "libopenmpi3" in (root / "DEBIAN/control").read_text()
            needed.remove("libmpi")
        assert needed <= {"libc", "libm", "ld-linux-x86-64", "libOpenCL", "liblanework-fft", "liblanework-spirv"}


def test_the_deb_recommends_the_libraries_that_the_command_opens_by_name(build_dir):
    [recommended] = re.findall(r"^Recommends: (.*)", (build_dir / "packaging/control").read_text(), re.MULTILINE)
    named = set(re.findall(r"(lib[\w+]+)\.so\.\d", (build_dir / "bin/lanework").read_bytes().decode("latin-1")))
    opened = named - {"libc", "libm", "libOpenCL", "libcuda", "libstdc++"}  # the doctor only looks for the last two
    assert opened and all(name in recommended for name in opened), opened


def test_no_part_looks_for_libraries_in_the_working_directory(build_dir):
    parts = [build_dir / "bin/lanework", *build_dir.glob("lib/lanework/lanework-*"), *build_dir.glob("lib/**/*.so*")]
    paths = re.findall(r"Library r\w*path: \[(.*)\]", run("readelf", "--dynamic", *parts))
    assert paths and all(entry.startswith("$ORIGIN") for path in paths for entry in path.split(":"))
