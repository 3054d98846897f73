"""The longer record of a business: growth over years, returns, debt, shares and segments."""

from ...core import periods
from ...core.catalogue import COMPANIES, Business, FactGroup, FactId, Family, Unit
from . import fundamentals, industries
from .fundamentals import BANKS, INSURERS, NOT_FINANCIAL, ORDINARY, REITS

BUSINESS_FACTS = FactGroup("The business over years", topic="business", suits=COMPANIES)
THREE_YEARS = periods.Period("3 years", ("3-year", "three-year", "3 years", "three years", "3y"))
FIVE_YEARS = periods.Period("5 years", ("5-year", "five-year", "5 years", "five years", "5y"))

REVENUE_CAGR_3Y = BUSINESS_FACTS.fact(
    "revenue_cagr_3y_pct",
    "Yearly growth of revenue",
    Unit.PERCENT,
    THREE_YEARS,
    names="revenue CAGR, compound revenue growth, revenue growth, sales growth, revenue grew, "
    "CAGR, revenue, sales",
    signed=True,
)
REVENUE_CAGR_5Y = BUSINESS_FACTS.like(REVENUE_CAGR_3Y, "revenue_cagr_5y_pct", FIVE_YEARS)
EPS_CAGR_5Y = BUSINESS_FACTS.fact(
    "eps_cagr_5y_pct",
    "Yearly growth of earnings per share",
    Unit.PERCENT,
    FIVE_YEARS,
    names="EPS CAGR, compound EPS growth, EPS growth, earnings growth, EPS grew, CAGR, EPS",
    signed=True,
)
NET_MARGIN_TTM = BUSINESS_FACTS.like(
    fundamentals.NET_MARGIN, "net_margin_ttm_pct", periods.TRAILING_YEAR
)
NET_MARGIN_5Y = BUSINESS_FACTS.fact(
    "net_margin_5y_pct",
    "Median of the fiscal years' net margins",
    Unit.PERCENT,
    FIVE_YEARS,
    names="median net margin, average net margin, usual net margin, net margin, margin",
)
FCF_MARGIN = BUSINESS_FACTS.fact(
    "fcf_margin_pct",
    "Free cash flow over revenue",
    Unit.PERCENT,
    periods.TRAILING_YEAR,
    names="free cash flow margin, FCF margin, cash margin",
    suits=ORDINARY,
)
RETURN_ON_CAPITAL = BUSINESS_FACTS.fact(
    "return_on_capital_pct",
    "Operating income over assets less current liabilities",
    Unit.PERCENT,
    periods.TRAILING_YEAR,
    names="return on capital, return on capital employed, ROCE, on capital",
    suits=NOT_FINANCIAL,
)
RETURN_ON_INVESTED_CAPITAL = BUSINESS_FACTS.fact(
    "return_on_invested_capital_pct",
    "Operating income after tax over debt and equity",
    Unit.PERCENT,
    periods.TRAILING_YEAR,
    names="return on invested capital, ROIC, on invested capital",
    suits=NOT_FINANCIAL,
)
NET_DEBT = BUSINESS_FACTS.fact(
    "net_debt",
    "Debt less cash and marketable securities",
    Unit.MONEY,
    periods.BALANCE_SHEET,
    names="net debt, net cash",
    suits=NOT_FINANCIAL,
)
NET_DEBT_TO_EBITDA = BUSINESS_FACTS.fact(
    "net_debt_to_ebitda",
    "Net debt over EBITDA",
    Unit.MULTIPLE,
    periods.TRAILING_YEAR,
    names="net debt to EBITDA, net debt/EBITDA, net leverage, leverage, times EBITDA",
    suits=NOT_FINANCIAL,
)
DILUTED_SHARES = BUSINESS_FACTS.fact(
    "diluted_shares",
    "Diluted shares",
    Unit.SHARES,
    periods.LAST_REPORT,
    names="diluted shares, share count, shares outstanding, shares",
)
SHARE_COUNT_CHANGE = BUSINESS_FACTS.fact(
    "share_count_change_yoy_pct",
    "Change in diluted shares",
    Unit.PERCENT,
    periods.YEAR_ON_YEAR,
    names="share count change, share count, dilution, diluted shares, shares outstanding",
    signed=True,
)
BUYBACKS_TTM = BUSINESS_FACTS.fact(
    "buybacks_ttm",
    "Shares bought back",
    Unit.MONEY,
    periods.TRAILING_YEAR,
    names="buybacks, buyback, share repurchases, repurchases, bought back, repurchased",
)
STOCK_PAY_TTM = BUSINESS_FACTS.fact(
    "stock_pay_ttm",
    "Pay in shares",
    Unit.MONEY,
    periods.TRAILING_YEAR,
    names="stock pay, stock-based compensation, share-based compensation, stock compensation, SBC",
)
STOCK_PAY_TO_REVENUE = BUSINESS_FACTS.fact(
    "stock_pay_to_revenue_pct",
    "Pay in shares over revenue",
    Unit.PERCENT,
    periods.TRAILING_YEAR,
    names="stock pay to revenue, "
    "stock pay, stock-based compensation, share-based compensation, stock compensation, SBC",
)

SEGMENT_FACTS = FactGroup("Revenue by segment, product and region", "segments", COMPANIES)
_PART = {"axis": "segment|product|region", "name": r"\w+"}
SEGMENT_REVENUE = {
    span: SEGMENT_FACTS.family(
        f"{{axis}}.{{name}}.revenue_last_{span}",
        f"Its revenue in the last {span}",
        Unit.MONEY,
        names="revenue, revenues, sales, net sales",
        parts=_PART,
    )
    for span in ("quarter", "year")
}
SEGMENT_GROWTH = SEGMENT_FACTS.family(
    "{axis}.{name}.growth_pct",
    "Growth of its revenue on the year",
    Unit.PERCENT,
    names="revenue growth, sales growth, growth, revenue, sales",
    signed=True,
    parts=_PART,
)
SEGMENT_SHARE = SEGMENT_FACTS.family(
    "{axis}.{name}.share_pct",
    "Its share of revenue",
    Unit.PERCENT,
    names="share of revenue, share of sales, of revenue, of sales",
    parts=_PART,
)

HISTORY_FACTS = FactGroup("Past periods (from company_financials)", "history", COMPANIES)
# A period is named by the month in which it ends: q2024_09 is a quarter, and fy2024_09 a year.
_PERIOD = {"period": r"(?:q|fy)\d{4}_\d\d"}


def _column(key: str, label: str, unit: Unit, names: str, signed: bool = False) -> Family:
    return HISTORY_FACTS.family(
        f"{key}.{{period}}", label, unit, names=names, signed=signed, parts=_PERIOD
    )


def _like(key: str, fact_id: FactId) -> tuple[Family, frozenset[Business]]:
    declared = fact_id.declaration
    family = _column(key, declared.label, declared.unit, ", ".join(declared.names), declared.signed)
    return family, declared.suits


def _money(
    key: str, names: str, suits: frozenset[Business] = COMPANIES
) -> tuple[Family, frozenset[Business]]:
    return _column(key, names.partition(",")[0].capitalize(), Unit.MONEY, names), suits


# The columns of a company's history, and the businesses that each suits.
COLUMNS = {
    family.declaration.id.partition(".")[0]: (family, suits)
    for family, suits in (
        _like("revenue", fundamentals.REVENUE_TTM),
        _like("revenue_growth_pct", fundamentals.REVENUE_GROWTH_YOY),
        _money("gross_profit", "gross profit", ORDINARY),
        _like("gross_margin_pct", fundamentals.GROSS_MARGIN),
        _money("operating_income", "operating income, operating profit, EBIT", COMPANIES - BANKS),
        _like("operating_margin_pct", fundamentals.OPERATING_MARGIN),
        _like("net_income", fundamentals.NET_INCOME_TTM),
        _like("net_margin_pct", fundamentals.NET_MARGIN),
        _like("eps_diluted", fundamentals.EPS_TTM),
        _like("eps_growth_pct", fundamentals.EPS_GROWTH_YOY),
        _like("net_interest_income", industries.NET_INTEREST_INCOME),
        _like("efficiency_ratio_pct", industries.EFFICIENCY_RATIO),
        _like("credit_loss_provision", industries.CREDIT_LOSS_PROVISION),
        _money("deposits", "deposits", BANKS),
        _money("premiums", "premiums earned, premiums", INSURERS),
        _like("loss_ratio_pct", industries.LOSS_RATIO),
        _money("ffo", "funds from operations, FFO", REITS),
        _like("operating_cash_flow", fundamentals.OPERATING_CASH_FLOW_TTM),
        _money("capital_expenditure", "capital expenditure, capex", ORDINARY),
        _like("free_cash_flow", fundamentals.FREE_CASH_FLOW_TTM),
        _like("stock_pay", STOCK_PAY_TTM),
        _like("buybacks", BUYBACKS_TTM),
        _money("dividends_paid", "dividends paid, dividends"),
        _like("diluted_shares", DILUTED_SHARES),
        _like("cash", fundamentals.CASH),
        _like("total_debt", fundamentals.TOTAL_DEBT),
        _like("long_term_debt", fundamentals.LONG_TERM_DEBT),
        _like("equity", fundamentals.EQUITY),
        _like("return_on_equity_pct", fundamentals.RETURN_ON_EQUITY),
        _like("return_on_capital_pct", RETURN_ON_CAPITAL),
    )
}
