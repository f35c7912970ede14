/* What is asked of lanework-compile, and what it answers. It reads one request from standard input, and writes its
 * reply to standard output and its log to standard error. Both ends come from one release. */
#pragma once

#include "abi/alternative.h"
#include "abi/budget.h"
#include "abi/cpu.h"
#include "abi/cuda.h"
#include "abi/dependency.h"
#include "base/wire.h"

typedef enum {
    LW_REQUEST_BUILD,     /* a source -> an executable binary */
    LW_REQUEST_COMPILE,   /* a source, then its headers -> an object binary */
    LW_REQUEST_LINK,      /* binaries -> a library or an executable */
    LW_REQUEST_CODE,      /* an executable -> one kernel's machine code */
    LW_REQUEST_VARIABLES, /* an executable -> the object that holds its program-scope variables */
} lw_request_kind;

typedef enum {
    LW_OUTPUT_DEFAULT,  /* a program binary, or the object that a device loads */
    LW_OUTPUT_IR,       /* as text */
    LW_OUTPUT_ASSEMBLY, /* of code or variables */
    LW_OUTPUT_SPIRV,    /* of a source */
} lw_output;

/* How hard the compiler tries to make fast code. Each step down leaves out passes, and with them their faults. */
typedef enum {
    LW_EFFORT_FULL,
    LW_EFFORT_PLAIN,  /* nothing is unrolled, and one vector runs at a time */
    LW_EFFORT_SCALAR, /* and one work-item runs at a time, unless the kernel relies on lanes */
    LW_EFFORT_NONE,   /* and nothing is optimized */
} lw_effort;

/* Whether the answer may be *quick code*: code that is quick to make, and gives the same bits as the best code. In the
 * order of LANEWORK_QUICK_CODE's choices. */
typedef enum {
    LW_QUICK_OFF,
    LW_QUICK_AUTO,   /* if the best code would take much longer to make */
    LW_QUICK_ALWAYS, /* for tests: wherever the target can make it */
} lw_quick_choice;

typedef struct {
    const char *name;
    lw_bytes bytes;
} lw_input;

typedef struct {
    uint32_t kind;   /* lw_request_kind */
    uint32_t target; /* lw_target */
    uint32_t output; /* lw_output */
    uint32_t input_count;
    lw_input *inputs;
    const char *options;

    const char *kernel;
    uint32_t effort;       /* lw_effort */
    uint32_t allows_quick; /* lw_quick_choice */
    int32_t extra_budget;  /* in percent of the usual one, from -100 on */
    lw_cpu_variant variant;
    lw_cuda_variant cuda_variant;
    lw_alternative alternative;
    bool verify;             /* check the IR after each pass */
    bool prints_costs;       /* of the tiles that the CPU's cost model weighs */
    const char *print_after; /* the name of a pass, or "all" */
} lw_request;

typedef enum { LW_REPLY_DONE, LW_REPLY_FAILED, LW_REPLY_BAD_OPTIONS } lw_reply_status;

typedef struct {
    const char *file; /* "", with line 0, for the kernel as a whole */
    uint32_t line, column;
    const char *kind, *reason;
} lw_reply_remark;

typedef struct {
    uint32_t status; /* lw_reply_status */
    lw_bytes output;
    const char *printed; /* the IR after `print_after`, and the costs */
    uint32_t width;
    const char *width_reason; /* why the code has that width, as a clause; or "" */
    lw_proposals proposals;
    uint64_t local_size;        /* the dynamic shared memory that PTX takes for itself */
    bool is_quick;              /* better code exists; otherwise this is the answer to LW_QUICK_OFF as well */
    uint32_t best_milliseconds; /* how long the best code takes to make: an estimate, or else what this took */
    lw_budget budget;
    uint32_t remark_count;
    lw_reply_remark *remarks;
    bool is_fleeting; /* it must not be kept, as where the source asks for the time */
    uint32_t dependency_count;
    lw_dependency *dependencies;
} lw_reply;

/* What is read points into the bytes, and is freed by the caller whether or not the reading succeeded. */
void lw_request_write(const lw_request *request, lw_text *out);
bool lw_request_read(lw_bytes bytes, lw_request *request);
void lw_request_free(lw_request *request);

void lw_reply_write(const lw_reply *reply, lw_text *out);
bool lw_reply_read(lw_bytes bytes, lw_reply *reply);
void lw_reply_free(lw_reply *reply);
