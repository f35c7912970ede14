"""Core SPIR-V that compilers of OpenCL C never write, each with its result. spirv_text.py explains the names."""

from math import inf


def case(expected, body, declarations="", head="", functions=""):
    return expected, (body, declarations, head, functions)


def extended(operation, kind, first, second, expected):
    """`expected` has the low halves, then the high ones."""
    body = f"%both = Op{operation} %pair %some_{kind}_{first} %some_{kind}_{second}"
    body += f"; %low = OpCompositeExtract %{kind} %both 0; %high = OpCompositeExtract %{kind} %both 1"
    body += f"; %result = OpCompositeConstruct %{kind.partition('x')[0]}x{len(expected)} %low %high"
    return case(expected, body, f"%pair = OpTypeStruct %{kind} %{kind}")


def size_of(kind, expected, declarations="", head="", result="u32"):
    body = f"%pointer = OpBitcast %global_{kind} %out; %result = OpSizeOf %{result} %pointer"
    return case(expected, body, declarations, head)


def semantics_of(pointer, declarations=""):
    return (
        f"%any = OpPtrCastToGeneric %generic_u32 {pointer}; %result = OpGenericPtrMemSemantics %u32 %any",
        declarations,
    )


def array_of_length(length, expected, declarations=""):
    declarations += f"; %length = OpSpecConstantOp {length}; %array = OpTypeArray %u8 %length"
    return size_of("array", expected, "%five = OpSpecConstant %u32 5; %wide = OpSpecConstant %u64 6;" + declarations)


def calling(expected, head="", control="None"):
    """The function reads through its parameter, before and after a store."""
    body = """OpStore %out %u32_3; %before = OpFunctionCall %u32 %read %out %out; OpStore %out %some_u32_4
        %after = OpFunctionCall %u32 %read %out %out; %result = OpIMul %u32 %before %after"""
    function = f"""%read = OpFunction %u32 {control} %reader; %from = OpFunctionParameter %global_u32
        %spare = OpFunctionParameter %global_u32; %start = OpLabel; %value = OpLoad %u32 %from
        OpReturnValue %value; OpFunctionEnd"""
    return case(expected, body, "%reader = OpTypeFunction %u32 %global_u32 %global_u32", head, function)


def looping(expected, control="None", step="%next_sum = OpIAdd %u32 %sum %i", rounds=10):
    body = f"""OpBranch %loop; %loop = OpLabel
        %i = OpPhi %u32 %u32_0 %entry %next %loop; %sum = OpPhi %u32 %u32_0 %entry %next_sum %loop
        {step}; %next = OpIAdd %u32 %i %u32_1; %more = OpULessThan %bool %next %some_u32_{rounds}
        OpLoopMerge %end %loop {control}; OpBranchConditional %more %loop %end
        %end = OpLabel; %result = OpIAdd %u32 %next_sum %u32_0"""
    return case(expected, body)


def copying(kind, count_type):
    body = f"""%from = OpBitcast %global_{kind} %out; OpStore %out %some_u32_7
    OpControlBarrier %u32_2 %u32_2 %u32_0x210
        %events = OpVariable %private_event Function; %one = OpCopyObject %{count_type} %{count_type}_1
        %started = OpGroupAsyncCopy %event %u32_2 %shared %from %one %one %none; OpStore %events %started
        OpGroupWaitEvents %u32_2 %u32_1 %events; %first = OpBitcast %local_u32 %shared; %result = OpLoad %u32 %first"""
    declarations = f"%event = OpTypeEvent; %none = OpConstantNull %event; %shared = OpVariable %local_{kind} Workgroup"
    return case(7, body, declarations)


SEVEN = "%result = OpIAdd %u32 %some_u32_3 %u32_4"
NESTED = "%row = OpTypeArray %u32x2 %u32_2; %nested = OpTypeStruct %u8 %row; %empty = OpConstantNull %nested"
PACKED = "%record = OpTypeStruct %u8 %u32"

ARITHMETIC = {
    "carry": extended("IAddCarry", "u32", "m7", "9", [2, 1]),
    "carry of vectors": extended("IAddCarry", "u8x2", "200_1", "100_254", [44, 255, 1, 0]),
    "borrow": extended("ISubBorrow", "u64", "3", "5", [-2, 1]),
    "borrow of vectors": extended("ISubBorrow", "u16x2", "5_4", "5", [0, -1, 0, 1]),
    "unsigned product": extended("UMulExtended", "u32", "m7", "9", [-63, 8]),
    "unsigned products": extended("UMulExtended", "u64x2", "m1_2", "m1_3", [1, 6, -2, 0]),
    "signed product": extended("SMulExtended", "u64", "m7", "9", [-63, -1]),
    "signed products": extended("SMulExtended", "u8x2", "m128_100", "m128_m3", [0, -44, 64, -2]),
    "shift by a narrower": case(9 << 40, "%result = OpShiftLeftLogical %u64 %some_u64_9 %some_u32_40"),
    "shift by a wider": case(-4, "%result = OpShiftRightArithmetic %u8 %some_u8_m16 %some_u64_2"),
    "shift of vectors": case([4, 1], "%result = OpShiftRightLogical %u32x2 %some_u32x2_8 %some_u8x2_1_3"),
    "narrow count": case(64, "%result = OpBitCount %u8 %some_u64_m1"),
    "wide counts": case([8, 2], "%result = OpBitCount %u32x2 %some_u8x2_255_5"),
    "field": case(0xBC, "%result = OpBitFieldUExtract %u32 %some_u32_0xABCD %some_u8_4 %some_u64_8"),
    "signed fields": case([-1, 7], "%result = OpBitFieldSExtract %u16x2 %some_u16x2_0xF0_0x70 %u16_4 %some_u8_4"),
    "inserted field": case(0xF5F, "%result = OpBitFieldInsert %u64 %some_u64_0xFFF %u64_5 %some_u64_4 %u16_4"),
    "reversed": case([128, 3], "%result = OpBitReverse %u8x2 %some_u8x2_1_192"),
    "remainder": case(-1.5, "%result = OpFRem %f32 %some_f32_m7p5 %some_f32_2"),
    "large remainder": case(2, "%result = OpFRem %f32 %some_f32_1099511627776 %some_f32_7"),
    "remainders": case([1.5, 0], "%result = OpFRem %f16x2 %some_f16x2_7p5_4 %some_f16x2_m2"),
    "modulus": case([0.5, -0.5], "%result = OpFMod %f64x2 %some_f64x2_m7p5_7p5 %some_f64x2_2_m2"),
    "signed modulus": case([2, -2], "%result = OpSMod %u32x2 %some_u32x2_m7_7 %some_u32x2_3_m3"),
    "quantized": case([1, inf, 0, -2], "%result = OpQuantizeToF16 %f32x4 %some_f32x4_1p0001_70000_0p00001_m2"),
    "long dot": case(48, "%result = OpDot %f32 %some_f32x16_1_2 %some_f32x16_2"),
    "dot of halves": case(12, "%result = OpDot %f16 %some_f16x8_1_2 %some_f16x8_1"),
    "saturated": case([0, 255], "%result = OpSatConvertSToU %u8x2 %some_u32x2_m1_300"),
    "saturated by decoration": case(
        255, "%result = OpUConvert %u8 %some_u32_m1", head="OpDecorate %result SaturatedConversion"
    ),
    "rounded": case(3, "%result = OpConvertFToU %u16 %some_f64_2p1", head="OpDecorate %result FPRoundingMode RTP"),
    "larger": case([2, 3], "%result = OpExtInst %f32x2 %std fmax_common %some_f32x2_1_3 %some_f32x2_2"),
    "smaller": case(1, "%result = OpExtInst %f64 %std fmin_common %some_f64_1 %some_f64_2"),
    "truths": case([0, 1], "%result = OpLogicalNotEqual %boolx2 %some_boolx2_1_0 %some_boolx2_1"),
    "any": case(1, "%result = OpAny %bool %some_boolx3_0_0_1"),
    "unordered": case([0, 0], "%result = OpUnordered %boolx2 %some_f16x2_1 %some_f16x2_2"),
    "signs": case([1, 0], "%result = OpSignBitSet %boolx2 %some_f64x2_m1_1"),
    "promised no NaN": case(
        5,
        "%stray = OpFDiv %f32 %some_f32_0 %some_f32_0; %result = OpExtInst %f32 %std fmax %stray %some_f32_5",
        head="OpDecorate %stray FPFastMathMode Fast|NotNaN",
    ),
    "rounded halves": case(
        [2050, -2048],
        "%result = OpFConvert %f16x2 %some_f64x2_2048p5_m2049",
        head="OpDecorate %result FPRoundingMode RTP",
    ),
    "rounded and saturated": case(
        [127, -3],
        "%result = OpConvertFToS %u8x2 %some_f32x2_999_m2p1",
        head="OpDecorate %result FPRoundingMode RTN; OpDecorate %result SaturatedConversion",
    ),
    "rounded from unsigned": case(
        2**32 - 256, "%result = OpConvertUToF %f32 %some_u32_m1", head="OpDecorate %result FPRoundingMode RTZ"
    ),
    "saturated with a sign": case(
        -128, "%result = OpSConvert %u8 %some_u32_m999", head="OpDecorate %result SaturatedConversion"
    ),
    "wrapping promised away": case(-7, "%result = OpSNegate %u32 %some_u32_7", head="OpDecorate %result NoSignedWrap"),
    "selected": case([1, 4], "%result = OpExtInst %f32x2 %std select %f32x2_1_2 %f32x2_3_4 %some_u32x2_1_m1"),
}

COMPOSITES = {
    "into a vector inside": case(
        [0, 7],
        "%new = OpCompositeInsert %nested %some_u32_7 %empty 1 1 1; %result = OpCompositeExtract %u32x2 %new 1 1",
        NESTED,
    ),
    "out of a vector inside": case(
        4,
        "%new = OpCompositeInsert %nested %some_u32x2_3_4 %empty 1 0; %result = OpCompositeExtract %u32 %new 1 0 1",
        NESTED,
    ),
    "one choice of vectors": case([3, 4], "%result = OpSelect %u32x2 %some_bool_0 %u32x2_1 %some_u32x2_3_4"),
    "choice of structs": case(
        9,
        """%other = OpCompositeInsert %nested %u8_9 %empty 0; %chosen = OpSelect %nested %some_bool_1 %other %empty
        %result = OpCompositeExtract %u8 %chosen 0""",
        NESTED,
    ),
    "chosen element": case(4, "%result = OpVectorExtractDynamic %u32 %some_u32x2_3_4 %some_u8_1"),
    "copy in a loop": looping(
        300000, step="%one = OpCopyObject %u32 %some_u32_1; %next_sum = OpIAdd %u32 %sum %one", rounds=300000
    ),
    "chosen truth": case(1, "%result = OpVectorExtractDynamic %bool %some_boolx4_0_0_1_0 %some_u32_2"),
    "changed truth": case([1, 0], "%result = OpVectorInsertDynamic %boolx2 %some_boolx2_1 %bool_0 %some_u32_1"),
    "equal truths in memory": case(1, "%result = OpLogicalEqual %bool %some_bool_0 %some_bool_0"),
    "empty struct": case(
        7, "%own = OpVariable %private_empty Function; %e = OpLoad %empty %own;" + SEVEN, "%empty = OpTypeStruct"
    ),
    "large array as a value": case(
        4,
        """%own = OpVariable %private_many Function %zeros; %part = OpAccessChain %private_u32 %own %some_u32_99
        OpStore %part %u32_4; %all = OpLoad %many %own; %result = OpCompositeExtract %u32 %all 99""",
        "%many = OpTypeArray %u32 %u32_300; %zeros = OpConstantNull %many",
    ),
}

MEMORY = {
    "size": size_of("u16", 2),
    "size of three": size_of("f32x3", 16),
    "size of a struct": size_of("record", 8, PACKED),
    "size when packed": size_of("record", 5, PACKED, "OpDecorate %record CPacked"),
    "global semantics": case(0x200, *semantics_of("%out")),
    "local semantics": case(0x100, *semantics_of("%shared", "%shared = OpVariable %local_u32 Workgroup")),
    "private is not local": case(
        0,
        """%own = OpVariable %private_u32 Function; %any = OpPtrCastToGeneric %generic_u32 %own
        %back = OpGenericCastToPtrExplicit %local_u32 %any Workgroup; %result = OpConvertPtrToU %u64 %back""",
    ),
    "initialized at each call": case(
        12,
        "%a = OpFunctionCall %u32 %count; %b = OpFunctionCall %u32 %count; %result = OpIAdd %u32 %a %b",
        "%counter = OpTypeFunction %u32",
        functions="""%count = OpFunction %u32 None %counter; %start = OpLabel
            %n = OpVariable %private_u32 Function %u32_5; %spare = OpVariable %private_u32 Function
            %old = OpLoad %u32 %n; %new = OpIAdd %u32 %old %u32_1; OpStore %n %new; OpReturnValue %new
            OpFunctionEnd""",
    ),
    "lifetime": case(
        7,
        """%own = OpVariable %private_u32 Function; OpLifetimeStart %own 0; OpStore %own %some_u32_7
        %result = OpLoad %u32 %own Nontemporal; OpLifetimeStop %own 0""",
    ),
    "element of a vector": case(
        [1, 9],
        """%own = OpVariable %private_u32x2 Function; OpStore %own %u32x2_1
        %part = OpAccessChain %private_u32 %own %some_u8_1; OpStore %part %u32_9; %result = OpLoad %u32x2 %own""",
    ),
    "one of several truths": case(
        [1, 0, 1],
        """%own = OpVariable %private_flags Function %start; %part = OpAccessChain %private_bool %own %u32_1 %some_u32_2
        OpStore %part %bool_1; %whole = OpLoad %flags %own; %result = OpCompositeExtract %boolx3 %whole 1""",
        "%flags = OpTypeStruct %u8 %boolx3; %start = OpConstantComposite %flags %u8_1 %boolx3_1_0_0",
    ),
    "member by a wide index": case(
        9,
        """%own = OpVariable %private_record Function; %part = OpInBoundsAccessChain %private_u32 %own %u64_1
        OpStore %part %some_u32_9; %result = OpLoad %u32 %part""",
        PACKED,
    ),
    "list": case(
        0,
        """%first = OpBitcast %link %out; %next = OpAccessChain %global_link %first %u32_1
        OpStore %next %nowhere; %far = OpLoad %link %next; %result = OpConvertPtrToU %u32 %far""",
        """OpTypeForwardPointer %link CrossWorkgroup; %node = OpTypeStruct %u32 %link
        %link = OpTypePointer CrossWorkgroup %node; %nowhere = OpConstantNull %link""",
    ),
    "opaque": case(7, "%handle = OpBitcast %global_thing %out;" + SEVEN, '%thing = OpTypeOpaque "thing"'),
    "copy to an odd place": case(
        [0, 5, 6, 5],
        """%from = OpPtrAccessChain %global_u32 %out %u32_8; %whole = OpBitcast %global_u32x4 %from
        OpStore %whole %some_u32x4_5_6; %to = OpPtrAccessChain %global_u32 %out %u32_1
        OpCopyMemorySized %to %from %u64_16 None Aligned 16; %first = OpBitcast %global_u32x4 %out
        %result = OpLoad %u32x4 %first""",
    ),
    "atomic real": case(
        2.5,
        """%cell = OpBitcast %global_f64 %out; OpAtomicStore %cell %u32_1 %u32_0 %f64_2p5
        %result = OpAtomicExchange %f64 %cell %u32_1 %u32_0 %f64_1""",
    ),
    "flag": case(
        1,
        """OpAtomicFlagClear %out %u32_1 %u32_0; %first = OpAtomicFlagTestAndSet %bool %out %u32_1 %u32_0
        %result = OpAtomicFlagTestAndSet %bool %out %u32_1 %u32_0""",
    ),
    "barrier of any scope": case(
        7, "OpControlBarrier %u32_2 %some_u32_2 %some_u32_0x110; OpMemoryBarrier %some_u32_1 %some_u32_0x210;" + SEVEN
    ),
    "copy of three for a group": copying("f32x3", "u64"),
    "copy of halves for a group": copying("f16x2", "u64"),
    "choice of pointers": case(
        7,
        """%next = OpPtrAccessChain %global_u32 %out %u8_1; OpStore %next %u32_7; %none = OpUndef %global_u32
        %chosen = OpSelect %global_u32 %some_bool_1 %next %none; %result = OpLoad %u32 %chosen""",
    ),
    "lifetime of bytes": case(
        7,
        """%own = OpVariable %private_u32 Function; %bytes = OpBitcast %private_u8 %own; OpLifetimeStart %bytes 4
        OpStore %own %some_u32_7; %result = OpLoad %u32 %own; OpLifetimeStop %bytes 4""",
    ),
    "atomic for one": case(0, "OpMemoryBarrier %u32_4 %u32_0; %result = OpAtomicIIncrement %u32 %out %u32_4 %u32_0"),
    "copy of a struct": case(
        9,
        """%own = OpVariable %private_record Function %start; %far = OpBitcast %global_record %out
        OpCopyMemory %far %own; %part = OpAccessChain %global_u32 %far %u32_1; %result = OpLoad %u32 %part""",
        PACKED + "; %start = OpConstantComposite %record %u8_1 %u32_9",
    ),
    "copy of some bytes": case(
        0x0202,
        """%own = OpVariable %private_u32 Function %u32_0x02020202; OpCopyMemorySized %out %own %some_u8_2
        %result = OpLoad %u32 %out""",
    ),
    "shared in a function": case(
        3,
        "%result = OpFunctionCall %u32 %through",
        "%giver = OpTypeFunction %u32; %shared = OpVariable %local_u32 Workgroup",
        functions="""%through = OpFunction %u32 Inline %giver; %start = OpLabel; OpStore %shared %u32_3 Volatile
        %value = OpLoad %u32 %shared Volatile; OpReturnValue %value; OpFunctionEnd""",
    ),
    "shared from zero": case(
        5,
        "%old = OpLoad %u32 %shared Volatile; %result = OpIAdd %u32 %old %u32_5",
        "%zero = OpConstantNull %u32; %shared = OpVariable %local_u32 Workgroup %zero",
    ),
}

CONSTANTS = {
    "length by a sum": array_of_length("%u32 IAdd %five %u32_2", 7),
    "length by a shift": array_of_length("%u64 ShiftLeftLogical %wide %five", 192),
    "length by a signed quotient": array_of_length(
        "%u8 SDiv %minus %u8_m2",
        3,
        "%narrow = OpSpecConstantOp %u8 UConvert %wide; %minus = OpSpecConstantOp %u8 SNegate %narrow",
    ),
    "length by a choice": array_of_length(
        "%u32 Select %less %five %u32_9", 5, "%less = OpSpecConstantOp %bool SLessThan %u32_m1 %five"
    ),
    "length from a vector": array_of_length(
        "%u32 CompositeExtract %sums 1",
        9,
        "%both = OpSpecConstantComposite %u32x2 %u32_1 %five; %sums = OpSpecConstantOp %u32x2 IAdd %both %u32x2_4",
    ),
    "length from a real": array_of_length(
        "%u32 ConvertFToU %scaled",
        12,
        "%real = OpSpecConstantOp %f32 ConvertUToF %five; %scaled = OpSpecConstantOp %f32 FMul %real %f32_2p5",
    ),
    "shifted vector": case(
        [2, 4],
        "%result = OpCopyObject %u64x2 %made",
        "%made = OpSpecConstantOp %u64x2 ShiftLeftLogical %u64x2_1 %u8x2_1_2",
    ),
    "real modulus": case(
        0.5, "%result = OpCopyObject %f32 %made", "%made = OpSpecConstantOp %f32 FMod %f32_m7p5 %f32_2"
    ),
    "signed modulus of constants": case(
        [2, 0], "%result = OpCopyObject %u32x2 %made", "%made = OpSpecConstantOp %u32x2 SMod %u32x2_m7_m6 %u32x2_3"
    ),
    "bits of a vector": case(
        0x201, "%result = OpCopyObject %u16 %made", "%made = OpSpecConstantOp %u16 Bitcast %u8x2_1_2"
    ),
    "negated real": case(-2, "%result = OpCopyObject %f64 %made", "%made = OpSpecConstantOp %f64 FNegate %f64_2"),
    "shuffled": case(
        [5, 1],
        "%result = OpCopyObject %u32x2 %made",
        "%made = OpSpecConstantOp %u32x2 VectorShuffle %u32x2_1 %u32x3_3_4_5 4 0",
    ),
    "deep inside": case(
        8,
        "%result = OpCopyObject %u32 %made",
        NESTED
        + """; %new = OpSpecConstantOp %nested CompositeInsert %u32_8 %empty 1 0 1
        %made = OpSpecConstantOp %u32 CompositeExtract %new 1 0 1""",
    ),
    "address in a table": case(
        4,
        "%result = OpLoad %u32 %second",
        """%two = OpTypeArray %u32 %u32_2; %values = OpConstantComposite %two %u32_3 %u32_4
        %table = OpVariable %constant_two UniformConstant %values
        %second = OpSpecConstantOp %constant_u32 InBoundsAccessChain %table %u32_1""",
    ),
    "barrier of a computed scope": case(
        7, "OpControlBarrier %scope %scope %u32_0x110;" + SEVEN, "%scope = OpSpecConstantOp %u32 IAdd %u32_1 %u32_1"
    ),
    "address as a constant": case(
        4,
        "%result = OpCopyObject %u64 %made",
        """%null = OpConstantNull %global_u32; %next = OpSpecConstantOp %global_u32 PtrAccessChain %null %u32_1
        %made = OpSpecConstantOp %u64 ConvertPtrToU %next""",
    ),
}

CONTROL = {
    "no operation": case(7, "OpNop; %spare = OpUndef %u32;" + SEVEN),
    "cases with one target": case(
        5,
        """OpSwitch %some_u64_0x100000000 %other 1 %end 0x100000000 %end; %other = OpLabel; OpBranch %end
        %end = OpLabel; %result = OpPhi %u32 %u32_5 %entry %u32_6 %other""",
    ),
    "branches with one target": case(
        5,
        """OpSelectionMerge %end Flatten; OpBranchConditional %some_bool_1 %end %end 3 1; %end = OpLabel
        %result = OpPhi %u32 %u32_5 %entry""",
    ),
    "narrow cases": case(
        5,
        """OpSwitch %some_u8_200 %other 200 %end; %other = OpLabel; OpUnreachable
        %end = OpLabel; %result = OpPhi %u32 %u32_5 %entry""",
    ),
    "loop hints": looping(
        45, "DependencyLength|MinIterations|MaxIterations|IterationMultiple|PeelCount|PartialCount 1 2 20 2 1 2"
    ),
    "independent rounds": looping(45, "Unroll|DependencyInfinite"),
    "pure function": calling(12, control="Pure"),
    "function kept apart": calling(12, control="DontInline|Pure"),
    "dead blocks": case(
        7,
        "OpSwitch %some_u32_1 %end; %dead = OpLabel; OpBranch %dead2; %dead2 = OpLabel; OpBranch %dead; %end = OpLabel;"
        + SEVEN,
    ),
}

ANNOTATIONS = {
    "source": case(
        7,
        "OpLine %file 1 1; OpNoLine;" + SEVEN,
        "OpLine %file 2 1;" + PACKED + "; OpNoLine",
        """%file = OpString "a.cl"; OpSourceExtension "some"; OpSource OpenCL_C 120 %file "first"
        OpSourceContinued "second"; OpMemberName %record 0 "tag"; OpModuleProcessed "none" """,
    ),
    "other language": case(7, SEVEN, head="OpSource HLSL 500"),
    "unused parameter": calling(
        12, "OpDecorate %spare FuncParamAttr NoReadWrite; OpDecorate %from FuncParamAttr NoWrite"
    ),
    "parameters": calling(
        12,
        """OpDecorate %from Aliased; OpDecorate %from Coherent; OpDecorate %from Volatile; OpDecorate %spare Restrict
        OpDecorate %from MaxByteOffset 0; OpDecorateString %from UserSemantic "any" """,
    ),
    "decorations by id": calling(
        12, "OpDecorateId %from AlignmentId %u32_4; OpDecorateId %from MaxByteOffsetId %u32_64"
    ),
    "alignment by id": case(
        0,
        """%one = OpVariable %private_u8 Function; %own = OpVariable %private_u8 Function
        %address = OpConvertPtrToU %u64 %own; %result = OpUMod %u64 %address %some_u64_128""",
        head="OpDecorateId %own AlignmentId %u32_128",
    ),
    "group of decorations": size_of(
        "record",
        5,
        PACKED,
        """OpDecorate %group CPacked; %group = OpDecorationGroup; OpGroupDecorate %group %record
        OpDecorate %members Volatile; %members = OpDecorationGroup; OpGroupMemberDecorate %members %record 1""",
    ),
    "built-in through a group": case(
        1,
        "%result = OpLoad %u32 %dimensions",
        "%dimensions = OpVariable %input_u32 Input",
        "OpDecorate %group BuiltIn WorkDim; %group = OpDecorationGroup; OpGroupDecorate %group %dimensions",
    ),
    "hints": case(
        7,
        SEVEN,
        head="""OpExecutionMode %run ContractionOff; OpExecutionMode %run VecTypeHint 0x40005
        OpExecutionModeId %run LocalSizeHintId %u32_4 %u32_1 %u32_1""",
    ),
    "finalizer": case(
        7,
        SEVEN,
        "%plain = OpTypeFunction %void",
        'OpEntryPoint Kernel %last "last"; OpExecutionMode %last Finalizer',
        "%last = OpFunction %void None %plain; %start = OpLabel; OpReturn; OpFunctionEnd",
    ),
    "other name for debugging": case(7, SEVEN, head='OpName %run "inner"'),
    "functions of one name": case(
        12,
        "%a = OpFunctionCall %u32 %f3; %b = OpFunctionCall %u32 %f4; %result = OpIMul %u32 %a %b",
        "%giver = OpTypeFunction %u32",
        'OpName %f3 "same"; OpName %f4 "same"',
        "".join(
            f"%f{n} = OpFunction %u32 None %giver; %l{n} = OpLabel; OpReturnValue %u32_{n}; OpFunctionEnd;"
            for n in (3, 4)
        ),
    ),
}

# Four work-items run these. Each has its place in %i, (i, 10 - i) in %pair, and whether i is odd in %odd.
IN_A_GROUP = """%place_of_item = OpLoad %u64 %index; %i = OpUConvert %u32 %place_of_item; %rest = OpISub %u32 %u32_10 %i
    %pair = OpCompositeConstruct %u32x2 %i %rest; %bit = OpBitwiseAnd %u32 %i %u32_1
    %odd = OpIEqual %bool %bit %u32_1;"""


def together(expected, body):
    return case(
        expected,
        IN_A_GROUP + body,
        "%index = OpVariable %input_u64 Input",
        "OpDecorate %index BuiltIn LocalInvocationIndex",
    )


GROUPS = {
    "shared from the start": case(
        9,
        """%old = OpAtomicIIncrement %u32 %shared %u32_2 %u32_0; OpControlBarrier %u32_2 %u32_2 %u32_0x110
        %result = OpLoad %u32 %shared""",
        "%shared = OpVariable %local_u32 Workgroup %u32_5",
    ),
    "sums in a work-group": together([6, 34], "%result = OpGroupIAdd %u32x2 %u32_2 Reduce %pair"),
    "sum in any scope": together(6, "%result = OpGroupIAdd %u32 %some_u32_2 Reduce %i"),
    "maxima in a sub-group": together([3, 10], "%result = OpGroupUMax %u32x2 %u32_3 Reduce %pair"),
    "products in a cluster": together(
        [0, 5040], "%result = OpGroupNonUniformIMul %u32x2 %u32_3 ClusteredReduce %pair %u64_4"
    ),
    "vector from one": together([2, 8], "%result = OpGroupBroadcast %u32x2 %u32_2 %pair %some_u32x2_2_0"),
    "truth from one": together(1, "%result = OpGroupBroadcast %bool %u32_2 %odd %some_u8_3"),
    "shuffle by a wide place": together([3, 7], "%result = OpGroupNonUniformShuffle %u32x2 %u32_3 %pair %some_u64_3"),
    "first truth": together(
        1, "%even = OpLogicalNot %bool %odd; %result = OpGroupNonUniformBroadcastFirst %bool %u32_3 %even"
    ),
    "equal truths": together(0, "%result = OpGroupNonUniformAllEqual %bool %u32_3 %odd"),
    "equal in part": together(
        0, "%mixed = OpCompositeConstruct %u32x2 %u32_1 %i; %result = OpGroupNonUniformAllEqual %bool %u32_3 %mixed"
    ),
    "equal vectors": together(1, "%result = OpGroupNonUniformAllEqual %bool %u32_3 %some_f32x2_1_2"),
    "truths of all": together(
        [0, 1],
        """%both = OpCompositeConstruct %boolx2 %odd %bool_1
        %result = OpGroupNonUniformLogicalAnd %boolx2 %u32_3 Reduce %both""",
    ),
    "votes": together(
        2,
        """%votes = OpGroupNonUniformBallot %u32x4 %u32_3 %odd
        %result = OpGroupNonUniformBallotBitCount %u8 %u32_3 Reduce %votes""",
    ),
    "last vote": together(
        3,
        """%votes = OpGroupNonUniformBallot %u32x4 %u32_3 %odd
        %result = OpGroupNonUniformBallotFindMSB %u64 %u32_3 %votes""",
    ),
}

CASES = GROUPS | ARITHMETIC | COMPOSITES | MEMORY | CONSTANTS | CONTROL | ANNOTATIONS
