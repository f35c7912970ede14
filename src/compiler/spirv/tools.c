/* The programs that SPIR-V depends on. */
#include "base/process.h"
#include "compiler/ir/reply.h"
#include "compiler/ir/unit.h"
#include "compiler/spirv/spirv.h"

#include <string.h>

lw_bytes lw_run_tool(const char *const *arguments, lw_bytes input, const char *complaint) {
    lw_child tool = {.arguments = arguments, .input = input.data, .input_size = input.size, .shares_group = true};
    lw_process process = {.child = tool};
    int error = lw_run_process(&process);
    if (error)
        lw_fatal("cannot start %s, which SPIR-V needs: %s", arguments[0], strerror(error));
    if (process.ending.exit_code != 0) {
        const char *said = lw_text_string(&process.errors), *stack_trace = strstr(said, "PLEASE submit");
        lw_fatal("%s\n%.*s", complaint, (int)(stack_trace ? stack_trace - said : (ptrdiff_t)strlen(said)), said);
    }
    return lw_whole_text(process.output);
}
