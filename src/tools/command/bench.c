/* `lanework bench`: the classic experiment, on every device of every vendor. */
#include "base/file.h"
#include "tools/bench/report/report.h"
#include "tools/command/cli.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* The size is a prime, and so a multiple of no group's size. */
static lw_bench bench = {.options = {.size = 10000019, .seconds = 120, .from = 0, .to = 1}};
static const char *html_path;
static bool wants_json;

static void print_now(lw_text *text) {
    if (wants_json)
        lw_text_free(text);
    lw_cli_print(text);
    fflush(stdout);
}

static void print_device(const lw_bench *measured, const lw_bench_device *device) {
    lw_text text = {0};
    lw_bench_device_as_text(measured, device, &text);
    print_now(&text);
    for (size_t function = 0; function < measured->function_count; function++) {
        lw_text warning = {0};
        if (lw_bench_describe_excess(measured, device, function, &warning))
            lw_cli_tell("warning: %s", lw_text_string(&warning));
        lw_text_free(&warning);
    }
}

static void warn_of_results(const lw_bench_function *function) {
    lw_text warning = {0};
    if (lw_bench_describe_not_finite(&bench, function, &warning))
        lw_cli_tell("warning: %s", lw_text_string(&warning));
    lw_text_free(&warning);
}

static bool measure(void) {
    if (!lw_bench_prepare(&bench))
        return false;
    for (size_t i = 0; i < bench.function_count; i++)
        warn_of_results(&bench.functions[i]);
    lw_text text = {0};
    lw_bench_host_as_text(&bench, &text);
    print_now(&text);
    return lw_bench_measure(&bench, print_device);
}

static int write_html(void) {
    lw_text html = {0};
    lw_bench_as_html(&bench, &html);
    bool written = !html.failed && lw_file_write(html_path, html.data, html.size, 0666);
    int status = written ? LW_EXIT_FINE : lw_cli_fail("cannot write %s: %s", html_path, strerror(errno));
    lw_text_free(&html);
    return status;
}

static int report(void) {
    lw_json json = {0};
    if (wants_json)
        lw_bench_as_json(&bench, &json);
    if (lw_cli_print(&json.text) != LW_EXIT_FINE || (html_path && write_html() != LW_EXIT_FINE))
        return LW_EXIT_FAILED;
    for (size_t i = 0; i < bench.device_count; i++)
        if (!bench.devices[i].error[0])
            return LW_EXIT_FINE;
    return lw_cli_fail("no device finished the experiment");
}

static int run(int count, char **operands) {
    bench.options.file = operands[0];
    if (count == 0 && (bench.options.function || bench.options.flops != 0))
        return lw_cli_usage_error("--function and --flops describe a FILE, and none is given");
    if (bench.options.flops != 0 && (bench.options.flops < 1e-6 || bench.options.flops > 1e12))
        return lw_cli_usage_error("--flops takes a number from 1e-6 to 1e12, not %g", bench.options.flops);
    if (bench.options.from > bench.options.to)
        return lw_cli_usage_error("--from (%g) is above --to (%g)", bench.options.from, bench.options.to);
    if (!lw_cli_check_opencl())
        return LW_EXIT_FAILED;
    lw_cli_wait_for_best_code(true);
    bench.options.path = count ? lw_cli_input_path(operands[0]) : NULL;
    int status = measure() ? report() : lw_cli_fail("%s", lw_text_string(&bench.error));
    lw_bench_free(&bench);
    return status;
}

const lw_subcommand lw_bench_subcommand = {
    .name = "bench",
    .operands = "[FILE]",
    .most_operands = 1,
    .summary = "measure what each device gains over one host thread",
    .details = "Applies a function to large arrays, in one host thread at -O2 and on every device: without the\n"
               "copies to and from the device, with them, and with them overlapped. It shows the speed-up, the\n"
               "errors against the host, and the limit that each run met.\n\n"
               "By default it measures an arithmetic-bound and a memory-bound function. FILE holds your own, in C\n"
               "that is also OpenCL C, such as `float f(float a, float b) { return sqrt(a) * sin(b); }`. It takes\n"
               "one to four floats and returns a float, or the same with doubles. - reads standard input.",
    .options =
        (const lw_option[]){
            {"device", 'd', "DEVICE", "only these: a number, cpu, gpu, or part of a name",
             .string = &bench.options.device},
            {"size", 'n', "N", "elements in each array (default: 10000019)", .integer = &bench.options.size, .least = 1,
             .most = 2000000000},
            {"from", 0, "X", "the lowest input (default: 0)", .real = &bench.options.from},
            {"to", 0, "X", "the highest input (default: 1)", .real = &bench.options.to},
            {"function", 0, "NAME", "the function in FILE (default: the last)", .string = &bench.options.function},
            {"flops", 0, "N", "its operations a call, for the roofline (default: estimated)",
             .real = &bench.options.flops},
            {"timeout", 0, "SECONDS", "give up on a device after so long (default: 120)",
             .integer = &bench.options.seconds, .least = 1, .most = 1000000},
            {"html", 0, "PAGE", "also draw the bars and rooflines in this file", .string = &html_path,
             .writes = LW_WRITES_FILE},
            {"json", .help = "report as JSON", .flag = &wants_json},
            {0},
        },
    .run = run,
};
