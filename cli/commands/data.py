"""`tickerdesk data`."""

from pathlib import Path
from typing import Literal

from cyclopts import App

from ...core.errors import BadInput
from ...core.tickers import parse_ticker
from ...market.files.check import check_file
from ..flags import MARKET, Json, MarketFlags
from ..output import show

command = App(name="data", help="Work with your own data files.")


@command.command
async def check(
    file: Path,
    *,
    ticker: str | None = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    decimal_mark: Literal["point", "comma"] | None = None,
    file_encoding: str | None = None,
    as_json: Json = False,
    flags: MarketFlags = MARKET,
) -> int:
    """Show how a price, news, fundamentals, splits, instruments or ECB file is read.

    Args:
        file: Its path, or its name in the data folder.
        ticker: Whose prices these are, if the file's name does not say.
        date_order: For dates such as 03/04/2025, when no date in the file settles it.
        decimal_mark: For numbers such as 1,234, when no number in the file settles it.
        file_encoding: For a file that is not Unicode, such as cp1250.
    """
    settings = flags.settings(
        date_order=date_order, decimal_mark=decimal_mark, file_encoding=file_encoding
    )
    paths = [file.expanduser(), *([settings.data_dir / file] if settings.data_dir else [])]
    path = next((path for path in paths if path.is_file()), None)
    if path is None:
        raise BadInput(f"There is no file {file}. Give the path of one file.")
    text, data = await check_file(
        path.absolute(), parse_ticker(ticker) if ticker else None, settings
    )
    show(text, data, as_json)
    return 0
