"""A text file's bytes, in UTF-8."""

from nullsift.errors import InputError
from nullsift.messages import first_line

# A few headings among many numbers are too little to choose from more encodings than these.
_DETECTED = ("utf-8", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252")


def in_utf8(place: str, data: bytes, encoding: str | None) -> bytes:
    """Without a byte-order mark."""
    if encoding is None and data.isascii() and b"\0" not in data[:2]:
        return data
    import chardet

    encoding = encoding or chardet.detect(data, include_encodings=_DETECTED, max_bytes=len(data))["encoding"]
    try:
        return data.decode(encoding or "utf-8").removeprefix("\ufeff").encode()
    except UnicodeError as error:
        raise InputError(
            f"{place}: can't be read as text ({first_line(error)}). Name its encoding, as in --encoding shift_jis, "
            "or save it as CSV in UTF-8."
        ) from None
