/* What the entry points of programs share. */
#pragma once

#include "driver/runtime/context.h"
#include "driver/runtime/error.h"
#include "driver/runtime/program.h"

/* Checks a list that may be absent, of devices that must belong to the context. */
cl_int lw_check_program_devices(cl_context context, cl_uint count, const cl_device_id *devices);
