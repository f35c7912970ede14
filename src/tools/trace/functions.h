/* What the tools know about each OpenCL function. All of it is worked out from the table of entry points. */
#pragma once

#include <CL/cl_icd.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
#define LW_TRACED(type, name, parameters, arguments) LW_##name,
#include "tools/trace/functions.def"
    LW_FUNCTION_COUNT
} lw_function_id;

enum { LW_MAX_FUNCTION_PARAMETERS = 14, LW_ABSENT = -1 };

typedef enum {
    LW_ROLE_NONE,
    LW_ROLE_CREATES,  /* returns a new object */
    LW_ROLE_RETAINS,  /* its first argument */
    LW_ROLE_RELEASES, /* likewise */
    LW_ROLE_WAITS,
    LW_ROLE_LAUNCHES,
    LW_ROLE_TRANSFERS, /* any other command that does work */
} lw_function_role;

typedef struct {
    char type[48], name[32];
} lw_function_parameter;

typedef struct {
    const char *name, *result_type;
    lw_function_role role;
    bool returns_status;
    int parameter_count;
    /* The positions of the parameters that mean the same everywhere, or LW_ABSENT. */
    int errcode_ret, event, blocking, size, region, image;
    lw_function_parameter parameters[LW_MAX_FUNCTION_PARAMETERS];
} lw_function;

/* Valid once lw_describe_functions has returned. */
extern lw_function lw_functions[LW_FUNCTION_COUNT];
void lw_describe_functions(void);

/* These return LW_ABSENT where there is none. */
int lw_function_named(const char *name);
int lw_find_parameter(const lw_function *function, const char *name);
