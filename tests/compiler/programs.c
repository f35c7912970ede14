/* Programs through the API: separate compiling and linking, binaries, and queries. */
#include "base/file.h"
#include "compiler/support.h"

#include <stdlib.h>

static cl_program compiled(const char *source) {
    cl_program program = program_of(source);
    REQUIRE_CL(clCompileProgram(program, 0, NULL, "", 0, NULL, NULL, NULL, NULL));
    return program;
}

/* Releases its inputs. */
static cl_program linked(cl_program first, cl_program second, const char *options, cl_int expected) {
    cl_int code;
    cl_program inputs[] = {first, second};
    cl_program program = clLinkProgram(opencl()->context, 0, NULL, options, second ? 2 : 1, inputs, NULL, NULL, &code);
    CHECK_STATUS(code, expected);
    CHECK_CL(clReleaseProgram(first));
    if (second)
        CHECK_CL(clReleaseProgram(second));
    return program;
}

static cl_program_binary_type type_of(cl_program program) {
    cl_program_binary_type type;
    REQUIRE_CL(clGetProgramBuildInfo(program, opencl()->device, CL_PROGRAM_BINARY_TYPE, sizeof type, &type, NULL));
    return type;
}

/* Releases the original. */
static cl_program reloaded(cl_program original) {
    size_t size;
    cl_int code;
    unsigned char *binary = binary_of(original, &size);
    cl_program copy = program_from_binary(binary, size, &code);
    REQUIRE_CL(code);
    CHECK_EQUAL(type_of(copy), type_of(original));
    CHECK_CL(clReleaseProgram(original));
    free(binary);
    return copy;
}

TEST(objects_and_libraries_link_also_from_binaries) {
    cl_program table = compiled("constant int table[] = {10, 20, 30};");
    cl_program pick = compiled("extern constant int table[3]; int pick(int i) { return table[i]; }");
    CHECK_EQUAL(type_of(table), CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    cl_program library = linked(reloaded(table), pick, "-create-library -enable-link-options", CL_SUCCESS);
    CHECK_EQUAL(type_of(library), CL_PROGRAM_BINARY_TYPE_LIBRARY);
    cl_program main = compiled("int pick(int i);" KERNEL_OF("pick(2)"));
    cl_program program = linked(main, reloaded(library), "-cl-fast-relaxed-math", CL_SUCCESS);
    CHECK_EQUAL(type_of(program), CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    CHECK_STATUS(clBuildProgram(program, 0, NULL, "", NULL, NULL), CL_INVALID_OPERATION);
    CHECK_EQUAL(run_program(program), 30);
}

TEST(an_inline_function_serves_other_objects) {
    cl_program definer =
        compiled("inline int f(void) { return 6; } int g(void) { return 1; } kernel void k() { f(); }");
    cl_program user = compiled("int f(void), g(void);" KERNEL_OF("f() + g()"));
    CHECK_EQUAL(run_program(linked(definer, user, "", CL_SUCCESS)), 7);
}

TEST(each_object_calls_its_own_inline_function) {
    cl_program other = compiled("inline int f(void) { return 2; } int g(void) { return f(); }");
    cl_program library = linked(other, NULL, "-create-library", CL_SUCCESS);
    cl_program main = compiled("inline int f(void) { return 1; } int g(void);" KERNEL_OF("10 * g() + f()"));
    CHECK_EQUAL(run_program(linked(main, reloaded(library), "", CL_SUCCESS)), 21);
}

TEST(a_failed_link_gives_a_program_with_a_log) {
    static const char *const cases[][3] = {
        {"int f(void);" KERNEL_OF("f()"), "int g(void) { return 1; }", "'f' is declared but never defined"},
        {"int f(void) { return 1; }", "int f(void) { return 2; }", "'f': symbol multiply defined"},
        {"int f(float);" KERNEL_OF("f(1)"), "int f(int x) { return x; }", "does not match the function's definition"},
    };
    for (size_t i = 0; i < LW_COUNT(cases); i++) {
        cl_program program = linked(compiled(cases[i][0]), compiled(cases[i][1]), "", CL_LINK_PROGRAM_FAILURE);
        CHECK_CONTAINS(log_of(program), cases[i][2]);
        CHECK_CL(clReleaseProgram(program));
    }
    CHECK(!linked(compiled(KERNEL_OF("1")), NULL, "-nonsense", CL_INVALID_LINKER_OPTIONS));
    CHECK(!linked(compiled(KERNEL_OF("1")), program_of("int f(void);"), "", CL_INVALID_OPERATION));
}

TEST(headers_come_with_the_call) {
    cl_program headers[] = {program_of("#include \"../inner.h\"\n#define OUTER (INNER + 1)"),
                            program_of("#pragma once\nenum { INNER = 8 };")};
    const char *names[] = {"folder/outer.h", "inner.h"};
    cl_program program = program_of("#include <folder/outer.h>\n#include \"./inner.h\"\n" KERNEL_OF("OUTER"));
    REQUIRE_CL(clCompileProgram(program, 0, NULL, "", 2, headers, names, NULL, NULL));
    CHECK_EQUAL(run_program(linked(program, NULL, "", CL_SUCCESS)), 9);
    CHECK_CL(clReleaseProgram(headers[0]));
    CHECK_CL(clReleaseProgram(headers[1]));
}

TEST(a_binary_needs_a_build_before_its_kernels) {
    cl_program programs[] = {lw_test_program(opencl(), KERNEL_OF("12"), ""), compiled(KERNEL_OF("12"))};
    for (size_t i = 0; i < LW_COUNT(programs); i++) {
        cl_int code;
        cl_program program = reloaded(programs[i]);
        CHECK(!clCreateKernel(program, "run", &code));
        CHECK_STATUS(code, CL_INVALID_PROGRAM_EXECUTABLE);
        REQUIRE_CL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
        CHECK_EQUAL(run_program(program), 12);
    }
}

/* Never make these samples again: they stand for the binaries that users have stored. */
TEST(binaries_of_earlier_versions_still_run) {
    for (int version = 1; version <= 2; version++) {
        lw_text path = {0}, binary = {0};
        lw_text_format(&path, "%s/tests/compiler/samples/version%d.bin", getenv("LW_SOURCE_DIR"), version);
        REQUIRE(lw_file_read(path.data, SIZE_MAX, &binary));
        cl_int code;
        cl_program program = program_from_binary((const unsigned char *)binary.data, binary.size, &code);
        REQUIRE_CL(code);
        REQUIRE_CL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
        CHECK_EQUAL(run_program(program), 1234);
        lw_text_free(&binary);
        lw_text_free(&path);
    }
}

static void CL_CALLBACK note_status(cl_program program, void *status) {
    CHECK_CL(clGetProgramBuildInfo(program, opencl()->device, CL_PROGRAM_BUILD_STATUS, sizeof(cl_int), status, NULL));
}

TEST(a_program_is_built_again_only_without_kernels) {
    cl_build_status status = CL_BUILD_NONE;
    cl_program program = program_of(KERNEL_OF("VALUE") "kernel void other() {}");
    CHECK_STATUS(clBuildProgram(program, 0, NULL, "", note_status, &status), CL_BUILD_PROGRAM_FAILURE);
    CHECK_EQUAL(status, CL_BUILD_ERROR);
    CHECK_CL(clBuildProgram(program, 0, NULL, "-DVALUE=1", note_status, &status));
    CHECK_EQUAL(status, CL_BUILD_SUCCESS);

    char text[32];
    CHECK_CL(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof text, text, NULL));
    CHECK_STRING(text, "run;other");
    CHECK_CL(clGetProgramBuildInfo(program, opencl()->device, CL_PROGRAM_BUILD_OPTIONS, sizeof text, text, NULL));
    CHECK_STRING(text, "-DVALUE=1");

    cl_kernel kernel = clCreateKernel(program, "run", NULL);
    CHECK_STATUS(clBuildProgram(program, 0, NULL, "-DVALUE=2", NULL, NULL), CL_INVALID_OPERATION);
    CHECK_CL(clReleaseKernel(kernel));
    CHECK_CL(clBuildProgram(program, 0, NULL, "-DVALUE=2", NULL, NULL));
    CHECK_EQUAL(run_program(program), 2);
}
