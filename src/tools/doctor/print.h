/* An examination's report, on standard output. `changes` are those that --fix or --undo has just made. */
#pragma once

#include "tools/doctor/exam.h"

void lw_print_text(const lw_exam *exam, bool was_fixing, lw_pool_list changes);
void lw_print_json(const lw_exam *exam, lw_pool_list changes);
