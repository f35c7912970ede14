/* Different LLVMs in one process. Builds with versioned symbols get along, so the difference is not a finding by
 * itself: it makes the trial of all the drivers together a harder one, and explains that trial's failure. */
#include "tools/doctor/linux/survey.h"

#include <string.h>

typedef struct {
    const lw_driver *driver; /* NULL for the program */
    const lw_binary_file *binary, *llvm;
} llvm_user;

static const lw_binary_file *find_llvm(lw_pool_list modules) {
    lw_each_item (const lw_linked_file, module, modules)
        if (module->binary && lw_starts_with(lw_file_name(module->name), "libLLVM") && !strstr(module->name, "SPIRV"))
            return module->binary;
    return NULL;
}

/* Those that load an LLVM, unless all load the same. */
static lw_pool_list find_rivals(const lw_exam *exam) {
    lw_pool_list users = {0};
    const lw_binary_file *llvm = exam->program ? find_llvm(exam->survey->image.modules) : NULL;
    if (llvm)
        lw_pool_list_add(&users, LW_NEW(llvm_user, NULL, exam->program, llvm));
    lw_each_item (const lw_driver, driver, exam->drivers)
        if (driver->trial && (llvm = find_llvm(lw_modules_needed_by(exam, driver->binary))))
            lw_pool_list_add(&users, LW_NEW(llvm_user, driver, driver->binary, llvm));
    lw_each_item (const llvm_user, user, users)
        if (user->llvm != ((const llvm_user *)users.items[0])->llvm)
            return users;
    return (lw_pool_list){0};
}

void lw_provoke_llvm_clash(const lw_exam *exam, lw_probe_request *request) {
    lw_pool_list rivals = find_rivals(exam);
    request->runs_kernels |= rivals.count > 0;
    lw_each_item (const llvm_user, rival, rivals)
        if (!rival->driver)
            lw_pool_list_add(&request->preloads, rival->llvm->path);
}

static void advise_doing_without(const lw_exam *exam, lw_finding *finding, const lw_driver *driver) {
    lw_each_item (const lw_driver, other, exam->drivers) {
        if (other != driver && other->place && !exam->survey->rules.is_khronos &&
            lw_trial_has_working_device(other->trial)) {
            lw_advise_text(finding, "This gives programs only %s:", lw_file_name(other->name));
            lw_advise_command(finding, "%s", lw_command_to_set("OCL_ICD_VENDORS", other->place->name));
            return;
        }
    }
    lw_advise_setting_aside(finding, driver, lw_phrase("To do without %s,", lw_file_name(driver->name)));
    finding->repair = NULL; /* the driver is sound, so the choice is the user's */
}

bool lw_explain_llvm_clash(lw_exam *exam, const lw_driver *driver, const char *symptom) {
    lw_pool_list claims = {0}, rivals = find_rivals(exam);
    lw_each_item (const llvm_user, rival, rivals) {
        lw_pool_list_add(&claims, lw_phrase("%s loads %s", rival->binary->path, rival->llvm->path));
        driver = rival->driver;
    }
    if (!driver)
        return false;
    lw_finding *finding = lw_add_finding(exam->report, LW_CAUSE_LLVM_CLASH, "%s. Each works by itself, but %s",
                                         lw_join(claims, ", and "), symptom);
    lw_advise_text(finding, "Install builds of them that share one LLVM, or keep them apart.");
    advise_doing_without(exam, finding, driver);
    return true;
}
