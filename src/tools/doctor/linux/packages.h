/* Remedies in the words of this distribution's package manager, and of the shell. */
#pragma once

#include "tools/doctor/report.h"

typedef enum {
    LW_PACKAGE_LOADER,
    LW_PACKAGE_LOADER_LINK,
    LW_PACKAGE_CPU_DRIVER,
    LW_PACKAGE_NVIDIA_DRIVER,
    LW_PACKAGE_AMD_DRIVER,
    LW_PACKAGE_INTEL_DRIVER,
    LW_PACKAGE_COUNT,
} lw_package;

/* The words on the lines ID and ID_LIKE. */
lw_pool_list lw_parse_distribution_ids(const char *os_release);

void lw_advise_installing(lw_finding *finding, lw_package package, const char *architecture);
/* For a library of which only the file's name is known. */
void lw_advise_finding_package(lw_finding *finding, const char *library);
/* Puts an item at the front of a variable that is a list. */
const char *lw_command_to_list(const char *variable, const char *item);
