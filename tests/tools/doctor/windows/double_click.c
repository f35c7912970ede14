/* Starts a program in a console of its own, as Explorer does. Succeeds if the program comes to wait for Enter there,
 * and ends once that is pressed. */
#include <stdbool.h>
#include <string.h>
#include <windows.h>

enum { PATIENCE_MILLISECONDS = 60000, SETTLE_MILLISECONDS = 4000 };

static HANDLE open_console(const char *name) {
    return CreateFileA(name, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0,
                       NULL);
}

static bool shows_prompt(void) {
    static char screen[1 << 16];
    HANDLE output = open_console("CONOUT$");
    ReadConsoleOutputCharacterA(output, screen, sizeof screen - 1, (COORD){0, 0}, &(DWORD){0});
    CloseHandle(output);
    return strstr(screen, "Press Enter");
}

static void press_enter(void) {
    INPUT_RECORD key = {KEY_EVENT, .Event.KeyEvent = {TRUE, 1, VK_RETURN, .uChar.AsciiChar = '\r'}};
    WriteConsoleInputA(open_console("CONIN$"), &key, 1, &(DWORD){0});
}

int main(int count, char **arguments) {
    PROCESS_INFORMATION child;
    STARTUPINFOA start = {.cb = sizeof start};
    if (count != 2 ||
        !CreateProcessA(arguments[1], NULL, NULL, NULL, FALSE, CREATE_NO_WINDOW, NULL, NULL, &start, &child))
        return 2;
    /* Looking at the console joins it, which would make it no double click's: so wait first. */
    bool waits = WaitForSingleObject(child.hProcess, SETTLE_MILLISECONDS) == WAIT_TIMEOUT;
    FreeConsole();
    waits = waits && AttachConsole(child.dwProcessId) && shows_prompt();
    if (waits)
        press_enter();
    bool ends = waits && WaitForSingleObject(child.hProcess, PATIENCE_MILLISECONDS) == WAIT_OBJECT_0;
    TerminateProcess(child.hProcess, 1);
    return !ends;
}
