/* SPIR-V reads the work-item's position from variables. The translator aborts unless they are loaded whole, while
 * optimized modules load parts through casts and offsets. So they pass it as plain imports, and become calls here.
 *
 *     load i64, ptr getelementptr (i8, ptr @lw.builtin.28, i64 8)    =>    call i64 @get_global_id(i32 1)
 */
#include "abi/spirv.h"
#include "compiler/builtins/signature.h"
#include "compiler/ir/reply.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/unit.h"
#include "compiler/spirv/spirv.h"

#include <stdlib.h>
#include <string.h>

#define IMPORT_PREFIX "lw.builtin."

typedef enum { SIZE_BY_DIMENSION, SIZE, NUMBER, MASK } result_kind;

typedef struct {
    SpvBuiltIn builtin;
    const char *function;
    result_kind result;
} query;

static const query queries[] = {
    {SpvBuiltInGlobalInvocationId, "get_global_id", SIZE_BY_DIMENSION},
    {SpvBuiltInGlobalSize, "get_global_size", SIZE_BY_DIMENSION},
    {SpvBuiltInGlobalOffset, "get_global_offset", SIZE_BY_DIMENSION},
    {SpvBuiltInLocalInvocationId, "get_local_id", SIZE_BY_DIMENSION},
    {SpvBuiltInWorkgroupSize, "get_local_size", SIZE_BY_DIMENSION},
    {SpvBuiltInEnqueuedWorkgroupSize, "get_enqueued_local_size", SIZE_BY_DIMENSION},
    {SpvBuiltInWorkgroupId, "get_group_id", SIZE_BY_DIMENSION},
    {SpvBuiltInNumWorkgroups, "get_num_groups", SIZE_BY_DIMENSION},
    {SpvBuiltInGlobalLinearId, "get_global_linear_id", SIZE},
    {SpvBuiltInLocalInvocationIndex, "get_local_linear_id", SIZE},
    {LW_CLOCK_BUILTIN, "clock_read_device", SIZE},
    {SpvBuiltInWorkDim, "get_work_dim", NUMBER},
    {SpvBuiltInSubgroupSize, "get_sub_group_size", NUMBER},
    {SpvBuiltInSubgroupMaxSize, "get_max_sub_group_size", NUMBER},
    {SpvBuiltInNumSubgroups, "get_num_sub_groups", NUMBER},
    {SpvBuiltInNumEnqueuedSubgroups, "get_enqueued_num_sub_groups", NUMBER},
    {SpvBuiltInSubgroupId, "get_sub_group_id", NUMBER},
    {SpvBuiltInSubgroupLocalInvocationId, "get_sub_group_local_id", NUMBER},
    {SpvBuiltInSubgroupEqMask, "get_sub_group_eq_mask", MASK},
    {SpvBuiltInSubgroupGeMask, "get_sub_group_ge_mask", MASK},
    {SpvBuiltInSubgroupGtMask, "get_sub_group_gt_mask", MASK},
    {SpvBuiltInSubgroupLeMask, "get_sub_group_le_mask", MASK},
    {SpvBuiltInSubgroupLtMask, "get_sub_group_lt_mask", MASK},
};

static bool decorates(const lw_spirv_cursor *at, SpvDecoration decoration) {
    return at->opcode == SpvOpDecorate && lw_spirv_word(at, 2) == decoration;
}

void lw_import_builtin(lw_text *out, uint32_t variable, uint32_t builtin) {
    const char *name = lw_format(IMPORT_PREFIX "%u", builtin);
    uint32_t operands[10] = {variable, SpvDecorationLinkageAttributes};
    size_t end = 2 + strlen(name) / sizeof(uint32_t) + 1;
    stpcpy((char *)(operands + 2), name);
    operands[end] = SpvLinkageTypeImport;
    lw_add_spirv(out, SpvOpDecorate, operands, end + 1);
}

lw_text lw_import_work_item_variables(lw_bytes module) {
    lw_map builtins = {0};
    for (lw_spirv_cursor at = lw_spirv_start(module); lw_spirv_next(&at);)
        if (decorates(&at, SpvDecorationBuiltIn))
            lw_put(&builtins, lw_id_key(lw_spirv_word(&at, 1)), &builtins);

    lw_text out = {0};
    lw_spirv_cursor at = lw_spirv_start(module);
    lw_text_append(&out, module.data, at.rest.data - module.data);
    while (lw_spirv_next(&at)) {
        bool is_name = at.opcode == SpvOpName || decorates(&at, SpvDecorationLinkageAttributes);
        if (decorates(&at, SpvDecorationBuiltIn))
            lw_import_builtin(&out, lw_spirv_word(&at, 1), lw_spirv_word(&at, 3));
        else if (!is_name || !lw_get(&builtins, lw_id_key(lw_spirv_word(&at, 1))))
            lw_text_append(&out, at.words, at.word_count * sizeof(uint32_t));
    }
    return out;
}

static LLVMValueRef offset_in_variable(LLVMBuilderRef builder, LLVMValueRef pointer) {
    if (LLVMIsAGlobalVariable(pointer))
        return lw_int64(0);
    LLVMValueRef offset = offset_in_variable(builder, LLVMGetOperand(pointer, 0));
    if (lw_operator_of(pointer) != LLVMGetElementPtr)
        return offset;
    unsigned count = LLVMGetNumOperands(pointer) - 1;
    LLVMValueRef *indices = lw_new(LLVMValueRef, count), null = LLVMConstNull(lw_pointer_type(LW_PRIVATE));
    for (unsigned i = 0; i < count; i++)
        indices[i] = LLVMGetOperand(pointer, i + 1);
    LLVMValueRef step = LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(pointer), null, indices, count, "");
    return LLVMBuildAdd(builder, offset, LLVMBuildPtrToInt(builder, step, lw_int_type(64), ""), "");
}

static LLVMValueRef element_of(LLVMBuilderRef builder, LLVMModuleRef module, const query *query, LLVMValueRef index) {
    LLVMTypeRef number = lw_int_type(32), size = lw_int_type(64);
    LLVMTypeRef result = query->result == MASK ? LLVMVectorType(number, 4) : query->result == NUMBER ? number : size;
    unsigned count = query->result == SIZE_BY_DIMENSION;
    const char *name = lw_format("%s%s", lw_mangled_prefix(query->function), count ? "j" : "v");
    LLVMValueRef function = lw_declare(module, name, LLVMFunctionType(result, &number, count, false));
    LLVMSetFunctionCallConv(function, LLVMSPIRFUNCCallConv);
    LLVMValueRef value = lw_call(builder, function, &index, count);
    return query->result == MASK ? LLVMBuildExtractElement(builder, value, index, "") : value;
}

static void replace_load(LLVMValueRef load, const query *query) {
    LLVMBuilderRef builder = lw_builder_before(load);
    LLVMModuleRef module = LLVMGetGlobalParent(lw_function_of(load));
    LLVMTypeRef type = LLVMTypeOf(load), element_type = lw_element_type(type);
    if (!lw_is_kind(element_type, LLVMIntegerTypeKind))
        lw_fatal("the SPIR-V module reads the variable behind %s as what it is not", query->function);
    LLVMValueRef offset =
        LLVMBuildTrunc(builder, offset_in_variable(builder, LLVMGetOperand(load, 0)), lw_int_type(32), "");
    LLVMValueRef first = LLVMBuildUDiv(builder, offset, lw_int32(query->result == MASK ? 4 : 8), "");
    LLVMValueRef result = LLVMGetPoison(type);
    for (unsigned i = 0; i < lw_element_count(type); i++) {
        LLVMValueRef element = element_of(builder, module, query, LLVMBuildAdd(builder, first, lw_int32(i), ""));
        element = LLVMBuildIntCast2(builder, element, element_type, false, "");
        result = lw_with_element(builder, result, i, element);
    }
    lw_replace(load, result);
}

static void replace_loads(LLVMValueRef pointer, const query *query) {
    lw_list users = lw_users(pointer);
    lw_each (LLVMValueRef, user, &users) {
        LLVMOpcode opcode = lw_operator_of(user);
        if (opcode == LLVMLoad)
            replace_load(user, query);
        else if (opcode == LLVMGetElementPtr || opcode == LLVMBitCast || opcode == LLVMAddrSpaceCast)
            replace_loads(user, query);
        else
            lw_fatal("the SPIR-V module does more than load the variable behind %s", query->function);
    }
}

static const query *find_query(unsigned long builtin) {
    for (size_t i = 0; i < LW_COUNT(queries); i++)
        if (queries[i].builtin == builtin)
            return &queries[i];
    lw_fatal("the SPIR-V module uses the built-in variable %lu, which OpenCL does not have", builtin);
}

void lw_call_work_item_functions(LLVMModuleRef module) {
    lw_each_global (global, module) {
        if (!lw_starts_with(lw_name(global), IMPORT_PREFIX))
            continue;
        if (LLVMGetFirstUse(global))
            replace_loads(global, find_query(strtoul(lw_name(global) + strlen(IMPORT_PREFIX), NULL, 10)));
        LLVMReplaceAllUsesWith(global, LLVMGetPoison(LLVMTypeOf(global)));
        LLVMDeleteGlobal(global);
    }
}
