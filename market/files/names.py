"""Which ticker a file belongs to, by the names that vendors and people give their files."""

import datetime as dt
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, get_args

from ...core.errors import BadInput

# What a file holds. Any role but prices ends its name, as in AAPL.news.csv and AAPL.documents.
Role = Literal["prices", "news", "fundamentals", "splits", "companyfacts", "documents"]
_ENDINGS: dict[Role, str] = {
    **{role: rf"{role.upper()}(?:\.CSV)? *\.\w+" for role in get_args(Role) if role != "prices"},
    "companyfacts": r"COMPANYFACTS\.JSON",
    "documents": "DOCUMENTS",
}
_EXTENSIONS = {".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".parquet"}
# What Nasdaq, MarketWatch, Macrotrends and TradingView put before the symbol.
_PREFIX = re.compile(
    r"^(?:HISTORICAL_?DATA|DOWNLOAD DATA - [A-Z]+_[A-Z]+_[A-Z]+|DAILY|PRICES|NASDAQ|NYSE|AMEX|BATS"
    r"|COINBASE|BITSTAMP|BINANCE|KRAKEN|OANDA|FX_IDC|FX|TVC|MACROTRENDS_DATA_DOWNLOAD)"
    r"(?:_DLY)?_"
)
INSTRUMENTS = "INSTRUMENTS"


def entries_of(folder: Path) -> list[Path]:
    """Without hidden files, and the lock files that Excel leaves."""
    try:
        return sorted(path for path in folder.iterdir() if path.name[0] not in ".~")
    except OSError as error:
        raise BadInput(f"Cannot list {folder}: {error.strerror}. Check data_dir.") from error


def is_table(path: Path) -> bool:
    return path.suffix.lower() in _EXTENSIONS


def saved_at(path: Path) -> dt.datetime:
    """The modification time. A copy can have a later one, and an unpacked file a far older one."""
    return dt.datetime.fromtimestamp(path.stat().st_mtime, dt.UTC)


def in_hand_since(path: Path, newest: dt.date) -> dt.datetime | None:
    """When it was saved, which lets today's run see all of it. None if it held later dates."""
    saved = saved_at(path)
    return saved if newest <= saved.date() else None


def symbol_of(path: Path) -> str:
    """The name's first word: `spy_us_d.csv` and `HistoricalData_SPY.csv` are both SPY's."""
    words = re.split(r"[_ ,(]+", _PREFIX.sub("", _split_role(path)[0]))
    is_share_class = words[1:2] in (["A"], ["B"], ["C"])
    # Stooq ends an American symbol with .US, and CoinGecko a coin's with -MAX.
    return ".".join(words[:2]) if is_share_class else re.sub(r"(?:\.US|-MAX)$", "", words[0])


def role_of(path: Path) -> Role:
    return _split_role(path)[1]


class FolderIndex:
    """The files of a data folder, by ticker and role."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.tables: list[Path] = []
        self._by_name: dict[tuple[str, Role], list[Path]] = defaultdict(list)
        self._by_first_word: dict[tuple[str, Role], list[Path]] = defaultdict(list)
        for path in paths:
            stem, role = _split_role(path)
            if is_table(path):
                self.tables.append(path)
            if is_table(path) or role in ("companyfacts", "documents"):
                self._by_name[_key(stem), role].append(path)
                self._by_first_word[_key(symbol_of(path)), role].append(path)

    def find(self, ticker: str, role: Role) -> Path | None:
        """A file named just for the ticker wins over one whose name only starts with it."""
        named = self._by_name.get((_key(ticker), role), [])
        found = (
            [path for path in named if _split_role(path)[0] == ticker]
            or named
            or self._by_first_word.get((_key(ticker), role), [])
        )
        if len(found) > 1:
            way_out = ", or name it in the file column of instruments.csv" * (role == "prices")
            raise BadInput(
                f"The data folder has {len(found)} files of {ticker}'s {role}: "
                f"{', '.join(path.name for path in found[:5])}. Keep one{way_out}."
            )
        return found[0] if found else None


def _split_role(path: Path) -> tuple[str, Role]:
    for role, ending in _ENDINGS.items():
        if match := re.fullmatch(rf"(.+?)[._ -]+{ending}", path.name.upper().strip()):
            return match[1], role
    return path.stem.upper().removesuffix(".CSV").strip(), "prices"


def _key(symbol: str) -> str:
    """The same for BRK-B and BRK.B, BTC-USD and BTCUSD, EURUSD=X and EURUSD."""
    symbol = re.sub(r"-(?=[ABC]$)", ".", symbol.removesuffix("=X"))
    return re.sub(r"-(?=[A-Z]{3,4}$)", "", symbol)
