/* What the Windows rules share. Paths are those that a 64-bit program sees, whichever build of the doctor runs. */
#pragma once

#include "tools/doctor/system.h"

#include <windows.h>

struct lw_survey {
    bool is_other_view; /* a second examination, for the programs of the other bitness */
};

wchar_t *lw_wide_string(const char *string);
char *lw_narrow_string(const wchar_t *string);
const char *lw_explain_error(DWORD error);
/* NULL when the variable is unset or empty. */
const char *lw_nonempty_variable(const char *name);
const char *lw_own_file(void);

bool lw_is_64_bit_windows(void);
/* Whether the exam is for 32-bit programs on a 64-bit Windows. */
bool lw_is_wow(const lw_exam *exam);
const char *lw_system_folder(const lw_exam *exam);
/* Every DLL of that name, in the order of Windows's search, which starts in `first_folder` unless that is NULL. */
lw_pool_list lw_search_library(const lw_exam *exam, const char *name, const char *first_folder);

/* Keys are under HKEY_LOCAL_MACHINE in the 64-bit view, so the 32-bit view is spelled with WOW6432Node. */
typedef struct {
    DWORD type, size;
    const BYTE *data; /* followed by two zero bytes */
} lw_value;

lw_pool_list lw_list_values(const char *key);
lw_pool_list lw_list_subkeys(const char *key);
/* NULL when there is none. */
const lw_value *lw_read_value(const lw_icd_place *place);
bool lw_value_is_zero(const lw_value *value);

typedef struct {
    unsigned vendor;
    const char *description;
} lw_adapter;

/* The PCI display adapters that are present. */
lw_pool_list lw_find_adapters(void);
/* The keys in which present adapters and their software components may name a driver. */
lw_pool_list lw_find_adapter_keys(void);

/* How to get a loader and a driver, and how not to. */
void lw_advise_graphics_driver(lw_finding *finding);

/* The child's side of lw_start_probe. Returns false if these arguments are not a probe's. */
bool lw_act_as_probe(int count, wchar_t **arguments);
