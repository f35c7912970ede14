"""What each of the GPU's passes makes of a small kernel. None of this needs a GPU."""

import pytest

GPU, MODERN, SUB_GROUPS = "--isa=sm_90", "--options=-cl-std=CL2.0", "--options=-cl-std=CL3.0"
BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"
SHARING = f"a[t] = n; {BARRIER} out[i] = a[index[i]];"
ALIGNED = f"local int a[64] __attribute__((aligned(4096))); {SHARING}"
SUMMING = "for (int k = 0; k < n; k++) out[i] += in[k];"
REVERSING = (
    "float a[32]; for (int k = 0; k < 32; k++) a[k] = in[i + k];"
    "for (int k = 0; k < 32; k++) out[k * n + i] = a[31 - k];"
)
KEEPING = (
    "float f(float); out[i] = f(in[i]); } __attribute__((noinline)) float f(float x) { return x + get_global_id(1);"
)
SAMPLING = """} kernel void sample(global float4 *out, read_only image2d_t in, float2 at) {
    *out = read_imagef(in, CLK_FILTER_LINEAR, at);"""
PICTURE = "} kernel void paint(write_only image1d_t picture) { write_imagef(picture, 0, 1);"
MULTIPLYING = """} __attribute__((intel_reqd_sub_group_size(16)))
kernel void multiply(global float8 *out, local short8 *a, local int8 *b, int n) {
    float8 sums = 0;
    for (int k = 0, t = get_local_id(0); k < n; k++)
        sums = intel_sub_group_f16_f16_matrix_mad_k16(a[64 * k + t], b[64 * k + t], sums);
    out[get_global_id(0)] = sums;"""
MULTIPLY = "--kernel=multiply"

# The pass, a kernel's body, a pattern that the pass brings into the IR, one that it takes out, and options.
PASSES = [
    ("use-gpu-math", "out[i] = native_sin(in[i]);", r"llvm\.nvvm\.sin\.approx", None),
    (
        "use-warp-reductions",
        "out[i] = sub_group_reduce_min(index[i]);",
        r"call .*__lw_sub_group_reduce\.min",
        None,
        SUB_GROUPS,
    ),
    ("narrow-fences", "mem_fence(CLK_LOCAL_MEM_FENCE);", r'fence syncscope\("block"\)', r"call .*mem_fence"),
    ("link-builtins", "out[i] = popcount(n);", r"llvm\.ctpop", r"declare .*popcount"),
    ("renumber-spaces", "constant int a[] = {3, 1, 4}; out[i] = a[n];", r"!invariant\.load", r"addrspace\(2\)"),
    ("retarget", "out[i] = 1;", r'triple = "nvptx64', r"spir_kernel"),
    ("fold-constant-queries", "out[i] = get_max_sub_group_size();", None, r"call .*__lw_sub_group_width", SUB_GROUPS),
    ("guard-divisors", "out[i] = i / n;", r"umax", None),
    ("hold-votes", "for (;; n++) if (index[i] == n) { out[i] = sub_group_elect(); break; }", r"ballot\(i32 0\)", None),
    ("add-entry", "out[i] = 1;", r"define .*ptx_kernel", None),
    ("plan-growth", "void f(void); f(); } void f(void) {", r"alwaysinline[^\n]*\ndefine[^\n]*@f\(", None),
    ("forget-names", KEEPING, None, r"@f\("),
    ("pass-inputs", KEEPING, r"float @\d+\(ptr %0, float", None),
    ("inline", "out[i] = sin(in[i]);", None, r"alwaysinline"),
    (
        "empty-inlined",
        "int (^id)(void) = ^{ return (int)get_global_id(1); }; out[id()] = (size_t)(void *)id;",
        r"unreachable",
        None,
        MODERN,
    ),
    ("align-local-variables", ALIGNED, r"\[4224 x i8\].*align 128", None),
    ("answer-queries", "out[i] = 1;", r"sreg\.tid\.x", r"call .*__lw_global_id"),
    ("simplify", "out[i] = index[0] * 8;", r"shl ", r"mul nsw i32"),
    ("find-whole-warps", MULTIPLYING, None, r"call .*(__lw_warp_is_whole|activemask|sub_group_shuffle)", MULTIPLY),
    ("find-whole-warps", MULTIPLYING.replace("k < n", "k < t / 16"), r"activemask", None, MULTIPLY),
    ("lower-warps", "out[i] = sub_group_shuffle(in[i], n);", r"shfl\.sync", r"call .*__lw_sub_group"),
    ("lower-warps", BARRIER, r"barrier\.cta\.sync", r"call .*__lw_barrier"),
    ("align-texels", PICTURE, r"store <4 x \w+> .*align 16", None, "--kernel=paint"),
    (
        "keep-null-pointers",
        "local int a[4]; local int *volatile p = n ? a : 0; int *volatile q = p;",
        r"select i1 %\d+, ptr null",
        None,
        MODERN,
    ),
    ("rotate", SUMMING, r"icmp slt i32 0, ", None),
    ("mark-unrolling", REVERSING, r"unroll\.full", None),
    ("optimize", REVERSING, None, r"alloca"),
    ("keep-sums-in-tiles", MULTIPLYING, None, r"call .*sums_to_tiles", MULTIPLY),
    ("promise-read-only", f"{BARRIER} out[i] = in[i];", r"noalias [^,]*readonly", None),
    ("relax-divisions", "out[i] = in[i] / in[n];", r"llvm\.nvvm\.div\.full", r"fdiv"),
    ("place-local-variables", f"local int a[20000]; {SHARING}", r"@lw_dynamic_shared_memory", r"\[20000 x i32\] undef"),
    ("lower-matrices", MULTIPLYING, r"(?s)ldmatrix\S*trans.*mma\.sync", r"call .*__lw_warp", MULTIPLY),
    ("keep-atomic-denormals", "atomic_fetch_add((global atomic_float *)out, in[i]);", r"cmpxchg", None, SUB_GROUPS),
    ("scope-atomics", "atomic_inc((global int *)out);", r'atomicrmw .*syncscope\("device"\)', None),
    ("scope-atomics", "local int c; out[i] = atomic_inc(&c);", r'atomicrmw .*syncscope\("block"\)', None),
    ("import-variables", "static global int calls; out[i] = calls++;", r"@lw_link", r"@lw\.variable", MODERN),
    ("lower-texture-reads", SAMPLING, r"tld4\.r\.2d", r"call .*@__lw_gather", "--kernel=sample"),
    ("await-earlier-grid", "out[i] = in[i];", r"griddepcontrol\.wait", None),
    ("clean-up", ALIGNED, None, r"\[64 x i32\] undef", "--options=-cl-opt-disable"),
    (
        "avoid-faults",
        "if (index[i]) goto second; first: out[i]++; second: if (out[i] < n) goto first;",
        r"irr\.guard",
        None,
        "--options=-cl-opt-disable",
    ),
]


@pytest.mark.parametrize("row", PASSES, ids=lambda row: row[0])
def test_pass(check_pass, row):
    check_pass(*row, GPU)


@pytest.mark.parametrize(
    ("body", "options"),
    [
        ("atomic_fetch_add((global atomic_float *)out, in[i]);", " -cl-denorms-are-zero"),
        ("atomic_fetch_add((global atomic_float *)out, 1.0f);", ""),
        ("local atomic_float sum; out[i] = atomic_fetch_add(&sum, in[i]);", ""),
    ],
)
def test_atomic_additions_that_need_no_loop(stages, body, options):
    before, after = stages(body, GPU, SUB_GROUPS + options)["keep-atomic-denormals"]
    assert "atomicrmw fadd" in before and "cmpxchg" not in after


def test_every_pass_has_a_row(stages):
    assert set(stages("out[i] = 1;", GPU)) == {row[0] for row in PASSES}
