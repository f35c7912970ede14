/* The files in embedded/, as strings. */
#include "tools/bench/embedded.h"

#include "base/os/assembly.h"

#define EMBED(name, file) LW_EMBED_TEXT(name, LW_EMBEDDED_FOLDER file)

EMBED(lw_bench_classic_text, "classic.h");
EMBED(lw_bench_kernels_text, "kernels.cl");
EMBED(lw_bench_c_names_text, "c_names.cl");
EMBED(lw_bench_host_loop_text, "host_loop.c");
EMBED(lw_bench_style_text, "report.css");
