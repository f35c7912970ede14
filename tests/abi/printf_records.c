/* The host's formatting of printf records, those that no correct kernel would write included. */
#include "abi/printf.h"
#include "support/check.h"

#include <stdlib.h>
#include <string.h>

enum { BUFFER_SIZE = 512 };

static lw_printf_buffer *new_buffer(void) {
    lw_printf_buffer *buffer = calloc(1, BUFFER_SIZE);
    REQUIRE(buffer);
    lw_printf_begin(buffer, BUFFER_SIZE);
    return buffer;
}

static void add_text(lw_printf_buffer *buffer, lw_printf_kind kind, const char *text) {
    buffer->words[buffer->claimed++] = lw_printf_header(kind, strlen(text));
    stpcpy((char *)(buffer->words + buffer->claimed), text);
    buffer->claimed += LW_DIVIDE_UP(strlen(text), 8);
}

static void add_integer(lw_printf_buffer *buffer, int64_t value) {
    buffer->words[buffer->claimed++] = lw_printf_header(LW_PRINTF_INTEGER, 1);
    buffer->words[buffer->claimed++] = value;
}

static void expect_output(lw_printf_buffer *buffer, const char *expected, bool is_complete) {
    lw_text output = {0};
    CHECK_EQUAL(lw_printf_finish(buffer, BUFFER_SIZE, &output), is_complete);
    CHECK_STRING(lw_text_string(&output), expected);
    lw_text_free(&output);
    free(buffer);
}

TEST(sizes_come_from_arguments) {
    lw_printf_buffer *buffer = new_buffer();
    add_text(buffer, LW_PRINTF_FORMAT, "[%*.*d][%*s]");
    add_integer(buffer, 6);
    add_integer(buffer, 3);
    add_integer(buffer, 7);
    add_integer(buffer, -4);
    add_text(buffer, LW_PRINTF_STRING, "ab");
    expect_output(buffer, "[   007][ab  ]", true);
}

TEST(a_conversion_without_its_argument_stays_text) {
    lw_printf_buffer *buffer = new_buffer();
    add_text(buffer, LW_PRINTF_FORMAT, "%s %n %d %");
    add_integer(buffer, 1);
    add_text(buffer, LW_PRINTF_FORMAT, "|%d|");
    add_integer(buffer, 2);
    add_integer(buffer, 3);
    add_text(buffer, LW_PRINTF_FORMAT, "end");
    expect_output(buffer, "%s %n %d %|2|end", true);
}

TEST(a_full_buffer_keeps_the_earlier_records) {
    lw_printf_buffer *buffer = new_buffer();
    add_text(buffer, LW_PRINTF_FORMAT, "kept");
    buffer->claimed += BUFFER_SIZE;
    expect_output(buffer, "kept", false);
}

TEST(a_damaged_record_ends_the_output) {
    lw_printf_buffer *buffer = new_buffer();
    add_text(buffer, LW_PRINTF_FORMAT, "kept");
    buffer->words[buffer->claimed++] = lw_printf_header(LW_PRINTF_FORMAT, UINT64_C(1) << 50);
    expect_output(buffer, "kept", true);
}
