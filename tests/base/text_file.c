/* How bytes become text. */
#include "base/text_file.h"
#include "support/check.h"

#include <errno.h>
#include <string.h>

#define BYTES(literal) literal, sizeof(literal) - 1

/* NULL stands for malformed. */
static void check_decoding(const char *bytes, size_t size, const char *expected) {
    lw_text text = {0};
    lw_text_append(&text, bytes, size);
    bool is_decoded = lw_decode_text(&text);
    if (expected) {
        CHECK(is_decoded && text.size == strlen(expected));
        CHECK_STRING(lw_text_string(&text), expected);
    } else {
        CHECK(!is_decoded && errno == EILSEQ);
    }
    lw_text_free(&text);
}

TEST(the_mark_alone_chooses_the_encoding) {
    check_decoding(BYTES("\xef\xbb\xbfx\xc3\xa9"), "x\u00e9");
    check_decoding(BYTES("\xff\xfex\0\xe9\0\x3d\xd8\0\xde"), "x\u00e9\U0001f600");
    check_decoding(BYTES("\xfe\xff\x68\x38\x68\x38"), "\u6838\u6838");
    check_decoding(BYTES("caf\xe9"), "caf\xe9");
    check_decoding(BYTES("\xef\xbb\xbf// caf\xe9"), "// caf\xe9");
    check_decoding(BYTES("\xef\xbb"), "\xef\xbb");
    check_decoding(BYTES("\xff\xfe"), "");
    check_decoding(BYTES(""), "");
}

TEST(malformed_utf16_is_refused) {
    check_decoding(BYTES("\xff\xfex\0y"), NULL);
    check_decoding(BYTES("\xff\xfe\x3d\xd8x\0"), NULL);
    check_decoding(BYTES("\xfe\xff\xd8\x3d"), NULL);
}

TEST(a_nul_is_as_wide_as_the_encoding_says) {
    CHECK_EQUAL(lw_size_before_nul(BYTES("xy\0z")), 2);
    CHECK_EQUAL(lw_size_before_nul(BYTES("\xff\xfex\0\0\x01\0\0z\0")), 6);
    CHECK_EQUAL(lw_size_before_nul(BYTES("\xff\xfex\0\0")), 4);
    CHECK_EQUAL(lw_size_before_nul(BYTES("\xff\xfex\0y")), 5);
    CHECK(lw_is_padded_text(BYTES("xy\0\0")) && lw_is_padded_text(BYTES("\xfe\xff\0x\0\0\0")));
    CHECK(!lw_is_padded_text(BYTES("x\0y\0")) && !lw_is_padded_text(BYTES("\xff\xfe\0\0x\0")));
}
