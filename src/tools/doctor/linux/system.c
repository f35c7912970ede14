/* The constants of system.h. */
#include "tools/doctor/linux/survey.h"

const char lw_doctor_command[] = "lanework doctor";

const struct lw_insights lw_insights = {
    .find_module = lw_find_pyopencl,
    .imitate_program = lw_imitate_program,
    .unreachable_device = lw_explain_unreachable_device,
    .failed_build = lw_explain_build_failure,
    .lost_driver = lw_explain_lost_driver,
    .clash = lw_explain_llvm_clash,
    .has_gpu_stand_in = true,
};
