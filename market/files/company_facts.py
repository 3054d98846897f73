"""`AAPL.companyfacts.json`: EDGAR's company facts, as downloaded."""

import datetime as dt
import re
from dataclasses import replace
from pathlib import Path

from ...core.errors import BadInput
from ..errors import MALFORMED
from ..records import Records, Statement
from ..vendors.edgar_facts import of_share_class, read_company_facts
from .names import in_hand_since

# The largest companies' files take under 10 MB.
MAX_BYTES = 100_000_000
_LEGAL_FORMS = {"inc", "corp", "corporation", "co", "company", "plc", "ltd", "group", "the"}


def read_company_facts_file(path: Path, ticker: str) -> Records[Statement]:
    again = "Download it again from https://data.sec.gov/api/xbrl/companyfacts/."
    try:
        if path.stat().st_size > MAX_BYTES:
            raise BadInput(f"{path.name} is over {MAX_BYTES // 10**6} MB. {again}")
        statements = read_company_facts(path.read_bytes())
    except OSError as error:
        raise BadInput(f"Cannot read {path.name}: {error.strerror}. Check the file.") from error
    except MALFORMED as error:
        raise BadInput(
            f"{path.name} is cut off, or is not EDGAR's company facts. {again}"
        ) from error
    if not statements:
        empty = f"{path.name} has no revenue or profit from an annual or quarterly report."
        return Records(path.name, warnings=[empty])
    in_hand = in_hand_since(path, statements[-1].filed or dt.date.max)
    return of_share_class(Records(path.name, statements, fetched_at=in_hand), ticker)


def if_its_own(found: Records[Statement], ticker: str, name: str | None) -> Records[Statement]:
    """No accounts if the file bears a name that has nothing in common with the stated one."""
    filer = found.items[-1].filer if found.items else None
    if not filer or _is_same_name(filer, name or "", ticker):
        return found
    holds = f"{found.source} holds the accounts of {filer}"
    if name:
        refusal = (
            f"No accounts: {holds}, and {ticker} is {name}. Download the right file or, if they "
            "are one company, give both names in instruments.csv."
        )
        return Records(found.source, warnings=[refusal])
    if any(word[0] == ticker[0].lower() for word in _words(filer)):
        return found
    doubt = f"{holds}. Check that this is {ticker}, and state its name in instruments.csv."
    return replace(found, warnings=[*found.warnings, doubt])


def _is_same_name(filer: str, name: str, ticker: str) -> bool:
    """By the start of a word, or by initials, as in IBM and BofA."""
    theirs, ours = _words(filer), _words(name)
    one, other = (
        {word[:4] for word in (*words, "".join(w if w == "of" else w[0] for w in words))}
        for words in (theirs, ours)
    )
    return bool(one & {*other, ticker.lower()[:4]} - {"of", ""})


def _words(name: str) -> list[str]:
    return [word for word in re.findall(r"\w+", name.lower()) if word not in _LEGAL_FORMS]
