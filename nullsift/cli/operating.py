"""The commands for unattended work and for backups."""

import signal
from contextlib import suppress
from pathlib import Path
from typing import Any

import nullsift
from nullsift.cli.commands import command
from nullsift.errors import InputError
from nullsift.progress import log
from nullsift.store.workspace import Workspace


def _schedule(*, cron: str | None = None, timezone: str | None = None) -> None:
    """The settings that a flag can give.

    Parameters
    ----------
    cron
        When the nightly run starts, as a cron line (default `0 2 * * *`).
    timezone
        The cron line's time zone, such as America/New_York (default UTC).
    """


@command(_schedule)
def serve(*, port: int | None = None, workspace: Path | None = None, **options: Any) -> None:
    """Run a local Prefect server, the nightly schedule, the sweep trigger and the inbox, until stopped.

    Parameters
    ----------
    port
        Start a server on this loopback port, or on any for 0 (default: yours if set, else 4200 if free).
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # A shell starts its background jobs deaf to this one.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        from nullsift.flows.deployments import deployments
        from nullsift.runtime import address, serve
        from nullsift.runtime.settings import Settings

        settings = Settings.of(home := Workspace.at(workspace), **options)
        served = deployments(home, settings)

        def announce(ui: str, api: str) -> None:
            print(
                f"Serving    {home.root}\nPrefect UI {ui}\nAPI        {api}\n"
                f"Password   {f'in {home.secret}' if address.secret_of(home, api) else 'that of your server'}\n"
                f"Nightly    {settings.cron} ({settings.timezone})\nInbox      {home.inbox / 'STUDY'}\n"
                f"Alerts     {settings.notify_block or ('a webhook' if settings.webhook else 'Prefect events only')}",
                flush=True,
            )

        with address.sole_server(home):
            serve.serve(home, served, port, announce)
    log.info("Stopped.")


@command(_schedule)
def deploy(*, work_pool: str, workspace: Path | None = None, **options: Any) -> None:
    """Register the deployments of `serve` on a work pool of your own Prefect server.

    Parameters
    ----------
    work_pool
        A work pool whose workers have nullsift and reach the workspace.
    """
    from nullsift.flows import deployments
    from nullsift.runtime.server import connected, users_server
    from nullsift.runtime.settings import Settings

    if (url := users_server()) is None:
        raise InputError("A work pool belongs to a server of your own. Set PREFECT_API_URL, or use `nullsift serve`.")
    with connected(home := Workspace.at(workspace), url):
        print(*deployments.deploy(home, Settings.of(home, **options), work_pool), sep="\n")


@command(nullsift.export)
def export(folder: Path, /, **options: Any) -> None:
    """Back up the whole workspace, its tables as Parquet. Sealed returns are kept apart, in FOLDER/sealed."""
    print(f"Exported to {nullsift.export(folder, **options)}")
    print("Its subfolder `sealed` has any holdout returns and the settings. A restore needs it; don't share it.")


@command(nullsift.restore)
def restore(folder: Path, /, **options: Any) -> None:
    """Make a new workspace from an export. An existing workspace is never overwritten."""
    print(f"Restored to {nullsift.restore(folder, **options)}")
