"""What optimizing producers put into SPIR-V."""

import subprocess

import numpy
import pyopencl as cl
import pytest

ITEMS, GROUP = 60, 20

MODULE = """
    OpCapability Addresses
    OpCapability Kernel
    OpCapability Int8
    OpCapability Int16
    OpCapability Int64
    OpCapability ImageBasic
    OpCapability GroupNonUniformShuffle
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %run "run" %ids
    OpDecorate %ids BuiltIn GlobalInvocationId
    %void = OpTypeVoid
    %bool = OpTypeBool
    %char = OpTypeInt 8 0
    %short = OpTypeInt 16 0
    %int = OpTypeInt 32 0
    %long = OpTypeInt 64 0
    %long3 = OpTypeVector %long 3
    %to_ids = OpTypePointer Input %long3
    %to_int = OpTypePointer CrossWorkgroup %int
    %ids = OpVariable %to_ids Input
    %zero = OpConstant %int 0
    %one = OpConstant %int 1
    %group = OpConstant %int 2
    %sub_group = OpConstant %int 3
    %ordered = OpConstant %int 0x210
    {declarations}
    %to_item = OpTypePointer CrossWorkgroup %item
    %signature = OpTypeFunction %void %to_item %to_item {more_types}
    %run = OpFunction %void None %signature
    %out = OpFunctionParameter %to_item
    %in = OpFunctionParameter %to_item
    {more_parameters}
    %entry = OpLabel
    %position = OpLoad %long3 %ids
    %id = OpCompositeExtract %long %position 0
    %number = OpUConvert %int %id
    %low_bit = OpBitwiseAnd %int %number %one
    %is_odd = OpIEqual %bool %low_bit %one
    %source = OpPtrAccessChain %to_item %in %id
    %target = OpPtrAccessChain %to_item %out %id
    ; This leaves no way around lanes.
    %shuffled = OpGroupNonUniformShuffle %int %sub_group %number %zero
    {body}
    OpReturn
    OpFunctionEnd
"""

PADDED = """
    %three = OpConstant %int 3
    %shorts = OpTypeArray %short %three
    %int3 = OpTypeVector %int 3
    %inner = OpTypeStruct %int3 %char
    %item = OpTypeStruct %char %int %shorts %inner
"""
INNER = numpy.dtype({"names": ["vector", "tag"], "formats": ["3i4", "i1"], "offsets": [0, 16], "itemsize": 32})
ITEM = numpy.dtype([("small", "i1"), ("whole", "i4"), ("shorts", "3i2"), ("gap", "i2"), ("inner", INNER)], align=True)


def run(queue, items, declarations, body, options="", images=()):
    text = MODULE.format(
        declarations=declarations,
        body=body,
        more_types=" %image" * len(images),
        more_parameters="\n".join(f"%image{i} = OpFunctionParameter %image" for i in range(len(images))),
    )
    command = ["spirv-as", "--target-env", "spv1.4", "-o", "-", "-"]
    module = subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout
    out = numpy.ones_like(items)
    buffers = [cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=array) for array in (out, items)]
    cl.Program(queue.context, module).build(options).run(queue, (ITEMS,), (GROUP,), *buffers, *images)
    cl.enqueue_copy(queue, out, buffers[0])
    return out


def random_items(dtype):
    return numpy.frombuffer(numpy.random.default_rng(1).bytes(ITEMS * dtype.itemsize), dtype)


@pytest.mark.parametrize("options", ["", "-cl-opt-disable"])
@pytest.mark.parametrize("access", ["", "Volatile"])
def test_padded_structs_move_whole(queue, options, access):
    body = f"""
        %own = OpLoad %item %source {access}
        %first = OpLoad %item %in
        %chosen = OpSelect %item %is_odd %own %first
        %part = OpCompositeExtract %inner %own 3
        OpBranchConditional %is_odd %change %join
        %change = OpLabel
        %narrow = OpUConvert %short %shuffled
        %changed = OpCompositeInsert %item %narrow %chosen 2 1
        OpBranch %join
        %join = OpLabel
        %joined = OpPhi %item %changed %change %chosen %entry
        OpControlBarrier %group %group %ordered
        OpControlBarrier %sub_group %sub_group %ordered
        %result = OpCompositeInsert %item %part %joined 3
        OpStore %target %result {access}
    """
    items = random_items(ITEM)
    out = run(queue, items, PADDED, body, options)
    odd = numpy.arange(ITEMS) % 2 == 1
    expected = items[numpy.where(odd, numpy.arange(ITEMS), 0)]
    assert (out["inner"] == items["inner"]).all()
    assert (out["small"] == expected["small"]).all()
    assert (out["whole"] == expected["whole"]).all()
    assert (out["shorts"][:, ::2] == expected["shorts"][:, ::2]).all()
    assert (out["shorts"][~odd, 1] == items["shorts"][0, 1]).all()
    assert out["shorts"][[1, 21, 41], 1].tolist() == [0, 20, 40]


def test_long_arrays_are_copied_and_cleared(queue):
    declarations = """
        %length = OpConstant %int 2000
        %item = OpTypeArray %int %length
        %nothing = OpConstantNull %item
    """
    body = """
        OpControlBarrier %sub_group %sub_group %ordered
        OpBranchConditional %is_odd %copy %clear
        %copy = OpLabel
        OpCopyMemory %target %source
        OpReturn
        %clear = OpLabel
        OpStore %target %nothing
    """
    items = random_items(numpy.dtype("2000i4"))
    assert (run(queue, items, declarations, body) == items * (numpy.arange(ITEMS) % 2)[:, None]).all()


def test_blocks_and_variables_may_stand_too_late(queue):
    body = """
        %wide = OpUConvert %long %low_bit
        OpSwitch %wide %middle 0x100000000 %middle 1 %early
        %last = OpLabel
        %result = OpLoad %item %variable
        OpStore %target %result
        OpReturn
        %early = OpLabel
        OpBranch %middle
        %middle = OpLabel
        %variable = OpVariable %to_variable Function
        %value = OpLoad %item %source
        OpStore %variable %value
        OpBranch %last
        %unreached = OpLabel
    """
    items = random_items(numpy.dtype("2i4"))
    declarations = "%item = OpTypeVector %int 2\n%to_variable = OpTypePointer Function %item"
    assert (run(queue, items, declarations, body) == items).all()


@pytest.mark.parametrize(
    "choice",
    [
        "%chosen = OpSelect %image %is_odd %image1 %image0",
        "OpBranchConditional %is_odd %other %join\n%other = OpLabel\nOpBranch %join\n%join = OpLabel\n"
        "%chosen = OpPhi %image %image1 %other %image0 %entry",
    ],
    ids=["select", "phi"],
)
def test_work_items_may_choose_between_images(queue, choice):
    texels = [numpy.arange(4 * ITEMS).astype(numpy.uint8), numpy.arange(4 * ITEMS).astype(numpy.uint16) + 1000]
    flags = cl.mem_flags.READ_ONLY | cl.mem_flags.COPY_HOST_PTR
    images = [
        cl.Image(queue.context, flags, cl.ImageFormat(cl.channel_order.RGBA, kind), (ITEMS, 1), hostbuf=data)
        for kind, data in zip((cl.channel_type.UNSIGNED_INT8, cl.channel_type.UNSIGNED_INT16), texels, strict=True)
    ]
    declarations = (
        "%item = OpTypeVector %int 4\n%int2 = OpTypeVector %int 2\n"
        "%image = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly"
    )
    body = f"""
        {choice}
        %at = OpCompositeConstruct %int2 %number %zero
        %texel = OpImageRead %item %chosen %at
        OpStore %target %texel
    """
    out = run(queue, numpy.zeros((ITEMS, 4), numpy.int32), declarations, body, images=images)
    assert (out.ravel() == numpy.where(numpy.arange(4 * ITEMS) // 4 % 2, texels[1], texels[0])).all()


@pytest.mark.parametrize("options", ["-O0 -g", "-O2 -g", "-O2 -gline-tables-only"])
def test_modules_with_debugging_information(queue, options):
    source = b"""
        void negate(int *x) { *x = -*x; }
        kernel void run(global int *values) {
            event_t unused;
            negate(&values[get_global_id(0)]);
        }
    """
    clang = f"clang-15 --target=spir64 -cl-std=CL2.0 {options} -c -emit-llvm -Xclang -no-opaque-pointers -o - -xcl -"
    bitcode = subprocess.run(clang.split(), input=source, capture_output=True, check=True).stdout
    module = subprocess.run(["llvm-spirv-15", "-o", "-", "-"], input=bitcode, capture_output=True, check=True).stdout
    values = numpy.arange(ITEMS, dtype=numpy.int32)
    buffer = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
    cl.Program(queue.context, module).build().run(queue, (ITEMS,), (GROUP,), buffer)
    cl.enqueue_copy(queue, values, buffer)
    assert (values == -numpy.arange(ITEMS)).all()
