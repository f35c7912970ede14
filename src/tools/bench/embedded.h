/* The files in embedded/, as strings. */
#pragma once

extern const char lw_bench_classic_text[], lw_bench_c_names_text[], lw_bench_kernels_text[], lw_bench_host_loop_text[],
    lw_bench_style_text[];
