/* An examination follows the chain that a program follows: loader, registrations, each driver by itself, and then
 * all of them together. Everything in it lives in the pool. */
#pragma once

#include "tools/doctor/binary.h"
#include "tools/doctor/report.h"
#include "tools/doctor/trial.h"

typedef struct {
    const char *origin;           /* for people: a file, a variable or a value in the registry */
    const lw_icd_place *place;    /* NULL when a variable names the driver */
    const char *name;             /* of the library, as registered */
    const lw_binary_file *binary; /* NULL when there is none by that name */
    const lw_trial *trial;        /* NULL when it was not tried */
    bool is_faulty;               /* there is a finding about it */
} lw_driver;

typedef struct {
    lw_report *report;
    unsigned seconds;
    const lw_binary_file *program; /* NULL for the machine as a whole */
    const char *architecture;
    const lw_binary_file *loader; /* NULL when there is none; perhaps an unusable one */
    const char *loader_kind;      /* "ocl-icd", "Khronos", or NULL */
    bool loader_is_usable;
    lw_pool_list drivers;
    struct lw_survey *survey; /* what only one system's rules know */
} lw_exam;

lw_exam *lw_examine(const lw_binary_file *program, unsigned seconds);

/* The part of lw_examine that goes from the loader to each driver by itself. */
void lw_follow_chain(lw_exam *exam);

/* Only a library of the doctor's own architecture can be loaded; others are just read. */
bool lw_can_try(const lw_exam *exam);
bool lw_anything_works(const lw_exam *exam);
lw_trial *lw_try_driver(const lw_exam *exam, const lw_binary_file *library);

/* Adds a finding and returns false, unless the library is sound and of the right architecture. */
bool lw_check_loader_file(lw_exam *exam, const lw_binary_file *loader);
/* Adds a finding if the loader lacks something that one of the binaries imports. */
void lw_check_loader_age(lw_exam *exam, lw_pool_list importers);
/* The OpenCL functions and symbol versions that `importer` needs and `loader` lacks. */
lw_pool_list lw_loader_lacks(const lw_binary_file *loader, const lw_binary_file *importer);

/* Asks one of lw_insights, if this system has it. */
#define LW_EXPLAIN(insight, exam, driver, symptom) (lw_insights.insight && lw_insights.insight(exam, driver, symptom))

void lw_examine_driver(lw_exam *exam, lw_driver *driver);
/* Adds the findings that follow from the driver's trial. */
void lw_judge_trial(lw_exam *exam, lw_driver *driver);
void lw_examine_together(lw_exam *exam);

/* Marks the driver as faulty, and passes the finding on. */
lw_finding *lw_blame(lw_driver *driver, lw_finding *finding);
/* Ends a remedy with the way to take the driver off the loader's list. */
void lw_advise_setting_aside(lw_finding *finding, const lw_driver *driver, const char *sentence);
const char *lw_command_to_unlist(const char *variable, const char *item);
