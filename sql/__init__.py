"""Every SQL statement. A table's statements share a file, in which each follows a line `-- name: NAME`."""

import re
from functools import cache
from importlib.resources import files


@cache
def statement(name: str) -> str:
    """The text of a statement, by its file and name, such as `studies/find`. A migration is a whole file."""
    if name in migrations():
        return _text(name)
    file, own = name.split("/")
    _, *parts = re.split(r"^-- name: (\w+)\n", _text(file), flags=re.MULTILINE)
    return parts[parts.index(own) + 1]


@cache
def migrations() -> list[str]:
    """The names of the migrations in order. The schema version is the number that have been applied."""
    names = (file.name for file in files(__name__).joinpath("migrations").iterdir())
    return sorted(f"migrations/{name.removesuffix('.sql')}" for name in names if name.endswith(".sql"))


def _text(file: str) -> str:
    return files(__name__).joinpath(f"{file}.sql").read_text(encoding="utf-8")
