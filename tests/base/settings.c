/* How settings are read. */
#include "base/settings.h"
#include "support/check.h"

#include <stdlib.h>

TEST(a_bad_setting_gives_its_default_and_a_complaint) {
    lw_text complaint = {0};
    setenv("LANEWORK_THREADS", "-3", 1);
    setenv("LANEWORK_CPU_ISA", "AVX2", 1);
    setenv("LANEWORK_CACHE", "No", 1);
    CHECK_EQUAL(lw_setting_number(LW_SETTING_THREADS), 0);
    CHECK_EQUAL(lw_setting_number(LW_SETTING_CPU_ISA), 2);
    CHECK_EQUAL(lw_setting_number(LW_SETTING_CACHE), 0);
    CHECK(lw_setting_check(LW_SETTING_CPU_ISA, &complaint));
    CHECK(!lw_setting_check(LW_SETTING_THREADS, &complaint));
    CHECK_STRING(lw_text_string(&complaint), "LANEWORK_THREADS=-3 is not a whole number from 0 to 1024, so 0 is used");
    lw_text_free(&complaint);
}
