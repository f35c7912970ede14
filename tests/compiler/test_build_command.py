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
    assert "lookup: width 8\n  my kernels.cl:3: gather: " in build("--isa", "avx2", "--width", "8").stdout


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
