"""SPIR-V in, through clCreateProgramWithIL, and out, through `lanework build`."""

import ctypes
import subprocess

import numpy
import pyopencl as cl
import pytest

MODULE = """
    OpCapability Addresses
    OpCapability Kernel
    OpCapability Int64
    OpCapability ShaderClockKHR
    OpExtension "SPV_KHR_shader_clock"
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %run "run"
    {decorations}
    %void = OpTypeVoid
    %bool = OpTypeBool
    %int = OpTypeInt 32 0
    %pointer = OpTypePointer CrossWorkgroup %int
    %signature = OpTypeFunction %void %pointer
    %zero = OpConstantNull %int
    %one = OpConstant %int 1
    %three = OpConstant %int 3
    {declarations}
    %run = OpFunction %void None %signature
    %out = OpFunctionParameter %pointer
    %entry = OpLabel
    {body}
    OpStore %out %result
    OpReturn
    OpFunctionEnd
"""


def assemble(body, declarations="", decorations=""):
    text = MODULE.format(body=body, declarations=declarations, decorations=decorations)
    command = ["spirv-as", "--target-env", "spv1.4", "-o", "-", "-"]
    return subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout


def run(queue, program, size=1, group=None):
    out = numpy.arange(40, 40 + max(size, 4), dtype=numpy.int32)
    buffer = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=out)
    program.build().run(queue, (size,), group, buffer)
    cl.enqueue_copy(queue, out, buffer)
    return out[:size].tolist()


@pytest.mark.parametrize(
    ("body", "declarations", "expected"),
    [
        ("%far = OpPtrAccessChain %pointer %out %three\n%result = OpPtrDiff %int %out %far", "", -3),
        ("%same = OpPtrEqual %bool %out %out\n%result = OpSelect %int %same %three %zero", "", 3),
        (
            "%far = OpPtrAccessChain %pointer %out %three\nOpCopyMemory %out %far Volatile Aligned 4\n"
            "%result = OpLoad %int %out",
            "",
            43,
        ),
        (
            "%old = OpLoad %int %out\n%a = OpCompositeConstruct %first %one %old\n%b = OpCopyLogical %second %a\n"
            "%result = OpCompositeExtract %int %b 1",
            "%first = OpTypeStruct %int %int\n%second = OpTypeStruct %int %int",
            40,
        ),
        (
            "%old = OpLoad %int %out\n%a = OpCompositeConstruct %int2 %one %old\n"
            "%b = OpCompositeConstruct %int3 %zero %a\n%c = OpVectorShuffle %int2 %a %b 4 0\n"
            "%result = OpCompositeExtract %int %c 0",
            "%int2 = OpTypeVector %int 2\n%int3 = OpTypeVector %int 3",
            40,
        ),
        (
            "%early = OpReadClockKHR %long %one\n%late = OpReadClockKHR %long %one\n"
            "%rises = OpULessThan %bool %early %late\n%result = OpSelect %int %rises %three %zero",
            "%long = OpTypeInt 64 0",
            3,
        ),
    ],
    ids=["difference", "equality", "copy", "logical copy", "shuffle", "clock"],
)
def test_instructions_that_the_translator_lacks(queue, body, declarations, expected):
    assert run(queue, cl.Program(queue.context, assemble(body, declarations))) == [expected]


def test_a_built_in_variable_may_be_read_in_parts(queue):
    module = assemble(
        "%first = OpBitcast %part %size\n%second = OpPtrAccessChain %part %first %one\n%x = OpLoad %long %first\n"
        "%y = OpLoad %long %second\n%sum = OpIAdd %long %x %y\n%result = OpUConvert %int %sum",
        "%long = OpTypeInt 64 0\n%long3 = OpTypeVector %long 3\n%whole = OpTypePointer CrossWorkgroup %long3\n"
        "%part = OpTypePointer CrossWorkgroup %long\n%size = OpVariable %whole CrossWorkgroup",
        "OpDecorate %size BuiltIn GlobalSize",
    )
    assert run(queue, cl.Program(queue.context, module), 20)[0] == 20 + 1


def test_a_pointer_from_a_composite_may_lead_into_a_buffer(queue):
    module = assemble(
        "%variable = OpVariable %to_holder Function\n%cell = OpBitcast %to_long %variable\n"
        "%place = OpBitcast %to_address %out\n%address = OpLoad %long %place Aligned 8\nOpStore %cell %address\n"
        "%whole = OpLoad %holder %variable\n%hidden = OpCompositeExtract %pointer %whole 0\n"
        "%far = OpPtrAccessChain %pointer %out %three\n%before = OpLoad %int %far\nOpStore %hidden %three\n"
        "%after = OpLoad %int %far\n%result = OpISub %int %after %before",
        "%long = OpTypeInt 64 0\n%holder = OpTypeStruct %pointer\n%to_holder = OpTypePointer Function %holder\n"
        "%to_long = OpTypePointer Function %long\n%to_address = OpTypePointer CrossWorkgroup %long",
    )
    shared = cl.SVM(cl.csvm_empty(queue.context, 2, numpy.uint64))
    with shared.map_rw(queue) as out:
        out[:] = out.ctypes.data + 12, 0
    cl.Program(queue.context, module).build().run(queue, (1,), None, shared)
    with shared.map_ro(queue) as out:
        assert out.view(numpy.int32)[0] == 3


def test_specialization_constants(queue):
    module = assemble(
        "%result = OpSelect %int %flag %number %zero",
        "%number = OpSpecConstant %int 5\n%flag = OpSpecConstantTrue %bool",
        "OpDecorate %number SpecId 7\nOpDecorate %flag SpecId 8",
    )

    def specialized(identifier, value, expected_code=0):
        program = cl.Program(queue.context, module)
        function = ctypes.CDLL("libOpenCL.so.1").clSetProgramSpecializationConstant
        assert (
            function(ctypes.c_void_p(program.int_ptr), identifier, ctypes.c_size_t(len(value)), value) == expected_code
        )
        return run(queue, program)

    assert specialized(7, (900).to_bytes(4, "little")) == [900]
    assert specialized(8, b"\0") == [0]
    assert specialized(7, b"\0", cl.status_code.INVALID_VALUE) == [5]
    assert specialized(9, b"\0", cl.status_code.INVALID_SPEC_ID) == [5]


def test_invalid_modules_fail_with_a_log(queue):
    valid = assemble("%result = OpCopyObject %int %three")
    for module in assemble("%result = OpIAdd %int %out %one"), valid[:-8], valid[:-1], valid[:20] + b"\xff" * 40:
        with pytest.raises(cl.RuntimeError, match="error: invalid SPIR-V: "):
            cl.Program(queue.context, module).build()
    assert run(queue, cl.Program(queue.context, valid)) == [3]


def test_a_source_survives_the_round_trip(queue, lanework, tmp_path):
    (tmp_path / "reverse.cl").write_text("""
        typedef struct { int a, b; } pair;
        size_t position(void) { return get_local_id(0); }
        kernel void run(global int *out) {
            local pair pairs[8];
            size_t i = position();
            pairs[i] = (pair){out[i], convert_int_rte(sqrt((float)dot((uchar4)i, (uchar4)(i, 0, 0, 0))))};
            atomic_fetch_add((local atomic_int *)&pairs[i].a, 0);
            barrier(CLK_LOCAL_MEM_FENCE);
            out[i] = pairs[7 - i].a * 10 + pairs[i].b;
        }""")
    lanework(
        "build", tmp_path / "reverse.cl", "--options=-cl-std=CL3.1", "--emit", "spirv", "-o", tmp_path / "reverse.spv"
    )
    module = (tmp_path / "reverse.spv").read_bytes()
    assert run(queue, cl.Program(queue.context, module), 8, (8,)) == [(47 - i) * 10 + i for i in range(8)]
    (tmp_path / "swapped.spv").write_bytes(numpy.frombuffer(module, numpy.uint32).byteswap().tobytes())
    assert "64 bytes of local memory" in lanework("build", tmp_path / "swapped.spv").stdout


@pytest.mark.parametrize("real", ["float", "double"])
@pytest.mark.parametrize("standard", ["CL3.0", "CLC++2021"])
def test_reals_are_compared_and_exchanged(queue, lanework, tmp_path, real, standard):
    (tmp_path / "exchange.cl").write_text(f"""
        kernel void run(global int *out) {{
            local atomic_{real} shared;
            if (get_local_id(0))
                return;
            atomic_init(&shared, 1.5f);
            {real} seen = 0;
            out[0] = atomic_compare_exchange_strong(&shared, &seen, 7);
            out[1] = 2 * seen;
            while (!atomic_compare_exchange_weak_explicit(&shared, &seen, 9, memory_order_acquire,
                                                          memory_order_relaxed))
                continue;
            out[2] = atomic_load(&shared);
            atomic_compare_exchange_strong((global atomic_int *)&out[3], &out[4], 5);
        }}""")
    module = tmp_path / "exchange.spv"
    lanework("build", tmp_path / "exchange.cl", f"--options=-cl-std={standard}", "--emit", "spirv", "-o", module)
    assert run(queue, cl.Program(queue.context, module.read_bytes()), 5, (5,)) == [0, 3, 9, 43, 43]


def test_a_constant_nan_survives(queue, lanework, tmp_path):
    source = "constant float gap = NAN; kernel void run(global int *out) { *out = max(gap, *out + 1.f); }"
    lanework("build", "-", "--emit", "spirv", "-o", tmp_path / "gap.spv", input=source)
    assert run(queue, cl.Program(queue.context, (tmp_path / "gap.spv").read_bytes())) == [41]


@pytest.mark.parametrize("own", ["int", "float"])
def test_an_own_overload_is_never_taken_for_the_built_in(lanework, tmp_path, own):
    source = f"""__attribute__((overloadable)) {own} sqrt({own} x) {{ return x; }}
        kernel void run(global float *out) {{ *out = sqrt(*out) + sqrt(({own})1); }}"""
    result = lanework("build", "-", "--emit", "spirv", "-o", tmp_path / "own.spv", input=source, status=1)
    assert "cannot tell the program's 'sqrt' from the built-in" in result.stderr


def test_a_memory_order_need_not_be_constant(queue, lanework, tmp_path):
    (tmp_path / "order.cl").write_text("""
        int add(global atomic_int *sum, memory_order order, memory_scope scope) {
            return atomic_fetch_add_explicit(sum, 2, order, scope);
        }
        kernel void run(global atomic_int *out) { add(out, memory_order_acq_rel, memory_scope_device); }""")
    path = tmp_path / "order.spv"
    lanework("build", tmp_path / "order.cl", "--options=-cl-std=CL3.0", "--emit", "spirv", "-o", path)
    subprocess.run(["spirv-val", path], check=True)
    assert run(queue, cl.Program(queue.context, path.read_bytes()), 3) == [46, 41, 42]


def test_the_translators_own_linkage_is_forgiven(queue):
    decoration = 'OpDecorate %seven LinkageAttributes "seven" !0x7ffffffe'
    declarations = (
        "%seven_value = OpConstant %int 7\n%gives_int = OpTypeFunction %int\n%seven = OpFunction %int None %gives_int\n"
        "%start = OpLabel\nOpReturnValue %seven_value\nOpFunctionEnd"
    )
    module = assemble("%result = OpFunctionCall %int %seven", declarations, decoration)
    assert run(queue, cl.Program(queue.context, module)) == [7]
