/* The application's callbacks run on threads that do nothing else, the *messengers*. A *notice* is one callback that
 * is to run. Notices are delivered one at a time, in the order of their posting, until one takes so long that another
 * messenger goes on with the rest. Any thread may call. */
#pragma once

#include "driver/runtime/opencl.h"

#include <stdatomic.h>

/* The start of a block from malloc, which the messenger frees. */
typedef struct lw_notice {
    struct lw_notice *next;
    void (*deliver)(struct lw_notice *notice);
    void *held;          /* an object that is dropped afterwards, or NULL */
    atomic_int *backlog; /* counts it until it is delivered; static, or kept alive by `held` */
} lw_notice;

/* Start from {0}. */
typedef struct {
    lw_notice *first, *last;
} lw_notices;

/* A block for the caller to fill. It also starts the first messenger, so that posting cannot fail. Where it returns
 * NULL, it has reported the error to `context`, which may be NULL. */
void *lw_notice_new(cl_context context, size_t size, cl_int *error);

/* Counts the notice in its backlog. A lock may be held. */
void lw_notices_add(lw_notices *notices, lw_notice *notice);
/* No lock may be held. */
void lw_notices_post(lw_notices notices);
void lw_notice_post(lw_notice *notice);

/* Other drivers have often run a callback by the time that a call returns, and programs come to rely on that. So such
 * calls wait for a backlog to clear, but only for a while: the callback may need a lock that the caller holds. */
typedef enum {
    LW_AFTER_WAIT, /* for commands */
    LW_AFTER_CALL, /* that made the callback due by itself, such as a build */
} lw_grace;

void lw_backlog_await(atomic_int *backlog, lw_grace grace);
