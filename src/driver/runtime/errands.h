/* An *errand* is a compilation that runs on a thread of the driver's. Each urgency has its own limit on how many run at
 * once, and its own line for the rest. A thread lives only while it has errands, and nothing waits for it at exit.
 * A child of fork has no errands. Any thread may call. */
#pragma once

#include <stdbool.h>

typedef enum {
    LW_ERRAND_AWAITED,   /* a command cannot start without it */
    LW_ERRAND_PRESSING,  /* a kernel is losing much time without it */
    LW_ERRAND_LEISURELY, /* it is worth a core that would be idle */
    LW_ERRAND_PAID_FOR,  /* nothing depends on it, but kernels have earned the time that it takes from them */
    LW_URGENCY_COUNT,
} lw_urgency;

typedef struct lw_errand {
    void (*run)(struct lw_errand *errand); /* may free it */
    lw_urgency urgency;
    const void *subject; /* by which to withdraw it; may be NULL */
    struct lw_errand *next;
} lw_errand;

/* False if there is no thread for it. */
bool lw_errand_post(lw_errand *errand);

/* Takes back the errand about that subject, if it has not started. Otherwise NULL. */
lw_errand *lw_errand_withdraw(const void *subject);
