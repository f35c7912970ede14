/* How the driver tells `lanework check` what it found. It appends lines to the file that this variable names: a count,
 * a space and a finding's title. A title may come many times. A count of 0 says only that kernels were checked. */
#pragma once

#define LW_CHECK_TALLY_VARIABLE "LW_CHECK_TALLY"

/* In a title, between its place, if any, and "NAME: KIND". */
#define LW_CHECK_KERNEL_WORDS "in kernel "
