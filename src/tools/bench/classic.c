/* The host's side of the two functions that `lanework bench` measures by default. */
#include "base/hash.h"
#include "tools/bench/embedded.h"
#include "tools/bench/internal.h"

#include <string.h>
#include <tgmath.h> /* so that sin(float) is in single precision, as it is in OpenCL C */

#include "tools/bench/embedded/classic.h"

static void loop_arithmetic_bound(void *const *inputs, void *output, size_t count) {
    const float *a = inputs[0], *b = inputs[1];
    for (size_t i = 0; i < count; i++)
        ((float *)output)[i] = arithmetic_bound(a[i], b[i]);
}

static void loop_memory_bound(void *const *inputs, void *output, size_t count) {
    const float *a = inputs[0], *b = inputs[1];
    for (size_t i = 0; i < count; i++)
        ((float *)output)[i] = memory_bound(a[i], b[i]);
}

bool lw_bench_use_classic_functions(lw_bench *bench) {
    /* A square root, a sine or an exponential counts as one operation. */
    bench->functions[0] =
        (lw_bench_function){"arithmetic_bound", 2, .flops = 32 * 8 + 4, .host_loop = loop_arithmetic_bound};
    bench->functions[1] = (lw_bench_function){"memory_bound", 2, .flops = 2, .host_loop = loop_memory_bound};
    bench->function_count = 2;
    /* With these inputs no digits cancel, so a large error is a wrong result. */
    if (bench->options.from >= 0 && bench->options.to <= 1)
        bench->functions[0].tolerated_ulp = bench->functions[1].tolerated_ulp = 1024;
    bench->edition = lw_hash_of(lw_bench_classic_text, strlen(lw_bench_classic_text)).low;
    return lw_bench_make_folder(bench, lw_bench_classic_text, NULL);
}
