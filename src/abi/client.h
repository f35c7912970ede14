/* Runs lanework-compile for one request. Any thread may call. */
#pragma once

#include "abi/request.h"
#include "base/os/child.h"

/* For lw_own_path. */
#define LW_COMPILER_PATH "lib/lanework/lanework-compile"

/* Start from {0}; the owner calls lw_outcome_free. */
typedef struct {
    lw_reply reply; /* points into `bytes` */
    lw_text bytes, log;
    bool is_out_of_memory; /* in this process */
    bool was_killed;       /* the compiler, by its overseer or by somebody else */
    bool is_simplified;    /* the code took less than full effort, and the log says why */
    bool is_cached;        /* no compiler ran for it */
} lw_outcome;

/* A compiler that cannot start, dies or passes a limit gives a failed reply, with a log. A kernel's machine code is
 * first asked for again, each time with less effort. */
void lw_ask_compiler(const lw_request *request, lw_outcome *outcome);

/* Without those further tries. Returns whether the request was done. */
bool lw_ask_compiler_once(const lw_request *request, lw_overseer overseer, lw_outcome *outcome);

/* What the settings ask of every request for code. */
void lw_apply_settings(lw_request *request);

void lw_outcome_free(lw_outcome *outcome);
