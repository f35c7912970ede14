/* Takes out of a source what editors leave in it and Clang would stumble over. Clang itself copes with CRLF and with
 * comments in any 8-bit encoding. */
#include "base/text_file.h"
#include "base/utf8.h"
#include "compiler/front/front.h"
#include "compiler/ir/reply.h"

#include <string.h>

static bool ends_in_utf8(const unsigned char *start, const unsigned char *end) {
    size_t longest = LW_MIN((size_t)(end - start), LW_LONGEST_UTF8);
    for (size_t length = 2; length <= longest; length++) {
        int32_t character;
        if (lw_decode_utf8((const char *)end - length, length, &character) == length)
            return true;
    }
    return false;
}

/* In Shift JIS, Big5 and GBK a character's second byte can be a backslash. At the end of a // comment it would
 * swallow the next line. */
static void defuse_second_bytes(unsigned char *text, size_t size) {
    for (unsigned char *at = text; (at = memchr(at, '\\', text + size - at)); at++)
        if (at > text && at[-1] > 0x80 && (at[1] == '\n' || at[1] == '\r') && !ends_in_utf8(text, at))
            *at = '?';
}

lw_bytes lw_clean_source(const char *name, lw_bytes bytes) {
    lw_text decoded = {0};
    lw_text_append(&decoded, bytes.data, bytes.size);
    if (!lw_decode_text(&decoded)) {
        const char *cause = lw_decoding_failure();
        lw_text_free(&decoded);
        lw_fatal("%s: %s", name, cause);
    }
    bytes = lw_bytes_of_text(&decoded);
    char *text = lw_new(char, bytes.size + 2);
    size_t size = lw_copy_without_stray_marks(text, bytes);
    lw_text_free(&decoded);
    /* A length that counts the terminator, or DOS's end-of-file mark. */
    while (size && (text[size - 1] == '\0' || text[size - 1] == '\x1a'))
        text[--size] = '\0';
    defuse_second_bytes((unsigned char *)text, size);
    /* Clang finds a column on a line without an end by going back to its start, and does so for each expression. */
    if (size && text[size - 1] != '\n' && text[size - 1] != '\r')
        text[size++] = '\n';
    return (lw_bytes){text, size};
}
