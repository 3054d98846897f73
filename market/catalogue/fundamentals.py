"""Results, growth, margins, the balance sheet and valuation."""

from ...core import periods
from ...core.catalogue import COMPANIES, EVERYTHING, Business, FactGroup, Unit

FUNDAMENTAL_FACTS = FactGroup("Fundamentals", topic="fundamentals", suits=COMPANIES)
# Deposits, loans and claims are a bank's or an insurer's trade, so its cost of sales, operating
# cash flow and debt do not mean what they do elsewhere.
NOT_FINANCIAL = COMPANIES - {"bank", "insurer"}
# Depreciation of property also makes a REIT's profit a poor yardstick.
ORDINARY = NOT_FINANCIAL - {"reit"}
BANKS: frozenset[Business] = frozenset({"bank"})
INSURERS: frozenset[Business] = frozenset({"insurer"})
REITS: frozenset[Business] = frozenset({"reit"})

REVENUE_LAST_QUARTER = FUNDAMENTAL_FACTS.fact(
    "revenue_last_quarter",
    "Revenue",
    Unit.MONEY,
    periods.LAST_QUARTER,
    names="revenue, revenues, sales, net sales, total revenue, top line, turnover",
)
REVENUE_LAST_YEAR = FUNDAMENTAL_FACTS.like(
    REVENUE_LAST_QUARTER, "revenue_last_year", periods.LAST_FISCAL_YEAR
)
REVENUE_TTM = FUNDAMENTAL_FACTS.like(REVENUE_LAST_QUARTER, "revenue_ttm", periods.TRAILING_YEAR)
NET_INCOME_LAST_QUARTER = FUNDAMENTAL_FACTS.fact(
    "net_income_last_quarter",
    "Net income",
    Unit.MONEY,
    periods.LAST_QUARTER,
    names="net income, net profit, net earnings, net loss, profit, profits, earnings, bottom line",
)
NET_INCOME_LAST_YEAR = FUNDAMENTAL_FACTS.like(
    NET_INCOME_LAST_QUARTER, "net_income_last_year", periods.LAST_FISCAL_YEAR
)
NET_INCOME_TTM = FUNDAMENTAL_FACTS.like(
    NET_INCOME_LAST_QUARTER, "net_income_ttm", periods.TRAILING_YEAR
)
EPS_LAST_QUARTER = FUNDAMENTAL_FACTS.fact(
    "eps_last_quarter",
    "Diluted earnings per share",
    Unit.PER_SHARE,
    periods.LAST_QUARTER,
    names="EPS, diluted EPS, earnings per share, profit per share, loss per share, per-share "
    "earnings, earnings",
)
EPS_LAST_YEAR = FUNDAMENTAL_FACTS.like(EPS_LAST_QUARTER, "eps_last_year", periods.LAST_FISCAL_YEAR)
EPS_TTM = FUNDAMENTAL_FACTS.like(EPS_LAST_QUARTER, "eps_ttm", periods.TRAILING_YEAR)

REVENUE_GROWTH_YOY = FUNDAMENTAL_FACTS.fact(
    "revenue_growth_yoy_pct",
    "Growth of revenue",
    Unit.PERCENT,
    periods.YEAR_ON_YEAR,
    names="revenue growth, sales growth, top-line growth, revenue grew, sales grew, revenue, "
    "revenues, sales, top line",
    signed=True,
)
NET_INCOME_GROWTH_YOY = FUNDAMENTAL_FACTS.fact(
    "net_income_growth_yoy_pct",
    "Growth of net income",
    Unit.PERCENT,
    periods.YEAR_ON_YEAR,
    names="net income growth, profit growth, earnings growth, net income grew, profit grew, net "
    "income, net profit, profit, earnings",
    signed=True,
)
EPS_GROWTH_YOY = FUNDAMENTAL_FACTS.fact(
    "eps_growth_yoy_pct",
    "Growth of earnings per share",
    Unit.PERCENT,
    periods.YEAR_ON_YEAR,
    names="EPS growth, earnings per share growth, earnings growth, EPS grew, EPS, earnings per "
    "share, earnings",
    signed=True,
)

GROSS_MARGIN = FUNDAMENTAL_FACTS.fact(
    "gross_margin_pct",
    "Gross margin",
    Unit.PERCENT,
    periods.LAST_REPORT,
    names="gross margin, gross margins, gross profit margin, margin, margins",
    suits=ORDINARY,
)
GROSS_MARGIN_YEAR_AGO = FUNDAMENTAL_FACTS.like(
    GROSS_MARGIN, "gross_margin_year_ago_pct", periods.YEAR_AGO
)
OPERATING_MARGIN = FUNDAMENTAL_FACTS.fact(
    "operating_margin_pct",
    "Operating margin",
    Unit.PERCENT,
    periods.LAST_REPORT,
    names="operating margin, operating margins, operating profit margin, EBIT margin, margin, "
    "margins",
    suits=COMPANIES - {"bank"},
)
OPERATING_MARGIN_YEAR_AGO = FUNDAMENTAL_FACTS.like(
    OPERATING_MARGIN, "operating_margin_year_ago_pct", periods.YEAR_AGO
)
NET_MARGIN = FUNDAMENTAL_FACTS.fact(
    "net_margin_pct",
    "Net margin",
    Unit.PERCENT,
    periods.LAST_REPORT,
    names="net margin, net margins, net profit margin, net income margin, profit margin, margin, "
    "margins, as net income, as net profit",
)
NET_MARGIN_YEAR_AGO = FUNDAMENTAL_FACTS.like(
    NET_MARGIN, "net_margin_year_ago_pct", periods.YEAR_AGO
)

OPERATING_CASH_FLOW_TTM = FUNDAMENTAL_FACTS.fact(
    "operating_cash_flow_ttm",
    "Operating cash flow",
    Unit.MONEY,
    periods.TRAILING_YEAR,
    names="operating cash flow, cash from operations, cash flow from operations, operating cash "
    "outflow, operating cash, OCF, cash flow",
    suits=COMPANIES - {"bank"},
)
FREE_CASH_FLOW_TTM = FUNDAMENTAL_FACTS.fact(
    "free_cash_flow_ttm",
    "Operating cash flow less capital expenditure",
    Unit.MONEY,
    periods.TRAILING_YEAR,
    names="free cash flow, FCF, free cash, free cash outflow, cash burn, cash flow",
    suits=ORDINARY,
)
CASH_CONVERSION = FUNDAMENTAL_FACTS.fact(
    "cash_conversion",
    "Operating cash flow over net income",
    Unit.MULTIPLE,
    periods.TRAILING_YEAR,
    names="cash conversion, operating cash flow to profit, operating cash flow over profit, cash "
    "flow to net income",
    suits=ORDINARY,
)
RETURN_ON_EQUITY = FUNDAMENTAL_FACTS.fact(
    "return_on_equity_pct",
    "Net income over closing equity",
    Unit.PERCENT,
    periods.TRAILING_YEAR,
    names="return on equity, ROE, on equity",
)

CASH = FUNDAMENTAL_FACTS.fact(
    "cash",
    "Cash",
    Unit.MONEY,
    periods.BALANCE_SHEET,
    names="cash, cash and equivalents, cash and cash equivalents, cash balance, cash on hand, "
    "cash pile",
)
TOTAL_DEBT = FUNDAMENTAL_FACTS.fact(
    "total_debt",
    "Total debt",
    Unit.MONEY,
    periods.BALANCE_SHEET,
    names="total debt, debt, gross debt, borrowings, debt load",
    suits=COMPANIES - BANKS,
)
LONG_TERM_DEBT = FUNDAMENTAL_FACTS.fact(
    "long_term_debt",
    "Long-term debt",
    Unit.MONEY,
    periods.BALANCE_SHEET,
    names="long-term debt, long-term borrowings, debt",
)
EQUITY = FUNDAMENTAL_FACTS.fact(
    "equity",
    "Shareholders' equity",
    Unit.MONEY,
    periods.BALANCE_SHEET,
    names="equity, shareholders' equity, stockholders' equity, book value, book equity, net "
    "assets, equity deficit",
)
LIABILITIES_TO_EQUITY = FUNDAMENTAL_FACTS.fact(
    "liabilities_to_equity",
    "Liabilities over equity",
    Unit.MULTIPLE,
    periods.BALANCE_SHEET,
    names="liabilities to equity, liabilities/equity, leverage, gearing, times equity",
    lower_is_better=True,
)
CURRENT_RATIO = FUNDAMENTAL_FACTS.fact(
    "current_ratio",
    "Current assets over current liabilities",
    Unit.MULTIPLE,
    periods.BALANCE_SHEET,
    names="current ratio, working capital ratio, liquidity ratio",
    suits=ORDINARY,
)

PE_TTM = FUNDAMENTAL_FACTS.fact(
    "pe_ttm",
    "Price over earnings per share",
    Unit.MULTIPLE,
    periods.TRAILING_YEAR,
    names="P/E, PE, P/E ratio, PE ratio, price to earnings, price/earnings, price-earnings ratio, "
    "earnings multiple, times earnings, multiple",
    suits=COMPANIES - {"reit"},
)
MARKET_CAP = FUNDAMENTAL_FACTS.fact(
    "market_cap",
    "Market value of the diluted shares",
    Unit.MONEY,
    periods.LATEST,
    names="market cap, market capitalisation, market capitalization, market value, valued at",
)
PRICE_TO_SALES = FUNDAMENTAL_FACTS.fact(
    "price_to_sales",
    "Market value over revenue",
    Unit.MULTIPLE,
    periods.TRAILING_YEAR,
    names="price to sales, price/sales, P/S, sales multiple, revenue multiple, times sales, times "
    "revenue",
    suits=NOT_FINANCIAL,
)
PRICE_TO_BOOK = FUNDAMENTAL_FACTS.fact(
    "price_to_book",
    "Market value over equity",
    Unit.MULTIPLE,
    periods.LATEST,
    names="price to book, price/book, P/B, book multiple, times book, times book value",
)
DIVIDEND_YIELD = FUNDAMENTAL_FACTS.fact(
    "dividend_yield_pct",
    "Dividends over the close",
    Unit.PERCENT,
    periods.TRAILING_YEAR,
    names="dividend yield, yield, yields, dividend",
    suits=EVERYTHING - {"other"},
)

_ODD = periods.Period("odd quarter of the trailing year", ("odd quarter", "one-off quarter"))
ODD_QUARTER_EPS = FUNDAMENTAL_FACTS.like(EPS_LAST_QUARTER, "odd_quarter_eps", _ODD)
ODD_QUARTER_NET_INCOME = FUNDAMENTAL_FACTS.like(
    NET_INCOME_LAST_QUARTER, "odd_quarter_net_income", _ODD
)
PE_NORMALISED = FUNDAMENTAL_FACTS.fact(
    "pe_normalised",
    "P/E with odd quarters at the usual margin",
    Unit.MULTIPLE,
    periods.TRAILING_YEAR,
    names="normalised P/E, normalized P/E, underlying P/E, adjusted P/E, times normalised earnings",
    suits=COMPANIES - REITS,
)
