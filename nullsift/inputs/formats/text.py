"""A text file's bytes, in UTF-8."""

import mmap
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np

from nullsift.errors import InputError
from nullsift.messages import first_line

# A few headings among many numbers are too little to choose from more encodings than these.
_DETECTED = ("utf-8", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252", "cp932", "cp949", "big5hkscs")
_SAMPLE = 1 << 17


class Mapped(mmap.mmap):
    """A file that is left where it is. Copying one takes half as long as parsing it."""

    path: Path


Text = bytes | Mapped


def mapped(path: Path, file: IO[bytes]) -> Mapped:
    data = Mapped(file.fileno(), 0, access=mmap.ACCESS_READ)
    data.path = path.absolute()
    return data


def lines(data: Text) -> Iterator[bytes]:
    """Each with its ending."""
    start = 0
    while start < len(data):
        yield (line := data[start : data.find(b"\n", start) + 1 or len(data)])
        start += len(line)


def in_utf8(place: str, data: Text, encoding: str | None) -> Text:
    """Without a byte-order mark."""
    if encoding is None and np.frombuffer(data, np.uint8).max(initial=0) < 128 and b"\0" not in data[:2]:
        return data
    import chardet

    encoding = encoding or chardet.detect(_words(data), include_encodings=_DETECTED)["encoding"]
    try:
        return str(data, encoding or "utf-8").removeprefix("\ufeff").encode()
    except UnicodeError as error:
        raise InputError(
            f"{place}: can't be read as text ({first_line(error)}). Name its encoding, as in --encoding cp1251, "
            "or save it as CSV in UTF-8."
        ) from None


def _words(data: Text) -> bytes:
    """A sample from where the text leaves ASCII, without the numbers and repeats that would drown it."""
    start = int(np.argmax(np.frombuffer(data, np.uint8) > 127)) // 1024 * 1024
    return b" ".join(dict.fromkeys(re.split(rb"[-+\d.,;\s]{4,}", data[start : start + _SAMPLE])))
