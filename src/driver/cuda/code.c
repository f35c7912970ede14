/* Our compiler makes PTX, and NVIDIA's driver makes machine code of that. */
#include "driver/cuda/code.h"

#include "abi/image_layout.h"
#include "driver/cuda/variables.h"

#include <stdlib.h>

static bool compile(const lw_variant *variant, const lw_compile_terms *terms, lw_outcome *outcome) {
    const lw_card *card = variant->device_state;
    const lw_launch_key *key = &variant->key;
    lw_cuda_variant wanted = {card->sm, key->facts, key->dimensions, .known_count = key->known_count};
    memcpy(wanted.size, key->group, sizeof wanted.size);
    memcpy(wanted.known, key->known, sizeof wanted.known);
    lw_request request = {.kind = LW_REQUEST_CODE, .kernel = variant->kernel->name, .cuda_variant = wanted};
    return lw_compile_module(variant->module, request, terms, outcome);
}

static void find_wanted_textures(lw_cuda_code *code, const char *ptx, const lw_launch_key *key) {
    for (const char *mark = ptx; (mark = strstr(mark, LW_CUDA_TEXTURE_MARK));) {
        char *rest;
        long long format = strtoll(mark + strlen(LW_CUDA_TEXTURE_MARK), &rest, 10), number = strtoll(rest, &rest, 10);
        bool is_any = number < 0 || number >= LW_TEXTURE_COUNT;
        for (unsigned i = 0; i < LW_MAX_KNOWN_ARGUMENTS; i++)
            if (format < 0 || (uint64_t)format == key->known[i].value)
                code->wanted_textures[i] |= is_any ? (1 << LW_TEXTURE_COUNT) - 1 : 1 << number;
        code->reads_textures = true;
        mark = rest;
    }
}

static void *load(const lw_variant *variant, const lw_reply *reply, lw_text *description, lw_text *log) {
    lw_card *card = variant->device->state;
    lw_cu_address table;
    if (!lw_cuda_find_variables(card, variant->module, &table, log))
        return NULL;
    const uint32_t *size = variant->key.group;
    lw_text_format(description, "GPU code for the size %u x %u x %u", size[0], size[1], size[2]);
    lw_cuda_code *code = lw_cuda_load_kernel(card, reply, variant->kernel->name, table, log);
    if (code)
        find_wanted_textures(code, reply->output.data, &variant->key);
    return code;
}

static bool has_registers_for_group(const void *pointer, cl_device_id device, const lw_range *range) {
    (void)device;
    const lw_cuda_code *code = pointer;
    return code->max_group_size >= lw_cuda_group_items(range);
}

/* NVIDIA's assembler runs in this process, and must not be at work while the process exits. So only enqueues load. */
const lw_code_maker lw_cuda_code_maker = {
    .product = "GPU code",
    .buffer_facts = LW_CUDA_DISTINCT_BUFFERS,
    .compile = compile,
    .load = load,
    .free = lw_cuda_unload,
    .fits = has_registers_for_group,
};
