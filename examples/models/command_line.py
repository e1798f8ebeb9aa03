"""What the programs share: how they read a count, and how they fail."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import wgtensor as xp

INTERRUPTED = 130


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number above 0")
    return int(text)


def complain(problem: object) -> None:
    print("error:", *str(problem).split(), file=sys.stderr)


@contextmanager
def one_line_errors() -> Iterator[None]:
    """Ends the program with one line in place of a traceback."""
    try:
        yield
    except (OSError, ValueError, MemoryError, xp.DeviceError) as error:
        complain(error)
        sys.exit(1)
    except KeyError as error:
        complain(f"the model's files lack {error}")
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
