/* Tries the unary functions on all 2^32 floats, against their double-precision forms, which accuracy.c checks.
 * LW_MATH_FUNCTION keeps to the functions whose names contain it. */
#include "base/text.h"
#include "reference.h"
#include "support/opencl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ITEMS = 1 << 16 };

static const char SOURCE[] = "kernel void run(global float *errors) {\n"
                             "    double worst = 0;\n"
                             "    for (uint high = 0; high < 1 << 16; high++) {\n"
                             "        float x = as_float(high << 16 | (uint)get_global_id(0));\n"
                             "        double actual = FUNCTION(x), expected = FUNCTION((double)x);\n"
                             "        double error = fabs(clamp(actual, -0x1p128, 0x1p128) -\n"
                             "                            clamp(expected, -0x1p128, 0x1p128));\n"
                             "        long exponent = as_long(fmax(fabs(expected), 0x1p-126)) & 0x7ffL << 52;\n"
                             "        error *= as_double(as_long(0x1p23) + as_long(1.0) - exponent);\n"
                             "        worst = fmax(worst, isnan(actual) == isnan(expected) ? error : INFINITY);\n"
                             "    }\n"
                             "    errors[get_global_id(0)] = worst;\n"
                             "}\n";

static bool is_wanted(const math_function *function) {
    const char *wanted = getenv("LW_MATH_FUNCTION");
    size_t length = strlen(function->name);
    bool is_unary =
        lw_starts_with(function->expression, function->name) && !strcmp(function->expression + length, "(x)");
    bool has_bound = function->bound >= 1 && strcmp(function->name, "lgamma") != 0;
    return is_unary && has_bound && function->flags == ALL && (!wanted || strstr(function->name, wanted));
}

static float largest_error(const lw_test_cl *cl, const char *name) {
    char options[64];
    snprintf(options, sizeof options, "-DFUNCTION=%s", name);
    cl_kernel kernel = lw_test_kernel(cl, SOURCE, options, "run");
    static float errors[ITEMS];
    cl_mem buffer = lw_test_buffer(cl, sizeof errors, NULL);
    REQUIRE_CL(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    lw_test_launch(cl, kernel, ITEMS, 0);
    lw_test_read(cl, buffer, sizeof errors, errors);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    float largest = 0;
    for (size_t i = 0; i < ITEMS; i++)
        largest = LW_MAX(largest, errors[i]);
    return largest;
}

TEST(every_float) {
    lw_test_cl cl = lw_test_open();
    for (const math_function *function = math_functions; function < math_functions + math_function_count; function++) {
        if (!is_wanted(function))
            continue;
        float error = largest_error(&cl, function->name);
        printf("float  %-16s %8.2f of %g\n", function->name, error, function->bound);
        CHECK_THAT(error <= function->bound, "%s is off by %.2f ULP", function->name, error);
    }
    lw_test_close(&cl);
}
