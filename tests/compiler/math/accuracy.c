/* Runs every math built-in through the driver and compares it with its reference.
 * LW_MATH_SAMPLES sets the number of random samples and prints each function's largest error.
 * LW_MATH_FUNCTION keeps to the functions whose names contain it. */
#include "base/text.h"
#include "samples.h"
#include "support/opencl.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const number_format *format;
    int width;
    bool relaxed;
} variant;

static bool applies(const math_function *function, variant form) {
    const char *wanted = getenv("LW_MATH_FUNCTION");
    if (wanted && !strstr(function->name, wanted))
        return false;
    /* The table has the bounds of our own code for these, which a GPU replaces with its instructions. */
    if (lw_test_is_on_gpu() && (function->flags & RELAXED || strstr(function->name, "native_")))
        return false;
    if (function->flags & SINGLE && form.format != &float_format)
        return false;
    if (function->flags & SCALAR && form.width > 1)
        return false;
    return !!(function->flags & RELAXED) == form.relaxed;
}

static cl_program build_kernels(const lw_test_cl *cl, variant form) {
    const char *type = form.format->name;
    char width[12] = "";
    if (form.width > 1)
        snprintf(width, sizeof width, "%d", form.width);
    lw_text source = {0};
    lw_text_format(&source,
                   "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                   "typedef %s%s real; typedef int%s integer;\n"
                   "typedef %s2 real2; typedef %s3 real3; typedef %s4 real4;\n"
                   "#define convert convert_%s%s\n#define as_bits as_%s%s\n",
                   type, width, width, type, type, type, type, width, form.format->bits_name, width);
    for (size_t i = 0; i < math_function_count; i++) {
        if (!applies(&math_functions[i], form))
            continue;
        lw_text_format(&source,
                       "kernel void test_%s(global real *xs, global real *ys, global real *zs, global integer *ns) {\n"
                       "    size_t i = get_global_id(0);\n"
                       "    real x = xs[i], y = ys[i], z = zs[i], second;\n"
                       "    integer n = ns[i], whole;\n"
                       "    xs[i] = %s;\n"
                       "}\n",
                       math_functions[i].name, math_functions[i].expression);
    }
    cl_program program = lw_test_program(cl, source.data, form.relaxed ? "-cl-fast-relaxed-math" : NULL);
    lw_text_free(&source);
    return program;
}

/* Returns the results, which the caller frees. */
static char *run_kernel(const lw_test_cl *cl, cl_kernel kernel, variant form, const arguments *given, size_t count) {
    size_t size = form.format->size;
    char *numbers = malloc(3 * count * size);
    int *integers = malloc(count * sizeof *integers);
    REQUIRE(numbers && integers);
    for (size_t i = 0; i < count; i++) {
        const long double values[] = {given[i].x, given[i].y, given[i].z};
        for (size_t which = 0; which < 3; which++)
            memcpy(numbers + (which * count + i) * size, &(uint64_t){encode(values[which], form.format)}, size);
        integers[i] = given[i].n;
    }
    cl_mem buffers[4];
    for (cl_uint i = 0; i < 4; i++) {
        buffers[i] = i < 3 ? lw_test_buffer(cl, count * size, numbers + i * count * size)
                           : lw_test_buffer(cl, count * sizeof *integers, integers);
        REQUIRE_CL(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    }
    lw_test_launch(cl, kernel, count / form.width, 0);
    lw_test_read(cl, buffers[0], count * size, numbers);
    for (size_t i = 0; i < 4; i++)
        clReleaseMemObject(buffers[i]);
    free(integers);
    return numbers;
}

/* Infinite where the specification prescribes one result and this is another. */
static double error_in_ulp(long double actual, expectation expected, bool exact, const math_function *function,
                           const number_format *format) {
    long double nearest = rounded(expected.value, format);
    if (isnan(actual) || isnan(nearest))
        return isnan(actual) && isnan(nearest) ? 0 : INFINITY;
    bool any_zero = function->flags & (EITHER_ZERO | MODERATE);
    if (actual == 0 && nearest == 0 && !signbit(actual) != !signbit(nearest) && !any_zero)
        return INFINITY;
    if (actual == nearest && (exact || isinf(actual)))
        return 0;
    if (exact || isinf(expected.value) || (expected.value == 0 && expected.scale == 0 && actual != 0))
        return INFINITY;
    if (isinf(actual))
        actual = copysignl(ldexpl(2, format->bias), actual);
    long double scale = fmaxl(fabsl(expected.value), fabsl(expected.scale));
    return (double)(fabsl(actual - expected.value) / unit_in_last_place(scale, format));
}

/* At zero and infinity, results such as cos(0) and atanpi(infinity) must be exact. */
static bool is_prescribed(arguments given, long double value, const math_function *function) {
    return !isnormal(given.x) && value * 4 == rintl(value * 4) && fabsl(value) <= 2 && function->bound < 8192 &&
           !(function->flags & SCALAR);
}

static void check_function(const lw_test_cl *cl, cl_program program, const math_function *function, variant form) {
    const char *sweep = getenv("LW_MATH_SAMPLES");
    size_t count = (special_sample_count() + (sweep ? strtoul(sweep, NULL, 10) : 4000)) / 4 * 4;
    arguments *given = malloc(count * sizeof *given);
    REQUIRE(given);
    for (size_t i = 0; i < count; i++)
        given[i] = sample_arguments(function, form.format, i);

    char name[64];
    snprintf(name, sizeof name, "test_%s", function->name);
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    REQUIRE(kernel);
    char *results = run_kernel(cl, kernel, form, given, count);

    double bound = form.format == &half_format ? function->half_bound : function->bound;
    if (lw_test_is_on_gpu() && form.format == &float_format && strcmp(function->name, "sqrt") == 0)
        bound = 3; /* the specification's; the CPU's is rounded correctly */
    double worst = 0;
    char worst_case[256] = "";
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, results + i * form.format->size, form.format->size);
        long double actual = decode(bits, form.format);
        expectation expected = function->reference(given[i], form.format);
        bool exact = bound == 0 || is_prescribed(given[i], expected.value, function);
        double error = error_in_ulp(actual, expected, exact, function, form.format);
        if (error > worst) {
            worst = error;
            snprintf(worst_case, sizeof worst_case, "x = %a, y = %a, z = %a, n = %d gives %a for %a",
                     (double)given[i].x, (double)given[i].y, (double)given[i].z, given[i].n, (double)actual,
                     (double)expected.value);
        }
    }
    CHECK_THAT(worst <= bound, "%s %s is off by %.2f ULP: %s", form.format->name, function->name, worst, worst_case);
    if (sweep && bound > 0)
        printf("%-6s %-16s %8.2f of %g\n", form.format->name, function->name, worst, bound);
    clReleaseKernel(kernel);
    free(results);
    free(given);
}

static void check_all(variant form) {
    lw_test_cl cl = lw_test_open();
    cl_program program = build_kernels(&cl, form);
    for (size_t i = 0; i < math_function_count; i++)
        if (applies(&math_functions[i], form))
            check_function(&cl, program, &math_functions[i], form);
    clReleaseProgram(program);
    lw_test_close(&cl);
}

TEST(scalar_float) {
    check_all((variant){&float_format, 1, false});
}

TEST(scalar_double) {
    check_all((variant){&double_format, 1, false});
}

TEST(scalar_half) {
    check_all((variant){&half_format, 1, false});
}

TEST(scalar_relaxed) {
    check_all((variant){&float_format, 1, true});
}

TEST(vector_float) {
    check_all((variant){&float_format, 4, false});
}

TEST(vector_double) {
    check_all((variant){&double_format, 2, false});
}
