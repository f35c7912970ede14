/* The report of `lanework build`. */
#include "tools/command/build_report.h"

#include <inttypes.h>

static const struct {
    const char *key, *words;
} budget_uses[LW_BUDGET_USE_COUNT] = {
    [LW_FOR_INLINING] = {"inlining", "inlining"},
    [LW_FOR_UNROLLING] = {"unrolling", "unrolling"},
    [LW_FOR_TILES] = {"tiles", "tiles"},
    [LW_FOR_SECOND_COPIES] = {"second_copies", "second copies"},
    [LW_FOR_CALL_PATTERNS] = {"call_patterns", "call patterns"},
};

static void write_budget(lw_json *json, const lw_budget *budget) {
    lw_json_begin_object(json, "budget");
    lw_json_unsigned(json, "source_instructions", budget->source_size);
    lw_json_unsigned(json, "limit", budget->limit);
    lw_json_begin_object(json, "spent");
    for (size_t use = 0; use < LW_BUDGET_USE_COUNT; use++)
        lw_json_unsigned(json, budget_uses[use].key, budget->spent[use]);
    lw_json_end_object(json);
    lw_json_end_object(json);
}

/* Most kernels come nowhere near the limit, and get no line. */
static void describe_budget(lw_text *text, const lw_budget *budget) {
    enum { SMALLEST_SHARE = 10 };
    uint64_t total = 0;
    for (size_t use = 0; use < LW_BUDGET_USE_COUNT; use++)
        total += budget->spent[use];
    if (total <= budget->limit / SMALLEST_SHARE)
        return;
    lw_text_format(text, "  budget: %" PRIu64 " instructions grew by %" PRIu64 ", of %" PRIu64 " allowed",
                   budget->source_size, total, budget->limit);
    const char *separator = ": ";
    for (size_t use = 0; use < LW_BUDGET_USE_COUNT; use++) {
        if (!budget->spent[use])
            continue;
        lw_text_format(text, "%s%s %" PRIu64, separator, budget_uses[use].words, budget->spent[use]);
        separator = ", ";
    }
    lw_text_add(text, "\n");
}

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
    lw_json_string(json, "width_reason", *reply->width_reason ? reply->width_reason : NULL);
    lw_json_unsigned(json, "local_memory_bytes", kernel->local_size);
    lw_json_bool(json, "observes_group", kernel->flags & LW_KERNEL_OBSERVES_GROUP);
    write_budget(json, &reply->budget);
    lw_json_begin_array(json, "remarks");
    for (const lw_reply_remark *remark = reply->remarks; remark < reply->remarks + reply->remark_count; remark++) {
        lw_json_begin_object(json, NULL);
        lw_json_string(json, "file", *remark->file ? remark->file : NULL);
        lw_json_unsigned(json, "line", remark->line);
        lw_json_unsigned(json, "column", remark->column);
        lw_json_string(json, "kind", remark->kind);
        lw_json_string(json, "reason", remark->reason);
        lw_json_end_object(json);
    }
    lw_json_end_array(json);
    lw_json_end_object(json);
}

static void describe_proposals(lw_text *text, const lw_kernel_info *kernel, const lw_proposals *proposals) {
    if (proposals->tactic_count)
        lw_text_format(text, "  tactic: %s; once it is hot, the driver also times ", proposals->own.name);
    for (uint32_t i = 0; i < proposals->tactic_count; i++)
        lw_text_format(text, "%s%s", proposals->tactics[i].name, i + 1 < proposals->tactic_count ? ", " : "\n");
    if (proposals->value_count)
        lw_text_add(text, "  worth fixing: ");
    for (uint32_t i = 0; i < proposals->value_count; i++) {
        lw_name_value(proposals->values[i], kernel, text);
        lw_text_add(text, proposals->only_if_small >> i & 1 ? " (if small)" : "");
        lw_text_add(text, i + 1 < proposals->value_count ? ", " : "\n");
    }
}

static void describe_kernel(lw_text *text, const lw_kernel_info *kernel, const lw_reply *reply) {
    lw_text_format(text, "%s: width %u", kernel->name, reply->width);
    if (kernel->local_size)
        lw_text_format(text, ", %" PRIu64 " bytes of local memory", kernel->local_size);
    lw_text_add(text, "\n");
    describe_budget(text, &reply->budget);
    for (const lw_reply_remark *remark = reply->remarks; remark < reply->remarks + reply->remark_count; remark++) {
        if (*remark->file)
            lw_text_format(text, "%s:%u:%u: remark: ", remark->file, remark->line, remark->column);
        else
            lw_text_add(text, "  ");
        lw_text_format(text, "%s: %s\n", remark->kind, remark->reason);
    }
    if (*reply->width_reason)
        lw_text_format(text, "  width: %s\n", reply->width_reason);
    describe_proposals(text, kernel, &reply->proposals);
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
