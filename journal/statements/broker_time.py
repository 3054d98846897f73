"""A broker's wall clock. MetaTrader writes its times with no zone."""

import datetime as dt
import re
from dataclasses import dataclass
from typing import Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from ...core.errors import BadInput, clip

ASSUMED_UTC = (
    "No broker zone is set, so times were read as UTC. If the broker's clock differs, give "
    "--broker-zone or set TRADINGAGENTS_BROKER_ZONE, for example to Europe/Helsinki or NY+7."
)
ONLY_DAYS = (
    "Dates with no time of day were kept as UTC days. Trades entered on such a date count in the "
    "asian session, unless a session column says otherwise."
)


@dataclass
class BrokerClock:
    zone: dt.tzinfo
    # Many brokers run seven hours ahead of New York, so that its 17:00 close is their midnight.
    ahead: dt.timedelta = dt.timedelta(0)
    named: bool = True
    # True once a time was converted although the user gave no broker zone.
    guessed: bool = False
    only_days: bool = False

    @classmethod
    def parse(cls, name: str | None) -> Self:
        if name is None:
            return cls(dt.UTC, named=False)
        compact = re.sub(r"[\s_]", "", name).lower()
        if re.fullmatch(r"(?:ny|(?:america/)?newyork)\+0?7h?", compact):
            return cls(ZoneInfo("America/New_York"), dt.timedelta(hours=7))
        if fixed := re.fullmatch(r"(?:utc|gmt)(?:([-+])(0?\d|1[0-4])(?::([0-5]\d))?)?", compact):
            offset = dt.timedelta(hours=int(fixed[2] or 0), minutes=int(fixed[3] or 0))
            return cls(dt.timezone(-offset if fixed[1] == "-" else offset))
        try:
            return cls(ZoneInfo(name.strip()))
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise BadInput(
                f"{clip(name)!r} is not a broker zone. Give an IANA name such as Europe/Helsinki, "
                "NY+7 for New York plus seven hours, or a fixed offset such as UTC+2."
            ) from None

    def utc(self, time: dt.datetime) -> dt.datetime:
        """A time that has an offset keeps it. An hour that occurs twice is the first."""
        if time.tzinfo is None:
            self.guessed = not self.named
            time = (time - self.ahead).replace(tzinfo=self.zone)
        return time.astimezone(dt.UTC)

    def day(self, midnight: dt.datetime) -> dt.datetime:
        """For a date with no time: converting its midnight to UTC could give the day before."""
        self.only_days = True
        return midnight.replace(tzinfo=dt.UTC)

    @property
    def warnings(self) -> list[str]:
        applies = {ASSUMED_UTC: self.guessed, ONLY_DAYS: self.only_days}
        return [warning for warning in applies if applies[warning]]
