/* The compiler, behind the disk cache. Any thread may call, with no lock held that another build needs. */
#pragma once

#include "abi/client.h"
#include "base/compile_listener.h"
#include "driver/runtime/module.h"

/* `outcome` starts from {0}. Returns whether the request was done. */
bool lw_compile(const lw_request *request, const char *reason, lw_outcome *outcome);

/* For a device: `request` has its kind, and for LW_REQUEST_CODE the kernel and its variant. A failure's reason is
 * added to `log`. */
bool lw_compile_module(const lw_module *module, lw_request request, lw_outcome *outcome, lw_text *log);

lw_compile_listener_setter lw_set_compile_listener;
