"""Which instant or which day a timestamp means. The machine's own zone plays no part."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nullsift.errors import InputError
from nullsift.inputs.calendars import period_of
from nullsift.inputs.labels import Positions
from nullsift.messages import first_line
from nullsift.panel import Dates, Period

NEW_YORK = "America/New_York"
# A market's zone for each rule of the clocks, the likeliest first.
ZONES = (
    *(NEW_YORK, "UTC", "Europe/London", "Europe/Berlin", "Asia/Shanghai", "Asia/Tokyo", "Asia/Kolkata"),
    *("America/Chicago", "America/Denver", "America/Los_Angeles", "America/Sao_Paulo", "America/Mexico_City"),
    *("Australia/Sydney", "Australia/Brisbane", "Pacific/Auckland", "Asia/Bangkok", "Asia/Dhaka", "Asia/Karachi"),
    *("Asia/Dubai", "Europe/Moscow", "Europe/Istanbul", "Europe/Helsinki", "Asia/Jerusalem", "Africa/Johannesburg"),
    "Africa/Lagos",
)


@dataclass(frozen=True)
class Stamps:
    """A table's dates: each row's own, or its position among the `values`. `zoned` ones are in UTC."""

    values: Dates
    zoned: bool = False
    positions: Positions | None = None

    @cached_property
    def dates(self) -> Dates:
        return self.values if self.positions is None else self.values[self.positions.each]


def in_zone(utc: Dates, zone: str) -> Dates:
    """What a zone's clocks showed."""
    return pl.Series(utc).dt.replace_time_zone("UTC").dt.convert_time_zone(zone).dt.replace_time_zone(None).to_numpy()


def time_of_day(dates: Dates) -> NDArray[np.timedelta64]:
    return np.asarray(dates - dates.astype("datetime64[D]"))


def settle(written: Dates, utc: Dates | None, where: str, zone: str | None, expected: Period | None) -> Stamps:
    """Bars in UTC, where their zone is known, and longer periods on their local day.

    `written` is the clock as the file has it, and `utc` the instants if it has a zone. `zone` is the user's word.
    """
    if utc is None and zone is None:
        return Stamps(written)
    if period_of(written, expected) != "intraday":
        return Stamps(written if utc is None else _local_days(written, utc, where, zone))
    if expected in (None, "intraday"):
        return Stamps(_in_utc(written, where, str(zone)) if utc is None else utc, True)
    if utc is None:
        return Stamps(written)
    # These bars will be compounded into local days. A microsecond keeps apart the two hours that share a name.
    local = in_zone(utc, zone) if zone and np.array_equal(written, utc) else written
    return Stamps(local + (local - utc < (local - utc).max()).astype("timedelta64[us]"))


def _in_utc(written: Dates, where: str, zone: str) -> Dates:
    stamps = pl.Series(written)
    try:
        return stamps.dt.replace_time_zone(zone).dt.convert_time_zone("UTC").dt.replace_time_zone(None).to_numpy()
    except pl.exceptions.ComputeError as error:
        cause = first_line(error).partition(". ")[0]
        raise InputError(f"{where}: {cause}. Check --timezone, or write the times with their zone.") from None


def _local_days(written: Dates, utc: Dates, where: str, given: str | None) -> Dates:
    """Midnight in Shanghai is 16:00 of the day before in UTC, which may as well be that day's close elsewhere."""
    clock = time_of_day(written)
    if not clock.any():
        return written
    if given and np.array_equal(written, utc):
        return in_zone(utc, given)
    for zone in [given] if given else ZONES:
        if not time_of_day(in_zone(utc[:1], zone)).any() and not time_of_day(local := in_zone(utc, zone)).any():
            break
    else:
        return written
    days, local_days = written.astype("datetime64[D]"), local.astype("datetime64[D]")
    fits, fits_locally = np.is_busday(days).all(), np.is_busday(local_days).all()
    if given or (days == local_days).any() or (fits_locally and not fits):
        return local
    if (fits and not fits_locally) or (time_of_day(in_zone(utc, NEW_YORK)) == np.timedelta64(16, "h")).all():
        return written
    raise InputError(
        f"{where}: {np.datetime_as_string(written[0], 'm')} is also the midnight that begins {local_days[0]} in "
        f"{zone}, so it could name either day. Add --timezone {zone} for that day, or --timezone UTC for the day as "
        "written."
    )
