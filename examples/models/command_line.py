"""What the programs share: how they check arguments, print and fail."""

import argparse
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import wgtensor as xp

INTERRUPTED = 130


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number above 0")
    return int(text)


def require_text(name: str, text: str) -> None:
    if not text.strip():
        raise ValueError(f"the {name} is empty")
    try:
        text.encode()
    except UnicodeError as error:
        raise ValueError(f"the {name} has bytes that are not text in this locale") from error


def complain(problem: object) -> None:
    print("error:", *str(problem).split(), file=sys.stderr)


@contextmanager
def program() -> Iterator[None]:
    """Escapes what the output cannot encode, and fails with one line in place of a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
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
