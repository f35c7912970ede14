/* Short ways to ask OpenCL. */
#pragma once

#include "base/text.h"

#include <stdlib.h>

/* The variable stays as it is if the query fails. */
#define LW_ASK(function, object, query, variable) function(object, query, sizeof(variable), &(variable), NULL)

/* Appends a query's answer, or nothing if it fails: LW_QUERY_BYTES(&text, clGetProgramInfo, program, CL_PROGRAM_IL). */
#define LW_QUERY_BYTES(text, function, ...) \
    LW_WITH_ANSWER(lw_text_append(text, answer, answer_size), function, __VA_ARGS__)

/* The same for a string, without its NUL. */
#define LW_QUERY_TEXT(text, function, ...) LW_WITH_ANSWER(lw_text_add(text, answer), function, __VA_ARGS__)

#define LW_WITH_ANSWER(use_answer, function, ...)                                                        \
    do {                                                                                                 \
        size_t answer_size = 0;                                                                          \
        char *answer = function(__VA_ARGS__, 0, NULL, &answer_size) ? NULL : calloc(answer_size + 1, 1); \
        if (answer && answer_size && !function(__VA_ARGS__, answer_size, answer, NULL))                  \
            use_answer;                                                                                  \
        free(answer);                                                                                    \
    } while (0)
