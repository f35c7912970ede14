/* Gathers a child's two streams into texts. */
#include "base/process.h"

static bool append(void *context, const char *bytes, size_t size) {
    lw_text *text = context;
    lw_text_append(text, bytes, size);
    return !text->failed;
}

int lw_run_process(lw_process *process) {
    return lw_run_child(&process->child, append, &process->output, &process->errors, &process->ending);
}
