/* Sources and options as people write them, and the logs of those that are wrong. */
#include "base/text.h"
#include "compiler/support.h"

#include <stdio.h>

TEST(an_error_shows_file_line_and_caret) {
    const char *log = log_of_build("\nkernel void run() { missing = 1; }", "", CL_BUILD_PROGRAM_FAILURE);
    CHECK_CONTAINS(log, "<source>:2:21: error: use of undeclared identifier 'missing'");
    CHECK_CONTAINS(log, "|                     ^");
}

TEST(warnings_follow_the_options) {
    const char *source = "#warning careful\n" KERNEL_OF("1");
    CHECK_CONTAINS(log_of_build(source, "", CL_SUCCESS), "warning: careful");
    CHECK_STRING(log_of_build(source, "-w", CL_SUCCESS), "");
    CHECK_CONTAINS(log_of_build(source, "-Werror", CL_BUILD_PROGRAM_FAILURE), "error: careful");
}

TEST(recursion_is_refused) {
    const char *source = "int odd(int n);\n"
                         "int even(int n) { return n ? odd(n - 1) : 1; }\n"
                         "int odd(int n) { return n ? even(n - 1) : 0; }\n" KERNEL_OF("even(*out)");
    CHECK_CONTAINS(log_of_build(source, "", CL_BUILD_PROGRAM_FAILURE), ":3:29: error: 'odd' calls 'even' recursively");
}

TEST(a_jump_from_assembly_is_refused) {
    const char *source = "kernel void run(global int *out) { __asm__ goto(\"\" :::: end); *out = 1; end:; }";
    CHECK_CONTAINS(log_of_build(source, "", CL_BUILD_PROGRAM_FAILURE), ":1:36: error: OpenCL allows no jump");
}

TEST(what_is_undefined_fails_only_where_a_kernel_needs_it) {
    const char *function = "int lost(void);\n" KERNEL_OF("lost()");
    const char *variable = "extern constant int lost;\n" KERNEL_OF("lost");
    CHECK_CONTAINS(log_of_build(function, "", CL_BUILD_PROGRAM_FAILURE),
                   "function 'lost' is declared but never defined");
    CHECK_CONTAINS(log_of_build(variable, "", CL_BUILD_PROGRAM_FAILURE),
                   "variable 'lost' is declared but never defined");
    CHECK_EQUAL(result_of("int lost(void); int unused(void) { return lost(); }\n" KERNEL_OF("4"), ""), 4);
}

TEST(a_huge_table_is_refused) {
    const char *source = "constant int table[1L << 31] = {1};" KERNEL_OF("table[*out]");
    CHECK_CONTAINS(log_of_build(source, "", CL_BUILD_PROGRAM_FAILURE),
                   "with 'table', the variables at program scope pass");
}

TEST(inline_needs_no_other_definition) {
    const char *source =
        "inline int twice(int x) { return 2 * x; }\n"
        "__attribute__((noinline)) inline int thrice(int x) { return 3 * x; }\n" KERNEL_OF("twice(thrice(4))");
    CHECK_EQUAL(result_of(source, ""), 24);
    CHECK_EQUAL(result_of(source, "-cl-opt-disable"), 24);
}

TEST(every_standard_option_is_taken) {
    const char *options = "-cl-single-precision-constant -cl-denorms-are-zero -cl-fp32-correctly-rounded-divide-sqrt "
                          "-cl-opt-disable -cl-strict-aliasing -cl-mad-enable -cl-no-signed-zeros "
                          "-cl-unsafe-math-optimizations -cl-finite-math-only -cl-fast-relaxed-math "
                          "-cl-uniform-work-group-size -cl-no-subgroup-ifp -w -Werror -cl-kernel-arg-info -g";
    CHECK_EQUAL(result_of(KERNEL_OF("sizeof(1.0) * 10 + __FAST_RELAXED_MATH__"), options), 41);
}

TEST(denormals_are_flushed_on_request) {
    const char *source = KERNEL_OF("as_int(as_float(-*out) * 2.0f)");
    CHECK_EQUAL(result_of(source, ""), 2);
    CHECK_EQUAL(result_of(source, "-cl-denorms-are-zero"), 0);
}

TEST(the_language_version_is_chosen) {
    CHECK_EQUAL(result_of(KERNEL_OF("__OPENCL_C_VERSION__"), NULL), 120);
    CHECK_EQUAL(result_of(KERNEL_OF("__OPENCL_C_VERSION__"), "-cl-std=CL1.1"), 110);
    CHECK_EQUAL(result_of(KERNEL_OF("__OPENCL_C_VERSION__"), "-cl-std=CL3.0"), 300);
    CHECK_EQUAL(result_of(KERNEL_OF("__OPENCL_C_VERSION__ + memory_scope_device - 2"), "-cl-std=CL3.1 -Werror"), 310);
}

TEST(a_bad_option_is_named) {
    CHECK_CONTAINS(log_of_build(KERNEL_OF("1"), "-cl-quick", CL_INVALID_BUILD_OPTIONS), "unknown option '-cl-quick'");
    CHECK_CONTAINS(log_of_build(KERNEL_OF("1"), "-cl-std=CL9", CL_INVALID_BUILD_OPTIONS), "-cl-std=CL9 is none of");
    CHECK_CONTAINS(log_of_build(KERNEL_OF("1"), "-D", CL_INVALID_BUILD_OPTIONS), "-D needs a value");
    CHECK_CONTAINS(log_of_build(KERNEL_OF("1"), "-I \"a b", CL_INVALID_BUILD_OPTIONS), "never closed");
    CHECK_CONTAINS(log_of_build(KERNEL_OF("1"), "-I a b", CL_INVALID_BUILD_OPTIONS), "put quotation marks");
    CHECK_CONTAINS(log_of_build(KERNEL_OF("1"), "-create-library", CL_INVALID_BUILD_OPTIONS), "clLinkProgram");
}

TEST(definitions_are_quoted_as_in_a_shell) {
    const char *options = "-DA -D B=\"2 + 3\"\t-D 'C=4 * 5'\n-DD=' ' -DE=\\\"ab\\\" -D F(x)=x+x";
    CHECK_EQUAL(result_of(KERNEL_OF("A + (B) + C + D + sizeof E + F(50)"), options), 1 + 5 + 20 + ' ' + 3 + 100);
}

TEST(include_paths_may_be_odd) {
    write_file("my kernels/ядро 核/it's.h", "#define VALUE 6\n");
    char options[1024];
    snprintf(options, sizeof options, "-I \"%s\"", path_of("my kernels/ядро 核"));
    CHECK_EQUAL(result_of("#include \"it's.h\"\n" KERNEL_OF("VALUE"), options), 6);
    snprintf(options, sizeof options, "-I%s", path_of("my\\ kernels"));
    CHECK_EQUAL(result_of("#include <ядро 核/it's.h>\n" KERNEL_OF("VALUE"), options), 6);
}

TEST(text_is_taken_as_editors_save_it) {
    CHECK_EQUAL(result_of("\xef\xbb\xbf#define A \\\r\n 1\r\n\xef\xbb\xbf" KERNEL_OF("A") "\x1a", ""), 1);
    CHECK_EQUAL(result_of("#define A 2\r// Mac\r" KERNEL_OF("A"), ""), 2);
    CHECK_STRING(log_of_build("// caf\xe9\n/* \xd1\xf3\xec\xec\xe0 */" KERNEL_OF("3"), "-Werror", CL_SUCCESS), "");
    /* In Shift JIS this character ends in a backslash's byte. In UTF-8 a backslash is one. */
    CHECK_EQUAL(result_of("// \x95\x5c\r\n#define A 4\n" KERNEL_OF("A"), ""), 4);
    /* Two characters of Shift JIS, whose first three bytes have the shape of UTF-8 but are none. */
    CHECK_EQUAL(result_of("// \xe0\x81\x95\x5c\n#define A 6\n" KERNEL_OF("A"), ""), 6);
    CHECK_EQUAL(result_of("#define A 5\n// 表\\\n#undef A\n" KERNEL_OF("A"), "-w"), 5);
}

TEST(a_length_may_count_the_terminator) {
    static const char padded[100] = "#define A 7\n";
    const char *strings[] = {padded, KERNEL_OF("A")};
    cl_program program = clCreateProgramWithSource(opencl()->context, 2, strings, (size_t[]){sizeof padded, 0}, NULL);
    REQUIRE_CL(clBuildProgram(program, 0, NULL, "-Werror", NULL, NULL));
    CHECK_EQUAL(run_program(program), 7);
}

#define MARK "\xef\xbb\xbf"

TEST(a_byte_order_mark_stays_where_it_is_part_of_something) {
    CHECK_EQUAL(result_of(MARK KERNEL_OF("sizeof \"a" MARK "b\""), ""), 6);
    CHECK_EQUAL(result_of(KERNEL_OF("sizeof \"\\\"//\\\r\n" MARK MARK "\"" MARK), ""), 10);
    CHECK_EQUAL(result_of(KERNEL_OF("('\"' & 0) + " MARK "sizeof \"" MARK "\""), ""), 4);
    CHECK_EQUAL(result_of("// \"\n" MARK "/* ' */" MARK KERNEL_OF("sizeof \"" MARK "\""), ""), 4);
    CHECK_EQUAL(result_of("#if 0\nit's\n#endif\n" MARK KERNEL_OF("2"), ""), 2);
    CHECK_EQUAL(result_of(KERNEL_OF("sizeof R\"x(\")\n" MARK ")x\" " MARK), "-cl-std=CLC++"), 7);
}

TEST(forgiven_slips_stay_out_of_the_log) {
    const char *source = "int get(int *p) { return *p; }\n" KERNEL_OF("get(out) + get(out) + missing");
    const char *log = log_of_build(source, "", CL_BUILD_PROGRAM_FAILURE);
    CHECK_CONTAINS(log, "undeclared identifier 'missing'");
    CHECK_CONTAINS(log, "1 error generated");
}

TEST(what_no_compiler_forgives_is_still_refused) {
    CHECK_CONTAINS(log_of_build("int count = 0;" KERNEL_OF("count"), "", CL_BUILD_PROGRAM_FAILURE),
                   "must reside in constant address space");
    CHECK_CONTAINS(log_of_build(KERNEL_OF("*(local int *)out"), "", CL_BUILD_PROGRAM_FAILURE), "changes address space");
    CHECK_CONTAINS(log_of_build("kernel void run(int *out) {}", "", CL_BUILD_PROGRAM_FAILURE), "pointer arguments");
}

/* They are declared only for a source that turns out to name one. */
TEST(intels_sub_group_functions_are_found_however_they_are_named) {
    CHECK_EQUAL(result_of("#define OWN(name) intel_##name\n" KERNEL_OF("OWN(sub_group_shuffle)(5, 0)"), ""), 5);
    CHECK_EQUAL(result_of(KERNEL_OF("SHUFFLE(6, 0)"), "-DSHUFFLE=intel_sub_group_shuffle"), 6);
    const char *overloading = "int SHUFFLE(char x) { return x; } int get(int *p) { return SHUFFLE(*p, 0); }";
    lw_text source = {0};
    lw_text_format(&source, "%s%s", overloading, KERNEL_OF("get(out) + SHUFFLE(8)"));
    CHECK_EQUAL(result_of(source.data, "-DSHUFFLE=intel_sub_group_shuffle"), 7);
    lw_text_free(&source);
}

TEST(a_failed_build_lists_the_errors_of_every_function) {
    const char *log =
        log_of_build("int f(void) { return one; }\nint g(void) { return two; }", "", CL_BUILD_PROGRAM_FAILURE);
    CHECK_CONTAINS(log, "'one'");
    CHECK_CONTAINS(log, "'two'");
}
