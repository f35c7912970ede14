/* A box is copied slice by slice. */
#include "driver/cuda/box.h"

#include "base/macros.h"

static lw_cu_result copy_slice(lw_place to, lw_place from, size_t width, size_t rows, lw_cu_stream stream) {
    if (rows > 1 && LW_MAX(to.row_pitch, from.row_pitch) <= INT32_MAX) {
        lw_cu_rectangle rectangle = {
            .from = {.memory_type = LW_CU_MEMORY_UNIFIED, .address = from.offset, .pitch = from.row_pitch},
            .to = {.memory_type = LW_CU_MEMORY_UNIFIED, .address = to.offset, .pitch = to.row_pitch},
            .width = width,
            .height = rows,
        };
        lw_cu_result result = lw_cu.Memcpy2DAsync(&rectangle, stream);
        if (result != LW_CU_INVALID_VALUE) /* it may refuse pitches that it did not choose */
            return result;
    }
    lw_cu_result result = 0;
    for (size_t row = 0; row < rows && !result; row++)
        result = lw_cu.MemcpyAsync(to.offset + row * to.row_pitch, from.offset + row * from.row_pitch, width, stream);
    return result;
}

lw_cu_result lw_cuda_copy_box(lw_place to, lw_place from, const size_t size[3], lw_cu_stream stream) {
    lw_cu_result result = 0;
    for (size_t slice = 0; slice < size[2] && !result; slice++) {
        result = copy_slice(to, from, size[0], size[1], stream);
        to.offset += to.slice_pitch;
        from.offset += from.slice_pitch;
    }
    return result;
}

lw_cu_result lw_cuda_copy_box_now(lw_card *card, const lw_transfer *copy) {
    lw_cu_stream stream;
    lw_cu_result result = lw_card_borrow_stream(card, &stream);
    if (result)
        return result;
    return lw_card_return_stream(card, stream, lw_cuda_copy_box(copy->to, copy->from, copy->size, stream));
}
