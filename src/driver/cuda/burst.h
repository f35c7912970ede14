/* Launches that come faster than CUDA takes them, gathered into a graph. Any thread may call, with the card entered. */
#pragma once

#include "base/os/mutex.h"
#include "driver/cuda/card.h"
#include "driver/runtime/module.h"
#include "driver/runtime/work.h"

enum { LW_BURST_LENGTH = 8 };

typedef struct {
    const lw_work *work;
    lw_cu_result *refusal;
} lw_held_launch;

typedef struct {
    lw_cu_stream stream;

    lw_mutex lock; /* guards what follows */
    lw_held_launch held[LW_BURST_LENGTH];
    unsigned held_count;
    uint64_t last_time, streak, hurried_count;

    lw_cu_graph graph; /* a chain of launches, made once and given new parameters for each burst */
    lw_cu_executable executable;
    lw_cu_node nodes[LW_BURST_LENGTH];
    lw_module *graph_modules[LW_BURST_LENGTH], *executable_modules[LW_BURST_LENGTH]; /* retained */
    bool graph_failed;
} lw_burst;

void lw_burst_open(lw_burst *self, lw_cu_stream stream);
/* Nothing may be held. Without `is_entered`, CUDA's objects are left alone. */
void lw_burst_close(lw_burst *self, bool is_entered);

/* Takes a launch whose objects are on the card. It must stay alive until the stream has passed it. If it is held
 * and CUDA refuses it later, `refusal` has the reason by the end of the next lw_burst_release. */
lw_cu_result lw_burst_launch(lw_burst *self, const lw_work *work, lw_cu_result *refusal);
/* Puts what is held on the stream. This must precede any other use of the stream. */
void lw_burst_release(lw_burst *self);
