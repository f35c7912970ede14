/* `lanework check`: runs a program on Lanework's CPU device, with checks compiled into its kernels. */
#include "abi/check_tally.h"
#include "base/file.h"
#include "base/map.h"
#include "base/os/process.h"
#include "base/scratch.h"
#include "base/settings.h"
#include "tools/command/traced.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *title;
    unsigned long long count;
} finding;

static bool wants_json;
static lw_json json;

static int by_title(const void *first, const void *second) {
    return strverscmp((*(finding *const *)first)->title, (*(finding *const *)second)->title);
}

/* The titles point into `lines`. */
static lw_map add_up(char *lines) {
    lw_map findings = {0};
    for (char *line, *title; (line = strsep(&lines, "\n"));) {
        unsigned long long count = strtoull(line, &title, 10);
        finding *sum = count && *title++ ? lw_map_obtain(&findings, lw_key_of_string(title), sizeof *sum) : NULL;
        if (sum)
            *sum = (finding){title, sum->count + count};
    }
    return findings;
}

/* A title is "FILE:LINE: in kernel NAME: KIND", or that without its place. */
static void write_finding(const finding *each) {
    char *file = strdup(each->title), *kernel = file ? strstr(file, LW_CHECK_KERNEL_WORDS) : NULL;
    char *kind = kernel ? strstr(kernel, ": ") : NULL;
    if (!kind) {
        json.text.failed = true;
        free(file);
        return;
    }
    char *line = kernel > file ? memrchr(file, ':', kernel - file - strlen(": ")) : NULL;
    if (line)
        *line++ = '\0';
    *kind = '\0';
    lw_json_begin_object(&json, NULL);
    lw_json_string(&json, "file", line ? file : NULL);
    lw_json_unsigned(&json, "line", line ? strtoul(line, NULL, 10) : 0);
    lw_json_string(&json, "kernel", kernel + strlen(LW_CHECK_KERNEL_WORDS));
    lw_json_string(&json, "kind", kind + strlen(": "));
    lw_json_unsigned(&json, "count", each->count);
    lw_json_end_object(&json);
    free(file);
}

static int conclude(const char *tally_path) {
    lw_text tally = {0};
    if (!lw_file_read(tally_path, SIZE_MAX / 4, &tally))
        return lw_cli_fail("cannot read %s: %s", tally_path, strerror(errno));
    bool has_run = tally.size > 0;
    lw_map findings = add_up(tally.data);
    size_t count = findings.count;
    if (count)
        lw_cli_tell("%zu finding%s", count, count == 1 ? "" : "s");
    else
        lw_cli_tell(has_run ? "no findings" : "nothing was checked: the program launched no kernel on Lanework");
    void **sorted = lw_map_sorted(&findings, by_title);
    lw_json_bool(&json, "checked", has_run);
    lw_json_begin_array(&json, "findings");
    for (void **row = sorted; row && *row; row++) {
        const finding *each = *row;
        fprintf(stderr, "  %s, %llu time%s\n", each->title, each->count, each->count == 1 ? "" : "s");
        write_finding(each);
    }
    lw_json_end_array(&json);
    free(sorted);
    lw_map_free_with_items(&findings);
    lw_text_free(&tally);
    return count ? LW_EXIT_FAILED : LW_EXIT_FINE;
}

static int check(lw_program *program, char **words, const char *tally_path, int *verdict) {
    if (!lw_file_write(tally_path, "", 0, 0600))
        return lw_cli_fail("cannot write %s: %s", tally_path, strerror(errno));
    lw_set_variable(LW_CHECK_TALLY_VARIABLE, tally_path);
    lw_set_variable(lw_settings[LW_SETTING_CHECK].name, "on");
    /* Findings quote the source, which a binary lacks. */
    lw_switch_off_program_caches();
    if (wants_json)
        lw_cli_begin_json(&json, words[0]);
    int status = lw_cli_run_program(program, words, NULL, NULL);
    if (status != LW_EXIT_FINE)
        return status;
    *verdict = conclude(tally_path);
    if (wants_json && lw_cli_end_json(&json, program) != LW_EXIT_FINE)
        *verdict = LW_EXIT_FAILED;
    return status;
}

static int run(int count, char **operands) {
    (void)count;
    /* That leaves only the CPU device, which may be answering as a GPU. */
    lw_set_variable(lw_settings[LW_SETTING_GPU].name, "off");
    lw_program program;
    int verdict = LW_EXIT_FINE,
        status = lw_cli_use_own_driver() ? lw_cli_prepare_program(&program, "lanework") : LW_EXIT_FAILED;
    if (status != LW_EXIT_FINE)
        return status;
    lw_text folder = {0}, tally_path = {0};
    if (!lw_make_scratch_folder(&folder))
        return lw_cli_fail("cannot make a temporary folder: %s", strerror(errno));
    lw_text_format(&tally_path, "%s/tally", folder.data);
    status = check(&program, operands, lw_text_string(&tally_path), &verdict);
    lw_remove_tree(folder.data);
    lw_text_free(&folder);
    lw_text_free(&tally_path);
    status = status == LW_EXIT_FINE ? lw_program_exit_status(&program) : status;
    return status == LW_EXIT_FINE ? verdict : status;
}

const lw_subcommand lw_check_subcommand = {
    .name = "check",
    LW_PROGRAM_OPERANDS,
    .summary = "find bad accesses, races and divergent barriers in a program's kernels",
    .details = "The program runs on Lanework's CPU device, whatever it asks for. Findings go to standard error.\n"
               "The exit status is the program's if that is not 0. Otherwise it is 1 if anything was found.",
    .options = (const lw_option[]){LW_JSON_OF_PROGRAM(&wants_json), {0}},
    .run = run,
};
