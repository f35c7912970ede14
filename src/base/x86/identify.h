/* What an x86 processor's answers mean, apart from the asking. */
#pragma once

#include "base/processor.h"

typedef struct {
    uint32_t eax, ebx, ecx, edx;
} lw_cpuid_answer;

typedef struct {
    lw_cpuid_answer (*cpuid)(uint32_t leaf); /* with subleaf 0 */
    uint64_t (*saved_registers)(void);       /* XCR0. It faults unless CPUID says that the system uses XSAVE */
} lw_x86_questions;

lw_processor lw_identify_x86(const lw_x86_questions *ask);
