/* One run of the doctor: undo, or examine and perhaps repair. */
#include "tools/doctor/doctor.h"
#include "tools/doctor/exam.h"
#include "tools/doctor/print.h"
#include "tools/doctor/system.h"

enum { HEALTHY, UNWELL, BAD_REQUEST };

/* One repair can uncover another fault: a mended registration may name a library that is gone. */
enum { MOST_ROUNDS_OF_REPAIR = 3 };

static int refuse(const char *reason) {
    fprintf(stderr, "%s: %s\n", lw_doctor_command, reason);
    return BAD_REQUEST;
}

static const char *find_conflict(const lw_doctor_options *options) {
    if (options->undo && (options->fix || options->program))
        return "--undo goes with neither --fix nor a program";
    if (options->yes && !options->fix && !options->undo)
        return "--yes answers the questions of --fix, which is not given";
    return NULL;
}

static lw_pool_list collect_repairs(const lw_report *report) {
    lw_pool_list repairs = {0};
    lw_each_item (const lw_finding, finding, report->findings)
        if (finding->repair)
            lw_pool_list_add(&repairs, finding->repair);
    return repairs;
}

static lw_exam *examine_and_repair(const lw_doctor_options *options, const lw_binary_file *program,
                                   lw_dialogue *dialogue) {
    lw_exam *exam = lw_examine(program, options->seconds);
    for (int round = 0; options->fix && round < MOST_ROUNDS_OF_REPAIR; round++) {
        lw_pool_list repairs = collect_repairs(exam->report);
        size_t made = lw_make_repairs(repairs, dialogue);
        if (made)
            exam = lw_examine(program, options->seconds);
        if (!made || made < repairs.count)
            break;
    }
    return exam;
}

int lw_doctor(const lw_doctor_options *options) {
    const char *complaint = find_conflict(options);
    const lw_binary_file *program =
        options->program && !complaint ? lw_find_program(options->program, &complaint) : NULL;
    if (complaint)
        return refuse(complaint);
    const lw_binary_file *module = lw_insights.find_module ? lw_insights.find_module(program) : NULL;
    program = module ? module : program;

    lw_dialogue dialogue = {.stream = options->json ? stderr : stdout, .asks = !options->yes};
    if (options->undo) {
        bool undone = lw_undo_repairs(&dialogue);
        if (options->json)
            lw_print_json(lw_examine(NULL, options->seconds), dialogue.changes);
        return undone ? HEALTHY : UNWELL;
    }
    lw_exam *exam = examine_and_repair(options, program, &dialogue);
    if (options->json)
        lw_print_json(exam, dialogue.changes);
    else
        lw_print_text(exam, options->fix, dialogue.changes);
    return exam->report->findings.count ? UNWELL : HEALTHY;
}
