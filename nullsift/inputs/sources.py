"""Any one source as tables of cells. A file's format is told by its first bytes, not by its name."""

import gzip
import json
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from io import BufferedIOBase, BufferedReader
from pathlib import Path
from typing import IO, Any

import polars as pl

from nullsift.errors import InputError
from nullsift.inputs.files import PICKLED, as_path, is_side_file
from nullsift.inputs.formats.columnar import read_arrow, read_parquet
from nullsift.inputs.formats.delimited import read_delimited
from nullsift.inputs.formats.frames import from_memory
from nullsift.inputs.formats.freqtrade import is_freqtrade, read_freqtrade
from nullsift.inputs.formats.lean import is_lean, read_lean
from nullsift.inputs.formats.spreadsheet import read_workbook
from nullsift.inputs.formats.text import Text, in_utf8, mapped
from nullsift.inputs.limits import check_memory
from nullsift.inputs.table import Table
from nullsift.messages import first_line, listed
from nullsift.options import ReadOptions

_JSON = re.compile(rb'\s*(\{\s*"|\[\s*[\[{])')
_CHUNK = 1 << 26


def load(source: object, options: ReadOptions, role: str) -> Table:
    """A file's or a frame's cells. `role` is what messages call data that has no file name."""
    return next(load_parts(source, options, role))


def load_parts(
    source: object, options: ReadOptions, role: str, most_cells: int | None = None, shared: Collection[str] = ()
) -> Iterator[Table]:
    """The same, but a Parquet file of over `most_cells` comes in parts, each with the `shared` series."""
    path = as_path(source)
    if path is None:
        _check_options(role, options, "")
        yield from_memory(source, role)
        return
    try:
        with path.open("rb") as file:
            magic = file.peek(12)[:12]
            form = format_of(path, magic)
            _check_options(str(path), options, form)
            if form == "parquet":
                yield from read_parquet(path, options, most_cells, shared)
            else:
                yield _read(path, file, form, options)
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: the file is damaged or cut short ({first_line(error)}). Export it again.") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}. Give the path of a readable file.") from None


def format_of(path: Path, magic: bytes) -> str:
    if magic[8:] == b"DUCK":
        return "database"
    if magic.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(path) as archive:
            check_memory(str(path), sum(member.file_size for member in archive.infolist()))
            return "workbook" if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()) else "zip"
    starts = {
        b"PAR1": "parquet",
        b"ARROW1": "arrow",
        b"\xff" * 4: "stream",
        b"\x1f\x8b": "gzip",
        b"\xd0\xcf": "workbook",
        **{bytes([0x80, protocol]): "pickle" for protocol in range(2, 6)},
    }
    return next((form for start, form in starts.items() if magic.startswith(start)), "text")


def _check_options(place: str, options: ReadOptions, form: str) -> None:
    if form != "database" and (options.get("table") is not None or options.get("query") is not None):
        raise InputError(f"{place} is not a DuckDB file, so --table and --query don't apply. Leave them out.")
    if form != "workbook" and options.get("sheet") is not None:
        raise InputError(f"{place} is not a workbook, so --sheet doesn't apply. Leave it out.")


def _read(path: Path, file: BufferedReader, form: str, options: ReadOptions) -> Table:
    place = str(path)
    if form == "pickle":
        raise InputError(f"{place}: {PICKLED}")
    if form == "database":
        from nullsift.inputs.formats.database import read_database

        # Closing any handle on the file would drop DuckDB's lock, so this one goes first.
        file.close()
        return read_database(path, options)
    check_memory(place, path.stat().st_size)
    if form == "workbook":
        return read_workbook(place, file.read(), options)
    if form in ("arrow", "stream"):
        return read_arrow(place, file.read(), is_stream=form == "stream")
    if form == "zip":
        with zipfile.ZipFile(path) as archive:
            return _from_archive(path, archive, options)
    if form == "text" and path.is_file() and path.stat().st_size:
        return _from_text(place, mapped(path, file), path, options)
    return _from_text(place, _inflate(place, gzip.GzipFile(fileobj=file) if form == "gzip" else file), path, options)


def _from_archive(path: Path, archive: zipfile.ZipFile, options: ReadOptions) -> Table:
    """The only table in it, or the one named like the archive."""
    names = [name for name in archive.namelist() if not name.startswith("__MACOSX") and not name.endswith("/")]
    tables = [name for name in names if not is_side_file(Path(name))] or names
    chosen = tables if len(tables) == 1 else [name for name in names if Path(name).stem == path.stem]
    if len(chosen) != 1:
        raise InputError(f"{path}: the archive holds {listed(names) or 'nothing'}. Unpack it, and give the folder.")
    try:
        return _from_text(str(path), archive.read(chosen[0]), zipfile.Path(archive, chosen[0]), options)
    except RuntimeError as error:
        raise InputError(f"{path}: can't be unpacked ({first_line(error)}). Unpack it first.") from None


def _from_text(place: str, data: Text, entry: Path | zipfile.Path, options: ReadOptions) -> Table:
    data = in_utf8(place, data, options.get("encoding"))
    if not _JSON.match(data):
        return read_delimited(place, data, options.get("decimal_mark"))
    try:
        result = json.loads(data[:])
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place}: can't be read as JSON ({first_line(error)}). Export it again.") from None

    folder: Any = entry.parent

    def beside(ending: str) -> bytes | None:
        return next((each.read_bytes() for each in folder.iterdir() if each.name == entry.stem + ending), None)

    try:
        if is_lean(result):
            return read_lean(place, result, options.get("timezone"))
        if is_freqtrade(result):
            return read_freqtrade(place, result, beside)
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, pl.exceptions.PolarsError) as error:
        raise InputError(
            f"{place}: the backtest's equity or daily profits are missing or damaged ({first_line(error)}). "
            "Give the full result of a finished backtest."
        ) from None
    raise InputError(f"{place}: this JSON is not a result of QuantConnect LEAN or freqtrade. Save the returns as CSV.")


def _inflate(place: str, stream: IO[bytes] | BufferedIOBase) -> bytes:
    """A stream of unknown length, given up on once it outgrows memory."""
    chunks: list[bytes] = []
    while chunk := stream.read(_CHUNK):
        chunks.append(chunk)
        check_memory(place, sum(map(len, chunks)))
    return b"".join(chunks)
