/* The operand "-", for readers that open their file themselves. */
#include "base/os/input.h"
#include "base/os/process.h"
#include "tools/command/cli.h"

#include <string.h>

static void give_up(int cause) {
    lw_exit_at_once(lw_cli_fail("cannot read standard input: %s", strerror(cause)));
}

const char *lw_cli_input_path(const char *operand) {
    return strcmp(operand, "-") == 0 ? lw_path_of_input(give_up) : operand;
}
