/* Runs a probe in a second copy of this program, started as `lanework-doctor --probe KIND LIBRARY`. */
#include "tools/doctor/windows/survey.h"

#include <string.h>

enum { WATCH_MILLISECONDS = 10 };

static const char probe_option[] = "--probe";

void *lw_library_open(const lw_probe_request *request, const char **failure) {
    HMODULE library = LoadLibraryExW(lw_widen(request->library), NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
    *failure = library ? NULL : lw_describe_error(GetLastError());
    return library;
}

void *lw_library_symbol(void *library, const char *name) {
    return (void *)GetProcAddress(library, name);
}

/* No dialog may wait for a click, and no debugger start. */
static LONG WINAPI die_quietly(EXCEPTION_POINTERS *exception) {
    TerminateProcess(GetCurrentProcess(), exception->ExceptionRecord->ExceptionCode);
    return EXCEPTION_EXECUTE_HANDLER;
}

bool lw_act_as_probe(int count, wchar_t **arguments) {
    if (count != 4 || strcmp(lw_narrow(arguments[1]), probe_option) != 0)
        return false;
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
    SetUnhandledExceptionFilter(die_quietly);
    lw_probe_library(&(lw_probe_request){.library = lw_narrow(arguments[3]),
                                         .is_loader = wcsstr(arguments[2], L"loader"),
                                         .runs_kernels = wcsstr(arguments[2], L"kernels"),
                                         .as_khronos = true});
    TerminateProcess(GetCurrentProcess(), 0);
    return true;
}

static const char *describe_exit(HANDLE child) {
    DWORD code = 0;
    GetExitCodeProcess(child, &code);
    if (code == (DWORD)EXCEPTION_ACCESS_VIOLATION)
        return "died of an access violation (0xC0000005)";
    return lw_phrase(code >> 31 ? "died of exception 0x%08lX" : "ended the process with status %lu", code);
}

static void listen_to(HANDLE child, HANDLE pipe, unsigned seconds, lw_trial *trial) {
    ULONGLONG limit = seconds * 1000ull, deadline = GetTickCount64() + limit;
    while (!trial->finished && GetTickCount64() < deadline) {
        char bytes[4096];
        DWORD size = 0;
        if (PeekNamedPipe(pipe, NULL, 0, NULL, &size, NULL) && size &&
            ReadFile(pipe, bytes, sizeof bytes, &size, NULL)) {
            if (lw_trial_hear(trial, bytes, size))
                deadline = GetTickCount64() + limit;
        } else if (trial->death) {
            return;
        } else if (WaitForSingleObject(child, WATCH_MILLISECONDS) == WAIT_OBJECT_0) {
            trial->death = describe_exit(child);
        }
    }
    trial->timed_out = !trial->finished && !trial->death;
}

const char *lw_run_probe(const lw_probe_request *request, unsigned seconds, lw_trial *trial) {
    HANDLE reading, writing;
    if (!CreatePipe(&reading, &writing, NULL, 0))
        return lw_describe_error(GetLastError());
    SetHandleInformation(writing, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    const char *command = lw_phrase("doctor %s %s%s \"%s\"", probe_option, request->is_loader ? "loader" : "driver",
                                    request->runs_kernels ? ",kernels" : "", request->library);
    STARTUPINFOW start = {
        .cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES, .hStdOutput = writing, .hStdError = writing};
    PROCESS_INFORMATION child;
    bool started = CreateProcessW(lw_widen(lw_own_file()), lw_widen(command), NULL, NULL, TRUE, DETACHED_PROCESS, NULL,
                                  NULL, &start, &child);
    const char *failure = started ? NULL : lw_describe_error(GetLastError());
    CloseHandle(writing);
    if (started) {
        listen_to(child.hProcess, reading, seconds, trial);
        TerminateProcess(child.hProcess, 1);
        CloseHandle(child.hThread);
        CloseHandle(child.hProcess);
    }
    CloseHandle(reading);
    return failure;
}
