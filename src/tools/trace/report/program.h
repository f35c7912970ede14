/* Runs a program with the layer attached, and reads what the layer sends until the program ends. */
#pragma once

#include "base/os/ending.h"
#include "tools/trace/session.h"

typedef struct {
    lw_session *session;
    lw_ending ending;
} lw_program;

/* Makes the session, whose plan the caller then fills in. */
bool lw_program_prepare(lw_program *program, lw_text *why);

/* For the programs that we start: those that keep binaries on disk, and can be told not to, build from source. */
void lw_switch_off_program_caches(void);

/* Returns 0, or else the exit status that a shell would give, with the reason. */
int lw_program_start(lw_program *program, char **words, lw_text *why);

/* Interrupts reach the program and not us, so that there is always a report. */
void lw_program_follow(lw_program *program, lw_record_handler *handle, void *context);

/* The program's exit status. If a signal ended the program, the same signal ends us here. */
int lw_program_exit_status(const lw_program *program);
