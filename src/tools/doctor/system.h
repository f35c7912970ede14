/* What linux/ and windows/ each supply: the diagnosis of one system.
 * Paths and messages are UTF-8 on both.
 * A function that acts on the system returns NULL, or why it failed. */
#pragma once

#include "base/os/names.h"
#include "base/os/watched.h"
#include "tools/doctor/exam.h"

/* How the user starts the doctor. */
extern const char lw_doctor_command[];

/* Binaries and probes */

const char *lw_own_architecture(void);
/* Reads the format of this system's programs and libraries. */
lw_binary_file *lw_read_native_binary(const void *data, size_t size);

/* Runs lw_probe_library in a child. */
const char *lw_start_probe(const lw_probe_request *request, lw_watched_child *child);
/* "was killed by signal 11 (Segmentation fault)". */
const char *lw_describe_ending(lw_ending ending);
/* Opens the request's library as its program would. On failure, lw_library_failure says why. */
void *lw_open_probed_library(const lw_probe_request *request);

/* Registrations and their repair */

const char *lw_describe_place(const lw_icd_place *place);
bool lw_place_exists(const lw_icd_place *place);
/* A free place that loaders do not read. */
lw_icd_place lw_place_aside(const lw_icd_place *place);
/* These two refuse a place that is taken. */
const char *lw_move_place(const lw_icd_place *from, const lw_icd_place *to);
const char *lw_create_place(const lw_icd_place *place, const char *library);
bool lw_place_is_as_created(const lw_icd_place *place, const char *library);
const char *lw_remove_place(const lw_icd_place *place);
/* The folders that must be made before the place can be, outermost first, as places. Creating one with the library ""
 * makes it, and it is as created while it is empty. */
lw_pool_list lw_missing_folders(const lw_icd_place *place);

const char *lw_journal_path(void);
/* Leaves `contents` alone when there is no journal. */
const char *lw_load_journal(const char **contents);
const char *lw_store_journal(const char *contents);

/* The links of the chain */

/* Finds a program as the shell would, or sets `complaint`. */
const lw_binary_file *lw_find_program(const char *name, const char **complaint);
bool lw_is_loader_name(const char *file_name);
/* These fill in the exam's loader and its drivers, and report what is wrong with them. */
void lw_find_loader(lw_exam *exam);
void lw_find_registrations(lw_exam *exam);
/* One file always gives the same binary, by whatever path. */
const lw_binary_file *lw_find_driver_library(const lw_exam *exam, const char *name);
/* Whether a driver of the wrong architecture is of use, as registered, to other programs here. */
bool lw_serves_other_programs(const lw_driver *driver);
/* Looks for what is not on the chain but should be: drivers, and GPUs. */
void lw_look_further(lw_exam *exam);

void lw_report_missing_library(lw_exam *exam, lw_driver *driver);
/* With a symptom it always adds a finding; with NULL, only when the files show that the library cannot load.
 * Returns whether it did. */
bool lw_report_unloadable(lw_exam *exam, const lw_binary_file *library, const char *symptom);

/* Knowledge that a system may lack; any member may be NULL. An explanation returns whether it added a finding. */
typedef bool lw_explanation(lw_exam *exam, const lw_driver *driver, const char *symptom);
extern const struct lw_insights {
    /* The module that does the OpenCL work for this interpreter, or for the user's environment if that is NULL. */
    const lw_binary_file *(*find_module)(const lw_binary_file *interpreter);
    /* Makes the request load `library` as the exam's program and loader would. */
    void (*imitate_program)(const lw_exam *exam, const lw_binary_file *library, lw_probe_request *request);
    lw_explanation *unreachable_device, *failed_build;
    lw_explanation *lost_driver; /* one that works by itself, but that the loader does not list */
    lw_explanation *clash;       /* among drivers that each work by themselves; it gets no driver */
    bool has_gpu_stand_in;       /* `lanework run --as-gpu` */
} lw_insights;

/* Remedies in this system's words */

lw_pool_list lw_repair_commands(const lw_repair *repair);
/* NULL unsets the variable. */
const char *lw_command_to_set(const char *variable, const char *value);
void lw_advise_reinstalling(lw_finding *finding, const char *path);
void lw_advise_replacing_loader(const lw_exam *exam, const lw_binary_file *loader, lw_finding *finding);
