"""What each of the CPU's passes makes of a small kernel. The .cl files beside this one check the results."""

import json
import os
import re
import subprocess

import pytest


@pytest.fixture
def build(build_dir):
    def run(body, *options, parameters="global float *out, global const float *in, global const int *index, int n"):
        source = f"kernel void run({parameters}) {{\nint i = get_global_id(0), t = LOCAL_ID;\n{body}\n}}"
        local_id = "get_local_id(0)" if re.search(r"\bt\b", body) else "0"
        command = [build_dir / "bin/lanework", "build", "-", f"-DLOCAL_ID={local_id}", "--isa", "avx512", *options]
        environment = os.environ | {"LANEWORK_VERIFY_IR": "on"}
        done = subprocess.run(command, input=source, capture_output=True, text=True, env=environment, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def function(ir, name):
    return re.search(rf"^define [^\n]*@{re.escape(name)}\(.*?^}}", ir, re.MULTILINE | re.DOTALL).group()


def report(build, body, *options):
    return json.loads(build(body, "--json", *options))["kernels"][0]


BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"

# The pass, a kernel's body, a pattern that the IR has after the pass, and one that it lacks.
PASSES = [
    ("guard-divisors", "out[i] = i / n;", r"umax", None),
    ("guard-quotients", "out[0] = index[0] / n;", r"-2147483648", None),
    ("fold-constant-queries", "out[i] = get_work_dim();", None, r"call .*__lw_work_dim"),
    ("hold-votes", "for (;; n++) if (index[i] == n) { out[i] = sub_group_elect(); break; }", r"ballot\(i32 0\)", None),
    ("hold-votes", "for (int k = 0; k < n; k++) out[i] += sub_group_elect();", None, r"ballot\(i32 0\)"),
    ("wrap-kernel", "out[i] = 1;", r"@lw.work_item\(.*noalias", None),
    (
        "answer-queries",
        "local int a[64]; a[t] = n;" + BARRIER + "out[i] = a[1];",
        r"barrier.over\(",
        r"store .*@run\.a",
    ),
    (
        "unroll",
        "float a[32]; for (int k = 0; k < 32; k++) a[k] = sin(in[i + k]);"
        "for (int k = 0; k < 32; k++) out[k * n + i] = a[31 - k];",
        None,
        r"alloca",
    ),
    (
        "scalarize",
        "out[i] = ((global const uchar4 *)in)[i].y + ((global const uchar4 *)in)[i].w;",
        r"load i32",
        r"load <4",
    ),
    (
        "narrow-integers",
        "global const uchar *p = (global const uchar *)in; out[i] = p[i] + 2 * p[i + 1] - p[i + 2];",
        r"sub i16",
        r"sub [a-z ]*i32",
    ),
    (
        "merge-stores",
        "if (i < n) { if (in[i] > 0) { out[i] = 1; out[i ^ n] = 2; } else { out[i] = 3; out[i ^ n] = 4; } }",
        r"select i1",
        r"store float 1\.0",
    ),
    ("simplify-counters", "for (int k = 0; k < n; k++) out[i] += in[k];", None, r"phi i32"),
    ("expand-copies", "int a[50] = {0}; a[index[i]] = 1; out[i] = a[n];", r"store i32 0", r"call void @llvm.memset"),
    (
        "expand-copies",
        "typedef global volatile struct { int words[5]; } *record; ((record)out)[i] = ((record)in)[i];",
        r"load volatile i32",
        r"(load|store) i32",
    ),
    ("describe-buffers", "out[i] = in[i];", r"writeonly %13", r"writeonly %14"),
    ("split-inductions", "for (global const float *p = in + i; *p; p += n) out[i]++;", r"phi i64", r"phi ptr"),
    (
        "unroll-rows",
        "float s = 0; for (int k = 0; k < n; k++) s += in[i * n + k]; out[i] = s;",
        r"(?s)(fadd.*){8}",
        None,
    ),
    ("split-at-barriers", "out[i] = 1;" + BARRIER + "out[i + n] = out[i ^ 1];", r"@lw.region1\(", r"call .*barrier"),
    ("unlock-local-atomics", "local int c[8]; out[i] = atomic_inc(&c[index[i]]);", None, r"(?s)@lanes\([^}]*atomicrmw"),
    ("defer-atomics", "atomic_inc((global int *)out + index[i]);", r"alloca \[\d+ x i32\]", None),
    (
        "defer-atomics",
        "atomic_inc((global int *)out + index[i]); mem_fence(CLK_GLOBAL_MEM_FENCE);",
        None,
        r"\[512 x i32\]",
    ),
]


@pytest.mark.parametrize(("name", "body", "present", "absent"), PASSES, ids=[row[0] for row in PASSES])
def test_pass(build, name, body, present, absent):
    ir = build(body, "--group-size", "64", "--print-after", name)
    assert not present or re.search(present, ir)
    assert not absent or not re.search(absent, ir)


def test_only_what_differs_is_kept_for_each_work_item(build):
    body = f"float own = in[i], same = in[n]; int next = i + 1; out[0] = 0; {BARRIER} out[next] = own + same;"
    ir = build(body, "--group-size", "64", "--print-after", "split-at-barriers")
    assert function(ir, "lw.region1").count("load ") == 1


def test_a_reduction_step_visits_only_its_active_work_items(build):
    body = f"out[i] = 1; {BARRIER} if (t < 16) out[i] += out[i + 16]; {BARRIER} out[i + n] = 2;"
    ir = build(body, "--group-size", "256", "--print-after", "vectorize")
    assert "masked" not in function(ir, "lw.region1.x16")


def test_whole_tiles_need_no_masks_behind_a_bounds_check(build):
    ir = build("if (i < n) out[i] = in[max(i - 1, 0)];", "--width", "32", "--print-after", "vectorize")
    full = function(ir, "lw.work_item.x32")
    assert full.count("load <16 x float>") == full.count("store <16 x float>") == 2
    assert "masked" not in full
    assert "masked.store" in function(ir, "lw.work_item.x16")


@pytest.mark.parametrize("address", ["i", "index[i]"])
def test_volatile_accesses_stay_so_under_a_mask(build, address):
    body = f"global volatile float *flags = out; if (in[i] > 0) flags[{address}] = flags[{address} + n];"
    ir = build(body, "--width", "16", "--print-after", "vectorize")
    assert "load volatile" in function(ir, "lw.work_item.x16")
    assert not re.search(r"masked\.(store|scatter|gather)|masked\.load\.v16f32", function(ir, "lw.work_item.x16"))


def test_uniform_work_stays_scalar(build):
    ir = build("if (n > 3) out[i] = in[i] * sqrt(in[n]);", "--width", "16", "--print-after", "vectorize")
    full = function(ir, "lw.work_item.x16")
    assert "sqrt.f32" in full
    assert "masked" not in full


def test_masks_are_words_without_mask_registers(build):
    ir = build("float x = in[i]; while (x < n) x = x * x + 1; out[i] = x;", "--isa", "avx2", "--emit", "ir")
    assert "phi <8 x i32>" in ir
    assert "phi <8 x i1>" not in ir


@pytest.mark.parametrize(("isa", "register"), [("sse2", "xmm"), ("avx2", "ymm"), ("avx512", "zmm")])
def test_the_widest_registers_are_used(build, isa, register):
    body = f"float x = sin(in[i]); {BARRIER} while (x < in[t]) x += exp(x); out[i] = x;"
    assert re.search(rf"addps\s.*%{register}", build(body, "--isa", isa, "--group-size", "64", "--emit", "asm"))


@pytest.mark.parametrize(
    "body",
    [
        "out[i] = in[(uint)i + n];",
        "out[i] = in[n - i];",
        "out[i] = in[i / 2] + in[i ^ 1];",
        "vstore3(vload3(i, in).zyx, i, out);",
        "vstore4(vload4(i, in) * vload2(i, in).xyyx, i, out);",
        "out[i] = in[8 * i] * in[8 * i + 5] + in[16 * i + 3];",
        "float a[99]; for (int k = 0; k < n; k++) a[k] = in[i + k]; out[i] = a[n / 2];",
        f"for (int k = i; k < i + n; k += 64) {{ {BARRIER} out[k] = in[k]; }}",
    ],
)
def test_no_gather(build, body):
    kernel = report(build, body, "--group-size", "64", "--width", "16")
    assert kernel["width"] == 16
    assert not [remark for remark in kernel["remarks"] if "fixed distance" in remark["reason"]]


@pytest.mark.parametrize(
    ("body", "kind", "reason"),
    [
        ("out[i] = sin(in[index[i]]);", "gather", "no fixed distance"),
        ("out[index[i]] = sin(in[i]);", "scatter", "no fixed distance"),
        ("while (atomic_xchg((global int *)out, 1));", "scalar", "wait for each other"),
    ],
)
def test_remarks_give_line_and_reason(build, body, kind, reason):
    (remark,) = report(build, body)["remarks"]
    assert (remark["line"], remark["kind"]) == (3, kind)
    assert reason in remark["reason"]


def test_rows_that_share_loads_run_together(build):
    body = "int y = get_global_id(1); float s = 0; for (int k = 0; k < n; k++) s += in[y * n + k] * in[k * n + i];"
    assert report(build, body + "out[y * n + i] = s;", "--group-size", "16,16")["width"] >= 64


def test_a_kernel_that_is_already_wide_keeps_its_vectors(build):
    body = "float16 x = 1; for (int k = 0; k < n; k++) x = mad(x, x, vload16(i + k, in)); vstore16(x, i, out);"
    assert "own vector types" in report(build, body)["remarks"][0]["reason"]


def test_code_does_not_multiply_in_a_long_kernel(build):
    rounds = 1500
    body = "uint x = index[i];" + "".join(f"x = rotate(x, 5u) + (x ^ {k}u);" for k in range(rounds)) + "out[i] = x;"
    assert build(body, "--emit", "ir").count("@llvm.fshl") <= 2 * rounds + 10


def test_a_part_of_a_mask_is_cleared_after_it_is_shifted(build):
    body = "long own[3] = {t, n, n}; own[get_global_id(1) % 3] = index[0]; out[i + n * get_global_id(1)] = own[0];"
    code = build(body, "--group-size", "3x2x5", "--emit", "asm")
    shifted = re.findall(r"kshiftrw\s+\$4, %k\d, (%k\d)", code)
    assert shifted
    assert all(re.search(rf"kand[bw]\s.*{register},", code) for register in shifted)
