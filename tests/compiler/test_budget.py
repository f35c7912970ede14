"""The budget of growth, as `lanework build` tells of it. Sizes stand in for times."""

import json
import re

import pytest

TARGETS = pytest.mark.parametrize("isa", ["avx2", "sm_90"])


def call_tree(depth, leaf="*x = *x * k[0] + k[1];", mark=""):
    """Each level calls the one below three times."""
    functions = [f"{mark} void level0(float *x, global const float *k, local float *shared) {{ {leaf} }}"]
    for level in range(1, depth + 1):
        call = f"level{level - 1}(x, k + %d, shared);"
        body = f"{call % 1} if (k[0] > 0) {call % 2} {call % 3}"
        functions.append(f"void level{level}(float *x, global const float *k, local float *shared) {{ {body} }}")
    kernel = f"float x = out[get_global_id(0)]; level{depth}(&x, k, shared); out[get_global_id(0)] = x;"
    return "\n".join(
        [*functions, f"kernel void run(global float *out, global const float *k, local float *shared) {{ {kernel} }}"]
    )


def rounds(count):
    return f"""kernel void run(global uint *out) {{
        uint words[16], sum = get_global_id(0);
        for (int k = 0; k < 16; k++) words[k] = sum * k;
        for (int k = 0; k < {count}; k++) words[k % 16] = sum += rotate(sum, 3u) ^ words[(k + 5) % 16];
        out[get_global_id(0)] = sum;
    }}"""


@pytest.fixture
def build(lanework):
    def run(source, *options, isa="avx2", budget="100"):
        settings = {"LANEWORK_COMPILE_BUDGET": budget, "LANEWORK_COMPILE_RETRY": "off", "LANEWORK_VERIFY_IR": "on"}
        arguments = "build", "-", "--isa", isa, "--group-size", "64", "--options=-cl-std=CL3.0", *options
        return lanework(*arguments, input=source, env=settings).stdout

    return run


@pytest.fixture
def report(build):
    return lambda source, *options, **settings: json.loads(build(source, "--json", *options, **settings))["kernels"][0]


def remarks(kernel, kind):
    return [remark for remark in kernel["remarks"] if remark["kind"] == kind]


@TARGETS
def test_a_small_kernel_is_inlined_whole(report, isa):
    kernel = report(call_tree(3), isa=isa)
    assert not remarks(kernel, "call") and kernel["budget"]["spent"]["inlining"] > 0


LEAVES = {
    "arithmetic": "*x = *x * k[0] + k[1];",
    "barrier": "shared[get_local_id(0)] = *x; barrier(CLK_LOCAL_MEM_FENCE); *x += shared[1];",
    "atomic": "*x += atomic_inc((local int *)shared);",
    "sub-group": "*x = sub_group_reduce_add(*x);",
    "work-group": "*x = work_group_reduce_add(*x);",
}
KEPT_ON_GPU = ["arithmetic", "barrier", "atomic"]


@pytest.mark.parametrize(
    ("isa", "leaf"), [("avx2", leaf) for leaf in LEAVES] + [("sm_90", leaf) for leaf in KEPT_ON_GPU]
)
def test_code_grows_with_the_source_and_not_with_its_expansion(build, isa, leaf):
    trees = (call_tree(depth, LEAVES[leaf]) for depth in (7, 14))
    shallow, deep = (len(build(tree, "--emit", "ir", isa=isa, budget="2")) for tree in trees)
    assert deep < 6 * shallow


@TARGETS
def test_an_atomic_outside_all_loops_is_no_lock(report, isa):
    source = call_tree(12, LEAVES["atomic"]).replace("] = x;", "] = sub_group_broadcast(x, 0);")
    assert report(source, isa=isa, budget="1")["budget"]["spent"]["inlining"] < 1000


def test_barriers_behind_branches_take_room_in_proportion(build):
    def size(count):
        steps = "".join(f"if (k[{step}]) barrier(CLK_GLOBAL_MEM_FENCE); out[{step} * i] += 1;" for step in range(count))
        source = f"kernel void run(global int *out, global const int *k) {{ int i = get_global_id(0); {steps} }}"
        return len(build(source, "--print-after", "split-at-barriers"))

    assert size(80) < 5 * size(20)


@TARGETS
def test_a_long_switch_of_constants_becomes_a_table(report, isa):
    cases = "".join(f"case {case}: value = {case * case % 997}; break;" for case in range(500))
    body = f"int value = 0; switch (out[get_global_id(0)]) {{ {cases} }} *out = value;"
    source = f"kernel void run(global int *out) {{ {body} }}"
    assert report(source, isa=isa)["budget"]["source_instructions"] < 100


@TARGETS
@pytest.mark.parametrize("budget", ["0", "1", "5"])
def test_spending_stays_near_the_limit(report, isa, budget):
    account = report(call_tree(12), isa=isa, budget=budget)["budget"]
    assert sum(account["spent"].values()) <= account["limit"] + account["source_instructions"]


def test_an_unlimited_budget_inlines_everything(report):
    assert remarks(report(call_tree(4), budget="0"), "call")
    assert not remarks(report(call_tree(4), budget="unlimited"), "call")


@TARGETS
def test_noinline_is_honoured(build, report, isa):
    source = call_tree(1, mark="__attribute__((noinline))")
    assert len(re.findall(r"^\s+call", build(source, "--emit", "asm", isa=isa), re.MULTILINE)) >= 3
    [remark] = remarks(report(source, isa=isa), "call")
    assert remark["reason"] == "'level0' stays a function: it is marked noinline" and remark["line"] == 1


def test_a_kept_function_runs_in_lanes_on_private_memory_by_lane(build, report):
    source = call_tree(1, mark="__attribute__((noinline))").replace("float *x", "private float *x")
    version = re.search(r"^define [^\n]*@level0\.x.*?^}", build(source, "--emit", "ir"), re.MULTILINE | re.DOTALL)
    assert "store <8 x float>" in version.group() and "store float" not in version.group()
    assert not remarks(report(source), "gather")


def test_each_pattern_of_arguments_gets_a_version_while_the_budget_lasts(build):
    source = """__attribute__((noinline)) int read(global const int *from, int index) { return from[index]; }
        kernel void run(global int *out, global const int *in, int n) {
            int i = get_global_id(0);
            out[i] = read(in, n) + read(in, i) + read(in, in[i]) + read(in, i + 1) + read(in, n + 1);
        }"""
    ample, none = (build(source, "--emit", "ir", "--width", "8", budget=budget) for budget in ("100", "0"))
    assert len(re.findall(r"^define [^\n]*@read\.x8[.\d]*\((?![^\n]*i8 )", ample, re.MULTILINE)) == 3
    assert len(re.findall(r"^define [^\n]*@read\.x8", none, re.MULTILINE)) == 1


@TARGETS
def test_a_loop_is_unrolled_only_within_the_budget(report, isa):
    short, long = (report(rounds(count), isa=isa) for count in (32, 100000))
    assert not remarks(short, "loop") and short["budget"]["spent"]["unrolling"] > 200
    assert [remark["line"] for remark in remarks(long, "loop")] == [4]


def test_the_report_says_what_used_the_budget(build):
    assert "budget" not in build(call_tree(1))
    assert re.search(
        r"budget: \d+ instructions grew by \d+, of 800 allowed: inlining \d+", build(call_tree(8), budget="2")
    )


def test_quick_code_is_smaller(build):
    assert len(build(call_tree(5), "--emit", "asm", "--quick")) < len(build(call_tree(5), "--emit", "asm")) / 2
