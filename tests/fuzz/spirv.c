/* What reads SPIR-V before it is validated, and the driver's reading of what a kernel's printf leaves.
 * sources: abi/printf.c abi/spirv.c compiler/spirv/layout.c compiler/spirv/mend.c */
#include "abi/spirv.h"
#include "abi/printf.h"
#include "compiler/spirv/spirv.h"
#include "compiler_memory.h"

/* Each word may ask for a field of a megabyte. */
enum { MOST_PRINTF_WORDS = 24 };

static void read_spirv(const uint8_t *data, size_t size) {
    char *module = memcpy(malloc(size + 1), data, size);
    lw_spirv_to_native(module, size);
    for (uint32_t id = 0; id < 2; id++) {
        size_t constant_size = lw_spirv_constant_size((lw_bytes){module, size}, id);
        require(constant_size <= size);
        char *value = calloc(constant_size + 1, 1);
        lw_spirv_specialize(module, size, id, value);
        free(value);
    }
    if (lw_is_spirv((lw_bytes){module, size}) && size % sizeof(uint32_t) == 0) {
        lw_bytes spelled = lw_whole_text(lw_spell_out_zeros((lw_bytes){module, size}));
        lw_bytes linked = lw_whole_text(lw_drop_internal_linkage(spelled));
        require(linked.size <= spelled.size);
        require(lw_whole_text(lw_order_functions(linked)).size == linked.size);
    }
    free_blocks();
    free(module);
}

static void read_printf(const uint8_t *data, size_t size) {
    size_t words = LW_MIN(size / sizeof(uint64_t), MOST_PRINTF_WORDS), bytes = words * sizeof(uint64_t);
    lw_printf_buffer *buffer = malloc(sizeof *buffer + bytes);
    lw_printf_begin(buffer, sizeof *buffer + bytes);
    memcpy(buffer->words, data, bytes);
    buffer->claimed = words;
    lw_text output = {0};
    require(lw_printf_finish(buffer, sizeof *buffer + bytes, &output));
    lw_text_free(&output);
    free(buffer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_spirv(data, size);
    read_printf(data, size);
    return 0;
}
