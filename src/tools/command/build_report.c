/* The report of `lanework build`. */
#include "tools/command/build_report.h"

#include <inttypes.h>

void lw_start_report(lw_build_report *report, const char *file, const char *target) {
    lw_json_begin_object(&report->json, NULL);
    lw_json_string(&report->json, "file", file);
    lw_json_string(&report->json, "target", target);
    lw_json_begin_array(&report->json, "kernels");
}

static void write_kernel(lw_json *json, const lw_kernel_info *kernel, const lw_reply *reply) {
    lw_json_begin_object(json, NULL);
    lw_json_string(json, "name", kernel->name);
    lw_json_unsigned(json, "width", reply->width);
    lw_json_unsigned(json, "local_memory_bytes", kernel->local_size);
    lw_json_bool(json, "observes_group", kernel->flags & LW_KERNEL_OBSERVES_GROUP);
    lw_json_begin_array(json, "remarks");
    for (const lw_reply_remark *remark = reply->remarks; remark < reply->remarks + reply->remark_count; remark++) {
        lw_json_begin_object(json, NULL);
        lw_json_string(json, "file", *remark->file ? remark->file : NULL);
        lw_json_unsigned(json, "line", remark->line);
        lw_json_string(json, "kind", remark->kind);
        lw_json_string(json, "reason", remark->reason);
        lw_json_end_object(json);
    }
    lw_json_end_array(json);
    lw_json_end_object(json);
}

static void describe_kernel(lw_text *text, const lw_kernel_info *kernel, const lw_reply *reply) {
    lw_text_format(text, "%s: width %u", kernel->name, reply->width);
    if (kernel->local_size)
        lw_text_format(text, ", %" PRIu64 " bytes of local memory", kernel->local_size);
    lw_text_add(text, "\n");
    for (const lw_reply_remark *remark = reply->remarks; remark < reply->remarks + reply->remark_count; remark++) {
        lw_text_add(text, "  ");
        if (*remark->file)
            lw_text_format(text, "%s:%u: ", remark->file, remark->line);
        lw_text_format(text, "%s: %s\n", remark->kind, remark->reason);
    }
}

void lw_report_kernel(lw_build_report *report, const lw_kernel_info *kernel, const lw_reply *reply) {
    write_kernel(&report->json, kernel, reply);
    describe_kernel(&report->text, kernel, reply);
}

lw_text lw_finish_json_report(lw_build_report *report, bool built, const char *emitted) {
    lw_json_end_array(&report->json);
    lw_json_bool(&report->json, "built", built);
    lw_json_string(&report->json, "log", lw_text_string(&report->log));
    lw_json_string(&report->json, "emitted", emitted);
    lw_json_end_object(&report->json);
    return report->json.text;
}
