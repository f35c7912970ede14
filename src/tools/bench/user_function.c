/* The host's side of a user's function: the system's C compiler makes a library of it, inside embedded/host_loop.c. */
#include "base/hash.h"
#include "base/os/library.h"
#include "base/os/names.h"
#include "base/os/path.h"
#include "base/process.h"
#include "base/text_file.h"
#include "tools/bench/embedded.h"
#include "tools/bench/internal.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SOURCE_BYTES = 16 << 20, COMMAND_NOT_FOUND = 127 };

/* In these scripts $1 is our folder, $2 the function's name and $3 further options. CC may be several words. */
#define COMPILER "exec ${CC:-cc} -x c -std=gnu11 -iquote \"$1/beside\" "
static const char preprocess_script[] = COMPILER "-E -P \"$1/own/lanework_function.h\"";
static const char compile_script[] =
    COMPILER "-O2 -shared -fPIC -fvisibility=hidden -fgnu89-inline -Werror=implicit-function-declaration $3 "
             "-DLW_FUNCTION=\"$2\" \"$1/host_loop.c\" -o \"$1/host_loop.so\" -Wl,--no-undefined -lm";

/* Compilers' messages then name the user's file, and not our copy. */
static void add_line_marker(lw_text *math, const char *file) {
    lw_text_add(math, "#line 1 \"");
    for (const unsigned char *at = (const unsigned char *)file; *at; at++)
        lw_text_format(math, *at < ' ' || *at > '~' || strchr("\"\\?", *at) ? "\\%03o" : "%c", *at);
    lw_text_add(math, "\"\n");
}

/* What comes through a pipe has its headers in the working folder. */
static const char *find_home(const char *file, char buffer[LW_PATH_SIZE]) {
    char resolved[LW_PATH_SIZE];
    if (!lw_resolve_path(file, resolved))
        return lw_find_working_folder(buffer) ? buffer : NULL;
    lw_parent_folder(resolved, buffer);
    return buffer;
}

static bool copy_file(lw_bench *bench) {
    const char *file = bench->options.file;
    lw_text math = {0};
    add_line_marker(&math, file);
    bool copied = lw_file_read_text(bench->options.path, MOST_SOURCE_BYTES, &math);
    if (!copied)
        lw_bench_fail(bench, "cannot read %s: %s", file, errno == EILSEQ ? "it is not a text file" : strerror(errno));
    lw_text_add(&math, "\n");
    char buffer[LW_PATH_SIZE];
    copied = copied && lw_bench_make_folder(bench, lw_text_string(&math), find_home(file, buffer));
    lw_text_free(&math);
    return copied;
}

static bool run_compiler(lw_bench *bench, const char *script, const char *options, lw_text *output) {
    const char *arguments[] = {lw_shell_path, "-c", script, "sh", bench->folder.data, bench->functions[0].name,
                               options,       NULL};
    lw_process compiler = {.child = {.arguments = arguments, .seconds = bench->options.seconds}};
    int cause = lw_run_process(&compiler);
    if (cause)
        lw_bench_fail(bench, "cannot start the C compiler: %s", strerror(cause));
    else if (compiler.ending.timed_out)
        lw_bench_fail(bench, "the C compiler did not finish in %lld s", bench->options.seconds);
    else if (compiler.ending.exit_code == COMMAND_NOT_FOUND)
        lw_bench_fail(bench, "the host's side needs a C compiler: install one as `cc`, or name it in CC");
    else if (compiler.ending.exit_code != 0)
        lw_bench_fail(bench, "%s must compile both as C and as OpenCL C, and the C compiler says:\n%s",
                      bench->options.file, lw_text_string(&compiler.errors));
    if (output)
        lw_text_add(output, lw_text_string(&compiler.output));
    lw_text_free(&compiler.output);
    lw_text_free(&compiler.errors);
    return !cause && compiler.ending.exit_code == 0;
}

/* Names that start with two underscores are the system headers' and the compiler's. */
static bool is_wanted(const char *name, const char *wanted) {
    return wanted ? strcmp(name, wanted) == 0 : !lw_starts_with(name, "__") && strcmp(name, "main") != 0;
}

/* In C helpers come first, so by default it is the last one. */
static bool choose_function(lw_bench *bench, const char *source) {
    char *chosen = bench->functions[0].name;
    const char *file = bench->options.file, *wanted = bench->options.function;
    size_t length = 0, capacity = sizeof bench->functions[0].name;
    lw_text name = {0};
    while (lw_next_function(&source, &name))
        if (is_wanted(lw_text_string(&name), wanted))
            length = snprintf(chosen, capacity, "%s", lw_text_string(&name));
    lw_text_free(&name);
    if (length >= capacity)
        return lw_bench_fail(bench, "the name '%s...' is longer than %zu bytes", chosen, capacity - 1);
    if (length == 0 && wanted)
        return lw_bench_fail(bench, "%s defines no function named '%s'", file, wanted);
    return length > 0 ||
           lw_bench_fail(bench, "%s defines no function; it needs one like `float f(float a, float b)`", file);
}

static bool write_own_names(lw_bench *bench, const char *source) {
    lw_text name = {0}, header = {0};
    while (lw_next_function(&source, &name))
        lw_text_format(&header, "#undef %s\n", lw_text_string(&name));
    bool written = lw_bench_write_file(bench, "lanework_own_names.h", lw_text_string(&header));
    lw_text_free(&header);
    lw_text_free(&name);
    return written;
}

static bool study_file(lw_bench *bench) {
    lw_text source = {0};
    bool fine = run_compiler(bench, preprocess_script, "", &source) &&
                choose_function(bench, lw_text_string(&source)) && write_own_names(bench, lw_text_string(&source));
    bench->edition = lw_hash_of(lw_text_string(&source), source.size).low;
    lw_text_free(&source);
    return fine;
}

static bool load_library(lw_bench *bench) {
    char path[LW_PATH_SIZE];
    snprintf(path, sizeof path, "%s/host_loop.so", bench->folder.data);
    void *library = lw_open_library(path, 0);
    if (!library)
        return lw_bench_fail(bench, "cannot load the host's loop: %s", lw_library_failure());
    lw_bench_function *function = &bench->functions[0];
    const int *float_arity = lw_find_export(library, "lw_float_arity"),
              *double_arity = lw_find_export(library, "lw_double_arity");
    function->host_loop = lw_find_export(library, "lw_host_loop");
    if (!function->host_loop || !float_arity || !double_arity || *float_arity + *double_arity == 0)
        return lw_bench_fail(bench,
                             "'%s' must take one to four floats and return a float, or the same with doubles; "
                             "--function chooses another function",
                             function->name);
    function->arity = *float_arity + *double_arity;
    function->is_double = *double_arity > 0;
    function->flops = bench->options.flops;
    bench->function_count = 1;
    return true;
}

bool lw_bench_use_file(lw_bench *bench) {
    return copy_file(bench) && study_file(bench) &&
           lw_bench_write_file(bench, "host_loop.c", lw_bench_host_loop_text) &&
           (run_compiler(bench, compile_script, "", NULL) ||
            run_compiler(bench, compile_script, "-DLW_OPENCL_NAMES", NULL)) &&
           load_library(bench);
}
