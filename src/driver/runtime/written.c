/* The flags of written bytes, as the host's commands change them. */
#include "driver/runtime/written.h"

#include "base/settings.h"

#include <stdlib.h>
#include <string.h>

void lw_track_writes(cl_mem buffer) {
    if (lw_setting_number(LW_SETTING_CHECK) && !lw_context_has_stores(buffer->context))
        buffer->written = calloc(buffer->size, 1);
}

char *lw_written_flags(cl_mem memory) {
    return memory && memory->root->written ? memory->root->written + (memory->data - memory->root->data) : NULL;
}

void lw_mark_all_written(cl_mem memory) {
    if (lw_written_flags(memory))
        memset(lw_written_flags(memory), 1, memory->size);
}

static char *flags_of_row(const lw_transfer *transfer, const lw_place *place, size_t row) {
    char *flags = lw_written_flags(place->memory);
    return flags ? flags + (lw_row_address(transfer, place, row) - place->memory->data) : NULL;
}

void lw_mark_written_by(const lw_work *work) {
    for (unsigned i = 0; work->kind == LW_CALL && i < work->use_count; i++)
        lw_mark_all_written(work->uses[i].memory);
    const lw_transfer *transfer = &work->transfer;
    if ((work->kind != LW_COPY && work->kind != LW_FILL) || !lw_written_flags(transfer->to.memory))
        return;
    for (size_t row = 0; row < transfer->size[1] * transfer->size[2]; row++) {
        char *to = flags_of_row(transfer, &transfer->to, row);
        const char *from = work->kind == LW_COPY ? flags_of_row(transfer, &transfer->from, row) : NULL;
        if (from)
            memmove(to, from, transfer->size[0]);
        else
            memset(to, 1, transfer->size[0]);
    }
}
