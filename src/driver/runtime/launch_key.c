/* How keys relate to each other. */
#include "driver/runtime/launch_key.h"

#include <string.h>

static bool has_same_group(const lw_launch_key *key, const lw_launch_key *other) {
    return memcmp(key->group, other->group, sizeof key->group) == 0;
}

static bool has_same_arguments(const lw_launch_key *key, const lw_launch_key *other) {
    return key->known_count == other->known_count && memcmp(key->known, other->known, sizeof key->known) == 0;
}

static bool serves_group(const lw_launch_key *made, const lw_launch_key *wanted) {
    return !made->group[0] || has_same_group(made, wanted);
}

static bool serves_arguments(const lw_launch_key *made, const lw_launch_key *wanted) {
    return !made->known_count || has_same_arguments(made, wanted);
}

bool lw_key_serves(const lw_launch_key *made, const lw_launch_key *wanted) {
    bool promises_hold = !(made->facts & ~wanted->facts);
    return made->dimensions == wanted->dimensions && promises_hold && serves_group(made, wanted) &&
           serves_arguments(made, wanted);
}

/* The hints go too, so that the wider key is the same whichever launch comes to ask for it. */
void lw_key_widen(lw_launch_key *key, const lw_launch_key *other, bool may_forget_arguments) {
    bool can_serve = key->dimensions == other->dimensions && (may_forget_arguments || serves_arguments(key, other));
    if (!can_serve || lw_key_serves(key, other))
        return;
    key->facts &= other->facts;
    memset(key->hints, 0, sizeof key->hints);
    if (!serves_group(key, other))
        memset(key->group, 0, sizeof key->group);
    if (!serves_arguments(key, other)) {
        key->known_count = 0;
        memset(key->known, 0, sizeof key->known);
    }
}

static void name_group(const lw_launch_key *key, lw_text *name) {
    if (!key->group[0]) {
        lw_text_add(name, "groups of unequal size");
        return;
    }
    lw_text_format(name, "new group size %u", key->group[0]);
    for (uint32_t d = 1; d < key->dimensions; d++)
        lw_text_format(name, " x %u", key->group[d]);
}

void lw_key_name_novelty(const lw_launch_key *key, const lw_launch_key *earlier, uint32_t buffer_facts, lw_text *name) {
    if (key->dimensions != earlier->dimensions)
        lw_text_add(name, "new number of dimensions");
    else if (!has_same_arguments(key, earlier))
        lw_text_add(name, "new image format or sampler");
    else if (!has_same_group(key, earlier))
        name_group(key, name);
    else if ((key->facts ^ earlier->facts) & buffer_facts)
        lw_text_add(name, "new overlap or size of buffers");
    else
        lw_text_add(name, "new size or offset of the range");
}
