/* Reductions, scans and broadcasts of values of 64 bits. */
typedef ulong word;
typedef long signed_word;
typedef double real;
#define NAMED(name) __lw_##name##_64

#include "compiler/library/collective.h"
