"""`lanework trace` on a program whose calls are known."""

import collections
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

TIDY_CALLS = {
    **dict.fromkeys(["clGetPlatformIDs", "clGetDeviceIDs", "clBuildProgram", "clSetKernelArg"], 1),
    **{f"clCreate{kind}": 1 for kind in ["Context", "CommandQueue", "ProgramWithSource", "Kernel", "Buffer"]},
    **{f"clRelease{kind}": 1 for kind in ["Context", "CommandQueue", "Program", "Kernel", "MemObject"]},
    "clEnqueueNDRangeKernel": 5,
    "clEnqueueReadBuffer": 1,
}


@pytest.fixture(scope="session")
def subject(build_dir):
    return build_dir / "tests/tools/trace/trace_subject"


@pytest.fixture
def trace(lanework, subject, tmp_path):
    def run(behavior, *flags, **options):
        return lanework("trace", "-o", "trace.json", *flags, "--", subject, behavior, cwd=tmp_path, **options)

    return run


def slices(folder, category):
    events = json.loads((folder / "trace.json").read_text())["traceEvents"]
    return [event for event in events if event.get("cat") == category]


def counts(folder, category="call"):
    return collections.Counter(event["name"] for event in slices(folder, category))


def section(result, title):
    found = re.search(rf"^{title}.*\n((?:  .*\n)*)", result.stderr, re.MULTILINE)
    return [re.split(r" {2,}", line.strip()) for line in found[1].splitlines()] if found else []


def test_counts_equal_the_known_calls(trace, subject, tmp_path):
    result = trace("tidy")
    assert result.stdout == subprocess.check_output([subject, "tidy"], text=True)
    assert counts(tmp_path) == TIDY_CALLS
    assert {row[0]: int(row[1]) for row in section(result, "Calls")[1:]} == TIDY_CALLS
    assert section(result, "Kernels")[1][:2] == ["add", "5"]
    assert section(result, "Transfers")[1][5] == "4.00 KiB"
    assert not any(section(result, title) for title in ["Leaked", "Failures", "Advice", "Unfinished"])


def test_commands_lie_between_their_calls_and_the_wait(trace, tmp_path):
    trace("tidy")
    calls = {call["bind_id"]: call for call in slices(tmp_path, "call") if "bind_id" in call}
    read, end = calls[max(calls)], 0
    for command in slices(tmp_path, "kernel"):
        assert command["args"] == {"global": [1024], "local": [8]}
        assert max(end - 0.002, calls[command["bind_id"]]["ts"]) <= command["ts"] <= read["ts"] + read["dur"]
        end = command["ts"] + command["dur"]
    assert end > 0


def within(inner, outer):
    return outer["ts"] <= inner["ts"] and inner["ts"] + inner["dur"] <= outer["ts"] + outer["dur"] + 0.002


def calls_while_compiling(result):
    heading, *rows = section(result, "Calls")
    assert heading[-1] == "while compiling"
    return {row[0] for row in rows if row[-1] != "-"}


def test_each_compilation_shows_with_its_reason(trace, tmp_path):
    settings = {"LANEWORK_CACHE_DIR": tmp_path / "cache", "LANEWORK_QUICK_CODE": "off"}
    result = trace("varied", env=settings)
    build, first, second = slices(tmp_path, "compile")
    assert [first["name"], first["args"]] == ["compile add", {"reason": "first launch", "result": "best code"}]
    assert second["args"]["reason"].startswith("new group size")
    calls = [call for call in slices(tmp_path, "call") if call["name"] in ("clBuildProgram", "clEnqueueNDRangeKernel")]
    assert all(within(*pair) for pair in zip([build, first, second], calls, strict=True))
    assert sorted(row[:4] for row in section(result, "Compiling")[1:]) == [
        ["(whole program)", "build", "program", "1"],
        ["add", "first launch", "best code", "1"],
        ["add", second["args"]["reason"], "best code", "1"],
    ]
    assert calls_while_compiling(result) == {"clBuildProgram", "clEnqueueNDRangeKernel"}

    again = trace("varied", env=settings)
    assert [row[:4] for row in section(again, "Compiling")[1:]] == [["(any)", "found in the cache", "-", "3"]]
    assert {event["args"]["result"] for event in slices(tmp_path, "compile")} == {"cached"}
    assert "while compiling" not in again.stderr


def test_compiling_on_the_drivers_threads_shows(trace, tmp_path):
    result = trace("tidy", env={"LANEWORK_CACHE": "off", "LANEWORK_QUICK_CODE": "auto", "LANEWORK_THREADS": 2})
    build, first = slices(tmp_path, "compile")
    assert first["tid"] != build["tid"] and first["args"]["reason"] == "first launch"
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    names = [event["args"]["name"] for event in events if event["ph"] == "M" and event["tid"] == first["tid"]]
    assert names == ["the driver's compiler"]
    assert calls_while_compiling(result) & {"clEnqueueNDRangeKernel", "clEnqueueReadBuffer"}


def test_the_best_code_of_a_hot_kernel_shows(build_dir, subject, tmp_path):
    errors = tmp_path / "errors"
    settings = {"LANEWORK_CACHE": "off", "LANEWORK_QUICK_CODE": "always", "LANEWORK_LOG": "info", "ERRORS": errors}
    with errors.open("w") as file:
        command = [build_dir / "bin/lanework", "trace", subject, "heated"]
        subprocess.run(command, env=os.environ | settings, stderr=file, check=True, timeout=120)
    assert re.search(r"add +first launch +quick code +1 ", errors.read_text())
    assert re.search(r"add +hot, in the background +best code +1 ", errors.read_text())


def test_a_careless_program(trace):
    result = trace("careless", status=3)
    assert {row[0]: row[1] for row in section(result, "Leaked")[1:]} == {
        "clEnqueueNDRangeKernel": "30",
        "clCreateProgramWithSource": "4",
        "clCreateBuffer": "1",
    }
    assert ["clSetKernelArg", "CL_INVALID_ARG_INDEX (-49)", "1"] in section(result, "Failures")
    assert "undeclared identifier 'missing'" in result.stderr
    assert "was rebuilt 3 times" in result.stderr
    assert "A blocking read follows 30 of 30 launches" in result.stderr


def test_a_crash_keeps_the_trace(trace, tmp_path):
    result = trace("crashing", status=-signal.SIGKILL)
    assert counts(tmp_path)["clEnqueueNDRangeKernel"] == 2
    assert counts(tmp_path, "kernel") == {"add": 1}
    assert "was in clBuildProgram" in result.stderr
    assert "kernel add was not seen to end" in result.stderr


def test_other_calls_do_not_hide_the_one_that_crashed(trace):
    result = trace("nested", status=-signal.SIGKILL, env={"REPEATS": 1})
    assert section(result, "Unfinished") == [[f"thread {result.stdout} was in clBuildProgram"]]


def test_each_link_shows_its_own_log_and_options(trace):
    report = trace("linking", "--build-options", "-DUNUSED").stderr
    assert "'one' is declared but never defined" in report and "'two' is declared but never defined" in report
    assert sorted(re.findall(r"\(linked\) #(\d), with options '':", report)) == ["1", "2"]


def test_a_view_leaks_no_bytes_of_its_own(trace):
    leaks = section(trace("viewing"), "Leaked")
    assert ["clCreateBuffer", "1", "4.00 KiB"] in leaks and ["clCreateImage", "1", "-"] in leaks


def test_threads_and_forks_lose_nothing(lanework, subject):
    result = lanework("trace", subject, "crowded", env={"REPEATS": 50000})
    assert ["clGetDeviceInfo", "400000"] in [row[:2] for row in section(result, "Calls")]
    assert "in 2 processes" in result.stderr


def test_memory_stays_flat(build_dir, subject):
    def peak(repeats):
        command = [build_dir / "bin/lanework", "trace", subject, "crowded"]
        child = subprocess.Popen(command, env={**os.environ, "REPEATS": str(repeats)}, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        assert status == 0
        return usage.ru_maxrss

    peak(1)
    assert peak(1_250_000) < peak(10_000) + 1024


@pytest.mark.parametrize("takes_layers", [True, False])
def test_children_that_link_or_open_the_loader(lanework, subject, tmp_path, takes_layers):
    loader = re.search(r"libOpenCL.so.1 => (\S+)", subprocess.check_output(["ldd", subject], text=True))[1]
    name = b"OPENCL_LAYERS" if takes_layers else b"OPENCL_UNUSED"
    (tmp_path / "libOpenCL.so.1").write_bytes(Path(loader).read_bytes().replace(b"OPENCL_LAYERS", name))
    script = "import ctypes as c; c.CDLL('libOpenCL.so.1').clGetPlatformIDs(0, None, c.byref(c.c_uint()))"
    shell = ["sh", "-c", '"$0" tidy && "$1" -c "$2"', subject, sys.executable, script]
    lanework("trace", "-o", tmp_path / "trace.json", *shell, env={"LD_LIBRARY_PATH": tmp_path})
    assert counts(tmp_path) == {**TIDY_CALLS, "clGetPlatformIDs": 2}


def test_the_log_decodes_arguments(trace):
    log = trace("careless", "--log", status=3).stderr
    assert "flags=CL_MEM_COPY_HOST_PTR, size=4100" in log
    assert "global_work_offset=NULL, global_work_size={1024}, local_work_size={8}" in log
    assert 'kernel_name="add"' in log
    assert re.search(r"clSetKernelArg\(.*arg_index=9.*\) = CL_INVALID_ARG_INDEX", log)
    assert re.search(r"blocking_read=CL_TRUE.*event=NULL\) = CL_SUCCESS", log)


def test_the_page_keeps_text_as_text(trace, tmp_path):
    trace("careless", "--html", "page.html", status=3)
    page = (tmp_path / "page.html").read_text()
    data = json.loads(re.search(r'type="application/json">(.*?)</script>', page, re.DOTALL)[1])
    assert data["traceEvents"] == json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert any("</script><b>" in part["lines"] for part in data["summary"]["sections"])
    assert "http" not in page


def test_sources_are_dumped_and_replaced(trace, tmp_path):
    trace("tidy", "--dump-sources", "sources")
    (file,) = (tmp_path / "sources").glob("add-*.cl")
    file.write_text(file.read_text().replace("+= STEP", "-= 2").replace("\n", "\r\n"), encoding="utf-16")
    assert "sum -10 " in trace("tidy", "--dump-sources", "sources", "--replace-sources", "sources").stdout


def test_options_and_group_sizes_change(trace):
    result = trace("tidy", "--build-options", "-DSTEP=3", "--group-size", "add=32", "--group-size", "4")
    assert "sum 15 in groups of 32" in result.stdout


def test_queries_change_and_profiling_stays_hidden(trace):
    answers = ["CL_DEVICE_NAME=My own", "CL_DEVICE_MAX_COMPUTE_UNITS=77", "CL_DEVICE_MAX_WORK_ITEM_SIZES=4,5,6"]
    assert "My own, 77 units, items 4 5 6" in trace("curious", *[f"--device-info={each}" for each in answers]).stdout


def test_the_device_changes(trace):
    assert "sum 5" in trace("tidy", "--device", "cpu", env={"WANTS_GPU": 1}).stdout
    assert "no device matches 'abacus'" in trace("tidy", "--device", "abacus", status=1).stderr


def test_finishing_each_command(trace, tmp_path):
    trace("tidy", "--finish")
    launches = [call for call in slices(tmp_path, "call") if call["name"] == "clEnqueueNDRangeKernel"]
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert [event["cat"] for event in events if "bind_id" in event][:10] == ["call", "kernel"] * len(launches)
    assert "while a user event is unset" in trace("gated", "--finish").stderr


def test_calls_are_made_to_fail(trace, tmp_path):
    trace("tidy", "--fail", "clEnqueueNDRangeKernel:3", status=1)
    errors = [call.get("args", {}).get("error") for call in slices(tmp_path, "call") if "NDRange" in call["name"]]
    assert errors == [None, None, "CL_OUT_OF_RESOURCES"]
    result = trace("tidy", "--fail", "clCreateBuffer=CL_OUT_OF_HOST_MEMORY", status=1)
    assert ["clCreateBuffer", "CL_OUT_OF_HOST_MEMORY (-6)", "1"] in section(result, "Failures")


def test_requests_without_effect_are_named(trace):
    result = trace("tidy", "--fail", "clFlush", "--group-size", "other=8", "--capture", "add:6")
    assert len(section(result, "Requests that had no effect")) == 3


@pytest.mark.parametrize(
    ("flag", "reason"),
    [
        ("--fail=clFly", "'clFly' is no OpenCL function"),
        ("--fail=clFlush:0", "calls count from 1"),
        ("--fail=clFlush=CL_TRUE", "'CL_TRUE' is no error"),
        ("--group-size=0x16", "is no group size"),
        ("--group-size=8x0x4", "is no group size"),
        ("--group-size=1x2x3x4", "is no group size"),
        ("--device-info=CL_MEM_SIZE=1", "is no device query"),
        ("--device-info=CL_DEVICE_TYPE=fast", "takes numbers"),
        ("--capture=add:x", "is not KERNEL or KERNEL:N"),
    ],
)
def test_bad_requests(trace, flag, reason):
    assert reason in trace("tidy", flag, status=2).stderr


def test_what_cannot_start_or_be_written(lanework, tmp_path):
    assert "cannot run" in lanework("trace", tmp_path / "absent", status=127).stderr
    assert "cannot write" in lanework("trace", "-o", tmp_path / "absent/trace.json", "true", status=1).stderr
    assert "No space left" in lanework("trace", "-o", "/dev/full", "true", status=1).stderr


def test_a_mistyped_program_spares_the_last_trace(lanework, tmp_path):
    (tmp_path / "trace.json").write_text("earlier")
    lanework("trace", "-o", "trace.json", "--html", "page.html", "./absent", cwd=tmp_path, status=127)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"trace.json": "earlier"}


def test_a_script_needs_no_first_line(lanework, tmp_path):
    (tmp_path / "script").write_text('echo "$1"; exit 3')
    (tmp_path / "script").chmod(0o755)
    assert lanework("trace", tmp_path / "script", "it's $one", status=3).stdout == "it's $one\n"


def test_a_program_that_finds_no_driver_is_sent_to_the_doctor(lanework, tmp_path):
    script = "import ctypes; ctypes.CDLL('libOpenCL.so.1').clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint()))"
    result = lanework("trace", sys.executable, "-c", script, env={"OCL_ICD_VENDORS": tmp_path})
    assert "lanework doctor" in result.stderr


def test_the_layer_has_the_entry_points_of_old_and_new_loaders(build_dir):
    symbols = subprocess.check_output(
        ["nm", "-Dj", "--defined-only", build_dir / "lib/lanework/liblanework-trace.so"], text=True
    )
    assert symbols.split() == ["clGetLayerInfo", "clInitLayer", "clInitLayerWithProperties"]


def test_every_entry_of_the_drivers_table_is_traced(trace, build_dir, tmp_path):
    log = trace("loading", "--log", env={"DRIVER": build_dir / "lib/liblanework.so"}).stderr
    assert "global_work_size={1024}, suggested_local_work_size=NULL) = CL_INVALID_COMMAND_QUEUE" in log
    assert counts(tmp_path) == {"clGetKernelSuggestedLocalWorkSize": 1}


def test_our_loaders_export_all_that_the_systems_does(build_dir):
    def functions(library):
        return set(re.findall(r"^cl[A-Z]\w+", subprocess.check_output(["nm", "-Dj", library], text=True), re.MULTILINE))

    wanted = functions("/usr/lib/x86_64-linux-gnu/libOpenCL.so.1")
    for folder in "standalone", "trace-loader":
        assert wanted - functions(build_dir / "lib/lanework" / folder / "libOpenCL.so.1") == set()


def test_the_stand_in_passes_on_what_a_newer_loader_has(lanework, build_dir, tmp_path):
    script = "import ctypes; print(ctypes.CDLL('libOpenCL.so.1').clGetKernelSuggestedLocalWorkSize(*[None] * 6))"
    env = {
        "LD_LIBRARY_PATH": build_dir / "lib/lanework/standalone",
        "OCL_ICD_FILENAMES": build_dir / "lib/liblanework.so",
    }
    assert lanework("trace", "-o", tmp_path / "trace.json", sys.executable, "-c", script, env=env).stdout == "-36\n"
    assert counts(tmp_path) == {"clGetKernelSuggestedLocalWorkSize": 1}


def test_the_stand_in_refuses_what_an_older_loader_lacks(lanework, build_dir):
    script = """
import ctypes
loader, status = ctypes.CDLL("libOpenCL.so.1"), ctypes.c_int()
print(loader.clSetContextDestructorCallback(None, None, None))
print(loader.clCreateCommandQueueWithProperties(None, None, None, ctypes.byref(status)), status.value)
"""
    env = {"LD_LIBRARY_PATH": build_dir / "lib/lanework/trace-loader", "LW_TRACE_LOADER": "libm.so.6"}
    result = lanework("trace", sys.executable, "-c", script, env=env)
    assert result.stdout == "-59\n0 -59\n"
    assert "the system's OpenCL loader lacks clSetContextDestructorCallback" in result.stderr


def test_a_program_closes_the_loader_and_opens_it_again(lanework, tmp_path):
    script = """
import _ctypes, ctypes, mmap
taken = []
for _ in range(2):
    loader = ctypes.CDLL("libOpenCL.so.1")
    assert loader.clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint())) == 0
    _ctypes.dlclose(loader._handle)
    taken += [mmap.mmap(-1, 1 << 14) for _ in range(100)]  # so that it cannot come back to the same address
"""
    lanework("trace", "-o", tmp_path / "trace.json", sys.executable, "-c", script)
    assert counts(tmp_path) == {"clGetPlatformIDs": 2}
