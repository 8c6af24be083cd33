"""A table or a query in the user's own DuckDB file, which is never changed."""

from pathlib import Path

import duckdb

from nullsift.errors import InputError, holder
from nullsift.inputs.files import BASE
from nullsift.inputs.table import Table
from nullsift.messages import first_line, listed, offer, quoted
from nullsift.options import ReadOptions
from nullsift.sql import statement


def read_database(path: Path, options: ReadOptions) -> Table:
    """The rows of --query, of --table, or of the file's only table."""
    try:
        with duckdb.connect(path, read_only=True, config={"autoinstall_known_extensions": False}) as connection:
            connection.execute(statement("inputs/in_utc"))
            connection.execute(statement("inputs/search_path"), {"folder": str(BASE.get())})
            if (query := options.get("query")) is not None:
                return Table(f"{path}, --query", _select(connection, query).pl())
            name = _table_name(connection, path, options.get("table"))
            return Table(f"{path}, table {quoted(name)}", connection.table(_identifier(name)).pl())
    except (duckdb.IOException, duckdb.ConnectionException) as error:
        raise InputError(f"{path}: {_obstacle(error)}") from None
    except duckdb.Error as error:
        raise InputError(f"{path}: {first_line(error)}. Correct --query or --table.") from None


def _obstacle(error: duckdb.Error) -> str:
    if isinstance(error, duckdb.ConnectionException):
        return "this process has it open for writing. Close that connection, or pass its rows as a frame."
    if program := holder(error):
        return f"it is locked, because {program} has it open for writing. Close that connection, or make it read-only."
    return f"can't be read ({first_line(error)}). Check the file, and any that --query names."


def _select(connection: duckdb.DuckDBPyConnection, query: str) -> duckdb.DuckDBPyRelation:
    # A read-only connection would still let COPY write other files.
    if [parsed.type for parsed in connection.extract_statements(query)] != [duckdb.StatementType.SELECT]:
        raise InputError(f"--query {quoted(query)} is not a single SELECT statement. Give one that only reads.")
    return connection.sql(query)


def _table_name(connection: duckdb.DuckDBPyConnection, path: Path, wanted: str | None) -> str:
    names: list[str] = [name for (name,) in connection.sql(statement("inputs/tables")).fetchall()]
    if not names:
        raise InputError(f"{path}: there are no tables. Give the file that holds the returns.")
    if wanted is None:
        if len(names) > 1:
            raise InputError(f"{path} holds {listed(names)}. Choose with --table NAME or --query SELECT.")
        return names[0]
    for name in names:
        if name.lower() == wanted.lower().removeprefix("main."):
            return name
    raise InputError(f"{path}: there is no table {quoted(wanted)} for --table. {offer(wanted, names)}")


def _identifier(name: str) -> str:
    return ".".join('"' + part.replace('"', '""') + '"' for part in name.split(".", 1))
