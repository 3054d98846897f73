"""What a company is worth: multiples, what the price implies, comparisons and estimates."""

from ...core import periods
from ...core.catalogue import COMPANIES, FactGroup, FactId, Unit
from . import fundamentals, industries
from .business import FIVE_YEARS
from .fundamentals import BANKS, INSURERS, NOT_FINANCIAL, ORDINARY, REITS

VALUATION_FACTS = FactGroup("Valuation", topic="valuation", suits=COMPANIES)
ENTERPRISE_VALUE = VALUATION_FACTS.fact(
    "enterprise_value",
    "Market value with net debt, minorities and preferred stock",
    Unit.MONEY,
    periods.LATEST,
    names="enterprise value, EV",
    suits=NOT_FINANCIAL,
)
EV_TO_SALES = VALUATION_FACTS.fact(
    "ev_to_sales",
    "Enterprise value over revenue",
    Unit.MULTIPLE,
    periods.TRAILING_YEAR,
    names="EV/sales, EV to sales, EV/revenue, enterprise value to sales, times sales, times "
    "revenue",
    suits=NOT_FINANCIAL,
)
EV_TO_EBIT = VALUATION_FACTS.fact(
    "ev_to_ebit",
    "Enterprise value over operating income",
    Unit.MULTIPLE,
    periods.TRAILING_YEAR,
    names="EV/EBIT, EV to EBIT, times EBIT, times operating income, times operating profit",
    suits=ORDINARY,
)
EV_TO_EBITDA = VALUATION_FACTS.fact(
    "ev_to_ebitda",
    "Enterprise value over operating income before depreciation",
    Unit.MULTIPLE,
    periods.TRAILING_YEAR,
    names="EV/EBITDA, EV to EBITDA, EBITDA multiple, times EBITDA",
    suits=NOT_FINANCIAL,
)
PRICE_TO_FCF = VALUATION_FACTS.fact(
    "price_to_fcf",
    "Market value over free cash flow",
    Unit.MULTIPLE,
    periods.TRAILING_YEAR,
    names="price to free cash flow, P/FCF, times free cash flow, times FCF, free cash flow "
    "multiple",
    suits=ORDINARY,
)
FCF_YIELD = VALUATION_FACTS.fact(
    "fcf_yield_pct",
    "Free cash flow over market value",
    Unit.PERCENT,
    periods.TRAILING_YEAR,
    names="free cash flow yield, FCF yield, cash yield, yield",
    suits=ORDINARY,
)
EARNINGS_YIELD = VALUATION_FACTS.fact(
    "earnings_yield_pct",
    "Earnings per share over the price",
    Unit.PERCENT,
    periods.TRAILING_YEAR,
    names="earnings yield, yield",
    suits=COMPANIES - REITS,
)
BUYBACK_YIELD = VALUATION_FACTS.fact(
    "buyback_yield_pct",
    "Buybacks over market value",
    Unit.PERCENT,
    periods.TRAILING_YEAR,
    names="buyback yield, repurchase yield, buys back, bought back, buybacks, yield",
)
_ASKED = (
    "implies, implied, assumes, presumes, requires, needs, demands, asks, asking, embedded, "
    "built in, priced for, price discounts, discounts growth, hurdle, reverse DCF"
)
IMPLIED_GROWTH = VALUATION_FACTS.fact(
    "implied_growth_pct",
    "Yearly growth for ten years that the price implies",
    Unit.PERCENT,
    names="implied growth, growth priced in, priced in, price implies, price assumes, bakes in, "
    "baked in",
    loosely=_ASKED,
    signed=True,
    suits=NOT_FINANCIAL,
)
IMPLIED_RETURN_ON_EQUITY = VALUATION_FACTS.fact(
    "implied_return_on_equity_pct",
    "Lasting return on equity that the price implies",
    Unit.PERCENT,
    names="implied return on equity, implied ROE, priced in, price implies, price assumes",
    loosely=_ASKED,
    suits=BANKS | INSURERS,
)
DISCOUNT_RATE = VALUATION_FACTS.fact(
    "discount_rate_pct",
    "Yearly return that owners are assumed to want",
    Unit.PERCENT,
    names="discount rate, cost of equity, required return, discounted at",
)
STARTING_MARGIN = VALUATION_FACTS.fact(
    "starting_margin_pct",
    "Owners' cash flow over revenue, which forecasts start from",
    Unit.PERCENT,
    periods.TRAILING_YEAR,
    names="cash margin, starting margin, cash flow margin, margin",
)

OWN_HISTORY_FACTS = FactGroup("Multiples against its own five years", "comparison", COMPANIES)
PEER_FACTS = FactGroup("Multiples against peers", "comparison", COMPANIES)
PEERS = PEER_FACTS.fact(
    "peers", "The peers, and how they were chosen", Unit.TEXT, names="peers, peer group"
)
# Each with its usual short name.
COMPARED = {
    fundamentals.PE_TTM: "P/E",
    industries.PRICE_TO_FFO: "P/FFO",
    PRICE_TO_FCF: "P/FCF",
    EV_TO_EBIT: "EV/EBIT",
    EV_TO_EBITDA: "EV/EBITDA",
    EV_TO_SALES: "EV/sales",
    fundamentals.PRICE_TO_SALES: "P/S",
    fundamentals.PRICE_TO_BOOK: "P/B",
    industries.PRICE_TO_TANGIBLE_BOOK: "P/TBV",
}
YIELDS = (FCF_YIELD, EARNINGS_YIELD, BUYBACK_YIELD)


def _beside(
    group: FactGroup, suffix: str, label: str, unit: Unit, names: str
) -> dict[FactId, FactId]:
    """One fact for each multiple. In `label` and `names`, {} stands for its short name."""
    period = FIVE_YEARS if group is OWN_HISTORY_FACTS else periods.LATEST
    return {
        multiple: group.fact(
            f"{multiple}_{suffix}",
            label.replace("{}", short),
            unit,
            period,
            names=names.replace("{}", short),
            suits=multiple.declaration.suits,
        )
        for multiple, short in COMPARED.items()
    }


OWN_MEDIAN = _beside(
    OWN_HISTORY_FACTS,
    "own_median",
    "Median of its month-end {}",
    Unit.MULTIPLE,
    "median {}, average {}, historical {}, own median, historical median, median, own history",
)
OWN_PERCENTILE = _beside(
    OWN_HISTORY_FACTS,
    "own_percentile",
    "Of 100 month-ends, those with a lower {}",
    Unit.NUMBER,
    "{} percentile, percentile",
)
PEER_MEDIAN = _beside(
    PEER_FACTS,
    "peer_median",
    "Median {} of its peers",
    Unit.MULTIPLE,
    "peer {}, peer median {}, peer median, sector median, industry median, peers",
)

CASE_FACTS = FactGroup("Scenarios, and the peers of company_valuation", "scenarios", COMPANIES)
_NAME = {"name": r"\w+"}
SCENARIO_VALUE = CASE_FACTS.family(
    "scenario.{name}.value",
    "Value of a share on the assumptions shown",
    Unit.PRICE,
    names="value per share, fair value, intrinsic value, worth, case, scenario, value",
    parts=_NAME,
)
SCENARIO_UPSIDE = CASE_FACTS.family(
    "scenario.{name}.upside_pct",
    "That value against the close",
    Unit.PERCENT,
    names="upside, downside, case, scenario",
    signed=True,
    parts=_NAME,
)
PEER_MULTIPLE = CASE_FACTS.family(
    "peer.{name}.{multiple}",
    "A multiple of one peer, or the median of those that the caller named",
    Unit.MULTIPLE,
    names="peer multiple, peer median, peers",
    topic="peers",
    parts=_NAME,
)

ESTIMATE_FACTS = FactGroup("Brokers' estimates (today only)", topic="estimates", suits=COMPANIES)
_THIS_YEAR = periods.Period("this fiscal year", ("this year", "this fiscal year", "current year"))
_NEXT_YEAR = periods.Period("next fiscal year", ("next year", "next fiscal year", "forward"))
_NEXT_REPORT = periods.Period("next quarter to be reported", ("next quarter", "coming quarter"))
EPS_ESTIMATE_THIS_YEAR = ESTIMATE_FACTS.fact(
    "eps_estimate_this_year",
    "Brokers' mean estimate of earnings per share",
    Unit.PER_SHARE,
    _THIS_YEAR,
    names="EPS estimate, consensus EPS, expected EPS, earnings estimate, consensus",
)
EPS_ESTIMATE_NEXT_YEAR = ESTIMATE_FACTS.like(
    EPS_ESTIMATE_THIS_YEAR, "eps_estimate_next_year", _NEXT_YEAR
)
EPS_ESTIMATE_NEXT_QUARTER = ESTIMATE_FACTS.like(
    EPS_ESTIMATE_THIS_YEAR, "eps_estimate_next_quarter", _NEXT_REPORT
)
REVENUE_GROWTH_ESTIMATE_THIS_YEAR = ESTIMATE_FACTS.fact(
    "revenue_growth_estimate_this_year_pct",
    "Growth of revenue that brokers expect",
    Unit.PERCENT,
    _THIS_YEAR,
    names="expected revenue growth, consensus revenue growth, forecast revenue growth, brokers "
    "expect, analysts expect",
    signed=True,
)
REVENUE_GROWTH_ESTIMATE_NEXT_YEAR = ESTIMATE_FACTS.like(
    REVENUE_GROWTH_ESTIMATE_THIS_YEAR, "revenue_growth_estimate_next_year_pct", _NEXT_YEAR
)
FORWARD_PE = ESTIMATE_FACTS.fact(
    "forward_pe",
    "Price over estimated earnings per share",
    Unit.MULTIPLE,
    _NEXT_YEAR,
    names="forward P/E, forward multiple, times forward earnings, P/E",
    suits=COMPANIES - REITS,
)
EPS_REVISION_30D = ESTIMATE_FACTS.fact(
    "eps_revision_30d_pct",
    "Change in the estimate of this year's earnings per share",
    Unit.PERCENT,
    periods.days(30, "past month, last month, in a month"),
    names="estimate revision, EPS revision, revisions, estimates, revised",
    signed=True,
)
EPS_REVISION_90D = ESTIMATE_FACTS.like(
    EPS_REVISION_30D, "eps_revision_90d_pct", periods.days(90, "three months, 3 months")
)
ESTIMATES_RAISED = ESTIMATE_FACTS.fact(
    "estimates_raised_30d",
    "Brokers who raised this year's estimate",
    Unit.NUMBER,
    periods.days(30, "past month"),
    names="estimates raised, upward revisions, raised",
)
ESTIMATES_CUT = ESTIMATE_FACTS.fact(
    "estimates_cut_30d",
    "Brokers who cut this year's estimate",
    Unit.NUMBER,
    periods.days(30, "past month"),
    names="estimates cut, downward revisions, cut, lowered",
)
