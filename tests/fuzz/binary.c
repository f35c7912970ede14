/* Program binaries: what can be read can be written and read again.
 * sources: abi/binary.c */
#include "abi/binary.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    lw_text input = sealed(data, size), output = {0};
    lw_binary binary, again;
    if (!lw_binary_read(lw_bytes_of_text(&input), &binary)) {
        lw_binary_write(&binary, &output);
        size_t new_in_a_kernel = sizeof binary.kernels->required_sub_group_count + sizeof binary.kernels->piece_count;
        size_t new_since_version_1 =
            binary.kernel_count * new_in_a_kernel + sizeof binary.piece_count + sizeof *binary.piece_ends;
        require(output.size <= input.size + new_since_version_1 && !lw_binary_read(lw_bytes_of_text(&output), &again));
        require(again.kernel_count == binary.kernel_count && again.bitcode.size == binary.bitcode.size);
        lw_binary_free(&again);
        if (binary.kernel_count) {
            lw_text_free(&output);
            lw_binary_write_excerpt(&binary, &binary.kernels[0], &output);
            require(!lw_binary_read(lw_bytes_of_text(&output), &again));
            lw_binary_free(&again);
        }
        lw_binary_free(&binary);
    }
    lw_text_free(&output);
    lw_text_free(&input);
    return 0;
}
