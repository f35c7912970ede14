/* The few macros that every part shares. */
#pragma once

#define LW_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define LW_MIN(a, b) ((a) < (b) ? (a) : (b))
#define LW_MAX(a, b) ((a) > (b) ? (a) : (b))
#define LW_DIVIDE_UP(value, step) (((value) + (step) - 1) / (step))
#define LW_ROUND_UP(value, step) (LW_DIVIDE_UP(value, step) * (step))
#ifndef __clang__ /* to GCC, `printf` means the system's own dialect, which may lack %zu */
#define LW_PRINTF(format_index, first_index) __attribute__((format(gnu_printf, format_index, first_index)))
#else
#define LW_PRINTF(format_index, first_index) __attribute__((format(printf, format_index, first_index)))
#endif
