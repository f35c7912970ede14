/* Included before every file of the built-in library.
 *
 * A file defines scalar overloads only, with `private` pointers for extra results: the linker derives the vector
 * forms and the other address spaces. It may call any built-in function. The code runs in vector lanes, so it should
 * select rather than branch on anything that differs between work-items. */
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#include "compiler/library/primitives.h"

#define LW_BUILTIN __attribute__((overloadable))
#define LW_HELPER static inline __attribute__((overloadable, always_inline, unused))
/* Stored once, to keep the library small, and inlined into kernels like the rest. */
#define LW_SHARED static __attribute__((noinline))
/* Stays a call, made lane by lane. It may use no primitive but the constant ones. */
#define LW_RARE __attribute__((noinline, cold))

/* clang-format off */
#define LW_FOR_INTEGERS_WITH_UNSIGNED(apply)                                         \
    apply(char, uchar) apply(uchar, uchar) apply(short, ushort) apply(ushort, ushort) \
    apply(int, uint) apply(uint, uint) apply(long, ulong) apply(ulong, ulong)
/* clang-format on */
