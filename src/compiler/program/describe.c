/* A kernel's description, from its signature and from the metadata that Clang and the SPIR-V translator attach. */
#include "abi/cpu.h"
#include "abi/cuda.h"
#include "abi/features.h"
#include "compiler/front/front.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/reply.h"
#include "compiler/program/program.h"

#include <CL/cl.h>
#include <string.h>

static const struct {
    const char *name;
    lw_argument_kind kind;
    uint32_t image_type;
} opaque_types[] = {
    {"sampler_t", LW_ARGUMENT_SAMPLER, 0},
    {"image1d_t", LW_ARGUMENT_IMAGE, CL_MEM_OBJECT_IMAGE1D},
    {"image1d_array_t", LW_ARGUMENT_IMAGE, CL_MEM_OBJECT_IMAGE1D_ARRAY},
    {"image1d_buffer_t", LW_ARGUMENT_IMAGE, CL_MEM_OBJECT_IMAGE1D_BUFFER},
    {"image2d_t", LW_ARGUMENT_IMAGE, CL_MEM_OBJECT_IMAGE2D},
    {"image2d_depth_t", LW_ARGUMENT_IMAGE, CL_MEM_OBJECT_IMAGE2D},
    {"image2d_array_t", LW_ARGUMENT_IMAGE, CL_MEM_OBJECT_IMAGE2D_ARRAY},
    {"image2d_array_depth_t", LW_ARGUMENT_IMAGE, CL_MEM_OBJECT_IMAGE2D_ARRAY},
    {"image3d_t", LW_ARGUMENT_IMAGE, CL_MEM_OBJECT_IMAGE3D},
};

/* An operand of the kernel's metadata of that name, or NULL. */
static LLVMValueRef annotation(LLVMValueRef kernel, const char *name, unsigned index) {
    unsigned kind = LLVMGetMDKindIDInContext(lw_context(), name, strlen(name));
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(kernel, &count);
    LLVMValueRef node = NULL;
    for (unsigned i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) == kind)
            node = LLVMMetadataAsValue(lw_context(), LLVMValueMetadataEntriesGetMetadata(entries, i));
    LLVMDisposeValueMetadataEntries(entries);
    return node && index < LLVMGetMDNodeNumOperands(node) ? LLVMGetOperand(node, index) : NULL;
}

static const char *text_annotation(LLVMValueRef kernel, const char *name, unsigned index) {
    LLVMValueRef operand = annotation(kernel, name, index);
    unsigned length = 0;
    const char *text = operand ? LLVMGetMDString(operand, &length) : NULL;
    return length ? lw_format("%.*s", (int)length, text) : "";
}

static uint32_t number_annotation(LLVMValueRef kernel, const char *name, unsigned index) {
    LLVMValueRef operand = annotation(kernel, name, index);
    return operand && LLVMIsAConstantInt(operand) ? LLVMConstIntGetZExtValue(operand) : 0;
}

static uint32_t access_qualifier(const char *word) {
    if (strcmp(word, "read_only") == 0)
        return CL_KERNEL_ARG_ACCESS_READ_ONLY;
    if (strcmp(word, "write_only") == 0)
        return CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
    return strcmp(word, "read_write") == 0 ? CL_KERNEL_ARG_ACCESS_READ_WRITE : CL_KERNEL_ARG_ACCESS_NONE;
}

static uint32_t type_qualifier(const char *words) {
    return (strstr(words, "const") ? CL_KERNEL_ARG_TYPE_CONST : 0) |
           (strstr(words, "restrict") ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
           (strstr(words, "volatile") ? CL_KERNEL_ARG_TYPE_VOLATILE : 0) |
           (strstr(words, "pipe") ? CL_KERNEL_ARG_TYPE_PIPE : 0);
}

static void classify(lw_argument_info *argument, LLVMTypeRef type, const char *base_type) {
    unsigned space = lw_is_kind(type, LLVMPointerTypeKind) ? LLVMGetPointerAddressSpace(type) : LW_PRIVATE;
    argument->kind = space == LW_PRIVATE ? LW_ARGUMENT_VALUE
                     : space == LW_LOCAL ? LW_ARGUMENT_LOCAL
                                         : LW_ARGUMENT_BUFFER;
    if (argument->type_qualifier & CL_KERNEL_ARG_TYPE_PIPE)
        argument->kind = LW_ARGUMENT_PIPE;
    for (size_t i = 0; i < LW_COUNT(opaque_types); i++) {
        if (strcmp(base_type, opaque_types[i].name) == 0) {
            argument->kind = opaque_types[i].kind;
            argument->image_type = opaque_types[i].image_type;
        }
    }
    if (argument->kind == LW_ARGUMENT_SAMPLER || space == LW_PRIVATE)
        argument->address_qualifier = CL_KERNEL_ARG_ADDRESS_PRIVATE;
    else if (space == LW_CONSTANT)
        argument->address_qualifier = CL_KERNEL_ARG_ADDRESS_CONSTANT;
    else
        argument->address_qualifier = space == LW_LOCAL ? CL_KERNEL_ARG_ADDRESS_LOCAL : CL_KERNEL_ARG_ADDRESS_GLOBAL;
    if (argument->kind == LW_ARGUMENT_VALUE && lw_is_kind(type, LLVMIntegerTypeKind))
        argument->flags |= LW_ARGUMENT_INTEGER;
}

/* Puts the argument at the end of the block. A struct is passed by a pointer that says what it points to. */
static void place(lw_argument_info *argument, LLVMValueRef kernel, unsigned index, uint32_t *block_size) {
    LLVMModuleRef module = LLVMGetGlobalParent(kernel);
    LLVMAttributeRef by_value = lw_find_attribute(kernel, index + 1, "byval");
    LLVMAttributeRef aligned = by_value ? lw_find_attribute(kernel, index + 1, "align") : NULL;
    LLVMTypeRef type = by_value ? LLVMGetTypeAttributeValue(by_value) : LLVMTypeOf(LLVMGetParam(kernel, index));
    uint64_t alignment = LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(module), type);
    alignment = LW_MAX(alignment, aligned ? LLVMGetEnumAttributeValue(aligned) : 1);
    uint64_t offset = LW_ROUND_UP(*block_size, LW_MIN(alignment, LW_ARGUMENTS_ALIGNMENT));
    uint64_t size = lw_size_of(module, type);
    if (offset + size > INT32_MAX)
        lw_fatal("the arguments of the kernel '%s' take more than 2 GiB", lw_name(kernel));
    argument->offset = offset;
    argument->size = size;
    *block_size = offset + size;
}

static void describe_arguments(LLVMValueRef kernel, lw_kernel_info *info) {
    info->argument_count = LLVMCountParams(kernel);
    info->arguments = lw_new(lw_argument_info, info->argument_count);
    for (unsigned i = 0; i < info->argument_count; i++) {
        lw_argument_info *argument = &info->arguments[i];
        argument->name = text_annotation(kernel, "kernel_arg_name", i);
        argument->type_name = text_annotation(kernel, "kernel_arg_type", i);
        argument->access_qualifier = access_qualifier(text_annotation(kernel, "kernel_arg_access_qual", i));
        argument->type_qualifier = type_qualifier(text_annotation(kernel, "kernel_arg_type_qual", i));
        classify(argument, LLVMTypeOf(LLVMGetParam(kernel, i)), text_annotation(kernel, "kernel_arg_base_type", i));
        place(argument, kernel, i, &info->arguments_size);
        if (argument->kind == LW_ARGUMENT_BUFFER && lw_is_only_read(LLVMGetParam(kernel, i)))
            argument->flags |= LW_ARGUMENT_ONLY_READ;
        if (argument->kind == LW_ARGUMENT_LOCAL)
            info->flags |= LW_KERNEL_OBSERVES_GROUP;
    }
}

static const char *scalar_name(LLVMTypeRef type) {
    if (!lw_is_kind(type, LLVMIntegerTypeKind))
        return lw_is_kind(type, LLVMHalfTypeKind) ? "half" : lw_is_kind(type, LLVMFloatTypeKind) ? "float" : "double";
    unsigned bits = LLVMGetIntTypeWidth(type);
    return bits <= 8 ? "char" : bits == 16 ? "short" : bits == 32 ? "int" : "long";
}

static void add_type_hint(lw_text *text, LLVMValueRef kernel) {
    LLVMValueRef example = annotation(kernel, "vec_type_hint", 0);
    if (!example)
        return;
    LLVMTypeRef element = lw_element_type(LLVMTypeOf(example));
    unsigned count = lw_element_count(LLVMTypeOf(example));
    bool is_unsigned = lw_is_kind(element, LLVMIntegerTypeKind) && !number_annotation(kernel, "vec_type_hint", 1);
    lw_text_format(text, " vec_type_hint(%s%s%.0u)", is_unsigned ? "u" : "", scalar_name(element),
                   count > 1 ? count : 0);
}

static const char *attributes_of(LLVMValueRef kernel) {
    static const char *const with_numbers[] = {"work_group_size_hint", "reqd_work_group_size",
                                               "intel_reqd_sub_group_size"};
    lw_text text = {0};
    add_type_hint(&text, kernel);
    for (const char *const *name = with_numbers; name < with_numbers + LW_COUNT(with_numbers); name++) {
        if (!annotation(kernel, *name, 0))
            continue;
        lw_text_format(&text, " %s", *name);
        for (unsigned i = 0; annotation(kernel, *name, i); i++)
            lw_text_format(&text, "%c%u", i ? ',' : '(', number_annotation(kernel, *name, i));
        lw_text_add(&text, ")");
    }
    return text.size ? text.data + 1 : "";
}

static bool needs_uniform_groups(LLVMValueRef kernel) {
    static const char name[] = LW_UNIFORM_GROUPS;
    LLVMAttributeRef attribute = LLVMGetStringAttributeAtIndex(kernel, LLVMAttributeFunctionIndex, name, strlen(name));
    unsigned length;
    return attribute && lw_starts_with(LLVMGetStringAttributeValue(attribute, &length), "true");
}

static uint64_t size_of_variables(const lw_list *variables) {
    uint64_t size = 0;
    lw_each (LLVMValueRef, variable, variables) {
        size = LW_ROUND_UP(size, LW_MAX(LLVMGetAlignment(variable), 1));
        size += lw_size_of(LLVMGetGlobalParent(variable), LLVMGlobalGetValueType(variable));
    }
    return size;
}

lw_kernel_info lw_describe_kernel(LLVMValueRef kernel, uint32_t target) {
    const lw_usage *usage = lw_check_function(kernel, target);
    lw_kernel_info info = {
        .name = lw_format("%s", lw_name(kernel)),
        .attributes = attributes_of(kernel),
        .flags = usage->flags | (needs_uniform_groups(kernel) ? LW_KERNEL_UNIFORM_GROUPS : 0),
        .required_sub_group_size = number_annotation(kernel, "intel_reqd_sub_group_size", 0),
        .required_sub_group_count = number_annotation(kernel, LW_SUB_GROUP_COUNT, 0),
        .local_size = size_of_variables(&usage->local_variables),
        .private_size = usage->private_size,
    };
    for (unsigned i = 0; i < 3 && annotation(kernel, "reqd_work_group_size", 0); i++)
        info.required_group_size[i] = LW_MAX(number_annotation(kernel, "reqd_work_group_size", i), 1);
    uint32_t width = info.required_sub_group_size;
    uint32_t widest = target == LW_TARGET_CPU ? LW_CPU_WIDEST_SUB_GROUP : LW_CUDA_WARP_SIZE;
    if (width > widest || (width & (width - 1)))
        lw_error(kernel, "the sub-group size %u is not a power of two up to %u", width, widest);
    describe_arguments(kernel, &info);
    return info;
}
