"""Reading EDGAR's lists of a company's filings, a filing's index page, and the SEC's refusals."""

import datetime as dt
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from zoneinfo import ZoneInfo

from ..errors import Blocked, Throttled
from ..kinds.documents import ANNUAL_FORMS

NAME = "SEC EDGAR"
FORMS = (*ANNUAL_FORMS, "10-Q", "8-K", "6-K")
_NEW_YORK = ZoneInfo("America/New_York")
_OPENS, _CLOSES = dt.time(6), dt.time(22)
_FILE_NAME = r"\w[\w.-]*"
_INDEX_ROW = re.compile(
    rf'href="[^"]*/({_FILE_NAME}\.(?:html?|txt))"[^\n]*?</td>\s*<td[^>]*>\s*(EX-[\w.]+)', re.I
)


@dataclass(frozen=True, order=True)
class Filing:
    filed: dt.date
    known_at: dt.datetime
    accession: str
    form: str
    file: str
    items: tuple[str, ...]
    period: str


@dataclass(frozen=True)
class OlderPage:
    name: str
    first: dt.date
    last: dt.date


@dataclass(frozen=True)
class Submissions:
    filings: Sequence[Filing]
    older: Sequence[OlderPage]


def read_submissions(body: str) -> Submissions:
    """The first page nests its columns in `filings.recent`. An older page is only the columns."""
    reply = json.loads(body)
    columns, older = reply, []
    if "filings" in reply:
        columns, older = reply["filings"]["recent"], reply["filings"].get("files", [])
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return Submissions(
        [_filing(row) for row in rows if _is_wanted(row)],
        [
            OlderPage(
                page["name"], *map(dt.date.fromisoformat, (page["filingFrom"], page["filingTo"]))
            )
            for page in older
            if re.fullmatch(_FILE_NAME, page["name"])
        ],
    )


def exhibits_in(index_page: str) -> list[tuple[str, str]]:
    """The type and file name of each exhibit that is a text."""
    if "tableFile" not in index_page:
        raise ValueError("this is no index page")
    return [(kind.upper(), name) for name, kind in _INDEX_ROW.findall(index_page)]


def refusal_in(page: str) -> Throttled | Blocked | None:
    """The error that one of the SEC's two refusal pages stands for."""
    head = page[:3000]
    if re.search(r"<title>[^<]*Undeclared Automated Tool", head):
        return Blocked(
            f"{NAME} refused the request as from an undeclared tool. Set sec_contact to your own "
            "name and e-mail address."
        )
    if re.search(r"<title>[^<]*Request Rate Threshold Exceeded", head):
        return Throttled(
            f"{NAME} refused the request: too many have come from this network. Wait ten minutes, "
            "and stop other programs that ask the SEC."
        )
    return None


def _is_wanted(row: dict[str, Any]) -> bool:
    named = re.fullmatch(_FILE_NAME, row["primaryDocument"] or "")
    numbered = re.fullmatch(r"[\d-]+", row["accessionNumber"])
    return row["form"].removesuffix("/A") in FORMS and bool(named and numbered)


def _filing(row: dict[str, Any]) -> Filing:
    filed = dt.date.fromisoformat(row["filingDate"])
    return Filing(
        filed,
        _known_at(filed, row["acceptanceDateTime"]),
        row["accessionNumber"],
        row["form"],
        row["primaryDocument"],
        tuple(re.findall(r"\d\.\d\d", row["items"] or "")),
        row["reportDate"] or "",
    )


def _known_at(filed: dt.date, accepted: str | None) -> dt.datetime:
    """EDGAR marks acceptance times as UTC, but many are New York's, which is the later reading.

    A filing accepted in the evening is dated, and published, when EDGAR next opens.
    """
    stamp = dt.datetime.fromisoformat(accepted).replace(tzinfo=_NEW_YORK) if accepted else None
    # Old filings have midnight, in either zone, in place of a time.
    if stamp is None or stamp.time() in (dt.time(0), dt.time(4), dt.time(5)):
        stamp = dt.datetime.combine(filed, _CLOSES, _NEW_YORK)
    return max(stamp, dt.datetime.combine(filed, _OPENS, _NEW_YORK)).astimezone(dt.UTC)
