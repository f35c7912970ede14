/* What an examination finds. */
#pragma once

#include "tools/doctor/repair.h"

typedef enum {
#define CAUSE(name, id, headline) LW_CAUSE_##name,
#include "tools/doctor/causes.def"
#undef CAUSE
} lw_cause;

typedef struct {
    lw_cause cause;
    const char *evidence;
    const char *remedy;      /* lines that start with four spaces are commands, ready to paste */
    const lw_repair *repair; /* NULL unless --fix can mend it */
} lw_finding;

typedef struct {
    lw_pool_list findings;
    lw_pool_list notes; /* strings: worth knowing, but nothing is wrong */
} lw_report;

const char *lw_cause_id(lw_cause cause);
const char *lw_cause_headline(lw_cause cause);

/* The caller goes on to give the finding its remedy. */
lw_finding *lw_add_finding(lw_report *report, lw_cause cause, const char *evidence, ...) LW_PRINTF(3, 4);
void lw_add_note(lw_report *report, const char *format, ...) LW_PRINTF(2, 3);
bool lw_has_finding(const lw_report *report, lw_cause cause);

/* Each of these adds to the remedy, on a line of its own. */
void lw_advise_text(lw_finding *finding, const char *format, ...) LW_PRINTF(2, 3);
void lw_advise_command(lw_finding *finding, const char *format, ...) LW_PRINTF(2, 3);
/* Gives the commands that make the repair by hand, and leaves it to --fix as well. */
void lw_advise_repair(lw_finding *finding, const char *sentence, lw_repair repair);
