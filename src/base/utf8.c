/* UTF-8, whatever the program's locale is. */
#include "base/utf8.h"

size_t lw_decode_utf8(const char *bytes, size_t size, int32_t *character) {
    static const int32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char lead = bytes[0];
    *character = lead < 0x80 ? lead : LW_NO_CHARACTER;
    size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc0 || lead > 0xf4 || length > size)
        return 1;
    int32_t value = lead & (0x7f >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 1;
        value = value << 6 | (bytes[i] & 0x3f);
    }
    if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 1;
    *character = value;
    return length;
}

void lw_add_utf8(lw_text *text, uint32_t character) {
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    int following = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    unsigned char bytes[LW_LONGEST_UTF8];
    for (int i = following; i > 0; i--, character >>= 6)
        bytes[i] = 0x80 | (character & 0x3f);
    bytes[0] = leads[following] | character;
    lw_text_append(text, bytes, 1 + following);
}
