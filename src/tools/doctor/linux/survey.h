/* What the Linux rules share. */
#pragma once

#include "tools/doctor/linux/files.h"
#include "tools/doctor/linux/linker.h"
#include "tools/doctor/system.h"

#define LW_ASIDE_SUFFIX ".set-aside"

/* How one build of a loader finds its drivers. */
typedef struct {
    const char *folder;
    const char *own_folder; /* that PyOpenCL's loader reads as well, whatever the variables say; or NULL */
    bool is_khronos;
    bool needs_slash; /* it puts nothing between the folder and a file's name */
    bool reads_vendors, reads_vendor_path, reads_filenames;
} lw_loader_rules;

typedef struct {
    lw_pool_list drivers;
    const char *folder;   /* that they were read from, or NULL when a variable names a single driver */
    const char *variable; /* that took the place of the loader's own folder, or NULL */
} lw_sources;

struct lw_survey {
    lw_image image;               /* the program with its loader, before any driver */
    const lw_linked_file *loader; /* NULL when there is none */
    lw_pool_list other_loaders;   /* modules that come later in the search */
    lw_loader_rules rules;
    lw_sources sources;
    lw_pool_list recovered; /* paths of libraries that a mended registration will name */
};

/* The program that runs a file which begins with "#!". */
const char *lw_interpreter_of(const lw_binary_file *script);
/* NULL gives the rules of the usual loader. */
lw_loader_rules lw_learn_loader_rules(const lw_binary_file *loader);
void lw_check_shadowing(lw_exam *exam);

/* For asking "what if": its findings go nowhere. */
lw_exam *lw_silent_copy(const lw_exam *exam);
/* What a loader with these rules would read. Nothing is reported. */
lw_sources lw_preview_sources(const lw_exam *exam, const lw_loader_rules *rules);
/* The registrations among `drivers` whose library exists and is not on the exam's chain. */
lw_pool_list lw_drivers_missed(const lw_exam *exam, lw_pool_list drivers);
bool lw_is_registered(const lw_exam *exam, lw_pool_list drivers, const lw_binary_file *library);
const char *lw_list_origins(lw_pool_list drivers);

/* These report what is malformed. */
lw_driver *lw_read_icd_file(lw_exam *exam, const lw_loader_rules *rules, const char *path);
lw_pool_list lw_read_icd_folder(lw_exam *exam, const lw_loader_rules *rules, const char *folder);
/* The library that a file's author meant, or "". */
const char *lw_intended_library(const char *path);
const lw_icd_place *lw_file_place(const char *path);
/* A name in the folder for a new registration, as near to STEM.icd as is free. */
const lw_icd_place *lw_new_icd_place(const char *folder, const char *stem);

/* Paths of sound libraries whose name starts so: in `folders`, on the search path, and in vendors' usual folders. */
lw_pool_list lw_find_on_disk(const lw_exam *exam, const char *prefix, lw_pool_list folders);
/* Notes it if a driver that works for the doctor would fail once the system's libstdc++ is loaded. */
void lw_note_cxx_conflict(lw_exam *exam, const lw_driver *driver);
/* A library of exactly that name, which may also lie beside `neighbour` or in a lib folder above it. Or NULL. */
const char *lw_find_elsewhere(const lw_exam *exam, const char *name, const char *neighbour);
/* The name in the dynamic linker's "NAME: cannot open shared object file", or NULL. */
const char *lw_find_unopened_library(const char *symptom);
/* The library's own module and all that it needs, within the exam's program. */
lw_pool_list lw_modules_needed_by(const lw_exam *exam, const lw_binary_file *library);
/* If the process would hold different LLVMs, makes the request load them all and build with them. */
void lw_provoke_llvm_clash(const lw_exam *exam, lw_probe_request *request);

/* The conda environment that holds this path, or NULL. */
const char *lw_conda_environment_of(const char *path);

/* The members of lw_insights. */
const lw_binary_file *lw_find_pyopencl(const lw_binary_file *interpreter);
void lw_imitate_program(const lw_exam *exam, const lw_binary_file *library, lw_probe_request *request);
lw_explanation lw_explain_unreachable_device, lw_explain_build_failure, lw_explain_lost_driver, lw_explain_llvm_clash;
