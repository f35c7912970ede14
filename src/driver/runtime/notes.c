/* A note is an entry of the cache like any other. */
#include "driver/runtime/notes.h"

#include "driver/runtime/cache.h"

#include <string.h>

static lw_hash key_of(const lw_variant *variant, lw_hash topic) {
    const char *kernel = variant->kernel->name, *device = variant->device->facts.name;
    struct {
        lw_hash topic, module, kernel, device;
        lw_launch_key launch;
    } parts = {topic, variant->module->hash, lw_hash_of(kernel, strlen(kernel)), lw_hash_of(device, strlen(device)),
               variant->key};
    return lw_hash_of(&parts, sizeof parts);
}

void lw_read_note(const lw_variant *variant, lw_hash topic, void *contents, size_t size) {
    lw_text entry = {0};
    lw_bytes value;
    if (lw_cache_get(key_of(variant, topic), &entry, &value) && value.size == size)
        memcpy(contents, value.data, size);
    lw_text_free(&entry);
}

void lw_write_note(const lw_variant *variant, lw_hash topic, const void *contents, size_t size) {
    lw_cache_put(key_of(variant, topic), (lw_bytes){contents, size});
}

static lw_hash heat_topic(void) {
    return lw_key_under_limits((lw_hash){0});
}

lw_heat_note lw_read_heat_note(const lw_variant *variant) {
    lw_heat_note note = {0};
    lw_read_note(variant, heat_topic(), &note, sizeof note);
    return note;
}

void lw_write_heat_note(const lw_variant *variant, lw_heat_note note) {
    lw_write_note(variant, heat_topic(), &note, sizeof note);
}
