"""The `tertulia` command."""

import signal
import sys

from tertulia import _native

# `-m` would put the working directory on the path, and so run a project's own `random.py`.
_WORKER = (
    "import sys; sys.path = [it for it in sys.path if it]; "
    "from tertulia.__main__ import main; main()"
)


def main() -> None:
    """Runs the command that the process's arguments name, and exits with its status."""
    # The command handles Ctrl-C itself.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.command([sys.executable, "-c", _WORKER], sys.argv[1:]))


if __name__ == "__main__":
    main()
