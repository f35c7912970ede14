/* Calls to the driver's checker, and the constants that describe sites and objects to it. */
#include "compiler/cpu/check/check.h"
#include "compiler/ir/rewrite.h"

#include <string.h>

static LLVMValueRef add_constant(const lw_checking *checking, LLVMValueRef contents) {
    LLVMValueRef global = LLVMAddGlobal(checking->unit->module, LLVMTypeOf(contents), "lw.check");
    LLVMSetInitializer(global, contents);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    return global;
}

/* LLVM keeps one copy of each constant, so the contents serve as a key. */
static LLVMValueRef string_constant(lw_checking *checking, const char *string, size_t length) {
    LLVMValueRef contents = LLVMConstStringInContext2(lw_context(), string, length, false);
    if (!lw_get(&checking->strings, contents))
        lw_put(&checking->strings, contents, add_constant(checking, contents));
    return lw_get(&checking->strings, contents);
}

LLVMValueRef lw_site_of(lw_checking *checking, LLVMValueRef instruction, uint32_t flags, uint32_t size,
                        uint32_t alignment) {
    const lw_unit *unit = checking->unit;
    unsigned length = 0, line = LLVMGetDebugLocLine(instruction);
    const char *file = line ? LLVMGetDebugLocFilename(instruction, &length) : "";
    LLVMValueRef fields[] = {
        string_constant(checking, file, length),
        lw_int32(line),
        lw_int32(flags | checking->common_flags),
        lw_int32(size),
        lw_int32(alignment),
        lw_int32(checking->site_count++),
        lw_int32(unit->sub_group_size),
    };
    return add_constant(checking, LLVMConstStructInContext(lw_context(), fields, LW_COUNT(fields), false));
}

LLVMValueRef lw_origin_constant(lw_checking *checking, lw_check_origin origin) {
    const char *name = origin.name ? origin.name : "";
    LLVMValueRef fields[] = {string_constant(checking, name, strlen(name)), lw_int64(origin.size),
                             lw_int32(origin.kind), lw_int32(origin.index)};
    return add_constant(checking, LLVMConstStructInContext(lw_context(), fields, LW_COUNT(fields), false));
}

LLVMValueRef lw_plain_pointer(LLVMBuilderRef builder, LLVMValueRef pointer) {
    return LLVMBuildPointerCast(builder, pointer, lw_pointer_type(LW_PRIVATE), "");
}

LLVMValueRef lw_call_hook(LLVMBuilderRef builder, const char *name, LLVMTypeRef result, LLVMValueRef *arguments,
                          unsigned count) {
    LLVMTypeRef *types = lw_new(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++) {
        arguments[i] = lw_is_kind(LLVMTypeOf(arguments[i]), LLVMPointerTypeKind)
                           ? lw_plain_pointer(builder, arguments[i])
                           : LLVMBuildIntCast2(builder, arguments[i], lw_int_type(64), false, "");
        types[i] = LLVMTypeOf(arguments[i]);
    }
    LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
    LLVMValueRef hook = lw_declare(module, name, LLVMFunctionType(result, types, count, false));
    lw_add_attribute(hook, LLVMAttributeFunctionIndex, "nounwind");
    return lw_call(builder, hook, arguments, count);
}
