/* Turns the user's requests into a plan, and tells afterwards which of them came to nothing. */
#include "tools/trace/plan.h"

#include "base/hash.h"
#include "base/why.h"
#include "tools/trace/constants.h"
#include "tools/trace/functions.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const cl_device_info string_queries[] = {
    CL_DEVICE_NAME,
    CL_DEVICE_VENDOR,
    CL_DRIVER_VERSION,
    CL_DEVICE_PROFILE,
    CL_DEVICE_VERSION,
    CL_DEVICE_EXTENSIONS,
    CL_DEVICE_OPENCL_C_VERSION,
    CL_DEVICE_BUILT_IN_KERNELS,
    CL_DEVICE_IL_VERSION,
    CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED,
};

bool lw_plan_string(char *field, size_t capacity, const char *string, lw_text *why) {
    if ((size_t)snprintf(field, capacity, "%s", string ? string : "") >= capacity)
        return lw_refuse(why, "'%.40s...' is longer than %zu bytes", string, capacity - 1);
    return true;
}

bool lw_plan_path(char field[LW_PATH_SIZE], const char *path, lw_text *why) {
    if (!path || lw_is_absolute_path(path))
        return lw_plan_string(field, LW_PATH_SIZE, path, why);
    if (!lw_find_working_folder(field))
        return lw_refuse(why, "cannot tell the current folder: %s", strerror(errno));
    size_t length = strlen(field);
    if (length + 2 > LW_PATH_SIZE)
        return lw_refuse(why, "the current folder's path is too long");
    field[length++] = '/';
    return lw_plan_string(field + length, LW_PATH_SIZE - length, path, why);
}

void lw_shorten_name(const char *whole, size_t length, char name[LW_NAME_SIZE]) {
    enum { KEPT = 200 };
    if (length < LW_NAME_SIZE)
        snprintf(name, LW_NAME_SIZE, "%.*s", (int)length, whole);
    else
        snprintf(name, LW_NAME_SIZE, "%.*s-%08" PRIx32, KEPT, whole, (uint32_t)lw_hash_of(whole, length).low);
}

/* Copies what comes before the first of the `separators`, and returns the rest, from that separator on. */
static const char *take_word(const char *text, const char *separators, char word[LW_NAME_SIZE]) {
    size_t length = strcspn(text, separators);
    lw_shorten_name(text, length, word);
    return text + length;
}

/* Returns how many there were, or 0 if the text is anything but one to `most` numbers. */
static uint32_t parse_numbers(const char *text, uint64_t *numbers, uint32_t most) {
    for (uint32_t count = 0; count < most && isdigit((unsigned char)*text);) {
        char *end;
        bool is_hexadecimal = lw_starts_with(text, "0x") && (count == 0 || text[-1] != 'x');
        errno = 0;
        numbers[count++] = strtoull(text, &end, is_hexadecimal ? 16 : 10);
        if (errno || (*end && *end != ',' && *end != 'x'))
            break;
        if (!*end)
            return count;
        text = end + 1;
    }
    return 0;
}

static bool parse_ordinal(const char *text, uint64_t *ordinal) {
    return parse_numbers(text, ordinal, 1) && *ordinal > 0;
}

static bool has_room(uint32_t count, lw_text *why) {
    return count < LW_MAX_CHANGES || lw_refuse(why, "it may be given at most %d times", LW_MAX_CHANGES);
}

bool lw_parse_group_size(const char *text, size_t size[3], lw_text *why) {
    uint64_t numbers[3] = {1, 1, 1};
    bool automatic = strcmp(text, "auto") == 0;
    if (!automatic && (*text == '0' || !parse_numbers(text, numbers, 3) || !numbers[1] || !numbers[2]))
        return lw_refuse(why, "'%s' is no group size such as 64, 16x16 or auto", text);
    for (int i = 0; i < 3; i++)
        size[i] = automatic ? 0 : numbers[i];
    return true;
}

bool lw_plan_group_size(lw_plan *plan, const char *request, lw_text *why) {
    if (!has_room(plan->group_count, why))
        return false;
    lw_group_change *change = &plan->groups[plan->group_count++];
    const char *size = strchr(request, '=') ? take_word(request, "=", change->kernel) + 1 : request;
    return lw_parse_group_size(size, change->size, why);
}

bool lw_plan_device_info(lw_plan *plan, const char *request, lw_text *why) {
    char name[LW_NAME_SIZE];
    const char *value = take_word(request, "=", name);
    int64_t query, constant;
    if (!*value++)
        return lw_refuse(why, "'%s' is not QUERY=VALUE", request);
    bool asks_device = lw_starts_with(name, "CL_DEVICE_") || lw_starts_with(name, "CL_DRIVER_");
    if (!asks_device || !lw_find_constant(name, &query) || query < CL_DEVICE_TYPE)
        return lw_refuse(why, "'%s' is no device query such as CL_DEVICE_NAME", name);
    if (!has_room(plan->info_count, why))
        return false;
    lw_info_change *change = &plan->infos[plan->info_count++];
    change->query = query;
    for (size_t i = 0; i < LW_COUNT(string_queries); i++)
        if (query == string_queries[i])
            return lw_plan_string(change->string, sizeof change->string, value, why);
    if (lw_find_constant(value, &constant)) {
        change->numbers[change->number_count++] = constant;
        return true;
    }
    change->number_count = parse_numbers(value, change->numbers, LW_COUNT(change->numbers));
    return change->number_count || lw_refuse(why, "%s takes numbers or a constant's name, not '%s'", name, value);
}

bool lw_plan_failure(lw_plan *plan, const char *request, lw_text *why) {
    char name[LW_NAME_SIZE], ordinal[LW_NAME_SIZE];
    const char *rest = take_word(request, ":=", name);
    int function = lw_function_named(name);
    if (function == LW_ABSENT)
        return lw_refuse(why, "'%s' is no OpenCL function", name);
    if (function == LW_clSVMFree)
        return lw_refuse(why, "%s has no way to report a failure", name);
    if (!has_room(plan->failure_count, why))
        return false;
    lw_forced_failure *failure = &plan->failures[plan->failure_count++];
    if (*rest == ':') {
        rest = take_word(rest + 1, "=", ordinal);
        if (!parse_ordinal(ordinal, &failure->ordinal))
            return lw_refuse(why, "calls count from 1, and '%s' is no such number", ordinal);
    }
    int64_t status = CL_OUT_OF_RESOURCES;
    if (*rest == '=' && (!lw_find_constant(rest + 1, &status) || status >= 0))
        return lw_refuse(why, "'%s' is no error such as CL_OUT_OF_HOST_MEMORY", rest + 1);
    failure->function = function;
    failure->status = (int32_t)status;
    return true;
}

bool lw_plan_capture(lw_plan *plan, const char *request, lw_text *why) {
    const char *rest = take_word(request, ":", plan->capture.kernel);
    plan->capture.ordinal = 1;
    if (rest == request || (*rest && !parse_ordinal(rest + 1, &plan->capture.ordinal)))
        return lw_refuse(why, "'%s' is not KERNEL or KERNEL:N, with N from 1", request);
    return true;
}

bool lw_plan_needs_source(const lw_plan *plan) {
    return *plan->dump_folder || *plan->replace_folder || *plan->build_options || *plan->capture.kernel ||
           plan->diff.enabled;
}

void lw_plan_report_unused(lw_plan *plan, lw_text *lines) {
    if (*plan->replace_folder && !plan->replaced_sources)
        lw_text_format(lines, "no source was replaced: none has its file in %s\n", plan->replace_folder);
    if (lw_plan_needs_source(plan) && plan->binary_programs > plan->fetched_binaries)
        lw_text_add(lines, "the program loaded kernels from binaries, which have no source; clear its cache\n");
    for (lw_group_change *change = plan->groups; change < plan->groups + plan->group_count; change++)
        if (!change->uses)
            lw_text_format(lines, "no group size was changed: %s was never launched\n",
                           *change->kernel ? change->kernel : "a kernel");
    for (lw_info_change *change = plan->infos; change < plan->infos + plan->info_count; change++) {
        if (!change->uses) {
            lw_text_add(lines, "the program never asked for ");
            lw_format_constant(lines, change->query);
            lw_text_add(lines, "\n");
        }
    }
    for (lw_forced_failure *failure = plan->failures; failure < plan->failures + plan->failure_count; failure++)
        if (failure->calls < LW_MAX(failure->ordinal, 1))
            lw_text_format(lines, "%s was not made to fail: it had %lu calls\n", lw_functions[failure->function].name,
                           atomic_load(&failure->calls));
    if (plan->capture.launches < plan->capture.ordinal)
        lw_text_format(lines, "nothing was captured: %s had %lu launches\n", plan->capture.kernel,
                       atomic_load(&plan->capture.launches));
}
