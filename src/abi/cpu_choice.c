/* The instruction set and the width to compile for. */
#include "abi/cpu_choice.h"

#include "base/settings.h"

lw_cpu_isa lw_cpu_usable_isa(void) {
    lw_cpu_isa best = lw_host_processor()->instruction_set, allowed = lw_setting_number(LW_SETTING_CPU_ISA);
    return LW_MIN(best, allowed);
}

const char *lw_cpu_isa_name(lw_cpu_isa isa) {
    return lw_instruction_sets[isa].name;
}

uint32_t lw_cpu_wanted_width(void) {
    uint32_t width = lw_setting_number(LW_SETTING_WIDTH);
    while (width & (width - 1))
        width &= width - 1;
    return width;
}
