/* lanework-doctor.exe: the options of `lanework doctor`, and a window that stays open. */
#include "tools/doctor/doctor.h"
#include "tools/doctor/windows/survey.h"

#include <stdlib.h>
#include <string.h>

enum { GO_ON = -1, USAGE_ERROR = 2 };

static const char help[] = "lanework-doctor: say why OpenCL does not work, and how to mend it\n\n"
                           "Usage: lanework-doctor [OPTION...] [PROGRAM]\n\n"
                           "With a PROGRAM or a DLL, says what that one would get, without running it.\n"
                           "The exit status is 0 when nothing is wrong and 1 when something is.\n\n"
                           "Options:\n"
                           "  --fix              make the safe repairs, asking before each (as an administrator)\n"
                           "  --yes              do not ask\n"
                           "  --undo             take back every repair\n"
                           "  --json             report as JSON\n"
                           "  --timeout SECONDS  how long a driver may take over one step (15)\n"
                           "  --version          show the version\n";

static int refuse(const char *reason, const char *word) {
    fprintf(stderr, "%s: %s '%s'\nTry `%s --help`.\n", lw_doctor_command, reason, word, lw_doctor_command);
    return USAGE_ERROR;
}

static bool *find_flag(lw_doctor_options *options, const char *word) {
    const struct {
        const char *name;
        bool *flag;
    } flags[] = {
        {"--fix", &options->fix}, {"--yes", &options->yes}, {"--undo", &options->undo}, {"--json", &options->json}};
    for (size_t i = 0; i < LW_COUNT(flags); i++)
        if (strcmp(word, flags[i].name) == 0)
            return flags[i].flag;
    return NULL;
}

static int set_timeout(lw_doctor_options *options, const char *value) {
    char *end;
    options->seconds = strtoll(value, &end, 10);
    if (*end || options->seconds < 1 || options->seconds > LW_DOCTOR_MOST_SECONDS)
        return refuse(lw_phrase("--timeout needs a whole number from 1 to %d, not", LW_DOCTOR_MOST_SECONDS), value);
    return GO_ON;
}

/* Takes the word at *next, and its value. Returns GO_ON or an exit status. */
static int take_word(lw_doctor_options *options, wchar_t ***next) {
    const char *word = lw_narrow_string(*(*next)++);
    bool *flag = find_flag(options, word);
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "/?") == 0)
        return fputs(help, stdout) < 0;
    if (strcmp(word, "--version") == 0)
        return puts("lanework-doctor " LW_VERSION) < 0;
    if (strcmp(word, "--timeout") == 0)
        return set_timeout(options, **next ? lw_narrow_string(*(*next)++) : "");
    if (lw_starts_with(word, "--timeout="))
        return set_timeout(options, strchr(word, '=') + 1);
    if (flag)
        *flag = true;
    else if (*word == '-' || options->program)
        return refuse(*word == '-' ? "unknown option" : "unexpected argument", word);
    else
        options->program = word;
    return GO_ON;
}

/* After a double click, nothing else is attached to the console, and it would close with this process. */
static void hold_window_open(void) {
    DWORD process, mode;
    if (GetConsoleProcessList(&process, 1) != 1 || !GetConsoleMode(GetStdHandle(STD_INPUT_HANDLE), &mode) ||
        !GetConsoleMode(GetStdHandle(STD_OUTPUT_HANDLE), &mode))
        return;
    fputs("\nPress Enter to close this window.", stdout);
    fflush(stdout);
    getchar();
}

int wmain(int count, wchar_t **arguments) {
    if (lw_act_as_probe(count, arguments))
        return 0;
    UINT code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    SetErrorMode(SEM_FAILCRITICALERRORS);
    lw_doctor_options options = {.seconds = LW_DOCTOR_DEFAULT_SECONDS};
    int status = GO_ON;
    for (wchar_t **next = arguments + 1; status == GO_ON && next < arguments + count;)
        status = take_word(&options, &next);
    if (status == GO_ON)
        status = lw_doctor(&options);
    fflush(stdout);
    if (!options.json && !options.yes) /* those come from a script */
        hold_window_open();
    SetConsoleOutputCP(code_page);
    return status;
}
