/* Turns the records of a kernel's printf calls into text. */
#include "abi/printf.h"

#include "base/os/locale.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_FIELD = 1 << 20 };

typedef struct {
    const uint64_t *next, *end;
} reader;

typedef struct {
    lw_printf_kind kind;
    uint64_t count;
    const uint64_t *payload;
} item;

static const char *parse_number(const char *format, int *number) {
    if (*format == '*') {
        *number = LW_PRINTF_FROM_ARGUMENT;
        return format + 1;
    }
    for (*number = 0; isdigit((unsigned char)*format); format++)
        *number = LW_MIN(*number * 10 + (*format - '0'), LARGEST_FIELD);
    return format;
}

static const char *parse_length(const char *format, unsigned *bits) {
    static const struct {
        const char *modifier;
        unsigned bits;
    } lengths[] = {{"hh", 8}, {"hl", 32}, {"h", 16}, {"ll", 64}, {"l", 64}, {"z", 64}, {"t", 64}, {"j", 64}, {"", 32}};
    size_t i = 0;
    while (!lw_starts_with(format, lengths[i].modifier))
        i++;
    *bits = lengths[i].bits;
    return format + strlen(lengths[i].modifier);
}

const char *lw_parse_printf_conversion(const char *format, lw_printf_conversion *conversion) {
    *conversion = (lw_printf_conversion){.width = -1, .precision = -1};
    for (; *format && strchr("-+ #0", *format); format++)
        if (!strchr(conversion->flags, *format))
            conversion->flags[strlen(conversion->flags)] = *format;
    if (*format == '*' || isdigit((unsigned char)*format))
        format = parse_number(format, &conversion->width);
    if (*format == '.')
        format = parse_number(format + 1, &conversion->precision);
    if (*format == 'v' && isdigit((unsigned char)format[1])) {
        int size;
        format = parse_number(format + 1, &size);
        conversion->vector_size = size;
    }
    format = parse_length(format, &conversion->bits);
    if (*format && strchr("diouxXfFeEgGaAcsp%", *format))
        conversion->letter = *format++;
    return format;
}

/* A kernel's stray write may have damaged the buffer, so nothing in it is trusted. */
static item peek(reader *words, const uint64_t **after) {
    if (words->next == words->end)
        return (item){LW_PRINTF_END, 0, NULL};
    item found = {*words->next & 0xff, *words->next >> 8, words->next + 1};
    uint64_t size = found.kind <= LW_PRINTF_STRING ? LW_DIVIDE_UP(found.count, 8) : found.count;
    if (found.kind > LW_PRINTF_REAL || size > (uint64_t)(words->end - found.payload))
        return (item){LW_PRINTF_END, 0, NULL};
    *after = found.payload + size;
    return found;
}

/* An item of kind LW_PRINTF_END once the record has no more. */
static item next_argument(reader *words) {
    const uint64_t *after;
    item argument = peek(words, &after);
    if (argument.kind <= LW_PRINTF_FORMAT)
        return (item){LW_PRINTF_END, 0, NULL};
    words->next = after;
    return argument;
}

static int next_field_size(reader *words) {
    item argument = next_argument(words);
    int size = argument.kind == LW_PRINTF_INTEGER && argument.count ? (int)argument.payload[0] : 0;
    return LW_MAX(LW_MIN(size, LARGEST_FIELD), -LARGEST_FIELD);
}

static void print_text(lw_text *output, const lw_printf_conversion *conversion, const char *text, size_t size) {
    int padding = LW_MAX(abs(conversion->width) - (int64_t)size, 0);
    bool left = conversion->width < 0 || strchr(conversion->flags, '-');
    lw_text_format(output, "%*s", left ? 0 : padding, "");
    lw_text_append(output, text, size);
    lw_text_format(output, "%*s", left ? padding : 0, "");
}

static void print_number(lw_text *output, const lw_printf_conversion *conversion, uint64_t word) {
    bool is_real = strchr("fFeEgGaA", conversion->letter);
    char format[16];
    stpcpy(stpcpy(stpcpy(stpcpy(format, "%"), conversion->flags), is_real ? "*.*" : "*.*ll"),
           (char[]){conversion->letter, 0});
    unsigned unused = 64 - conversion->bits;
    if (is_real) {
        double real;
        memcpy(&real, &word, sizeof real);
        lw_text_format(output, format, conversion->width, conversion->precision, real);
    } else if (strchr("di", conversion->letter)) {
        lw_text_format(output, format, conversion->width, conversion->precision, (long long)(word << unused) >> unused);
    } else {
        lw_text_format(output, format, conversion->width, conversion->precision,
                       (unsigned long long)(word << unused >> unused));
    }
}

static void print_element(lw_text *output, lw_printf_conversion conversion, uint64_t word) {
    if (conversion.letter == 'c') {
        print_text(output, &conversion, &(char){(char)word}, 1);
    } else if (conversion.letter == 'p') {
        lw_text address = {0};
        lw_text_format(&address, "0x%016llx", (unsigned long long)word);
        print_text(output, &conversion, lw_text_string(&address), address.size);
        lw_text_free(&address);
    } else {
        print_number(output, &conversion, word);
    }
}

/* Returns false where the argument is missing or of the wrong kind. */
static bool print_argument(lw_text *output, lw_printf_conversion conversion, reader *words) {
    conversion.width =
        conversion.width == LW_PRINTF_FROM_ARGUMENT ? next_field_size(words) : LW_MAX(conversion.width, 0);
    if (conversion.precision == LW_PRINTF_FROM_ARGUMENT)
        conversion.precision = next_field_size(words);
    item argument = next_argument(words);
    if (argument.kind == LW_PRINTF_END || (argument.kind == LW_PRINTF_STRING) != (conversion.letter == 's'))
        return false;
    if (argument.kind == LW_PRINTF_STRING) {
        uint64_t limit = conversion.precision < 0 ? argument.count : (uint64_t)conversion.precision;
        print_text(output, &conversion, (const char *)argument.payload, LW_MIN(argument.count, limit));
        return true;
    }
    for (uint64_t i = 0; i < LW_MIN(argument.count, LW_MAX(conversion.vector_size, 1)); i++) {
        lw_text_add(output, i ? "," : "");
        print_element(output, conversion, argument.payload[i]);
    }
    return true;
}

/* A conversion that cannot be carried out is printed as it was written. */
static void print_record(lw_text *output, const char *format, reader *words) {
    for (const char *percent; (percent = strchr(format, '%'));) {
        lw_text_append(output, format, percent - format);
        lw_printf_conversion conversion;
        format = lw_parse_printf_conversion(percent + 1, &conversion);
        if (conversion.letter == '%')
            lw_text_add(output, "%");
        else if (!conversion.letter || !print_argument(output, conversion, words))
            lw_text_append(output, percent, format - percent);
    }
    lw_text_add(output, format);
    while (next_argument(words).kind != LW_PRINTF_END)
        continue;
}

static uint64_t capacity_of(size_t size) {
    return (size - sizeof(lw_printf_buffer)) / sizeof(uint64_t);
}

void lw_printf_begin(lw_printf_buffer *buffer, size_t size) {
    buffer->capacity = capacity_of(size);
    buffer->claimed = 0;
}

bool lw_printf_finish(const lw_printf_buffer *buffer, size_t size, lw_text *output) {
    /* The host's locale must not turn a decimal point into the comma that separates a vector's elements. */
    void *locale = lw_enter_plain_locale();
    reader words = {buffer->words, buffer->words + LW_MIN(buffer->claimed, capacity_of(size))};
    for (item format; (format = peek(&words, &words.next)).kind == LW_PRINTF_FORMAT;) {
        lw_text text = {0};
        lw_text_append(&text, format.payload, format.count);
        print_record(output, lw_text_string(&text), &words);
        lw_text_free(&text);
    }
    lw_leave_plain_locale(locale);
    return buffer->claimed <= capacity_of(size);
}
