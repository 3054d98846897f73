"""The measures of banks, insurers, REITs and funds."""

from ...core import periods
from ...core.catalogue import FactGroup, Unit
from .fundamentals import BANKS, FUNDAMENTAL_FACTS, INSURERS, REITS

BOOK_VALUE_PER_SHARE = FUNDAMENTAL_FACTS.fact(
    "book_value_per_share",
    "Equity, with any preferred stock, per diluted share",
    Unit.PER_SHARE,
    periods.BALANCE_SHEET,
    names="book value per share, book value, BVPS, equity per share",
    suits=BANKS | INSURERS,
)
PRICE_TO_TANGIBLE_BOOK = FUNDAMENTAL_FACTS.fact(
    "price_to_tangible_book",
    "Market value over common equity less goodwill and intangibles",
    Unit.MULTIPLE,
    periods.LATEST,
    names="price to tangible book, P/TBV, times tangible book, tangible book multiple",
    suits=BANKS,
)
RETURN_ON_ASSETS = FUNDAMENTAL_FACTS.fact(
    "return_on_assets_pct",
    "Net income over closing assets",
    Unit.PERCENT,
    periods.TRAILING_YEAR,
    names="return on assets, ROA",
    decimals=2,
    suits=BANKS,
)
EQUITY_TO_ASSETS = FUNDAMENTAL_FACTS.fact(
    "equity_to_assets_pct",
    "Equity over assets",
    Unit.PERCENT,
    periods.BALANCE_SHEET,
    names="equity to assets, equity ratio, of assets",
    suits=BANKS | INSURERS,
)
NET_INTEREST_INCOME = FUNDAMENTAL_FACTS.fact(
    "net_interest_income",
    "Net interest income",
    Unit.MONEY,
    periods.LAST_REPORT,
    names="net interest income, NII",
    suits=BANKS,
)
NET_INTEREST_INCOME_GROWTH = FUNDAMENTAL_FACTS.fact(
    "net_interest_income_growth_yoy_pct",
    "Growth of net interest income",
    Unit.PERCENT,
    periods.YEAR_ON_YEAR,
    names="net interest income growth, NII growth, net interest income, NII",
    signed=True,
    suits=BANKS,
)
EFFICIENCY_RATIO = FUNDAMENTAL_FACTS.fact(
    "efficiency_ratio_pct",
    "Non-interest expense over revenue",
    Unit.PERCENT,
    periods.LAST_REPORT,
    names="efficiency ratio, cost-income ratio, cost to income, overhead ratio",
    suits=BANKS,
    lower_is_better=True,
)
EFFICIENCY_RATIO_YEAR_AGO = FUNDAMENTAL_FACTS.like(
    EFFICIENCY_RATIO, "efficiency_ratio_year_ago_pct", periods.YEAR_AGO
)
CREDIT_LOSS_PROVISION = FUNDAMENTAL_FACTS.fact(
    "credit_loss_provision",
    "Provision for credit losses",
    Unit.MONEY,
    periods.LAST_REPORT,
    names="provision for credit losses, credit loss provision, credit provision,"
    " loan loss provision, provision, "
    "provisions, credit costs",
    suits=BANKS,
    lower_is_better=True,
)
CREDIT_LOSS_PROVISION_YEAR_AGO = FUNDAMENTAL_FACTS.like(
    CREDIT_LOSS_PROVISION, "credit_loss_provision_year_ago", periods.YEAR_AGO
)
LOANS_TO_DEPOSITS = FUNDAMENTAL_FACTS.fact(
    "loans_to_deposits_pct",
    "Loans over deposits",
    Unit.PERCENT,
    periods.BALANCE_SHEET,
    names="loans to deposits, loan-to-deposit ratio",
    suits=BANKS,
)
LOSS_RATIO = FUNDAMENTAL_FACTS.fact(
    "loss_ratio_pct",
    "Claims over premiums earned",
    Unit.PERCENT,
    periods.LAST_REPORT,
    names="loss ratio, medical care ratio, medical loss ratio, medical cost ratio, benefit ratio,"
    " claims ratio",
    suits=INSURERS,
    lower_is_better=True,
)
LOSS_RATIO_YEAR_AGO = FUNDAMENTAL_FACTS.like(
    LOSS_RATIO, "loss_ratio_year_ago_pct", periods.YEAR_AGO
)
PREMIUM_GROWTH = FUNDAMENTAL_FACTS.fact(
    "premium_growth_yoy_pct",
    "Growth of premiums earned",
    Unit.PERCENT,
    periods.YEAR_ON_YEAR,
    names="premium growth, premiums grew, premiums",
    signed=True,
    suits=INSURERS,
)
FFO_TTM = FUNDAMENTAL_FACTS.fact(
    "ffo_ttm",
    "Net income before depreciation, and gains and write-downs on property",
    Unit.MONEY,
    periods.TRAILING_YEAR,
    names="funds from operations, FFO",
    suits=REITS,
)
PRICE_TO_FFO = FUNDAMENTAL_FACTS.fact(
    "price_to_ffo",
    "Market value over funds from operations",
    Unit.MULTIPLE,
    periods.TRAILING_YEAR,
    names="price to FFO, P/FFO, times FFO, FFO multiple, multiple",
    suits=REITS,
)
FFO_PAYOUT = FUNDAMENTAL_FACTS.fact(
    "ffo_payout_pct",
    "Dividends over funds from operations",
    Unit.PERCENT,
    periods.TRAILING_YEAR,
    names="FFO payout, payout ratio, payout",
    suits=REITS,
)
DEBT_TO_ASSETS = FUNDAMENTAL_FACTS.fact(
    "debt_to_assets_pct",
    "Debt over assets",
    Unit.PERCENT,
    periods.BALANCE_SHEET,
    names="debt to assets, loan to value, of assets",
    suits=REITS,
    lower_is_better=True,
)

FUND_FACTS = FactGroup("Funds (today only)", topic="fundamentals", suits=frozenset({"fund"}))
EXPENSE_RATIO = FUND_FACTS.fact(
    "expense_ratio_pct",
    "Yearly cost",
    Unit.PERCENT,
    periods.LATEST,
    names="expense ratio, TER, ongoing charge, annual cost, fee, fees",
    decimals=2,
)
FUND_ASSETS = FUND_FACTS.fact(
    "fund_assets",
    "Assets of the fund",
    Unit.MONEY,
    periods.LATEST,
    names="assets under management, AUM, fund size, net assets",
)
TOP_HOLDINGS_WEIGHT = FUND_FACTS.fact(
    "top_holdings_pct",
    "Weight of the largest holdings listed",
    Unit.PERCENT,
    periods.LATEST,
    names="top holdings, top ten, top 10, largest holdings, concentration",
)
HOLDING = FUND_FACTS.family(
    "holding.{ticker}", "Weight of one holding", Unit.PERCENT, names="weight, holding, position"
)
