/* Gives the translated kernels what the translator leaves out: further names, and a required number of sub-groups. */
#include "compiler/ir/rewrite.h"
#include "compiler/spirv/spirv.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static void require_sub_groups(LLVMValueRef kernel, uint32_t count) {
    unsigned kind = LLVMGetMDKindIDInContext(lw_context(), LW_SUB_GROUP_COUNT, strlen(LW_SUB_GROUP_COUNT));
    LLVMMetadataRef number = LLVMValueAsMetadata(lw_int32(count));
    LLVMGlobalSetMetadata(kernel, kind, LLVMMDNodeInContext2(lw_context(), &number, 1));
}

static void copy_description(LLVMValueRef to, LLVMValueRef from) {
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(from, &count);
    for (unsigned i = 0; i < count; i++) {
        LLVMMetadataRef node = LLVMValueMetadataEntriesGetMetadata(entries, i);
        if (node != LLVMGetSubprogram(from))
            LLVMGlobalSetMetadata(to, LLVMValueMetadataEntriesGetKind(entries, i), node);
    }
    LLVMDisposeValueMetadataEntries(entries);
    for (unsigned i = 1; i <= LLVMCountParams(from); i++)
        lw_copy_attributes(to, from, i);
}

/* The new kernel calls the translated one. */
static void add_name(LLVMValueRef translated, const char *name) {
    LLVMValueRef kernel = LLVMAddFunction(LLVMGetGlobalParent(translated), name, LLVMGlobalGetValueType(translated));
    LLVMSetFunctionCallConv(kernel, LLVMSPIRKERNELCallConv);
    copy_description(kernel, translated);
    LLVMValueRef *arguments = lw_new(LLVMValueRef, LLVMCountParams(kernel));
    LLVMGetParams(kernel, arguments);
    LLVMBuilderRef builder = lw_builder_at_end(lw_new_block(kernel, ""));
    lw_call(builder, translated, arguments, LLVMCountParams(kernel));
    LLVMBuildRetVoid(builder);
}

/* No kernel may call another, so a function with other names is no longer one itself. */
static void make_plain_function(LLVMValueRef translated, const char *symbol) {
    const char *name = lw_format("%s.body", symbol);
    LLVMSetValueName2(translated, name, strlen(name));
    LLVMSetFunctionCallConv(translated, LLVMSPIRFUNCCallConv);
    LLVMSetLinkage(translated, LLVMInternalLinkage);
}

void lw_complete_entry_points(LLVMModuleRef module, const lw_list *entry_points) {
    lw_map functions = {0};
    lw_each (const lw_entry_point *, entry, entry_points) {
        LLVMValueRef translated = LLVMGetNamedFunction(module, entry->symbol);
        if (!translated)
            continue;
        lw_put(&functions, lw_id_key(entry->id), translated);
        if (entry->sub_group_count)
            require_sub_groups(translated, entry->sub_group_count);
        if (strcmp(entry->name, entry->symbol) != 0)
            make_plain_function(translated, entry->symbol);
    }
    lw_each (const lw_entry_point *, entry, entry_points) {
        LLVMValueRef translated = lw_get(&functions, lw_id_key(entry->id));
        if (translated && strcmp(entry->name, lw_name(translated)) != 0)
            add_name(translated, entry->name);
    }
}
