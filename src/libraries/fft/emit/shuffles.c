/* The shuffles of a CPU's kernels. In a vector of 32 bytes, those that stay within each half are much the cheapest, so
 * the others are avoided: the lines lie in the lanes in whichever order results from splitting complex numbers that
 * way.
 *
 *     memory  r0 i0 r1 i1 | r2 i2 r3 i3    r4 i4 r5 i5 | r6 i6 r7 i7
 *     lanes   r0 r1 r4 r5 | r2 r3 r6 r7    i0 i1 i4 i5 | i2 i3 i6 i7
 *
 * A *block* is such a half, or the whole of a vector of another size. */
#include "libraries/fft/emit/emit.h"

enum { MOST_LANES = 16 };

typedef struct {
    char digits[MOST_LANES + 1];
    size_t count;
} swizzle;

static void pick(swizzle *picks, size_t lane) {
    picks->digits[picks->count++] = "0123456789abcdef"[lane];
}

static size_t block_lanes(const lw_fft_machine *machine) {
    return machine->width * machine->real_size == 32 ? machine->width / 2 : machine->width;
}

/* The macro takes the same lanes from two vectors, joins them, and puts them in order. */
static void emit_shuffle(const lw_fft_emitter *emitter, const char *name, swizzle taken, swizzle order) {
    lw_fft_line(emitter, "#define fft_%s(a, b) (((fft_lanes)((a).s%s, (b).s%s)).s%s)", name, taken.digits, taken.digits,
                order.digits);
}

void lw_fft_emit_shuffles(const lw_fft_emitter *emitter) {
    size_t width = emitter->machine->width, block = block_lanes(emitter->machine), half = block / 2;
    swizzle low = {0}, high = {0}, even = {0}, odd = {0}, alternating = {0}, lines = {0}, backwards = {0};
    for (size_t i = 0; i < width / 2; i++) {
        pick(&low, i / half * block + i % half);
        pick(&high, i / half * block + i % half + half);
        pick(&even, 2 * i);
        pick(&odd, 2 * i + 1);
        pick(&alternating, i);
        pick(&alternating, i + width / 2);
    }
    unsigned long long lane_of_line = 0; /* four bits for each */
    for (size_t lane = 0; lane < width; lane++) {
        size_t line = lane / block * half + lane % half + (lane % block < half ? 0 : width / 2);
        pick(&lines, line);
        pick(&backwards, width - 1 - lane);
        lane_of_line |= (unsigned long long)lane << 4 * line;
    }
    emit_shuffle(emitter, "zip_low", low, alternating);
    emit_shuffle(emitter, "zip_high", high, alternating);
    emit_shuffle(emitter, "evens", even, lines);
    emit_shuffle(emitter, "odds", odd, lines);
    lw_fft_line(emitter, "#define fft_block %zu", block);
    lw_fft_line(emitter, "#define fft_reorder(a) ((a).s%s)", lines.digits);
    lw_fft_line(emitter, "#define fft_reverse(a) ((a).s%s)", backwards.digits);
    lw_fft_line(emitter, "#define fft_lane_of(line) (0x%llxUL >> 4 * (line) & 15)", lane_of_line);
}
