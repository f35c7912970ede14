/* What the tests of program building share. Their kernels are `kernel void run(global int *out)`. */
#pragma once

#include "support/opencl.h"

#define KERNEL_OF(expression) "kernel void run(global int *out) { *out = " expression "; }\n"

/* Open for the whole test program, with a cache of its own. */
const lw_test_cl *opencl(void);

/* In the test's folder. Valid until the program ends, as are the texts below. */
const char *path_of(const char *name);
const char *write_file(const char *name, const char *contents);

cl_program program_of(const char *source);
const char *log_of(cl_program program);
/* The caller frees it. */
unsigned char *binary_of(cl_program program, size_t *size);
cl_program program_from_binary(const unsigned char *binary, size_t size, cl_int *code);

/* Runs the built program's kernel once, releases the program, and returns what the kernel wrote. */
int run_program(cl_program program);
int result_of(const char *source, const char *options);

/* Expects the build to end with `code`, and returns its log. */
const char *log_of_build(const char *source, const char *options, cl_int code);
