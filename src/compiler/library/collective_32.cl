/* Reductions, scans and broadcasts of values of up to 32 bits. */
typedef uint word;
typedef int signed_word;
typedef float real;
#define NAMED(name) __lw_##name##_32

#include "compiler/library/collective.h"
