/* Copies answers out. */
#include "driver/api/query.h"

#include "driver/runtime/error.h"

#include <string.h>

cl_int lw_answer_bytes(const lw_query *query, const void *bytes, size_t size) {
    if (query->value && query->capacity < size)
        return lw_fail(query->context, CL_INVALID_VALUE, "the answer to query 0x%04x takes %zu bytes, not %zu",
                       query->name, size, query->capacity);
    if (query->value && size)
        memcpy(query->value, bytes, size);
    if (query->size_ret)
        *query->size_ret = size;
    return CL_SUCCESS;
}

cl_int lw_answer_string(const lw_query *query, const char *string) {
    return lw_answer_bytes(query, string, strlen(string) + 1);
}

cl_int lw_unknown_query(const lw_query *query) {
    return lw_fail(query->context, CL_INVALID_VALUE, "this function has no query 0x%04x", query->name);
}
