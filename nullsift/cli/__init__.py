"""The `nullsift` command. Each command mirrors a Python function, and adds only how its answer is shown."""

from nullsift.cli.app import main

__all__ = ["main"]
