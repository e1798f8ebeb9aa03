"""Reads a text file, and cuts it into passages that a model can take whole."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

LINE = re.compile(r"\S.*")
PARAGRAPH = re.compile(r"\S.*(?:\n.*\S.*)*")
# The best place to cut comes first.
BREAKS = re.compile(r"[.!?]\s"), re.compile(r"\n"), re.compile(r"\s")


class Passage(NamedTuple):
    line: int
    text: str


def read_text(path: Path, encoding: str) -> str:
    advice = "if it is text, name its encoding, as in --encoding utf-16 or --encoding cp1252"
    try:
        text = path.read_text(encoding).removeprefix("\N{BYTE ORDER MARK}")
    except UnicodeError as error:
        raise ValueError(f"{path} is not {encoding} text; {advice}") from error
    except LookupError as error:
        raise ValueError(f"{encoding} is not the name of a text encoding") from error
    except OSError as error:
        raise OSError(f"cannot read {path}: {error.strerror}") from error
    if "\0" in text:
        raise ValueError(f"{path} holds zero bytes, as a binary file does; {advice}")
    if not text.strip():
        raise ValueError(f"{path} is empty")
    return text


def _break_near_middle(text: str) -> int:
    middle = len(text) // 2
    matches = (pattern.search(text, middle, middle + middle // 2) for pattern in BREAKS)
    return next((match.end() for match in matches if match), middle)


def _halve_to_fit(line: int, text: str, fits: Callable[[str], bool]) -> Iterator[Passage]:
    if not fits(text):
        cut = _break_near_middle(text)
        yield from _halve_to_fit(line, text[:cut], fits)
        yield from _halve_to_fit(line + text.count("\n", 0, cut), text[cut:], fits)
    elif start := LINE.search(text):
        yield Passage(line + text.count("\n", 0, start.start()), " ".join(text.split()))


def split(text: str, fits: Callable[[str], bool], by_line: bool = False) -> Iterator[Passage]:
    """Paragraphs, or lines where no blank line parts the text. Long ones are cut until they fit."""
    has_paragraphs = len(PARAGRAPH.findall(text)) > 1
    line, counted = 1, 0
    for match in (PARAGRAPH if has_paragraphs and not by_line else LINE).finditer(text):
        line += text.count("\n", counted, match.start())
        counted = match.start()
        yield from _halve_to_fit(line, match[0], fits)
