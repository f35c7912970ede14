/* What kind of thing an instruction is, as far as running it in lanes goes. */
#pragma once

#include "compiler/analysis/calls.h"
#include "compiler/analysis/cfg.h"

/* The calls that mark where work-items must run in step: an aligned 32 or 16, or a sub-group. */
#define LW_IN_STEP "__lw_in_step"
#define LW_32_IN_STEP LW_IN_STEP ".32"
#define LW_16_IN_STEP LW_IN_STEP ".16"
#define LW_SUB_GROUP_IN_STEP LW_IN_STEP ".sub_group"

/* The primitives on words that hold bytes or shorts. */
#define LW_SUM_OF_DISTANCES "__lw_sum_of_distances" /* of the eight bytes in two words from those in two more */
#define LW_DOT_OF_SHORTS "__lw_dot_of_shorts"       /* two signed shorts by two more */
#define LW_HIGH_BYTES "__lw_high_bytes"             /* each short's upper byte, with its sign */

typedef enum {
    LW_PURE, /* depends on its operands alone, and has a vector form */
    LW_PHI,
    LW_LOAD,    /* not atomic */
    LW_STORE,   /* not atomic */
    LW_SERIAL,  /* atomics and calls; all but real calls run once for each active lane */
    LW_ONCE,    /* runs once for all lanes: fences, the sub-group's barrier and LW_IN_STEP */
    LW_SHUFFLE, /* across the sub-group */
    LW_BALLOT,  /* likewise */
    LW_BARRIER, /* of the group */
    LW_HINT,    /* may be dropped */
    LW_ALLOCA,
    LW_TERMINATOR,
} lw_role;

lw_role lw_role_of(LLVMValueRef instruction);
/* Whether running it twice could differ from running it once. */
bool lw_has_effect(LLVMValueRef instruction);
/* Whether it is a shuffle, a vote or the sub-group's barrier; or a real call that leads to one. */
bool lw_involves_sub_group(LLVMValueRef instruction);
/* Whether the function has such an instruction. */
bool lw_exchanges_in_sub_groups(LLVMValueRef function);
bool lw_loop_has_barrier(const lw_cfg *cfg, const lw_node *header);
/* The pair that a compare-and-swap or an overflow test gives counts as two scalars. */
bool lw_has_only_scalars(LLVMValueRef instruction);
bool lw_is_division(LLVMValueRef instruction);
/* Whether `value` calls the intrinsic or primitive `name`, with any suffix of overloaded types. */
bool lw_calls(LLVMValueRef value, const char *name);
/* Whether an integer, or an element of a vector of them, may have that value. */
bool lw_may_hold(LLVMValueRef value, int64_t unwanted);
bool lw_is_min_or_max(LLVMValueRef value);
/* The x of `x < 0 ? -x : x` or `x < 0 ? -1 - x : x`, in the forms that LLVM gives those; or NULL. */
LLVMValueRef lw_folded_at_zero(LLVMValueRef value);
/* Whether the phi steps by an addition to itself. */
bool lw_is_counter(LLVMValueRef phi);
/* Whether it is an atomic or a volatile access that another work-item could see. */
bool lw_may_signal(LLVMValueRef instruction);
/* Whether it reads memory that another work-item may be about to change, and so could serve to wait for that one. */
bool lw_may_poll(LLVMValueRef instruction);
bool lw_is_rare_block(LLVMBasicBlockRef block);

/* The operands that carry data: a call's callee is left out. */
unsigned lw_operand_count(LLVMValueRef instruction);
/* The type that a load or store moves. */
LLVMTypeRef lw_accessed_type(LLVMValueRef instruction);
/* The condition of the block's branch, or NULL. */
LLVMValueRef lw_condition_of(LLVMBasicBlockRef block);

/* An intrinsic that works element by element. */
typedef struct {
    const char *name;
    unsigned scalar_operands; /* a bit for each operand that stays scalar */
    int overloads[2];         /* whose types name it: 1 + an operand's position, LW_RESULT_TYPE, or 0 for none */
} lw_intrinsic;
enum { LW_RESULT_TYPE = -1 };

const lw_intrinsic *lw_find_intrinsic(LLVMValueRef call);
