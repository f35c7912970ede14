/* Building, compiling and linking: each ends in a program binary. */
#include "abi/spirv.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/reply.h"
#include "compiler/program/program.h"
#include "compiler/spirv/spirv.h"

#include <inttypes.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/Linker.h>
#include <string.h>

static void make_internal(LLVMValueRef global) {
    if (LLVMIsDeclaration(global))
        return;
    LLVMSetComdat(global, NULL);
    if (LLVMGetLinkage(global) != LLVMPrivateLinkage)
        LLVMSetLinkage(global, LLVMInternalLinkage);
}

/* In C, objects may define an `inline` function differently. Each calls its own, and offers it to those without. */
static void share_through_alias(LLVMModuleRef module, LLVMValueRef function) {
    const char *name = lw_format("%s", lw_name(function)), *own_name = lw_format("%s.inline", name);
    LLVMSetValueName2(function, own_name, strlen(own_name));
    make_internal(function);
    LLVMSetLinkage(LLVMAddAlias2(module, LLVMGlobalGetValueType(function), 0, function, name), LLVMWeakODRLinkage);
}

/* The linker would drop a shared definition that only a later input uses. */
static LLVMModuleRef keep_shared_definitions(LLVMModuleRef module) {
    lw_each_function (function, module) {
        if (LLVMGetLinkage(function) != LLVMLinkOnceODRLinkage)
            continue;
        if (lw_is_kernel(function) || LLVMGetComdat(function))
            LLVMSetLinkage(function, LLVMWeakODRLinkage);
        else
            share_through_alias(module, function);
    }
    lw_each_global (global, module)
        if (LLVMGetLinkage(global) == LLVMLinkOnceODRLinkage)
            LLVMSetLinkage(global, LLVMWeakODRLinkage);
    return module;
}

static void note_name(lw_map *owners, LLVMValueRef global) {
    const void *key = (const void *)(uintptr_t)lw_key_of_string(lw_name(global));
    lw_put(owners, key, lw_get(owners, key) ? (void *)owners : global);
}

/* The linker takes an internal function only if something uses it, so the bodies of the others are never read. */
static void hide_what_no_other_names(LLVMModuleRef *modules, uint32_t count) {
    lw_map owners = {0}; /* by name: the one function that has it, or something else */
    for (uint32_t i = 0; i < count; i++) {
        lw_each_function (function, modules[i])
            note_name(&owners, function);
        lw_each_global (global, modules[i])
            note_name(&owners, global);
        for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(modules[i]); alias; alias = LLVMGetNextGlobalAlias(alias))
            note_name(&owners, alias);
    }
    for (uint32_t i = 0; i < count; i++)
        lw_each_function (function, modules[i])
            if (!lw_is_kernel(function) && lw_map_get(&owners, lw_key_of_string(lw_name(function))) == function)
                make_internal(function);
}

static LLVMModuleRef link_inputs(const lw_request *request, lw_binary *result) {
    LLVMModuleRef *modules = lw_new(LLVMModuleRef, request->input_count);
    uint32_t allowed_by_all = LW_BINARY_FLUSHES_DENORMALS;
    for (uint32_t i = 0; i < request->input_count; i++) {
        lw_binary binary = lw_open_binary(&request->inputs[i]);
        if (binary.target != request->target)
            lw_fatal("%s was made for another kind of device", request->inputs[i].name);
        modules[i] = lw_read_for_link(&request->inputs[i], &binary);
        result->flags |= binary.flags & ~LW_BINARY_FLUSHES_DENORMALS;
        allowed_by_all &= binary.flags;
    }
    result->flags |= allowed_by_all;
    if (result->type == LW_BINARY_EXECUTABLE)
        hide_what_no_other_names(modules, request->input_count);
    LLVMModuleRef module = lw_empty_module();
    for (uint32_t i = 0; i < request->input_count; i++)
        if (LLVMLinkModules2(module, keep_shared_definitions(modules[i])))
            lw_fatal("cannot link %s", request->inputs[i].name);
    return module;
}

/* Two sources never give one binary, even where they differ only in what no kernel uses. So a source that is new to
 * the cache is compiled in full, and its build time says what it seems to say. */
static void name_after_source(LLVMModuleRef module, lw_bytes source) {
    const char *name = lw_format("%016" PRIx64, lw_hash_of(source.data, source.size).low);
    LLVMSetSourceFileName(module, name, strlen(name));
}

static LLVMModuleRef read_source(const lw_request *request, const lw_options *options, lw_reply *reply) {
    if (lw_is_spirv(request->inputs[0].bytes))
        return lw_translate_spirv(request->inputs[0].bytes, options);
    LLVMModuleRef module = lw_compile_source(request, options);
    lw_report_files(reply);
    name_after_source(module, request->inputs[0].bytes);
    return module;
}

/* No pass looks through another name for a function or a variable. */
static void resolve_aliases(LLVMModuleRef module) {
    for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(module); alias; alias = LLVMGetNextGlobalAlias(alias)) {
        LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
        LLVMSetLinkage(alias, LLVMInternalLinkage);
    }
}

/* LLVM's lists of what is used, annotated or to be destroyed would draw all of that into every kernel's code. */
static void drop_lists(LLVMModuleRef module) {
    lw_each_global (global, module)
        if (LLVMGetLinkage(global) == LLVMAppendingLinkage && !LLVMGetFirstUse(global))
            LLVMDeleteGlobal(global);
}

/* A kernel's code and data must lie within 2 GiB of each other. */
static void limit_variables(LLVMModuleRef module) {
    uint64_t left = UINT64_C(1) << 30;
    lw_each_global (global, module) {
        if (LLVMIsDeclaration(global) || LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == LW_LOCAL)
            continue;
        uint64_t size = lw_size_of(module, LLVMGlobalGetValueType(global));
        if (size > left)
            lw_fatal("with '%s', the variables at program scope pass the limit of 1 GiB", lw_source_name(global));
        left -= size;
    }
}

static bool holds_pointer(LLVMTypeRef type) {
    unsigned count = LLVMGetNumContainedTypes(type);
    LLVMTypeRef *parts = lw_new(LLVMTypeRef, count);
    LLVMGetSubtypes(type, parts);
    for (unsigned i = 0; i < count; i++)
        if (holds_pointer(parts[i]))
            return true;
    return lw_is_kind(type, LLVMPointerTypeKind);
}

static bool variables_hold_pointers(LLVMModuleRef module) {
    lw_each_global (global, module)
        if (lw_is_program_variable(global) && holds_pointer(LLVMGlobalGetValueType(global)))
            return true;
    return false;
}

static bool is_named_constant(LLVMValueRef global) {
    return LLVMIsGlobalConstant(global) && LLVMGetUnnamedAddress(global) != LLVMGlobalUnnamedAddr;
}

/* Mutable variables keep a symbol, by which each kernel's object finds them. Each object has its own copy of the
 * constants, unless a variable could take a pointer to one from kernel to kernel. */
static void settle_variables(LLVMModuleRef module, lw_binary *binary) {
    bool shares_constants = variables_hold_pointers(module);
    unsigned count = 0;
    lw_each_global (global, module) {
        if (LLVMIsDeclaration(global) || lw_starts_with(lw_name(global), "llvm."))
            continue;
        uint64_t size = lw_size_of(module, LLVMGlobalGetValueType(global));
        binary->largest_object = LW_MAX(binary->largest_object, size);
        binary->variables_size += LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == LW_GLOBAL ? size : 0;
        make_internal(global);
        if (!lw_is_program_variable(global) && !(shares_constants && is_named_constant(global)))
            continue;
        lw_text name = {0};
        lw_text_format(&name, LW_VARIABLE_PREFIX "%u", count++);
        LLVMSetValueName2(global, name.data, name.size);
        LLVMSetLinkage(global, LLVMExternalLinkage);
        binary->flags |= LW_BINARY_HAS_VARIABLES;
    }
}

static void make_executable(LLVMModuleRef module, lw_binary *binary) {
    LLVMValueRef constructor = lw_gather_constructors(module);
    if (constructor) {
        lw_check_function(constructor, binary->target);
        binary->flags |= LW_BINARY_HAS_CONSTRUCTORS;
    }
    drop_lists(module);
    lw_list kernels = {0};
    lw_each_function (function, module) {
        if (!lw_is_kernel(function))
            make_internal(function);
        else if (function != constructor)
            lw_push(&kernels, function);
    }
    binary->kernels = lw_new(lw_kernel_info, kernels.count);
    lw_each (LLVMValueRef, kernel, &kernels)
        binary->kernels[binary->kernel_count++] = lw_describe_kernel(kernel, binary->target);
    lw_stop_after_errors();
    limit_variables(module);
    settle_variables(module, binary);
    lw_run_llvm(&(lw_unit){.module = module}, "globaldce");
}

static lw_bytes write_binary(LLVMModuleRef module, lw_binary *binary) {
    lw_write_ir(module, binary);
    lw_text bytes = {0};
    lw_binary_write(binary, &bytes);
    return lw_whole_text(bytes);
}

void lw_make_program(const lw_request *request, lw_reply *reply) {
    lw_options options = lw_parse_build_options(request->options, request->kind);
    lw_binary binary = {
        .type = request->kind == LW_REQUEST_COMPILE ? LW_BINARY_OBJECT
                : options.create_library            ? LW_BINARY_LIBRARY
                                                    : LW_BINARY_EXECUTABLE,
        .flags = options.flags,
        .target = request->target,
        .options = request->options,
    };
    LLVMModuleRef module =
        request->kind == LW_REQUEST_LINK ? link_inputs(request, &binary) : read_source(request, &options, reply);
    if (request->output == LW_OUTPUT_SPIRV) {
        reply->output = lw_write_spirv(request, &options, module);
        return;
    }
    if (binary.type == LW_BINARY_EXECUTABLE)
        resolve_aliases(module);
    lw_lower_opaque_types(module);
    if (binary.type == LW_BINARY_EXECUTABLE)
        make_executable(module, &binary);
    reply->output = request->output == LW_OUTPUT_IR ? lw_bytes_of_string(LLVMPrintModuleToString(module))
                                                    : write_binary(module, &binary);
}
