/* Reads sizes and lists from the command line. */
#include "tools/command/values.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

uint32_t lw_take_number(const char **text, uint32_t most) {
    uint64_t number = 0;
    for (; isdigit((unsigned char)**text) && number <= most; ++*text)
        number = 10 * number + (**text - '0');
    return number <= most ? number : 0;
}

uint32_t lw_parse_extent(const char *text, uint32_t most, uint32_t sizes[3]) {
    uint64_t total = 1;
    sizes[0] = sizes[1] = sizes[2] = 1;
    for (uint32_t count = 1; count <= 3; count++, text++) {
        text += strspn(text, " ");
        uint32_t size = lw_take_number(&text, most);
        if (size == 0 || (total *= size) > most)
            return 0;
        sizes[count - 1] = size;
        if (*text != ',' && *text != 'x')
            return *text ? 0 : count;
    }
    return 0;
}

bool lw_lists_axis(const int *axes, int count, int axis) {
    for (int i = 0; i < count; i++)
        if (axes[i] == axis)
            return true;
    return false;
}

bool lw_parse_axes(const char *axes_text, int rank, lw_axis_list *list, lw_text *why) {
    for (list->count = 0; !axes_text && list->count < rank; list->count++)
        list->axes[list->count] = list->count;
    char *end;
    for (const char *text = axes_text; text; text = *end ? end + 1 : NULL) {
        long axis = strtol(text, &end, 10);
        if (end == text || (*end && *end != ',' && *end != ' '))
            return lw_refuse(why, "--axes takes numbers with commas between them, not '%s'", axes_text);
        if (axis < -rank || axis >= rank)
            return lw_refuse(why, "there is no axis %ld, as the array has %d", axis, rank);
        axis += axis < 0 ? rank : 0;
        if (lw_lists_axis(list->axes, list->count, (int)axis))
            return lw_refuse(why, "--axes names axis %ld twice", axis);
        list->axes[list->count++] = (int)axis;
    }
    return true;
}
