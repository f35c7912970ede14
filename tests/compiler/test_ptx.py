"""PTX without a GPU: every test kernel compiles, and assembles where NVIDIA's ptxas is installed."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy
import pyopencl
import pytest

ROOT = Path(__file__).resolve().parents[2]
PTXAS = shutil.which("ptxas") or shutil.which("ptxas", path="/usr/local/cuda/bin")
NVDISASM = shutil.which("nvdisasm") or shutil.which("nvdisasm", path="/usr/local/cuda/bin")


class FirstBuild(Exception):
    """Carries the arguments of a test's first call of `build`."""


def first_build_of(path):
    """Runs a file's test up to its first build or launch, and gives the options and the added source."""

    def build(options="", more_source=""):
        raise FirstBuild(options, more_source)

    script = path.read_text().partition("/* test\n")[2].partition("*/")[0]
    if not re.search(r"\bbuild\(", script):
        return "", ""
    names = {name: getattr(numpy, name) for name in re.findall(r"\w+", script) if name in numpy.__all__}
    names = {name: value for name, value in names.items() if name not in __builtins__}
    names.update(build=build, random=lambda dtype, shape, *_: numpy.ones(shape, dtype), cl=pyopencl)
    names.update(run=lambda *_, **__: build(), local=lambda size: size)
    names.update(queue=SimpleNamespace(device=SimpleNamespace(max_work_group_size=1024, type=pyopencl.device_type.GPU)))
    with pytest.raises(FirstBuild) as caught:
        exec(script, names)
    return caught.value.args


@pytest.fixture
def ptx_of(lanework, tmp_path):
    def compile_and_assemble(source, *arguments, status=0):
        (tmp_path / "kernel.cl").write_bytes(source if isinstance(source, bytes) else source.encode())
        arguments = ("build", tmp_path / "kernel.cl", "--emit", "ptx", "--json", *arguments)
        report = json.loads(lanework(*arguments, status=status, env={"LANEWORK_VERIFY_IR": "on"}).stdout)
        modules = re.split(r"(?=^\.version)", report["emitted"] or "", flags=re.MULTILINE)[1:]
        assert status or len(modules) == len(report["kernels"]) > 0
        for module in modules:
            assert ".extern .func" not in module
            before_wait, wait, _ = module.partition(".entry")[2].partition("griddepcontrol.wait")
            assert wait or ".target sm_90" not in module
            # Only the program's own tables, which no other grid can write, may be read as constants without a gate.
            if wait and "ld.global.nc" in module and not re.search(r"\.global .*__unnamed", module):
                assert re.search(r"wait;\s*ld\.global\.u32 [^\[]*\[[^\[]*bra", module)
            assert not (wait and re.search(r"\b(ld(?!\.param)|st|atom|red|call)[. ]", before_wait))
            if PTXAS:
                (tmp_path / "kernel.ptx").write_text(module)
                subprocess.run([PTXAS, "-O0", "-arch=sm_90", "kernel.ptx"], cwd=tmp_path, check=True)
        return report["emitted"] or report["log"]

    return compile_and_assemble


KERNELS = [path for path in sorted(ROOT.glob("tests/**/*.cl")) if b"/* test\n" in path.read_bytes()]
KERNELS = [path for path in KERNELS if b"only_on_cpu()" not in path.read_bytes()]
KERNELS += sorted(ROOT.glob("bench/kernels/**/*.cl"))


@pytest.mark.parametrize("path", KERNELS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_every_kernel_compiles(ptx_of, path):
    options, more_source = first_build_of(path)
    assert ".visible .entry" in ptx_of(path.read_text() + more_source, "--options", options, "-I", path.parent)


def test_pairs_of_halves_share_an_instruction(ptx_of):
    source = """#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void run(global half8 *x) { x[0] = fmax(fma(x[1], x[2], x[3]), x[4]); }"""
    ptx = ptx_of(source)
    assert ptx.count("fma.rn.f16x2") == ptx.count("max.f16x2") == 4


def test_the_examples_loop_only_loads_tiles_and_multiplies_them(ptx_of, source_dir):
    ptx = ptx_of((source_dir / "examples/tensor_cores/gemm.cl").read_text())
    products = ptx[ptx.index("ldmatrix") : ptx.rindex("mma.sync")]
    assert "shfl" not in products and "ld.shared" not in ptx and "activemask" not in ptx
    sums = 2 * 8 * 8
    assert ptx.count("shfl") == sums and ptx.count("ldmatrix") == 2 * (2 * 2 + 8)


def test_a_sub_group_reduces_integers_with_one_instruction(ptx_of):
    source = "kernel void run(global uint *x) { x[0] = sub_group_reduce_min(x[get_global_id(0)]); }"
    assert "redux.sync.min.u32" in ptx_of(source, "--options=-cl-std=CL3.0")


@pytest.mark.parametrize(
    ("kernel", "instruction", "count"),
    [("narrow_indexes", "ld.global", 2), ("subtract_from_high_half", "mul.hi", 0), ("least_denormals", "popc", 4)],
)
def test_known_faults_are_avoided(ptx_of, kernel, instruction, count):
    source = (ROOT / "tests/compiler/gpu_faults.cl").read_text()
    assert ptx_of(source, "--kernel", kernel, "--group-size", "32").count(instruction) == count


def test_a_buffer_may_be_null(ptx_of):
    assert "setp.ne" in ptx_of("kernel void run(global float *maybe, global long *out) { *out = maybe != 0; }")


def test_no_local_memory_is_taken_for_null(ptx_of):
    given = ptx_of("kernel void run(global int *out, local int *scratch) { *out = scratch ? 77 : 0; }")
    assert "77" in given and "setp" not in given
    chosen = ptx_of((ROOT / "tests/compiler/null_local.cl").read_text(), "--options=-cl-std=CL2.0")
    assert re.search(r"st\.shared\S+\s+\[lw_dynamic_shared_memory\+16\], 7;", chosen)


def test_spirv_compiles(lanework, ptx_of, tmp_path):
    lanework("build", ROOT / "bench/kernels/yardstick/reduce.cl", "--emit", "spirv", "-o", tmp_path / "reduce.spv")
    assert "bar.sync" in ptx_of((tmp_path / "reduce.spv").read_bytes())


def test_inline_ptx(ptx_of):
    source = """kernel void run(global float *x, global ulong *y) {
        uint lane;
        asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
        asm("{ .reg .f32 t; tanh.approx.f32 t, %1; add.f32 %0, %0, t; }" : "+f" (x[lane]) : "f"(x[40]));
        asm("add.u64 %0, %1, %2;" : "=l"(y[0]) : "l"(y[1]), "n"(3));
    }"""
    assert re.search(r"add\.u64 %rd\d+, %rd\d+, 3;", ptx_of(source))


def test_inline_ptx_keeps_its_own_registers(ptx_of):
    source = r"""kernel void run(global uint *x, global ulong *y) {
        uint factor = x[0] + 1;
        asm volatile(".reg .u32 %%rdx;\n\tmul.hi.u32 %%rdx, %0, %0;\n\tst.global.b32 [%1], %%rdx;"
                     :: "r"(factor), "l"(x));
        asm(".reg .u32 high;\n\tmul.hi.u32 high, %1, 7;\n\tmov.u32 %0, high;" : "=r"(x[1]) : "r"(factor));
        y[0] = factor;
    }"""
    ptx = ptx_of(source)
    assert re.search(r"mul\.hi\.u32 high, %r\d+, 7;", ptx) and ptx.count("%rdx") == 3


def test_stores_through_generic_pointers_stay(ptx_of):
    source = """void put(int *where) { *where = 77; }
    kernel void run(global int *out, local int *shared, constant int *which) { put(*which ? (int *)out : shared); }"""
    ptx = ptx_of(source, "--options=-cl-std=CL2.0", "--isa", "sm_89")
    assert re.search(r"st\S*\s+\[%rd\d+\], 77;", ptx) and "ld.global.nc" in ptx


def test_large_local_variables_become_dynamic(ptx_of):
    source = """kernel void run(global float *x) {
        local float tile[SIZE];
        tile[get_local_id(0)] = x[0];
        barrier(CLK_LOCAL_MEM_FENCE);
        x[1] = tile[(int)x[2]];
    }"""
    assert ".extern .shared" not in ptx_of(source, "-DSIZE=1000")
    assert ".extern .shared" in ptx_of(source, "-DSIZE=20000")


def test_options_choose_the_arithmetic_and_the_registers(ptx_of):
    source = "kernel void run(global float *x) { x[0] = sqrt(x[1]) / x[2] + native_sin(x[3]); }"
    assert all(word in ptx_of(source) for word in ["sqrt.approx.f32", "div.full.f32", "sin.approx"])
    exact = ptx_of(source, "--options=-cl-fp32-correctly-rounded-divide-sqrt -cl-nv-maxrregcount=40")
    assert all(word in exact for word in ["sqrt.rn.f32", "div.rn.f32", ".maxnreg 40"])
    assert "div.full.ftz.f32" in ptx_of(source, "--options=-cl-denorms-are-zero")


def test_a_long_switch_gets_short_tables_of_jumps(ptx_of):
    cases = "".join(f"case {i}: p[1] = p[{i + 2}] * {i + 3} ^ p[1] >> {i % 31 + 1}; break;" for i in range(400))
    ptx = ptx_of(f"kernel void k(global uint *p) {{ switch (p[0]) {{ {cases} }} }}")
    tables = re.findall(r"\.branchtargets([^;]*);", ptx)
    assert 100 < max(table.count("$") for table in tables) <= 128


def test_any_name_makes_an_entry(ptx_of):
    assert ".entry _Z2grv(" in ptx_of("kernel void größe(global int *x) { *x = 1; }")
    assert ".entry _Z0v(" in ptx_of("kernel void über(global int *x) { *x = 1; }")


@pytest.mark.parametrize("sm", [50, 61, 70])
def test_every_card_has_ordered_loads_and_stores(ptx_of, sm):
    source = "kernel void k(global atomic_int *a) { atomic_store(a + 1, atomic_load(a)); }"
    ptx = ptx_of(source, "--options=-cl-std=CL3.0", "--isa", f"sm_{sm}")
    ordered = r"(?s)membar.*ld\.volatile.*membar.*st\.volatile" if sm < 70 else r"(?s)ld\.acquire.*st\.release"
    assert re.search(ordered, ptx)


def test_members_cost_nothing_where_the_whole_sub_group_goes_alike(ptx_of):
    source = """kernel void k(global float *x, int n) {
        if (get_global_id(0) >= n) return;
        for (int row = get_sub_group_id(); row < n; row += get_num_sub_groups())
            x[row] = sub_group_shuffle_xor(x[row + get_global_id(0)], 1);
        sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
    }"""
    ptx = ptx_of(source, "--options=-cl-std=CL3.0", "--group-size", "16,16")
    assert "activemask" not in ptx and "vote" not in ptx and re.search(r"shfl.*, -1;", ptx)


def test_only_loads_that_can_pass_a_store_are_constant_and_gated(ptx_of):
    source = "kernel void k(global float *o, global const float *a, int n) { for (int k = 0; k < n; k++) BODY; }"
    assert "ld.global.nc" in ptx_of(source, "-DBODY=o[k] = 2 * a[k]")
    assert "lw_gate" not in ptx_of(source, "-DBODY=*o += a[k]")


LOADS_FIRST = [
    "o[i] = a[i] * a[0] + 1.0f / n[0] + exp(t);",
    "o[i] = t > 0 ? a[i] : n[0];",
    "for (int k = 0; k < n[0]; k++) o[k] += a[i];",
    "o[i] = c[0] * exp(t);",
    "o[i] = a[i] * exp(t); o[i + n[0]] = c[0] / n[1];",
    "o[i] = t; barrier(CLK_GLOBAL_MEM_FENCE); o[i ^ 1] += a[i] * a[0] + 1.0f / n[0] + exp(t);",
]


@pytest.fixture
def machine_code(tmp_path):
    """Of the kernel that ptx_of compiled last."""

    def disassemble(sm=90):
        if not (PTXAS and NVDISASM):
            pytest.skip("needs NVIDIA's ptxas and nvdisasm")
        subprocess.run([PTXAS, f"-arch=sm_{sm}", "kernel.ptx", "-o", "kernel.cubin"], cwd=tmp_path, check=True)
        return subprocess.check_output([NVDISASM, "-ndf", "-c", "kernel.cubin"], cwd=tmp_path, text=True)

    return disassemble


def test_a_comparison_of_reals_does_not_negate_an_integer(ptx_of, machine_code):
    ptx = ptx_of((ROOT / "tests/compiler/gpu_faults.cl").read_text(), "--kernel", "negated_bits", "--group-size", "32")
    assert "add.rn.f32" in ptx and "add.rn.f64" in ptx
    comparisons = re.findall(r"[FD]SETP.*", machine_code())
    assert comparisons and not [line for line in comparisons if re.search(r"[-|]U?R\d", line)]


@pytest.mark.parametrize("size", [8, 32])
def test_a_lock_is_released_before_its_holder_waits_for_the_warp(ptx_of, machine_code, size):
    source = (ROOT / "tests/compiler/cpu/locks_in_sub_groups.cl").read_text()
    ptx = ptx_of(source, "--kernel", "testing_first", f"-DSIZE={size}", "--options=-cl-std=CL3.0", "--group-size", "64")
    assert re.search(r"bar\.warp\.sync[^$]*vote\.sync", ptx)
    assert re.split("WARPSYNC|VOTE", machine_code())[0].count("STG.E.STRONG") == 2


@pytest.mark.parametrize("sm", [90, 100])
@pytest.mark.parametrize("body", LOADS_FIRST)
def test_the_machine_code_waits_for_the_earlier_grid_before_it_loads(ptx_of, machine_code, body, sm):
    parameters = "global float *o, global const float *a, global const int *n, constant float *c, float t"
    ptx_of(f"kernel void k({parameters}) {{ int i = get_global_id(0); {body} }}", "--group-size", "64")
    before, wait, after = machine_code(sm).partition("ACQBULK")
    assert wait and "LDG" not in before and "LDG" in after


@pytest.mark.parametrize("options", ["", "-cl-opt-disable"])
def test_only_a_kernel_that_names_a_program_variable_is_linked_to_them(ptx_of, options):
    source = "global int calls; kernel void counts() { calls++; } kernel void stores(global int *out) { *out = 1; }"
    for kernel in "counts", "stores":
        ptx = ptx_of(source, "--kernel", kernel, f"--options=-cl-std=CL2.0 {options}")
        assert (".entry lw_link" in ptx) == (kernel == "counts")


@pytest.mark.parametrize("image", ["image2d_t", "image2d_array_t", "image3d_t"])
@pytest.mark.parametrize(("options", "instruction"), [("", "tld4"), ("-cl-fast-relaxed-math", "tex")])
def test_the_hardware_filters_only_under_relaxed_math(ptx_of, image, options, instruction):
    at = "float2" if image == "image2d_t" else "float4"
    source = f"""kernel void run(global {at} *at, global float4 *out, read_only {image} in) {{
        *out = read_imagef(in, CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP, *at);
    }}"""
    assert set(re.findall(r"\b(tex|tld4)\.", ptx_of(source, f"--options={options}"))) == {instruction}


def test_a_watched_buffer_is_not_cached(ptx_of):
    source = """kernel void run(global atomic_int *flag, global const int *in, global int *out) {
        *out = atomic_load_explicit(flag, memory_order_relaxed) + *in;
    }"""
    ptx = ptx_of(source, "--options=-cl-std=CL3.0", "--isa", "sm_89")
    assert "ld.relaxed.gpu.global" in ptx and ptx.count("ld.global.nc") == 1


def test_texels_are_moved_whole(ptx_of):
    source = """kernel void run(read_only image1d_t in, write_only image1d_t out) {
        write_imagef(out, 0, read_imagef(in, 0));
    }"""
    ptx = ptx_of(source)
    assert re.search(r"ld\.global\.(v4\.b32|v2\.b64)", ptx) and re.search(r"st\.global\.(v4\.b32|v2\.b64)", ptx)


def test_a_fence_reaches_only_as_far_as_its_memory(ptx_of):
    source = "kernel void run(global int *x) { x[0] = 1; mem_fence(WHERE); x[1] = 2; }"
    assert "fence.sc.cta" in ptx_of(source, "-DWHERE=CLK_LOCAL_MEM_FENCE")
    assert "fence.acq_rel.gpu" in ptx_of(source, "-DWHERE=CLK_GLOBAL_MEM_FENCE")


def test_no_more_alignment_is_assumed_than_shared_memory_has(ptx_of):
    source = """kernel void k(global int *out) {
        local int shared[64] __attribute__((aligned(4096)));
        shared[get_local_id(0)] = out[0];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[1] = shared[out[2]];
    }"""
    assert re.search(r"\.shared \.align 128 \S+ \S+\[4224\]", ptx_of(source))


def test_a_move_parts_a_real_from_a_store_of_its_low_bits(ptx_of):
    ptx = ptx_of("kernel void k(global int *out, double x) { *out = as_long(x + 0x1.8p52); }")
    assert re.search(r"mov.b64\s+(%rd\d+), \1;\s+st.global.b32\s+\S+, \1;", ptx)


def test_a_loop_with_two_ways_in_gets_one_header(lanework):
    source = """kernel void k(global volatile int *x) {
        if (x[get_global_id(0)]) goto second;
        first: x[1] = 1;
        second: if (x[2]) goto first;
    }"""
    assert "irr.guard" in lanework("build", "-", "--isa", "sm_90", "--emit", "ir", input=source).stdout


def test_addresses_are_neither_merged_nor_folded_wrongly(ptx_of):
    source = (ROOT / "tests/compiler/gpu_faults.cl").read_text()
    assert len(re.findall(r"ld\.global\S*8\s", ptx_of(source, "--kernel", "two_sizes"))) == 2
    assert "+912]" not in ptx_of(source, "--kernel", "wrapping_char")


@pytest.mark.parametrize(
    "line", ["@p st.global.b32 [a], b;", "st.global.b32 [a],\\nb;", ".reg .f32 \\t%%f<3>;", " mul.hi.u32 %%r1, a, b;"]
)
def test_text_of_an_unexpected_form_is_an_error(ptx_of, line):
    source = f'kernel void k() {{ asm volatile("// end inline asm\\n\\t{line}"); }}'
    assert "PTX of an unexpected form" in ptx_of(source, status=1)
