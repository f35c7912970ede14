"""All of core SPIR-V builds and gives the right results. LW_TEST_DEVICE=gpu runs it there."""

import re

import numpy
import pyopencl as cl
import pytest
from spirv_cases import CASES, GROUPS, SEVEN
from spirv_text import assemble, result_type


def kernel_of(queue, module, name="run"):
    return cl.Kernel(cl.Program(queue.context, module).build(), name)


def run(queue, kernel, *arguments, size=(1,), group=None):
    out = numpy.zeros(1024, numpy.uint32)
    buffer = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=out)
    kernel(queue, size, group, buffer, *arguments)
    cl.enqueue_copy(queue, out, buffer)
    return out


def numbers_of(kind):
    scalar = kind.partition("x")[0]
    return numpy.dtype(f"{scalar[0]}{int(scalar[1:]) // 8}")


@pytest.mark.parametrize("name", CASES)
def test_result(queue, name):
    expected, parts = CASES[name]
    expected = numpy.atleast_1d(expected).astype(numbers_of(result_type(parts[0])))
    size = (4,) if name in GROUPS else (1,)
    out = run(queue, kernel_of(queue, assemble(*parts)), size=size, group=size)
    assert out.view(expected.dtype)[: expected.size].tolist() == expected.tolist()


@pytest.fixture
def emitted(lanework, tmp_path):
    def emit(module, what, *options):
        (tmp_path / "module.spv").write_bytes(module)
        arguments = "build", tmp_path / "module.spv", "--emit", what, *options
        return lanework(*arguments, env={"LANEWORK_VERIFY_IR": "on"}).stdout

    return emit


@pytest.mark.parametrize("name", CASES)
def test_it_needs_nothing_that_a_gpu_lacks(emitted, name):
    ptx = emitted(assemble(*CASES[name][1]), "ptx")
    assert ".visible .entry" in ptx and ".extern .func" not in ptx and "alloca" not in ptx


@pytest.mark.parametrize(
    ("options", "instruction"), [("", "div.full"), ("-cl-fp32-correctly-rounded-divide-sqrt", "div.rn")]
)
def test_a_gpu_divides_as_it_does_in_opencl_c(emitted, options, instruction):
    module = assemble("%result = OpFDiv %f32 %some_f32_1 %some_f32_3")
    assert re.findall(r"div\.\w+", emitted(module, "ptx", f"--options={options}")) == [instruction]


@pytest.mark.parametrize(
    ("operands", "target", "source"),
    [("None Aligned 16", 4, 16), ("Aligned 1 None", 1, 4), ("Aligned 2 Aligned 8", 2, 8), ("Aligned 8", 8, 8)],
)
def test_each_side_of_a_copy_has_its_own_alignment(emitted, operands, target, source):
    sides = "%from = OpPtrAccessChain %global_u32 %out %u32_8;"
    code = emitted(assemble(f"{sides} OpCopyMemory %out %from {operands}"), "portable-ir")
    assert re.search(rf"store i32 .*, align {target}\b", code) and re.search(rf"load i32.*, align {source}\b", code)
    code = emitted(assemble(f"{sides} OpCopyMemorySized %out %from %u64_16 {operands}"), "portable-ir")
    promised = re.findall(r"align (\d+)", re.search("call void @llvm.memcpy.*", code)[0])
    assert all(int(alignment) <= min(target, source) for alignment in promised)


@pytest.mark.parametrize(
    "head",
    [
        "OpDecorate %out Volatile",
        "OpMemberDecorate %record 1 Volatile",
        "OpDecorate %group Volatile; %group = OpDecorationGroup; OpGroupMemberDecorate %group %record 1",
    ],
)
def test_what_is_decorated_as_volatile_is_accessed_so(emitted, head):
    body = """%whole = OpBitcast %global_record %out; %part = OpAccessChain %global_u32 %whole %u32_1
        %value = OpLoad %u32 %part; OpStore %part %value Aligned 4"""
    code = emitted(assemble(body, "%record = OpTypeStruct %u32 %u32", head), "portable-ir")
    assert "load volatile" in code and "store volatile" in code


@pytest.mark.parametrize(
    ("head", "names"),
    [
        ('OpEntryPoint Kernel %run "other"', {"run", "other"}),
        ('OpName %run "inner"; OpName %out "run"', {"run"}),
    ],
)
def test_entry_points_alone_name_kernels(queue, head, names):
    body = "%result = OpIAdd %u32 %given %u32_4"
    program = cl.Program(
        queue.context, assemble(body, head=head, parameters="%given = OpFunctionParameter %u32")
    ).build()
    assert set(program.kernel_names.split(";")) == names
    assert all(run(queue, cl.Kernel(program, name), numpy.uint32(3))[0] == 7 for name in names)


def test_a_group_size_may_be_computed(queue):
    declarations = "%base = OpSpecConstant %u32 3; %twice = OpSpecConstantOp %u32 IAdd %base %base"
    kernel = kernel_of(queue, assemble(SEVEN, declarations, "OpExecutionModeId %run LocalSizeId %twice %base %u32_1"))
    assert kernel.get_work_group_info(cl.kernel_work_group_info.COMPILE_WORK_GROUP_SIZE, queue.device) == [6, 3, 1]


@pytest.mark.parametrize("is_reloaded", [False, True])
@pytest.mark.parametrize("mode", ["Mode %run SubgroupsPerWorkgroup 3", "ModeId %run SubgroupsPerWorkgroupId %u32_3"])
def test_a_required_number_of_sub_groups(queue, mode, is_reloaded):
    head = f"OpExecution{mode}; OpDecorate %count BuiltIn NumSubgroups"
    module = assemble("%result = OpLoad %u32 %count", "%count = OpVariable %input_u32 Input", head)
    program = cl.Program(queue.context, module).build()
    if is_reloaded:
        program = cl.Program(queue.context, [queue.device], program.binaries).build()
    kernel, info = cl.Kernel(program, "run"), cl.kernel_sub_group_info
    width = kernel.get_sub_group_info(queue.device, info.MAX_SUB_GROUP_SIZE_FOR_NDRANGE, (96,))
    assert kernel.get_sub_group_info(queue.device, info.COMPILE_NUM_SUB_GROUPS) == 3
    assert kernel.get_sub_group_info(queue.device, info.MAX_NUM_SUB_GROUPS) == 3
    assert kernel.get_sub_group_info(queue.device, info.LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 3)[0] == 3 * width
    assert kernel.get_sub_group_info(queue.device, info.LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 2)[0] == 0
    for size, group in ((6 * width,), None), ((width, 6), None), ((width, 3),) * 2, ((2 * width + 1,),) * 2:
        assert run(queue, kernel, size=size, group=group)[0] == 3
    for items in 2 * width, 3 * width + 1:
        with pytest.raises(cl.LogicError, match="INVALID_WORK_GROUP_SIZE"):
            run(queue, kernel, size=(items,), group=(items,))


def test_a_scope_may_be_chosen_at_run_time(queue):
    body = """OpBranch %loop; %loop = OpLabel; %sum = OpPhi %u32 %u32_0 %entry %result %loop
        OpControlBarrier %scope %scope %u32_0x110; %count = OpGroupIAdd %u32 %scope Reduce %u32_1
        %first = OpGroupNonUniformBroadcastFirst %u32 %some_u32_3 %count; %result = OpIAdd %u32 %sum %first
        %again = OpIEqual %bool %sum %u32_0; OpLoopMerge %end %loop DontUnroll; OpBranchConditional %again %loop %end
        %end = OpLabel"""
    kernel = kernel_of(queue, assemble(body, parameters="%scope = OpFunctionParameter %u32"))
    width = kernel.get_sub_group_info(queue.device, cl.kernel_sub_group_info.MAX_SUB_GROUP_SIZE_FOR_NDRANGE, (64,))
    work_group, sub_group = numpy.uint32(2), numpy.uint32(3)
    assert run(queue, kernel, work_group, size=(64,), group=(64,))[0] == 2 * 64
    assert run(queue, kernel, sub_group, size=(64,), group=(64,))[0] == 2 * width


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("%image = OpImage %picture %sampled; %result = OpImageQuerySizeLod %u32x2 %image %u32_0", [2, 1]),
        ("%result = OpImageQueryLevels %u32 %given", [1]),
        ("%result = OpImageRead %u32x4 %given %u32x2_1_0 ZeroExtend", [200, 5, 6, 7]),
        (
            """%image = OpImage %picture %sampled; %first = OpImageRead %u32x4 %image %u32x2_0
            %copy = OpCopyObject %both %sampled
            %second = OpImageSampleExplicitLod %u32x4 %copy %f32x2_1p5_0 Lod|ZeroExtend %f32_0
            %result = OpIAdd %u32x4 %first %second""",
            [200, 6, 8, 10],
        ),
    ],
)
def test_images(queue, body, expected):
    declarations = """%picture = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly; %sampler = OpTypeSampler
        %both = OpTypeSampledImage %picture; %nearest = OpConstantSampler %sampler ClampToEdge 0 Nearest"""
    body = "%sampled = OpSampledImage %both %given %nearest;" + body
    module = assemble(body, declarations, parameters="%given = OpFunctionParameter %picture")
    image_format = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNSIGNED_INT8)
    texels = numpy.array([0, 1, 2, 3, 200, 5, 6, 7], numpy.uint8)
    image = cl.Image(queue.context, cl.mem_flags.COPY_HOST_PTR, image_format, (2, 1), hostbuf=texels)
    assert run(queue, kernel_of(queue, module), image)[: len(expected)].tolist() == expected


def test_an_initializer_runs_first(queue):
    module = assemble(
        "%result = OpLoad %u32 %state",
        "%state = OpVariable %global_u32 CrossWorkgroup %u32_1; %plain = OpTypeFunction %void",
        'OpEntryPoint Kernel %first "first" %state; OpExecutionMode %first Initializer',
        "%first = OpFunction %void None %plain; %start = OpLabel; OpStore %state %u32_7; OpReturn; OpFunctionEnd",
    )
    assert run(queue, kernel_of(queue, module))[0] == 7
