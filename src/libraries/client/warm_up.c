/* The driver tells of each challenger and of each trial's end. So it has finished once it is quiet for longer than a
 * trial takes. Work of a few microseconds is not waited for, as it has little to gain. */
#include "libraries/client/warm_up.h"

#include "base/compile_listener.h"
#include "base/os/clock.h"

#include <stdatomic.h>

enum { QUIET_NS = LW_SECOND / 8, QUIET_RUNS = 64, MOST_SECONDS = 20 };

static atomic_bool has_news;

static void hear_of(const lw_compilation *compilation) {
    (void)compilation;
    has_news = true;
}

void lw_warm_up(const lw_client_device *device, void (*work)(const void *), const void *argument) {
    lw_compile_listener_setter *set_listener =
        clGetExtensionFunctionAddressForPlatform(device->platform, LW_SET_COMPILE_LISTENER_NAME);
    if (!set_listener)
        return;
    set_listener(hear_of);
    uint64_t now = lw_nanoseconds(), quiet_since = now, deadline = now + (uint64_t)MOST_SECONDS * LW_SECOND;
    for (int quiet_runs = 0; quiet_runs < QUIET_RUNS && now - quiet_since < QUIET_NS && now < deadline; quiet_runs++) {
        work(argument);
        now = lw_nanoseconds();
        if (atomic_exchange(&has_news, false)) {
            quiet_since = now;
            quiet_runs = 0;
        }
    }
    set_listener(NULL);
}
