/* Makes machine code from a program. What fails here ends the process with a log. */
#pragma once

#include "abi/request.h"

void lw_make_code(const lw_request *request, lw_reply *reply);
