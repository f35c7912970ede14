/* lanework-compile: serves one request (abi/request.h), within limits, and exits. */
#include "base/file.h"
#include "base/os/confine.h"
#include "base/os/memory.h"
#include "base/settings.h"
#include "compiler/code.h"
#include "compiler/ir/reply.h"
#include "compiler/program/program.h"

#include <stdio.h>

/* Before LLVM's hundreds of constructors. Page faults would otherwise be a third of a small build. */
__attribute__((constructor(101))) static void load(void) {
    lw_load_program_in_bulk();
}

/* The limit on time is the parent's to keep. */
static void confine(void) {
    lw_end_with_parent();
    lw_end_if_unheard();
    lw_limit_stack(120 << 20, "error: the source is nested too deeply for the compiler's stack of 120 MiB\n");
    lw_forbid_core_dumps();
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    lw_limit_memory(lw_setting_number(LW_SETTING_COMPILE_MB) << 20);
    /* The heap's first region is older than the limit, and may be over it already. */
    if (!lw_map_pages(lw_page_size(), 0, 0))
        lw_out_of_memory();
#endif
}

int main(int count, char **arguments) {
    if (count > 1 || lw_is_terminal(LW_INPUT_DESCRIPTOR)) {
        fprintf(stderr, "%s is run by Lanework's driver. To compile a file, use `lanework build`.\n", arguments[0]);
        return 2;
    }
    lw_catch_errors();
    confine();

    static lw_text input;
    static lw_request request;
    if (!lw_file_read_descriptor(LW_INPUT_DESCRIPTOR, SIZE_MAX, &input))
        lw_out_of_memory();
    if (!lw_request_read(lw_bytes_of_text(&input), &request))
        lw_fatal("the compiler, of Lanework " LW_VERSION ", cannot read the request; is the driver another release's?");

    lw_reply reply = {.status = LW_REPLY_DONE};
    if (request.kind == LW_REQUEST_CODE || request.kind == LW_REQUEST_VARIABLES)
        lw_make_code(&request, &reply);
    else
        lw_make_program(&request, &reply);
    lw_stop_after_errors();
    lw_send_reply(&reply);
}
