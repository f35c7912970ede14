/* Compares a replay's results with the captured ones, number by number.
 *
 * Integers must be equal. Two reals a and b agree if |a - b| <= tolerance * max(|a|, |b|, typical), where `typical` is
 * the median magnitude of what the launch wrote to that argument. Without it, a sum that cancels to nearly zero would
 * differ on any two devices. */
#include "base/why.h"
#include "tools/trace/capture/element.h"

#include <CL/cl_half.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { EXPONENT_BIAS = 1080, EXPONENT_COUNT = 2 * EXPONENT_BIAS };

/* One argument's bytes. */
typedef struct {
    lw_element element;
    const char *before, *expected, *actual;
    size_t size;
    double tolerance, typical;
    const lw_saved_memory *memory;
    size_t lead; /* the elements before the argument's pointer */
} outcome;

static size_t number_count(const outcome *outcome) {
    return LW_DIVIDE_UP(outcome->size, outcome->element.size);
}

static uint64_t bits_at(const outcome *outcome, const char *bytes, size_t index) {
    uint64_t bits = 0;
    size_t offset = index * outcome->element.size;
    memcpy(&bits, bytes + offset, LW_MIN(outcome->element.size, outcome->size - offset));
    return bits;
}

static int64_t as_signed(uint64_t bits, unsigned size) {
    unsigned unused = 64 - 8 * size;
    return (int64_t)(bits << unused) >> unused;
}

static double as_real(uint64_t bits, unsigned size) {
    union {
        uint64_t bits;
        float narrow;
        double wide;
    } number = {bits};
    return size == sizeof(cl_half) ? cl_half_to_float(bits) : size == sizeof(float) ? number.narrow : number.wide;
}

/* Small integers and pointers read as floats of absurd size. */
static bool looks_like_float(uint64_t bits) {
    double magnitude = fabs(as_real(bits, sizeof(float)));
    return !(uint32_t)(bits << 1) || (magnitude > 1e-20 && magnitude < 1e20);
}

static double typical_magnitude(const outcome *outcome) {
    size_t counts[EXPONENT_COUNT] = {0}, total = 0;
    for (size_t i = 0; i < number_count(outcome); i++) {
        uint64_t bits = bits_at(outcome, outcome->expected, i);
        double value = as_real(bits, outcome->element.size);
        if (bits != bits_at(outcome, outcome->before, i) && isfinite(value) && value != 0) {
            counts[ilogb(value) + EXPONENT_BIAS]++;
            total++;
        }
    }
    size_t below = 0;
    for (int exponent = 0; total && exponent < EXPONENT_COUNT; exponent++)
        if (2 * (below += counts[exponent]) >= total)
            return ldexp(1, exponent - EXPONENT_BIAS);
    return 0;
}

static bool reals_agree(const outcome *outcome, double a, double b) {
    if (!isfinite(a) || !isfinite(b))
        return isnan(a) && isnan(b);
    return fabs(a - b) <= outcome->tolerance * fmax(fmax(fabs(a), fabs(b)), outcome->typical);
}

static bool agree(const outcome *outcome, uint64_t a, uint64_t b) {
    unsigned size = outcome->element.size;
    if (a == b)
        return true;
    switch (outcome->element.kind) {
    case LW_ELEMENT_SIGNED_LEVEL:
        return outcome->tolerance > 0 && imaxabs(as_signed(a, size) - as_signed(b, size)) <= 1;
    case LW_ELEMENT_UNSIGNED_LEVEL:
        return outcome->tolerance > 0 && imaxabs((int64_t)(a - b)) <= 1;
    case LW_ELEMENT_OPAQUE:
        return looks_like_float(a) && looks_like_float(b) && reals_agree(outcome, as_real(a, size), as_real(b, size));
    case LW_ELEMENT_REAL:
        return reals_agree(outcome, as_real(a, size), as_real(b, size));
    default:
        return false;
    }
}

static void format_number(lw_text *text, lw_element element, uint64_t bits) {
    if (element.kind == LW_ELEMENT_SIGNED || element.kind == LW_ELEMENT_SIGNED_LEVEL)
        lw_text_format(text, "%" PRId64, as_signed(bits, element.size));
    else if (element.kind == LW_ELEMENT_REAL)
        lw_text_format(text, "%.*g", element.size == sizeof(double) ? 17 : 9, as_real(bits, element.size));
    else if (element.kind == LW_ELEMENT_OPAQUE && looks_like_float(bits))
        lw_text_format(text, "0x%08" PRIx64 " (%.9g as float)", bits, as_real(bits, element.size));
    else
        lw_text_format(text, element.kind == LW_ELEMENT_OPAQUE ? "0x%08" PRIx64 : "%" PRIu64, bits);
}

static void format_place(lw_text *text, const lw_saved_memory *memory, lw_element element, size_t number, size_t lead) {
    size_t index = number / element.stride, lane = number % element.stride;
    ptrdiff_t from_pointer = (ptrdiff_t)(index - lead);
    const size_t *region = memory->region;
    if (lw_is_saved_image(memory))
        lw_text_format(text, "texel (%zu, %zu, %zu) channel %zu", index % region[0], index / region[0] % region[1],
                       index / region[0] / region[1], lane);
    else if (element.kind == LW_ELEMENT_OPAQUE)
        lw_text_format(text, "the word at byte %td", from_pointer * element.size);
    else if (element.lanes > 1)
        lw_text_format(text, "element %td.s%zx", from_pointer, lane);
    else
        lw_text_format(text, "element %td", from_pointer);
}

static double default_tolerance(lw_element element) {
    return element.size == sizeof(double) ? 1e-10 : element.size == sizeof(float) ? 1e-4 : 1e-2;
}

/* A pointer into SVM has no bounds of its own. It answers for the bytes up to the next argument in its allocation, and
 * the first one also for those before it. */
static void find_bounds(const lw_capture *capture, const lw_saved_argument *argument, size_t *start, size_t *end) {
    bool is_svm = capture->memories[argument->memory].type == LW_SVM_TYPE;
    *start = is_svm ? 0 : argument->offset;
    *end = is_svm ? capture->memories[argument->memory].before.size : argument->offset + argument->size;
    for (uint32_t i = 0; is_svm && i < capture->argument_count; i++) {
        const lw_saved_argument *other = &capture->arguments[i];
        if (other->kind != LW_SAVED_MEMORY || other->memory != argument->memory)
            continue;
        if (other->offset < argument->offset)
            *start = argument->offset;
        else if (other->offset > argument->offset)
            *end = LW_MIN(*end, other->offset);
    }
}

/* For a word of a struct, it goes by what the word looks like. */
static double value_of(lw_element element, uint64_t bits) {
    if (element.kind == LW_ELEMENT_REAL || (element.kind == LW_ELEMENT_OPAQUE && looks_like_float(bits)))
        return as_real(bits, element.size);
    bool is_signed = element.kind == LW_ELEMENT_SIGNED || element.kind == LW_ELEMENT_SIGNED_LEVEL;
    return is_signed ? (double)as_signed(bits, element.size) : (double)bits;
}

typedef struct {
    lw_deviation deviation;
    size_t first, worst, first_nan; /* indices of numbers */
    size_t shared_nans;
} differences;

static differences find_differences(const outcome *outcome) {
    differences found = {0};
    lw_deviation *sums = &found.deviation;
    lw_element element = outcome->element;
    for (size_t i = 0; i < number_count(outcome); i++) {
        uint64_t expected = bits_at(outcome, outcome->expected, i), actual = bits_at(outcome, outcome->actual, i);
        if (i % element.stride >= element.lanes)
            continue;
        if (agree(outcome, expected, actual)) {
            found.shared_nans += isnan(value_of(element, expected)) != 0;
            continue;
        }
        if (sums->values++ == 0)
            found.first = found.worst = i;
        double distance = fabs(value_of(element, expected) - value_of(element, actual));
        if (isnan(distance) && sums->nans++ == 0)
            found.first_nan = i;
        if (distance > sums->largest) {
            sums->largest = distance;
            found.worst = i;
        }
    }
    return found;
}

static void describe_number(lw_text *report, const outcome *outcome, const lw_comparison *comparison, size_t index) {
    format_place(report, outcome->memory, outcome->element, index, outcome->lead);
    lw_text_add(report, ":\n    ");
    format_number(report, outcome->element, bits_at(outcome, outcome->expected, index));
    lw_text_format(report, " %s\n    ", comparison->expected_on);
    format_number(report, outcome->element, bits_at(outcome, outcome->actual, index));
    lw_text_format(report, " %s\n  ", comparison->actual_on);
}

static void describe_differences(lw_text *report, const outcome *outcome, const lw_comparison *comparison,
                                 const differences *found) {
    describe_number(report, outcome, comparison, found->first);
    if (found->worst != found->first) {
        lw_text_format(report, "the worst, by %.3g, is ", found->deviation.largest);
        describe_number(report, outcome, comparison, found->worst);
    }
    if (found->deviation.nans && found->first_nan != found->first) {
        lw_text_add(report, "the first NaN is ");
        describe_number(report, outcome, comparison, found->first_nan);
    }
    lw_text_format(report, "differing values: %" PRIu64 " of %zu", found->deviation.values,
                   number_count(outcome) / outcome->element.stride * outcome->element.lanes);
    if (found->deviation.nans)
        lw_text_format(report, "; NaN on one side: %" PRIu64, found->deviation.nans);
    if (found->shared_nans)
        lw_text_format(report, "; NaN on both sides: %zu", found->shared_nans);
}

static lw_verdict compare_argument(const lw_replay *replay, uint32_t index, const char *actual,
                                   lw_comparison *comparison, lw_text *report) {
    const lw_saved_argument *argument = &replay->capture->arguments[index];
    const lw_saved_memory *memory = &replay->capture->memories[argument->memory];
    const char *expected = (memory->after.size ? memory->after : memory->before).data;
    size_t start, end;
    find_bounds(replay->capture, argument, &start, &end);
    if (memcmp(expected + start, actual + start, end - start) == 0)
        return LW_IDENTICAL;
    lw_element element = lw_element_type_of(replay, index);
    size_t element_size = (size_t)element.size * element.stride;
    start += (argument->offset - start) % element_size;
    outcome outcome = {element, memory->before.data + start, expected + start, actual + start, .size = end - start};
    outcome.tolerance = isnan(comparison->tolerance) ? default_tolerance(element) : comparison->tolerance;
    bool may_be_real = element.kind == LW_ELEMENT_REAL || element.kind == LW_ELEMENT_OPAQUE;
    outcome.typical = may_be_real ? typical_magnitude(&outcome) : 0;
    outcome.memory = memory;
    outcome.lead = (argument->offset - start) / element_size;

    differences found = find_differences(&outcome);
    if (!found.deviation.values)
        return LW_WITHIN_TOLERANCE;
    lw_deviation *sums = &comparison->found;
    lw_text_add(report, sums->values ? "\n  " : "");
    lw_describe_argument(replay, index, report);
    lw_text_add(report, ", ");
    describe_differences(report, &outcome, comparison, &found);
    sums->values += found.deviation.values;
    sums->nans += found.deviation.nans;
    sums->largest = fmax(sums->largest, found.deviation.largest);
    return LW_DIFFERENT;
}

static bool repeats_argument(const lw_capture *capture, uint32_t index) {
    const lw_saved_argument *argument = &capture->arguments[index];
    for (const lw_saved_argument *earlier = capture->arguments; earlier < argument; earlier++)
        if (earlier->kind == LW_SAVED_MEMORY && earlier->memory == argument->memory &&
            earlier->offset == argument->offset && earlier->size == argument->size)
            return true;
    return false;
}

lw_verdict lw_replay_compare(lw_replay *replay, lw_comparison *comparison, lw_text *report) {
    const lw_capture *capture = replay->capture;
    if (!capture->has_results) {
        lw_text_add(report, "the captured launch never finished, so there is nothing to compare with");
        return LW_NOT_COMPARED;
    }
    lw_verdict worst = LW_IDENTICAL;
    lw_text actual = {0};
    for (uint32_t i = 0; i < capture->argument_count && worst != LW_NOT_COMPARED; i++) {
        if (capture->arguments[i].kind != LW_SAVED_MEMORY || repeats_argument(capture, i))
            continue;
        uint32_t index = capture->arguments[i].memory;
        const lw_saved_memory *memory = &capture->memories[index];
        cl_int status =
            lw_fetch_memory(replay->player->queue, memory, replay->memories[index], memory->before.size, &actual);
        lw_verdict verdict = lw_succeeded(status, "read the results", report)
                                 ? compare_argument(replay, i, actual.data, comparison, report)
                                 : LW_NOT_COMPARED;
        worst = LW_MAX(worst, verdict);
    }
    lw_text_free(&actual);
    return worst;
}
