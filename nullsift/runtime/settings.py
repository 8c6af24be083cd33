"""A workspace's settings for unattended work, from settings.toml in it and from the environment."""

from typing import Any, Self

from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict

from nullsift.errors import InputError
from nullsift.plan import read_toml
from nullsift.store.workspace import Workspace


class Settings(BaseSettings):
    """`notify_block` is a Prefect block as TYPE/NAME. The two addresses are secrets."""

    model_config = SettingsConfigDict(env_prefix="NULLSIFT_", env_ignore_empty=True)

    webhook: str | None = Field(default=None, repr=False, pattern="^(https?://|$)")
    heartbeat: str | None = Field(default=None, repr=False, pattern="^(https?://|$)")
    notify_block: str | None = None
    cron: str = "0 2 * * *"
    timezone: str = "UTC"

    @classmethod
    def of(cls, workspace: Workspace, **options: Any) -> Self:
        """A command's `options` outrank the environment, and that outranks the file."""
        path = workspace.settings
        try:
            return cls(**(read_toml(path) if path.exists() else {}) | EnvSettingsSource(cls)() | options)
        except ValidationError as error:
            raise InputError(
                f"Correct {error.errors()[0]['loc'][0]!r} in {path} or the environment. The settings are "
                f"{', '.join(cls.model_fields)}, each in quotes, and an address starts with https:// or http://."
            ) from None
