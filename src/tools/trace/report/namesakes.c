/* A generator or a tuner makes many programs of one name, with kernels of one name. Each gets a row of its own. */
#include "tools/trace/report/tally.h"

#include <inttypes.h>
#include <stdlib.h>

uint64_t lw_count_namesake(lw_map *names, const char *name) {
    uint64_t *count = lw_map_obtain(names, lw_key_of_string(name), sizeof *count);
    return count ? ++*count : 1;
}

static bool is_shared(const lw_map *names, const char *name) {
    const uint64_t *count = lw_map_get(names, lw_key_of_string(name));
    return count && *count > 1;
}

/* The activity takes the text over. */
static void rename_activity(lw_activity *activity, lw_text name) {
    if (name.failed) {
        lw_text_free(&name);
        return;
    }
    free((char *)activity->name);
    activity->name = name.data;
}

static void number_builds(lw_tally *tally) {
    size_t position = 0;
    for (lw_build *build; (build = lw_map_next(&tally->builds, &position));) {
        build->shares_name = build->activity.name && is_shared(&tally->build_names, build->activity.name);
        if (!build->shares_name)
            continue;
        lw_text name = {0};
        lw_text_format(&name, "%s #%" PRIu64, build->activity.name, build->namesake);
        rename_activity(&build->activity, name);
    }
}

void lw_tell_namesakes_apart(lw_tally *tally) {
    number_builds(tally);
    lw_map names = {0};
    size_t position = 0;
    for (const lw_activity *kernel; (kernel = lw_map_next(&tally->kernels, &position));)
        lw_count_namesake(&names, kernel->name ? kernel->name : "");
    position = 0;
    for (lw_activity *kernel; (kernel = lw_map_next(&tally->kernels, &position));) {
        if (!kernel->name || !kernel->build || !is_shared(&names, kernel->name))
            continue;
        lw_text name = {0};
        lw_text_format(&name, "%s of %s", kernel->name, kernel->build->activity.name);
        rename_activity(kernel, name);
    }
    lw_map_free_with_items(&names);
}
