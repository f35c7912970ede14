/* Large programs: their IR is cut into pieces, and their builds take time and memory in proportion. */
#include "abi/binary.h"
#include "base/file.h"
#include "compiler/support.h"

#include <stdlib.h>

enum { ROWS = 3000 };

/* `pattern` is given the number of the repetition and the one after it. */
static void repeat(lw_text *source, int count, const char *pattern) {
    for (int i = 0; i < count; i++)
        lw_text_format(source, pattern, i, i + 1);
}

static void add_table(lw_text *source, const char *declaration) {
    lw_text_format(source, "%s[] = {", declaration);
    repeat(source, ROWS, "{%d, %d},");
    lw_text_add(source, "};\n");
}

/* All of it is used, by kernels other than `run`. */
static void add_ballast(lw_text *source) {
    lw_text_add(source, "typedef struct { int a; short b; } row;\n");
    add_table(source, "constant row table");
    lw_text_add(source, "int long_function(global int *x) { int sum = 0;");
    repeat(source, 1000, "sum = sum * %d + x[%d];\n");
    lw_text_add(source, "return sum; }\n");
    repeat(source, 200, "kernel void other%d(global int *x) { *x = table[*x + %d].b + long_function(x); }\n");
}

static int result_beside_ballast(const char *before, const char *after, const char *options) {
    lw_text source = {0};
    lw_text_add(&source, before);
    add_ballast(&source);
    lw_text_add(&source, after);
    int result = result_of(source.data, options);
    lw_text_free(&source);
    return result;
}

static lw_binary binary_from(const char *source, unsigned char **bytes) {
    size_t size;
    lw_binary binary;
    cl_program program = lw_test_program(opencl(), source, "");
    *bytes = binary_of(program, &size);
    REQUIRE(!lw_binary_read((lw_bytes){(char *)*bytes, size}, &binary));
    CHECK_CL(clReleaseProgram(program));
    return binary;
}

TEST(the_compiler_is_sent_no_more_for_what_other_kernels_use) {
    lw_text source = {0}, request = {0};
    lw_text_add(&source, KERNEL_OF("11"));
    add_ballast(&source);
    cl_program program = lw_test_program(opencl(), source.data, "");
    setenv("LANEWORK_SAVE_REQUEST", path_of("request"), 1);
    CHECK_EQUAL(run_program(program), 11);
    unsetenv("LANEWORK_SAVE_REQUEST");
    REQUIRE(lw_file_read(path_of("request"), SIZE_MAX, &request));
    CHECK_THAT(request.size < 8000, "the request has %zu bytes", request.size);
    lw_text_free(&source);
    lw_text_free(&request);
}

TEST(a_kernel_finds_what_it_uses_in_other_pieces) {
    CHECK_EQUAL(result_beside_ballast("", KERNEL_OF("table[*out + 778].b"), ""), 778);
    CHECK_EQUAL(result_beside_ballast("int twice(int x) { return 2 * x; } constant char *constant word = \"abc\";"
                                      "kernel void first(global int *x) { *x = twice(word[*x + 2]) + \"abc\"[1]; }",
                                      "kernel void run(global int *out) { first(out); *out += twice(\"abc\"[2]); }",
                                      ""),
                2 * 'b' + 'b' + 2 * 'c');
}

TEST(variables_may_point_across_pieces_and_in_circles) {
    const char *circle = "typedef struct link { const global struct link *next; int pad[2000]; } link;"
                         "extern const global link second; const global link first = {&second, {1}};"
                         "const global link second = {&first, {2}};"
                         "kernel void early(global int *x) { *x = first.pad[*x]; }";
    CHECK_EQUAL(result_beside_ballast(circle, KERNEL_OF("second.next->pad[*out + 1]"), "-cl-std=CL2.0"), 1);
    const char *variables = "global int unused[2000] = {1}; constant row *global cursor = &table[40];";
    lw_text after = {0};
    lw_text_format(&after, "%s%s", variables, KERNEL_OF("(++cursor)->b"));
    CHECK_EQUAL(result_beside_ballast("", after.data, "-cl-std=CL2.0"), 42);
    lw_text_free(&after);
}

TEST(constructors_and_debugging_work_in_a_large_program) {
    const char *counter = "struct counter { int n; counter() : n(7) {} }; global counter made;";
    CHECK_EQUAL(result_beside_ballast(counter, KERNEL_OF("made.n"), "-cl-std=CLC++"), 7);
    CHECK_EQUAL(result_beside_ballast("", KERNEL_OF("table[*out + 3].a"), "-g"), 2);
}

TEST(a_binary_whose_pieces_do_not_fit_is_refused) {
    lw_text source = {0};
    unsigned char *bytes;
    add_ballast(&source);
    lw_binary binary = binary_from(source.data, &bytes);
    REQUIRE(binary.piece_count > 2 && binary.kernels[0].piece_count > 1);
    uint32_t *numbers[] = {&binary.kernels[0].pieces[0], &binary.kernels[0].pieces[binary.kernels[0].piece_count - 1],
                           (uint32_t *)&binary.piece_ends[0], (uint32_t *)&binary.piece_ends[binary.piece_count - 1]};
    for (size_t i = 0; i < LW_COUNT(numbers); i++) {
        lw_text altered = {0};
        cl_int code;
        *numbers[i] ^= 1 << 30;
        lw_binary_write(&binary, &altered);
        *numbers[i] ^= 1 << 30;
        CHECK(!program_from_binary((unsigned char *)altered.data, altered.size, &code) && code == CL_INVALID_BINARY);
        lw_text_free(&altered);
    }
    lw_binary_free(&binary);
    free(bytes);
    lw_text_free(&source);
}

/* Each kernel's answer is found through functions that an earlier kernel has been followed through. */
TEST(kernels_that_share_functions_know_which_buffers_they_write) {
    const char *source = "int get(global int *p) { return *p; } void put(global int *p) { *p = get(p); }"
                         "global int *next(global int *p) { return p + 1; } void both(global int *p) { put(p); }"
                         "kernel void a(global int *read, global int *written) { get(read); put(written); }"
                         "kernel void b(global int *read, global int *written) { get(read); both(written); }"
                         "kernel void c(global int *read, global int *written) { get(read); both(next(written)); }"
                         "kernel void d(global int *read, global int *written) { get(read); *next(written) = 1; }";
    unsigned char *bytes;
    lw_binary binary = binary_from(source, &bytes);
    for (uint32_t i = 0; i < binary.kernel_count; i++) {
        CHECK(binary.kernels[i].arguments[0].flags & LW_ARGUMENT_ONLY_READ);
        CHECK(!(binary.kernels[i].arguments[1].flags & LW_ARGUMENT_ONLY_READ));
    }
    lw_binary_free(&binary);
    free(bytes);
}

TEST(many_kernels_over_one_deep_call_take_little_memory) {
    lw_text source = {0};
    lw_text_add(&source, "int f1000(global int *p) { return *p; }\n");
    for (int i = 999; i >= 0; i--)
        lw_text_format(&source, "int f%d(global int *p) { return f%d(p); }\n", i, i + 1);
    repeat(&source, 1000, "kernel void k%d(global int *x, global int *y) { x[%d] = f0(y); }\n");
    setenv("LANEWORK_COMPILE_MB", "200", 1);
    log_of_build(source.data, "", CL_SUCCESS);
    unsetenv("LANEWORK_COMPILE_MB");
    lw_text_free(&source);
}

/* It takes a second. If time grew with the square of the line, it would be minutes. */
TEST(a_long_last_line_needs_no_end) {
    lw_text source = {0};
    lw_text_add(&source, "kernel void run(global int *x) {");
    repeat(&source, 25000, "x[%d] += x[%d];");
    lw_text_add(&source, "}");
    setenv("LANEWORK_COMPILE_SECONDS", "30", 1);
    log_of_build(source.data, "", CL_SUCCESS);
    unsetenv("LANEWORK_COMPILE_SECONDS");
    lw_text_free(&source);
}

TEST(an_error_in_a_large_program_names_its_line) {
    lw_text source = {0};
    lw_text_add(&source, "int missing(void);\n" KERNEL_OF("missing()"));
    add_ballast(&source);
    CHECK_CONTAINS(log_of_build(source.data, "", CL_BUILD_PROGRAM_FAILURE),
                   "<source>:2: error: the function 'missing'");
    CHECK_CONTAINS(log_of_build(source.data, "-g", CL_BUILD_PROGRAM_FAILURE), "<source>:2:43: error: the function");
    lw_text_free(&source);
}
