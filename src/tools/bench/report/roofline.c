/* Draws a device's roofline in SVG: operations a second against operations a byte, both on logarithmic axes. */
#include "base/escape.h"
#include "tools/bench/report/report.h"

#include <math.h>

enum { WIDTH = 460, HEIGHT = 320, LEFT = 62, RIGHT = 440, TOP = 12, BOTTOM = 276 };

/* From one power of ten to another. */
typedef struct {
    int low, high;
    double start, end;
} axis;

typedef struct {
    axis intensity, rate;
    double peak;
} chart;

static double place(const axis *along, double value) {
    return along->start + (along->end - along->start) * (log10(value) - along->low) / (along->high - along->low);
}

static void make_room(axis *along, double value) {
    const double margin = 0.1;
    double exponent = fmax(-30, fmin(30, log10(value)));
    along->low = LW_MIN(along->low, (int)floor(exponent - margin));
    along->high = LW_MAX(along->high, (int)ceil(exponent + margin));
}

static double intensity_of(const lw_bench *bench, const lw_bench_device *device, size_t function) {
    return lw_bench_flops_per_element(bench, device, function) / lw_bench_bytes_per_element(bench);
}

/* All devices share their axes, so that the charts can be compared. */
static chart make_chart(const lw_bench *bench, double peak) {
    chart plot = {{-1, 1, LEFT, RIGHT}, {9, 10, BOTTOM, TOP}, peak};
    for (const lw_bench_device *device = bench->devices; device < bench->devices + bench->device_count; device++) {
        if (device->error[0])
            continue;
        make_room(&plot.rate, device->peak_flops);
        make_room(&plot.intensity, device->peak_flops / lw_bench_bandwidth(bench, device, LW_LIMIT_MEMORY));
        for (size_t function = 0; function < bench->function_count; function++) {
            make_room(&plot.intensity, intensity_of(bench, device, function));
            for (lw_bench_mode mode = 0; mode < LW_BENCH_MODES; mode++)
                make_room(&plot.rate, lw_bench_run_of(bench, device, function, mode).flops_per_second);
        }
    }
    return plot;
}

static void draw_axes(lw_text *svg, const chart *plot) {
    for (int exponent = plot->intensity.low; exponent <= plot->intensity.high; exponent++) {
        double value = pow(10, exponent), x = place(&plot->intensity, value);
        lw_text_format(svg, "<path class=grid d='M%.1f %dV%d'/>", x, TOP, BOTTOM);
        lw_text_format(svg, "<text x='%.1f' y='%d' text-anchor='middle'>%g</text>\n", x, BOTTOM + 16, value);
    }
    for (int exponent = plot->rate.low; exponent <= plot->rate.high; exponent++) {
        double value = pow(10, exponent), y = place(&plot->rate, value);
        lw_text_format(svg, "<path class=grid d='M%d %.1fH%d'/>", LEFT, y, RIGHT);
        lw_text_format(svg, "<text x='%d' y='%.1f' text-anchor='end'>%g</text>\n", LEFT - 6, y + 4, value / 1e9);
    }
    lw_text_format(svg, "<text x='%d' y='%d' text-anchor='middle'>operations a byte</text>", (LEFT + RIGHT) / 2,
                   HEIGHT - 6);
    lw_text_format(svg, "<text transform='translate(12 %d) rotate(-90)' text-anchor='middle'>GFLOP/s</text>\n",
                   (TOP + BOTTOM) / 2);
}

static void draw_roof(lw_text *svg, const chart *plot, const char *style, double bandwidth) {
    double first = fmax(pow(10, plot->intensity.low), pow(10, plot->rate.low) / bandwidth);
    double ridge = fmin(plot->peak / bandwidth, pow(10, plot->intensity.high));
    lw_text_format(svg, "<path class='%s' d='M%.1f %.1fL%.1f %.1fH%d'/>\n", style, place(&plot->intensity, first),
                   place(&plot->rate, first * bandwidth), place(&plot->intensity, ridge),
                   place(&plot->rate, ridge * bandwidth), RIGHT);
}

static void draw_function(lw_text *svg, const chart *plot, const lw_bench *bench, const lw_bench_device *device,
                          size_t function) {
    double x = place(&plot->intensity, intensity_of(bench, device, function)), lowest = TOP;
    for (lw_bench_mode mode = 0; mode < LW_BENCH_MODES; mode++) {
        double rate = lw_bench_run_of(bench, device, function, mode).flops_per_second, y = place(&plot->rate, rate);
        /* Runs of equal speed nest, and so stay visible. */
        lw_text_format(svg, "<circle class=%s cx='%.1f' cy='%.1f' r='%.1f'><title>%s: %.3g GFLOP/s</title></circle>\n",
                       lw_bench_modes[mode].key, x, y, 7 - 1.8 * mode, lw_bench_modes[mode].words, rate / 1e9);
        lowest = fmax(lowest, y);
    }
    bool is_on_the_left = 2 * x < LEFT + RIGHT;
    lw_text_format(svg, "<text class=label x='%.1f' y='%.1f' text-anchor='%s'>", x + (is_on_the_left ? 8 : -8),
                   fmin(lowest + 18, BOTTOM - 4), is_on_the_left ? "start" : "end");
    lw_escape_html(svg, bench->functions[function].name);
    lw_text_add(svg, "</text>\n");
}

void lw_bench_draw_roofline(const lw_bench *bench, const lw_bench_device *device, lw_text *svg) {
    chart plot = make_chart(bench, device->peak_flops);
    lw_text_format(svg, "<svg viewBox='0 0 %d %d' role=img aria-label=Roofline>\n", WIDTH, HEIGHT);
    draw_axes(svg, &plot);
    draw_roof(svg, &plot, "roof copies", lw_bench_bandwidth(bench, device, LW_LIMIT_COPIES));
    draw_roof(svg, &plot, "roof", lw_bench_bandwidth(bench, device, LW_LIMIT_MEMORY));
    for (size_t function = 0; function < bench->function_count; function++)
        draw_function(svg, &plot, bench, device, function);
    lw_text_add(svg, "</svg>\n");
}
