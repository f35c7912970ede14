/* The table of settings, and how their values are read. */
#include "base/settings.h"

#include "base/os/process.h"
#include "base/processor.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const lw_setting lw_settings[LW_SETTING_COUNT] = {
    [LW_SETTING_LOG] = {"LANEWORK_LOG", LW_SETTING_IS_CHOICE, "off",
                        "What the driver prints to standard error: each error's reason, or what it decides as well",
                        .choices = "off|errors|info"},
    [LW_SETTING_THREADS] = {"LANEWORK_THREADS", LW_SETTING_IS_NUMBER, "0",
                            "Threads that run kernels; 0 follows the affinity mask and the cgroup's quota",
                            .maximum = 1024},
    [LW_SETTING_CPU_ISA] = {"LANEWORK_CPU_ISA", LW_SETTING_IS_CHOICE, lw_last_instruction_set_name,
                            "The newest instruction set that kernels may use, if the CPU has it",
                            .choices = lw_instruction_set_names},
    [LW_SETTING_WIDTH] = {"LANEWORK_WIDTH", LW_SETTING_IS_NUMBER, "0",
                          "Work-items that run in step, rounded down to a power of two; 0 lets the compiler choose",
                          .maximum = 64},
    [LW_SETTING_GPU] = {"LANEWORK_GPU", LW_SETTING_IS_SWITCH, "on", "List NVIDIA's GPUs as devices"},
    [LW_SETTING_AS_GPU] = {"LANEWORK_AS_GPU", LW_SETTING_IS_SWITCH, "off",
                           "The CPU device answers as a GPU, for programs that take no other kind"},
    [LW_SETTING_QUICK_CODE] = {"LANEWORK_QUICK_CODE", LW_SETTING_IS_CHOICE, "auto",
                               "When a kernel first runs on code that is quick to make; off waits for the best code",
                               .choices = "off|auto|always"},
    [LW_SETTING_TUNING] = {"LANEWORK_TUNING", LW_SETTING_IS_CHOICE, "auto",
                           "Time other code for hot kernels and keep the fastest; eager does so at once, at any cost",
                           .choices = "off|auto|eager|fixed"},
    [LW_SETTING_CACHE] = {"LANEWORK_CACHE", LW_SETTING_IS_SWITCH, "on", "Keep compiled programs on disk"},
    [LW_SETTING_CACHE_DIR] = {"LANEWORK_CACHE_DIR", LW_SETTING_IS_TEXT, NULL,
                              "The cache's folder, in place of $XDG_CACHE_HOME/lanework or ~/.cache/lanework"},
    [LW_SETTING_CACHE_MB] = {"LANEWORK_CACHE_MB", LW_SETTING_IS_NUMBER, "1024", "The cache's size limit, in MiB",
                             .minimum = 1, .maximum = 1 << 24},
    [LW_SETTING_COMPILE_BUDGET] = {"LANEWORK_COMPILE_BUDGET", LW_SETTING_IS_NUMBER, "100",
                                   "How far inlining and unrolling may grow a kernel, in percent, or unlimited",
                                   .choices = "unlimited", .maximum = 1000000},
    [LW_SETTING_COMPILE_SECONDS] = {"LANEWORK_COMPILE_SECONDS", LW_SETTING_IS_NUMBER, "600",
                                    "How long the compiler may take before the build fails", .minimum = 1,
                                    .maximum = 1 << 20},
    [LW_SETTING_COMPILE_MB] = {"LANEWORK_COMPILE_MB", LW_SETTING_IS_NUMBER, "8192",
                               "How much memory the compiler may take before the build fails, in MiB", .minimum = 1,
                               .maximum = 1 << 24},
    [LW_SETTING_COMPILE_RETRY] = {"LANEWORK_COMPILE_RETRY", LW_SETTING_IS_SWITCH, "on",
                                  "Where the compiler fails on a kernel, try again for simpler and slower code"},
    [LW_SETTING_SPIRV_TRANSLATOR] = {"LANEWORK_SPIRV_TRANSLATOR", LW_SETTING_IS_TEXT, NULL,
                                     "A Khronos translator, llvm-spirv, to use in place of Lanework's own"},
    [LW_SETTING_PERF_MAP] = {"LANEWORK_PERF_MAP", LW_SETTING_IS_SWITCH, "off",
                             "Name every kernel to perf, in /tmp/perf-PID.map, and not only those built with -g"},
    [LW_SETTING_CHECK] = {"LANEWORK_CHECK", LW_SETTING_IS_SWITCH, "off",
                          "Check kernels on the CPU as `lanework check` does, and print the findings"},
    [LW_SETTING_TACTIC] = {"LANEWORK_TACTIC", LW_SETTING_IS_TEXT, NULL,
                           "For work on the compiler: the tactic that every kernel gets on the CPU, such as x:4x2"},
    [LW_SETTING_VERIFY_IR] = {"LANEWORK_VERIFY_IR", LW_SETTING_IS_SWITCH, "off",
                              "For work on the compiler: check the IR after each pass"},
    [LW_SETTING_SAVE_REQUEST] = {"LANEWORK_SAVE_REQUEST", LW_SETTING_IS_TEXT, NULL,
                                 "For work on the compiler: a file that gets the latest request, its standard input"},
};

static bool find_word(const char *words, const char *word, uint64_t *index) {
    size_t length = strlen(word);
    for (*index = 0; *words; ++*index) {
        size_t span = strcspn(words, "|");
        if (span == length && !strncasecmp(words, word, length))
            return true;
        words += span + (words[span] == '|');
    }
    return false;
}

static bool parse_number(const lw_setting *setting, const char *text, uint64_t *value) {
    if (setting->choices && find_word(setting->choices, text, value)) {
        *value = setting->maximum;
        return true;
    }
    if (!isdigit((unsigned char)*text))
        return false;
    char *end;
    errno = 0;
    *value = strtoull(text, &end, 10);
    return !errno && !*end && *value >= setting->minimum && *value <= setting->maximum;
}

static bool parse(const lw_setting *setting, const char *text, uint64_t *value) {
    *value = 0;
    switch (setting->kind) {
    case LW_SETTING_IS_NUMBER:
        return parse_number(setting, text, value);
    case LW_SETTING_IS_CHOICE:
        return find_word(setting->choices, text, value);
    case LW_SETTING_IS_SWITCH: {
        bool known = find_word("off|on|0|1|no|yes|false|true", text, value);
        *value %= 2;
        return known;
    }
    case LW_SETTING_IS_TEXT:
        break;
    }
    return true;
}

const char *lw_setting_text(lw_setting_id id) {
    const char *text = lw_trusted_variable(lw_settings[id].name);
    return text && *text ? text : lw_settings[id].fallback;
}

uint64_t lw_setting_number(lw_setting_id id) {
    uint64_t value;
    if (!parse(&lw_settings[id], lw_setting_text(id), &value))
        parse(&lw_settings[id], lw_settings[id].fallback, &value);
    return value;
}

bool lw_setting_check(lw_setting_id id, lw_text *complaint) {
    const lw_setting *setting = &lw_settings[id];
    const char *text = lw_setting_text(id);
    uint64_t value;
    if (parse(setting, text, &value))
        return true;
    lw_text_format(complaint, "%s=%s is not ", setting->name, text);
    if (setting->kind == LW_SETTING_IS_NUMBER)
        lw_text_format(complaint, "a whole number from %" PRIu64 " to %" PRIu64, setting->minimum, setting->maximum);
    else
        lw_text_format(complaint, "one of %s", setting->kind == LW_SETTING_IS_CHOICE ? setting->choices : "on|off");
    lw_text_format(complaint, ", so %s is used", setting->fallback);
    return false;
}
