/* The report as one page that needs nothing else: bars of the speed-ups, and a roofline for each device. */
#include "base/escape.h"
#include "tools/bench/embedded.h"
#include "tools/bench/report/report.h"

#include <math.h>

static void add_element(lw_text *html, const char *tag, const char *content) {
    lw_text_format(html, "<%s>", tag);
    lw_escape_html(html, content);
    lw_text_format(html, "</%s>\n", tag);
}

static void add_device_name(lw_text *html, const lw_bench_device *device) {
    lw_text name = {0};
    lw_bench_describe_device(device, &name);
    add_element(html, "h3", lw_text_string(&name));
    lw_text_free(&name);
}

static void add_bar(lw_text *html, const lw_bench_name *mode, double seconds, double speedup, double longest) {
    lw_text_format(html, "<div class=row><span>%s</span><span class=track><i class=%s style='width:%.2f%%'></i>",
                   mode->words, mode->key, 100 * speedup / longest);
    lw_text_format(html, "<b>%.2f&times;</b></span><span class=time>%.3f ms</span>", speedup, seconds * 1e3);
}

static double largest_speedup(const lw_bench *bench, size_t function) {
    double largest = 1;
    for (const lw_bench_device *device = bench->devices; device < bench->devices + bench->device_count; device++)
        for (lw_bench_mode mode = 0; !device->error[0] && mode < LW_BENCH_MODES; mode++)
            largest = fmax(largest, lw_bench_run_of(bench, device, function, mode).speedup);
    return largest;
}

static void add_device_bars(lw_text *html, const lw_bench *bench, const lw_bench_device *device, size_t function) {
    add_device_name(html, device);
    for (lw_bench_mode mode = 0; mode < LW_BENCH_MODES; mode++) {
        lw_bench_run run = lw_bench_run_of(bench, device, function, mode);
        add_bar(html, &lw_bench_modes[mode], run.seconds, run.speedup, largest_speedup(bench, function));
        lw_text_format(html, "<span class=note>limited by %s</span></div>\n", lw_bench_limits[run.limit].words);
    }
    lw_text_add(html, "<p class=note>Error against the host: ");
    lw_bench_describe_errors(&device->results[function].errors, html);
    lw_text_add(html, "</p>\n");
}

static void add_bars(lw_text *html, const lw_bench *bench, size_t function) {
    lw_text_add(html, "<h2>Speed-up of ");
    add_element(html, "code", bench->functions[function].name);
    lw_text_add(html, "</h2>\n");
    lw_text warning = {0};
    if (lw_bench_describe_not_finite(bench, &bench->functions[function], &warning))
        add_element(html, "p", lw_text_string(&warning));
    lw_text_free(&warning);
    add_bar(html, &(lw_bench_name){"host", "one host thread"}, bench->functions[function].host_seconds, 1,
            largest_speedup(bench, function));
    lw_text_add(html, "</div>\n");
    for (const lw_bench_device *device = bench->devices; device < bench->devices + bench->device_count; device++)
        if (!device->error[0])
            add_device_bars(html, bench, device, function);
}

static void add_rooflines(lw_text *html, const lw_bench *bench) {
    lw_text_add(html, "<h2>Roofline</h2>\n<p>The solid line is the most that a device can do, and the dashed line is "
                      "what the copies leave of that. ");
    lw_text_add(html, bench->functions[0].flops > 0
                          ? "A square root or a sine counts as one operation, though it costs many."
                          : "The function's operations are estimated from its time on each device; "
                            "<code>--flops</code> gives their true number.");
    lw_text_add(html, "</p>\n<p class=legend>");
    for (lw_bench_mode mode = 0; mode < LW_BENCH_MODES; mode++)
        lw_text_format(html, "<i class=%s></i>%s ", lw_bench_modes[mode].key, lw_bench_modes[mode].words);
    lw_text_add(html, "</p>\n<div class=rooflines>\n");
    for (const lw_bench_device *device = bench->devices; device < bench->devices + bench->device_count; device++) {
        if (device->error[0])
            continue;
        lw_text_add(html, "<section>");
        add_device_name(html, device);
        lw_text_add(html, "<p class=note>");
        lw_bench_describe_ceilings(bench, device, html);
        lw_text_add(html, "</p>\n");
        lw_bench_draw_roofline(bench, device, html);
        for (size_t function = 0; function < bench->function_count; function++) {
            lw_text warning = {0};
            if (lw_bench_describe_excess(bench, device, function, &warning))
                add_element(html, "p", lw_text_string(&warning));
            lw_text_free(&warning);
        }
        lw_text_add(html, "</section>\n");
    }
    lw_text_add(html, "</div>\n");
}

static void add_failures(lw_text *html, const lw_bench *bench) {
    size_t failures = 0;
    for (const lw_bench_device *device = bench->devices; device < bench->devices + bench->device_count; device++) {
        if (!device->error[0])
            continue;
        if (failures++ == 0)
            add_element(html, "h2", "Failed");
        add_device_name(html, device);
        add_element(html, "pre", device->error);
    }
}

void lw_bench_as_html(const lw_bench *bench, lw_text *html) {
    lw_text_add(html, "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
                      "<meta name=viewport content='width=device-width, initial-scale=1'>\n");
    lw_text_format(html, "<title>lanework bench</title>\n<style>\n%s</style>\n<h1>lanework bench ",
                   lw_bench_style_text);
    lw_escape_html(html, bench->options.file ? bench->options.file : "");
    lw_text_add(html, "</h1>\n<p>");
    lw_bench_describe_experiment(bench, html);
    lw_text_add(html, " Speed-ups are over one host thread at <code>-O2</code>.</p>\n");
    for (size_t function = 0; function < bench->function_count; function++)
        add_bars(html, bench, function);
    add_rooflines(html, bench);
    add_failures(html, bench);
    lw_text_add(html, "</html>\n");
}
