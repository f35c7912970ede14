/* Answers to the clGet*Info functions, which all end in the same three parameters. */
#pragma once

#include "driver/runtime/opencl.h"

typedef struct {
    cl_context context; /* hears of errors; may be NULL */
    cl_uint name;
    size_t capacity;
    void *value;
    size_t *size_ret;
} lw_query;

cl_int lw_answer_bytes(const lw_query *query, const void *bytes, size_t size);
cl_int lw_answer_string(const lw_query *query, const char *string);
cl_int lw_unknown_query(const lw_query *query);

#define lw_answer(query, type, value) lw_answer_bytes(query, &(type){value}, sizeof(type))
