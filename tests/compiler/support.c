/* Short ways to build and run a small program. */
#include "compiler/support.h"

#include "base/file.h"

#include <stdlib.h>
#include <string.h>

static lw_test_cl opened;

static void close_opencl(void) {
    lw_test_close(&opened);
}

const lw_test_cl *opencl(void) {
    if (!opened.context) {
        setenv("LANEWORK_CACHE_DIR", path_of("cache"), 0);
        opened = lw_test_open();
        atexit(close_opencl);
    }
    return &opened;
}

static char *lasting_memory(size_t size) {
    static char pool[1 << 20];
    static _Atomic size_t used;
    size_t end = used += size;
    REQUIRE(end <= sizeof pool);
    return pool + end - size;
}

const char *path_of(const char *name) {
    char *path = lasting_memory(strlen(lw_test_folder()) + strlen(name) + 2);
    stpcpy(stpcpy(stpcpy(path, lw_test_folder()), "/"), name);
    return path;
}

const char *write_file(const char *name, const char *contents) {
    const char *path = path_of(name);
    char *folder = strndup(path, strrchr(path, '/') - path);
    REQUIRE(lw_make_folders(folder, 0700) && lw_file_write(path, contents, strlen(contents), 0600));
    free(folder);
    return path;
}

cl_program program_of(const char *source) {
    cl_int code;
    cl_program program = clCreateProgramWithSource(opencl()->context, 1, &source, NULL, &code);
    REQUIRE_CL(code);
    return program;
}

const char *log_of(cl_program program) {
    size_t size;
    REQUIRE_CL(clGetProgramBuildInfo(program, opencl()->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size));
    char *log = lasting_memory(size);
    REQUIRE_CL(clGetProgramBuildInfo(program, opencl()->device, CL_PROGRAM_BUILD_LOG, size, log, NULL));
    return log;
}

unsigned char *binary_of(cl_program program, size_t *size) {
    REQUIRE_CL(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof *size, size, NULL));
    unsigned char *binary = malloc(*size);
    REQUIRE_CL(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    return binary;
}

cl_program program_from_binary(const unsigned char *binary, size_t size, cl_int *code) {
    cl_int status;
    cl_program program =
        clCreateProgramWithBinary(opencl()->context, 1, &opencl()->device, &size, &binary, &status, code);
    CHECK_EQUAL(status, *code);
    return program;
}

int run_program(cl_program program) {
    int result = -1;
    cl_int code;
    cl_kernel kernel = clCreateKernel(program, "run", &code);
    REQUIRE_CL(code);
    cl_mem out = lw_test_buffer(opencl(), sizeof result, &result);
    SET_ARGUMENT(kernel, 0, out);
    lw_test_launch(opencl(), kernel, 1, 1);
    lw_test_read(opencl(), out, sizeof result, &result);
    CHECK_CL(clReleaseMemObject(out));
    CHECK_CL(clReleaseKernel(kernel));
    CHECK_CL(clReleaseProgram(program));
    return result;
}

int result_of(const char *source, const char *options) {
    return run_program(lw_test_program(opencl(), source, options));
}

const char *log_of_build(const char *source, const char *options, cl_int code) {
    cl_program program = program_of(source);
    CHECK_STATUS(clBuildProgram(program, 0, NULL, options, NULL, NULL), code);
    const char *log = log_of(program);
    CHECK_CL(clReleaseProgram(program));
    return log;
}
