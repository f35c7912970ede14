/* A note is an entry of the cache like any other. */
#include "driver/runtime/heat_note.h"

#include "driver/runtime/cache.h"

#include <string.h>

static lw_hash key_of(const lw_variant *variant) {
    const char *kernel = variant->kernel->name, *device = variant->device->facts.name;
    struct {
        lw_hash module, kernel, device;
        lw_launch_key launch;
    } parts = {variant->module->hash, lw_hash_of(kernel, strlen(kernel)), lw_hash_of(device, strlen(device)),
               variant->key};
    return lw_key_under_limits(lw_hash_of(&parts, sizeof parts));
}

lw_heat_note lw_read_heat_note(const lw_variant *variant) {
    lw_heat_note note = {0};
    lw_text entry = {0};
    lw_reader reader = {0};
    if (lw_cache_get(key_of(variant), &entry, &reader.rest)) {
        note.heat = lw_read_u64(&reader);
        note.is_hot = lw_read_u32(&reader);
        note.is_hopeless = lw_read_u32(&reader);
    }
    lw_text_free(&entry);
    return note;
}

void lw_write_heat_note(const lw_variant *variant, lw_heat_note note) {
    lw_text value = {0};
    lw_write_u64(&value, note.heat);
    lw_write_u32(&value, note.is_hot);
    lw_write_u32(&value, note.is_hopeless);
    if (!value.failed)
        lw_cache_put(key_of(variant), lw_bytes_of_text(&value));
    lw_text_free(&value);
}
