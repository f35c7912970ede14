/* What `lanework build` says, gathered as text and as JSON at once. */
#pragma once

#include "abi/kernel.h"
#include "abi/request.h"
#include "base/json.h"

typedef struct {
    lw_text log, text;
    lw_json json;
} lw_build_report;

void lw_start_report(lw_build_report *report, const char *file, const char *target);
void lw_report_kernel(lw_build_report *report, const lw_kernel_info *kernel, const lw_reply *reply);
/* `emitted` may be NULL. */
lw_text lw_finish_json_report(lw_build_report *report, bool built, const char *emitted);
