/* A source as SPIR-V. The translator cannot read this LLVM's IR, so the Clang of its own release feeds it. LLVM's
 * SPIR-V back end would need neither, but it writes invalid or wrong modules for ordinary kernels. */
#include "base/os/path.h"
#include "base/settings.h"
#include "compiler/builtins/link.h"
#include "compiler/builtins/signature.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/portable.h"
#include "compiler/ir/reply.h"
#include "compiler/ir/unit.h"
#include "compiler/spirv/spirv.h"

#include <string.h>

/* Those that stand for OpenCL's own extensions. */
#define EXTENSIONS                                                                                        \
    "+SPV_EXT_shader_atomic_float_add,+SPV_EXT_shader_atomic_float_min_max,+SPV_KHR_integer_dot_product," \
    "+SPV_KHR_subgroup_rotate,+SPV_KHR_linkonce_odr,+SPV_KHR_bit_instructions"

/* SPIR-V compares and exchanges only integers, and the translator does not convert. This follows a macro's name. */
#define ON_BITS                                                                                                       \
    "(object, expected, desired, ...)=%s("                                                                            \
    "_Generic(+*(expected), float: (atomic_int *)(object), double: (atomic_long *)(object), default: (object)),"      \
    "_Generic(+*(expected), float: (int *)(expected), double: (long *)(expected), default: (expected)),"              \
    "_Generic(+*(expected), float: as_int((float)(desired)), double: as_long((double)(desired)), default: (desired))" \
    ", ##__VA_ARGS__)"

/* Our own translator only reads. */
static const char *find_writing_translator(void) {
    const char *chosen = lw_setting_text(LW_SETTING_SPIRV_TRANSLATOR);
    const char *translator = chosen ? chosen : "/usr/bin/llvm-spirv-15";
    if (!lw_may_access(translator, LW_MAY_RUN))
        lw_fatal("writing SPIR-V needs the Khronos translator, which Debian has as llvm-spirv-15");
    return translator;
}

/* /usr/bin/llvm-spirv-15 goes with /usr/bin/clang-15. */
static const char *clang_beside(const char *translator) {
    const char *name = strrchr(translator, '/');
    if (!name || !lw_starts_with(name, "/llvm-spirv"))
        lw_fatal("cannot tell which Clang goes with the translator %s", translator);
    return lw_format("%.*s/clang%s", (int)(name - translator), translator, name + strlen("/llvm-spirv"));
}

static void add_arguments(lw_list *arguments, const char *const *words) {
    while (*words)
        lw_push(arguments, (void *)*words++);
}

static void exchange_reals_as_bits(lw_list *arguments, LLVMModuleRef module) {
    lw_each_function (function, module) {
        lw_signature signature = lw_demangle(lw_name(function));
        if (LLVMIsDeclaration(function) && lw_starts_with(signature.name, "atomic_compare_exchange_") &&
            signature.parameters[2].kind == LW_REAL)
            lw_push(arguments, lw_format("-D%s" ON_BITS, signature.name, signature.name));
    }
}

static bool declares(LLVMModuleRef module, const char *name) {
    lw_each_function (function, module)
        if (LLVMIsDeclaration(function) && strcmp(lw_source_name(function), name) == 0)
            return true;
    return false;
}

/* That Clang lets a program's function hide the built-in ones of its name, and the translator takes it for one. */
static void refuse_own_overloads(LLVMModuleRef module) {
    lw_each_function (function, module) {
        if (LLVMIsDeclaration(function))
            continue;
        const char *name = lw_source_name(function);
        if (declares(module, name) || (lw_starts_with(lw_name(function), "_Z") && lw_is_builtin(lw_name(function))))
            lw_fatal("the translator cannot tell the program's '%s' from the built-in function; rename it", name);
    }
}

static lw_bytes source_with_declarations(const lw_request *request) {
    lw_bytes source = lw_clean_source(request->inputs[0].name, request->inputs[0].bytes);
    lw_text text = {0};
    lw_text_format(&text, "%s#line 1\n", lw_declarations);
    lw_text_append(&text, source.data, source.size);
    return lw_whole_text(text);
}

static lw_bytes compile_for_translator(const lw_request *request, const lw_options *options, LLVMModuleRef module,
                                       const char *clang) {
    lw_list arguments = {0}, language = lw_language_arguments(request, options);
    char folder[LW_PATH_SIZE];
    lw_parent_folder(request->inputs[0].name, folder);
    add_arguments(&arguments, (const char *[]){clang, "--target=spir64", "-O0", "-w", "-c", "-emit-llvm", "-o", "-",
                                               "-Xclang", "-disable-O0-optnone", "-iquote", folder, NULL});
    if (lw_ends_with(clang, "-15"))
        add_arguments(&arguments, (const char *[]){"-Xclang", "-no-opaque-pointers", NULL});
    /* C99's `inline` would leave a function undefined at -O0. */
    if (!lw_is_cxx(options))
        lw_push(&arguments, "-fgnu89-inline");
    exchange_reals_as_bits(&language, module);
    lw_each (const char *, word, &language)
        add_arguments(&arguments, (const char *[]){"-Xclang", word, NULL});
    add_arguments(&arguments, (const char *[]){lw_is_cxx(options) ? "-xclcpp" : "-xcl", "-", NULL});
    lw_push(&arguments, NULL);
    return lw_run_tool((const char **)arguments.items, source_with_declarations(request),
                       "the Clang that goes with the SPIR-V translator cannot compile this source");
}

lw_bytes lw_write_spirv(const lw_request *request, const lw_options *options, LLVMModuleRef module) {
    const char *translator = find_writing_translator();
    refuse_own_overloads(module);
    lw_bytes bitcode = compile_for_translator(request, options, module, clang_beside(translator));
    const char *extensions = "--spirv-ext=" EXTENSIONS;
    const char *arguments[] = {translator, "--spirv-max-version=1.3", extensions, "-o", "-", "-", NULL};
    lw_bytes spirv = lw_run_tool(arguments, bitcode, "the translator cannot say this program in SPIR-V");
    return lw_whole_text(lw_drop_internal_linkage(spirv));
}
