/* SPIR-V into portable IR: SPIRV-Tools validates it, and the Khronos translator, a child process on an older LLVM,
 * turns it into bitcode that calls OpenCL C's built-in functions. */
#include "abi/spirv.h"
#include "base/file.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/reply.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/unit.h"
#include "compiler/spirv/spirv.h"

#include <errno.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <spirv-tools/libspirv.h>
#include <string.h>

enum { VERSION_WORD = 1, NEWEST_TRANSLATED_VERSION = 0x10400 };

static const char portable_layout[] =
    "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1";

static void check_memory_model(lw_bytes module) {
    for (lw_spirv_cursor at = lw_spirv_start(module); lw_spirv_next(&at);) {
        if (at.opcode == SpvOpMemoryModel && lw_spirv_word(&at, 2) != SpvMemoryModelOpenCL)
            lw_fatal("the SPIR-V module is a shader; an OpenCL kernel has the memory model OpenCL");
        if (at.opcode == SpvOpMemoryModel && lw_spirv_word(&at, 1) != SpvAddressingModelPhysical64)
            lw_fatal("the SPIR-V module is not for 64-bit addresses; it needs the addressing model Physical64");
    }
}

/* The validator knows few of Intel's extensions, and rejects much that their SYCL compiler writes. */
static bool uses_vendor_extension(lw_bytes module) {
    for (lw_spirv_cursor at = lw_spirv_start(module); lw_spirv_next(&at);)
        if (at.opcode == SpvOpExtension && lw_starts_with(at.words + sizeof(uint32_t), "SPV_INTEL_"))
            return true;
    return false;
}

static void validate(const uint32_t *words, size_t count) {
    spv_diagnostic diagnostic = NULL;
    if (spvValidateBinary(spvContextCreate(SPV_ENV_UNIVERSAL_1_6), words, count, &diagnostic) == SPV_SUCCESS)
        return;
    /* The translator of LLVM 15 itself writes modules with these harmless flaws. */
    static const char *const tolerated[] = {
        "is not listed as an interface",
        "Using image/sampler with OpSelect",
        "Result type cannot be OpTypeImage", /* of an OpPhi */
        "Result type cannot be OpTypeSampler",
        "Invalid storage class operand: 4294967295", /* of a pointer type in debugging information */
        "OpenCL.DebugInfo.100 Debug",
    };
    for (size_t i = 0; diagnostic && i < LW_COUNT(tolerated); i++)
        if (strstr(diagnostic->error, tolerated[i]))
            return;
    lw_fatal("invalid SPIR-V: %s", diagnostic ? diagnostic->error : "the validator gives no reason");
}

/* The translator reads named files only. This one lies in memory, and goes with this process. */
static const char *as_file(lw_bytes bytes) {
    int descriptor = lw_make_memory_file("spirv");
    if (descriptor < 0 || !lw_write_all(descriptor, bytes.data, bytes.size))
        lw_fatal("cannot hand the SPIR-V module to the translator: %s", strerror(errno));
    char path[LW_PATH_SIZE];
    lw_path_for_others(descriptor, path);
    return lw_format("%s", path);
}

static LLVMModuleRef translate(lw_bytes spirv) {
    const char *translator = lw_spirv_translator();
    if (!translator)
        lw_fatal("SPIR-V needs the Khronos translator: lanework-spirv, or what LANEWORK_SPIRV_TRANSLATOR names");
    const char *arguments[] = {
        translator,     "-r", "--spirv-target-env=CL2.0", "--spirv-gen-kernel-arg-name-md", "-o", "-",
        as_file(spirv), NULL};
    lw_bytes output =
        lw_run_tool(arguments, (lw_bytes){0}, "the SPIR-V module is invalid, or uses what the translator lacks");
    LLVMMemoryBufferRef bitcode = LLVMCreateMemoryBufferWithMemoryRange(output.data, output.size, "SPIR-V", false);
    LLVMModuleRef module;
    char *message = NULL;
    if (LLVMParseBitcodeInContext2(lw_context(), bitcode, &module) ||
        LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
        lw_fatal("the SPIR-V module does not translate into valid IR\n%s", message ? message : "");
    return module;
}

static lw_bytes prepare(lw_bytes bytes, lw_list *entry_points) {
    if (bytes.size % sizeof(uint32_t))
        lw_fatal("invalid SPIR-V: its %zu bytes are no whole number of words", bytes.size);
    char *native = memcpy(lw_new(char, bytes.size), bytes.data, bytes.size);
    lw_spirv_to_native(native, bytes.size);
    lw_bytes module = lw_whole_text(lw_spell_out_zeros((lw_bytes){native, bytes.size}));
    module = lw_whole_text(lw_drop_internal_linkage(module));
    module = lw_whole_text(lw_order_functions(module));
    check_memory_model(module);
    if (!uses_vendor_extension(module))
        validate((const uint32_t *)module.data, module.size / sizeof(uint32_t));
    module = lw_whole_text(lw_import_work_item_variables(module));
    module = lw_whole_text(lw_simplify_spirv(module, entry_points));
    uint32_t *version = (uint32_t *)module.data + VERSION_WORD;
    *version = LW_MIN(*version, NEWEST_TRANSLATED_VERSION);
    return module;
}

/* The translator makes a variable for each OpCopyObject, on the spot. LLVM optimizes only those in the first block. */
static void gather_variables(LLVMValueRef function) {
    lw_each_in_function (variable, function) {
        bool is_late = LLVMGetInstructionParent(variable) != LLVMGetEntryBasicBlock(function);
        if (lw_opcode(variable) != LLVMAlloca || !is_late || !LLVMIsConstant(LLVMGetOperand(variable, 0)))
            continue;
        LLVMInstructionRemoveFromParent(variable);
        LLVMBuilderRef builder = lw_builder_before(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
        LLVMInsertIntoBuilder(builder, variable);
    }
}

/* As Clang does for OpenCL C, so that a division gives the same from either. */
static void allow_usual_error_in_divisions(LLVMValueRef function) {
    LLVMMetadataRef ulps = LLVMValueAsMetadata(LLVMConstReal(LLVMFloatTypeInContext(lw_context()), 2.5));
    lw_each_in_function (division, function)
        if (lw_opcode(division) == LLVMFDiv && lw_is_kind(lw_element_type(LLVMTypeOf(division)), LLVMFloatTypeKind))
            lw_set_metadata(division, "fpmath", LLVMMDNodeInContext2(lw_context(), &ulps, 1));
}

LLVMModuleRef lw_translate_spirv(lw_bytes bytes, const lw_options *options) {
    lw_list entry_points;
    LLVMModuleRef module = translate(prepare(bytes, &entry_points));
    lw_complete_entry_points(module, &entry_points);
    LLVMSetTarget(module, LW_PORTABLE_TRIPLE);
    LLVMSetDataLayout(module, portable_layout);
    lw_each_function (function, module)
        if (options->uniform_groups && !LLVMIsDeclaration(function))
            LLVMAddTargetDependentFunctionAttr(function, LW_UNIFORM_GROUPS, "true");
    lw_each_function (function, module)
        gather_variables(function);
    lw_each_function (function, module)
        if (!(options->flags & LW_BINARY_DIVIDES_EXACTLY))
            allow_usual_error_in_divisions(function);
    lw_call_work_item_functions(module);
    lw_adapt_spirv_builtins(module);
    lw_initialize_local_variables(module);
    return module;
}
