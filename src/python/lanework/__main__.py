"""`python -m lanework`, and the `lanework` that pip puts on the path, become the command."""

import os
import signal
import sys


def main() -> None:
    # Python ignores these, and the programs that the command runs would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    command = os.path.join(os.path.dirname(__file__), "bin", "lanework")
    os.execv(command, [command, *sys.argv[1:]])


if __name__ == "__main__":
    main()
