/* The module being compiled, and the passes that run over it. */
#pragma once

#include "abi/kernel.h"
#include "abi/request.h"
#include "base/text.h"
#include "compiler/ir/memory.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

/* SPIR's numbering, which the portable IR keeps. */
typedef enum { LW_PRIVATE, LW_GLOBAL, LW_CONSTANT, LW_LOCAL, LW_GENERIC } lw_address_space;

/* Something that the compiler decided and a kernel's author may want to know. */
typedef struct {
    const char *file; /* NULL, with line 0, for the kernel as a whole */
    unsigned line, column;
    const char *kind; /* "gather", "scatter", "serial", "scalar", "uneven", "call" or "loop" */
    const char *reason;
} lw_remark;

typedef struct {
    LLVMModuleRef module;         /* in lw_context() */
    LLVMTargetMachineRef machine; /* NULL until a target has been chosen */
    bool optimize;                /* false under -cl-opt-disable and -g, and with no effort */
    lw_effort effort;
    bool allows_quick; /* the code may be quick code (abi/request.h) */
    bool wants_quick;  /* and should be, however soon the best could be made */
    bool debug;        /* -g: source variables must stay visible */
    unsigned budget_percent;
    bool flushes_denormals, divides_exactly;
    const char *options;     /* of the build */
    bool verify;             /* check the IR after each pass */
    const char *print_after; /* the name of a pass, "all" or NULL */
    bool prints_costs;
    lw_text printed;
    lw_list pass_names; /* of those that have run */

    /* What to make machine code for. */
    LLVMValueRef kernel; /* NULL once it has been wrapped */
    LLVMValueRef root;   /* the function that it was wrapped in */
    const lw_kernel_info *info;
    const lw_alternative *alternative;
    unsigned sub_group_size, largest_group;
    bool has_textures;                                  /* the target has the primitives that read them */
    unsigned unroll_threshold, pragma_unroll_threshold; /* LLVM's options of those names */
    void *target;                                       /* the state that one target's passes hand on to each other */

    /* What came of it. */
    unsigned width;             /* the most work-items that run in step */
    const char *width_reason;   /* or NULL */
    uint64_t own_local_size;    /* the local memory that a launch must add for the code itself */
    bool is_quick;              /* better code exists */
    unsigned best_milliseconds; /* an estimate of how long that takes to make */
    lw_budget budget;
    lw_proposals proposals;
    lw_list remarks; /* of lw_remark */
} lw_unit;

static inline bool lw_observes_group(const lw_unit *unit) {
    return unit->info->flags & LW_KERNEL_OBSERVES_GROUP;
}

/* Either a function of ours, or a pipeline of LLVM's passes in its own notation. */
typedef struct {
    const char *name;
    void (*run)(lw_unit *unit);
    const char *llvm;
    bool is_refinement; /* quick code goes without */
} lw_pass;

/* Sets the options that every target needs. */
void lw_configure_llvm(lw_unit *unit, unsigned unroll_threshold, unsigned pragma_unroll_threshold);
/* As on a command line. The list ends with NULL. */
void lw_set_llvm_options(const char *const *own);

void lw_run_passes(lw_unit *unit, const lw_pass *passes, size_t count);
void lw_run_llvm(lw_unit *unit, const char *pipeline);
void lw_run_llvm_on(lw_unit *unit, LLVMValueRef function, const char *pipeline);

/* The calls of a primitive, anywhere in the module. */
lw_list lw_calls_of(const lw_unit *unit, const char *name);
/* How the names start of those that all lanes of a GPU's warp call together. */
#define LW_WARP_PRIMITIVE "__lw_warp_"
/* Whether anything calls one whose name starts so. */
bool lw_uses_primitive(const lw_unit *unit, const char *prefix);
void lw_remark_on(lw_unit *unit, LLVMValueRef instruction, const char *kind, const char *reason);
