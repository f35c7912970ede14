/* Clang's portable target does not know PTX's classes of registers, and refuses an output that allows no register
 * which it knows. So each such output also gets `r`, which the back end then passes over:
 *
 *     asm("..." : "=f"(x))    =>    asm("..." : "=fr"(x))
 *
 * Nowhere else in a valid program does a parenthesis follow a string. */
#include "compiler/front/front.h"
#include "compiler/ir/reply.h"

#include <string.h>

/* The closing quotation mark of the output constraint that starts at `text`, or NULL. */
static const char *end_of_constraint(const char *text) {
    if (text[1] != '=' && text[1] != '+')
        return NULL;
    const char *letter = text + 2 + (text[2] == '&');
    if (!*letter || !strchr("bcdfhlq", *letter) || letter[1] != '"')
        return NULL;
    return letter[2 + strspn(letter + 2, " \t\r\n")] == '(' ? letter + 1 : NULL;
}

lw_bytes lw_allow_ptx_registers(lw_bytes source) {
    lw_text result = {0};
    const char *copied = source.data, *end = source.data + source.size;
    for (const char *quote = copied; (quote = memchr(quote, '"', end - quote)); quote++) {
        const char *closing = end_of_constraint(quote);
        if (!closing)
            continue;
        lw_text_append(&result, copied, closing - copied);
        lw_text_add(&result, "r");
        copied = closing;
    }
    lw_text_append(&result, copied, end - copied);
    return lw_whole_text(result);
}
