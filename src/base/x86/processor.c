/* The instructions behind base/processor.h. CPUID is slow in a virtual machine, so its answers are kept. */
#include "base/processor.h"

#include "base/os/mutex.h"
#include "base/x86/identify.h"

#include <cpuid.h>
#include <xmmintrin.h>

static lw_processor host;

static lw_cpuid_answer run_cpuid(uint32_t leaf) {
    lw_cpuid_answer answer;
    __cpuid_count(leaf, 0, answer.eax, answer.ebx, answer.ecx, answer.edx);
    return answer;
}

static uint64_t run_xgetbv(void) {
    uint32_t low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return (uint64_t)high << 32 | low;
}

static void identify_host(void) {
    host = lw_identify_x86(&(lw_x86_questions){run_cpuid, run_xgetbv});
}

const lw_processor *lw_host_processor(void) {
    static lw_once once;
    lw_run_once(&once, identify_host);
    return &host;
}

void lw_pause(void) {
    _mm_pause();
}
