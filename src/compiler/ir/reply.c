/* Errors, and the reply that ends the process. */
#include "compiler/ir/reply.h"

#include "base/file.h"
#include "base/os/process.h"
#include "base/settings.h"
#include "compiler/ir/ir.h"
#include "compiler/shims/shims.h"

#include <llvm-c/ErrorHandling.h>
#include <stdio.h>
#include <stdlib.h>

static bool has_errors;

LW_PRINTF(2, 0) static void log_error(LLVMValueRef place, const char *format, va_list arguments) {
    unsigned length = 0;
    const char *file = place ? LLVMGetDebugLocFilename(place, &length) : NULL;
    if (length && LLVMIsAInstruction(place) && LLVMGetDebugLocColumn(place))
        fprintf(stderr, "%.*s:%u:%u: ", (int)length, file, LLVMGetDebugLocLine(place), LLVMGetDebugLocColumn(place));
    else if (length)
        fprintf(stderr, "%.*s:%u: ", (int)length, file, LLVMGetDebugLocLine(place));
    fputs("error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    has_errors = true;
}

void lw_error(LLVMValueRef place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    log_error(place, format, arguments);
    va_end(arguments);
}

void lw_fatal(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    log_error(NULL, format, arguments);
    va_end(arguments);
    lw_send_failure(LW_REPLY_FAILED);
}

void lw_stop_after_errors(void) {
    if (has_errors)
        lw_send_failure(LW_REPLY_FAILED);
}

static void on_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *unused) {
    (void)unused;
    if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
        lw_error(NULL, "%s", LLVMGetDiagInfoDescription(diagnostic));
}

static void on_fatal_error(const char *reason) {
    lw_fatal("LLVM gave up: %s", reason);
}

/* Made beforehand, since it must be sent when no memory is left. */
static lw_text failed_reply;

void lw_out_of_memory(void) {
    fprintf(stderr, "error: the compiler ran out of memory; %s sets its limit, now %lu MiB\n",
            lw_settings[LW_SETTING_COMPILE_MB].name, lw_setting_number(LW_SETTING_COMPILE_MB));
    lw_send_failure(LW_REPLY_FAILED);
}

lw_bytes lw_whole_text(lw_text text) {
    if (text.failed)
        lw_out_of_memory();
    return lw_bytes_of_text(&text);
}

void lw_catch_errors(void) {
    lw_reply_write(&(lw_reply){.status = LW_REPLY_FAILED}, &failed_reply);
    LLVMInstallFatalErrorHandler(on_fatal_error);
    LLVMContextSetDiagnosticHandler(lw_context(), on_diagnostic, NULL);
    lw_on_failed_allocation(lw_out_of_memory);
}

static _Noreturn void send_and_exit(const lw_text *bytes) {
    /* No destructors: they would only free memory. */
    lw_exit_at_once(lw_write_all(LW_OUTPUT_DESCRIPTOR, bytes->data, bytes->size) ? EXIT_SUCCESS : EXIT_FAILURE);
}

void lw_send_reply(const lw_reply *reply) {
    lw_text bytes = {0};
    lw_reply_write(reply, &bytes);
    if (bytes.failed)
        lw_out_of_memory();
    send_and_exit(&bytes);
}

void lw_send_failure(lw_reply_status status) {
    if (status == LW_REPLY_FAILED)
        send_and_exit(&failed_reply);
    lw_send_reply(&(lw_reply){.status = status});
}
