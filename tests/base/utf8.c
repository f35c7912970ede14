/* Single characters of UTF-8. */
#include "base/utf8.h"
#include "support/check.h"

#include <string.h>

TEST(characters_of_each_length_are_encoded_and_decoded) {
    static const struct {
        int32_t character;
        const char *bytes;
    } cases[] = {{0x7f, "\x7f"},     {0x80, "\xc2\x80"},     {0x7ff, "\u07ff"},       {0x800, "\u0800"},
                 {0xffff, "\uffff"}, {0xfeff, LW_UTF8_MARK}, {0x10000, "\U00010000"}, {0x10ffff, "\U0010ffff"}};
    for (size_t i = 0; i < LW_COUNT(cases); i++) {
        lw_text text = {0};
        lw_add_utf8(&text, cases[i].character);
        CHECK_STRING(lw_text_string(&text), cases[i].bytes);
        int32_t character;
        CHECK_EQUAL(lw_decode_utf8(text.data, text.size, &character), text.size);
        CHECK_EQUAL(character, cases[i].character);
        lw_text_free(&text);
    }
}

TEST(a_malformed_sequence_is_no_character) {
    static const char *const cases[] = {"\x80", "\xc3", "\xc3x", "\xe0\x81\x95", "\xed\xa0\x80", "\xf4\x90\x80\x80"};
    for (size_t i = 0; i < LW_COUNT(cases); i++) {
        int32_t character;
        CHECK_EQUAL(lw_decode_utf8(cases[i], strlen(cases[i]), &character), 1);
        CHECK_EQUAL(character, LW_NO_CHARACTER);
    }
}
