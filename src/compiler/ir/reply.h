/* How the compiler process speaks and ends. Its log is standard error. */
#pragma once

#include "abi/request.h"

#include <llvm-c/Types.h>

/* Adds an error to the log, at the source line of `place` if that is an instruction or a function, and goes on. */
void lw_error(LLVMValueRef place, const char *format, ...) LW_PRINTF(2, 3);
/* Fails the request with this message in its log, and ends the process. */
_Noreturn void lw_fatal(const char *format, ...) LW_PRINTF(1, 2);
/* Fails the request if there has been an error, ours or LLVM's. */
void lw_stop_after_errors(void);

/* Sends LLVM's complaints, and running out of memory, to the log. */
void lw_catch_errors(void);
_Noreturn void lw_out_of_memory(void);
/* The text's bytes, unless memory ran out while it was written. */
lw_bytes lw_whole_text(lw_text text);

_Noreturn void lw_send_reply(const lw_reply *reply);
_Noreturn void lw_send_failure(lw_reply_status status);
