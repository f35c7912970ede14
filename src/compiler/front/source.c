/* OpenCL C and C++ for OpenCL, through Clang. */
#include "compiler/front/front.h"
#include "compiler/ir/portable.h"
#include "compiler/ir/reply.h"
#include "compiler/ir/rewrite.h"

#include <stdio.h>
#include <string.h>

/* Attributes are those of -O2, but no pass runs. Remarks need the line tables. */
static const char *const fixed_arguments[] = {
    "-triple",
    LW_PORTABLE_TRIPLE,
    "-O2",
    "-relaxed-aliasing",
    "-disable-llvm-passes",
    "-disable-llvm-verifier",
    "-disable-free",
    "-nostdsysteminc",
    "-nobuiltininc",
    "-fdeclare-opencl-builtins",
    "-include",
    LW_BASE_HEADER,
    "-cl-kernel-arg-info",
    "-ffp-contract=on",
    "-dwarf-version=4",
    "-fdebug-compilation-dir=.",
    "-ferror-limit",
    "50",
    /* Errors only since Clang 15 or so. Programs in use have them, and other drivers take them. */
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=int-conversion",
    "-Wno-error=implicit-int",
    /* NaN and infinity keep their meaning under every option. */
    "-Wno-nan-infinity-disabled",
};

static void add_features(lw_list *arguments, lw_target target, const char *standard) {
    lw_text switches = {0};
    lw_text_add(&switches, "-cl-ext=-all");
    for (const lw_feature *feature = lw_features; feature < lw_features + lw_feature_count; feature++) {
        if (feature->kind == LW_API_EXTENSION || feature->kind == LW_SPIRV_EXTENSION ||
            !lw_feature_is_on(feature, target))
            continue;
        lw_text_format(&switches, ",+%s", feature->name);
        /* Clang defines only the macros that it knows, and some only for certain versions of the language. */
        if (feature->kind == LW_LANGUAGE_EXTENSION || strcmp(standard, "CL3.1") == 0)
            lw_push(arguments, lw_format("-D%s=1", feature->name));
    }
    lw_push(arguments, switches.data);
    lw_push(arguments, lw_has_feature(target, "__opencl_c_images") ? "-D__IMAGE_SUPPORT__=1" : "-U__IMAGE_SUPPORT__");
}

/* Clang does not know OpenCL C 3.1, which is 3.0 with some extensions that we always have. */
static void add_standard(lw_list *arguments, const char *standard) {
    bool is_3_1 = strcmp(standard, "CL3.1") == 0;
    lw_push(arguments, lw_format("-cl-std=%s", is_3_1 ? "CL3.0" : standard));
    lw_push(arguments, "-DCL_VERSION_3_1=310");
    if (is_3_1) {
        lw_push(arguments, "-U__OPENCL_C_VERSION__");
        lw_push(arguments, "-D__OPENCL_C_VERSION__=310");
    }
}

bool lw_is_cxx(const lw_options *options) {
    return strchr(options->standard, '+');
}

lw_list lw_language_arguments(const lw_request *request, const lw_options *options) {
    lw_list arguments = {0};
    add_standard(&arguments, options->standard);
    lw_push(&arguments, lw_format("-D__OPENCL_VERSION__=%u", lw_opencl_version(request->target)));
    lw_push(&arguments, "-fno-threadsafe-statics");
    if (request->target == LW_TARGET_CUDA)
        lw_push(&arguments, "-fgnu-keywords"); /* `asm`, for inline PTX */
    add_features(&arguments, request->target, options->standard);
    /* Headers that come with the request lie in the working folder, and go before those of -I. */
    if (request->input_count > 1)
        lw_push(&arguments, "-I.");
    lw_each (char *, argument, &options->clang)
        lw_push(&arguments, argument);
    lw_push(&arguments, "-I.");
    return arguments;
}

static lw_list arguments_for(const lw_request *request, const lw_options *options) {
    const char *name = request->inputs[0].name;
    bool is_for_debugging = options->flags & LW_BINARY_DEBUG;
    lw_list arguments = {0}, language = lw_language_arguments(request, options);
    for (size_t i = 0; i < LW_COUNT(fixed_arguments); i++)
        lw_push(&arguments, (void *)fixed_arguments[i]);
    lw_each (char *, argument, &language)
        lw_push(&arguments, argument);
    lw_push(&arguments, lw_is_cxx(options) ? "-xclcpp" : "-xcl");
    lw_push(&arguments, is_for_debugging ? "-debug-info-kind=standalone" : "-debug-info-kind=line-tables-only");
    if (!is_for_debugging && request->output != LW_OUTPUT_IR)
        lw_push(&arguments, "-discard-value-names");
    if (options->source_path)
        lw_push(&arguments, lw_format("-fdebug-prefix-map=%s=%s", name, options->source_path));
    lw_push(&arguments, lw_format("%s%s", name[0] == '-' ? "./" : "", name));
    return arguments;
}

/* To declare Intel's sub-group functions is a quarter of a small build, and few sources use them. */
#define INTEL_PREFIX "intel_sub_group_"

/* Columns are a tenth of a large build, and more the larger it is. They serve only the few errors found after Clang. */
enum { MOST_TOKENS_WITH_COLUMNS = 20000 };

typedef struct {
    const lw_request *request;
    const lw_options *options;
    bool declares_intels;
} source;

typedef enum { STRICT_UNTIL_AN_ERROR, STRICT, WITH_GENERIC_POINTERS } manner;

static lw_clang_result run_clang(source *source, manner manner) {
    lw_list arguments = arguments_for(source->request, source->options);
    if (manner == WITH_GENERIC_POINTERS) {
        lw_push(&arguments, "-D__opencl_c_generic_address_space=1");
        lw_push(&arguments, "-D__LW_GENERIC_POINTERS");
    }
    if (!source->declares_intels)
        lw_push(&arguments, "-D__LW_WITHOUT_INTELS");
    lw_clang_job job = {
        .arguments = (const char **)arguments.items,
        .count = arguments.count,
        .find = lw_find_file,
        .is_whole_program = source->request->kind == LW_REQUEST_BUILD,
        .has_generic_pointers = manner == WITH_GENERIC_POINTERS,
        .stops_at_first_error = manner == STRICT_UNTIL_AN_ERROR,
        .most_tokens_with_columns = source->options->flags & LW_BINARY_DEBUG ? 0 : MOST_TOKENS_WITH_COLUMNS,
        .undeclared_prefix = source->declares_intels ? NULL : INTEL_PREFIX,
    };
    lw_clang_result result = lw_run_clang(lw_context(), &job);
    if (!result.lacks_declarations)
        return result;
    source->declares_intels = true;
    return run_clang(source, manner);
}

/* On NVIDIA's compiler a plain `int *` takes any pointer. That would change the meaning of valid programs, so only a
 * source that fails gets it. If it fails both ways, the log is the shorter list of errors. */
static LLVMModuleRef compile_leniently(const lw_request *request, const lw_options *options) {
    lw_bytes text = request->inputs[0].bytes;
    source source = {request, options, memmem(text.data, text.size, INTEL_PREFIX, strlen(INTEL_PREFIX))};
    lw_clang_result result = run_clang(&source, STRICT_UNTIL_AN_ERROR);
    if (!result.module)
        result = run_clang(&source, WITH_GENERIC_POINTERS);
    if (!result.module) {
        lw_clang_result strict = run_clang(&source, STRICT);
        if (strict.error_count <= result.error_count)
            result = strict;
    }
    fputs(result.log, stderr);
    if (!result.module)
        lw_send_failure(LW_REPLY_FAILED);
    return result.module;
}

static void mark_if_cast_from_bytes(LLVMValueRef access) {
    if (lw_opcode(access) != LLVMLoad && lw_opcode(access) != LLVMStore)
        return;
    LLVMValueRef address = lw_address_of(access);
    if (lw_opcode(address) == LLVMGetElementPtr && LLVMGetGEPSourceElementType(address) == lw_int_type(8))
        lw_mark(access, LW_CAST_FROM_BYTES);
}

LLVMModuleRef lw_compile_source(const lw_request *request, const lw_options *options) {
    lw_open_files(request);
    LLVMModuleRef module = compile_leniently(request, options);
    /* C99's `inline` promises a definition elsewhere, which programs never give. */
    lw_each_function (function, module)
        if (LLVMGetLinkage(function) == LLVMAvailableExternallyLinkage)
            LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
    /* Clang takes C++ for OpenCL C 1.2 here, though it builds on 2.0 or 3.0. */
    lw_each_function (function, module)
        if (lw_is_cxx(options) && !options->uniform_groups)
            LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, LW_UNIFORM_GROUPS,
                                             strlen(LW_UNIFORM_GROUPS));
    lw_each_function (function, module)
        lw_each_in_function (instruction, function)
            mark_if_cast_from_bytes(instruction);
    return module;
}
