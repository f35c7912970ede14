/* Draws a spectrogram with its axes, in a built-in font that has only the letters they need. */
#include "libraries/fft/files/picture.h"

#include <math.h>
#include <png.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LEFT = 110, RIGHT = 110, TOP = 40, BOTTOM = 64, TICK = 6, KEY_GAP = 16, KEY_WIDTH = 18 };
enum { ZOOM = 2, GLYPH_ROWS = 9, ADVANCE = 6 * ZOOM, TEXT_HEIGHT = 7 * ZOOM };

/* Five dots a row, the leftmost in the highest bit. The last two rows are for descenders. */
static const unsigned char glyphs[128][GLYPH_ROWS] = {
    ['0'] = {14, 17, 17, 17, 17, 17, 14},
    ['1'] = {4, 12, 4, 4, 4, 4, 14},
    ['2'] = {14, 17, 1, 2, 4, 8, 31},
    ['3'] = {14, 17, 1, 6, 1, 17, 14},
    ['4'] = {2, 6, 10, 18, 31, 2, 2},
    ['5'] = {31, 16, 30, 1, 1, 17, 14},
    ['6'] = {6, 8, 16, 30, 17, 17, 14},
    ['7'] = {31, 1, 2, 4, 4, 4, 4},
    ['8'] = {14, 17, 17, 14, 17, 17, 14},
    ['9'] = {14, 17, 17, 15, 1, 2, 12},
    ['.'] = {0, 0, 0, 0, 0, 6, 6},
    ['-'] = {0, 0, 0, 14},
    ['('] = {2, 4, 8, 8, 8, 4, 2},
    [')'] = {8, 4, 2, 2, 2, 4, 8},
    ['B'] = {30, 17, 17, 30, 17, 17, 30},
    ['F'] = {31, 16, 16, 30, 16, 16, 16},
    ['H'] = {17, 17, 17, 31, 17, 17, 17},
    ['T'] = {31, 4, 4, 4, 4, 4, 4},
    ['c'] = {0, 0, 15, 16, 16, 16, 15},
    ['d'] = {1, 1, 15, 17, 17, 17, 15},
    ['e'] = {0, 0, 14, 17, 31, 16, 15},
    ['i'] = {4, 0, 12, 4, 4, 4, 14},
    ['m'] = {0, 0, 30, 21, 21, 21, 21},
    ['n'] = {0, 0, 30, 17, 17, 17, 17},
    ['q'] = {0, 0, 15, 17, 17, 17, 15, 1, 1},
    ['r'] = {0, 0, 22, 25, 16, 16, 16},
    ['s'] = {0, 0, 15, 16, 14, 1, 30},
    ['u'] = {0, 0, 17, 17, 17, 17, 15},
    ['y'] = {0, 0, 17, 17, 17, 17, 15, 1, 14},
    ['z'] = {0, 0, 31, 2, 4, 8, 31},
};

typedef struct {
    unsigned char red, green, blue;
} colour;

typedef struct {
    int width, height;
    colour *pixels;
} canvas;

static const colour ink = {32, 32, 32};

static void fill(const canvas *picture, int left, int top, int width, int height, colour paint) {
    for (int y = LW_MAX(top, 0); y < LW_MIN(top + height, picture->height); y++)
        for (int x = LW_MAX(left, 0); x < LW_MIN(left + width, picture->width); x++)
            picture->pixels[(size_t)y * picture->width + x] = paint;
}

/* `anchor` is the share of the text that lies before (x, y), which is at the middle of its height. */
static void write_text(const canvas *picture, int x, int y, double anchor, bool upward, const char *text) {
    for (int along = -(int)(anchor * ADVANCE * (double)strlen(text)); *text; text++, along += ADVANCE) {
        for (int dot = 0; dot < 5 * GLYPH_ROWS; dot++) {
            int ahead = along + dot % 5 * ZOOM, down = dot / 5 * ZOOM - TEXT_HEIGHT / 2;
            if (glyphs[*text & 127][dot / 5] >> (4 - dot % 5) & 1)
                fill(picture, x + (upward ? down : ahead), y + (upward ? -ahead : down), ZOOM, ZOOM, ink);
        }
    }
}

/* From black through violet and orange to pale yellow, ever lighter, so that it also reads in grey. */
static colour shade(double level) {
    static const colour stops[] = {{0, 0, 8}, {60, 16, 110}, {170, 45, 105}, {245, 130, 40}, {255, 250, 185}};
    size_t last = LW_COUNT(stops) - 1;
    double place = fmin(fmax(level, 0), 1) * (double)last;
    size_t below = LW_MIN((size_t)place, last - 1);
    const colour *a = &stops[below], *b = a + 1;
    double share = place - (double)below;
    return (colour){a->red + share * (b->red - a->red), a->green + share * (b->green - a->green),
                    a->blue + share * (b->blue - a->blue)};
}

/* 1, 2 or 5 times a power of ten, that cuts `span` into at most `most` steps. */
static double tick_step(double span, double most) {
    double least = span / fmax(most, 1), power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

typedef enum { BELOW, ON_THE_LEFT, ON_THE_RIGHT } placement;

/* At `at` pixels to the right of (x, y), or above it. */
static void draw_tick(const canvas *picture, placement side, int x, int y, int at, const char *label) {
    if (side == BELOW) {
        fill(picture, x + at, y, 1, TICK, ink);
        write_text(picture, x + at, y + TICK + TEXT_HEIGHT - 2, 0.5, false, label);
    } else {
        fill(picture, side == ON_THE_LEFT ? x - TICK : x, y - at, TICK, 1, ink);
        write_text(picture, x + (side == ON_THE_LEFT ? -1 : 1) * (TICK + 4), y - at, side == ON_THE_LEFT, false, label);
    }
}

static int decimals_for(double step) {
    return (int)fmax(0, -floor(log10(step) + 1e-9));
}

/* How far along an axis a value lies, from 0 to 1. */
static double share_of(double value, double least, double most, bool is_logarithmic) {
    return is_logarithmic ? log(value / least) / log(most / least) : (value - least) / (most - least);
}

/* Even ticks from `least` at (x, y) to `most`, `size` pixels to the right or up. */
static void draw_ticks(const canvas *picture, placement side, int x, int y, int size, double least, double most,
                       bool is_logarithmic) {
    double step = tick_step(most - least, size / (side == BELOW ? 100.0 : 45.0));
    for (long i = lround(ceil(least / step)); (double)i * step <= most + step * 1e-9; i++) {
        char label[64];
        snprintf(label, sizeof label, "%.*f", decimals_for(step), (double)i * step);
        draw_tick(picture, side, x, y,
                  (int)lround(share_of((double)i * step, least, most, is_logarithmic) * (size - 1)), label);
    }
}

/* At each power of ten, and at 2 and 5 times that where there is room. Less than half a decade gets even ticks. */
static void draw_frequency_ticks(const canvas *picture, const lw_plot *plot, int bottom) {
    static const double multiples[] = {1, 2, 5};
    double lowest = plot->lowest, highest = plot->highest;
    if (!plot->is_logarithmic || highest < 5 * lowest) {
        draw_ticks(picture, ON_THE_LEFT, LEFT, bottom, plot->height, lowest, highest, plot->is_logarithmic);
        return;
    }
    bool has_room = plot->height / log10(highest / lowest) > 5 * TEXT_HEIGHT;
    for (int exponent = (int)floor(log10(lowest)); pow(10, exponent) <= highest; exponent++) {
        for (size_t i = 0; i < (has_room ? LW_COUNT(multiples) : 1); i++) {
            double hertz = multiples[i] * pow(10, exponent), share = share_of(hertz, lowest, highest, true);
            char label[64];
            snprintf(label, sizeof label, "%.*f", decimals_for(hertz), hertz);
            if (share > -1e-9 && share < 1 + 1e-9)
                draw_tick(picture, ON_THE_LEFT, LEFT, bottom, (int)lround(share * (plot->height - 1)), label);
        }
    }
}

/* The strongest value under a pixel, so that a thin line never drops out. */
static double power_at(const lw_spectrogram *data, double left, double right, double low, double high) {
    double columns = data->seconds / data->column_seconds, top_bin = (double)data->bins - 1, strongest = 0;
    size_t first_column = LW_MIN((size_t)(left * columns), data->columns - 1), first_bin = lround(low * top_bin);
    size_t end_column = LW_MIN(LW_MAX((size_t)(right * columns), first_column + 1), data->columns);
    size_t end_bin = high >= 1 ? data->bins : LW_MAX((size_t)lround(high * top_bin), first_bin + 1);
    for (size_t column = first_column; column < end_column; column++)
        for (size_t bin = first_bin; bin < end_bin; bin++)
            strongest = fmax(strongest, data->power[column * data->bins + bin]);
    return strongest;
}

/* The frequency at the lower edge of a row of pixels, as a share of the highest that there is. */
static double height_in_data(const lw_spectrogram *data, const lw_plot *plot, int y) {
    double share = (double)y / plot->height;
    double hertz = plot->is_logarithmic ? plot->lowest * pow(plot->highest / plot->lowest, share)
                                        : plot->lowest + share * (plot->highest - plot->lowest);
    return (y == plot->height ? plot->highest : hertz) / data->top_hertz;
}

static void draw(const canvas *picture, const lw_spectrogram *data, const lw_plot *plot) {
    int width = plot->width, height = plot->height, bottom = TOP + height, key = LEFT + width + KEY_GAP;
    double peak = power_at(data, 0, 1, height_in_data(data, plot, 0), height_in_data(data, plot, height));
    double top = peak > 0 ? ceil(10 * log10(peak)) : 0;
    for (int y = 0; y < height; y++) {
        double low = height_in_data(data, plot, y), high = height_in_data(data, plot, y + 1);
        for (int x = 0; x < width; x++) {
            double power = power_at(data, (double)x / width, (x + 1.0) / width, low, high);
            fill(picture, LEFT + x, bottom - 1 - y, 1, 1, shade(1 + (10 * log10(power) - top) / plot->range));
        }
        fill(picture, key, bottom - 1 - y, KEY_WIDTH, 1, shade(y / (height - 1.0)));
    }
    draw_ticks(picture, BELOW, LEFT, bottom, width, 0, data->seconds, false);
    draw_frequency_ticks(picture, plot, bottom - 1);
    draw_ticks(picture, ON_THE_RIGHT, key + KEY_WIDTH, bottom - 1, height, top - plot->range, top, false);
    write_text(picture, LEFT + width / 2, bottom + BOTTOM - TEXT_HEIGHT - 4, 0.5, false, "Time (s)");
    write_text(picture, TEXT_HEIGHT, TOP + height / 2, 0.5, true, "Frequency (Hz)");
    write_text(picture, key + KEY_WIDTH / 2, TOP / 2, 0.5, false, "dB");
}

static bool encode(const canvas *picture, lw_text *png, lw_text *why) {
    __typeof__(&png_image_write_to_memory) write_png = LW_FUNCTION("libpng16.so.16", png_image_write_to_memory, why);
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = picture->width, .height = picture->height, .format = PNG_FORMAT_RGB};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    void *bytes = write_png ? malloc(size) : NULL;
    bool fine = bytes && write_png(&image, bytes, &size, 0, picture->pixels, 0, NULL);
    if (fine)
        lw_text_append(png, bytes, size);
    else if (write_png)
        lw_refuse(why, "encoding the picture failed: %s", bytes ? image.message : "out of memory");
    free(bytes);
    return fine;
}

bool lw_draw_spectrogram(const lw_spectrogram *data, const lw_plot *plot, lw_text *png, lw_text *why) {
    canvas picture = {LEFT + plot->width + RIGHT, TOP + plot->height + BOTTOM, NULL};
    picture.pixels = malloc((size_t)picture.width * picture.height * sizeof(colour));
    if (!picture.pixels)
        return lw_refuse(why, "there is no memory for the picture");
    fill(&picture, 0, 0, picture.width, picture.height, (colour){255, 255, 255});
    draw(&picture, data, plot);
    bool fine = encode(&picture, png, why);
    free(picture.pixels);
    return fine;
}
