/* PTX as NVIDIA's driver has loaded it. Any thread of the application's may call. A failure goes to the log. */
#pragma once

#include "abi/request.h"
#include "base/text.h"
#include "driver/cuda/card.h"

typedef struct {
    lw_card *card;
    lw_cu_module module;
    lw_cu_function function; /* NULL for the module that holds the variables */
    bool starts_early;       /* see LW_CUDA_FIRST_EARLY_SM */
    size_t max_group_size;   /* that its registers allow */
    size_t own_local_size;   /* the dynamic shared memory that the code takes for itself */
    size_t most_local_size;  /* of dynamic shared memory in all */
    bool reads_textures;
    uint8_t wanted_textures[LW_MAX_KNOWN_ARGUMENTS]; /* for each known argument of a key that it serves: a bit for each
                                                        number */
} lw_cuda_code;

/* `table` is that of the program's variables, or 0 if it has none. */
lw_cuda_code *lw_cuda_load_kernel(lw_card *card, const lw_reply *reply, const char *kernel, lw_cu_address table,
                                  lw_text *log);
/* Gives their table. */
lw_cuda_code *lw_cuda_load_variables(lw_card *card, const lw_reply *reply, lw_cu_address *table, lw_text *log);
/* Takes an lw_cuda_code, or NULL. */
void lw_cuda_unload(void *pointer);
