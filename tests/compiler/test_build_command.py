"""`lanework build`."""

import json

import pytest

SOURCE = """\
kernel void scale(global float *x) { x[get_global_id(0)] *= FACTOR; }
kernel void lookup(global float *out, global const float *table, global const int *index) {
    out[get_global_id(0)] = table[index[get_global_id(0)]];
}
int position(void) { return get_local_id(0); }
kernel void grouped(global int *out) { out[get_global_id(0)] = position(); }
"""


@pytest.fixture
def build(lanework, tmp_path):
    (tmp_path / "my kernels.cl").write_text(SOURCE)
    return lambda *arguments, **options: lanework(
        "build", "my kernels.cl", "-DFACTOR=(1 + 2)", *arguments, cwd=tmp_path, **options
    )


def test_reports_each_kernel_with_its_remarks(build):
    scale, lookup, grouped = json.loads(build("--json", "--isa", "avx2", "--width", "8").stdout)["kernels"]
    assert (scale["name"], scale["width"], scale["remarks"]) == ("scale", 8, [])
    assert ("my kernels.cl", 3, "gather") in [(each["file"], each["line"], each["kind"]) for each in lookup["remarks"]]
    assert grouped["observes_group"] and not lookup["observes_group"]
    [column] = [each["column"] for each in lookup["remarks"] if each["kind"] == "gather"]
    assert column > 1
    text = build("--isa", "avx2", "--width", "8").stdout
    assert f"lookup: width 8\nmy kernels.cl:3:{column}: remark: gather: " in text


def test_emits_code_for_the_chosen_instruction_set(build):
    assert "%zmm" in build("-k", "scale", "--emit", "asm", "--isa", "avx512").stdout
    assert "%ymm" not in build("-k", "scale", "--emit", "asm", "--isa", "sse2").stdout
    assert "<4 x float>" in build("-k", "scale", "--emit", "ir", "--isa", "sse2", "--width", "4").stdout
    assert "spir_kernel void @lookup" in build("--emit", "portable-ir").stdout


def test_prints_after_a_pass(build):
    names = build("-k", "scale", "--print-after", "nothing", status=1).stderr.split("choose from ")[1].split(", ")
    assert build("-k", "scale", "--print-after", names[0]).stdout.startswith(f"; *** after {names[0]} ***")


def test_reads_the_binary_that_it_wrote(build, lanework, tmp_path):
    build("--emit", "binary", "-o", "program.bin")
    assert lanework("build", tmp_path / "program.bin").stdout == build().stdout


def test_a_stored_binary_loses_its_types_of_accesses(lanework, source_dir):
    sample = source_dir / "tests/compiler/samples/version1.bin"
    assert b"TBAA" in sample.read_bytes()
    printed = lanework("build", sample, "--print-after", "link-builtins").stdout
    assert " load " in printed and "!tbaa" not in printed


def test_says_which_device_a_binary_is_for(build, lanework, tmp_path):
    build("--emit", "binary", "-o", "cpu.bin")
    build("--emit", "binary", "-o", "gpu.bin", "--isa", "sm_90")
    assert "is a binary for the CPU" in lanework("build", tmp_path / "cpu.bin", "--emit", "ptx", status=1).stderr
    assert "is a binary for a GPU: name one with --isa" in lanework("build", tmp_path / "gpu.bin", status=1).stderr
    assert "scale: width 32" in lanework("build", tmp_path / "gpu.bin", "--isa", "sm_90").stdout


def test_says_when_there_is_no_kernel_to_emit(lanework, tmp_path):
    helpers = {"input": "int twice(int x) { return 2 * x; }", "cwd": tmp_path}
    assert "has no kernel" in lanework("build", "-", **helpers).stdout
    assert "has no kernel" in lanework("build", "-", "--emit", "asm", **helpers).stderr
    assert "has no kernel" in lanework("build", "-", "--emit", "object", "-o", "a.o", status=1, **helpers).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("size", "isa", "warning"),
    [("64, 64, 1", "sse2", ""), ("65536, 65536, 2", "sse2", "4096"), ("64, 32, 1", "sm_90", "1024")],
)
def test_warns_of_a_required_group_that_no_launch_can_have(lanework, size, isa, warning):
    source = f"__attribute__((reqd_work_group_size({size}))) kernel void k() {{}}"
    expected = warning and f"warning: no launch of 'k' can succeed: it requires groups of over {warning} work-items\n"
    assert lanework("build", "-", "--isa", isa, input=source).stderr == expected


def test_refuses_a_file_that_is_no_text(lanework, build_dir):
    assert "is neither text" in lanework("build", build_dir / "bin/lanework", status=1).stderr


def test_an_error_fails_with_its_place(lanework, tmp_path):
    (tmp_path / "bad.cl").write_text('kernel void run() {\n    "<a>"\n}\n')
    assert "bad.cl:2:10: error: expected ';'" in lanework("build", tmp_path / "bad.cl", status=1).stderr
    report = json.loads(lanework("build", tmp_path / "bad.cl", "--json", status=1).stdout)
    assert not report["built"] and '"<a>"' in report["log"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--group-size", "64,64,64"], 2, "--group-size takes"),
        (["--group-size", "-18446744073709551615"], 2, "--group-size takes"),
        (["--group-size", "2048", "--isa", "sm_90"], 2, "with a product up to 1024"),
        (["--width", "8", "--emit", "ptx"], 2, "--width is for the CPU"),
        (["--isa", "sm_-1"], 2, "--isa takes"),
        (["--isa", "sm_4294967386"], 2, "--isa takes"),
        (["--print-after", ""], 2, "--print-after needs"),
        (["--width", "3"], 2, "power of two"),
        (["--isa", "neon"], 2, "--isa takes"),
        (["--emit", "binary"], 2, "needs --output"),
        (["--emit", "object", "-o", "a.o", "--print-after", "all"], 2, "does not go with --emit object"),
        (["--emit", "portable-ir", "--print-after", "all"], 2, "does not go with --emit portable-ir"),
        (["--emit", "binary", "-o", "a.bin", "-k", "scale"], 2, "takes no --kernel"),
        (["-k", "nobody"], 1, "no kernel is named 'nobody'; choose from scale, lookup, grouped"),
        (["--options", "-fast"], 1, "unknown option '-fast'"),
    ],
)
def test_bad_arguments_are_named(build, arguments, status, message):
    assert message in build(*arguments, status=status).stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_reads_files_and_headers_in_any_encoding(lanework, tmp_path, encoding):
    (tmp_path / "größe.h").write_bytes("// Größe\r\n#define NAME größe\r\n".encode("utf-16"))
    (tmp_path / "main.cl").write_bytes("// café\r\nkernel void NAME() {}\r\n".encode(encoding))
    options = f'-include "{tmp_path}/größe.h"'
    assert lanework("build", tmp_path / "main.cl", "--options", options).stdout.startswith("größe: width ")


@pytest.mark.parametrize("cut", ["main.cl", "other.h"])
def test_malformed_utf16_is_named(lanework, tmp_path, cut):
    for name, text in ("main.cl", '#include "other.h"\n'), ("other.h", "kernel void k() {}"):
        (tmp_path / name).write_bytes(text.encode("utf-16")[: -1 if name == cut else None])
    assert f"{cut}: its UTF-16 is truncated" in lanework("build", tmp_path / "main.cl", status=1).stderr


@pytest.mark.parametrize("isa", ["sse4.2", "avx2", "avx512"])
def test_a_constant_bound_needs_no_test_for_nan(lanework, tmp_path, isa):
    path = tmp_path / "bounds.cl"
    path.write_text("kernel void run(global float *x) { x += get_global_id(0); *x = clamp(max(1.f, *x), 2.f, 9.f); }")
    code = lanework("build", path, "--isa", isa, "--emit", "asm", "--options=-cl-fast-relaxed-math").stdout
    assert "maxps" in code and "minps" in code and "unord" not in code


@pytest.mark.parametrize(("isa", "size", "widest"), [("avx2", 128, 64), ("avx2", 24, 64), ("sm_90", 64, 32)])
def test_a_sub_group_size_that_the_device_lacks_is_refused(lanework, isa, size, widest):
    source = f"__attribute__((intel_reqd_sub_group_size({size}))) kernel void run() {{}}"
    result = lanework("build", "-", "--isa", isa, input=source, status=1)
    assert f"size {size} is not a power of two up to {widest}" in result.stderr


def test_a_large_binary_keeps_the_order_of_its_kernels(lanework, tmp_path):
    tables = "".join(f"constant int table{i}[2000] = {{{i + 1}}};\n" for i in range(3))
    kernels = "".join(f"kernel void k{i}(global int *x) {{ *x = table{i}[*x] + table0[*x]; }}\n" for i in range(3))
    lanework("build", "-", "--emit", "binary", "-o", tmp_path / "large.bin", input=tables + kernels)
    assert lanework("build", tmp_path / "large.bin").stdout == lanework("build", "-", input=tables + kernels).stdout
