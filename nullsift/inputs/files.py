"""The files that a user means by some paths, folders and patterns."""

import glob
import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from nullsift.errors import InputError

SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".json", ".gz", ".zip"),
    *(".parquet", ".pq", ".arrow", ".feather", ".ipc", ".xlsx", ".xlsm", ".xls", ".ods"),
)
# Hidden files, Spark's markers and Excel's lock files.
_NOT_DATA = (".", "_SUCCESS", "~$")
# What LEAN and freqtrade write beside a result, and notes.
_SIDE_FILES = re.compile(
    r"(.*[-_])?(log\.txt|config\.json)|.*(\.meta|-summary|-order-events|-insights|alpha-results)\.json"
    r"|(data-monitor-report|(failed|succeeded)-data-requests)-.*|backtest-result-[\d_-]+_[^\d].*|readme\.txt",
    re.IGNORECASE,
)
PICKLED = (
    "a pickle can run any code, so it is never loaded. If you trust it, save it as CSV first: "
    'pandas.read_pickle(FILE).to_csv("returns.csv").'
)
BASE = ContextVar("base", default=Path())


@contextmanager
def relative_to(folder: str) -> Iterator[None]:
    """Read as if this were the working folder, which need not exist any more. Other threads are not affected."""
    token = BASE.set(Path(folder))
    try:
        yield
    finally:
        BASE.reset(token)


def as_path(source: object) -> Path | None:
    """The file that a source names, or None if it is data in memory."""
    if not isinstance(source, str | os.PathLike):
        return None
    # Path.expanduser raises on a name such as "~strategy".
    return BASE.get() / os.path.expanduser(os.fspath(source).replace("\0", "\\0"))  # noqa: PTH111


def is_file(path: Path) -> bool:
    """Unlike `Path.is_file`, this does not raise on text that is too long to be a path."""
    return os.path.isfile(path)  # noqa: PTH113


def expand(source: object, other_roles: Collection[Path]) -> tuple[list[object], list[str]]:
    """Each file or frame in a source, and the names of the files that a folder holds besides.

    A folder or a pattern does not bring in the files that have `other_roles`, such as the benchmark's.
    """
    sources: list[object] = []
    passed_over: list[str] = []
    for each in source if isinstance(source, list | tuple) else [source]:
        path = as_path(each)
        found = None if path is None else _within(path)
        if found is None:
            sources.append(path or each)
            continue
        chosen = [file for file in found if _holds_returns(file) and not any(map(file.samefile, other_roles))]
        if not chosen and any(file.suffix in (".pkl", ".pickle") for file in found):
            raise InputError(f"{path}: the results are pickled, and {PICKLED}")
        if not chosen:
            raise InputError(f"{path}: there are no files of returns. Give CSV, Parquet, Arrow, xlsx or JSON files.")
        sources += chosen
        passed_over += sorted(file.name for file in set(found).difference(chosen, other_roles))
    if not sources:
        raise InputError("No returns were given. Name at least one file.")
    return sources, passed_over


def _within(path: Path) -> list[Path] | None:
    if os.path.isdir(path):  # noqa: PTH112
        pattern = str(Path(glob.escape(str(path)), "**", "*"))
    elif not os.path.exists(path) and glob.escape(str(path)) != str(path):  # noqa: PTH110
        pattern = str(path)
    else:
        return None
    found = map(Path, sorted(glob.glob(pattern, recursive=True)))  # noqa: PTH207
    return [file for file in found if is_file(file) and not file.name.startswith(_NOT_DATA)]


def is_side_file(path: Path) -> bool:
    return bool(_SIDE_FILES.fullmatch(path.name))


def _holds_returns(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not is_side_file(path)


def file_names(sources: Sequence[object]) -> list[str | None]:
    """What a file's only strategy is called: the file's stem, with its folder where stems repeat."""
    paths = [as_path(source) for source in sources]
    stems = [_stem(path) if path else None for path in paths]
    folders = Counter(
        stem for stem, _ in {(stem, path and path.parent) for stem, path in zip(stems, paths, strict=True)}
    )
    repeated = [path.absolute().parent for path, stem in zip(paths, stems, strict=True) if path and folders[stem] > 1]
    root = os.path.commonpath(repeated) if repeated else ""
    return [
        (path.absolute().parent.relative_to(root) / stem).as_posix() if path and stem and folders[stem] > 1 else stem
        for path, stem in zip(paths, stems, strict=True)
    ]


def _stem(path: Path) -> str:
    while path.suffix.lower() in SUFFIXES:
        path = path.with_suffix("")
    return path.name
