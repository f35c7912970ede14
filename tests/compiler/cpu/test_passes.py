"""What each of the CPU's passes makes of a small kernel. The .cl files beside this one check the results."""

import json
import re

import pytest


def function(ir, name):
    return re.search(rf"^define [^\n]*@{re.escape(name)}\(.*?^}}", ir, re.MULTILINE | re.DOTALL).group()


def report(build, body, *options):
    return json.loads(build(body, "--json", *options))["kernels"][0]


BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"
DEBUG, MODERN, RELAXED = "--options=-g", "--options=-cl-std=CL2.0", "--options=-cl-fast-relaxed-math"
SHARING = f"local int a[64]; a[t] = n; {BARRIER} out[i] = a[1];"
QUADS = f"local float4 a[64]; a[t] = (float4)(in[i], n, t, 1); {BARRIER}"
WORDS = "uchar4 d = abs_diff(as_uchar4(index[i]), as_uchar4(in[i]));"
SUMMING = "for (int k = 0; k < n; k++) out[i] += in[k];"
REVERSING = (
    "float a[32]; for (int k = 0; k < 32; k++) a[k] = sin(in[i + k]);"
    "for (int k = 0; k < 32; k++) out[k * n + i] = a[31 - k];"
)
CALLING = (
    "void copy(global float *, global const float *); copy(out + i, in + i); }"
    "void copy(global float *restrict to, global const float *restrict from) { *to = *from;"
)
KEEPING = (
    "float f(float); out[i] = f(in[i]); } __attribute__((noinline)) float f(float x) { return x + get_global_id(1);"
)
CONTEXT = (
    "typedef struct { global float *to; long i; } place; void f(void *); place p = {out, i}; f(&p); }"
    "__attribute__((noinline)) void f(void *at) { struct { global float *to; long i; } *p = at; p->to[p->i] = 1;"
)
RETRYING = (
    "global uint *p = (global uint *)out + index[i]; float x = in[i]; uint seen = *p, old;"
    "do old = seen, seen = atomic_cmpxchg(p, old, as_uint({})); while (seen != old);"
)
FLAGS = "global volatile float *flags = out;"
COUNTING = "atomic_inc((global int *)out + index[i]);"
LONG = "uint x = index[i];" + "".join(f"x = rotate(x, 5u) + (x ^ {k}u);" for k in range(700)) + "out[i] = x;"
CONSTANT_ESTIMATE = r"__lw_rsqrt_estimate\S*\(float (noundef )?\d"
SMALL_MASKS = "long own[3] = {t, n, n}; own[get_global_id(1) % 3] = index[0]; out[i + n * get_global_id(1)] = own[0];"

# The pass, a kernel's body, a pattern that the pass brings into the IR, one that it takes out, and options.
PASSES = [
    ("keep-in-step", "volatile local int a[64]; a[t] = n; out[i] = a[t ^ 1];", r"call .*in_step\.32", None),
    ("keep-in-step", "local int a[64]; a[t] = n; mem_fence(CLK_LOCAL_MEM_FENCE);", r"call .*in_step\.32", None),
    ("keep-in-step", "((volatile global float *)out)[i] = sub_group_elect();", r"call .*in_step\.sub_group", None),
    ("link-builtins", "out[i] = popcount(n);", r"llvm\.ctpop", r"declare .*popcount"),
    ("retarget", "out[i] = 1;", r'triple = "x86_64', r"spir_kernel"),
    ("fold-constant-queries", "out[i] = get_work_dim();", None, r"call .*__lw_work_dim"),
    ("guard-divisors", "out[i] = i / n;", r"umax", None),
    ("hold-votes", "for (;; n++) if (index[i] == n) { out[i] = sub_group_elect(); break; }", r"ballot\(i32 0\)", None),
    ("pin-variables", "out[i] = n;", r"call void @lw\.show", r"#dbg_declare\(ptr %", DEBUG),
    ("tidy-functions", "out[i] = 1;", None, r"alloca"),
    ("settle-math", "out[i] = in[i] * in[n] + 1;", r"call float @llvm\.fma\.", r"call .*llvm\.fmuladd"),
    ("settle-math", "float x = in[i] * in[n]; out[i] = x + 1;", r"call float @llvm\.fma\.", r"reassoc", RELAXED),
    ("settle-math", "out[i] = in[i] / 3;", r"fmul float", r"fdiv", RELAXED),
    ("settle-math", "out[i] = fmax(in[i], in[n]);", r"fcmp ogt", r"call .*llvm\.maxnum"),
    ("plan-growth", "void f(void); f(); } void f(void) {", r"alwaysinline[^\n]*\ndefine[^\n]*@f\(", None),
    ("pass-inputs", KEEPING, r"void @f\(i64 ", r"float @f\("),
    ("wrap-kernel", "out[i] = 1;", r"@lw.work_item\(.*noalias", None),
    ("inline", "out[i] = popcount(n);", None, r"call .*popcount"),
    (
        "empty-inlined",
        "int (^id)(void) = ^{ return (int)get_global_id(1); }; out[id()] = 1;",
        r"unreachable",
        None,
        f"{DEBUG} -cl-std=CL2.0",
    ),
    ("repeat-pins", SHARING, r"__lw_barrier\(\).*\n.*@lw\.show", None, DEBUG),
    ("find-plain-talk", "local int a[64]; a[t] = n; out[i] = a[t ^ 1];", r"call .*in_step\.16", None),
    ("choose-traversal", SHARING, r"@lw.work_item\(i64 noundef range\(i64 0, 64\)", None),
    ("answer-queries", SHARING, r"barrier.over\(", r"getelementptr .*@run\.a"),
    ("discourage-wide-integers", "out[i] = 1;", r"n8:16:32-", r"n8:16:32:64"),
    ("forget-private-volatile", "volatile float x = in[i]; out[i] = x;", None, r"volatile"),
    ("simplify", "out[i] = index[0] * 8;", r"shl ", r"mul nsw i32"),
    ("fix-values", "out[i] = in[i * n] + n;", r"mul .*, 1000", None, "--fix=n=1000"),
    ("fold-math", "out[i] = native_rsqrt(3.0f);", None, CONSTANT_ESTIMATE),
    ("drop-single-rounds", "for (int k = i; k < min(n, i + 1); k++) out[k] = 1;", r"br i1 false", None),
    ("mark-unrolling", REVERSING, r"unroll\.full", None),
    ("unroll", REVERSING, None, r"alloca"),
    ("fold-unrolled-math", "for (int k = 2; k < 5; k++) out[i] += native_rsqrt((float)k);", None, CONSTANT_ESTIMATE),
    (
        "scalarize",
        "out[i] = ((global const uchar4 *)in)[i].y + ((global const uchar4 *)in)[i].w;",
        r"load i32",
        r"load <4",
    ),
    ("expand-copies", "int a[50] = {0}; a[index[i]] = 1; out[i] = a[n];", r"store i32 0", r"call void @llvm.memset"),
    (
        "expand-copies",
        "typedef global volatile struct { int words[5]; } *record; ((record)out)[i] = ((record)in)[i];",
        r"load volatile i32",
        r"call void @llvm.memcpy",
    ),
    ("simplify-scalars", "float2 v = vload2(i, in); vstore2(v.xy * v.yx, i, out);", None, r"(?s)fmul.*fmul"),
    (
        "merge-stores",
        "if (i < n) { if (in[i] > 0) { out[i] = 1; out[i ^ n] = 2; } else { out[i] = 3; out[i ^ n] = 4; } }",
        r"select i1",
        r"store float 1\.0",
    ),
    ("pass-fields", CONTEXT, r"void @f\([^\n]*ptr addrspace\(1\) %\d+, i64 [^,]*\)", r"load ptr"),
    ("forget-scopes", CALLING, None, r"!alias\.scope"),
    (
        "narrow-integers",
        "global const uchar *p = (global const uchar *)in; out[i] = p[i] + 2 * p[i + 1] - p[i + 2];",
        r"sub i16",
        r"sub [a-z ]*i32",
    ),
    ("find-retries", RETRYING.format("as_float(old) + x"), r"atomicrmw fadd", r"cmpxchg"),
    ("find-retries", RETRYING.format("as_float(old) * x"), r"cmpxchg .*!lw\.retries", None),
    (
        "find-local-atomics",
        "local atomic_int c; out[i] = atomic_load(&c);",
        r"load volatile i32",
        r"load atomic",
        MODERN,
    ),
    ("find-deferrable-atomics", COUNTING, r"atomicrmw .*!lw\.deferred", None),
    ("find-deferrable-atomics", RETRYING.format("as_float(old) - x"), r"atomicrmw fadd .*!lw\.deferred", None),
    ("describe-buffers", "out[i] = in[i];", r"writeonly %13", None),
    ("split-bounds", "if (index[i] < 0 | index[n] < 0) out[i] = 1;", r"(and|or) i1", r"or i32"),
    (
        "join-rounds",
        "local float a[64]; float s = 0; for (int k = t; k < n; k += 64) s += in[k];"
        f"a[t] = s; {BARRIER} out[i] = a[1];",
        r"(?s)call [^\n]*barrier.*call [^\n]*barrier",
        None,
    ),
    ("split-inductions", "for (global const float *p = in + i; *p; p += n) out[i]++;", r"phi i64", r"phi ptr"),
    ("split-local-vectors", f"{QUADS} out[i] = dot(a[t ^ 1], a[t ^ 1]);", r"getelementptr i8, .*, i64 768", None),
    ("forget-global-volatile", FLAGS + "for (int k = 0; k < n; k++) flags[i + k * n]++;", None, r"volatile"),
    (
        "transpose-local-rows",
        f"local int a[64 * 20]; a[t * 20 + n] = 1; {BARRIER} out[i] = a[t * 20 + index[0]];",
        r"urem i32 \S+ 20",
        None,
    ),
    (
        "unroll-rows",
        "float s = 0; for (int k = 0; k < n; k++) s += in[i * n + k]; out[i] = s;",
        r"(?s)(fadd.*){8}",
        None,
    ),
    ("pack-sums", f"{WORDS} out[i] = d.x + d.y + d.z + d.w;", r"call i32 @__lw_sum_of_distances", r"call .*umax"),
    ("allow-wide-integers", "out[i] = 1;", r"n8:16:32:64", None),
    ("split-at-barriers", "out[i] = 1;" + BARRIER + "out[i + n] = out[i ^ 1];", r"@lw.region1\(", r"call .*barrier"),
    ("limit-regions", f"out[i] = 1; {BARRIER} if (t < n) out[i] += out[i + n];", r"define .*@lw\.limit", None),
    (
        "release-votes",
        "for (int k = 0; k < n; k++) if (in[k] > 0) out[i + k] += sub_group_any(in[i] > k);",
        None,
        r"ballot\(i32 0\)",
    ),
    ("lay-out-tile-frames", "float a[50]; a[index[i]] = 1; a[n] = 2; out[i] = a[index[0]];", None, r"alloca"),
    ("add-sieves", "if (in[i] > 0) while (atomic_xchg((global int *)out, 1));", r"fcmp ogt <32 x float>", None),
    ("vectorize", "out[i] = in[i];", r"store <16 x float>", None),
    ("group-loops", "out[i] = in[i];", r"define .*@lw\.entry", None),
    ("unlock-local-atomics", "local int c[8]; out[i] = atomic_inc(&c[index[i]]);", None, r"atomicrmw"),
    ("select-math", "out[i] = native_rsqrt(in[i]);", r"llvm\.x86\.avx512\.rsqrt14", r"call .*__lw_rsqrt"),
    ("assemble", "out[i] = in[i];", None, r"@lw\.work_item"),
    ("clean-up", "out[i] = in[i];", None, r"br i1 true"),
    ("simplify-counters", SUMMING, None, r"phi i32"),
    ("clean-up-counters", SUMMING, None, r"lcssa\d* = phi"),
    ("defer-atomics", COUNTING, r"alloca \[\d+ x i32\]", None),
    (
        "widen-masks",
        "float x = in[i]; while (x < n) x = x * x + 1; out[i] = x;",
        r"phi <8 x i32>",
        r"phi <8 x i1>",
        "--isa=avx2",
    ),
    ("guard-mask-shifts", SMALL_MASKS, r"freeze <\d+ x i1>.*\n.*and <\d+ x i1> .*i1 false", None, "--group-size=3x2x5"),
    ("allow-gathers", "out[i] = 1;", r"\+fast-gather", None),
    ("split-long-blocks", LONG, None, r":.*\n(  .+\n){2100}", "--width=16"),
    ("keep-blends", "float old = out[i]; out[i] = old > in[i] ? n : old;", r"load volatile <8", None, "--isa=avx2"),
    ("guard-quotients", "out[0] = index[0] / n;", r"-2147483648", None),
    ("show-variables", "out[i] = n;", r"#dbg_declare\(.*DW_OP_deref", r"call void @lw\.show", DEBUG),
]

# These act only under `lanework check`, whose tests need them.
CHECKING = {"excuse-offered-values", "add-checks"}
# The first leaves its choice outside the IR, for test_costs.py. The second runs two passes that have rows.
WITHOUT_IR_OF_THEIR_OWN = {"hurry", "choose-lanes", "avoid-faults"}

# Kernels that differ in one point from one above, for which the pass must then do nothing.
LEFT_ALONE = [
    ("keep-in-step", "local int a[64]; volatile int own = n; a[t] = own; out[i] = a[t ^ 1];"),
    ("keep-in-step", "((volatile global float *)out)[i] = t;"),
    ("hold-votes", "for (int k = 0; k < n; k++) out[i] += sub_group_elect();"),
    ("find-plain-talk", f"local int a[64]; a[t] = n; {BARRIER} out[i] = a[t ^ 1];"),
    ("find-plain-talk", "local int a[64], b[64]; b[t] = n; out[i] = a[t ^ 1];"),
    ("find-plain-talk", "local int a[64]; if (in[i] > 0) a[t] = n; out[i] = a[t];"),
    ("find-plain-talk", "out[i] = work_group_scan_inclusive_add(in[i]);"),
    ("pack-sums", f"{WORDS} out[i] = d.x + d.y + d.w;"),
    ("drop-single-rounds", "for (int k = i; k < min(n, i + 2); k++) out[k] = 1;"),
    ("split-local-vectors", f"{QUADS} out[i] = dot(a[index[i]], a[t]);"),
    ("find-retries", "while (atomic_cmpxchg((global int *)out, 0, 1));"),
    ("find-retries", RETRYING.format("old | 1").replace("old = seen,", "old = seen & ~1,")),
    ("forget-global-volatile", FLAGS + "while (!flags[n]); flags[i] = 1;"),
    ("forget-global-volatile", FLAGS + "for (int k = 0; flags[k % n]; k++);"),
    ("forget-global-volatile", FLAGS + f"local int done; do {{ done = flags[n]; {BARRIER} }} while (!done);"),
    ("forget-global-volatile", FLAGS + "flags[i] = 1; mem_fence(CLK_GLOBAL_MEM_FENCE); flags[n] = 1;"),
    ("find-deferrable-atomics", COUNTING + "mem_fence(CLK_GLOBAL_MEM_FENCE);"),
    ("defer-atomics", COUNTING + "mem_fence(CLK_GLOBAL_MEM_FENCE);"),
]


@pytest.mark.parametrize("row", PASSES, ids=lambda row: row[0])
def test_pass(check_pass, row):
    check_pass(*row)


@pytest.mark.parametrize(("name", "body"), LEFT_ALONE, ids=[name for name, _ in LEFT_ALONE])
def test_left_alone(stages, name, body):
    before, after = stages(body, MODERN)[name]
    assert before == after


def test_lanes_are_refilled_under_that_tactic(check_pass, monkeypatch):
    monkeypatch.setenv("LANEWORK_TACTIC", "refill:1x1")
    check_pass("refill-lanes", "float x = in[i]; while (x < n) x = x * x + 1; out[i] = x;", r"atomicrmw add", None)


def test_rounds_are_not_joined_where_the_frames_would_outgrow_the_first_cache(stages):
    body = f"""float low = 0, high = 0;
        for (int k = i; k < n; k += get_global_size(0)) low = min(low, in[k]), high = max(high, in[k]);
        {BARRIER} out[i] = high - low;"""
    for group, is_joined in (("1024", True), ("4096", False)):
        before, after = stages(body, "--group-size", group)["join-rounds"]
        assert (after.count("fcmp") > before.count("fcmp")) == is_joined


def test_every_pass_has_a_row(stages):
    tested_apart = CHECKING | WITHOUT_IR_OF_THEIR_OWN | {"refill-lanes"}
    assert set(stages("out[i] = 1;")) - tested_apart == {row[0] for row in PASSES}


def test_a_buffer_that_is_read_is_no_output(build):
    ir = build("out[i] = in[i];", "--print-after", "describe-buffers")
    assert "writeonly %13" in ir
    assert "writeonly %14" not in ir


def test_a_copy_of_volatile_records_stays_volatile(build):
    body = "typedef global volatile struct { int words[5]; } *record; ((record)out)[i] = ((record)in)[i];"
    assert not re.search(r"(load|store) i32", build(body, "--print-after", "expand-copies"))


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
    body += "mem_fence(CLK_GLOBAL_MEM_FENCE);"  # without it, nothing could be waiting for the flags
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


def moves_single_lanes(build, body):
    ir = build(body, "--group-size", "64", "--width", "16", "--emit", "ir")
    return re.search(r"masked\.(gather|scatter)|(load|store) (float|<1 x float>)", ir)


@pytest.mark.parametrize(
    "body",
    [
        "out[i] = in[(uint)i + n];",
        "out[i] = in[n - i];",
        "out[i] = in[i / 2] + in[i ^ 1];",
        "vstore3(vload3(i, in).zyx, i, out);",
        "vstore4(vload4(i, in) * vload2(i, in).xyyx, i, out);",
        "out[i] = in[8 * i] * in[8 * i + 5];",
        "float a[99]; for (int k = 0; k < n; k++) a[k] = in[i + k]; out[i] = a[n / 2];",
        f"for (int k = i; k < i + n; k += 64) {{ {BARRIER} out[k] = in[k]; }}",
    ],
)
def test_no_gather(build, body):
    kernel = report(build, body, "--group-size", "64", "--width", "16")
    assert (kernel["width"], kernel["remarks"]) == (16, [])
    assert not moves_single_lanes(build, body)


@pytest.mark.parametrize("body", ["out[i] = in[index[i]];", "out[index[i]] = in[i];", "out[i] = in[16 * i + 3];"])
def test_lanes_that_share_no_vector_move_singly(build, body):
    assert moves_single_lanes(build, body)


@pytest.mark.parametrize(
    ("body", "kind", "reason"),
    [
        ("out[i] = sin(in[index[i]]);", "gather", "no fixed distance"),
        ("out[index[i]] = sin(in[i]);", "scatter", "no fixed distance"),
        ("out[i] = sin(in[16 * i + 3]);", "gather", "far apart"),
        ("float x = in[i]; while (x < n) x = x * x + 1; out[i] = x;", "uneven", "different times"),
        ("while (atomic_xchg((global int *)out, 1));", "scalar", "wait for each other"),
    ],
)
def test_remarks_give_line_and_reason(build, body, kind, reason):
    (remark,) = report(build, body)["remarks"]
    assert (remark["line"], remark["kind"]) == (3, kind)
    assert reason in remark["reason"]


@pytest.mark.parametrize(
    ("declaration", "name"), [("int x", "x"), ("int2 v", "v.y"), ("struct { int a, b; } s", "s.b")]
)
def test_no_branch_depends_on_an_undefined_value(build, declaration, name):
    body = f"{declaration}; for (int k = 0; k < n; k++) {name} = index[k]; while ({name}) {name} = index[{name}];"
    assert not re.search(r"\bundef\b", build(body + "out[i] = 1;", "--print-after", "inline"))


def test_a_store_that_no_lane_makes_is_skipped(build):
    ir = build("if (in[i] > 0) out[i] = 1;", "--width", "16", "--print-after", "vectorize")
    assert re.search(r"bitcast <16 x i1> \S+ to i16.*\n.*icmp ne i16.*\n +br i1", function(ir, "lw.work_item.x16"))


def test_a_sum_of_shared_terms_compiles_without_lanes(build, monkeypatch):
    monkeypatch.setenv("LANEWORK_TACTIC", "scalar:1x1")
    monkeypatch.setenv("LANEWORK_COMPILE_SECONDS", "20")
    body = "for (int k = t; k < n; k++) { uint p = k, q = t;" + "p += q; q += p;" * 40 + "out[i] += in[q]; }"
    assert report(build, body)["width"] == 1  # a second try would have lanes


def test_a_loop_that_only_retries_leaves_the_kernel_its_lanes(build):
    assert report(build, RETRYING.format("as_float(old) * x") + "out[i + n] = sin(x);")["width"] > 1


def test_printf_in_a_kept_function_is_no_way_to_wait(build):
    loop = "void f(global float *); while (out[i] < n) f(out + i); }"
    kept = '__attribute__((noinline)) void f(global float *p) { if (++*p < 0) printf("negative");'
    assert report(build, loop + kept, "--width", "8")["width"] == 8


def test_rows_that_share_loads_run_together(build):
    body = "int y = get_global_id(1); float s = 0; for (int k = 0; k < n; k++) s += in[y * n + k] * in[k * n + i];"
    assert report(build, body + "out[y * n + i] = s;", "--group-size", "16,16")["width"] >= 64


def test_a_kernel_that_is_already_wide_keeps_its_vectors(build):
    body = "float16 x = 1; for (int k = 0; k < n; k++) x = mad(x, x, vload16(i + k, in)); vstore16(x, i, out);"
    assert "own vector types" in report(build, body)["remarks"][0]["reason"]


def test_groups_of_one_work_item_keep_their_vectors(build):
    steps = "for (int k = 0; k < n; k++) { picks[k & 15] = picks[index[k]] * 5 + k; rows[k & 7] += rows[n & 7]; }"
    body = f"local float8 rows[8]; int picks[16]; {steps} out[picks[n]] = rows[1].s3;"
    assert "fadd <8 x float>" in build(body, "--group-size", "1", "--isa", "avx2", "--print-after", "scalarize")


def test_code_does_not_multiply_in_a_long_kernel(build):
    rounds = 1500
    body = "uint x = index[i];" + "".join(f"x = rotate(x, 5u) + (x ^ {k}u);" for k in range(rounds)) + "out[i] = x;"
    assert rounds <= build(body, "--emit", "ir").count("@llvm.fshl") <= 2 * rounds + 10


def test_a_long_chain_in_a_loop_gets_parts(build):
    steps = "".join(f"x = rotate(x, 5u) + (x ^ {k}u);" for k in range(800))
    assert report(build, f"uint x = index[i]; for (int k = 0; k < n; k++) {{ {steps} }} out[i] = x;")["width"] > 16


def test_a_part_of_a_mask_is_cleared_after_it_is_shifted(build):
    code = build(SMALL_MASKS, "--group-size", "3x2x5", "--emit", "asm")
    shifted = re.findall(r"kshiftrw\s+\$4, %k\d, (%k\d)", code)
    assert shifted
    assert all(re.search(rf"kand[bw]\s.*{register},", code) for register in shifted)
