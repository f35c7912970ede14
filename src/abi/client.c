/* The asking end of the conversation with lanework-compile. */
#include "abi/client.h"

#include "base/file.h"
#include "base/os/locale.h"
#include "base/process.h"
#include "base/settings.h"

#include <errno.h>
#include <string.h>

static void explain_silence(const lw_process *process, lw_text *log) {
    if (log->size && log->data[log->size - 1] != '\n')
        lw_text_add(log, "\n");
    if (process->ending.timed_out)
        lw_text_format(log, "error: the compiler was stopped after %u s; %s sets this limit\n", process->child.seconds,
                       lw_settings[LW_SETTING_COMPILE_SECONDS].name);
    else if (process->ending.signal)
        lw_text_format(log, "error: the compiler was ended by signal %d (%s)\n", process->ending.signal,
                       lw_describe_signal(process->ending.signal));
    else
        lw_text_add(log, "error: the compiler ended without an answer\n");
}

static bool converse(const char *path, const lw_text *request, lw_overseer overseer, lw_outcome *outcome) {
    lw_child compiler = {
        .arguments = (const char *[]){path, NULL},
        .input = request->data,
        .input_size = request->size,
        .seconds = lw_setting_number(LW_SETTING_COMPILE_SECONDS),
        .overseer = overseer,
    };
    lw_process process = {.child = compiler};
    if (lw_setting_text(LW_SETTING_SAVE_REQUEST))
        lw_file_write(lw_setting_text(LW_SETTING_SAVE_REQUEST), request->data, request->size, 0600);
    int error = lw_run_process(&process);
    outcome->bytes = process.output;
    outcome->log = process.errors;
    outcome->is_out_of_memory = error == ENOMEM || process.output.failed || process.errors.failed;
    if (error) {
        lw_text_format(&outcome->log, "error: cannot start the compiler %s: %s\n", path, lw_describe_errno(error));
        return false;
    }
    if (lw_reply_read(lw_bytes_of_text(&outcome->bytes), &outcome->reply))
        return true;
    explain_silence(&process, &outcome->log);
    outcome->was_killed = process.ending.was_killed;
    return false;
}

bool lw_ask_compiler_once(const lw_request *request, lw_overseer overseer, lw_outcome *outcome) {
    lw_text path = {0}, bytes = {0};
    bool found = lw_own_path(LW_COMPILER_PATH, &path);
    lw_request_write(request, &bytes);
    outcome->is_out_of_memory = bytes.failed || path.failed;
    if (!found)
        lw_text_add(&outcome->log, "error: cannot tell where Lanework is installed\n");
    if (!found || outcome->is_out_of_memory || !converse(path.data, &bytes, overseer, outcome)) {
        lw_reply_free(&outcome->reply);
        outcome->reply = (lw_reply){.status = LW_REPLY_FAILED, .printed = ""};
    }
    lw_text_free(&bytes);
    lw_text_free(&path);
    return outcome->reply.status == LW_REPLY_DONE;
}

/* If it succeeds, it takes the place of the failed outcome. */
static bool ask_again(const lw_request *request, lw_outcome *failed) {
    static const char *const sacrifices[] = {
        [LW_EFFORT_PLAIN] = "without unrolling",
        [LW_EFFORT_SCALAR] = "for one work-item at a time",
        [LW_EFFORT_NONE] = "without optimization",
    };
    lw_outcome outcome = {0};
    if (!lw_ask_compiler_once(request, (lw_overseer){0}, &outcome)) {
        lw_outcome_free(&outcome);
        return false;
    }
    lw_text_format(&outcome.log,
                   "warning: the kernel '%s' was compiled %s, and will be slower. The first try said:\n%s",
                   request->kernel, sacrifices[request->effort], lw_text_string(&failed->log));
    outcome.is_simplified = true;
    outcome.reply.is_fleeting |= failed->was_killed;
    lw_outcome_free(failed);
    *failed = outcome;
    return true;
}

void lw_ask_compiler(const lw_request *request, lw_outcome *outcome) {
    bool is_done = lw_ask_compiler_once(request, (lw_overseer){0}, outcome);
    if (request->kind != LW_REQUEST_CODE || outcome->is_out_of_memory || !lw_setting_number(LW_SETTING_COMPILE_RETRY))
        return;
    for (lw_request simpler = *request; !is_done && simpler.effort < LW_EFFORT_NONE;) {
        simpler.effort++;
        simpler.allows_quick = LW_QUICK_OFF;
        is_done = ask_again(&simpler, outcome);
    }
}

void lw_apply_settings(lw_request *request) {
    request->verify = lw_setting_number(LW_SETTING_VERIFY_IR);
    request->extra_budget = (int32_t)lw_setting_number(LW_SETTING_COMPILE_BUDGET) - LW_USUAL_BUDGET;
    const char *tactic = lw_setting_text(LW_SETTING_TACTIC);
    if (tactic)
        strncpy(request->alternative.tactic.name, tactic, LW_TACTIC_SIZE - 1);
}

void lw_outcome_free(lw_outcome *outcome) {
    lw_reply_free(&outcome->reply);
    lw_text_free(&outcome->bytes);
    lw_text_free(&outcome->log);
    *outcome = (lw_outcome){0};
}
