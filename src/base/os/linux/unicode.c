/* iconv. */
#include "base/os/unicode.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>

ptrdiff_t lw_decode_utf16(const char *from, size_t size, bool is_big_endian, char *to) {
    iconv_t converter = iconv_open("UTF-8", is_big_endian ? "UTF-16BE" : "UTF-16LE");
    if ((intptr_t)converter == -1)
        return -1;
    size_t room = size / 2 * 3;
    char *end = to;
    bool is_valid = iconv(converter, (char **)&from, &size, &end, &room) != (size_t)-1;
    iconv_close(converter);
    if (!is_valid)
        errno = EILSEQ;
    return is_valid ? end - to : -1;
}
