/* The LANEWORK_* environment variables. One table gives their parsing, their help and their defaults.
 * Each call reads the environment again, so a part that needs a value often keeps it. */
#pragma once

#include "base/text.h"

#include <stdint.h>

typedef enum {
    LW_SETTING_LOG,
    LW_SETTING_THREADS,
    LW_SETTING_CPU_ISA,
    LW_SETTING_WIDTH,
    LW_SETTING_GPU,
    LW_SETTING_AS_GPU,
    LW_SETTING_QUICK_CODE,
    LW_SETTING_TUNING,
    LW_SETTING_CACHE,
    LW_SETTING_CACHE_DIR,
    LW_SETTING_CACHE_MB,
    LW_SETTING_COMPILE_BUDGET,
    LW_SETTING_COMPILE_SECONDS,
    LW_SETTING_COMPILE_MB,
    LW_SETTING_COMPILE_RETRY,
    LW_SETTING_SPIRV_TRANSLATOR,
    LW_SETTING_PERF_MAP,
    LW_SETTING_CHECK,
    LW_SETTING_TACTIC,
    LW_SETTING_VERIFY_IR,
    LW_SETTING_SAVE_REQUEST,
    LW_SETTING_COUNT,
} lw_setting_id;

typedef enum { LW_LOG_OFF, LW_LOG_ERRORS, LW_LOG_INFO } lw_log_level;

typedef enum { LW_SETTING_IS_TEXT, LW_SETTING_IS_NUMBER, LW_SETTING_IS_SWITCH, LW_SETTING_IS_CHOICE } lw_setting_kind;

typedef struct {
    const char *name;
    lw_setting_kind kind;
    const char *fallback; /* the default, spelled as a user would; NULL for a text that has none */
    const char *help;
    const char *choices; /* words parted by '|'; for a number, NULL or a word that stands for the maximum */
    uint64_t minimum, maximum;
} lw_setting;

extern const lw_setting lw_settings[LW_SETTING_COUNT];

/* A number, 0 or 1 for a switch, or the index of a choice. A bad value gives the default. */
uint64_t lw_setting_number(lw_setting_id id);

/* The value as it was typed. An unset or empty variable gives the fallback. */
const char *lw_setting_text(lw_setting_id id);

/* False if the variable holds a bad value, and then `complaint` gets a sentence that names it and what is allowed. */
bool lw_setting_check(lw_setting_id id, lw_text *complaint);
