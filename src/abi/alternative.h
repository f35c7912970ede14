/* An *alternative* is other code for the launches of a variant, which gives the same bits and may be faster. The
 * compiler proposes alternatives, and a driver of any kind of device finds out by measuring. */
#pragma once

#include "abi/kernel.h"
#include "base/text.h"

enum { LW_TACTIC_SIZE = 32, LW_MOST_TACTICS = 10, LW_MOST_VALUES = 12 };

/* A launch's *values* are numbered: the range's three sizes, its three offsets, and then the kernel's arguments. */
enum { LW_VALUE_GLOBAL_SIZE = 0, LW_VALUE_GLOBAL_OFFSET = 3, LW_VALUE_ARGUMENTS = 6 };

/* A way to run a kernel, in words that only its target understands, such as "x:4x2". Padded with zeros. */
typedef struct {
    char name[LW_TACTIC_SIZE];
} lw_tactic_name;

typedef struct {
    uint64_t number, bits; /* an argument's bits are zero-extended */
} lw_fixed_value;

/* Compared and hashed as bytes, so it has no padding and what is unused is zero. All zeros is the model's choice. */
typedef struct {
    lw_tactic_name tactic; /* empty to leave it to the cost model */
    uint64_t fixed_count;
    lw_fixed_value fixed[LW_MOST_VALUES]; /* the code has them as constants, and runs no launch that differs */
} lw_alternative;

/* What is worth trying after one piece of code. */
typedef struct {
    lw_tactic_name own;
    uint32_t tactic_count, value_count;
    lw_tactic_name tactics[LW_MOST_TACTICS]; /* the likeliest first */
    uint32_t values[LW_MOST_VALUES];         /* the numbers of those that are worth fixing */
    uint32_t only_if_small;                  /* a bit for each of them that just counts rounds, or makes choices */
} lw_proposals;

/* Adds an argument's name, or words such as "get_global_size(1)". */
void lw_name_value(uint64_t number, const lw_kernel_info *kernel, lw_text *name);

/* Adds words such as "x:4x2 with pitch = 1024, axis = 2". */
void lw_describe_alternative(const lw_alternative *alternative, const lw_kernel_info *kernel, lw_text *description);
