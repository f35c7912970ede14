/* Runs a probe in a second copy of this program, started as `lanework-doctor --probe KIND LIBRARY`. */
#include "base/os/library.h"
#include "base/os/windows/watched.h"
#include "tools/doctor/windows/survey.h"

#include <string.h>

static const char probe_option[] = "--probe";

void *lw_open_probed_library(const lw_probe_request *request) {
    return lw_open_library(request->library, 0);
}

bool lw_act_as_probe(int count, wchar_t **arguments) {
    if (count != 4 || strcmp(lw_narrow_string(arguments[1]), probe_option) != 0)
        return false;
    lw_fail_quietly();
    lw_probe_library(&(lw_probe_request){.library = lw_narrow_string(arguments[3]),
                                         .is_loader = wcsstr(arguments[2], L"loader"),
                                         .runs_kernels = wcsstr(arguments[2], L"kernels"),
                                         .as_khronos = true});
    TerminateProcess(GetCurrentProcess(), 0);
    return true;
}

const char *lw_start_probe(const lw_probe_request *request, lw_watched_child *child) {
    const char *command = lw_phrase("doctor %s %s%s \"%s\"", probe_option, request->is_loader ? "loader" : "driver",
                                    request->runs_kernels ? ",kernels" : "", request->library);
    if (lw_start_watched_child(lw_wide_string(lw_own_file()), lw_wide_string(command), child))
        return NULL;
    return lw_explain_error(GetLastError());
}

const char *lw_describe_ending(lw_ending ending) {
    DWORD code = ending.exit_code;
    if (code == (DWORD)EXCEPTION_ACCESS_VIOLATION)
        return "died of an access violation (0xC0000005)";
    return lw_phrase(code >> 31 ? "died of exception 0x%08lX" : "ended the process with status %lu", code);
}
