"""`lanework bench`. The sizes are small, and no test depends on a speed."""

import json
import os
import re
import shutil
import signal
import subprocess
from html.parser import HTMLParser

import pytest

SMALL = ["--size", "10007"]
MODES = ["without_copies", "with_copies", "overlapped"]
PLAIN = "// Größe\nfloat twice(float x) { return 2 * x; }\nfloat f(float a, float b) { return twice(a) + b; }\n"
OWN_MIN = "float min(float x) { return x / 2; }\n"


@pytest.fixture
def bench(lanework, tmp_path):
    """Measures a source on the CPU, and returns the report, or with status=1 the complaint."""

    def run(source, *arguments, name="math.c", status=0, env=None):
        (tmp_path / name).write_bytes(source if isinstance(source, bytes) else source.encode())
        result = lanework("bench", tmp_path / name, "--json", "-d", "cpu", *SMALL, *arguments, status=status, env=env)
        return json.loads(result.stdout) if status == 0 else result.stderr + result.stdout

    return run


def errors_of(report):
    return report["devices"][0]["results"][0]["errors"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_bytes().decode("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        assert not any("nan" in value or "inf" in value for _, value in attrs)

    def handle_data(self, data):
        self.text += data


def test_the_classic_experiment(lanework, tmp_path):
    report = json.loads(lanework("bench", "--json", *SMALL, env={"TMPDIR": tmp_path}).stdout)
    assert report["size"] % report["group_size"]
    assert [function["name"] for function in report["functions"]] == ["arithmetic_bound", "memory_bound"]
    for device in report["devices"]:
        assert (device["platform"], device["error"]) == ("Lanework", None)
        assert (
            device["peak_flops_per_second"] > 0 and device["memory_bytes_per_second"] >= device["copy_bytes_per_second"]
        )
        for function, result in zip(report["functions"], device["results"], strict=True):
            assert result["errors"]["mean_ulp"] <= result["errors"]["largest_ulp"] < 32
            assert result["without_copies"]["limit"] in ("arithmetic", "memory", "launch")
            for mode in MODES:
                assert result[mode]["speedup"] == pytest.approx(function["host_seconds"] / result[mode]["seconds"])
                assert 0 < result[mode]["limit_share"] <= 1
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("size", [1, 256, 2049])
def test_any_size(lanework, size):
    text = lanework("bench", "--size", size).stdout
    assert "FAILED" not in text
    for words in "without copies", "with copies", "overlapped", "speed-up", "limited by", "ULP":
        assert words in text


def test_a_size_beyond_the_cgroups_memory_is_refused_for_one_that_fits(build_dir, tmp_path):
    sandbox = ["bwrap", "--unshare-user", "--dev-bind", "/", "/", "--bind", tmp_path, "/sys/fs/cgroup"]
    if not shutil.which("bwrap") or subprocess.run([*sandbox, "true"]).returncode:
        pytest.skip("needs bubblewrap, and permission to make a user namespace")
    limit = 4 << 20
    (tmp_path / "memory").mkdir()
    for name in "memory.max", "memory/memory.limit_in_bytes":
        (tmp_path / name).write_text(f"{limit}\n")

    def run(*arguments):
        command = [*sandbox, build_dir / "bin/lanework", "bench", "--json", "-d", "cpu", *arguments]
        return subprocess.run(command, capture_output=True, text=True, timeout=120)

    refused = run()
    advice = re.search(r"do not fit the 4 MiB of memory .* --size (\d+)", refused.stderr)
    assert refused.returncode == 1 and advice, refused.stderr
    assert 10 * 4 * int(advice[1]) < limit  # ten arrays of floats are in use at once
    assert json.loads(run("--size", advice[1]).stdout)["devices"][0]["error"] is None


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("fails", "clCreateContext returned CL_DEVICE_NOT_AVAILABLE"),
        ("crashes", "the driver crashed (Segmentation fault)"),
        ("crashes-early", "the driver crashed (Segmentation fault)"),
        ("exits", "the driver ended the process with status 0"),
    ],
)
def test_a_failing_device_gets_a_line_and_the_rest_go_on(lanework, with_broken_driver, fault, reason):
    report = json.loads(lanework("bench", "--json", *SMALL, env=with_broken_driver | {"BROKEN_DRIVER": fault}).stdout)
    broken, *rest = report["devices"]
    assert broken["error"] == reason
    assert rest and all(device["error"] is None and len(device["results"]) == 2 for device in rest)


def test_a_hanging_device_is_given_up(lanework, with_broken_driver):
    environment = with_broken_driver | {"BROKEN_DRIVER": "hangs"}
    result = lanework("bench", "--device", "broken", "--timeout", 2, *SMALL, env=environment, status=1)
    assert "FAILED: the driver did not finish in 2 s" in result.stdout


def test_an_interruption_leaves_no_files(build_dir, with_broken_driver, tmp_path):
    environment = os.environ | with_broken_driver | {"BROKEN_DRIVER": "hangs", "TMPDIR": tmp_path}
    with subprocess.Popen(
        [build_dir / "bin/lanework", "bench", *SMALL], env=environment, stderr=subprocess.PIPE
    ) as process:
        assert b"chatter" in process.stderr.readline()
        process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert not list(tmp_path.glob("lanework-*"))


def test_a_closed_pipe_leaves_no_files(build_dir, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as closed:
        command = [build_dir / "bin/lanework", "bench", *SMALL]
        result = subprocess.run(command, env=os.environ | {"TMPDIR": tmp_path}, stdout=closed, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (-signal.SIGPIPE, b"")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["INT", "KILL"])
def test_an_interruption_of_the_compiler_leaves_no_files(lanework, tmp_path, name):
    (tmp_path / "math.c").write_text(PLAIN)
    (tmp_path / "cc").write_text(f"kill -{name} $PPID")
    environment = {"TMPDIR": tmp_path, "CC": "sh cc"}
    options = {"cwd": tmp_path, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    lanework("bench", "math.c", env=environment, status=-signal.Signals[f"SIG{name}"], **options)
    assert not list(tmp_path.glob("lanework-*"))


def test_the_page_keeps_names_as_text(lanework, with_broken_driver, tmp_path):
    source = tmp_path / "<script>'\"\\ é.c"
    source.write_text(PLAIN)
    lanework("bench", source, "--html", tmp_path / "page.html", *SMALL, env=with_broken_driver)
    page = Page(tmp_path / "page.html")
    assert not {"script", "img", "link"} & set(page.tags)
    assert page.tags.count("circle") == len(MODES) * page.tags.count("svg") > 0
    assert source.name in page.text and '<img src=x> "caf\ufffd"' in page.text


@pytest.mark.parametrize(("real", "ulp"), [("float", 2**-23), ("double", 2**-52)])
def test_errors_are_measured_in_ulp(bench, real, ulp):
    source = f"""
        {real} f({real} x) {{
        #ifdef __OPENCL_VERSION__
            if (x < 1.25f) return x + ({real}){(4 * ulp).hex()};
            if (x > 1.75f) return NAN;
        #endif
            return x;
        }}"""
    errors = errors_of(bench(source, "--from", 1, "--to", 2))
    assert (errors["largest"], errors["largest_ulp"]) == (4 * ulp, 4)
    assert errors["mean_ulp"] == pytest.approx(4 / 3, rel=0.05)
    assert errors["mean"] == pytest.approx(errors["mean_ulp"] * ulp)
    assert errors["mismatches"] == pytest.approx(10007 / 4, rel=0.05)


def test_results_that_are_not_finite_are_named_and_lower_no_mean(lanework, tmp_path):
    source = """
        float f(float x) {
            if (x > 1.5f) return x > 1.75f ? NAN : INFINITY;
        #ifdef __OPENCL_VERSION__
            x += 2 * FLT_EPSILON;
        #endif
            return x;
        }"""
    arguments = ["bench", "-", "--from", 1, "--to", 2, "--json", "--html", tmp_path / "page.html", "-d", "cpu", *SMALL]
    result = lanework(*arguments, input=source)
    errors = errors_of(json.loads(result.stdout))
    assert (errors["mean_ulp"], errors["mismatches"]) == (2, 0)
    warning = re.search(r"(\d+) of the host's 10007 results of 'f' are NaN or infinite", result.stderr)
    assert int(warning[1]) == pytest.approx(10007 / 2, rel=0.05)
    assert warning[0] in Page(tmp_path / "page.html").text


def test_inputs_must_fit_their_type(bench):
    assert "past the largest float" in bench(PLAIN, "--to", 1e39, status=1)
    assert "past the largest float" in bench(PLAIN, "--from", -1e39, status=1)
    assert errors_of(bench(PLAIN.replace("float", "double"), "--to", 1e39))["largest"] == 0


@pytest.mark.parametrize("flops", [1e-6, 1e12])
def test_the_page_draws_any_count_of_operations(bench, tmp_path, flops):
    bench(PLAIN, "--flops", flops, "--html", tmp_path / "page.html")
    assert Page(tmp_path / "page.html").tags.count("circle") == len(MODES)


@pytest.mark.parametrize(
    ("source", "signature"),
    [
        ("#include <math.h>\nstatic inline float c(float x) { return sqrtf(x) + powf(2, x); }", ("c", "float", 1)),
        ("float cl(float a, float b, float c) { return mad(a, b, clamp(c, 0.1f, M_PI_F)); }", ("cl", "float", 3)),
        (
            "typedef double T;\ninline T four(T a, T b, T c, T d) { return a + b + c + d; } // g() {",
            ("four", "double", 4),
        ),
        (
            '#include "beside.h"\nfloat own(float x) { return x + HALF; }\n#if 0\nfloat off() {\n#endif',
            ("own", "float", 1),
        ),
        ("float größe_高(float x) { return x; }", ("größe_高", "float", 1)),
        (OWN_MIN + "float both(float x) { return clamp(min(x), 0.1f, M_PI_F); }", ("both", "float", 1)),
    ],
)
def test_functions_as_people_write_them(bench, tmp_path, source, signature):
    (tmp_path / "beside.h").write_text("#define HALF 0.5f\n")
    report = bench(source)
    assert tuple(report["functions"][0][key] for key in ("name", "type", "inputs")) == signature
    assert errors_of(report)["largest_ulp"] < 32 and errors_of(report)["mismatches"] == 0


@pytest.mark.parametrize("header", ["math.h", "../up.h", "../../up.h"])
def test_headers_are_found_from_the_file_and_nowhere_else(bench, tmp_path, header):
    for folder in "project/a/b", "scratch/a/b":
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "project/a/b" / header).write_text("#define HALF 0.5f\n")
    for folder in "scratch/a/b", "scratch/a":
        (tmp_path / folder / "up.h").write_text("#error a stranger's file\n")
    source = f'#include <math.h>\n#include "{header}"\nfloat f(float x) {{ return x * HALF; }}'
    assert errors_of(bench(source, name="project/a/b/f.c", env={"TMPDIR": tmp_path / "scratch/a/b"}))["largest"] == 0


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_a_piped_file_has_its_headers_in_the_working_folder(lanework, tmp_path, name):
    (tmp_path / "here.h").write_text(PLAIN)
    result = lanework("bench", name, "--json", "-d", "cpu", *SMALL, input='#include "here.h"', cwd=tmp_path)
    assert errors_of(json.loads(result.stdout))["largest"] == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_editors_save_them(bench, encoding):
    report = bench(PLAIN.replace("\n", "\r\n").encode(encoding), name="my math.cl")
    assert report["functions"][0]["name"] == "f"
    assert errors_of(report)["largest"] == 0


def test_choosing_a_function(bench):
    assert bench(PLAIN, "--function", "twice")["functions"][0]["inputs"] == 1
    assert bench(PLAIN.replace("twice", "größe"), "--function", "größe")["functions"][0]["inputs"] == 1
    assert "defines no function named 'thrice'" in bench(PLAIN, "--function", "thrice", status=1)


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("", "defines no function"),
        (b"\x7fELF\0\0", "not a text file"),
        ("\nfloat f(float x) { return y; }", "math.c:2:"),
        (f"float {'f' * 128}(float x) {{ return x; }}", "is longer than 127 bytes"),
        ("int f(float *x) { return 1; }", "'f' must take one to four floats"),
        ("float f(float x) { return *(volatile float *)0; }", "on the host, 'f' crashed"),
        ("float f(float x) {\n float half = x / 2; return half; }", "math.c:2:"),
    ],
)
def test_bad_files(bench, source, complaint):
    assert complaint in bench(source, status=1)


def test_a_function_of_the_files_own_is_not_blamed_for_another_error(bench):
    complaint = bench(OWN_MIN + "float f(float x) { return y; }", status=1)
    assert "math.c:2:" in complaint and "math.c:1:" not in complaint


def test_other_failures_name_their_cause(lanework, bench, tmp_path):
    assert "No such file" in lanework("bench", tmp_path / "absent.c", status=1).stderr
    assert "needs a C compiler" in bench(PLAIN, env={"CC": "no-such-compiler"}, status=1)
    assert "no device matches 'nothing'" in lanework("bench", "-d", "nothing", *SMALL, status=1).stderr
    assert "found no OpenCL device" in lanework("bench", *SMALL, env={"OCL_ICD_VENDORS": tmp_path}, status=1).stderr
    assert "cannot write" in lanework("bench", *SMALL, "--html", tmp_path / "absent/page.html", status=1).stderr


def test_a_point_above_the_roofline_gets_a_warning(lanework, tmp_path):
    def warnings(flops):
        arguments = ["-", "-d", "cpu", *SMALL, f"--flops={flops}", "--html", tmp_path / "page.html"]
        texts = lanework("bench", *arguments, input=PLAIN).stderr, (tmp_path / "page.html").read_text()
        return ["lies above the roofline" in text for text in texts]

    assert (warnings(1e9), warnings(1e-6)) == ([True, True], [False, False])
