/* A child without a console, whose streams are one pipe. */
#include "base/os/windows/watched.h"

#include <windows.h>

enum { WATCH_MILLISECONDS = 10 };

bool lw_start_watched_child(const wchar_t *program, wchar_t *command_line, lw_watched_child *child) {
    HANDLE reading, writing;
    if (!CreatePipe(&reading, &writing, NULL, 0))
        return false;
    SetHandleInformation(writing, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    STARTUPINFOW start = {
        .cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES, .hStdOutput = writing, .hStdError = writing};
    PROCESS_INFORMATION made = {0};
    bool started = CreateProcessW(program, command_line, NULL, NULL, TRUE, DETACHED_PROCESS, NULL, NULL, &start, &made);
    DWORD cause = GetLastError();
    CloseHandle(writing);
    CloseHandle(started ? made.hThread : reading);
    SetLastError(cause);
    *child = (lw_watched_child){.process = (intptr_t)made.hProcess, .pipe = (intptr_t)reading};
    return started;
}

static LONG WINAPI end_with_exception(EXCEPTION_POINTERS *exception) {
    TerminateProcess(GetCurrentProcess(), exception->ExceptionRecord->ExceptionCode);
    return EXCEPTION_EXECUTE_HANDLER;
}

void lw_fail_quietly(void) {
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
    SetUnhandledExceptionFilter(end_with_exception);
}

ptrdiff_t lw_hear_child(lw_watched_child *child, void *bytes, size_t size) {
    HANDLE process = (HANDLE)child->process, pipe = (HANDLE)child->pipe;
    DWORD count = 0;
    if (PeekNamedPipe(pipe, NULL, 0, NULL, &count, NULL) && count && ReadFile(pipe, bytes, size, &count, NULL))
        return (ptrdiff_t)count;
    if (child->has_ended)
        return -1;
    if (WaitForSingleObject(process, WATCH_MILLISECONDS) == WAIT_OBJECT_0) {
        DWORD code = 0;
        GetExitCodeProcess(process, &code);
        child->ending.exit_code = (int)code;
        child->has_ended = true;
    }
    return 0;
}

void lw_put_down_child(lw_watched_child *child) {
    TerminateProcess((HANDLE)child->process, 1);
    CloseHandle((HANDLE)child->process);
    CloseHandle((HANDLE)child->pipe);
}
