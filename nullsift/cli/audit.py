"""The command that audits a search. It is the only place where nullsift loads code by name."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from typing import Any

import nullsift
from nullsift import Study
from nullsift.cli.commands import Require, command, show
from nullsift.cli.research import validated
from nullsift.errors import InputError
from nullsift.messages import offer, quoted
from nullsift.progress import log
from nullsift.report.folder import check_writable


@command(Study.audit, nullsift.audit, Study)
def audit(
    search: str,
    prices: Path,
    /,
    *,
    study: str | None = None,
    workspace: Path | None = None,
    out: Path | None = None,
    json: bool = False,
    require: Require = None,
    **options: Any,
) -> int:
    """Replay a search on markets with no edge, and look for look-ahead in it.

    Parameters
    ----------
    search
        FILE.py:FUNCTION, from prices to the returns of its trials, or of its winner.
    benchmark
        What must be beaten: `zero`, an asset's name, a column that the search returns, FILE, FILE:COLUMN or a blend
        (default: the study's, or else zero).
    study
        Record the audit in this study, and then validate the study.
    out
        The folder for report.html and result.json (default: ./nullsift-audit).
    require
        Exit 3 on any other verdict of the audit, or of the study.
    """
    check_writable(folder := (out or Path("nullsift-audit")).resolve())
    if study is None and (workspace or options.get("dask")):
        raise InputError("--workspace and --dask have no effect without --study. Leave them out.")
    stored = None if study is None else Study(study, workspace)
    # What the search prints is no part of the answer.
    with redirect_stdout(sys.stderr):
        found = (stored.audit if stored else nullsift.audit)(_loaded(search), prices, **options)
    lines, verdicts = [f"Report     {found.save(folder)}"], {found.verdict}
    if stored:
        result = validated(stored, None, options.get("dask"))
        lines.append(f"Study      {result.verdict.replace('_', ' ')}: {result.report}")
        verdicts.add(result.verdict)
    show(json, found.to_dict(), "\n".join([str(found), *lines]))
    if json:
        log.info("\n".join(lines))
    return 3 if require and verdicts != {require} else 0


def _loaded(named: str) -> Callable[[Any], Any]:
    """The file runs as an imported module does, with its own folder on the path."""
    from nullsift.auditing.subject import described

    file, _, name = named.rpartition(":")
    if not (path := Path(file).expanduser().resolve()).is_file():
        raise InputError(
            f"{quoted(named)} names no function in a file. Give FILE.py:FUNCTION, as in research.py:search."
        )
    stem = path.stem if path.stem not in sys.modules else f"{path.stem}_search"
    spec = spec_from_loader(stem, loader := SourceFileLoader(stem, str(path)))
    assert spec is not None
    sys.modules[stem] = module = module_from_spec(spec)
    sys.path.insert(0, str(path.parent))
    try:
        exec(loader.source_to_code(path.read_bytes(), str(path)), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"{file} can't be loaded: it raised {described(error)}.") from error
    if not callable(search := getattr(module, name, None)):
        own = [key for key, value in vars(module).items() if getattr(value, "__module__", None) == stem]
        raise InputError(f"{file} has no function {quoted(name)}. {offer(name, own)}")
    return search  # type: ignore[no-any-return]
