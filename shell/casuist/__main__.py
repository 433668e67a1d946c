"""Starts the command line."""

import sys

INTERRUPTED = 130


def main() -> None:
    """Ctrl-C may come while the command line is still being imported."""
    try:
        from casuist.cli.main import main as run

        run()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


if __name__ == "__main__":
    main()
