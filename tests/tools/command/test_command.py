"""The command's frame, `devices` and `run`."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys

import pytest

NO_CHOICE = {"OCL_ICD_VENDORS": None, "OCL_ICD_FILENAMES": None}


def commands(lanework):
    return re.findall(r"^  ([a-z]+) ", lanework("--help").stdout, re.MULTILINE)


def options(lanework, command):
    return re.findall(r"^  (?:-., |    )(--[\w-]+)", lanework(command, "--help").stdout, re.MULTILINE)


def platforms(lanework, **arguments):
    return {
        platform["name"]: platform
        for platform in json.loads(lanework("devices", "--json", **arguments).stdout)["platforms"]
    }


def test_version_needs_no_loader(lanework, without_loader):
    assert re.fullmatch(r"lanework \d+\.\d+\.\d+\n", lanework("--version", env=without_loader).stdout)


def test_every_option_is_in_the_manual_and_the_docs(lanework, source_dir):
    manual = lanework("--manual").stdout.replace("\\&", "").replace("\\-", "-")
    docs = "".join(page.read_text() for page in (source_dir / "docs").glob("*.md"))
    assert {"devices", "run", "build", "bench"} <= set(commands(lanework))
    for command in commands(lanework):
        assert f".SS lanework {command}" in manual
        for option in options(lanework, command):
            assert option in manual or option == "--help"
            assert option in docs, f"no page in docs/ describes `lanework {command} {option}`"


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "Usage:"),
        (["nonsense"], "unknown command 'nonsense'"),
        (["devices", "--jso"], "unknown option '--jso'"),
        (["devices", "--json=yes"], "--json takes no value"),
        (["devices", "extra"], "unexpected argument 'extra'"),
        (["run", "--"], "expected -- PROGRAM"),
        (["bench", "--size"], "--size needs a value"),
        (["bench", "--size=1k"], "not '1k'"),
        (["bench", "-n0"], "from 1 to"),
        (["bench", "-n", "99999999999999999999"], "from 1 to"),
        (["bench", "--from", "nan"], "--from needs a number"),
        (["bench", "--from", "2"], "is above --to"),
        (["bench", "--function", "f"], "none is given"),
        (["bench", "f.c", "--flops", "1e308"], "--flops takes"),
        (["bench", "f.c", "--flops", "5e-324"], "--flops takes"),
        (["bench", "f.c", "--flops", "-1"], "--flops takes"),
        (["bench", "--html", "-"], "takes a file's name"),
        (["trace", "-o", "/dev/null", "--html", "/dev/null", "true"], "name the same file"),
    ],
)
def test_usage_errors(lanework, arguments, complaint):
    result = lanework(*arguments, status=2)
    assert complaint in result.stderr
    assert not result.stdout


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("build --emit=ir -o", "a.cl"),
        ("bench --html", "a.c"),
        ("fft -o", "a.csv"),
        ("spectrogram -o", "a.png"),
        ("replay --dump-source", "a.launch"),
        ("trace -o", "a.out"),
    ],
)
def test_an_output_is_checked_before_any_work(lanework, tmp_path, line, name):
    (tmp_path / name).write_text("1.5\n")
    assert "would overwrite" in lanework(*line.split(), f"./{name}", name, cwd=tmp_path, status=2).stderr
    assert "cannot write absent/" in lanework(*line.split(), f"absent/{name}", name, cwd=tmp_path, status=1).stderr
    assert "cannot write absent/:" in lanework(*line.split(), "absent/", name, cwd=tmp_path, status=1).stderr
    with open(tmp_path / name) as redirected:
        assert "would overwrite" in lanework(*line.split(), name, "-", cwd=tmp_path, stdin=redirected, status=2).stderr
    assert (tmp_path / name).read_text() == "1.5\n"


def from_socket(_, content):
    """As Node.js starts its children, and so as many editors do."""
    ours, theirs = socket.socketpair()
    with ours:
        ours.sendall(content)
    theirs.setblocking(False)
    return theirs


def from_finished_fifo(path, content):
    os.mkfifo(path)
    reader = open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb")
    path.write_bytes(content)
    return reader


def from_middle_of_file(path, content):
    path.write_bytes(b"\0read" + content)
    reader = open(path, "rb", buffering=0)
    reader.read(5)
    return reader


@pytest.mark.parametrize("opened", [from_socket, from_finished_fifo, from_middle_of_file])
@pytest.mark.parametrize(
    ("line", "content", "expected"),
    [
        ("build -", b"kernel void piped() {}", "piped: width"),
        ("bench - -n 1 -d cpu --json", b"float piped(float x) { return x; }", '"function": "piped"'),
        ("fft - -o -", b"1\n2\n", "3.0+0.0j\n-1.0+0.0j\n"),
    ],
)
def test_standard_input_of_any_kind(lanework, tmp_path, opened, line, content, expected):
    with opened(tmp_path / "input", content) as stream:
        assert expected in lanework(*line.split(), stdin=stream).stdout


def test_standard_input_that_cannot_be_read(lanework, tmp_path):
    with open(tmp_path / "log", "w") as only_for_writing:
        only_for_writing.write("kernel void k() {}")
        only_for_writing.flush()
        assert "cannot read standard input" in lanework("build", "-", stdin=only_for_writing, status=1).stderr


def test_standard_output_by_name_adds_to_a_log(build_dir, tmp_path):
    (tmp_path / "log").write_text("earlier\n")
    script = 'for name in - /dev/stdout; do echo "kernel void k() {}" | "$0" build - --emit=ir -o $name >>log; done'
    subprocess.run(["sh", "-c", script, build_dir / "bin/lanework"], cwd=tmp_path, check=True)
    log = (tmp_path / "log").read_text()
    assert log.startswith("earlier\n") and log.count("target triple") == 2


def test_a_failed_write_is_a_failure(build_dir):
    with open("/dev/full", "w") as full:
        assert subprocess.run([build_dir / "bin/lanework", "--help"], stdout=full).returncode == 1


@pytest.mark.parametrize(
    ("line", "expected"), [("dev", "devices"), ("bench --ht", "--html"), ("run -- uname", "uname")]
)
def test_completion(build_dir, source_dir, line, expected):
    script = f'. "$1"; COMP_WORDS=(lanework {line}); COMP_CWORD={len(line.split())}; _lanework "$2"; echo "$COMPREPLY"'
    for typed in build_dir / "bin/lanework", "~/bin/lanework":
        command = ["env", f"HOME={build_dir}", "bash", "-uc", script, "bash", source_dir / "packaging/completion.bash"]
        assert subprocess.check_output([*command, typed], text=True) == expected + "\n"


def test_devices_lists_every_vendor(lanework, with_broken_driver):
    found = platforms(lanework, env=with_broken_driver)
    assert set(found) == {"Lanework", "Broken"}
    assert found["Broken"]["devices"][0]["name"] == '<img src=x> "caf\ufffd"'
    (cpu,) = (device for device in found["Lanework"]["devices"] if device["type"] == "CPU")
    assert cpu["compute_units"] >= 1 and cpu["fp64"] and cpu["global_memory_bytes"] > 1 << 27
    assert f"  {cpu['number']}  {cpu['name']}\n" in lanework("devices", env=with_broken_driver).stdout


def test_devices_shows_the_unregistered_driver_once(lanework, tmp_path):
    report = json.loads(lanework("devices", "--json", env=NO_CHOICE | {"TMPDIR": tmp_path}).stdout)
    assert [platform["name"] for platform in report["platforms"]].count("Lanework") == 1
    assert not list(tmp_path.glob("lanework-*"))


def test_devices_says_what_is_missing(lanework, without_loader, tmp_path):
    assert "cannot open the OpenCL loader" in lanework("devices", env=without_loader, status=1).stderr
    assert "found no OpenCL device" in lanework("devices", env={"OCL_ICD_VENDORS": tmp_path}, status=1).stderr
    assert platforms(lanework, env=without_loader, status=1) == {}


def test_run_shows_lanework_alone_even_to_grandchildren(lanework, with_broken_driver):
    listing = lanework("run", "--", "sh", "-c", "cd / && clinfo --list", env=with_broken_driver).stdout
    assert re.findall(r"Platform #\d+: (.*)", listing) == ["Lanework"]


def test_bench_needs_no_loader(lanework, without_loader):
    report = json.loads(lanework("bench", "--size=1001", "--json", env=without_loader | NO_CHOICE).stdout)
    assert {(device["platform"], device["error"]) for device in report["devices"]} == {("Lanework", None)}


def test_a_driver_that_is_named_twice_is_listed_once(build_dir, tmp_path):
    """As under `lanework run` with ocl-icd 2.3.5, which reads both of its variables."""
    for name in "a.icd", "b.icd":
        (tmp_path / name).write_text(f"{build_dir}/lib/liblanework.so\n")
    script = """if True:
        import _ctypes, ctypes
        for _ in range(2):
            loader, count = ctypes.CDLL("libOpenCL.so.1"), ctypes.c_uint()
            loader.clGetPlatformIDs(0, None, ctypes.byref(count))
            print(count.value)
            _ctypes.dlclose(loader._handle)"""
    environment = os.environ | {"OCL_ICD_VENDORS": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment).split() == [b"1", b"1"]


def test_run_needs_no_loader(lanework, build_dir, without_loader):
    example = build_dir / "examples/fft1024"
    assert subprocess.run([example], env=without_loader, capture_output=True).returncode == 127
    result = lanework("run", "--", example, env=without_loader | NO_CHOICE)
    assert "which is right" in result.stdout
    assert not result.stderr


def test_run_leaves_the_program_its_arguments_streams_and_status(lanework):
    script = 'cat; printf "[%s]" "$@"; exit 7'
    result = lanework("run", "sh", "-c", script, "sh", "--help", "", "a b", "--", input="in", status=7)
    assert result.stdout == "in[--help][][a b][--]"
    lanework("run", "--", "sh", "-c", "kill -TERM $$", status=-15)


def test_run_says_why_a_program_does_not_start(lanework, tmp_path):
    assert "No such file" in lanework("run", "--", tmp_path / "absent", status=127).stderr
    assert "Permission denied" in lanework("run", "--", tmp_path, status=126).stderr


def test_run_warns_of_a_bad_setting(lanework):
    assert "LANEWORK_THREADS" in lanework("run", "true", env={"LANEWORK_THREADS": "many"}).stderr


def test_run_misses_its_driver(build_dir, tmp_path):
    (tmp_path / "bin").mkdir()
    result = subprocess.run(
        [shutil.copy(build_dir / "bin/lanework", tmp_path / "bin"), "run", "true"], capture_output=True
    )
    assert result.returncode == 1
    assert b"lib/liblanework.so" in result.stderr
