/* What a command asks of the layer. It lies in memory that they share, so it holds no pointers, and the layer counts
 * in it how often each request applied. An empty string means "not asked". */
#pragma once

#include "base/os/path.h"
#include "base/text.h"

#include <stdatomic.h>
#include <stdint.h>

enum { LW_MAX_CHANGES = 32, LW_NAME_SIZE = 256 };

typedef struct {
    char kernel[LW_NAME_SIZE]; /* empty for every kernel */
    size_t size[3];            /* zeros leave the choice to the driver */
    atomic_ulong uses;
} lw_group_change;

typedef struct {
    uint32_t query;
    uint32_t number_count; /* 0 where the answer is a string */
    uint64_t numbers[3];
    char string[4096];
    atomic_ulong uses;
} lw_info_change;

typedef struct {
    uint32_t function; /* lw_function_id */
    int32_t status;
    uint64_t ordinal; /* from 1; 0 for every call */
    atomic_ulong calls;
} lw_forced_failure;

typedef struct {
    bool record, log, finish;
    char device[LW_NAME_SIZE];

    char dump_folder[LW_PATH_SIZE], replace_folder[LW_PATH_SIZE], build_options[4096];
    atomic_ulong replaced_sources, binary_programs, fetched_binaries;

    uint32_t group_count, info_count, failure_count;
    lw_group_change groups[LW_MAX_CHANGES];
    lw_info_change infos[LW_MAX_CHANGES];
    lw_forced_failure failures[LW_MAX_CHANGES];

    struct {
        char kernel[LW_NAME_SIZE], path[LW_PATH_SIZE];
        uint64_t ordinal;
        atomic_ulong launches;
    } capture;

    struct {
        bool enabled;
        char device[LW_NAME_SIZE], kernel[LW_NAME_SIZE];
        double tolerance;
        atomic_ulong launches, compared;
    } diff;
} lw_plan;

/* Each of these reads one request as the user typed it. On failure they say in `why` what was expected. */
bool lw_plan_group_size(lw_plan *plan, const char *request, lw_text *why);
bool lw_plan_device_info(lw_plan *plan, const char *request, lw_text *why);
bool lw_plan_failure(lw_plan *plan, const char *request, lw_text *why);
bool lw_plan_capture(lw_plan *plan, const char *request, lw_text *why);

/* "64", "16x16", "8,8,4", or "auto" for zeros. The dimensions that are left out are 1. */
bool lw_parse_group_size(const char *text, size_t size[3], lw_text *why);

/* A name that does not fit is cut, and ends with a hash of the whole: mangled names often differ only at their ends. */
void lw_shorten_name(const char *whole, size_t length, char name[LW_NAME_SIZE]);

/* These fail if the string does not fit. NULL leaves the field empty. A path is made absolute, for the program may
 * change its folder. */
bool lw_plan_string(char *field, size_t capacity, const char *string, lw_text *why);
bool lw_plan_path(char field[LW_PATH_SIZE], const char *path, lw_text *why);

/* Whether the program's source is needed, rather than a binary from some cache of its own. */
bool lw_plan_needs_source(const lw_plan *plan);

/* A line for each request that never applied. */
void lw_plan_report_unused(lw_plan *plan, lw_text *lines);
