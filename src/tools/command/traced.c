/* Runs a program under the layer, for the subcommands that do. */
#include "tools/command/traced.h"

#include "base/file.h"
#include "base/scratch.h"
#include "libraries/client/vendors.h"

#include <errno.h>
#include <string.h>

typedef struct {
    lw_record_handler *handle;
    void *context;
} listener;

int lw_cli_explain(int status, lw_text *why) {
    if (status == LW_EXIT_USAGE)
        lw_cli_usage_error("%s", lw_text_string(why));
    else
        lw_cli_fail("%s", lw_text_string(why));
    lw_text_free(why);
    return status;
}

int lw_cli_prepare_program(lw_program *program, const char *device) {
    lw_text why = {0};
    if (!lw_program_prepare(program, &why))
        return lw_cli_explain(LW_EXIT_FAILED, &why);
    lw_plan *plan = &program->session->plan;
    return lw_plan_string(plan->device, sizeof plan->device, device, &why) ? LW_EXIT_FINE
                                                                           : lw_cli_explain(LW_EXIT_USAGE, &why);
}

static void on_record(void *context, const lw_record *record, const void *extra) {
    const listener *listener = context;
    if (record->kind == LW_RECORD_NOTE)
        lw_cli_tell("%s", (const char *)extra);
    else if (listener->handle)
        listener->handle(listener->context, record, extra);
}

int lw_cli_run_program(lw_program *program, char **words, lw_record_handler *handle, void *context) {
    const lw_plan *plan = &program->session->plan;
    lw_text vendors = {0}, why = {0};
    /* A selector must mean what it means to `lanework devices`. Without one, the program sees what it always sees. */
    bool offered = (*plan->device || plan->diff.enabled) && lw_offer_all_vendors(&vendors);
    int status = lw_program_start(program, words, &why);
    if (status == LW_EXIT_FINE)
        lw_program_follow(program, on_record, &(listener){handle, context});
    else
        lw_cli_explain(status, &why);
    if (offered)
        lw_remove_tree(vendors.data);
    lw_text_free(&vendors);
    return status;
}

static int kept_output;

void lw_cli_begin_json(lw_json *json, const char *program_name) {
    kept_output = lw_copy_descriptor(LW_OUTPUT_DESCRIPTOR);
    lw_send_output_to_errors();
    lw_json_begin_object(json, NULL);
    lw_json_string(json, "program", program_name);
}

int lw_cli_end_json(lw_json *json, const lw_program *program) {
    lw_json_integer(json, "exit_status", program->ending.exit_code);
    lw_json_integer(json, "signal", program->ending.signal);
    lw_json_end_object(json);
    bool written = !json->text.failed && lw_write_all(kept_output, json->text.data, json->text.size);
    int cause = json->text.failed ? ENOMEM : errno;
    lw_text_free(&json->text);
    return written ? LW_EXIT_FINE : lw_cli_fail("cannot write the report: %s", strerror(cause));
}
